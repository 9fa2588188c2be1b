"""The element types that the engine widens, against ml_dtypes and ONNX Runtime."""

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_graphs import f32, floats, graph, i64, model_of, node

FLOATS = "bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float4_e2m1fn".split()
INTEGERS = "int16 uint16 int4 uint4 int2 uint2".split()


def code_of(name):
    return helper.np_dtype_to_tensor_dtype(np.dtype(name))


def every_value(name):
    bits = ml_dtypes.finfo(name).bits
    return np.arange(2**bits).astype(f"u{(bits + 7) // 8}").view(name)


def run(infer, nodes, inputs, weights=None, device="cpu"):
    return infer(model_of(graph(nodes, inputs, weights=weights), 25), inputs, device=device)["y"]


@pytest.mark.parametrize("name", [*FLOATS, "float8_e8m0fnu"])
def test_every_stored_float_is_read_exactly(infer, name):
    stored = every_value(name)
    found = run(infer, [node("Identity", ["w"], ["y"])], {}, {"w": stored})
    np.testing.assert_array_equal(found, stored.astype(np.float32), strict=True)


def around_every_tie(name):
    """Each value, each midpoint and its neighbours, and some beyond the range. A GPU takes an f32
    subnormal for zero, so there is none."""
    with np.errstate(all="ignore"):
        values = np.unique(every_value(name).astype(np.float64))
        values = values[np.isfinite(values)]
        beyond = 2 * values[-1] - values[-2]
        edges = np.concatenate([[-beyond], values, [beyond]])
        ties = f32((edges[1:] + edges[:-1]) / 2)
        near = [np.nextafter(ties, f32(side)) for side in (-np.inf, np.inf)]
    x = np.concatenate([f32(values), ties, *near, f32([3e38, np.inf, -np.inf])])
    return x[(x == 0) | (abs(x) > 1e-35)]


@pytest.mark.parametrize("name", FLOATS)
def test_a_cast_rounds_as_the_narrow_float_does(infer, device, name):
    x = around_every_tie(name)
    cast = node("Cast", ["x"], ["y"], to=code_of(name), saturate=0)
    with np.errstate(all="ignore"):
        expected = x.astype(name).astype(np.float32)
    np.testing.assert_array_equal(run(infer, [cast], {"x": x}, device=device), expected)


@pytest.mark.parametrize("mode", ["up", "down", "nearest"])
def test_a_cast_to_a_power_of_two(infer, mode):
    powers = f32(2.0 ** np.arange(-125, 127))
    x = np.concatenate([powers, powers * 1.5])
    x = np.concatenate([x, np.nextafter(x, f32(0)), np.nextafter(x, f32(np.inf))])
    cast = node("Cast", ["x"], ["y"], to=TensorProto.FLOAT8E8M0, round_mode=mode)
    expected = numpy_helper.to_float8e8m0(x, round_mode=mode).astype(np.float32)
    np.testing.assert_array_equal(run(infer, [cast], {"x": x}), expected)


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize("raw", [False, True])
def test_narrow_integers_are_read_and_wrap(infer, name, raw):
    x = i64([*range(-20, 21), 32768, -32769, 65536 + 5, 2**40 + 3])
    stored = x.astype(name)
    listed = helper.make_tensor("w", code_of(name), stored.shape, stored.tolist())
    weights = {"w": stored if raw else listed}
    read = run(infer, [node("Identity", ["w"], ["y"])], {}, weights)
    assert read.tolist() == stored.tolist()
    # The type has to reach CastLike through another operator.
    nodes = [node("Transpose", ["w"], ["like"]), node("CastLike", ["x", "like"], ["y"])]
    assert run(infer, nodes, {"x": x}, weights).tolist() == stored.tolist()


def test_a_type_is_kept_through_sequences_and_lost_by_dequantising(infer):
    nodes = [
        node("SequenceConstruct", ["w"], ["list"]),
        node("SequenceAt", ["list", "zero"], ["narrow"]),
        node("DequantizeLinear", ["narrow", "one"], ["wide"]),
        node("CastLike", ["x", "narrow"], ["rounded"]),
        node("CastLike", ["x", "wide"], ["exact"]),
    ]
    inputs = {"x": floats(9)}
    weights = {"w": np.ones(1, "float8_e5m2"), "zero": i64(0), "one": f32(1)}
    found = infer(model_of(graph(nodes, inputs, ["rounded", "exact"], weights), 21), inputs)
    np.testing.assert_array_equal(found["exact"], inputs["x"])
    np.testing.assert_array_equal(found["rounded"], f32(inputs["x"].astype("float8_e5m2")))


def test_arithmetic_on_16_bit_integers_wraps(infer):
    weights = {"w": np.array([30000, -30000, 7], np.int16)}
    nodes = [node("Add", ["w", "w"], ["sum"]), node("Cast", ["sum"], ["y"], to=TensorProto.FLOAT)]
    assert run(infer, nodes, {}, weights).tolist() == [-5536, 5536, 14]


def test_one_hot_has_the_type_of_its_values_and_not_of_its_indices(infer):
    weights = {"at": np.array([1], np.int16), "depth": i64(2), "values": np.int32([0, 70000])}
    assert run(infer, [node("OneHot", list(weights), ["y"])], {}, weights).tolist() == [[0, 70000]]


def test_a_negative_number_cast_to_uint64_is_large(infer):
    nodes = [
        node("Cast", ["x"], ["unsigned"], to=TensorProto.UINT64),
        node("Cast", ["unsigned"], ["y"], to=TensorProto.DOUBLE),
    ]
    assert run(infer, nodes, {"x": i64([-4096, 5])}).tolist() == [2.0**64 - 4096, 5]


@pytest.mark.parametrize("name", ["int4", "uint4", "int16", "uint16", "int8"])
@pytest.mark.parametrize(("axis", "block", "figures"), [(1, 4, (3, 3, 2)), (-2, 0, (10,))])
def test_quantisation_by_blocks_and_axes(infer, name, axis, block, figures):
    options = {"axis": axis, "block_size": block}
    nodes = [
        node("QuantizeLinear", ["x", "scale", "zero"], ["q"], **options),
        node("DequantizeLinear", ["q", "scale", "zero"], ["y"], **options),
    ]
    inputs = {"x": floats(3, 10, 2) * 9}
    zero = (abs(floats(*figures)) * 2).astype(np.int8).astype(name)
    weights = {"scale": abs(floats(*figures)) ** 4 + 1e-5, "zero": zero}
    infer.check(model_of(graph(nodes, inputs, weights=weights), 21), inputs)


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_weights(infer, indices):
    def sparse(indices):
        parts = [numpy_helper.from_array(f32([4, 9]), "w"), numpy_helper.from_array(i64(indices))]
        return helper.make_sparse_tensor(*parts, [2, 3])

    def adding(indices):
        constant = node("Constant", [], ["c"], sparse_value=sparse(indices))
        body = graph([constant, node("Add", ["w", "c"], ["y"])])
        body.sparse_initializer.append(sparse(indices))
        return model_of(body)

    assert "out of range" in infer.refusal(adding(i64(indices) + 1))
    assert infer(adding(indices), {})["y"].tolist() == [[0, 8, 0], [0, 0, 18]]
