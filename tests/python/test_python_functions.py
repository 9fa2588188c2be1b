"""Each array function's arguments reach the right place. The unit tests cover the arithmetic."""

import numpy as np
import pytest
import scipy.signal
import scipy.stats
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage, special

import shoal
from shoal import nn, vision

RNG = np.random.default_rng(0)
A, B = RNG.uniform(0.1, 0.9, (2, 3, 4))
S = A - 0.5
INTEGERS = np.array([[3, 0, 2, 2], [1, 3, 0, 1], [2, 2, 2, 0]])
IMAGE = RNG.standard_normal((1, 2, 6, 8))
KERNEL = RNG.standard_normal((2, 1, 3, 3))

UNARY = """negative abs sign square floor ceil round reciprocal sqrt exp expm1 log log1p sin cos tan
arcsin arccos arctan sinh cosh tanh arcsinh arctanh isnan isinf isfinite logical_not zeros_like
ones_like copy diag transpose squeeze flip diagonal sort argsort""".split()
BINARY = """add subtract multiply divide floor_divide remainder fmod power arctan2 heaviside maximum
minimum equal not_equal less less_equal greater greater_equal logical_and logical_or
logical_xor""".split()
BITWISE = "bitwise_and bitwise_or bitwise_xor left_shift right_shift".split()
REDUCTIONS = "sum prod mean max min all any argmax argmin".split()


def call(*args, **kwargs):
    return args, kwargs


# The same call goes to NumPy.
AS_IN_NUMPY = [
    *((name, call(A)) for name in UNARY + REDUCTIONS + ["cumsum", "cumprod"]),
    *((name, call(A, B[0])) for name in BINARY),
    *((name, call(INTEGERS, 2)) for name in BITWISE),
    *((name, call(A, axis=-2, keepdims=True)) for name in REDUCTIONS),
    *((name, call(A, axis=0)) for name in "cumsum cumprod flip sort argsort unstack".split()),
    *((name, call(A + 1j * B)) for name in ("real", "imag", "conj")),
    *((name, call([A, B], axis=1)) for name in ("concatenate", "stack")),
    *((name, call((2, 3), dtype=np.int8)) for name in ("zeros", "ones")),
    *(("pad", call(A, [(1, 0), (2, 1)], mode)) for mode in "edge reflect wrap symmetric".split()),
    ("pad", call(A, 2)),
    ("pad", call(A, (1, 2), constant_values=7)),
    ("arccosh", call(A + 1)),
    ("bitwise_not", call(INTEGERS)),
    ("full", call(3, fill_value=2.5, dtype="f8")),
    ("arange", call(5)),
    ("arange", call(9, 2, -3, dtype=np.float32)),
    ("linspace", call(1, 2, num=5, dtype="f8")),
    ("astype", call(A * 10, np.uint8)),
    ("reshape", call(A, shape=(2, -1))),
    ("transpose", call(IMAGE, axes=(2, 0, 3, 1))),
    ("swapaxes", call(IMAGE, axis1=1, axis2=3)),
    ("expand_dims", call(A, axis=(0, 2))),
    ("squeeze", call(IMAGE)),
    ("squeeze", call(KERNEL, axis=1)),
    ("broadcast_to", call(A, shape=(2, 3, 4))),
    ("broadcast_shapes", call((3, 1), (4,))),
    ("diagonal", call(IMAGE, axis1=3, axis2=1)),
    ("split", call(A, 2, axis=1)),
    ("split", call(A, [1, 3], axis=1)),
    ("tile", call(A, reps=(2, 1))),
    ("take", call(A, [11, -2])),
    ("take", call(A, indices=INTEGERS, axis=1)),
    ("take_along_axis", call(A, INTEGERS, axis=1)),
    ("where", call(A > B, A, 0)),
    ("clip", call(A, 0.3, 0.6)),
    ("clip", call(A, max=0.5)),
    ("clip", call(A, min=0.5)),
    ("matmul", call(A, B.T)),
    ("einsum", call("ij,kj->ki", A, B)),
    ("searchsorted", call([1, 2, 2, 3], [2, 0], side="right")),
    ("bincount", call(INTEGERS[0], weights=A[0], minlength=6)),
    *((name, call(S)) for name in "trunc signbit angle nonzero".split()),
    *((name, call(A)) for name in ("log2", "log10")),
    *((name, call(S, B[0])) for name in "hypot logaddexp copysign nextafter vecdot".split()),
    *((name, call(A, axis=0, keepdims=True)) for name in "var std median count_nonzero".split()),
    *((name, call(A, k=1)) for name in ("tril", "triu")),
    *((name, call(A[0], B[:, :1])) for name in ("meshgrid", "broadcast_arrays")),
    *((name, call(A, 2, axis=0)) for name in ("roll", "repeat", "diff")),
    ("eye", call(2, M=3, k=1, dtype=int)),
    ("empty", call((0, 2), dtype=int)),
    ("empty_like", call(A[:0])),
    ("full_like", call(A, fill_value=3, dtype=int)),
    ("moveaxis", call(IMAGE, source=0, destination=2)),
    ("dot", call(A, B.T)),
    ("tensordot", call(A, B, axes=(0, 0))),
    ("interp", call(A, xp=[0.2, 0.5], fp=[1, 3], right=0)),
    ("isin", call(INTEGERS, [0, 3], invert=True)),
]


def updated(x, where, updates, ufunc):
    result = x.copy()
    ufunc.at(result, where, updates)
    return result


def replace(x, where, updates):
    result = x.copy()
    result[where] = updates
    return result


def correlated(padding):
    """Each channel of the image with its own kernel."""
    planes = np.pad(IMAGE[0], [(0, 0), padding, padding])
    pairs = zip(planes, KERNEL[:, 0], strict=True)
    return np.array([[scipy.signal.correlate2d(*pair, "valid") for pair in pairs]])


def windows(size, stride):
    return sliding_window_view(IMAGE, (size, size), (2, 3))[:, :, ::stride, ::stride]


def normalised(x, epsilon):
    return x / np.sqrt((x**2).mean(-1, keepdims=True) + epsilon)


def rotated_pairs(x, angles):
    turned = (x[:, :2] + 1j * x[:, 2:]) * np.exp(1j * angles)
    return np.hstack([turned.real, turned.imag])


ROWS = np.arange(3)[:, None]
CAUSAL = np.triu(np.full((6, 6), -np.inf), 1)
SUBPIXELS = IMAGE.reshape(1, 2, 3, 2, 4, 2).transpose(0, 3, 5, 1, 2, 4)
BOXES = np.float32([[0, 0, 2, 2], [0, 0, 2, 1.5], [5, 5, 6, 6], [8, 8, 9, 9]])
LOG_P = special.log_softmax(A, 1)

# The function, its arguments, and what it must give.
OTHERS = [
    (shoal.rsqrt, call(A), A**-0.5),
    (shoal.erf, call(S), special.erf(S)),
    (shoal.sigmoid, call(S), special.expit(S)),
    (shoal.relu, call(S), np.maximum(S, 0)),
    (shoal.gelu, call(S), S * special.ndtr(S)),
    (shoal.constant, call(A), A),
    (shoal.stop_gradient, call(A), A),
    (shoal.squared_difference, call(A, B), (A - B) ** 2),
    (shoal.complex, call(real=A, imag=B), A + 1j * B),
    (shoal.add_n, call([A, B, A]), 2 * A + B),
    (shoal.softmax, call(A, axis=0), special.softmax(A, 0)),
    (
        shoal.layer_norm,
        call(A, B[0], B[1], epsilon=0.1),
        normalised(A - A.mean(1)[:, None], 0.1) * B[0] + B[1],
    ),
    (shoal.add_at, call(A, [1, 1], B[:2]), updated(A, [1, 1], B[:2], np.add)),
    (shoal.scatter, call(A, [2, 0], B[:2]), replace(A, [2, 0], B[:2])),
    (
        shoal.put_along_axis,
        call(A, INTEGERS, B, 1, "minimum"),
        updated(A, (ROWS, INTEGERS), B, np.minimum),
    ),
    (
        shoal.scatter_nd,
        call(A, [[1, 2]], B[0, :1], combine="multiply"),
        updated(A, (1, 2), B[0, 0], np.multiply),
    ),
    (shoal.gather_nd, call(A, [[1], [0], [3]], batch_axes=1), A[[0, 1, 2], [1, 0, 3]]),
    (shoal.sparse_to_dense, call([[1]], A[0, :1], 3, fill=9), np.array([9, A[0, 0], 9])),
    (shoal.one_hot, call([2, 0], 3), np.eye(3, dtype="f4")[[2, 0]]),
    (shoal.top_k, call(A, 2, axis=0, largest=False), (np.sort(A, 0)[:2], np.argsort(A, 0)[:2])),
    (shoal.bincount, call([0, 5, 1, 1], length=3), np.array([1, 2, 0])),
    (shoal.segment_sum, call(A, [1, 0, 1], 2), np.array([A[1], A[0] + A[2]])),
    (shoal.segment_mean, call(A, [0, 0, 0], 1), A.mean(0, keepdims=True)),
    (shoal.sparse_segment_sum, call(A, rows=[2, 1], ids=[0, 0], count=1), A[None, 1:].sum(1)),
    (shoal.sparse_segment_mean, call(A, rows=[2, 1], ids=[0, 0], count=1), A[None, 1:].mean(1)),
    (
        shoal.conv,
        call(IMAGE, KERNEL, stride=(1, 2), padding=1, groups=2),
        correlated((1, 1))[..., ::2],
    ),
    (shoal.conv, call(IMAGE, KERNEL, padding_after=2, groups=2), correlated((0, 2))),
    (shoal.conv_transpose, call(IMAGE, KERNEL[..., ::-1, ::-1], groups=2), correlated((2, 2))),
    (shoal.max_pool, call(IMAGE, 3, stride=2), windows(3, 2).max((4, 5))),
    (
        shoal.average_pool,
        call(IMAGE, 2, stride=1, dilation=2),
        windows(3, 1)[..., ::2, ::2].mean((4, 5)),
    ),
    (
        shoal.max_pool_with_indices,
        call(A[None], 4),
        (A.max(1)[None, :, None], A.argmax(1)[None, :, None]),
    ),
    (
        vision.resize,
        call(IMAGE, (11, 15), align="corners"),
        ndimage.zoom(IMAGE, (1, 1, 11 / 6, 15 / 8), order=1),
    ),
    (vision.resize, call(IMAGE, (6, 16), filter="nearest"), IMAGE.repeat(2, 3)),
    (
        vision.map_coordinates,
        call(A[None], [np.array([[-9, 1.0]])], fill=5),
        np.c_[[5.0] * 3, A[:, 1]][None],
    ),
    (
        vision.warp,
        call(IMAGE, [[1, 0, 2], [0, 1, 0], [0, 0, 1]], border="wrap"),
        np.roll(IMAGE, -2, 3),
    ),
    (
        vision.rotate,
        call(IMAGE[..., :6], np.pi / 2, filter="nearest"),
        np.rot90(IMAGE[..., :6], axes=(2, 3)),
    ),
    (vision.crop_and_resize, call(IMAGE, [[0, 0, 1, 1]], [0], (2, 2)), IMAGE[..., ::5, ::7]),
    (vision.dilate, call(IMAGE, KERNEL[:, 0]), (windows(3, 1) + KERNEL[:, None]).max((4, 5))),
    (vision.space_to_depth, call(IMAGE, 2), SUBPIXELS.reshape(1, 8, 3, 4)),
    (vision.depth_to_space, call(SUBPIXELS.reshape(1, 8, 3, 4), 2), IMAGE),
    (vision.space_to_batch, call(IMAGE, (2, 2)), SUBPIXELS.reshape(4, 2, 3, 4)),
    (
        vision.batch_to_space,
        call(SUBPIXELS.reshape(4, 2, 3, 4), (2, 2), before=(1, 0), after=(0, 2)),
        IMAGE[..., 1:, :6],
    ),
    (
        vision.non_max_suppression,
        call(BOXES, [3.0, 4, 2, 1], overlap=0.7, least_score=1.5),
        (np.array([1, 2]), np.float32([4, 2])),
    ),
    (nn.relu6, call(S * 30), np.clip(S * 30, 0, 6)),
    (nn.leaky_relu, call(S, slope=0.2), np.maximum(S, 0.2 * S)),
    (nn.prelu, call(S, B), np.maximum(S, B * S)),
    (nn.elu, call(S, alpha=2), np.where(S > 0, S, 2 * np.expm1(S))),
    (nn.selu, call(A), A * 1.0507009873554805),
    (nn.softplus, call(S), np.logaddexp(S, 0)),
    (nn.gelu_tanh, call(S), S / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (S + 0.044715 * S**3)))),
    (nn.dropout, call(A, rate=0), A),
    (nn.linear, call(A, B.T, bias=B[:, 0]), A @ B.T + B[:, 0]),
    (nn.convolution, call(IMAGE, KERNEL, bias=np.ones(2), groups=2), correlated((0, 0)) + 1),
    (nn.embedding, call([2, 0], A), A[[2, 0]]),
    (nn.rms_norm, call(A, B[0], epsilon=0.1), normalised(A, 0.1) * B[0]),
    (
        nn.batch_norm,
        call(A, B[0], B[1], B[2], A[0], epsilon=1),
        (A - B[0]) / np.sqrt(B[1] + 1) * B[2] + A[0],
    ),
    (
        nn.local_response_norm,
        call(IMAGE, 1, alpha=2, beta=3, bias=4),
        IMAGE / (4 + 2 * IMAGE**2) ** 3,
    ),
    (
        nn.attention,
        call(IMAGE, -IMAGE, IMAGE, scale=0.1, causal=True),
        special.softmax(CAUSAL - 0.1 * IMAGE @ IMAGE.mT, -1) @ IMAGE,
    ),
    (nn.rope, call(A, [0, 1, 2], base=4), rotated_pairs(A, ROWS * [1, 0.5])),
    (
        nn.cross_entropy,
        call(A, [1, 0, 3], mask=[1, 0, 0], label_smoothing=0.5),
        -(LOG_P[0, 1] + LOG_P[0].mean()) / 2,
    ),
]

CASES = OTHERS + [
    (getattr(shoal, name), (args, kwargs), getattr(np, name)(*args, **kwargs))
    for name, (args, kwargs) in AS_IN_NUMPY
]


@pytest.mark.parametrize(
    ("function", "arguments", "expected"), CASES, ids=[c[0].__name__ for c in CASES]
)
def test_function(function, arguments, expected):
    found = function(*arguments[0], **arguments[1])
    several = isinstance(expected, list | tuple)
    for ours, theirs in zip(found, expected, strict=True) if several else [(found, expected)]:
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-6, atol=1e-9, strict=True)


def test_every_function_has_a_case():
    names = {name for module in (shoal._core.ops, nn, vision) for name in dir(module)}
    covered = {function.__name__ for function, _, _ in CASES} | {"load_image", "save_png"}
    assert {name for name in names if name[0].islower()} == covered


def test_image_files(tmp_path):
    pixels = RNG.integers(0, 256, (5, 7, 3), np.uint8)
    vision.save_png(tmp_path / "a.png", pixels)
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), pixels)
    np.testing.assert_array_equal(vision.load_image(tmp_path / "a.png"), pixels)


def test_random_arrays_have_their_distributions():
    shoal.random.seed(1)
    assert scipy.stats.kstest(shoal.random.uniform(5000), "uniform").pvalue > 0.01
    assert scipy.stats.kstest(shoal.random.normal((5000,)), "norm").pvalue > 0.01
    drawn = shoal.random.multinomial(np.log([[0.25, 0.75]]), 5000)
    assert scipy.stats.binomtest(int(drawn.sum()), 5000, 0.75).pvalue > 0.01
