"""Compression of float32 and float64 arrays, with a guaranteed error bound. See docs/codec.md."""

import mmap
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._exchange import bytes_in, require_no_gradient

__all__ = ["Info", "compress", "decompress", "info"]

_Stream = bytes | bytearray | memoryview | mmap.mmap | NDArray[np.uint8]


@dataclass(frozen=True)
class Info:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    bound: float
    """No cell is further than this from the original."""


def compress(
    array: ArrayLike,
    *,
    abs: float | None = None,
    rel: float | None = None,
    psnr: float | None = None,
    lossless: bool = False,
    fill: float | None = None,
    effort: Literal["default", "max"] = "default",
    rewritable: bool = False,
) -> bytes:
    """The contents of a .shz file, for an array of 1 to 4 dimensions. Give exactly one target.

    `abs` bounds each cell's error, and `rel` does so as a share of the range. NaN, infinities,
    `fill` and values far from all others come back exactly, and are no part of the range.

    With `rewritable`, the bound still holds after decoded cells are compressed again with the same
    settings, among any others. The stream is larger.
    """
    targets = {"abs": abs, "rel": rel, "psnr": psnr, "lossless": 0 if lossless else None}
    chosen: list[Any] = [(name, value) for name, value in targets.items() if value is not None]
    if len(chosen) != 1:
        raise TypeError("give exactly one of abs, rel, psnr and lossless")
    if effort not in ("default", "max"):
        raise ValueError(f'effort must be "default" or "max", not {effort!r}')
    options = _core.CodecOptions(chosen[0][0], chosen[0][1], fill, effort, rewritable)

    if np.ma.is_masked(array):
        raise TypeError("the mask would be lost: pass `array.filled(value)` and `fill=value`")
    cells = array if isinstance(array, _core.Array) else np.asarray(array)
    if cells.dtype.char not in "fd":
        raise TypeError(f"compress takes float32 and float64, not {cells.dtype}")
    if isinstance(cells, _core.Array):
        require_no_gradient(cells)
        return _core.compress_array(cells, options)
    cells = np.require(cells, cells.dtype.char, ["ALIGNED"])
    return _core.compress_cells(cells, cells.dtype, options)


def decompress(
    stream: _Stream, region: slice | tuple[slice, ...] = (), *, level: int = 0
) -> NDArray[Any]:
    """The array, or a region of it such as `numpy.s_[:10, 200:300]`, for which less is decoded.

    A `level` above 0 is a preview with no bound: every `2**level`-th cell along each axis.
    """
    reader = _core.CodecReader(bytes_in(stream))
    parts = region if isinstance(region, tuple) else (region,)
    if len(parts) > len(reader.shape):
        raise IndexError(f"{len(parts)} slices are too many for the shape {reader.shape}")
    if not all(isinstance(part, slice) and part.step in (None, 1) for part in parts):
        raise IndexError("a region is made of slices with no step")
    ranges = [range(length)[part] for part, length in zip(parts, reader.shape, strict=False)]
    selection = _core.CodecSelection.of(
        [cells.start for cells in ranges], [cells.start + len(cells) for cells in ranges], level
    )
    result = np.empty(reader.shape_of(selection), reader.dtype)
    reader.read(selection, result.reshape(-1).view(np.uint8))
    return result


def info(stream: _Stream) -> Info:
    """What a stream holds, from its header."""
    reader = _core.CodecReader(bytes_in(stream))
    return Info(reader.dtype, reader.shape, reader.bound)
