"""Double precision on a GPU, against long double in NumPy, and with no fallback."""

import math

import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import shoal

RNG = np.random.default_rng(0)
SPECIAL = [
    0,
    5e-324,
    1e-310,
    1e-20,
    0.5,
    1,
    2,
    2.5,
    3,
    10,
    709.7,
    745,
    1e22,
    1.7e308,
    np.inf,
    np.nan,
]
SPECIAL = np.concatenate([SPECIAL, np.negative(SPECIAL)])
# The double that lies closest to a multiple of π / 2, and others that lie close.
AWKWARD = [6381956970095103 * 2.0**797, *(np.pi / 2 * np.arange(1, 10**6, 9973))]
SIZES = np.concatenate(
    [10 ** RNG.uniform(-300, 300, 2000), 10 ** RNG.uniform(-4, 3, 4000), AWKWARD]
)
VALUES = np.concatenate([SPECIAL, SIZES, -SIZES, 1 + RNG.normal(0, 0.01, 500)])

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(autouse=True)
def on_gpu():
    before = shoal.counters().cpu_fallbacks
    with shoal.device("gpu"):
        yield
    assert shoal.counters().cpu_fallbacks == before


def assert_within(places, result, exact):
    """In units of the last place, and with the same zeros, infinities and NaN."""
    result, rounded = np.asarray(result), exact.astype(np.float64)
    is_plain = np.isfinite(rounded) & (exact != 0)
    assert_array_equal(result[~is_plain], rounded[~is_plain])
    assert_array_equal(np.signbit(result[exact == 0]), np.signbit(rounded[exact == 0]))
    errors = abs(result - exact) / np.spacing(abs(rounded)) / places
    assert errors[is_plain].max() <= 1


@pytest.mark.parametrize(
    "name", "sqrt exp expm1 log log2 log10 log1p sin cos arctan tanh floor ceil round sign".split()
)
def test_functions_of_one_argument(name):
    assert_within(3, getattr(shoal, name)(VALUES), getattr(np, name)(VALUES.astype(np.longdouble)))


def test_the_error_function_and_its_kin():
    assert_within(3, shoal.erf(VALUES), np.array([math.erf(x) for x in VALUES]))
    assert_within(3, shoal.sigmoid(VALUES), scipy.special.expit(VALUES.astype(np.longdouble)))
    x = np.linspace(-8, 8, 999)
    # Rounding the argument costs up to x² units.
    assert_within(
        6 + 3 * x**2, shoal.gelu(x), x * np.array([math.erfc(-a / 2**0.5) for a in x]) / 2
    )


@pytest.mark.parametrize(
    "name", "divide power arctan2 fmod remainder maximum minimum copysign".split()
)
def test_functions_of_two(name):
    a = np.concatenate([np.repeat(SPECIAL, len(SPECIAL)), VALUES, abs(VALUES)])
    b = np.concatenate(
        [np.tile(SPECIAL, len(SPECIAL)), RNG.permutation(VALUES), RNG.normal(0, 9, len(VALUES))]
    )
    if name in ("maximum", "minimum"):
        a = np.where((a == 0) & (b == 0), b, a)
    exact = getattr(np, name)(a.astype(np.longdouble), b)
    assert_within(3, getattr(shoal, name)(a, b), exact)


def test_what_is_exact_stays_so():
    whole = np.arange(-12.0, 13)
    assert_array_equal(shoal.power(whole[:, None], abs(whole)), whole[:, None] ** abs(whole))
    assert_array_equal(
        shoal.floor_divide(whole[:, None] * 0.1, whole), whole[:, None] * 0.1 // whole
    )
    x = shoal.asarray(SPECIAL)
    assert_array_equal(shoal.nextafter(x[:, None], x), np.nextafter(SPECIAL[:, None], SPECIAL))
    assert_array_equal(shoal.log10(10.0 ** np.arange(23)), np.arange(23))
    assert_array_equal(x - x, SPECIAL - SPECIAL)
    assert_array_equal(x[:, None] <= x, SPECIAL[:, None] <= SPECIAL)
    for dtype in (bool, "i1", "u2", "i4", "u4", "i8", "u8", "f4"):
        there = np.asarray(shoal.asarray(VALUES).astype(dtype))
        with shoal.device("cpu"):
            expected = np.asarray(shoal.asarray(VALUES).astype(dtype))
        assert_array_equal(there, expected)
        assert_array_equal(shoal.asarray(there).astype("f8"), there.astype("f8"))


@pytest.mark.parametrize(
    "shapes",
    [
        ((70, 45), (45, 131)),
        ((3, 1, 20, 600), (2, 600, 17)),
        ((50, 3, 5), (50, 5, 2)),
        ((100_003,), (100_003,)),
        ((300, 90), (90,)),
        ((700,), (700, 40)),
    ],
)
def test_products_of_any_shape_and_order(shapes):
    a, b = (RNG.standard_normal(shape) for shape in shapes)
    exact = a.astype(np.longdouble) @ b
    bound = 4e-16 * (abs(a) @ abs(b)).max()
    assert_allclose(shoal.asarray(a) @ b, exact, rtol=0, atol=bound)
    turned = [shoal.asarray(x.T.copy()).T for x in (a, b)]
    assert_allclose(turned[0] @ turned[1] - exact.astype("d"), 0, atol=bound)


def test_reductions_and_complex_arithmetic():
    x = RNG.standard_normal((3, 40_001))
    z = x + 1j * x[::-1, ::-1]
    for function in [
        lambda xp, x, z: xp.mean(x * x, 1),
        lambda xp, x, z: xp.max(x, 0) * xp.prod(x, 0),
        lambda xp, x, z: xp.cumsum(abs(x[:, :100]), 1),
        lambda xp, x, z: xp.sum(xp.exp(z) * xp.conj(z) / (z + 9), 1),
        lambda xp, x, z: z[:, :50] @ z[:, :50].T,
    ]:
        result = function(shoal, shoal.asarray(x), shoal.asarray(z))
        assert_allclose(result, function(np, x, z), rtol=1e-14)
