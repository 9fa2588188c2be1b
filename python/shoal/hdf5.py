"""The codec as an HDF5 filter. Importing this module lets h5py and netCDF4 read through it."""

import ctypes
import importlib.util
import os
import struct
from pathlib import Path
from typing import Any, Literal

from shoal._chunks import Settings

__all__ = ["FILTER_ID", "PLUGIN_PATH", "options"]

FILTER_ID = 483
PLUGIN_PATH = str(Path(__file__).parent / "lib" / "hdf5" / "plugin")
"""The folder to put in HDF5_PLUGIN_PATH, for other programs."""


def _register() -> None:
    """Each package brings an HDF5 of its own."""
    folders = []
    if importlib.util.find_spec("h5py"):
        import h5py

        folders = [os.fsdecode(h5py.h5pl.get(at)) for at in range(h5py.h5pl.size())]
        h5py.h5pl.append(os.fsencode(PLUGIN_PATH))
    if importlib.util.find_spec("netCDF4"):
        from netCDF4 import _netCDF4

        # netCDF may replace HDF5's list of folders, so it gets the filter itself.
        describe = ctypes.CDLL(str(next(Path(PLUGIN_PATH).glob("*.so")))).H5PLget_plugin_info
        describe.restype = ctypes.c_void_p
        register = getattr(ctypes.PyDLL(_netCDF4.__file__), "H5Zregister", None)
        # A netCDF without HDF5 must not keep h5py from the filter.
        if register and register(ctypes.c_void_p(describe())) < 0:
            raise ImportError("netCDF4's HDF5 did not take Shoal's filter")
    # For child processes, such as Dask's workers. Importing netCDF4 may have set it.
    folders += [*os.environ.get("HDF5_PLUGIN_PATH", "").split(os.pathsep), PLUGIN_PATH]
    os.environ["HDF5_PLUGIN_PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))


_register()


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
