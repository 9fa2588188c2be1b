"""Functions of functions: gradients, and plans that are made once."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar, cast

from shoal import _core
from shoal._core import Array
from shoal._exchange import asarray
from shoal._trees import flatten, rebuild

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def eval(*trees: Any) -> None:
    """Starts computing the arrays on the current device, where they then stay."""
    arrays: list[Array] = []
    flatten(trees, arrays, lambda leaf: isinstance(leaf, Array))
    _core.eval(arrays)


def value_and_grad(
    function: Callable[..., Array], argnums: int | Sequence[int] = 0
) -> Callable[..., tuple[Array, Any]]:
    """A function that gives the value, one real number, and its gradient.

    The gradient is by the positional argument `argnums`, and has its form: an array, or lists,
    tuples and dictionaries of arrays. For several arguments, it is a tuple.
    """
    places = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(function)
    def both(*args: Any, **kwargs: Any) -> tuple[Array, Any]:
        if not all(-len(args) <= place < len(args) for place in places):
            raise TypeError(f"argnums is {argnums}, but {len(args)} positional arguments are given")
        arrays: list[Array] = []
        outline = flatten(tuple(args[p] for p in places), arrays, lambda leaf: leaf is not None)

        def of_arrays(inputs: Any) -> Array:
            changed = list(args)
            for place, value in zip(places, rebuild(outline, iter(inputs)), strict=True):
                changed[place] = value
            return _one_array(function(*changed, **kwargs))

        value, gradients = _core.value_and_grad(of_arrays, arrays)
        nested = rebuild(outline, iter(gradients))
        return value, nested[0] if isinstance(argnums, int) else nested

    return both


def grad(function: Callable[..., Array], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """As `value_and_grad`, without the value."""
    both = value_and_grad(function, argnums)
    return functools.wraps(function)(lambda *args, **kwargs: both(*args, **kwargs)[1])


def checkpoint(function: Callable[Arguments, Array]) -> Callable[Arguments, Array]:
    """The same function. A gradient computes its inner arrays again rather than keeping them."""

    @functools.wraps(function)
    def part(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Array:
        return _core.checkpoint(lambda: _one_array(function(*args, **kwargs)))

    return part


def _one_array(result: Any) -> Array:
    if not isinstance(result, Array | int | float):
        raise TypeError(f"the function must return one Shoal array, not {type(result).__name__}")
    return asarray(result)


@dataclass
class _Compiled:
    plans: _core.Plans = field(default_factory=_core.Plans)
    result_outline: Hashable = None


def compile(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The same function, traced and planned once, and replayed from then on.

    It is traced again for another device, other shapes, or other values of the arguments that are
    not arrays. It must depend on its arguments alone, though it may draw random arrays.
    """

    @functools.lru_cache(maxsize=64)
    def compiled_for(*signature: Hashable) -> _Compiled:
        return _Compiled()

    @functools.wraps(function)
    def replay(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        arrays: list[Array] = []
        outline = flatten((args, kwargs), arrays)
        compiled = compiled_for(outline, *((array.shape, array.dtype) for array in arrays))

        def trace(inputs: Any) -> list[Array]:
            traced_args, traced_kwargs = rebuild(outline, iter(inputs))
            outputs: list[Array] = []
            compiled.result_outline = flatten(function(*traced_args, **traced_kwargs), outputs)
            traced_here.append(compiled.result_outline)
            return outputs

        # A function that reads values is traced on every call, and its result's form may vary.
        traced_here: list[Hashable] = []
        results = iter(compiled.plans.run(trace, arrays))
        return cast(Result, rebuild((traced_here or [compiled.result_outline])[0], results))

    return replay
