"""Arrays nested in lists, tuples and dictionaries."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from shoal._core import Array
from shoal._exchange import asarray


def is_array(value: object) -> bool:
    return isinstance(value, Array | np.ndarray | np.generic)


def flatten(tree: Any, arrays: list[Array], wanted: Callable[[object], bool] = is_array) -> Any:
    """Adds the wanted leaves to `arrays`, and returns all the rest in a form for `rebuild`."""
    if isinstance(tree, dict):
        return dict, tuple((key, flatten(value, arrays, wanted)) for key, value in tree.items())
    if isinstance(tree, list | tuple):
        return type(tree), tuple(flatten(value, arrays, wanted) for value in tree)
    if wanted(tree):
        arrays.append(asarray(tree))
        return Array, None
    # With its type, since 1, 1.0 and True are equal.
    return type(tree), tree


def other_leaves(outline: Any) -> list[Any]:
    """What `flatten` left in the outline, with the classes of named tuples."""
    kind, content = outline
    if kind is dict:
        return [leaf for _, part in content for leaf in other_leaves(part)]
    if issubclass(kind, list | tuple):
        leaves = [leaf for part in content for leaf in other_leaves(part)]
        return leaves if kind in (list, tuple) else [kind, *leaves]
    return [] if kind is Array else [content]


def rebuild(outline: Any, arrays: Iterator[Array]) -> Any:
    kind, content = outline
    if kind is Array:
        return next(arrays)
    if kind is dict:
        return {key: rebuild(value, arrays) for key, value in content}
    if issubclass(kind, list | tuple):
        return getattr(kind, "_make", kind)([rebuild(value, arrays) for value in content])
    return content


def map_with_axes(function: Callable[[Any, int | None], Any], tree: Any, axes: Any) -> Any:
    """`function` of each leaf and its axis. One axis, or None, stands for all of a subtree's."""
    is_shared = axes is None or isinstance(axes, int | np.integer)
    if tree is None:
        return None
    if isinstance(tree, dict) and (
        is_shared or (isinstance(axes, dict) and axes.keys() == tree.keys())
    ):
        return {
            key: map_with_axes(function, value, axes if is_shared else axes[key])
            for key, value in tree.items()
        }
    if isinstance(tree, list | tuple):
        own = [axes] * len(tree) if is_shared else axes
        if isinstance(own, list | tuple) and len(own) == len(tree):
            parts = [map_with_axes(function, *pair) for pair in zip(tree, own, strict=True)]
            return getattr(type(tree), "_make", type(tree))(parts)
    if not is_shared:
        size = f" of {len(tree)}" if isinstance(tree, dict | list | tuple) else ""
        raise ValueError(f"vmap: the axes {axes!r} do not match a {type(tree).__name__}{size}")
    return function(tree, axes)
