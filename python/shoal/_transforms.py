"""Functions of functions: gradients, batches, and plans that are made once."""

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar, cast

from shoal import _core
from shoal._captures import ATOMS, Captures, Effects
from shoal._core import Array
from shoal._exchange import asarray, numbers_read
from shoal._trees import flatten, map_with_axes, other_leaves, rebuild

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KEPT = 64


def eval(*trees: Any) -> None:
    """Starts computing the arrays on the current device, where they then stay."""
    if not _core.eval_if_arrays(trees):
        arrays: list[Array] = []
        flatten(trees, arrays, lambda leaf: isinstance(leaf, Array))
        _core.eval_if_arrays(tuple(arrays))


def value_and_grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """A function that gives the value, one real number, and its gradient.

    The gradient is by the positional argument `argnums`, and has its form: an array, or lists,
    tuples and dictionaries of arrays. For several arguments, it is a tuple.

    With `has_aux`, the function returns its value and anything else, and that pair takes the
    value's place.
    """
    places = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(function)
    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        if not all(-len(args) <= place < len(args) for place in places):
            raise TypeError(f"argnums is {argnums}, but {len(args)} positional arguments are given")
        arrays: list[Array] = []
        outline = flatten(tuple(args[p] for p in places), arrays, lambda leaf: leaf is not None)

        aux: list[Any] = []

        def value_in(result: Any) -> Any:
            if not has_aux:
                return result
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise TypeError("with has_aux, the function must return a pair: (value, aux)")
            aux.append(result[1])
            return result[0]

        def of_arrays(inputs: Any) -> Array:
            changed = list(args)
            for place, value in zip(places, rebuild(outline, iter(inputs)), strict=True):
                changed[place] = value
            return one_array(lambda: value_in(function(*changed, **kwargs)))

        value, gradients = _core.value_and_grad(of_arrays, arrays)
        nested = rebuild(outline, iter(gradients))
        gradient = nested[0] if isinstance(argnums, int) else nested
        return (value, aux[0]) if has_aux else value, gradient

    return both


def grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """As `value_and_grad`, without the value. With `has_aux`, it gives `(gradient, aux)`."""
    both = value_and_grad(function, argnums, has_aux)

    @functools.wraps(function)
    def gradient_of(*args: Any, **kwargs: Any) -> Any:
        value, gradient = both(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return gradient_of


def vmap(function: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """The function of each position along an axis of its arguments, computed all at once.

    `in_axes` is that axis, or None for what all examples share; or it is a tuple with one of those
    for each positional argument, or lists, tuples and dictionaries of them that follow the
    arguments' form. Keyword arguments are mapped along their first axis. `out_axes` places the
    examples in the results.
    """

    @functools.wraps(function)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        batches: list[Array] = []
        outputs: list[Any] = []

        def collect(leaf: Any, axis: int | None) -> Any:
            if axis is not None:
                batches.append(_core.ops.moveaxis(asarray(leaf), axis, 0))
            return leaf

        def of_examples(examples: Any) -> list[Array]:
            own = iter(examples)
            given_args, given_kwargs = map_with_axes(
                lambda leaf, axis: leaf if axis is None else next(own), (args, kwargs), (in_axes, 0)
            )
            arrays: list[Array] = []
            result = function(*given_args, **given_kwargs)
            outputs.append(flatten(result, arrays, lambda leaf: leaf is not None))
            return arrays

        def place(batch: Array, axis: int | None) -> Array:
            if axis is None:
                raise TypeError("vmap: out_axes must give an axis for each result, not None")
            return _core.ops.moveaxis(batch, 0, axis)

        map_with_axes(collect, (args, kwargs), (in_axes, 0))
        results = _core.vmap(of_examples, batches)
        return map_with_axes(place, rebuild(outputs[0], iter(results)), out_axes)

    return mapped


def checkpoint(function: Callable[Arguments, Array]) -> Callable[Arguments, Array]:
    """The same function. A gradient computes its inner arrays again rather than keeping them."""

    @functools.wraps(function)
    def part(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Array:
        return _core.checkpoint(lambda: one_array(lambda: function(*args, **kwargs)))

    return part


def one_array(function: Callable[[], Any]) -> Array:
    read_before = numbers_read.get()
    result = function()
    if not isinstance(result, Array | int | float):
        raise TypeError(f"the function must return one Shoal array, not {type(result).__name__}")
    if not isinstance(result, Array) and numbers_read.get() != read_before:
        raise TypeError(
            "the function must return a Shoal array: no gradient flows through a number from "
            "`item`, as none does through `shoal.stop_gradient`"
        )
    return asarray(result)


@dataclass
class _Compiled:
    plans: _core.Plans = field(default_factory=_core.Plans)
    result_outline: Hashable = None
    assigned: Sequence[int] = ()
    """The arguments that the function assigns to. Their new values follow its results."""


class _Traces:
    """A function's traces for one state of what it captures. They all go when that changes."""

    def __init__(self, roots: Sequence[object]) -> None:
        self.captures = Captures(roots)
        self.compiled_for = functools.lru_cache(_KEPT)(lambda *signature: _Compiled())


def compile(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The same function, traced and planned once, and replayed from then on.

    It is traced again for another device, other shapes, or other values of the arguments that are
    not arrays, and when an array or a number that it captures, such as `self.weight`, has changed.
    """
    # Each object that is an argument, as `self` is, captures things of its own.
    latest: Callable[..., list[_Traces]] = functools.lru_cache(_KEPT)(lambda *objects: [])

    @functools.wraps(function)
    def replay(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        arrays: list[Array] = []
        outline = flatten((args, kwargs), arrays)

        def call(inputs: Iterable[Array], outputs: list[Array]) -> Hashable:
            given_args, given_kwargs = rebuild(outline, iter(inputs))
            return cast(Hashable, flatten(function(*given_args, **given_kwargs), outputs))

        if _core.is_recording():
            outputs: list[Array] = []
            return cast(Result, rebuild(call(arrays, outputs), iter(outputs)))

        objects = objects_in(outline)
        roots = (function, *objects)
        kept = latest(*objects)
        traces = kept[0] if kept else None
        if traces is None or not traces.captures.hold_for(roots):
            kept[:] = [traces := _Traces(roots)]
        compiled = traces.compiled_for(outline, *((array.shape, array.dtype) for array in arrays))

        def trace(inputs: Any) -> list[Array]:
            effects = Effects(roots)
            outputs: list[Array] = []
            as_given = [each.copy() for each in inputs]
            result_outline = call(inputs, outputs)
            assigned = [at for at, old in enumerate(as_given) if not _core.is_same(old, inputs[at])]
            if effects.happened(objects_in(result_outline)) or not traces.captures.hold_for(roots):
                _core.forbid_replay()
            else:
                compiled.result_outline, compiled.assigned = result_outline, assigned
            traced_here.append((result_outline, assigned))
            return outputs + [inputs[at] for at in assigned]

        # A function that is traced on every call may vary its result's form.
        traced_here: list[tuple[Hashable, Sequence[int]]] = []
        results = iter(compiled.plans.run(trace, arrays))
        traced_here.append((compiled.result_outline, compiled.assigned))
        result_outline, assigned = traced_here[0]
        result = rebuild(result_outline, results)
        for at in assigned:
            _core.replace(arrays[at], next(results))
        return cast(Result, result)

    return replay


def objects_in(outline: Hashable) -> list[object]:
    return [leaf for leaf in other_leaves(outline) if not isinstance(leaf, ATOMS)]
