"""What `compile` and `grad` must notice: captures that change, and values that leave Shoal."""

import collections
import dataclasses
import functools
import math
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shoal

X = np.array([1, 2, 3], np.float32)
SCALE = shoal.asarray(1.0)


class Layer:
    def __init__(self, w):
        self.w = w

    def __call__(self, x):
        return x * self.w

    @shoal.compile
    def forward(self, x):
        return x * self.w


@dataclasses.dataclass(slots=True)
class Slotted:
    w: object


def of_a_method(w):
    layer = Layer(w)
    return layer.forward, functools.partial(setattr, layer, "w")


def of_a_bound_method(w):
    layer = Layer(w)
    return shoal.compile(layer.__call__), functools.partial(setattr, layer, "w")


def of_nested_layers(w):
    model = types.SimpleNamespace(blocks=[{"dense": Layer(w)}])
    function = shoal.compile(lambda x: model.blocks[0]["dense"](x))
    return function, functools.partial(setattr, model.blocks[0]["dense"], "w")


def of_a_slot(w):
    holder = Slotted(w)
    return shoal.compile(lambda x: x * holder.w), functools.partial(setattr, holder, "w")


def of_a_closure(w):
    def replace(new):
        nonlocal w
        w = new

    return shoal.compile(lambda x: x * w), replace


def of_a_dictionary(w):
    weights = collections.OrderedDict(w=w)
    return shoal.compile(lambda x: x * weights["w"]), lambda new: weights.update(w=new)


def scaled(x):
    return x * SCALE


def of_a_helpers_global(w):
    globals()["SCALE"] = w
    return shoal.compile(lambda x: scaled(x) + 0), lambda new: globals().update(SCALE=new)


PLACES = [value for name, value in globals().items() if name.startswith("of_")]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", [shoal.asarray, np.array, float])
def test_a_replaced_capture_is_used(place, kind):
    first = kind(2.0)
    function, replace = place(first)
    assert function(X).tolist() == function(X).tolist() == [2, 4, 6]
    replace(kind(5.0))
    assert function(X).tolist() == [5, 10, 15]
    replace(first)
    assert function(X).tolist() == [2, 4, 6]


def test_a_numpy_array_that_is_changed_in_place_is_used():
    layer = Layer(np.ones(3, np.float32))
    layer.forward(X)
    layer.w[1] = 7
    assert layer.forward(X).tolist() == [1, 14, 3]


def test_what_a_function_does_not_read_costs_no_trace():
    traces = []
    state = types.SimpleNamespace(w=shoal.asarray(2.0), step=0)

    @shoal.compile
    def function(x):
        traces.append(x.shape)
        return x * state.w

    for state.step in range(4):
        function(X)
    assert len(traces) == 1


def test_a_function_that_stores_arrays_or_draws_on_the_host_does_so_each_time():
    state = Layer(shoal.asarray(1.0))
    rng, twin = np.random.default_rng(0), np.random.default_rng(0)

    @shoal.compile
    def double(x):
        state.w = state.w * 2
        return x * state.w

    noisy = shoal.compile(lambda x: x + rng.integers(100))
    assert [double(X)[0].item() for _ in range(3)] == [2, 4, 8]
    assert [noisy(X)[0].item() for _ in range(3)] == [1 + twin.integers(100) for _ in range(3)]
    legacy = shoal.compile(lambda x: x + np.random.rand())
    assert legacy(X)[0].item() != legacy(X)[0].item()


@pytest.mark.parametrize(
    "leave",
    [
        lambda x: np.percentile(x, 30),
        np.cbrt,
        np.asarray,
        np.from_dlpack,
        lambda x: np.hstack([x, x])[:3],
        lambda x: np.convolve(X, x, "same"),
        lambda x: x.tolist(),
        lambda x: math.exp(x[0]),
        lambda x: np.array([x[0], x[1], x[2]]),
    ],
)
def test_values_cannot_leave_a_gradient_unnoticed(leave):
    with pytest.raises(RuntimeError, match="stop_gradient"):
        shoal.grad(lambda x: shoal.sum((leave(x) - x) ** 2))(X)
    shoal.grad(lambda x: shoal.sum((leave(shoal.stop_gradient(x)) - x) ** 2))(X)


def test_numpy_functions_that_reach_shoals_have_gradients():
    found = shoal.grad(lambda x: np.sum(X * np.roll(np.transpose(x), 3)) + np.mean(np.abs(x)) * 3)(
        X
    )
    assert found.tolist() == [2, 3, 4]


def test_values_may_be_shown_and_branched_on():
    shown = []

    def loss(x):
        total = shoal.sum(x * x)
        shown.extend([f"{total:.0f}", total.item(), int(total)])
        return total if total > 0 else -total

    assert shoal.grad(loss)(X).tolist() == [2, 4, 6]
    assert shown == ["14", 14, 14]
    with pytest.raises(TypeError, match="no gradient flows"):
        shoal.grad(lambda x: x.sum().item())(X)


def test_a_gradient_is_not_lost_in_another_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="another thread"):
        shoal.grad(lambda x: pool.submit(shoal.sum, x).result())(X)
