"""`vmap`, against a loop over the examples."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal
from shoal import linalg, nn

COUNT = 3


def floats(*shape):
    return lambda rng: rng.standard_normal((COUNT, *shape)).astype(np.float32)


def indices(length, *shape):
    return lambda rng: rng.integers(-length, length, (COUNT, *shape))


def classes(length, *shape):
    return lambda rng: rng.integers(0, length, (COUNT, *shape))


def stable(x):
    return x @ x.T + np.eye(len(x), dtype=np.float32)


IMAGE, HEADS = floats(2, 4, 6, 5), floats(2, 2, 5, 4)
CASES = {
    "elementwise": (lambda a, b: shoal.relu(a * b) + shoal.clip(b, 0, 1), floats(2, 4), floats(4)),
    "numbers": (lambda a, b: shoal.where(a > b, a, 2.0), floats(), floats(2)),
    "views": (lambda a: shoal.tile(a.T[::-1, 1:].reshape(-1), 2), floats(3, 4)),
    "joins": (lambda a, b: shoal.concatenate([a, shoal.stack([b, b])]), floats(1, 4), floats(4)),
    "folds": (lambda a: a.max(0) * shoal.cumsum(a, 1).mean() + shoal.softmax(a, 0), floats(3, 4)),
    "sort": (lambda a: shoal.sort(a, 0) * shoal.argmax(a, 0).astype(a.dtype), floats(5, 2)),
    "dot": (shoal.matmul, floats(4), floats(4)),
    "matrix by vector": (shoal.matmul, floats(3, 4), floats(4)),
    "vector by matrices": (shoal.matmul, floats(4), floats(2, 4, 5)),
    "matrices": (shoal.matmul, floats(2, 3, 4), floats(4, 5)),
    "conv": (lambda x, w: shoal.conv(x, w, groups=2, padding=1), IMAGE, floats(6, 2, 3, 3)),
    "transposed": (lambda x, w: shoal.conv_transpose(x, w, stride=2), IMAGE, floats(4, 3, 2, 2)),
    "pools": (lambda x: shoal.max_pool(x, 2) + shoal.average_pool(x, 2), IMAGE),
    "take": (lambda x, at: shoal.take(x, at, 1), floats(2, 5, 3), indices(5, 2, 2)),
    "add_at": (lambda x, at, y: shoal.add_at(x, at, y, 1), floats(2, 5), indices(5, 4), floats(4)),
    "scatter": (lambda x, at, y: shoal.scatter(x, at, y, 1), floats(2, 5), indices(5), floats(2)),
    "ties": (
        lambda x, at, y: shoal.scatter(x, at, y, 0, "maximum"),
        floats(5),
        indices(5, 4),
        floats(4),
    ),
    "fft": (lambda x: abs(shoal.fft.rfft2(x) / (1 + 1j)), floats(4, 6)),
    "norm": (nn.layer_norm, floats(2, 8), floats(8), floats(8)),
    "loss": (nn.cross_entropy, floats(4, 6), classes(6, 4)),
    "attention": (
        lambda q, v, mask: nn.attention(q, v, v, mask=shoal.stop_gradient(mask)),
        HEADS,
        HEADS,
        floats(5, 5),
    ),
    "solve": (lambda a, b: linalg.solve(stable(a), b), floats(4, 4), floats(4)),
    "factors": (lambda a: linalg.cholesky(stable(a)) + linalg.qr(a).R, floats(4, 4)),
    "lstsq": (lambda a, b: linalg.lstsq(a, b).solution, floats(7, 3), floats(7)),
    "compiled": (shoal.compile(lambda a, b: shoal.sin(a) * b), floats(2), floats(2)),
    "nested": (lambda a, b: shoal.vmap(lambda c: shoal.relu(c * b))(a), floats(2, 4), floats(4)),
}


def looped(function, axes):
    def each(*arguments):
        examples = [
            [x if axis is None else x[at] for x, axis in zip(arguments, axes, strict=True)]
            for at in range(COUNT)
        ]
        return shoal.stack([function(*example) for example in examples])

    return each


@pytest.mark.slow(device="gpu")
@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients_are_those_of_a_loop(name, device):
    function, *makers = CASES[name]
    rng = np.random.default_rng(0)
    for axes in itertools.product([0, None], repeat=len(makers)):
        if 0 not in axes:
            continue
        given = [
            make(rng)[... if axis == 0 else 0] for make, axis in zip(makers, axes, strict=True)
        ]
        arguments = [shoal.asarray(x) for x in given]
        places = [at for at, x in enumerate(given) if x.dtype == np.float32]

        def gradient(of, places=places):
            def flat(*values):
                parts = shoal.grad(lambda *own: shoal.sin(of(*own)).sum(), places)(*values)
                return shoal.concatenate([part.reshape(-1) for part in parts])

            return flat

        with shoal.device(device):
            for form in [
                lambda mapping, axes=axes: mapping(function, axes),
                lambda mapping, axes=axes: mapping(gradient(function), axes),
                lambda mapping, axes=axes: gradient(mapping(function, axes)),
                lambda mapping, axes=axes: gradient(gradient(mapping(function, axes))),
            ]:
                expected = np.asarray(form(looped)(*arguments))
                bound = 2e-4 * np.abs(expected).max()
                assert_allclose(form(shoal.vmap)(*arguments), expected, atol=bound, strict=True)


def test_axes_follow_the_form_of_arguments_and_results():
    x = np.arange(24.0).reshape(2, 3, 4)

    def function(parts, power, *, shift):
        return {"sum": parts["a"] ** power + parts["b"] + shift, "shared": (parts["b"], 7, None)}

    mapped = shoal.vmap(function, ({"a": 1, "b": None}, None), {"sum": -1, "shared": 0})
    result = mapped({"a": x, "b": x[0, 0]}, 2, shift=x[0, :, 0])
    assert_array_equal(result["sum"], (x**2 + x[0, 0] + x[0, :, :1]).swapaxes(1, 2))
    assert_array_equal(result["shared"][0], [x[0, 0]] * 3)
    assert result["shared"][1].tolist() == [7, 7, 7]
    assert shoal.vmap(lambda a: a @ a.T)(x[:0]).shape == (0, 3, 3)


def test_each_example_draws_its_own_values(device):
    dropped = shoal.compile(shoal.vmap(shoal.vmap(lambda x: nn.dropout(x, 0.5))))
    with shoal.device(device):
        rows = np.concatenate([dropped(np.ones((2, 3, 64), "f")) for _ in range(3)]).reshape(-1, 64)
    assert len(np.unique(rows, axis=0)) == 18


def test_a_mapped_fit_stays_on_the_gpu():
    rng = np.random.default_rng(0)
    a, b = floats(2, 9, 3)(rng), floats(9)(rng)
    fit = shoal.vmap(shoal.vmap(lambda a, b: linalg.lstsq(a, b).solution, (0, None)))
    before = shoal.counters().cpu_fallbacks
    with shoal.device("gpu"):
        assert_allclose(fit(a, b), (np.linalg.pinv(a) @ b[:, None, :, None])[..., 0], atol=1e-5)
    assert shoal.counters().cpu_fallbacks == before


def test_mistakes_are_named():
    x = np.ones((2, 3))
    for call, message in [
        (lambda: shoal.vmap(shoal.add)(x, x.T), "lengths differ: 2 and 3"),
        (lambda: shoal.vmap(shoal.add, (0, 0, 0))(x, x), "do not match a tuple of 2"),
        (lambda: shoal.vmap(shoal.add, None)(x, x), "no array to map over"),
        (lambda: shoal.vmap(shoal.sin, 2)(x), "axis 2 is out of range"),
        (lambda: shoal.vmap(lambda a: a if a[0] > 0 else -a)(x), "cannot be read"),
        (lambda: shoal.vmap(lambda a: np.asarray(a))(x), "cannot be read"),
        (lambda: np.asarray(shoal.vmap(lambda a, at: a[at])(x, np.array([0, 3]))), "3"),
    ]:
        with pytest.raises((ValueError, IndexError), match=message):
            call()
