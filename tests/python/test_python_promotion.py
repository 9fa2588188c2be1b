"""Results that must not wrap, or pass through single precision, against NumPy."""

import itertools
import operator

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal

INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64".split()
COMPARISONS = [getattr(operator, name) for name in "eq ne lt le gt ge".split()]
ARRAYS = {
    "d": np.array([0.1, 0.2, 0.3]),
    "c": np.array([0.1 + 0.7j, 0.2, 0.3j]),
    "t": np.array([1700000000, 1700000001, 1700000002]),
    "t32": np.array([1700000000, 1700000001, 1700000004], np.int32),
    "pixels": np.array([1, 100, 254], np.uint8),
}
IN_DOUBLE = """
    d == [.1, .2, .3]; d + [.1, .2, .3]; d * m.sqrt(2.0); d * m.sqrt(2); d * m.exp(m.sin(0.3) / 7)
    d * m.sqrt([2., 3., 5.]); d * m.arcsinh(0.3); d * m.mean([.1, .7]); d @ [.1, .2, .7]
    m.where(d > .15, d, [.7, .8, .9]); d * m.where(d > .15, .1, .7); d * ((d > .15) * .1)
    m.clip(d, [.15] * 3, .25); m.concatenate([d, [.7]]); m.stack([d[0], .7]); m.asarray([d[0], .7])
    m.einsum('i,i', d, [.1, .2, .7]); m.maximum(d, (.15, .15, .15)); d * 10**30; d ** [.1, .2, .3]
    d * (pixels / 255); d - m.mean(pixels); d * m.sin(pixels); d * (m.arange(3) / 7)
    d * .1j; c * m.exp(.3j); c == [.1 + .7j, .2, .3j]; c @ [.1, .2, .7]; d * m.fft.fft(t32 % 7)
    m.mean(t); m.mean(t32); t / 2; t32 / 2; t + .5; t32 * .1; t - [.5, .5, .5]; m.sqrt(t)
    t - m.mean(t); t // 1.5; t * .1j; m.where(t > 0, t, .5); m.concatenate([t, [.5]])
    t > 1700000000.5; t32 <= [1700000000.5] * 3; t == t / 1; m.searchsorted(t, 1700000000.5)
    m.log(t32); m.cumsum(t32) / 3; m.mean(t32 * 1.0)
"""


@pytest.mark.parametrize("line", IN_DOUBLE.strip().splitlines())
def test_nothing_passes_through_single_precision(line):
    ours = {name: shoal.asarray(values) for name, values in ARRAYS.items()}
    for expression in line.split(";"):
        numpy_arrays = ARRAYS | {"pixels": ARRAYS["pixels"].astype(float)}
        expected = np.asarray(eval(expression.strip(), {"m": np}, numpy_arrays))
        found = np.asarray(eval(expression.strip(), {"m": shoal}, ours))
        assert_allclose(found, expected, rtol=1e-14, err_msg=expression, strict=True)


def test_single_precision_stays_single():
    x, ids = shoal.ones(3), shoal.arange(3)
    pixels = shoal.asarray(ARRAYS["pixels"])
    results = [x * [0.1, 0.2, 0.3], x * (ids / 3), x - shoal.mean(ids), x @ shoal.sin(ids * 0.5)]
    results += [x * ids, pixels / 255, shoal.mean(pixels), shoal.sqrt(2), shoal.exp([1.0])]
    results += [abs(x * shoal.exp(1j * ids)), shoal.concatenate([x, ids / 2]), (ids > 0) * 0.5]
    assert [result.dtype for result in results] == [np.float32] * len(results)
    assert (x + (ids / 3).astype(np.float64)).dtype == np.float64
    assert (x.astype(np.float16) * 0.1).dtype == np.float16


def test_a_gradient_follows_a_weak_argument_into_double_precision():
    d = shoal.asarray(ARRAYS["d"])
    assert_allclose(shoal.grad(lambda x: shoal.sum(x * d))(shoal.sqrt(2.0)), 0.6, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_totals_do_not_wrap(dtype, device):
    largest = 1 if dtype == "bool" else min(np.iinfo(dtype).max, 2**40)
    values = np.full((2, 5000), largest, dtype)
    factors = np.full(7, min(largest, 127), dtype)
    with shoal.device(device):
        for name, x in [
            ("sum", values),
            ("cumsum", values),
            ("prod", factors),
            ("cumprod", factors),
        ]:
            expected = getattr(np, name)(x, -1, np.int64)
            assert_array_equal(np.asarray(getattr(shoal, name)(x, -1)), expected, strict=True)
        ids = np.zeros(5000, np.int32)
        assert shoal.segment_sum(values[0], ids, 1).tolist() == [5000 * largest]
        assert shoal.bincount(ids, values[0]).tolist() == [5000 * largest]


def test_the_sum_of_a_large_image():
    image = shoal.asarray(np.full((2160, 3840, 3), 128, np.uint8))
    assert image.sum().item() == shoal.cumsum(image)[-1].item() == 128 * image.size
    assert image.mean().item() == 128


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_compare_exactly_with_any_number(dtype):
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    values = [low, low + 1, 0, 1, 100, high - 1, high]
    x = shoal.asarray(values, dtype)
    numbers = [low - 1, low, high, high + 1, 300, -1, 2**70, -(2**70), high - 0.5, low - 0.5]
    numbers += [0.5, 1.0, -0.5, float(high), np.inf, -np.inf, np.nan]
    for compare, number in itertools.product(COMPARISONS, numbers):
        assert compare(x, number).tolist() == [compare(v, number) for v in values], number
        assert compare(number, x).tolist() == [compare(number, v) for v in values], number
    assert shoal.clip(x, max(low - 1, -(2**63)), 100).tolist() == [min(v, 100) for v in values]


def test_integers_compare_exactly_with_single_precision(device):
    integers = np.array([2**24 - 1, 2**24, 2**24 + 1, 2**31 - 1, 5], np.int32)
    floats = np.array([2**24, 2**24, 2**24, 2**31, np.nan], np.float32)
    with shoal.device(device):
        for compare in COMPARISONS:
            found = compare(shoal.asarray(integers), shoal.asarray(floats))
            assert_array_equal(found, compare(integers, floats))


def test_an_integer_has_no_negative_power():
    x = shoal.asarray([1, 2])
    for exponent in (-1, [2, -1], np.int8(-3)):
        with pytest.raises(ValueError, match="negative"):
            x**exponent
    assert (x ** [0, 5]).tolist() == [1, 32]
    assert (x**-1.0).tolist() == [1, 0.5]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "fft2", "irfft2"])
@pytest.mark.parametrize("s", [(None, 4), (3, None), (None, None), (-1, None)])
def test_a_length_of_none_is_the_default(name, s):
    x = np.arange(30.0).reshape(5, 6)
    expected = getattr(np.fft, name)(x, s, (0, 1))
    assert_allclose(getattr(shoal.fft, name)(x, s, (0, 1)), expected, atol=1e-12, strict=True)
