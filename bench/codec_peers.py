"""SPERR, SZ3 and byte shuffle with Zstandard, through hdf5plugin, as one chunk in memory."""

import io
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import h5py
import hdf5plugin
from harness import Array


@dataclass
class Measured:
    size: int
    encode_ms: float
    decode_ms: float


def median_ms(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def through_filter(field: Array, rounds: int, **settings: Any) -> Measured:
    # With no chunk cache, each write and each read runs the filter.
    with h5py.File(io.BytesIO(), "w", rdcc_nbytes=0) as file:
        data = file.create_dataset("x", field.shape, field.dtype, chunks=field.shape, **settings)
        data.write_direct(field)
        size = data.id.get_storage_size()
        if rounds == 0:
            return Measured(size, 0, 0)
        output = field.copy()
        encode = median_ms(lambda: data.write_direct(field), rounds)
        return Measured(size, encode, median_ms(lambda: data.read_direct(output), rounds))


def sperr(field: Array, bound: float, rounds: int = 0) -> Measured:
    # SPERR takes its fastest axis first.
    return through_filter(field, rounds, **hdf5plugin.Sperr(absolute=bound, swap=True))


def sz3(field: Array, bound: float) -> Measured:
    return through_filter(field, 0, **hdf5plugin.SZ3(absolute=bound))


def shuffled_zstd(field: Array, level: int) -> Measured:
    return through_filter(field, 0, shuffle=True, **hdf5plugin.Zstd(clevel=level))
