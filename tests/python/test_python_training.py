"""The optimisers from Python, against their formulas in NumPy."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal
from shoal import nn

RNG = np.random.default_rng(0)
X, Y, W, B = (RNG.standard_normal(shape).astype("f") for shape in [(8, 4), (8, 3), (4, 3), 3])


def loss(weights, batch):
    return shoal.square(nn.linear(batch["x"], *weights) - batch["y"]).mean()


def gradients(w, b):
    slope = 2 * (X @ w + b - Y) / Y.size
    return X.T @ slope, slope.sum(0)


def test_adamw_with_a_schedule_over_two_batches(device):
    schedule = nn.Schedule(peak=0.1, warm_up=1, steps=5, fall="linear")
    trainer = nn.Trainer(loss, (W, B), nn.AdamW(weight_decay=0.5))
    weights, means, squares = [W.astype("d"), B.astype("d")], [0, 0], [0, 0]
    for step, rate in enumerate([0.05, 0.1, 0.075, 0.05], 1):
        with shoal.device(device):
            halves = [{"x": X[part], "y": Y[part]} for part in (np.s_[:4], np.s_[4:])]
            value = trainer.step(*halves, learning_rate=schedule)
        assert_allclose(value, np.mean((X @ weights[0] + weights[1] - Y) ** 2), rtol=1e-5)
        for at, gradient in enumerate(gradients(*weights)):
            means[at] = 0.9 * means[at] + 0.1 * gradient
            squares[at] = 0.999 * squares[at] + 0.001 * gradient**2
            pull = means[at] / (1 - 0.9**step) / (np.sqrt(squares[at] / (1 - 0.999**step)) + 1e-8)
            weights[at] = weights[at] - rate * (pull + (0.5 * weights[at] if at == 0 else 0))
    for mine, expected in zip(trainer.weights, weights, strict=True):
        assert_allclose(mine, expected, atol=1e-5)


def test_clipped_sgd_resumes_from_its_state():
    batch = {"x": X, "y": Y}
    first = nn.Trainer(loss, [W, B], nn.Sgd(momentum=0.9), clip=0.5)
    first.step(batch, learning_rate=0.1)
    size = np.sqrt(sum(np.sum(each**2) for each in gradients(W, B)))
    assert_allclose(first.weights[0], W - 0.1 * gradients(W, B)[0] * 0.5 / size, atol=1e-6)
    second = nn.Trainer(loss, pickle.loads(pickle.dumps(first.state)), nn.Sgd(0.9), clip=0.5)
    for trainer in (first, second):
        trainer.step(batch, learning_rate=0.1)
    assert_array_equal(first.weights[0], second.weights[0])
    assert second.state.steps == 2


def test_a_step_follows_what_the_loss_captures():
    scale = 1
    trainer = nn.Trainer(lambda w, batch: (w * batch[0]).sum() * scale * batch[1], B, nn.Sgd())
    for scale, factor in [(1, 1), (1, 1), (3, 1), (3, 2)]:  # noqa: B007
        trainer.step((np.ones(3, "f"), factor), learning_rate=1)
    assert_allclose(trainer.weights, B - 11, rtol=1e-6)


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="beta1 cannot be 2"):
        nn.Trainer(loss, (W, B), nn.AdamW(beta1=2))
    with pytest.raises(ValueError, match="must be f32, not f64"):
        nn.Trainer(loss, (W.astype("d"), B), nn.Sgd())
    with pytest.raises(TypeError, match=r"Sgd\(\) or AdamW\(\)"):
        nn.Trainer(loss, (W, B), "adam")


def test_has_aux_passes_other_results_through():
    def function(x):
        return (x * x).sum(), {"twice": 2 * x, "name": "square"}

    (value, aux), gradient = shoal.compile(shoal.value_and_grad(function, has_aux=True))(B)
    assert_allclose(value, B @ B, rtol=1e-6)
    assert_array_equal(aux["twice"], gradient)
    gradient, aux = shoal.grad(function, has_aux=True)(B)
    assert_array_equal(gradient, 2 * B)
    assert aux["name"] == "square"
    with pytest.raises(TypeError, match="must return a pair"):
        shoal.grad(shoal.sum, has_aux=True)(B)
