"""A GPU that fails on demand, for a child process."""

import ctypes
import os
from pathlib import Path

from conftest import BUILD


def faulty_gpu(**faults):
    """The variables that put `faulty_vulkan.cpp` in front of the driver."""
    ctypes.CDLL("libvulkan.so.1")
    real = next(
        word for word in Path("/proc/self/maps").read_text().split() if "/libvulkan." in word
    )
    folders = [str(BUILD / "tests" / "faulty"), *filter(None, [os.getenv("LD_LIBRARY_PATH")])]
    settings = {name: str(value) for name, value in faults.items()}
    return {"LD_LIBRARY_PATH": ":".join(folders), "REAL_VULKAN": real, **settings}
