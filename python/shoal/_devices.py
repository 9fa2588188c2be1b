"""Choosing a device for a block of code."""

from collections.abc import Iterator
from contextlib import contextmanager

from shoal import _core


@contextmanager
def device(id: str) -> Iterator[_core.DeviceInfo]:
    """Inside the block, this thread computes on "auto", "cpu", "gpu" or "gpu:N"."""
    _core.enter_device(id)
    try:
        yield _core.current_device()
    finally:
        _core.leave_device()
