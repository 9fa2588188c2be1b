"""Views that an installed library takes, and that share assignments as in NumPy.

Parts of SciPy and scikit-learn count on that, though the standard does not promise it. They would
give wrong values without a sign, and their users cannot change them.
"""

import functools
import sys
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from shoal import _core
from shoal._captures import is_foreign_package
from shoal._core import Array, ops


class _Link(NamedTuple):
    view: weakref.ref[Array]
    whole: Array
    take: Callable[[Array], Array]
    """Gives the view of any array that has the shape of the whole."""
    key: object
    """The index that `take` applies, or None if it keeps every element."""


links: dict[int, dict[int, _Link]] = {}
"""By the `id` of each array that is a view or has some, and then by the view's `id`."""


def link(view: Array, whole: Array, take: Callable[[Array], Array], key: object = None) -> None:
    if view.ndim == 0:
        return  # a single element is a copy in NumPy too
    ends = (id(view), id(whole))

    def forget(_: object) -> None:
        # Held to the end, since letting go of the whole may come back here for its own link.
        held = [links[end].pop(ends[0]) for end in ends]
        for end in ends:
            if not links[end]:
                del links[end]
        del held

    made = _Link(weakref.ref(view, forget), whole, take, key)
    for end in ends:
        links.setdefault(end, {})[ends[0]] = made


def link_item(view: Array, whole: Array, key: object) -> None:
    items = key if isinstance(key, tuple) else (key,)
    if all(item is None or item is ... or type(item) in (int, slice) for item in items):
        link(view, whole, lambda x: x[items], items)


def link_attribute(view: Array, whole: Array, name: str) -> None:
    link(view, whole, lambda x: getattr(x, name))


def is_called_by_library() -> bool:
    """Whether the caller's caller is one."""
    return is_foreign_package(sys._getframe(2).f_globals)


def viewing(function: Callable[..., Array]) -> Callable[..., Array]:
    """For a function that rearranges all the elements of its first argument."""

    @functools.wraps(function)
    def linking(x: Any, /, *args: Any, **options: Any) -> Array:
        view = function(x, *args, **options)
        if isinstance(x, Array) and not options.get("copy") and is_called_by_library():
            link(view, x, lambda whole: function(whole, *args, **options))
        return view

    return linking


def share_assignment(x: Array) -> None:
    """Passes the new value of `x` up to the outermost whole, and down again to all its views."""
    own = links.get(id(x), {}).get(id(x))
    if own is None:
        _update_views(x)
    elif own.key is not None:
        own.whole[own.key] = x
    else:
        places = own.take(ops.arange(own.whole.size).reshape(own.whole.shape))
        own.whole[...] = ops.scatter(own.whole.ravel(), places, x).reshape(own.whole.shape)


def _update_views(x: Array) -> None:
    for reference, whole, take, _ in list(links.get(id(x), {}).values()):
        if whole is x and (view := reference()) is not None:
            _core.set_value(view, take(x))
            _update_views(view)
