"""Gradients and compiled functions from Python, against derivatives worked out by hand."""

import collections
import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal

RNG = np.random.default_rng(0)
X, W, B = (RNG.standard_normal(shape).astype(np.float32) for shape in [(6, 4), (4, 3), 3])


def loss(weights, x, *, scale=1):
    return shoal.sum(shoal.square(x @ weights["layer"][0] + weights["layer"][1])) * scale


def test_a_gradient_has_the_form_of_its_argument(device):
    residual = X.astype(np.float64) @ W + B
    with shoal.device(device):
        value, (by_weights, by_x) = shoal.value_and_grad(loss, (0, 1))(
            {"layer": [W, B]}, X, scale=2
        )
        assert_allclose(value, 2 * np.sum(residual**2), rtol=1e-5)
        assert_allclose(by_weights["layer"][0], 4 * X.T @ residual, rtol=1e-4)
        assert_allclose(by_weights["layer"][1], 4 * residual.sum(0), rtol=1e-4)
        assert_allclose(by_x, 4 * residual @ W.T, rtol=1e-4)


def test_gradients_nest_and_pass_through_indices_and_transforms():
    assert shoal.grad(shoal.grad(lambda x: x**3))(2.0).item() == 12
    assert shoal.grad(lambda x: x[[0, 0, 2], 1].sum())(W)[:, 1].tolist() == [2, 0, 1, 0]
    assert shoal.grad(lambda x: shoal.sum([[x, 1.0], [x * x, x]]))(3.0).item() == 8
    assert shoal.grad(lambda x: shoal.stop_gradient(x) * x)(3.0).item() == 3
    assert_allclose(shoal.grad(shoal.checkpoint(lambda x: shoal.sin(x).sum()))(B), np.cos(B), 1e-5)
    # By Parseval's theorem, this is 3 * sum(x ** 2).
    assert_allclose(shoal.grad(lambda x: (abs(shoal.fft.fft(x)) ** 2).sum())(B), 6 * B, 1e-5)


def test_a_function_is_traced_once_for_each_kind_of_call():
    traces = []
    Pair = collections.namedtuple("Pair", "total label")

    @shoal.compile
    def step(x, axis):
        traces.append((x.shape, axis))
        return {"pair": Pair(shoal.exp(x).sum(axis), len(x)), "same": x}

    for x, axis in [(X, 0), (X * 2, 0), (X, 1), (W, 0), (X + 1, 0)]:
        result = step(x, axis=axis)
        assert_allclose(result["pair"].total, np.exp(x).sum(axis), rtol=1e-5)
        assert_array_equal(result["same"], x)
        assert result["pair"].label == len(x)
    assert traces == [((6, 4), 0), ((6, 4), 1), ((4, 3), 0)]


def test_compiled_training_converges():
    @shoal.compile
    def step(w):
        return w - 0.5 * shoal.grad(lambda w: shoal.mean(shoal.square(X @ w - X @ W)))(w)

    w = shoal.zeros(W.shape)
    for _ in range(1500):
        w = step(w)
    assert_allclose(w, W, atol=1e-3)


def test_a_compiled_function_may_branch_on_values_and_draw():
    branch = shoal.compile(lambda x: [x] if x.sum() > 0 else (x, x))
    assert [len(branch(np.float32(value))) for value in (1, -1, 1)] == [1, 2, 1]
    draw = shoal.compile(lambda: shoal.random.uniform(4))
    shoal.random.seed(3)
    first, second = draw().tolist(), draw().tolist()
    shoal.random.seed(3)
    assert shoal.random.uniform(4).tolist() == first != second


@pytest.mark.parametrize("transform", [shoal.grad, shoal.compile, shoal.checkpoint])
def test_a_function_s_exception_comes_through(transform):
    with pytest.raises(ZeroDivisionError):
        transform(lambda x: 1 / 0)(B)
    assert_allclose(shoal.grad(shoal.sum)(B), [1, 1, 1])


def test_a_gradient_needs_one_shoal_number():
    with pytest.raises(TypeError, match="Shoal array"):
        shoal.grad(lambda x: np.ones(3).sum(keepdims=True))(B)
    with pytest.raises(ValueError, match=r"\[3\]"):
        shoal.grad(shoal.sin)(B)


def test_an_object_that_compiles_its_own_method_is_freed():
    class Model:
        def double(self, x):
            return x * 2

    model = Model()
    model.step = shoal.compile(model.double)
    assert_array_equal(model.step(B), B * 2)
    alive = weakref.ref(model)
    del model
    gc.collect()
    assert alive() is None
