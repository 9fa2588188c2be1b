"""Optimisers, and the trainer that applies them."""

from collections.abc import Callable, Hashable
from dataclasses import astuple, dataclass
from typing import Any, Literal, NamedTuple

from shoal import _core
from shoal._captures import Captures, Effects
from shoal._core import Array
from shoal._transforms import objects_in, one_array
from shoal._trees import flatten, rebuild


@dataclass(frozen=True)
class Sgd:
    """Weight decay leaves out vectors: biases and the weights of norms."""

    momentum: float = 0
    weight_decay: float = 0


@dataclass(frozen=True)
class AdamW:
    """Weight decay leaves out vectors. Without it, this is Adam."""

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0.01


@dataclass(frozen=True)
class Schedule:
    """A learning rate that rises in a line, falls to `last` by step `steps`, and stays there."""

    peak: float = 1e-3
    last: float = 0
    warm_up: int = 0
    steps: int = 1
    fall: Literal["cosine", "linear"] = "cosine"

    def __call__(self, step: int) -> float:
        """`step` counts from 0."""
        if self.fall not in ("cosine", "linear"):
            raise ValueError(f"fall must be 'cosine' or 'linear', not {self.fall!r}")
        return _core.scheduled_rate(step, *astuple(self))


class State(NamedTuple):
    """All that training goes on from."""

    weights: Any
    moments: dict[str, Array]
    steps: int


class Trainer:
    """Improves float32 weights step by step, to lower `loss(weights, batch)`.

    The weights and a batch are arrays, or lists, tuples and dictionaries of them. A `State` in
    place of the weights resumes a run. With `clip`, the gradients are scaled down together until
    their norm is at most that. A step is compiled, and traced again when `compile` would.
    """

    def __init__(
        self,
        loss: Callable[[Any, Any], Array],
        weights: Any,
        optimizer: Sgd | AdamW,
        *,
        clip: float | None = None,
        precision: Literal["auto", "f32", "f16"] = "f32",
    ) -> None:
        if not isinstance(optimizer, Sgd | AdamW):
            raise TypeError(f"the optimizer must be Sgd() or AdamW(), not {optimizer!r}")
        kind = _core.Sgd if isinstance(optimizer, Sgd) else _core.AdamW
        self._settings = kind(*astuple(optimizer)), clip, precision
        self._loss = loss
        self._traced: tuple[Hashable, Captures] | None = None
        self._start(weights if isinstance(weights, State) else State(weights, {}, 0))

    @property
    def weights(self) -> Any:
        return self._tree(self._training.weights)

    @property
    def state(self) -> State:
        return State(self.weights, self._training.moments, self._training.steps)

    def step(self, *batches: Any, learning_rate: float | Callable[[int], float]) -> Array:
        """Starts one update, by the mean gradient of the batches, and returns their mean loss.

        A `learning_rate` that is a function, such as a `Schedule`, is given the count of steps.
        """
        arrays: list[list[Array]] = [[] for _ in batches]
        outlines = {flatten(*pair) for pair in zip(batches, arrays, strict=True)}
        if len(outlines) != 1:
            raise ValueError("a step needs one batch, or several of the same form")
        (outline,) = outlines
        roots = (self._loss, *objects_in(outline))
        traced = self._traced
        if traced is None or traced[0] != outline or not traced[1].hold_for(roots):
            self._start(self.state)
            self._traced = traced = outline, Captures(roots)

        def trace(weights: Any, batch: Any) -> Array:
            effects = Effects(roots)
            value = one_array(
                lambda: self._loss(self._tree(weights), rebuild(outline, iter(batch)))
            )
            if effects.happened([]) or not traced[1].hold_for(roots):
                _core.forbid_replay()
            return value

        rate = learning_rate(self._training.steps) if callable(learning_rate) else learning_rate
        return self._training.step(trace, arrays, rate)

    def _start(self, state: State) -> None:
        """Drops the plans, which were made for what the loss captured before."""
        arrays: list[Array] = []
        self._outline = flatten(state.weights, arrays, lambda leaf: leaf is not None)
        named = {str(place): array for place, array in enumerate(arrays)}
        self._training = _core.Training(named, state.moments, state.steps, *self._settings)

    def _tree(self, named: dict[str, Array]) -> Any:
        return rebuild(self._outline, (named[str(place)] for place in range(len(named))))
