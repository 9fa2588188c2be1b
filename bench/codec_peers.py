"""SPERR, SZ3 and byte shuffle with Zstandard, through hdf5plugin, as one chunk in memory."""

import io
from dataclasses import dataclass
from typing import Any

import h5py
import hdf5plugin
from harness import Array, Times, warm_times


@dataclass
class Measured:
    size: int
    encode_ms: Times
    decode_ms: Times


def through_filter(field: Array, rounds: int, **settings: Any) -> Measured:
    # With no chunk cache, each write and each read runs the filter.
    with h5py.File(io.BytesIO(), "w", rdcc_nbytes=0) as file:
        data = file.create_dataset("x", field.shape, field.dtype, chunks=field.shape, **settings)
        data.write_direct(field)
        size = data.id.get_storage_size()
        if rounds == 0:
            return Measured(size, [], [])
        output = field.copy()
        encode = warm_times(lambda: data.write_direct(field), rounds)
        return Measured(size, encode, warm_times(lambda: data.read_direct(output), rounds))


def sperr(field: Array, bound: float, rounds: int = 0) -> Measured:
    # SPERR takes its fastest axis first.
    return through_filter(field, rounds, **hdf5plugin.Sperr(absolute=bound, swap=True))


def sz3(field: Array, bound: float) -> Measured:
    return through_filter(field, 0, **hdf5plugin.SZ3(absolute=bound))


def shuffled_zstd(field: Array, level: int) -> Measured:
    return through_filter(field, 0, shuffle=True, **hdf5plugin.Zstd(clevel=level))
