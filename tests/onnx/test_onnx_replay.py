"""A model that reads values runs as segments from its second run on, and replays those."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_graphs import f32, floats, graph, i64, model_of, node, run_onnxruntime, single

NUMBERS = {"zero": i64(0), "one": i64(1)}


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(actual[name], array, 1e-4, 1e-5, err_msg=name, strict=True)


def check_in_turn(infer, model, all_inputs, device="cpu"):
    """Returns how many segments each run traced."""
    for inputs, actual in zip(all_inputs, infer.in_turn(model, all_inputs, device), strict=True):
        assert_same(actual, run_onnxruntime(model, inputs))
    return [counts["traces"] for counts in infer.report]


def stretched(count, rows=3, scale=1):
    return {"x": floats(rows, 4) * scale, "counts": i64([count - 1, 1])}


# The reading step's result has the length `count`, and `h` crosses the cut.
STRETCH = [
    node("MatMul", ["x", "w"], ["h"]),
    node("ReduceSum", ["counts"], ["count"], keepdims=0),
    node("Range", ["zero", "count", "one"], ["frames"]),
    node("Shape", ["h"], ["rows"], end=1),
    node("Mod", ["frames", "rows"], ["picked"]),
    node("Gather", ["h", "picked"], ["y"]),
]
STRETCH_WEIGHTS = NUMBERS | {"w": floats(4, 4)}


def test_only_the_segments_that_a_new_length_reaches_are_traced(infer, device):
    model = model_of(graph(STRETCH, stretched(5), weights=STRETCH_WEIGHTS))
    runs = [stretched(5), stretched(5), stretched(5, scale=2), stretched(9), stretched(9, rows=2)]
    assert check_in_turn(infer, model, runs, device) == [1, 3, 1, 2, 2]
    assert not any(counts["compiles"] for counts in infer.report[1:])
    assert {counts["readbacks"] for counts in infer.report} == {2 if device == "gpu" else 0}


def test_work_on_inputs_of_fixed_shape_is_replayed_at_any_length(infer):
    nodes = [*STRETCH, node("MatMul", ["style", "w"], ["gain"]), node("Mul", ["y", "gain"], ["z"])]
    body = graph(nodes, stretched(5), ["z"], STRETCH_WEIGHTS)
    body.input.append(helper.make_tensor_value_info("style", TensorProto.FLOAT, [1, 4]))
    runs = [stretched(5 + at, 2 + at) | {"style": floats(1, 4) + at} for at in range(3)]
    assert check_in_turn(infer, model_of(body), runs) == [1, 4, 2]


def test_a_long_model_is_started_in_parts_and_launches_no_more(infer, device):
    nodes = [*STRETCH, node("Identity", ["y"], ["y0"])]
    for at in range(40):
        nodes += [
            node("MatMul", [f"y{at}", "w"], [f"product{at}"]),
            node("Shape", [f"product{at}"], [f"shape{at}"]),
            node("Tanh", [f"product{at}"], [f"y{at + 1}"]),
        ]
    nodes.append(node("Reshape", ["y40", "shape0"], ["z"]))
    model = model_of(graph(nodes, stretched(5), ["z"], NUMBERS | {"w": floats(4, 4) / 4}))
    # On a GPU, the products are cut after the 4th, the 20th and the 35th.
    segments = 6 if device == "gpu" else 3
    assert check_in_turn(infer, model, [stretched(5)] * 3, device) == [1, segments, 1]
    assert len({counts["launches"] for counts in infer.report}) == 1


@pytest.mark.parametrize("size", [6, 9000])
def test_masks_that_select_as_many_rows_do_not_share_a_plan(infer, device, size):
    nodes = [
        node("Greater", ["x", "limit"], ["mask"]),
        node("NonZero", ["mask"], ["found"]),
        node("Transpose", ["found"], ["places"]),
        node("GatherND", ["x", "places"], ["picked"]),
        node("Neg", ["picked"], ["changed"]),
        node("NonZero", ["mask"], ["again"]),
        node("Transpose", ["again"], ["targets"]),
        node("ScatterND", ["x", "targets", "changed"], ["y"]),
    ]
    x = np.arange(size, dtype=np.float32) - 1
    runs = [{"x": each} for each in [x, x, x[::-1], np.roll(x, 2), x + 5, -abs(x), x * 2]]
    model = model_of(graph(nodes, runs[0], weights={"limit": f32(0)}))
    check_in_turn(infer, model, runs, device)


def test_sequences_constants_and_inputs_cross_a_cut(infer):
    nodes = [
        node("SplitToSequence", ["x"], ["pieces"]),
        node("ConcatFromSequence", ["pieces"], ["joined"], axis=0),
        node("MatMul", ["joined", "w"], ["early"]),
        *STRETCH,
        node("SequenceInsert", ["pieces", "y"], ["more"]),
        node("ConcatFromSequence", ["more"], ["z"], axis=0),
        node("Identity", ["x"], ["same"]),
        node("Identity", ["w"], ["weight"]),
    ]
    outputs = ["z", "early", "rows", "same", "weight"]
    model = model_of(graph(nodes, stretched(5), outputs, STRETCH_WEIGHTS))
    runs = [stretched(5), stretched(5), stretched(5, scale=3), stretched(4, rows=2)]
    assert check_in_turn(infer, model, runs)[2] == 1


def test_draws_keep_their_order_when_steps_move_across_a_cut(infer):
    nodes = [
        node("RandomNormalLike", ["x"], ["first"]),
        *STRETCH,
        node("RandomUniformLike", ["y"], ["second"]),
        node("RandomNormal", [], ["third"], shape=[2, 4]),
        node("MatMul", ["third", "w"], ["product"]),
    ]
    model = model_of(graph(nodes, stretched(5), ["first", "second", "product"], STRETCH_WEIGHTS))
    whole, traced, replayed = infer.in_turn(model, [stretched(5)] * 3)
    assert_same(traced, whole)
    assert_same(replayed, whole)
    assert infer.report[2]["traces"] == 1


def test_padded_tokens_replay_and_get_the_same_noise(infer):
    """In outline, how Piper finds its durations."""
    nodes = [
        node("Shape", ["input"], ["shape"]),
        node("Split", ["shape"], ["batch", "width"], num_outputs=2),
        node("Squeeze", ["width"], ["tokens"]),
        node("Range", ["zero", "tokens", "one"], ["order"]),
        node("Less", ["order", "input_lengths"], ["mask"]),
        node("Concat", ["batch", "two", "width"], ["noise_shape"], axis=0),
        node("ConstantOfShape", ["noise_shape"], ["like"]),
        node("RandomNormalLike", ["like"], ["noise"], dtype=TensorProto.FLOAT),
        node("Exp", ["noise"], ["lengths"]),
        node("Where", ["mask", "lengths", "none"], ["masked"]),
        node("Ceil", ["masked"], ["durations"]),
        node("ReduceSum", ["durations"], ["total"], keepdims=0),
        node("Range", ["none", "total", "step"], ["frames"]),
        node("RandomNormalLike", ["frames"], ["y"]),
    ]
    weights = NUMBERS | {"two": i64([2]), "none": f32(0), "step": f32(1)}
    runs = [{"input": i64([[1] * count]), "input_lengths": i64([count])} for count in (9, 20, 31)]
    model = model_of(graph(nodes, runs[0], weights=weights))
    on_gpu = infer.in_turn(model, runs, "gpu")
    assert [counts["traces"] for counts in infer.report] == [1, 3, 2]
    # Under another name, the mask is not known as one, and the model draws its own noise.
    model.graph.input[1].name = model.graph.node[4].input[1] = "count"
    renamed = [{"input": run["input"], "count": run["input_lengths"]} for run in runs]
    for actual, expected in zip(on_gpu, infer.in_turn(model, renamed), strict=True):
        assert_same(actual, expected)


def test_a_padded_bert_gives_the_true_tokens_rows(infer, device):
    """In outline, Kokoro's. Its mask is made of ones, and what follows it has none."""
    bert = [
        node("Shape", ["input_ids"], ["shape"]),
        node("ConstantOfShape", ["shape"], ["mask"], value=numpy_helper.from_array(f32([1]))),
        node("Gather", ["table", "input_ids"], ["rows"]),
        node("MatMul", ["mask", "rows"], ["total"]),
        node("Add", ["rows", "total"], ["mixed"]),
    ]
    for each in bert:
        each.name = f"/encoder/bert/{each.op_type}"
    before = node("Gather", ["table", "input_ids"], ["own"])
    after = [node("Mul", ["mixed", "own"], ["both"]), node("Softmax", ["both"], ["y"], axis=1)]
    runs = [{"input_ids": i64([np.arange(count) % 7])} for count in (9, 20, 131)]
    model = model_of(graph([before, *bert, *after], runs[0], ["y"], {"table": floats(7, 4) / 4}))
    check_in_turn(infer, model, runs, device)


def grid(*axes):
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).astype(np.int64)


@pytest.mark.parametrize(
    ("indices", "looks_up"),
    [
        (grid(range(2), range(3), [2]), False),
        (grid(range(2), range(3)), False),
        (grid([1], range(1, 3)), False),
        (grid([0], range(3), range(4)).reshape(-1, 3)[1:7], False),
        (grid(range(2), range(3), [-1]), True),
        (grid([0], range(3), [2]), True),
        (grid(range(2), [1]), True),
        (i64([[1], [0]]), True),
    ],
)
def test_regular_indices_need_no_lookup(infer, indices, looks_up):
    x = floats(2, 3, 4)
    updates = floats(*indices.shape[:-1], *x.shape[indices.shape[-1] :]) + 1
    infer.check(*single("GatherND", [x, indices], constants=[1], domain=""))
    scatter = single("ScatterND", [x, indices, updates], constants=[1], domain="")
    infer.check(*scatter)
    assert ("take" in infer.kernels(*scatter)) == looks_up
