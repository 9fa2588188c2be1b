"""NumPy's indexing and assignment, as slices and one `take` or `scatter`."""

import math
from typing import Any, NamedTuple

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
    ends = (positions,) if isinstance(positions, int) else (positions.min(), positions.max())
    for position in ends:
        if not -length <= int(position) < length:
            raise IndexError(f"index {position} is out of range for an axis of length {length}")


def _bounds(kept: range) -> tuple[int, int | None, int]:
    """The start, stop and step of a slice that keeps those positions."""
    if len(kept) <= 1:
        return max(kept.start, 0), max(kept.start, 0) + len(kept), 1
    return kept.start, kept.stop if kept.stop >= 0 else None, kept.step


def _slice(x: Array, axis: int, item: slice) -> Array:
    kept = range(x.shape[axis])[item]
    if len(kept) == x.shape[axis] and kept.step == 1:
        return x
    return _core.slice(x, axis, *_bounds(kept))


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


class _Selection(NamedTuple):
    """What a key selects."""

    slices: list[range]
    """For each axis of the array, the positions that the key's slices and integers keep."""
    sliced: Array
    """Those elements, with the axes added and dropped, and each mask's axes joined."""
    picks: dict[int, Any]
    """The arrays of positions, by the axis of `sliced`."""
    in_place: bool
    """Whether the positions' shape takes the place of those axes, or else comes first."""

    @property
    def first(self) -> int:
        return min(self.picks) if self.in_place else 0

    @property
    def order(self) -> list[int]:
        axes = range(self.sliced.ndim)
        if self.in_place:
            return list(axes)
        return [*self.picks, *(axis for axis in axes if axis not in self.picks)]

    def joined(self) -> tuple[Array, Array]:
        """`sliced` with the picked axes as one at `first`, and the positions along that."""
        picks, first = self.picks, self.first
        try:
            shape = np.broadcast_shapes(*(positions.shape for positions in picks.values()))
        except ValueError:
            shapes = " and ".join(str(positions.shape) for positions in picks.values())
            raise IndexError(f"indices of the shapes {shapes} do not broadcast") from None
        lengths = [self.sliced.shape[axis] for axis in picks]
        for positions, length in zip(picks.values(), lengths, strict=True):
            if isinstance(positions, np.ndarray) and 0 not in shape:
                _check_range(positions, length)
        x = ops.transpose(self.sliced, self.order)
        x = ops.reshape(x, (*x.shape[:first], math.prod(lengths), *x.shape[first + len(picks) :]))
        return x, _flat_positions(list(map(asarray, picks.values())), lengths)


def _items(key: object) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _select(x: Array, items: list[Any]) -> _Selection:
    spare = x.ndim - sum(map(_axes_used, items))
    if spare < 0:
        raise IndexError(f"{x.ndim - spare} indices are too many for {x.ndim} dimensions")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")

    slices = [range(length) for length in x.shape]
    axis = own_axis = 0
    picks: dict[int, Any] = {}
    for item in items:
        if item is Ellipsis:
            axis += spare
            own_axis += spare
        elif item is None:
            x = ops.expand_dims(x, axis)
            axis += 1
        elif isinstance(item, slice):
            slices[own_axis] = slices[own_axis][item]
            x = _slice(x, axis, item)
            axis += 1
        elif isinstance(item, int):
            _check_range(item, x.shape[axis])
            one = slice(item, item + 1 or None)
            slices[own_axis] = slices[own_axis][one]
            x = ops.squeeze(_slice(x, axis, one), axis)
        elif _is_mask(item):
            covered = x.shape[axis : axis + item.ndim]
            if any(own not in (length, 0) for own, length in zip(item.shape, covered, strict=True)):
                raise IndexError(f"a mask of {item.shape} does not fit {x.shape} at axis {axis}")
            x = ops.reshape(x, (*x.shape[:axis], math.prod(covered), *x.shape[axis + item.ndim :]))
            picks[axis] = np.flatnonzero(item)
            axis += 1
        else:
            picks[axis] = item
            axis += 1
        own_axis += _axes_used(item)
    # Beside an array, an integer counts as one too when NumPy places the result's axes.
    places = [n for n, item in enumerate(items) if isinstance(item, int | np.ndarray | Array)]
    return _Selection(slices, x, picks, not places or places[-1] - places[0] < len(places))


def index(x: Array, key: object) -> Array:
    selection = _select(x, [_parse(item) for item in _items(key)])
    if not selection.picks:
        return selection.sliced.copy()
    return ops.take(*selection.joined(), selection.first)


def _fitted(values: Array, shape: tuple[int, ...], like: Array) -> Array:
    """Broadcast and converted. As in NumPy, they may have spare leading axes of length 1."""
    while values.ndim > len(shape) and values.shape[0] == 1:
        values = values[0]
    return _core.update_slice(ops.zeros(shape, like.dtype), [], values)


def _is_same_for_all(x: Array, mask: object, values: Array) -> bool:
    """Whether it is a mask of the first axes, and all that it picks get the same values."""
    return (
        isinstance(mask, Array | np.ndarray)
        and mask.dtype == bool
        and mask.shape == x.shape[: mask.ndim]
        and math.prod(values.shape[: max(values.ndim - x.ndim + mask.ndim, 0)]) == 1
    )


def _read_if_possible(item: Any) -> Any:
    return np.asarray(item) if isinstance(item, Array) and not _core.is_traced(item) else item


def assigned(x: Array, key: object, values: Array) -> Array:
    """What `x` is after `x[key] = values`."""
    given = _items(key)
    if len(given) == 1 and _is_same_for_all(x, mask := given[0], values):
        # This needs no values of the mask, and so a compiled function can be replayed.
        rest = x.shape[mask.ndim :]
        lined_up = ops.reshape(mask, (*mask.shape, *(1 for _ in rest)))
        return ops.where(lined_up, _fitted(values, rest, x), x)

    # An index out of range must be refused now, or `x` would be left with no value but that error.
    selection = _select(x, [_parse(_read_if_possible(item)) for item in given])
    if selection.picks:
        table, positions = selection.joined()
        first = selection.first
        picked = (*table.shape[:first], *positions.shape, *table.shape[first + 1 :])
        table = ops.scatter(table, positions, _fitted(values, picked, x), first)
        table = ops.reshape(table, [selection.sliced.shape[axis] for axis in selection.order])
        values = ops.transpose(table, np.argsort(selection.order).tolist())
    else:
        values = _fitted(values, selection.sliced.shape, x)
    slices = [_bounds(kept) for kept in selection.slices]
    return _core.update_slice(x, slices, ops.reshape(values, list(map(len, selection.slices))))
