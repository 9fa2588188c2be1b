"""Operators, in each of their opset forms, against ONNX Runtime."""

import itertools

import numpy as np
import pytest
from onnx import TensorProto, numpy_helper
from onnx_graphs import Infer, case, check_cases, f32, floats, i64

IMAGE = floats(2, 4, 7, 10)
CUBE = floats(3, 4, 5)
WHOLE = np.array([[-7, 7, -8], [9, 0, -1]], np.int32)
CHANNELS = [floats(4), floats(4) + 1, floats(4) - 1, np.abs(floats(4)) + 0.1]
HUGE = 2**63 - 1


def resizes():
    mappings = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    roundings = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
    filters = [{"mode": "linear"}, {"mode": "cubic"}, *({"nearest_mode": r} for r in roundings)]
    for mapping, options in itertools.product(mappings, filters):
        options = options | {"coordinate_transformation_mode": mapping}
        yield case(13, "Resize", IMAGE, None, f32([1, 1, 2, 0.5]), **options)
        yield case(13, "Resize", IMAGE, None, None, i64([2, 4, 4, 16]), **options)


def pools():
    for ceil_mode, pads in itertools.product([0, 1], [[0, 0, 0, 0], [1, 0, 2, 1]]):
        window = {"kernel_shape": [3, 2], "strides": [3, 3], "pads": pads, "ceil_mode": ceil_mode}
        yield case(12, "MaxPool", IMAGE, **window)
        yield case(19, "AveragePool", IMAGE, **window)
        yield case(19, "AveragePool", IMAGE, count_include_pad=1, **window)
    for auto_pad in ["SAME_UPPER", "SAME_LOWER", "VALID"]:
        window = {"kernel_shape": [2, 3], "strides": [2, 2], "auto_pad": auto_pad}
        yield case(9, "MaxPool", IMAGE, **window)
        yield case(11, "AveragePool", IMAGE, count_include_pad=1, **window)
        yield case(11, "Conv", IMAGE, floats(3, 4, 2, 3), **window)
        yield case(11, "ConvTranspose", IMAGE, floats(4, 3, 2, 3), **window)


def reductions():
    for kind in "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split():
        yield case(11, f"Reduce{kind}", np.abs(CUBE), axes=[0, -1], keepdims=0)
        yield case(18, f"Reduce{kind}", np.abs(CUBE), i64([1]))


FAMILIES = {
    "activations": [
        *(case(22, name, CUBE) for name in "Elu Selu Celu Mish HardSwish Softplus Sinh".split()),
        *(case(22, name, CUBE) for name in "Softsign Gelu Shrink Round Reciprocal Cosh".split()),
        case(20, "Gelu", CUBE * 30, approximate="tanh"),
        case(9, "HardSigmoid", CUBE, alpha=0.3, beta=0.4),
        case(9, "LeakyRelu", CUBE, alpha=0.2),
        case(10, "ThresholdedRelu", CUBE, alpha=0.5),
        case(9, "PRelu", IMAGE, floats(4, 1, 1)),
        case(9, "Clip", CUBE, min=-0.5, max=0.25),
        case(11, "Clip", CUBE, None, f32(0.25)),
        case(13, "Clip", WHOLE, np.array(-2, np.int32)),
        case(10, "Dropout", CUBE, ratio=0.3),
    ],
    "arithmetic": [
        case(14, "Div", WHOLE, np.array([2, -2, 3], np.int32)),
        case(13, "Mod", WHOLE, np.array([2, -2, 3], np.int32)),
        case(13, "Mod", CUBE, f32(-0.75), fmod=1),
        *(case(15, "Pow", CUBE, exponent) for exponent in [f32(2), f32([2]), i64(3), f32(4)]),
        case(13, "Mean", CUBE, floats(5), floats(4, 1)),
        case(13, "Max", CUBE, floats(5), floats(4, 1)),
        case(16, "Where", CUBE > 0, floats(5), f32(3)),
        case(16, "GreaterOrEqual", WHOLE, np.array(0, np.int32)),
        case(10, "IsInf", f32([np.inf, -np.inf, np.nan, 1]), detect_negative=0),
        case(9, "Cast", CUBE * 9, to=TensorProto.INT32),
        case(9, "Cast", WHOLE, to=TensorProto.BOOL),
        case(15, "CastLike", WHOLE, f32(0)),
    ],
    "shapes": [
        case(9, "Reshape", CUBE, i64([0, -1, 2])),
        case(14, "Reshape", floats(3, 0), i64([0, 7]), allowzero=1),
        case(9, "Flatten", CUBE, axis=3),
        case(11, "Squeeze", floats(1, 3, 1), axes=[-1]),
        case(13, "Squeeze", floats(1, 3, 1)),
        case(9, "Unsqueeze", CUBE, axes=[4, 0]),
        case(13, "Unsqueeze", CUBE, i64([-1, 1])),
        case(9, "Transpose", CUBE),
        case(9, "Expand", floats(3, 1), i64([2, 1, 4])),
        case(9, "Tile", floats(2, 1, 3, 2, 2), i64([2, 3, 1, 2, 2])),
        case(9, "Slice", CUBE, starts=[1, -3], ends=[HUGE, -1], axes=[0, 2]),
        case(10, "Slice", CUBE, i64([-1, -99]), i64([-HUGE, -HUGE]), i64([2, 0]), i64([-2, -1])),
        case(11, "Split", CUBE, outputs=2, axis=-1, split=[2, 3]),
        case(13, "Split", CUBE, i64([4, 0]), outputs=2, axis=1),
        case(18, "Split", CUBE, outputs=3, axis=2, num_outputs=3),
        case(9, "Pad", CUBE, pads=[0, 1, 2, 1, 0, -1], value=1.5),
        case(11, "Pad", CUBE, i64([0, 2, 1, 0, 1, 3]), mode="reflect"),
        case(19, "Pad", CUBE, i64([2, 1]), None, i64([-1]), mode="wrap"),
        case(13, "Pad", WHOLE, i64([1, 1, 1, 1]), np.array(5, np.int32)),
        case(9, "DepthToSpace", IMAGE, blocksize=2),
        case(11, "DepthToSpace", floats(1, 8, 2, 3), blocksize=2, mode="CRD"),
        case(9, "SpaceToDepth", floats(1, 3, 4, 6), blocksize=2),
        case(15, "Shape", CUBE, start=-2, end=9),
        case(9, "ConstantOfShape", i64([2, 3]), value=numpy_helper.from_array(i64([7]))),
        case(11, "Range", f32(1), f32(-2), f32(-0.4)),
        case(11, "Range", i64(2**40), i64(2**40 + 7), i64(3)),
    ],
    "indexing": [
        case(11, "Gather", CUBE, i64([[0, -1], [2, 1]]), axis=1),
        case(11, "GatherElements", CUBE, i64([[[0, -1], [4, 1]]]), axis=2),
        case(11, "GatherND", CUBE, i64([[0, -1], [2, 1]])),
        case(12, "GatherND", CUBE, i64([[[3]], [[0]], [[-2]]]), batch_dims=1),
        case(11, "OneHot", i64([[0, -1], [9, 2]]), i64(4), f32([2, 5]), axis=1),
        case(14, "Trilu", CUBE, i64(-1), upper=0),
        case(9, "EyeLike", floats(3, 4), k=1),
        case(12, "ArgMax", f32([[1, 3, 3], [2, 2, 0]]), axis=1, select_last_index=1),
        case(9, "ArgMin", CUBE, keepdims=0),
    ],
    "norms": [
        *(
            case(opset, name, CUBE, axis=1)
            for opset in (11, 13)
            for name in ("Softmax", "LogSoftmax", "Hardmax")
        ),
        case(9, "BatchNormalization", IMAGE, *CHANNELS, epsilon=0.01),
        case(15, "BatchNormalization", floats(3, 4), *CHANNELS),
        case(9, "InstanceNormalization", CUBE, *CHANNELS[:2]),
        case(9, "InstanceNormalization", IMAGE, *CHANNELS[:2]),
        case(21, "GroupNormalization", IMAGE, *CHANNELS[:2], num_groups=2),
        case(17, "LayerNormalization", CUBE, floats(5)),
        case(17, "LayerNormalization", CUBE, floats(4, 5), floats(4, 5), outputs=3, axis=1),
        case(23, "RMSNormalization", CUBE, floats(5)),
        case(9, "LpNormalization", CUBE, axis=1, p=1),
        case(9, "MeanVarianceNormalization", IMAGE),
        case(9, "LRN", IMAGE, size=3, alpha=0.5),
    ],
    "products": [
        case(9, "Gemm", floats(5, 3), floats(4, 5), floats(4), transA=1, transB=1, beta=0.5),
        case(11, "Gemm", floats(3, 5), floats(5, 4), alpha=2.0),
        case(9, "MatMul", CUBE, floats(5)),
        case(9, "Conv", CUBE, floats(6, 2, 2), floats(6), group=2, dilations=[2], pads=[2, 1]),
        case(9, "ConvTranspose", IMAGE, floats(4, 2, 3, 3), strides=[2, 2], output_shape=[14, 22]),
        case(
            11, "ConvTranspose", CUBE, floats(4, 2, 3), floats(2), strides=[3], output_padding=[2]
        ),
        case(12, "MaxPool", (IMAGE * 20).astype(np.int8), kernel_shape=[2, 2], dilations=[2, 1]),
        case(18, "LpPool", IMAGE, kernel_shape=[2, 2], pads=[1, 1, 0, 0], p=3),
        case(9, "GlobalMaxPool", IMAGE),
        case(9, "GlobalLpPool", IMAGE),
        *pools(),
    ],
    "reductions": [
        *reductions(),
        case(13, "ReduceSum", CUBE, noop_with_empty_axes=1),
        case(13, "ReduceMean", WHOLE, axes=[1]),
        case(18, "ReduceMax", floats(2, 0), i64([1])),
    ],
    "resizes": [
        *resizes(),
        case(9, "Upsample", IMAGE, f32([1, 1, 2, 3])),
        case(9, "Upsample", IMAGE, f32([1, 1, 2, 1.5]), mode="linear"),
        case(10, "Resize", IMAGE, f32([1, 1, 0.6, 0.7])),
        case(11, "Resize", IMAGE, f32([]), f32([]), i64([2, 4, 21, 30]), nearest_mode="floor"),
        case(13, "Resize", IMAGE, None, f32([1, 1, 2, 2]), mode="cubic", exclude_outside=1),
        case(18, "Resize", IMAGE, None, None, i64([3, 4]), mode="linear", axes=[2, 3], antialias=1),
    ],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_operators_match_onnxruntime(shoal, tmp_path, device, family):
    check_cases(Infer(shoal, tmp_path), FAMILIES[family], device)
