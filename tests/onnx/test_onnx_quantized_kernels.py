"""Products whose weights stay quantised, on each instruction set and on a GPU."""

import platform

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_graphs import f32, floats, graph, integers, model_of, node, run_onnxruntime, single
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

I8, U8 = np.int8, np.uint8


@pytest.fixture(params=["best", "avx512", "avx2", "sse4", "scalar"])
def target(request, monkeypatch):
    """A processor that lacks one runs the next that it has."""
    monkeypatch.setenv("SHOAL_CPU_TARGET", request.param)
    return request.param


class Cases:
    """Many nodes in one model, so that they take one process."""

    def __init__(self):
        self.nodes, self.inputs, self.weights = [], {}, {}

    def add(self, operator, x, *weights, domain="", **attributes):
        """Returns the name of the result. A weight may be None."""
        name = f"case{len(self.nodes)}"
        names = ["" if each is None else f"{name}_{at}" for at, each in enumerate([x, *weights])]
        self.inputs[names[0]] = x
        self.weights |= {key: each for key, each in zip(names[1:], weights, strict=True) if key}
        self.nodes.append(node(operator, names, [name], domain=domain, **attributes))
        return name

    def model(self):
        results = [each.output[0] for each in self.nodes]
        model = model_of(graph(self.nodes, self.inputs, results, self.weights))
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return model


def extremes(dtype, *shape):
    """Pairs of their products overflow 16 bits."""
    limits = np.iinfo(dtype)
    return np.where(floats(*shape) > 0, limits.max, limits.min).astype(dtype)


def narrow(dtype, *shape):
    """The largest weights that take the faster dot product."""
    return (np.where(floats(*shape) > 0, 64, -64) + (128 if dtype == U8 else 0)).astype(dtype)


def test_the_instruction_set_can_be_limited(shoal):
    assert (
        "SSE4" in shoal("devices", env={"SHOAL_CPU_TARGET": "sse4"}).stdout
        or platform.machine() != "x86_64"
    )
    assert "must be 'best'" in shoal("devices", env={"SHOAL_CPU_TARGET": "mmx"}, status=1).stderr


def test_integer_matmuls_are_exact(infer, target):
    cases, expected = Cases(), {}
    for rows, depth, columns in [(1, 1, 1), (9, 64, 64), (53, 1023, 70), (700, 36, 130)]:
        for a_type, b_type in [(U8, I8), (I8, I8), (U8, U8), (I8, U8)]:
            for make, zeros in [(extremes, 0), (narrow, 1), (integers, columns)]:
                a = (integers if make is integers else extremes)(a_type, rows, depth)
                b = make(b_type, depth, columns)
                a_zero, b_zero = np.array(37, a_type), integers(b_type, zeros) if zeros else None
                name = cases.add("MatMulInteger", a, b, a_zero, b_zero)
                expected[name] = (a - 37.0) @ (b - (b_zero * 1.0 if zeros else 0.0))
    actual = infer(cases.model(), cases.inputs)
    for name, sums in expected.items():
        np.testing.assert_array_equal(actual[name], sums.astype(np.int32), name, strict=True)


def test_integer_convolutions_are_exact(infer, target):
    cases, twins = Cases(), Cases()
    for image, filters, window in [
        ((2, 3, 17, 19), (5, 3, 7, 7), {"pads": [3, 2, 1, 0], "strides": [2, 3]}),
        ((1, 64, 9, 9), (70, 64, 3, 3), {"pads": [1] * 4}),
        ((2, 8, 9, 11), (9, 8, 3, 2), {"dilations": [2, 3]}),
        ((3, 16, 7, 5), (4, 16, 1, 1), {"strides": [2, 2]}),
        ((3, 6, 7, 5), (4, 6, 1, 1), {}),
        ((1, 5, 30), (3, 5, 4), {"pads": [9, 7], "strides": [2]}),
    ]:
        for x_type, w_type, w_zero in [(U8, I8, 0), (I8, I8, -3), (U8, U8, 120)]:
            x, w = integers(x_type, *image), extremes(w_type, *filters)
            cases.add("ConvInteger", x, w, np.array(9, x_type), np.array(w_zero, w_type), **window)
            twins.add("Conv", f32(x) - 9, f32(w) - w_zero, **window)
    actual = infer(cases.model(), cases.inputs)
    for name, sums in run_onnxruntime(twins.model(), twins.inputs).items():
        assert abs(sums).max() < 2**23  # so the f32 twin is exact
        np.testing.assert_array_equal(actual[name], sums.astype(np.int32), name, strict=True)
    assert set(infer.kernels(cases.model(), cases.inputs)) - {"copy"} == {"conv_int8"}


def rounded_blocks(x, block):
    """Each block to 8 bits, symmetrically."""
    padded = np.pad(x, [(0, 0), (0, -x.shape[1] % block)]).reshape(len(x), -1, block)
    scale = abs(padded).max(-1, keepdims=True) / f32(127)
    return (np.round(padded * (1 / scale)) * scale).reshape(len(x), -1)[:, : x.shape[1]]


def block_cases(row_counts, level, rounds, half=np.float16):
    """MatMulNBits in each format, and for each result its value and the sum of its terms' sizes."""
    cases, expected = Cases(), {}
    for bits, block, depth, columns, has_zeros, scale_type in [
        (4, 32, 128, 64, False, half),
        (4, 16, 100, 67, True, np.float32),
        (4, 128, 300, 130, False, np.float32),
        (8, 32, 96, 70, False, half),
        (8, 64, 130, 33, True, np.float32),
        (2, 32, 64, 80, False, np.float32),
    ]:
        blocks = -(-depth // block)
        packed = integers(U8, columns, blocks, block * bits // 8)
        codes = packed[..., None] >> np.arange(0, 8, bits) & (2**bits - 1)
        scale = floats(columns, blocks).astype(scale_type)
        zeros = f32(integers(U8, columns, blocks)) % 2**bits if has_zeros else None
        middle = zeros[..., None] if has_zeros else 2.0 ** (bits - 1)
        weights = (codes.reshape(columns, blocks, block) - middle) * scale[..., None]
        weights = weights.reshape(columns, -1)[:, :depth].T.astype(float)
        sizes = {"K": depth, "N": columns, "bits": bits, "block_size": block}
        for rows in row_counts:
            x = floats(rows, depth)
            name = cases.add(
                "MatMulNBits", x, packed, scale, zeros,
                domain="com.microsoft", accuracy_level=level, **sizes,
            )  # fmt: skip
            seen = rounded_blocks(x, block) if rounds else x
            expected[name] = seen @ weights, abs(seen) @ abs(weights)
    return cases, expected


def check_sums(actual, expected, tolerance=8 * 2.0**-23):
    for name, (values, sizes) in expected.items():
        assert actual[name].shape == values.shape
        assert (abs(actual[name] - values) <= tolerance * sizes).all(), name


@pytest.mark.parametrize("level", [0, 4])
def test_blocks_of_weights(infer, target, level):
    cases, expected = block_cases([1, 3, 9, 250], level, rounds=level == 4)
    check_sums(infer(cases.model(), cases.inputs), expected)


def test_a_gpu_does_not_round_the_rows(infer):
    # Scales of f16 would make it an f16 model, which matrix units may round.
    cases, expected = block_cases([1, 3, 37], 4, rounds=False, half=np.float32)
    check_sums(infer(cases.model(), cases.inputs, device="gpu"), expected)


def test_blocks_in_f16_precision(infer):
    """Where a GPU has matrix units, both operands and the result are rounded to f16."""
    cases, expected = block_cases([1, 37], 0, rounds=False)
    x, codes = floats(37, 64), integers(I8, 64, 80)
    for scale in (1e-9, 1e9):  # weights that f16 cannot hold
        name = cases.add("DynamicQuantizeMatMul", x, codes, f32(scale), domain="com.microsoft")
        expected[name] = x @ (codes * scale), abs(x) @ abs(codes * scale)
    actual = infer(cases.model(), cases.inputs, "--precision", "f16", device="gpu")
    check_sums(actual, expected, 1.5 * np.finfo(np.float16).eps)


def rounded_rows(x):
    low, high = np.minimum(x.min(1, keepdims=True), 0), np.maximum(x.max(1, keepdims=True), 0)
    scale = np.maximum(high / f32(255) - low / f32(255), np.finfo(np.float32).tiny)
    zero = np.round(-low / scale)
    return (np.clip(np.round(x * (1 / scale)) + zero, 0, 255) - zero) * scale


def test_dynamic_quantisation_rounds_each_row(infer, target):
    cases, expected = Cases(), {}
    for make, dtype, depth, columns in [(narrow, I8, 64, 128), (extremes, U8, 203, 71)]:
        stored, scale = make(dtype, depth, columns), floats(columns) / 50
        zero = integers(U8, columns) // 4 + 100 if dtype == U8 else np.zeros(columns, I8)
        x = floats(15, depth) * f32(np.logspace(-6, 6, 15))[:, None]
        x[3], x[4] = 0, abs(x[4])
        name = cases.add("DynamicQuantizeMatMul", x, stored, scale, zero, domain="com.microsoft")
        weights = (stored - zero.astype(float)) * scale
        expected[name] = rounded_rows(x) @ weights, abs(x) @ abs(weights)
    check_sums(infer(cases.model(), cases.inputs), expected)


@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_rounding_hides_no_nan_or_infinity(infer, target, poison):
    x = floats(3, 70)
    x[1, 69] = poison
    cases = Cases()
    cases.add("DynamicQuantizeMatMul", x, integers(I8, 70, 80), f32(1), domain="com.microsoft")
    cases.add(
        "MatMulNBits", x, integers(U8, 80, 3, 16), floats(80, 3),
        domain="com.microsoft", K=70, N=80, block_size=32, accuracy_level=4,
    )  # fmt: skip
    for y in infer(cases.model(), cases.inputs).values():
        np.testing.assert_array_equal(np.isfinite(y), np.broadcast_to([[1], [0], [1]], y.shape))


@pytest.mark.parametrize("dtype", [U8, I8])
def test_quantising_rounds_to_even_and_saturates(infer, target, dtype):
    x = f32([*np.arange(-700, 700) / 4, np.inf, -np.inf, 3e38, np.nan] * 4)
    scale, zero = f32(0.5), np.array(7, dtype)
    limits = np.iinfo(dtype)
    with np.errstate(over="ignore"):
        expected = np.nan_to_num(np.clip(np.round(x / scale) + 7, limits.min, limits.max))
    actual = infer(*single("QuantizeLinear", [x, scale, zero], 1, [1, 2], ""))["y0"]
    np.testing.assert_array_equal(actual, expected.astype(dtype), strict=True)


@pytest.mark.parametrize(
    ("code_type", "axis", "block"),
    [(TensorProto.INT4, 0, 32), (TensorProto.UINT4, 0, 16), (TensorProto.INT8, 1, 0)],
)
def test_dequantised_weights_stay_quantised(infer, code_type, axis, block):
    dtype = helper.tensor_dtype_to_np_dtype(code_type)
    figures = (80 // block + (80 % block > 0), 70) if block else (70,)

    def codes(*shape):
        return (integers(U8, *shape) % 16 - (code_type != TensorProto.UINT4) * 8.0).astype(dtype)

    weights = {"w": codes(80, 70), "scale": floats(*figures) / 50, "zero": codes(*figures)}
    nodes = [
        node("DequantizeLinear", list(weights), ["matrix"], axis=axis, block_size=block),
        node("MatMul", ["x", "matrix"], ["y"]),
    ]
    inputs = {"x": floats(2, 5, 80)}
    model = model_of(graph(nodes, inputs, weights=weights), 21)
    infer.check(model, inputs)
    assert infer.kernels(model, inputs)[-1] == ("matmul_q4" if block else "matmul_q8")


def residual_network():
    nodes = [
        node("Conv", ["x", "w1", "b1"], ["c1"], pads=[1] * 4),
        node("Relu", ["c1"], ["r0"]),
        node("MaxPool", ["r0"], ["r1"], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4),
        node("Conv", ["r1", "w2", "b2"], ["c2"], pads=[1] * 4, group=2),
        node("Conv", ["c2", "w3"], ["c3"]),
        node("Add", ["c3", "r1"], ["sum"]),
        node("Relu", ["sum"], ["r2"]),
        node("Flatten", ["r2"], ["flat"]),
        node("Gemm", ["flat", "w4", "b4"], ["hidden"], transB=1),
        node("MatMul", ["hidden", "w5"], ["y"]),
    ]
    shapes = {"w1": (20, 3, 3, 3), "w2": (18, 10, 3, 3), "w3": (20, 18, 1, 1), "w4": (40, 720)}
    weights = {name: floats(*shape) / np.prod(shape[1:]) ** 0.5 for name, shape in shapes.items()}
    weights |= {"w5": floats(40, 90), "b1": floats(20), "b2": floats(18), "b4": floats(40)}
    inputs = {"x": floats(4, 3, 12, 11)}
    model = model_of(graph(nodes, inputs, weights={k: f32(v) for k, v in weights.items()}))
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("y", TensorProto.FLOAT, None))
    return model, inputs


class Once(CalibrationDataReader):
    def __init__(self, inputs):
        self.left = [inputs]

    def get_next(self):
        return self.left.pop() if self.left else None


@pytest.mark.parametrize(
    ("activations", "per_channel", "symmetric"),
    [
        (QuantType.QUInt8, True, False),
        (QuantType.QInt8, False, False),
        (QuantType.QInt8, True, True),
    ],
)
def test_a_qdq_network_keeps_its_roundings(infer, device, activations, per_channel, symmetric):
    twin, inputs = residual_network()
    path = infer.folder / "qdq.onnx"
    # With symmetric activations, the quantiser leaves each Relu in.
    options = {"extra_options": {"ActivationSymmetric": symmetric}, "per_channel": per_channel}
    quantize_static(twin, path, Once(inputs), activation_type=activations, **options)
    weights = {each.name: each for each in onnx.load(path).graph.initializer}
    step = numpy_helper.to_array(weights["y_scale"])

    # A value that lies within f32's error of a tie may round either way.
    steps = np.round(
        (infer(path, inputs, device=device)["y"] - run_onnxruntime(path, inputs)["y"]) / step
    )
    assert abs(steps).max() <= 1
    assert np.count_nonzero(steps) <= steps.size // 20
    names = [name.split("+")[0] for name in infer.kernels(path, inputs)]
    assert (names.count("conv_int8"), names.count("matmul_int8")) == (2, 2)
