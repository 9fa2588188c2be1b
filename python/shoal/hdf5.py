"""The codec as an HDF5 filter. Importing this module lets h5py write and read through it."""

import os
import struct
from pathlib import Path
from typing import Any, Literal

import h5py

from shoal._chunks import Settings

__all__ = ["FILTER_ID", "PLUGIN_PATH", "options"]

FILTER_ID = 483
PLUGIN_PATH = str(Path(__file__).parent / "lib" / "hdf5" / "plugin")
"""The folder to put in HDF5_PLUGIN_PATH, for programs other than h5py."""

h5py.h5pl.append(os.fsencode(PLUGIN_PATH))


def options(
    *,
    abs: float | None = None,
    rel: float | None = None,
    lossless: bool = False,
    effort: Literal["default", "max"] = "default",
    write_once: bool = False,
) -> dict[str, Any]:
    """Arguments for `create_dataset`, with exactly one target.

    `rel` is a share of each chunk's own range. The data set's fill value comes back exactly, and is
    no part of that range. `write_once` is smaller, and for chunks that are written whole, once.
    """
    Settings(abs=abs, rel=rel, lossless=lossless, effort=effort)
    target = 0 if lossless else 1 if abs is not None else 2
    bound = struct.unpack(">II", struct.pack(">d", abs or rel or 0))
    flags = (1 if effort == "max" else 0) | (2 if write_once else 0)
    return {"compression": FILTER_ID, "compression_opts": (target, flags, *bound)}
