"""The codec for numcodecs, and so for Zarr 2 arrays. It is found by entry point."""

from dataclasses import dataclass
from typing import Any, Self

from numcodecs.abc import Codec
from numcodecs.compat import ensure_ndarray, ndarray_copy

from shoal import _chunks

__all__ = ["Shoal"]


@dataclass(frozen=True, kw_only=True)
class Shoal(_chunks.Settings, Codec):
    """A compressor with exactly one of the targets `abs`, `rel` and `lossless`.

    `rel` is a share of each chunk's own range. `fill` comes back exactly and is no part of it.
    `write_once` is smaller, and for chunks that are written whole, once.
    """

    codec_id = "shoal"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rel is not None and self.fill is None:
            raise TypeError(
                "with rel, give the array's fill value as fill, even if it is NaN: it pads edge "
                "chunks, and would otherwise widen the bound"
            )

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls.from_configuration(config)

    def get_config(self) -> dict[str, Any]:
        return {"id": self.codec_id, **self.configuration()}

    def encode(self, buf: Any) -> bytes:
        cells = ensure_ndarray(buf)
        _chunks.require_floats(cells.dtype)
        # Decoding must restore the buffer's bytes, and a stream does not record their order.
        if not cells.dtype.isnative:
            raise TypeError(f"Shoal's codec takes the machine's byte order, not {cells.dtype.str}")
        in_memory_order = cells.T if cells.flags.fnc else cells
        return _chunks.encode(in_memory_order, self, self.fill)

    def decode(self, buf: Any, out: Any = None) -> Any:
        return ndarray_copy(_chunks.decode(buf).reshape(-1), out)
