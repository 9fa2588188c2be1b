"""How graphs are read: order, subgraphs, stored weights and recognised patterns."""

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_graphs import f32, floats, graph, i64, model_of, node

X = {"x": floats(2, 3, 8)}


def test_a_long_chain_in_reverse_order_is_sorted(infer):
    count = 20_000
    nodes = [node("Transpose", [f"v{i}"], [f"v{i + 1}"]) for i in reversed(range(count))]
    inputs = {"v0": floats(2, 3)}
    result = infer(model_of(graph(nodes, inputs, [f"v{count}"])), inputs)
    np.testing.assert_array_equal(result[f"v{count}"], inputs["v0"])


def test_outputs_may_be_inputs_weights_and_each_other(infer, device):
    nodes = [node("Relu", ["x"], ["a"]), node("Identity", ["a"], ["b/c:0"])]
    model = model_of(graph(nodes, X, ["x", "w", "a", "b/c:0"], {"w": floats(900)}))
    result = infer(model, X, "--repeat", 1, device=device)
    relu = np.maximum(X["x"], 0)
    for name, array in {"x": X["x"], "w": floats(900), "a": relu, "b/c:0": relu}.items():
        np.testing.assert_array_equal(result[name], array)


def test_an_input_with_an_initialiser_is_a_weight(infer):
    weights = {"w": floats(8)}
    model = model_of(graph([node("Add", ["x", "w"], ["y"])], X | weights, weights=weights))
    np.testing.assert_array_equal(infer(model, X)["y"], X["x"] + floats(8))


def test_shape_arithmetic_waits_for_no_gpu(infer):
    nodes = [
        node("Relu", ["x"], ["r"]),
        node("Shape", ["r"], ["shape"]),
        node("Gather", ["shape", "order"], ["turned"]),
        node("Reshape", ["r", "turned"], ["y"]),
    ]
    infer.check(model_of(graph(nodes, X, weights={"order": i64([2, 0, 1])})), X, "gpu")
    assert infer.report["readbacks"] == 1


@pytest.mark.parametrize("source", ["weight", "input"])
@pytest.mark.parametrize("condition", [True, False])
def test_if_sees_enclosing_graphs(infer, device, source, condition):
    def branch(name, operator, *inputs, **attributes):
        return graph([node(operator, inputs, [name], **attributes)], outputs=[name])

    inner = {"then_branch": branch("a", "Add", "late", "w"), "else_branch": branch("b", "Abs", "x")}
    outer = {
        "then_branch": branch("c", "If", "flag", **inner),
        "else_branch": branch("d", "Neg", "x"),
    }
    nodes = [node("Sin", ["x"], ["late"]), node("If", ["flag"], ["y"], **outer)]
    flag = {"flag": np.array(condition)}
    inputs = X | (flag if source == "input" else {})
    weights = {"w": floats(8)} | (flag if source == "weight" else {})
    infer.check(model_of(graph(nodes, inputs, weights=weights)), inputs, device)


@pytest.mark.parametrize("count", [5, 3000])
@pytest.mark.parametrize("raw", [True, False])
def test_weights_of_every_type(infer, raw, count):
    same = [np.bool_, np.int8, np.uint8, np.int32, np.uint32, np.int64, np.float16, np.float64]
    same += [np.int16, np.uint16, np.uint64]
    types = dict(zip(same, same, strict=True)) | {ml_dtypes.bfloat16: np.float32}
    tensors, expected = {}, {}
    for stored, loaded in (types | {np.float32: np.float32}).items():
        name = np.dtype(stored).name
        values = (np.arange(count) % 1500 * 37 - 74).astype(stored)
        code = helper.np_dtype_to_tensor_dtype(values.dtype)
        tensors[name] = helper.make_tensor(name, code, [count], values, raw=raw)
        expected[name] = values.astype(loaded)
    result = infer(model_of(graph([], outputs=tensors, weights=tensors)), {})
    for name, values in expected.items():
        np.testing.assert_array_equal(result[name], values, strict=True)


def test_every_form_of_constant(infer):
    forms = {
        "value": numpy_helper.from_array(floats(40, 40)),
        "value_float": 1.5,
        "value_floats": [1.0, -2.0],
        "value_int": -(2**40),
        "value_ints": [3, -4],
    }
    nodes = [node("Constant", [], [name], **{name: value}) for name, value in forms.items()]
    infer.check(model_of(graph(nodes, outputs=forms)), {})


def test_a_cast_to_16_bits_wraps(infer):
    inputs = {"x": i64([-40_000, -1, 32_768, 70_000])}
    for code, narrow in [(TensorProto.INT16, np.int16), (TensorProto.UINT16, np.uint16)]:
        result = infer(model_of(graph([node("Cast", ["x"], ["y"], to=code)], inputs)), inputs)
        np.testing.assert_array_equal(result["y"], inputs["x"].astype(narrow))


def layer_norm(outputs=("y",), axis=-1, squared=("Pow", "two"), scale_shape=(8,)):
    nodes = [
        node("ReduceMean", ["x"], ["mean"], axes=[axis]),
        node("Sub", ["x", "mean"], ["centred"]),
        node(squared[0], ["centred", squared[1]], ["squares"]),
        node("ReduceMean", ["squares"], ["variance"], axes=[axis]),
        node("Add", ["variance", "epsilon"], ["padded"]),
        node("Sqrt", ["padded"], ["deviation"]),
        node("Identity", ["deviation"], ["same"]),
        node("Div", ["centred", "same"], ["unit"]),
        node("Mul", ["scale", "unit"], ["scaled"]),
        node("Add", ["scaled", "shift"], ["y"]),
    ]
    numbers = {"two": f32(2), "four": f32(4), "epsilon": f32(0.01)}
    weights = numbers | {"scale": floats(*scale_shape), "shift": floats(8) + 1}
    return model_of(graph(nodes, X, outputs, weights), 13)


def gelu(outputs=("y",), root=2**0.5, factors=("x", "term", "half")):
    nodes = [
        node("Div", ["x", "root"], ["argument"]),
        node("Erf", ["argument"], ["erf"]),
        node("Add", ["erf", "one"], ["term"]),
        node("Mul", factors[:2], ["product"]),
        node("Mul", [factors[2], "product"], ["y"]),
    ]
    weights = {"root": f32(root), "one": f32(1), "half": f32([0.5])}
    return model_of(graph(nodes, X, outputs, weights))


def attention(outputs=("y",), scaled="scores", factor=2.5, axis=-1, opset=18):
    def operand(name):
        return f"{name}_scaled" if name == scaled else name

    nodes = [
        node("Neg", ["x"], ["query"]),
        node("Transpose", ["x"], ["key"], perm=[0, 2, 1]),
        node("MatMul", [operand("query"), "key"], ["scores"]),
        node("Div", [scaled, "factor"], [f"{scaled}_scaled"]),
        node("Add", ["mask", operand("scores")], ["masked"]),
        node("Softmax", ["masked"], ["weights"], axis=axis),
        node("MatMul", ["weights", "x"], ["y"]),
    ]
    weights = {"factor": f32(factor), "mask": floats(3, 3)}
    return model_of(graph(nodes, X, outputs, weights), opset)


@pytest.mark.parametrize(
    ("model", "kernel", "recognised"),
    [
        (layer_norm(), "layer_norm", True),
        (layer_norm(axis=2, squared=("Mul", "centred")), "layer_norm", True),
        (layer_norm(scale_shape=(3, 1)), "layer_norm", True),
        (layer_norm(outputs=["y", "unit"]), "layer_norm", True),
        (layer_norm(outputs=["y", "centred"]), "layer_norm", False),
        (layer_norm(axis=1), "layer_norm", False),
        (layer_norm(squared=("Pow", "four")), "layer_norm", False),
        (attention(), "attention", True),
        (attention(scaled="query"), "attention", True),
        (attention(opset=11, axis=2), "attention", True),
        (attention(opset=11, axis=1), "attention", False),
        (attention(axis=1), "attention", False),
        (attention(factor=floats(3)), "attention", False),
        (attention(outputs=["y", "weights"]), "attention", False),
        (gelu(), "gelu", True),
        (gelu(factors=("x", "half", "term")), "gelu", True),
        (gelu(factors=("half", "term", "x")), "gelu", True),
        (gelu(outputs=["y", "erf"]), "gelu", False),
        (gelu(root=1.5), "gelu", False),
    ],
)
def test_patterns_are_recognised_only_when_whole(infer, model, kernel, recognised):
    infer.check(model, X)
    assert any(kernel in name for name in infer.kernels(model, X)) == recognised


def test_batch_norm_and_activation_fuse_into_a_convolution(infer):
    nodes = [
        node("Conv", ["x", "w", "b"], ["c"]),
        node("BatchNormalization", ["c", "b", "b", "b", "variance"], ["n"]),
        node("HardSwish", ["n"], ["y"]),
    ]
    weights = {"w": floats(4, 3, 3), "b": floats(4), "variance": floats(4) ** 2}
    model = model_of(graph(nodes, X, weights=weights))
    infer.check(model, X)
    (fused,) = [name for name in infer.kernels(model, X) if name.startswith("conv")]
    assert "maximum" in fused


@pytest.mark.parametrize("written_out", [True, False])
def test_adain_and_snake_are_one_pass_between_convolutions(infer, device, written_out):
    spelled = [
        node("ReduceMean", ["c"], ["mean"], axes=[2]),
        node("Sub", ["c", "mean"], ["centred"]),
        node("Mul", ["centred", "centred"], ["squares"]),
        node("ReduceMean", ["squares"], ["variance"], axes=[2]),
        node("Add", ["variance", "epsilon"], ["padded"]),
        node("Sqrt", ["padded"], ["deviation"]),
        node("Div", ["centred", "deviation"], ["unit"]),
    ]
    nodes = [
        node("Conv", ["x", "w", "b"], ["c"], pads=[1, 1]),
        *(spelled if written_out else [node("InstanceNormalization", ["c", "b", "b"], ["unit"])]),
        node("Mul", ["gamma", "unit"], ["scaled"]),
        node("Add", ["scaled", "beta"], ["styled"]),
        node("Mul", ["alpha", "styled"], ["angle"]),
        node("Sin", ["angle"], ["sine"]),
        node("Pow", ["sine", "two"], ["bump"]),
        node("Div", ["bump", "alpha"], ["lift"]),
        node("Add", ["styled", "lift"], ["snake"]),
        node("Conv", ["snake", "w"], ["y"]),
    ]
    inputs = {"x": floats(1, 8, 50), "gamma": floats(1, 8, 1), "beta": floats(1, 8, 1) + 1}
    numbers = {"two": f32(2), "epsilon": f32(1e-5)}
    weights = numbers | {"w": floats(8, 8, 3) / 5, "b": floats(8), "alpha": floats(8, 1) ** 2 + 1}
    model = model_of(graph(nodes, inputs, weights=weights), 13)
    infer.check(model, inputs, device)
    names = infer.kernels(model, inputs)
    statistics = names.index("norm_factors")
    assert "sin" in names[statistics + 1]
    assert names[statistics + 2] == "conv"


def test_an_exported_atan2_is_right_on_the_real_axis(infer):
    nodes = [
        node("Div", ["rise", "run"], ["slope"]),
        node("Atan", ["slope"], ["angle"]),
        node("Greater", ["rise", "zero"], ["above"]),
        node("Add", ["angle", "pi"], ["raised"]),
        node("Sub", ["angle", "pi"], ["lowered"]),
        node("Where", ["above", "raised", "lowered"], ["turned"]),
        node("Less", ["run", "zero"], ["left"]),
        node("Where", ["left", "turned", "angle"], ["y"]),
    ]
    inputs = {"rise": f32([0, 0, 0, 1, 2, -2, -1]), "run": f32([0, 3, -3, 0, -1, -1, 4])}
    model = model_of(graph(nodes, inputs, weights={"zero": f32(0), "pi": f32(np.pi)}))
    np.testing.assert_allclose(infer(model, inputs)["y"], np.arctan2(*inputs.values()), rtol=1e-6)


@pytest.mark.parametrize("threshold", [0, 100])
def test_selection_by_a_mask_and_back(infer, device, threshold):
    nodes = [
        node("Greater", ["x", "threshold"], ["mask"]),
        node("NonZero", ["mask"], ["found"]),
        node("Transpose", ["found"], ["places"]),
        node("GatherND", ["x", "places"], ["chosen"]),
        node("Exp", ["chosen"], ["changed"]),
        node("ScatterND", ["x", "places", "changed"], ["y"]),
    ]
    model = model_of(graph(nodes, X, ["y", "found"], {"threshold": f32(threshold)}))
    infer.check(model, X, device)


@pytest.mark.parametrize("mapping", ["half_pixel", "asymmetric"])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_resizing_by_a_large_whole_factor(infer, mode, mapping):
    options = {"mode": mode, "coordinate_transformation_mode": mapping, "nearest_mode": "floor"}
    nodes = [node("Resize", ["x", "", "scales"], ["y"], **options)]
    infer.check(model_of(graph(nodes, X, weights={"scales": f32([1, 16, 300])})), X)


def test_half_precision_attention_scales_before_its_product(infer):
    nodes = [
        node("Mul", ["x", "small"], ["query"]),
        node("Transpose", ["x"], ["key"]),
        node("MatMul", ["query", "key"], ["scores"]),
        node("Softmax", ["scores"], ["weights"]),
        node("MatMul", ["weights", "x"], ["y"]),
    ]
    inputs = {"x": np.eye(4, dtype=np.float16) * 400}
    model = model_of(graph(nodes, inputs, weights={"small": np.array(0.01, np.float16)}))
    np.testing.assert_array_equal(infer(model, inputs)["y"], inputs["x"])
