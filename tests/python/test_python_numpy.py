"""Everyday NumPy: the same expression, of NumPy's arrays and of Shoal's."""

import collections
import itertools

import ml_dtypes
import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import shoal

RNG = np.random.default_rng(0)
ARRAYS = {
    "a": RNG.standard_normal((3, 4, 5)),
    "m": RNG.standard_normal((4, 5)),
    "v": RNG.standard_normal(5),
    "z": RNG.standard_normal((4, 5)) + 1j * RNG.standard_normal((4, 5)),
    "k": RNG.integers(0, 6, 12),
    "edges": np.array([0.0, -0.0, 1.5, -2.5, np.inf, -np.inf, np.nan, 8, 1000]),
}
# `f` is the module. NumPy's own, given Shoal's arrays, must give Shoal's too.
OF_ARRAYS = """
    f.var(a); f.var(a, (0, 2), ddof=1); f.std(z, axis=0, keepdims=True); f.std(k, correction=1.5)
    f.median(a); f.median(a, (2, 0), keepdims=True); f.median(k); f.median(edges); f.median(m, 1)
    f.diff(a); f.diff(a, 2, 1); f.diff(k > 2); f.diff(m, prepend=0.1, append=m); f.diff(v, 9)
    f.interp(m, f.sort(v), v); f.interp(edges, [0, 1, 2], v[:3], -1, 7); f.interp(v, [0], [2j])
    f.interp(f.sort(v), f.sort(v), edges[2:7]); f.angle(z, True); f.angle(edges); f.trunc(edges)
    f.round(a, 2); f.round(a * 1e3, -2); f.round(z, 1); f.round(k * 25 - 75, -1); f.round(edges, 1)
    f.diag(v, 2); f.diag(v, -1); f.diag(m, k=1); f.diag(m, -9); f.diagonal(a, -1, 2, 0)
    f.tril(a, -1); f.triu(m, 2); f.bincount(k, minlength=9); f.bincount(k[:5], v, 2)
    f.roll(a, 7); f.roll(a, (1, -7), (0, 2)); f.roll(m, 2, (0, 1)); f.roll(m, (1, 2), 1)
    f.repeat(m, 2); f.repeat(m, [1, 0, 3, 2], axis=0); f.moveaxis(a, (0, 1), (-1, 0)); f.ravel(a.T)
    f.meshgrid(v, k, v[:2]); f.meshgrid(v, k, indexing='ij'); f.broadcast_arrays(m[:, :1], v)
    f.dot(m, v); f.dot(m.T, a); f.dot(v, 2); f.tensordot(a, m); f.tensordot(a, m, ([1], [0]))
    f.vecdot(z, a); f.vecdot(k, k); f.vecdot(m, z, axis=0); f.nonzero(a > 1); f.isin(k, [5, 1])
    f.count_nonzero(a > 0, axis=1); f.unique_all(k); f.unique_counts(f.round(z)[:0])
    f.cumulative_sum(m, axis=-1, include_initial=True); f.cumprod(z, 1); f.prod(z, 1); f.prod(z[:0])
    f.sum(k, dtype='int8'); f.sort(m, None); f.searchsorted(v, m, sorter=f.argsort(v))
    f.hypot(edges[:, None], edges); f.logaddexp(edges[:, None], edges); f.hypot(v * 1e300, 1e300)
    f.hypot(v * 1e-300, 1e-300) * 1e300; f.hypot(k * 5, k * 12) == k * 13; f.hypot(v * 0, 0)
    f.copysign(edges[:, None], edges); f.signbit(edges); f.log2(edges); f.log10(edges)
    f.signbit(f.remainder(edges[:4, None], [0.5, -0.5])); f.signbit(f.floor_divide(edges[:4], 3))
    f.full_like(k, 2.5); f.concatenate([m, v], axis=None); f.where(m > 0, m, v); f.fft.rfft(m, 8)
    a.var(1); m.std(ddof=1); a.ravel(); m.copy(); m.dot(v); m.round(1); a.mT; m.cumsum(0)
    m.clip(0, 1); m.diagonal(1); k.nonzero(); v.argsort(); v.repeat(2); m.take(k); a.swapaxes(0, 2)
    z.conjugate(); m * round(m.mean(), 2) * round(k.sum())
"""
OF_NUMBERS = """
    f.arange(0, 1, 0.1); f.arange(2.5); f.arange(1, -1, -0.3); f.arange(1.0, 0); f.arange(3)
    f.linspace(0, 1, 5, endpoint=False); f.linspace(1, 2j, 3); f.linspace(0, 7, 4, dtype=int)
    f.eye(3); f.eye(2, 4, k=1, dtype=bool); f.eye(3, k=-5); f.full(2, 7); f.asarray([0.1])
"""


def assert_same(found, expected, label, tolerance=1e-13):
    if isinstance(expected, tuple | list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, label, tolerance)
        return
    assert isinstance(found, shoal.Array), label
    assert_allclose(np.asarray(found), expected, tolerance, tolerance, err_msg=label, strict=True)


def evaluate(expression, module, arrays):
    with np.errstate(all="ignore"):
        return eval(expression.strip(), {"f": module}, arrays)


@pytest.mark.parametrize("line", OF_ARRAYS.strip().splitlines())
def test_functions_and_methods(line):
    ours = {name: shoal.asarray(values) for name, values in ARRAYS.items()}
    for expression, module in itertools.product(line.split(";"), (shoal, np)):
        expected = evaluate(expression, np, ARRAYS)
        assert_same(evaluate(expression, module, ours), expected, expression)


def test_creation():
    namespace = shoal.zeros(1).__array_namespace__()
    for expression in OF_NUMBERS.strip().replace("\n", ";").split(";"):
        assert_same(evaluate(expression, namespace, {}), evaluate(expression, np, {}), expression)
    assert {x.dtype for x in (shoal.arange(0, 1, 0.5), shoal.eye(2), shoal.empty(2))} == {
        np.dtype("f4")
    }


def test_the_new_elementwise_kernels_are_exact(device):
    edges = np.float32([*ARRAYS["edges"], 3.4028235e38, 1, -1])
    twos, tens = np.float32(2) ** np.arange(-126, 128, dtype="f4"), np.float32(10 ** np.arange(11))
    with shoal.device(device), np.errstate(all="ignore"):
        for name in ("nextafter", "copysign"):
            found = np.asarray(getattr(shoal, name)(edges[:, None], edges))
            assert_array_equal(found, getattr(np, name)(edges[:, None], edges), name)
        assert shoal.log2(twos).tolist() == list(range(-126, 128))
        assert shoal.log10(tens).tolist() == list(range(11))
        assert_allclose(np.asarray(shoal.log10(edges)), np.log10(edges), 1e-6)
        assert_allclose(np.asarray(shoal.log2(edges)), np.log2(edges), 1e-6)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_every_16_bit_float_has_its_neighbours(dtype):
    every = np.arange(1 << 16, dtype=np.uint16).view(dtype)
    for goal in np.array([np.inf, -np.inf, 1], dtype):
        with shoal.device("cpu"), np.errstate(all="ignore"):
            found = np.asarray(shoal.nextafter(every, goal))
            assert_array_equal(found.astype("f4"), np.nextafter(every, goal).astype("f4"))


COMPLEX = """sqrt exp expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arcsin arccos arctan
arcsinh arccosh arctanh""".split()


def grid(parts, dtype):
    points = np.empty((len(parts), len(parts)), dtype)
    points.real, points.imag = np.array(parts)[:, None], parts
    return points


@pytest.mark.parametrize("name", COMPLEX)
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_functions_on_both_sides_of_their_cuts(name, dtype):
    sizes = [0.0, 1e-20, 1e-4, 0.3, 0.99, 1, 1.7, 25, 1e10, 1e25, np.inf]
    points = grid([*sizes, *(-size for size in sizes), np.nan], dtype)
    with np.errstate(all="ignore"):
        # NumPy's own log1p and expm1 lose the digits that they are meant to keep.
        expected = getattr(scipy.special if "1p" in name else np, name)(points.astype("c16"))
        expected = expected.astype(dtype)
        found = np.asarray(getattr(shoal, name)(points))
        error = np.abs(found - expected) / np.abs(expected)
    finite = np.isfinite(expected) & np.isfinite(points)
    assert np.nanmax(error[finite & (expected != 0)]) < 8 * np.finfo(dtype).eps
    assert_array_equal(np.isfinite(found)[np.isfinite(points)], finite[np.isfinite(points)])
    if name not in ("expm1", "log1p"):
        for part in (np.real, np.imag):
            assert_allclose(abs(part(found)[~finite]), abs(part(expected)[~finite]), 1e-6)


def test_complex_functions_on_a_gpu():
    z = ARRAYS["z"].astype("c8")
    with shoal.device("gpu"):
        for name in ("log", "tanh", "arccos"):
            assert_allclose(np.asarray(getattr(shoal, name)(z)), getattr(np, name)(z), 1e-5)


def test_complex_powers():
    z = np.append(ARRAYS["z"], 0)
    for exponent in (0, 2, 7, 0.5, 1.3, 2 + 1j, abs(z)):
        assert_allclose(np.asarray(shoal.asarray(z) ** exponent), z**exponent, 1e-13)
    assert_allclose(np.asarray(2 ** shoal.asarray(z[:-1]) ** -3), 2 ** z[:-1] ** -3, 1e-12)
    assert_allclose(np.asarray(shoal.sign(z)), np.sign(z), 1e-15)


DIFFERENTIABLE = [
    *(f"abs(f.{name}(z) + 1j)" for name in [*COMPLEX, "sign", "angle", "var", "prod"]),
    *"""abs(z ** z[0]); f.std(z.real, 0); f.median(z.real, 1); f.hypot(z.real, z.imag[0])
    f.logaddexp(z.real, z.imag); f.copysign(z.real, z.imag); f.log2(abs(z)) * f.log10(abs(z))
    f.interp(z.real, f.sort(z.imag[0]), z.imag[1]); f.diff(f.roll(z.real, 3)) ** 2
    """.strip().replace("\n", ";").split(";"),
]  # fmt: skip


@pytest.mark.parametrize("expression", DIFFERENTIABLE)
def test_gradients_match_differences(expression):
    def total(z):
        return evaluate(expression, np, {"z": z}).sum()

    z, direction = ARRAYS["z"], ARRAYS["z"][::-1] * (0.5 + 1j)
    slope = np.vdot(np.asarray(shoal.grad(total)(z)), direction).real
    assert_allclose(slope, (total(z + 1e-6 * direction) - total(z - 1e-6 * direction)) / 2e-6, 1e-6)


OF_INTEGERS = """
    x + y; x * y; x - y; x // y; x % y; x >> y % 70; x << y % 70; x ** (y % 5); ~x; abs(x); -x
    x < y; x >= y; f.maximum(x, y); f.minimum(x, y); f.sign(x); f.sort(x); x.max(); x.argmin()
    x[::-1]; x[[3, 0, 1]]; f.concatenate([x[1:], y[:2]]); x.astype('f4'); x.astype('i1')
    x.astype(bool); (x.astype('f4') / 3).astype(x.dtype); x > x.astype('i8'); x == 2**64 - 1
    f.sum(x); f.cumsum(x); f.where(x < y, x, 7)
"""


@pytest.mark.parametrize("dtype", ["int16", "uint16", "uint64"])
def test_integers_keep_all_their_bits(device, dtype):
    info = np.iinfo(dtype)
    x, y = RNG.integers(info.min, info.max, (2, 37), dtype, endpoint=True)
    x[:4], y[4:8] = [info.min, info.max, 1, 0x7F81], [0, 1, 3, info.max]
    ours = {"x": shoal.asarray(x), "y": shoal.asarray(y)}
    expressions = OF_INTEGERS.strip().replace("\n", ";").split(";")
    with shoal.device(device):
        results = [evaluate(expression, np, ours) for expression in expressions]
        shoal.eval(results)
        for expression, found in zip(expressions, results, strict=True):
            expected = evaluate(expression, np, {"x": x, "y": y})
            assert_array_equal(np.asarray(found), expected, expression, strict=True)


def test_integers_combine_as_in_numpy():
    types = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    for a, b in itertools.product(types, types):
        assert (shoal.ones(1, a) + shoal.ones(1, b)).dtype == np.result_type(a, b), (a, b)


LEFT_TO_NUMPY = """
    np.percentile(m, 30); np.add.reduce(m); np.cbrt(m); np.vstack([m, v]); np.sort(z); np.max(z)
    np.pad(m, 1, 'mean'); np.pad(v, 1, constant_values=(1, 2)); np.sum(m, where=m > 0); np.unique(k)
    np.reshape(m, -1, order='F'); np.add(m, v, dtype='f4'); np.allclose(m, m); np.divmod(k, 2)
    np.add(m, np.ma.masked_less(ARRAYS['v'], 0)).filled(0); np.reciprocal(k + 1); np.shape(m)
    np.vstack(collections.deque([v, v])); np.histogram(k, 3)[0]; np.arange(2, like=v)
"""


def test_what_shoal_lacks_is_left_to_numpy():
    ours = {name: shoal.asarray(values) for name, values in ARRAYS.items()}
    for expression in LEFT_TO_NUMPY.strip().replace("\n", ";").split(";"):
        names = {"np": np, "ARRAYS": ARRAYS, "collections": collections}
        found, expected = (eval(expression.strip(), names, arrays) for arrays in (ours, ARRAYS))
        assert type(found) is type(expected), expression
        assert_array_equal(found, expected, expression, strict=True)


def test_numpys_linear_algebra_is_shoals():
    ours = {name: shoal.asarray(values) for name, values in ARRAYS.items()}
    for expression in """f.linalg.norm(m, 1); f.linalg.solve(m[:, :4], v[:4]); f.outer(v, k)
        f.linalg.svd(m, compute_uv=False); f.linalg.lstsq(m.T, v)[0]; f.trace(a, 1)
        f.cross(m[:, :3], v[:3]); f.linalg.cholesky(m @ m.T)""".replace("\n", ";").split(";"):
        assert_same(evaluate(expression, np, ours), evaluate(expression, np, ARRAYS), expression)


def test_numpy_writes_to_either_kind_of_array():
    host, x = np.ones((2, 2)), shoal.ones((2, 2))
    alias = host
    host += x
    assert host is alias and host.tolist() == [[2, 2], [2, 2]]
    assert np.multiply(x, 8, out=x) is x and np.cbrt(x, out=x) is x
    np.fill_diagonal(x, 0)
    np.add.at(x, (0, [1, 1]), 1)
    assert x.tolist() == [[0, 4], [2, 0]]
