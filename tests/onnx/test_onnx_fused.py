"""The other operators of ONNX Runtime's optimisers and quantisers, against ONNX Runtime."""

import numpy as np
import pytest
from onnx_graphs import f32, floats, i32, i64, integers, run_onnxruntime, single

X = floats(2, 3, 8)
SCALE, SHIFT, BIAS = floats(3, 8)
IDS = i32([[4, 0, 9], [1, 1, 7]])
TABLES = [floats(10, 8), floats(5, 8), floats(2, 8), SCALE, SHIFT]
IMAGE, FILTERS = floats(1, 2, 5, 5), floats(3, 2, 3, 3)
BYTES, MATRIX = integers(np.uint8, 3, 8), integers(np.uint8, 8, 5)


def conv(activation, *parameters, more=()):
    listed = {"activation_params": parameters} if parameters else {}
    given = [IMAGE, FILTERS, floats(3), *more]
    return single("FusedConv", given, activation=activation, pads=[1] * 4, **listed)


def gemm(activation, **attributes):
    given = [X[0], floats(5, 8), floats(5)]
    return single("FusedGemm", given, activation=activation, transB=1, alpha=0.5, **attributes)


CASES = {
    "Gelu": single("Gelu", [X]),
    "BiasGelu": single("BiasGelu", [X, BIAS]),
    "FastGelu": single("FastGelu", [X, BIAS]),
    "QuickGelu": single("QuickGelu", [X]),
    "skip norm": single("SkipLayerNormalization", [X, X[0] ** 2, SCALE, SHIFT, BIAS], [0, 3]),
    "RMS norm": single("SimplifiedLayerNormalization", [X, SCALE], domain="", epsilon=0.1),
    "skip RMS norm": single("SkipSimplifiedLayerNormalization", [X, X**2, SCALE, BIAS], [0, 3]),
    "embedding": single(
        "EmbedLayerNormalization", [IDS, IDS % 2, *TABLES, i32(IDS < 7)], 3, range(2, 7)
    ),
    "embedding at places": single(
        "EmbedLayerNormalization",
        [IDS, None, *TABLES[:2], None, SCALE, SHIFT, None, IDS % 5],
        2,
        range(2, 7),
    ),
    "quantised embedding": single(
        "QEmbedLayerNormalization",
        [IDS, IDS % 2, *(integers(np.uint8, *table.shape) for table in TABLES), i32(IDS < 7)]
        + [*f32([0.01, 0.02, 0.03, 0.04, 0.05]), *np.arange(100, 150, 10, np.uint8)],
        2,
        range(2, 18),
    ),
    "conv and sum": conv("Relu", more=[floats(1, 3, 5, 5)]),
    "conv and clip": conv("Clip", -1.0, 2.0),
    "conv and leak": conv("LeakyRelu", 0.3),
    "conv and hard sigmoid": conv("HardSigmoid", 0.3, 0.4),
    "gemm and tanh": gemm("Tanh"),
    "gemm and scaled tanh": gemm("ScaledTanh", activation_alpha=2.0, activation_beta=0.3),
    "integers to float": single(
        "MatMulIntegerToFloat",
        [BYTES, MATRIX, f32(0.01), floats(5) / 99, np.uint8(9), MATRIX[0], floats(5)],
        constants=[1, 3, 5],
    ),
    "QGemm to float": single(
        "QGemm",
        [BYTES, f32(0.01), np.uint8(9), MATRIX.T, floats(5) / 99, MATRIX[0], i32(MATRIX[1])],
        transB=1,
        alpha=0.5,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_fused_operators(infer, name):
    infer.check(*CASES[name])


def quantised(*shape, scale=0.03):
    return [integers(np.uint8, *shape), f32(scale), np.uint8(117)]


RESULT = [f32(0.047), np.uint8(101)]
SHARES = [f32(1 / 256), np.uint8(0)]
REQUANTISED = {
    "QLinearAdd": ([*quantised(4, 9), *quantised(9, scale=0.02), *RESULT], {}),
    "QLinearMul": ([*quantised(4, 9), *quantised(9, scale=0.02), *RESULT], {}),
    "QLinearSigmoid": ([*quantised(4, 9), *SHARES], {}),
    "QLinearLeakyRelu": ([*quantised(4, 9), *RESULT], {"alpha": 0.2}),
    "QLinearSoftmax": ([*quantised(2, 3, 4), *SHARES], {"opset": 13, "axis": 1}),
    "QLinearGlobalAveragePool": ([*quantised(1, 9, 2, 2), *RESULT], {}),
    "QLinearAveragePool": ([*quantised(1, 2, 5, 5), *RESULT], {"kernel_shape": [2, 3]}),
    "QLinearConcat": ([*RESULT, *quantised(4, 9), *quantised(4, 2, scale=0.1)], {"axis": -1}),
    "QLinearWhere": ([floats(4, 9) > 0, *quantised(4, 9), *quantised(9), *RESULT], {}),
    "QGemm": ([*quantised(4, 9), *quantised(9, 5, scale=0.004), None, *RESULT], {}),
}


@pytest.mark.parametrize("operator", REQUANTISED)
def test_requantised_operators(infer, operator):
    given, attributes = REQUANTISED[operator]
    infer.check(*single(operator, given, **attributes))


def packed_matmul(bits, zero_points, depth=72, columns=6, constants=(1, 2, 3, 5)):
    blocks = -(-depth // 32)
    zeros = {
        "none": None,
        "packed": integers(np.uint8, columns, -(-blocks * bits // 8)),
        "floats": floats(columns, blocks) + 2,
    }[zero_points]
    given = [floats(2, 3, depth), integers(np.uint8, columns, blocks, 4 * bits)]
    given += [floats(columns, blocks) / 2**bits / depth**0.5, zeros, None, floats(columns)]
    return single("MatMulNBits", given, 1, constants, K=depth, N=columns, bits=bits, block_size=32)


@pytest.mark.parametrize(
    ("bits", "zero_points"),
    [*((bits, kind) for bits in (2, 4, 8) for kind in ("none", "packed")), (4, "floats")],
)
def test_packed_weights(infer, bits, zero_points):
    infer.check(*packed_matmul(bits, zero_points))


def test_packed_weights_as_inputs(infer, device):
    infer.check(*packed_matmul(4, "packed", constants=[5]), device)


@pytest.mark.parametrize("bits", [2, 4, 8])
def test_large_packed_weights_are_expanded_only_once(infer, bits):
    model, inputs = packed_matmul(bits, "packed", depth=520, columns=512)
    np.testing.assert_allclose(
        infer(model, inputs, "--repeat", 1)["y0"], run_onnxruntime(model, inputs)["y0"], atol=1e-5
    )
    assert infer.report["warm"]["launches"] == 1


@pytest.mark.parametrize("with_zeros", [False, True])
@pytest.mark.parametrize("bits", [2, 4, 8])
def test_gathering_packed_rows(infer, bits, with_zeros):
    zeros = integers(np.uint8, 5, -(-3 * bits // 8)) if with_zeros else None
    given = [integers(np.uint8, 5, 6 * bits), i64([[4, -1], [0, 7]]), floats(5, 3), zeros]
    infer.check(*single("GatherBlockQuantized", given, 1, [0, 2, 3], bits=bits, block_size=16))


@pytest.mark.parametrize(("along", "across"), [(0, 1), (1, 0), (1, 1)])
def test_gathering_int4(infer, along, across):
    figures = (2, 20) if across == 0 else (20, 2)
    table, zeros = (integers(np.int8, *shape).astype("int4") for shape in [(20, 20), figures])
    given = [table, i32([[19, -3, 2]]), floats(*figures), zeros]
    options = {"gather_axis": along, "quantize_axis": across, "block_size": 16}
    infer.check(*single("GatherBlockQuantized", given, 1, [0, 2, 3], **options))
