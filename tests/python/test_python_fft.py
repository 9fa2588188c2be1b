"""shoal.fft against numpy.fft, and as SciPy's back end."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import shoal

REAL_INPUT = {"rfft", "rfft2", "rfftn", "ihfft"}
ONE_AXIS = [{}, {"n": 9}, {"n": 1}, {"n": 20, "axis": 0}, {"norm": "ortho"}, {"norm": "forward"}]
SEVERAL = [{}, {"s": (4, 9), "axes": (0, 2)}, {"axes": (2, 1), "norm": "ortho"}, {"axes": [1]}]
CASES = [(name, ONE_AXIS) for name in "fft ifft rfft irfft hfft ihfft".split()] + [
    (name + rank, SEVERAL) for name in "fft ifft rfft irfft".split() for rank in "2n"
]


def signal(dtype):
    values = np.random.default_rng(0).standard_normal((2, 5, 6, 14)) * 10
    return (values[0] + 1j * values[1] if np.dtype(dtype).kind == "c" else values[0]).astype(dtype)


def assert_close(found, expected):
    """Within a few roundings of the largest value."""
    tolerance = 16 * np.finfo(expected.dtype).eps * np.abs(expected).max()
    assert type(found) is np.ndarray
    assert_allclose(found, expected, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize(("name", "variants"), CASES, ids=[name for name, _ in CASES])
def test_transforms_follow_numpy_and_serve_scipy(name, variants):
    for dtype in ["f4", "f8", "i2"] + ([] if name in REAL_INPUT else ["c8", "c16"]):
        x = signal(dtype)
        for options in variants:
            found = getattr(shoal.fft, name)(x, **options)
            assert_close(found, getattr(np.fft, name)(x, **options))
            assert found.flags.writeable
            lazy = getattr(shoal.fft, name)(shoal.asarray(x), **options)
            assert isinstance(lazy, shoal.Array)
            assert_array_equal(lazy, found)
            with scipy.fft.set_backend(shoal.fft, only=True):
                assert_array_equal(getattr(scipy.fft, name)(x, **options, workers=2), found)
            assert_close(found, getattr(scipy.fft, name)(x, **options))


def test_on_each_device(device):
    x = signal("f4")[:, ::-1].T
    with shoal.device(device):
        assert_close(shoal.fft.rfft(x), np.fft.rfft(x))


def test_lists_out_and_no_axes():
    assert_close(shoal.fft.fft([0.1, 2, 3]), np.fft.fft([0.1, 2, 3]))
    x = signal("c16")
    assert not np.shares_memory(shoal.fft.fftn(x, axes=()), x)
    expected = np.fft.fft(x)
    assert shoal.fft.fft(x, out=x) is x
    assert_close(x, expected)


def test_helpers_follow_numpy():
    x = signal("f4")
    for n in (1, 8, 9):
        assert_close(shoal.fft.fftfreq(n, 0.1), np.fft.fftfreq(n, 0.1))
        assert_close(shoal.fft.rfftfreq(n, d=3), np.fft.rfftfreq(n, d=3))
    for name in ("fftshift", "ifftshift"):
        for axes in (None, 0, (0, 2)):
            for given in (x, shoal.asarray(x)):
                found = getattr(shoal.fft, name)(given, axes)
                assert type(found) is type(given)
                assert_array_equal(found, getattr(np.fft, name)(x, axes))


def test_windows_convolution_and_short_time_transforms():
    for name in ("hann", "hamming", "blackman", "bartlett"):
        found = getattr(shoal.fft, name)(16, dtype=np.float64)
        assert_close(np.asarray(found), scipy.signal.get_window(name, 16))
    assert_close(np.asarray(shoal.fft.kaiser(9, 5, "symmetric", "f8")), np.kaiser(9, 5))
    x, window = signal("f8").ravel(), np.hamming(32)
    assert_close(np.asarray(shoal.fft.convolve(x, window, "same")), np.convolve(x, window, "same"))
    frames = shoal.fft.stft(x, window, hop=4, center=False)
    assert_close(np.asarray(frames[:, 3]), np.fft.rfft(x[12:44] * window))
    assert_close(np.asarray(shoal.fft.istft(frames, window, hop=4, center=False)), x)


def test_scipy_keeps_what_shoal_declines():
    x = signal("f8")
    expected = [scipy.fft.dct(x), scipy.fft.fft(x.astype("g")), scipy.fft.fft(x, 7, 1, "ortho")]
    with scipy.fft.set_backend(shoal.fft):
        assert_array_equal(scipy.fft.dct(x), expected[0])
        assert_array_equal(scipy.fft.fft(x.astype("g")), expected[1], strict=True)
        assert_close(scipy.fft.fft(x, 7, 1, "ortho", False, 1), expected[2])
    with scipy.fft.set_backend(shoal.fft, only=True):
        row = x[0, 0]
        assert_close(scipy.signal.fftconvolve(row, row), np.convolve(row, row))


@pytest.mark.parametrize(
    ("error", "mistake"),
    [
        (ValueError, lambda fft: fft.fft([1, 2], n=0)),
        (ValueError, lambda fft: fft.fft([1, 2], n=-1)),
        (ValueError, lambda fft: fft.fft([])),
        (ValueError, lambda fft: fft.fft([1, 2], norm="other")),
        (ValueError, lambda fft: fft.fftn(np.ones((2, 2)), s=[2], axes=[0, 1])),
        (ValueError, lambda fft: fft.fft([1, 2], out=np.empty(3, complex))),
        (IndexError, lambda fft: fft.fft([1, 2], axis=1)),
        (IndexError, lambda fft: fft.fft2([1, 2])),
        (TypeError, lambda fft: fft.rfft([1j, 2])),
        (TypeError, lambda fft: fft.fft([1, 2], n=2.5)),
    ],
)
def test_mistakes_raise_what_numpy_does(error, mistake):
    for module in (np.fft, shoal.fft):
        with pytest.raises(error):
            mistake(module)
