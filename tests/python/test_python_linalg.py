"""Linear algebra against NumPy and SciPy, and its gradients against finite differences."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import shoal
from shoal import linalg

TYPES = [np.float32, np.float64, np.complex64, np.complex128]
each_type = pytest.mark.parametrize("dtype", TYPES)


def quick_on_gpu(chosen):
    """For each type. Lavapipe compiles each one's shaders, so the quick run gives it only one."""

    def decorate(test):
        for dtype in set(TYPES) - {chosen}:
            test = pytest.mark.slow(device="gpu", dtype=dtype)(test)
        return each_type(test)

    return decorate


@pytest.fixture
def here(device):
    with shoal.device(device):
        yield


def sample(shape, dtype=np.float64, seed=0):
    rng = np.random.default_rng([seed, *shape])
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def wide(x):
    return x.astype(np.result_type(x.dtype, np.float64))


def definite(shape, dtype):
    x = sample(shape, dtype)
    return (x @ adjoint(x) / max(shape[-1], 1) + np.eye(shape[-1])).astype(dtype)


def agrees(result, expected, growth=1, dtype=None):
    """To within rounding, of the largest value and magnified by `growth`."""
    result, expected = np.asarray(result), np.asarray(expected)
    assert result.shape == expected.shape
    assert dtype is None or result.dtype == dtype
    bound = 40 * growth * np.finfo(result.dtype).eps * np.abs(expected).max(initial=0)
    assert_allclose(result, expected, rtol=0, atol=bound)


SQUARES = [(1, 1), (5, 5), (70, 3, 3), (2, 32, 32), (2, 75, 75), (0, 0), (0, 4, 4)]
RECTANGLES = [(3, 7, 4), (2, 4, 9), (5, 40), (150, 40), (35, 70), (6000, 20), (4, 0), (0, 3)]


@quick_on_gpu(np.float32)
@pytest.mark.usefixtures("here")
def test_square_systems(dtype):
    for shape in SQUARES:
        a, b = sample(shape, dtype), sample((*shape[:-1], 3), dtype, 1)
        growth = np.linalg.cond(a).max() if a.size else 1
        agrees(linalg.solve(a, b), np.linalg.solve(wide(a), b), growth, dtype)
        agrees(linalg.inv(a), np.linalg.inv(wide(a)), growth, dtype)
        agrees(linalg.det(a / 4), np.linalg.det(wide(a / 4)), growth, dtype)
        for mine, theirs in zip(linalg.slogdet(a), np.linalg.slogdet(wide(a)), strict=True):
            agrees(mine, theirs, growth)
        positive = definite(shape, dtype)
        agrees(linalg.cholesky(np.tril(positive)), np.linalg.cholesky(wide(positive)), dtype=dtype)


@quick_on_gpu(np.float32)
@pytest.mark.usefixtures("here")
def test_factors_of_any_shape(dtype):
    for shape in RECTANGLES:
        a = sample(shape, dtype)
        for mode in ["reduced", "complete"][: 1 if shape[0] > 1000 else 2]:
            expected = np.linalg.qr(wide(a), mode)
            for mine, theirs in zip(linalg.qr(a, mode=mode), expected, strict=True):
                agrees(mine, theirs, min(shape[-2:]), dtype)
        if a.size and shape[0] < 1000:
            for mine, theirs in zip(linalg.lu(a), scipy.linalg.lu(wide(a)), strict=True):
                agrees(mine, theirs, min(shape[-2:]))


@quick_on_gpu(np.complex128)
@pytest.mark.usefixtures("here")
def test_least_squares(dtype):
    for shape, sides in [((30, 4), ()), ((3000, 5), (2,)), ((90, 40), (50,)), ((4, 9), (2,))]:
        a, b = sample(shape, dtype), sample((shape[0], *sides), dtype, 1)
        x, residuals, rank, values = np.linalg.lstsq(wide(a), wide(b))
        result = linalg.lstsq(a, b)
        agrees(result.solution, x, 10, dtype)
        agrees(result.singular_values, values)
        assert result.rank.item() == rank
        if residuals.size:
            agrees(result.residuals, residuals)
    a, b = sample((6, 20, 3), dtype), sample((2, 1, 20, 2), dtype, 1)
    agrees(linalg.lstsq(a, b).solution, np.linalg.pinv(wide(a)) @ b, 10)


@pytest.mark.parametrize("dtype", TYPES[:2])
@pytest.mark.usefixtures("here")
def test_least_squares_without_full_rank_has_the_least_norm(dtype):
    a, b = sample((2000, 4), dtype), sample((2000,), dtype, 1)
    for matrix in [np.c_[a, a[:, 0]], np.c_[a, a[:, 1] + a[:, 2]], np.c_[a, 0 * b]]:
        result = linalg.lstsq(matrix, b)
        agrees(result.solution, np.linalg.lstsq(wide(matrix), b, rcond=1e-6)[0], 10)
        assert result.rank.item() == 4


@pytest.mark.usefixtures("here")
def test_triangular_systems_read_one_triangle():
    a = sample((45, 45), np.complex128) / 8 + 2 * np.eye(45)
    b = sample((3, 45, 2), np.complex128, 1)
    for lower, unit, trans in [(0, 0, "N"), (1, 0, "T"), (0, 1, "C"), (1, 1, "N")]:
        options = {"lower": bool(lower), "unit_diagonal": bool(unit), "trans": trans}
        expected = [scipy.linalg.solve_triangular(a, each, **options) for each in b]
        spoilt = np.where(
            np.tri(45, k=-unit, dtype=bool) if lower else ~np.tri(45, k=unit - 1, dtype=bool),
            a,
            np.nan,
        )
        agrees(linalg.solve_triangular(spoilt, b, **options), expected, 10)
    agrees(linalg.cholesky(a @ adjoint(a), upper=True), scipy.linalg.cholesky(a @ adjoint(a)))


@pytest.mark.usefixtures("here")
def test_qr_is_orthonormal_at_any_scale_and_rank():
    a = sample((20, 12), np.float32)
    for matrix in [
        a * 1e30,
        a * 1e-30,
        np.ones_like(a),
        0 * a,
        a * np.logspace(-25, 25, 12, dtype="f"),
    ]:
        q, r = map(np.asarray, linalg.qr(matrix))
        agrees(q.T @ q, np.eye(12))
        sizes = np.maximum(np.abs(matrix).max(0), np.float32(1e-35))
        agrees(q @ r / sizes, matrix / sizes)


@each_type
def test_eigenvalues_and_singular_values(dtype):
    for shape in SQUARES:
        a = sample(shape, dtype)
        hermitian = a + adjoint(a)
        values, vectors = map(np.asarray, linalg.eigh(np.tril(hermitian)))
        agrees(values, np.linalg.eigvalsh(wide(hermitian)), 4)
        agrees(linalg.eigvalsh(np.triu(hermitian), UPLO="U"), values, 4)
        agrees(vectors * values[..., None, :] @ adjoint(vectors), hermitian, 4, dtype)
        values, vectors = map(np.asarray, linalg.eig(a))
        agrees(vectors * values[..., None, :], a @ vectors, 10, np.result_type(dtype, np.complex64))
        agrees(np.linalg.norm(vectors, axis=-2), np.ones(shape[:-1]))
        agrees(np.sort(abs(np.asarray(linalg.eigvals(a)))), np.sort(abs(np.linalg.eigvals(a))), 10)
    for shape in RECTANGLES[:5] + RECTANGLES[6:]:
        a, count = sample(shape, dtype), min(shape[-2:])
        for full in [False, True]:
            u, s, vh = map(np.asarray, linalg.svd(a, full_matrices=full))
            assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, full)]
            agrees(u[..., :count] * s[..., None, :] @ vh[..., :count, :], a, 4, dtype)
            for gram in (adjoint(u) @ u, vh @ adjoint(vh)):
                agrees(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape))
        agrees(linalg.svdvals(a), np.linalg.svdvals(wide(a)))
        agrees(linalg.pinv(a), np.linalg.pinv(wide(a)), 10, dtype)


def test_singular_values_of_structured_matrices():
    rng = np.random.default_rng(0)
    for side in range(17, 80, 3):
        sparse = (rng.random((side, side)) < 0.05).astype(float)
        low = rng.integers(0, 2, (side, 3)) @ rng.integers(0, 2, (3, side))
        for a in [
            sparse,
            1.0 * low,
            np.ones((side, side)),
            np.tri(side),
            scipy.linalg.hilbert(side),
        ]:
            u, s, vh = map(np.asarray, linalg.svd(a))
            agrees(u * s @ vh, a, side)
            agrees(linalg.svdvals(a), np.linalg.svdvals(a), 4)
        assert linalg.matrix_rank(low).item() == np.linalg.matrix_rank(low)


def test_a_companion_matrix_keeps_its_small_roots():
    roots = np.logspace(-6, 6, 9)
    found = linalg.eigvals(scipy.linalg.companion(np.poly(roots)))
    assert_allclose(np.sort(np.asarray(found).real), roots, rtol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_norms_and_products(dtype):
    a, b = sample((3, 4, 3), dtype), sample((4, 3), dtype, 1)
    for order in [None, 0, 1, 2, 3, -1, 0.5, np.inf, -np.inf]:
        agrees(linalg.norm(a, order, 1, True), np.linalg.norm(a, order, 1, True))
    for order in [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]:
        agrees(linalg.norm(a, order, (2, 0), True), np.linalg.norm(a, order, (2, 0), True))
        agrees(linalg.cond(a[:, 1:], order), np.linalg.cond(a[:, 1:], order), 10)
    for name, arguments, options in [
        ("norm", [a], {}),
        ("vector_norm", [a], {"axis": (0, 2)}),
        ("cross", [a, b], {}),
        ("vecdot", [a, b], {"axis": -2}),
        ("tensordot", [a, b], {}),
        ("tensordot", [a, b], {"axes": ([1], [0])}),
        ("outer", [b[0], b[:, 0]], {}),
        ("diagonal", [a], {"offset": -2}),
        ("trace", [a], {"offset": 1}),
        ("matrix_power", [a[:, 1:], 5], {}),
        ("matrix_power", [a[:, 1:], -3], {}),
        ("matrix_power", [a[:, 1:], 0], {}),
    ]:
        expected = getattr(np.linalg, name)(*arguments, **options)
        agrees(getattr(linalg, name)(*arguments, **options), expected, 10, expected.dtype)


def test_integers_and_the_range_of_a_determinant():
    fibonacci = np.array([[1, 1], [1, 0]])
    assert_array_equal(linalg.matrix_power(fibonacci, 90), np.linalg.matrix_power(fibonacci, 90))
    assert_array_equal(linalg.inv(fibonacci), [[0, 1], [1, -1]])
    assert_allclose(linalg.det(np.diag([1e200, 1e200, -1e-200, 1e-200])), -1, rtol=1e-12)
    assert [x.item() for x in linalg.slogdet(np.ones((3, 3)))] == [0, -np.inf]
    assert linalg.cond(np.stack([np.ones((2, 2)), fibonacci]), 1).tolist() == [np.inf, 4]


@pytest.mark.usefixtures("here")
def test_bad_matrices_are_refused_by_name():
    singular = np.float32([[[2, 1], [1, 2]], [[49, 7], [49, 7]]])
    for call, message in [
        (lambda: linalg.inv(singular), "inv: a matrix is singular"),
        (lambda: linalg.solve(singular, np.ones(2, "f")), "solve: a matrix is singular"),
        (lambda: linalg.solve_triangular(0 * singular, singular), "singular"),
        (lambda: linalg.cholesky(singular), "not positive definite"),
        (lambda: linalg.det(singular[:, :1]), r"needs a square matrix, not \[2, 1, 2\]"),
        (lambda: linalg.qr(np.ones(3)), r"qr: needs a matrix, not \[3\]"),
        (lambda: linalg.lstsq(singular, np.ones(3)), r"rows differ: \[2, 2, 2\] and \[3\]"),
    ]:
        with pytest.raises(np.linalg.LinAlgError, match=message):
            call()
    first, second = np.asarray(shoal.compile(linalg.cholesky)(singular))
    assert np.isfinite(first).all()
    assert np.isnan(second).any()
    assert np.isnan(linalg.svdvals(singular * np.nan)).all()


def symmetric(x):
    return x @ shoal.conj(linalg.matrix_transpose(x)) + np.eye(x.shape[-2])


def spanned(vectors):
    """It does not depend on the vectors' phases."""
    return abs(vectors) ** 2


def left_null_space(u):
    return u[..., 3:] @ shoal.conj(linalg.matrix_transpose(u[..., 3:]))


def rank_two(x):
    return x[..., :2] @ x[..., :2, :]


SQUARE, TALL, WIDE = (2, 4, 4), (2, 5, 3), (2, 3, 5)
DIFFERENTIATED = {
    "solve": (lambda x: [linalg.solve(x, x[0, :, :2]), linalg.solve(x[0], x[1, 0])], [SQUARE]),
    "inv": (lambda x: [linalg.inv(x)], [SQUARE, (36, 36)]),
    "triangular": (
        lambda x: [
            linalg.solve_triangular(x, x * x),
            linalg.solve_triangular(x, x, "C", True, True),
        ],
        [SQUARE],
    ),
    "det": (lambda x: [linalg.det(x), *linalg.slogdet(x)], [SQUARE]),
    "cholesky": (lambda x: [linalg.cholesky(symmetric(x), upper=True)], [SQUARE]),
    "lu": (linalg.lu, [SQUARE, TALL, WIDE]),
    "qr": (linalg.qr, [SQUARE, TALL, WIDE]),
    "complete qr": (lambda x: [left_null_space(linalg.qr(x, mode="complete").Q)], [TALL]),
    "lstsq": (lambda x: linalg.lstsq(x, x[..., :2] * x[..., 1:3])[:2], [TALL, WIDE]),
    "deficient": (lambda x: linalg.lstsq(rank_two(x), x * x, 1e-9)[:1], [TALL]),
    "pinv": (lambda x: [linalg.pinv(x), linalg.pinv(rank_two(x), rtol=1e-9)], [TALL, WIDE]),
    "eigh": (
        lambda x: [linalg.eigvalsh(symmetric(x)), spanned(linalg.eigh(symmetric(x))[1])],
        [SQUARE],
    ),
    "eig": (lambda x: [linalg.eigvals(x), spanned(linalg.eig(x)[1])], [SQUARE]),
    "svd": (
        lambda x: [(p := linalg.svd(x, full_matrices=False)).S, spanned(p.U), p.U @ p.Vh],
        [SQUARE, TALL, WIDE],
    ),
    "full svd": (lambda x: [left_null_space(linalg.svd(x).U)], [TALL]),
    "norms": (lambda x: [linalg.norm(x, order, (1, 2)) for order in (None, 1, 2, "nuc")], [TALL]),
}


def slope_along(function, x, direction, step=1e-6):
    ahead, behind = (np.asarray(function(shoal.asarray(x + t * direction))) for t in (step, -step))
    return (ahead - behind) / (2 * step)


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("name", DIFFERENTIATED)
def test_first_and_second_derivatives(name, dtype):
    function, shapes = DIFFERENTIATED[name]

    def loss(x):
        return sum(shoal.real(y * sample(y.shape, dtype, 2)).sum() for y in function(x))

    for shape in shapes:
        x, direction = sample(shape, dtype), sample(shape, dtype, 1)

        def slope(x, direction=direction):
            return shoal.real(shoal.grad(loss)(x) * direction.conj()).sum()

        with shoal.device("cpu"):
            assert_allclose(slope(x), slope_along(loss, x, direction), rtol=1e-5)
            curvature = np.vdot(np.asarray(shoal.grad(slope)(x)), direction).real
            assert_allclose(curvature, slope_along(slope, x, direction), rtol=1e-5)


def test_gradients_at_ties_and_singular_matrices():
    assert_allclose(shoal.grad(linalg.det)(np.array([[1.0, 2], [2, 4]])), [[4, -2], [-2, 1]])
    assert_array_equal(shoal.grad(linalg.vector_norm)(np.zeros(3)), np.zeros(3))
    eye = np.eye(3)
    assert_allclose(shoal.grad(lambda x: linalg.eigvalsh(x).sum())(eye), eye)
    assert_allclose(shoal.grad(lambda x: linalg.norm(x, "nuc"))(eye), eye)
    assert_allclose(shoal.grad(lambda x: linalg.trace(linalg.pinv(x)))(eye), -eye)
