"""The codec for Zarr 3 arrays. Zarr finds it by entry point, so reading needs no import."""

import asyncio
import math
from dataclasses import dataclass
from typing import Any, Self

from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer

from shoal import _chunks

__all__ = ["Shoal"]


@dataclass(frozen=True, kw_only=True)
class Shoal(_chunks.Settings, ArrayBytesCodec):
    """A serializer with exactly one of the targets `abs`, `rel` and `lossless`.

    `rel` is a share of each chunk's own range. The array's fill value comes back exactly and is no
    part of that range, unless `fill` names another value for missing cells.
    `write_once` is smaller, and for chunks that are written whole, once.
    """

    is_fixed_size = False

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls.from_configuration(data["configuration"])

    def to_dict(self) -> dict[str, Any]:
        return {"name": "shoal", "configuration": self.configuration()}

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        """Refuses a mistake when the array is made, rather than at the first write."""
        self._fill_for(array_spec)
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size depends on the data")

    def _fill_for(self, spec: ArraySpec) -> float:
        dtype = spec.dtype.to_native_dtype()
        _chunks.require_floats(dtype)
        padding = float(spec.fill_value)
        if self.fill is None or not math.isfinite(self.fill):
            return padding
        if self.rel is not None and math.isfinite(padding) and dtype.type(self.fill) != padding:
            raise ValueError(
                f"the array's fill value {padding} pads edge chunks, and would widen a relative "
                f"bound: make it NaN or {self.fill}"
            )
        return self.fill

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        cells = chunk_data.as_numpy_array()
        stream = await asyncio.to_thread(_chunks.encode, cells, self, self._fill_for(chunk_spec))
        return chunk_spec.prototype.buffer.from_bytes(stream)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        cells = await asyncio.to_thread(_chunks.decode, chunk_data.as_numpy_array())
        dtype = chunk_spec.dtype.to_native_dtype()
        if cells.dtype.char != dtype.char:
            raise ValueError(f"a chunk holds {cells.dtype}, but its array {dtype}")
        cells = cells.astype(dtype, copy=False).reshape(chunk_spec.shape)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(cells)
