"""Arrays to and from NumPy and DLPack."""

import inspect
import traceback
from contextvars import ContextVar
from typing import Any

import numpy as np
import numpy.ma  # now, since a fork amid NumPy's lazy import of it would leave the child waiting
from numpy.typing import ArrayLike, DTypeLike, NDArray

from shoal import _core
from shoal._core import Array, ops

_HELD = {"b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"}
_SINGLE = {"f8": "f4", "c16": "c8"}
# These answer False if reading fails. No gradient is lost in a truth value, so they may read.
_COMPARISONS = {inspect.unwrap(each).__code__ for each in (np.array_equal, np.array_equiv)}

numbers_read = ContextVar("numbers_read", default=0)
"""How often `item` has read an array that is being differentiated."""


def _type_for(dtype: np.dtype[Any], from_python: bool) -> str:
    if dtype.name == "bfloat16":
        return dtype.name
    code = f"{dtype.kind}{dtype.itemsize}"
    if code not in _HELD:
        raise TypeError(f"Shoal has no arrays of {dtype}")
    return _SINGLE.get(code, code) if from_python else code


def _is_plain_python(value: object) -> bool:
    """Whether its first number has no precision of its own."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return type(value) in (float, int, bool, complex, list, tuple)


def holds_array(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(holds_array(item) for item in value if type(item) not in (float, int))
    return isinstance(value, Array)


def asarray(
    values: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of anything that NumPy takes. Python's floats become float32.

    A Shoal array of the right type is returned itself, unless `copy` is set. With `copy=False`,
    other row-major memory of the right type is shared. It must then stay unchanged for as long as
    the array, or anything still to be computed from it, is in use.
    """
    if device is not None:
        _core.check_device(device)
    if isinstance(values, Array):
        return unless_copied(values, values if dtype is None else ops.astype(values, dtype), copy)
    if isinstance(values, list | tuple) and holds_array(values):
        # Going through NumPy would read them, and cut them off from a gradient.
        return ops.stack(
            [operand(each) if dtype is None else asarray(each, dtype) for each in values]
        )
    if np.ma.is_masked(values):
        raise TypeError("Shoal has no masked arrays: choose a value with `filled`")
    host = np.asarray(values, dtype)
    held = _type_for(host.dtype, dtype is None and _is_plain_python(values))
    dense = np.require(host, held, ["C_CONTIGUOUS", "ALIGNED"])
    shared = copy is not False and np.may_share_memory(dense, host)
    return _core.from_bytes(dense.reshape(-1).view(np.uint8), host.shape, held, copy=shared)


def unless_copied(x: Array, converted: Array, copy: bool | None) -> Array:
    """`x` itself if it needed no conversion, so that an assignment to the result reaches it."""
    if copy:
        return converted.copy()
    return x if converted is x or _core.is_same(x, converted) else converted


def operand(values: ArrayLike) -> Array:
    """As `asarray`, but Python's floats keep their double precision for an array that has it."""
    if not _is_plain_python(values) or holds_array(values):
        return asarray(values)
    host = np.asarray(values)
    single = _type_for(host.dtype, from_python=True)
    if single not in _SINGLE.values() or host.dtype == single:
        return asarray(host)
    with np.errstate(over="ignore"):
        return _core.weakened(asarray(host.astype(single), copy=False), asarray(host, copy=False))


def from_dlpack(source: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """An array of another library's tensor in host memory, shared as by `asarray(copy=False)`."""
    return asarray(np.from_dlpack(source), device=device, copy=bool(copy))


def writable_view(x: Array) -> NDArray[Any]:
    """The array's own memory. It may be changed only if nothing else will read it."""
    return _core.bytes_of(x).view(x.dtype).reshape(x.shape)


def require_no_gradient(x: Array) -> None:
    """Refuses to let values leave Shoal if a gradient would have to follow them."""
    if not _core.is_differentiated(x):
        return
    if not any(frame.f_code in _COMPARISONS for frame, _ in traceback.walk_stack(None)):
        raise RuntimeError(
            "this array is being differentiated, and no gradient flows through NumPy's arrays or "
            "Python's numbers: use Shoal's functions, or pass `shoal.stop_gradient(x)` to treat it "
            "as a constant"
        )


def view(x: Array) -> NDArray[Any]:
    """The values, read-only, for computing with."""
    require_no_gradient(x)
    return peek(x)


def number_in(x: Array) -> Any:
    """The only value, even of an array that is being differentiated."""
    if _core.is_differentiated(x):
        numbers_read.set(numbers_read.get() + 1)
    return peek(x).item()


def peek(x: Array) -> NDArray[Any]:
    """The values, read-only, for printing or branching on, which lose no gradient."""
    # Through a read-only buffer, so that the flag cannot be switched back.
    return np.frombuffer(_core.bytes_of(x).data.toreadonly(), x.dtype).reshape(x.shape)


def bytes_in(buffer: Any) -> NDArray[np.uint8]:
    """The memory of `bytes`, a mapped file or the like."""
    return np.frombuffer(buffer, np.uint8)
