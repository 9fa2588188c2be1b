"""8-bit operators: exact on their own, and one product in the chains of a quantised file."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_graphs import floats, graph, model_of, node, run_onnxruntime
from onnxruntime.quantization import QuantType, quantize_dynamic


def large_bytes(*shape):
    return np.random.default_rng(shape).integers(200, 256, shape, np.uint8)


@pytest.mark.parametrize(
    ("operator", "x", "w", "attributes"),
    [
        ("MatMulInteger", (3, 1500), (1500, 5), {}),
        ("ConvInteger", (1, 300, 9), (4, 300, 5), {"pads": [2, 2]}),
        ("ConvInteger", (1, 300, 9), (4, 150, 5), {"group": 2}),
    ],
)
def test_sums_past_the_precision_of_f32_are_exact(infer, operator, x, w, attributes):
    inputs = {"x": large_bytes(*x)}
    weights = {"w": large_bytes(*w), "a": np.array(3, np.uint8), "b": np.array(1, np.uint8)}
    nodes = [node(operator, ["x", "w", "a", "b"], ["y"], **attributes)]
    model = model_of(graph(nodes, inputs, weights=weights))
    expected = run_onnxruntime(model, inputs)["y"]
    assert expected.max() > 2**24
    np.testing.assert_array_equal(infer(model, inputs)["y"], expected, strict=True)


def network():
    nodes = [
        node("Conv", ["x", "filters", "bias"], ["convolved"], pads=[1, 1]),
        node("Transpose", ["convolved"], ["steps"], perm=[2, 0, 1]),
        node(
            "LSTM", ["steps", "w", "r", "b"], ["states"], direction="bidirectional", hidden_size=8
        ),
        node("MatMul", ["states", "matrix"], ["y"]),
    ]
    weights = {
        "filters": floats(80, 20, 3) / 8,
        "bias": floats(80),
        "w": floats(2, 32, 80) / 9,
        "r": floats(2, 32, 8) / 3,
        "b": floats(2, 64),
        "matrix": floats(8, 600),
    }
    inputs = {"x": floats(1, 20, 30)}
    model = model_of(graph(nodes, inputs, weights=weights))
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("y", TensorProto.FLOAT, None))
    return model, inputs


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("weight_type", [QuantType.QUInt8, QuantType.QInt8])
def test_a_quantised_file_runs_its_twins_kernels(infer, tmp_path, weight_type, per_channel):
    twin, inputs = network()
    path = tmp_path / "quantised.onnx"
    quantize_dynamic(twin, path, weight_type=weight_type, per_channel=per_channel)
    operators = {each.op_type for each in onnx.load(path).graph.node}
    assert {"ConvInteger", "MatMulInteger", "DynamicQuantizeLSTM"} <= operators

    exact = run_onnxruntime(network()[0], inputs)["y"]
    theirs = np.linalg.norm(run_onnxruntime(path, inputs)["y"] - exact)
    assert np.linalg.norm(infer(path, inputs)["y"] - exact) <= theirs

    def products(model):
        return [name for name in infer.kernels(model, inputs) if name.startswith(("conv", "mat"))]

    assert products(path) == products(network()[0])
    assert not any(name.startswith("reduce") for name in infer.kernels(path, inputs))


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("weight_type", [QuantType.QUInt8, QuantType.QInt8])
def test_a_quantised_matmul_keeps_its_8_bits(infer, tmp_path, weight_type, per_channel):
    inputs, matrix = {"x": floats(2, 9, 70)}, floats(70, 90)
    twin = model_of(graph([node("MatMul", ["x", "w"], ["y"])], inputs, weights={"w": matrix}))
    twin.graph.output[0].CopyFrom(helper.make_tensor_value_info("y", TensorProto.FLOAT, None))
    path = tmp_path / "quantised.onnx"
    quantize_dynamic(twin, path, weight_type=weight_type, per_channel=per_channel)
    exact = inputs["x"] @ matrix
    theirs = np.linalg.norm(run_onnxruntime(path, inputs)["y"] - exact)
    assert np.linalg.norm(infer(path, inputs)["y"] - exact) <= theirs
    assert infer.kernels(path, inputs) == ["matmul_q8"]


@pytest.mark.parametrize(
    ("operator", "shapes", "outputs", "attributes"),
    [
        ("FastGelu", [(2, 3, 8), (8,)], ["y"], {}),
        ("FusedMatMul", [(2, 8, 3), (2, 5, 8)], ["y"], {"transA": 1, "transB": 1, "alpha": 0.5}),
        ("SkipLayerNormalization", [(2, 3, 8), (2, 3, 8), (8,)], ["y"], {"epsilon": 0.1}),
        ("SkipLayerNormalization", [(2, 3, 8), (1, 3, 8), *[(8,)] * 3], ["y", "", "", "sum"], {}),
    ],
)
def test_operators_of_optimised_files(infer, operator, shapes, outputs, attributes):
    inputs = {f"x{at}": floats(*shape) + at for at, shape in enumerate(shapes)}
    nodes = [node(operator, inputs, outputs, domain="com.microsoft", **attributes)]
    model = model_of(graph(nodes, inputs, [name for name in outputs if name]))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    infer.check(model, inputs)


def test_dynamic_quantize_matmul(infer):
    inputs = {"x": floats(3, 16)}
    stored, scale, zero = large_bytes(16, 5), floats(5) / 50, large_bytes(5)
    weights = {"w": stored, "scale": scale, "zero": zero, "bias": floats(5)}
    nodes = [node("DynamicQuantizeMatMul", ["x", *weights], ["y"], domain="com.microsoft")]
    expected = inputs["x"] @ ((stored - zero.astype(float)) * scale) + floats(5)
    actual = infer(model_of(graph(nodes, inputs, weights=weights)), inputs)["y"]
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)
