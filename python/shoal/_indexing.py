"""NumPy's indexing, as slices and one `take`."""

import math
from typing import Any

import numpy as np

from shoal import _core
from shoal._core import Array, ops
from shoal._exchange import asarray


def _parse(item: Any) -> Any:
    """None, `...`, a slice, an int, an `Array` of integers, or NumPy's of integers or bools."""
    if item is None or item is Ellipsis or isinstance(item, slice) or type(item) is int:
        return item
    if isinstance(item, Array) and item.dtype.kind in "iu":
        return item
    array = np.asarray(item)
    if array.size == 0 and isinstance(item, list | tuple):
        return array.astype(np.int64)
    if array.dtype.kind not in "biu":
        raise IndexError(f"an index holds integers or booleans, not {array.dtype}")
    return int(array) if array.ndim == 0 and array.dtype != bool else array


def _is_mask(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype == bool


def _axes_used(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if _is_mask(item) else 1


def _check_range(positions: Any, length: int) -> None:
    for position in (np.min(positions), np.max(positions)):
        if not -length <= int(position) < length:
            raise IndexError(f"index {position} is out of range for an axis of length {length}")


def _slice(x: Array, axis: int, item: slice) -> Array:
    kept = range(x.shape[axis])[item]
    if len(kept) == x.shape[axis] and kept.step == 1:
        return x
    if len(kept) <= 1:
        return _core.slice(x, axis, max(kept.start, 0), max(kept.start, 0) + len(kept), 1)
    return _core.slice(x, axis, kept.start, kept.stop if kept.stop >= 0 else None, kept.step)


def _flat_positions(indices: list[Array], lengths: list[int]) -> Array:
    """Positions in the joined axes. An index out of range stays so, for `take` to refuse."""
    if len(indices) == 1:
        return indices[0]
    flat, valid = asarray(0), asarray(True)
    for given, length in zip(indices, lengths, strict=True):
        positions = given.astype(np.int64)
        valid = valid & (positions >= -length) & (positions < length)
        flat = flat * length + ops.where(positions < 0, positions + length, positions)
    return ops.where(valid, flat, math.prod(lengths))


def _gather(x: Array, picks: dict[int, Any], in_place: bool) -> Array:
    """The picked axes give way to the indices' shape, in their place or else in front."""
    try:
        shape = np.broadcast_shapes(*(positions.shape for positions in picks.values()))
    except ValueError:
        shapes = " and ".join(str(positions.shape) for positions in picks.values())
        raise IndexError(f"indices of the shapes {shapes} do not broadcast") from None
    lengths = [x.shape[axis] for axis in picks]
    for positions, length in zip(picks.values(), lengths, strict=True):
        if isinstance(positions, np.ndarray) and 0 not in shape:
            _check_range(positions, length)
    first = min(picks) if in_place else 0
    if not in_place:
        x = ops.transpose(x, [*picks, *(axis for axis in range(x.ndim) if axis not in picks)])
    joined = ops.reshape(x, (*x.shape[:first], math.prod(lengths), *x.shape[first + len(picks) :]))
    return ops.take(joined, _flat_positions(list(map(asarray, picks.values())), lengths), first)


def index(x: Array, key: object) -> Array:
    items = [_parse(item) for item in (key if isinstance(key, tuple) else (key,))]
    spare = x.ndim - sum(map(_axes_used, items))
    if spare < 0:
        raise IndexError(f"{x.ndim - spare} indices are too many for {x.ndim} dimensions")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")

    axis = 0
    picks: dict[int, Any] = {}
    for item in items:
        if item is Ellipsis:
            axis += spare
        elif item is None:
            x = ops.expand_dims(x, axis)
            axis += 1
        elif isinstance(item, slice):
            x = _slice(x, axis, item)
            axis += 1
        elif isinstance(item, int):
            _check_range(item, x.shape[axis])
            x = ops.squeeze(_slice(x, axis, slice(item, item + 1 or None)), axis)
        elif _is_mask(item):
            before, after = x.shape[:axis], x.shape[axis + item.ndim :]
            if x.shape != (*before, *item.shape, *after):
                raise IndexError(f"a mask of {item.shape} does not fit {x.shape} at axis {axis}")
            x = ops.reshape(x, (*before, item.size, *after))
            picks[axis] = np.flatnonzero(item)
            axis += 1
        else:
            picks[axis] = item
            axis += 1
    if not picks:
        return x
    # Beside an array, an integer counts as one too when NumPy places the result's axes.
    places = [n for n, item in enumerate(items) if isinstance(item, int | np.ndarray | Array)]
    return _gather(x, picks, in_place=places[-1] - places[0] < len(places))
