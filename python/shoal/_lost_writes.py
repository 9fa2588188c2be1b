"""Code that assigns to a view in order to change the whole, as it may in NumPy.

The native methods call these when nothing but the caller's code holds the array. Its bytecode then
shows whether the new value could ever be read.
"""

import dis
import functools
import sys
import warnings
from types import CodeType

_CAUSE = "a slice or a view of a Shoal array is an array of its own"
_NEVER_FALLING_THROUGH = ("RETURN", "RAISE", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


def refuse_chain() -> None:
    frame = sys._getframe(1)
    if dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("STORE_SUBSCR", "STORE_SLICE"):
        raise TypeError(
            f"this assignment would be lost: {_CAUSE}, so write `x[i, j] = value` in place of "
            "`x[i][j] = value`"
        )


def warn_if_never_read() -> None:
    frame = sys._getframe(1)
    if name := _unread_target(frame.f_code, frame.f_lasti):
        message = f"`{name}` is never read after this, and {_CAUSE}: assign to `x[...]` to change x"
        warnings.warn(message, RuntimeWarning, stacklevel=2)


@functools.lru_cache(maxsize=4096)
def _unread_target(code: CodeType, offset: int) -> str | None:
    """The local variable that the operator at `offset` updates, if no path from there reads it."""
    steps = list(dis.get_instructions(code))
    places = {step.offset: at for at, step in enumerate(steps)}
    at = places.get(offset)
    if at is None or steps[at].opname != "BINARY_OP" or steps[at + 1].opname != "STORE_FAST":
        return None
    name = steps[at + 1].argval
    waiting, seen = [at + 2], set()
    while waiting:
        at = waiting.pop()
        if at in seen or at == len(steps):
            continue
        seen.add(at)
        step = steps[at]
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if "LOAD_FAST" in step.opname and name in names:
            return None
        if step.opcode in dis.hasjrel:
            waiting.append(places[step.argval])
        is_replaced = step.opname == "STORE_FAST" and name in names
        if not is_replaced and not step.opname.startswith(_NEVER_FALLING_THROUGH):
            waiting.append(at + 1)
    return str(name)
