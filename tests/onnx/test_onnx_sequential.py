"""Recurrent layers, loops, sequences and random operators, against ONNX Runtime."""

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx_graphs import f32, floats, graph, i64, model_of, node


def recurrent(operator, direction="bidirectional", lengths=None, peepholes=False, **attributes):
    ways = 2 if direction == "bidirectional" else 1
    width = {"RNN": 4, "GRU": 12, "LSTM": 16}[operator]
    inputs = {"x": floats(6, 3, 5), "h": floats(ways, 3, 4)}
    weights = {
        "w": floats(ways, width, 5),
        "r": floats(ways, width, 4),
        "b": floats(ways, 2 * width),
    }
    names, outputs = "x w r b lengths h".split(), ["y", "last_h"]
    if operator == "LSTM":
        inputs["c"] = floats(ways, 3, 4)[..., ::-1]
        names, outputs = [*names, "c", "p"], [*outputs, "last_c"]
    if lengths:
        inputs["lengths"] = np.array(lengths, np.int32)
    if peepholes:
        weights["p"] = floats(ways, 12)
    given = [name if name in inputs | weights else "" for name in names]
    layer = node(operator, given, outputs, direction=direction, hidden_size=4, **attributes)
    return model_of(graph([layer], inputs, outputs, weights)), inputs


def lstm(*arguments, **options):
    return recurrent("LSTM", *arguments, **options)


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("options", [{}, {"lengths": [2, 6, 1], "clip": 0.7}])
@pytest.mark.parametrize("form", [{}, {"linear_before_reset": 0}, {"linear_before_reset": 1}])
def test_rnn_and_gru(infer, direction, options, form):
    infer.check(*recurrent("GRU" if form else "RNN", direction, **options, **form))


@pytest.mark.parametrize(
    ("operator", "activations", "alphas", "betas"),
    [
        ("RNN", "Softsign LeakyRelu", [0.3], [0.0]),
        ("GRU", "HardSigmoid Elu Sigmoid ScaledTanh", [0.3, 0.8, 1.2], [0.4, 0.7]),
        ("LSTM", "Sigmoid Softplus Affine sigmoid Relu ThresholdedRelu", [0.3, 0.1], [0.2]),
    ],
)
def test_other_activations(infer, operator, activations, alphas, betas):
    options = {"activation_alpha": alphas, "activation_beta": betas}
    infer.check(*recurrent(operator, activations=activations.split(), **options))


def test_an_lstm_whose_gates_are_coupled(infer):
    infer.check(*lstm(input_forget=1, peepholes=True, clip=2.0))


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    "options",
    [{}, {"lengths": [6, 6, 6]}, {"lengths": [2, 6, 0]}, {"peepholes": True}, {"clip": 0.7}],
)
def test_lstm(infer, direction, options):
    infer.check(*lstm(direction, **options))


def test_a_bidirectional_lstm_is_one_matmul_and_one_recurrence(infer, device):
    model, inputs = lstm(activations=["Sigmoid", "Tanh", "Tanh"] * 2)
    infer.check(model, inputs, device)
    work = [name for name in infer.kernels(model, inputs) if name not in ("copy", "concatenate")]
    assert work == ["matmul+add", "lstm"]


def test_lstm_refusals(infer):
    assert "'Sine'" in infer.refusal(*lstm("forward", activations=["Sine"] * 3), status=3)
    assert "'sequence_lens' cannot be 7" in infer.refusal(*lstm(lengths=[7, 1, 1]))


def body(nodes, inputs, outputs):
    """`inputs` map names to element types, or to None for a sequence of i64."""
    made = graph(nodes, outputs=outputs)
    for name, code in inputs.items():
        made.input.append(
            helper.make_tensor_sequence_value_info(name, TensorProto.INT64, None)
            if code is None
            else helper.make_tensor_value_info(name, code, [] if name in COUNTER else None)
        )
    return made


COUNTER = {"round": TensorProto.INT64, "going": TensorProto.BOOL}


def test_length_regulation_by_a_loop_waits_for_the_durations_once(infer, device):
    """This is how PyTorch exports `repeat_interleave`."""
    repeat = body(
        [
            node("SequenceAt", ["counts", "round"], ["count"]),
            node("SequenceAt", ["places", "round"], ["place"]),
            node("Mul", ["count", "one"], ["shape"]),
            node("Expand", ["place", "shape"], ["run"]),
            node("SequenceInsert", ["runs", "run"], ["more"]),
            node("Identity", ["going"], ["still"]),
        ],
        COUNTER | {"runs": None},
        ["still", "more"],
    )
    nodes = [
        node("MatMul", ["x", "pace"], ["seconds"]),
        node("Round", ["seconds"], ["rounded"]),
        node("Cast", ["rounded"], ["durations"], to=TensorProto.INT64),
        node("SplitToSequence", ["durations"], ["counts"]),
        node("SequenceLength", ["counts"], ["tokens"]),
        node("Range", ["zero", "tokens", "one"], ["order"]),
        node("SplitToSequence", ["order", "one"], ["places"]),
        node("SequenceEmpty", [], ["none"], dtype=TensorProto.INT64),
        node("Loop", ["tokens", "true", "none"], ["all"], body=repeat),
        node("ConcatFromSequence", ["all"], ["frames"], axis=0),
        node("Gather", ["x", "frames"], ["y"]),
    ]
    inputs = {"x": abs(floats(20, 4))}
    weights = {"zero": i64(0), "one": i64(1), "true": np.array(True), "pace": abs(floats(4))}
    infer.check(model_of(graph(nodes, inputs, weights=weights)), inputs, device)
    assert infer.report["readbacks"] == (2 if device == "gpu" else 0)


def doubling(count, condition):
    double = body(
        [
            node("Add", ["value", "value"], ["doubled"]),
            node("ReduceMax", ["doubled"], ["peak"], keepdims=0),
            node("Less", ["peak", "limit"], ["still"]),
            node("Neg", ["value"], ["kept"]),
        ],
        COUNTER | {"value": TensorProto.FLOAT},
        ["still", "doubled", "kept"],
    )
    inputs = {"x": f32([1, -3]), "limit": f32(100)}
    loop = node("Loop", [count, condition, "x"], ["y", "stack"], body=double)
    weights = {"three": i64(3), "many": i64(2**62), "true": np.array(True)}
    return model_of(graph([loop], inputs, ["y", "stack"], weights)), inputs


@pytest.mark.parametrize(
    "control", [("three", ""), ("three", "true"), ("many", "true"), ("", "true")]
)
def test_a_loop_ends_by_count_or_condition(infer, control):
    infer.check(*doubling(*control))


def test_an_endless_loop_is_refused(infer):
    assert "at most 100000 rounds" in infer.refusal(*doubling("", ""), status=3)


def test_sequences(infer):
    nodes = [
        node("SplitToSequence", ["x", "two"], ["pieces"], axis=-1),
        node("SequenceErase", ["pieces"], ["whole"]),
        node("SequenceAt", ["whole", "back"], ["piece"]),
        node("Neg", ["piece"], ["negated"]),
        node("SequenceInsert", ["whole", "negated", "back"], ["grown"]),
        node("ConcatFromSequence", ["grown"], ["y"], axis=-1, new_axis=1),
        node("SplitToSequence", ["x"], ["rows"], keepdims=0),
        node("SequenceAt", ["rows", "two"], ["row"]),
        node("SequenceConstruct", ["row", "row"], ["pair"]),
        node("ConcatFromSequence", ["pair"], ["z"], axis=0),
    ]
    inputs = {"x": floats(3, 7)}
    weights = {"two": i64(2), "back": i64(-2)}
    infer.check(model_of(graph(nodes, inputs, ["y", "z"], weights)), inputs)
    outside = model_of(graph(nodes, inputs, ["y"], weights | {"back": i64(-4)}))
    (infer.folder / "out.npz").unlink()
    assert "position -4 is outside a sequence of 3" in infer.refusal(outside, inputs)


def test_sequences_that_grow_from_one_start_stay_apart(infer):
    nodes = [
        node("Neg", ["x"], ["negated"]),
        node("Sin", ["x"], ["sine"]),
        node("SequenceConstruct", ["x"], ["start"]),
        node("SequenceInsert", ["start", "negated"], ["first"]),
        node("SequenceInsert", ["start", "sine"], ["second"]),
        node("SequenceInsert", ["first", "sine"], ["third"]),
    ]
    lists = ["start", "first", "second", "third"]
    nodes += [node("ConcatFromSequence", [name], [f"{name}_joined"], axis=0) for name in lists]
    inputs = {"x": floats(3)}
    infer.check(model_of(graph(nodes, inputs, [f"{name}_joined" for name in lists])), inputs)


def test_random_operators(infer, device):
    nodes = [
        node("RandomNormalLike", ["x"], ["normal"], mean=3.0, scale=0.5),
        node("RandomUniformLike", ["x"], ["uniform"], low=-1.0, high=3.0),
        node("RandomUniform", [], ["fixed"], shape=[5, 4], seed=1.0),
        node("RandomNormal", [], ["free"], shape=[5, 4]),
    ]
    inputs = {"x": floats(100, 100)}
    model = model_of(graph(nodes, inputs, ["normal", "uniform", "fixed", "free"]))
    first, again, other = (infer(model, inputs, "--seed", s, device=device) for s in (1, 1, 2))
    assert first["normal"].shape == (100, 100)
    assert first["normal"].mean() == pytest.approx(3, abs=0.02)
    assert first["normal"].std() == pytest.approx(0.5, abs=0.02)
    assert np.histogram(first["uniform"], 4, (-1, 3))[0] == pytest.approx([2500] * 4, abs=170)
    for name, values in first.items():
        assert np.array_equal(values, again[name])
        assert np.array_equal(values, other[name]) == (name == "fixed")
