"""Measures the codec on a folder of f32 .npy fields, beside its peers in the same run.

A cell that is NaN or past 1e30 is missing. Every round trip is checked against its bound. All cases
but gpu need hdf5plugin. gpu mirror-tiles each 3-D field that has no missing cells to a cube.
"""

import argparse
import importlib
import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, CaseError, output_of

CASES = ("sizes", "forms", "lossless", "cpu", "gpu")
BOUNDS = (1e-2, 1e-3, 1e-4)
TIMED_BOUND = 1e-3


def valid_cells(field: Array) -> Array:
    return np.abs(field) < 1e30


def bound_of(field: Array, relative: float) -> float:
    return relative * float(np.ptp(field[valid_cells(field)].astype(np.float64)))


def other_forms(field: Array) -> dict[str, Array]:
    """For four dimensions, the first axes are cut in two, less any rows that are left over."""
    lengths: list[int] = []
    for axis, length in enumerate(field.shape):
        if axis < 4 - field.ndim:
            lengths += [4, length // 4]
            field = field.take(range(length // 4 * 4), axis)
        else:
            lengths.append(length)
    return {"f64": field.astype(np.float64), "1-D": field.ravel(), "4-D": field.reshape(lengths)}


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.programs = arguments.build / "bin"
        self.fields = {path.stem: np.load(path) for path in sorted(arguments.fields.glob("*.npy"))}
        self.whole = {name: x for name, x in self.fields.items() if valid_cells(x).all()}
        self.input = scratch / "input.npy"
        self.stream = scratch / "stream.shz"
        self.output = scratch / "output.npy"

    @property
    def peers(self) -> Any:
        return importlib.import_module("codec_peers")

    def size(self, field: Array, bound: float, effort: str = "default") -> int:
        np.save(self.input, field)
        valid = valid_cells(field)
        options: list[object] = ["--abs", repr(bound)] if bound > 0 else ["--lossless"]
        if (fills := field[~valid & np.isfinite(field)]).size > 0:
            options += ["--fill", repr(float(fills[0]))]
        shoal = self.programs / "shoal"
        output_of(shoal, "compress", self.input, "-o", self.stream, "--effort", effort, *options)
        output_of(shoal, "decompress", self.stream, "-o", self.output)
        decoded = np.load(self.output)
        error = np.abs(field[valid].astype(np.float64) - decoded[valid]).max()
        if not error <= bound or field[~valid].tobytes() != decoded[~valid].tobytes():
            raise CaseError(f"the bound {bound} is broken")
        return self.stream.stat().st_size

    def timed(self, field: Array, device: str, threads: int, *effort: str) -> dict[str, float]:
        np.save(self.input, field)
        words = [self.input, device, threads, self.arguments.rounds, "rel", TIMED_BOUND, *effort]
        return json.loads(output_of(self.programs / "shoal_codec_bench", *words))

    def sizes(self) -> None:
        print("field, bound: bytes at default and max effort, of SPERR and of SZ3")
        ratios = []
        worst = 0.0
        for name, field in self.fields.items():
            for relative in BOUNDS:
                bound = bound_of(field, relative)
                ours = [self.size(field, bound, effort) for effort in ("default", "max")]
                sz3 = self.peers.sz3(field, bound).size
                # SPERR crashes on missing cells.
                sperr = self.peers.sperr(field, bound).size if name in self.whole else None
                print(f"{name}, {relative}:", *ours, sperr or "-", sz3, flush=True)
                worst = max(worst, max(ours) / min(sperr or sz3, sz3))
                if sperr:
                    ratios.append([size / sperr for size in ours])
        default, best = map(statistics.geometric_mean, zip(*ratios, strict=True))
        print(f"geometric mean against SPERR: {default:.3f} at default, {best:.3f} at max")
        print(f"worst against the smaller peer: {worst:.3f}")

    def forms(self) -> None:
        ratios: dict[str, list[float]] = {}
        for name, field in self.fields.items():
            if np.isnan(field).any():
                continue  # SZ3's filter crashes or hangs on some forms of such a field.
            for form, array in other_forms(field).items():
                bounds = [bound_of(array, relative) for relative in BOUNDS]
                row = [self.size(array, e) / self.peers.sz3(array, e).size for e in bounds]
                print(f"{name}, {form}, against SZ3:", *(f"{ratio:.3f}" for ratio in row))
                ratios.setdefault(form, []).extend(row)
        for form, row in ratios.items():
            print(f"{form}: mean {statistics.geometric_mean(row):.3f}, worst {max(row):.3f}")

    def lossless(self) -> None:
        for name, field in self.fields.items():
            for array in (field, field.astype(np.float64)):
                size = self.size(array, 0)
                row = [size / self.peers.shuffled_zstd(array, level).size for level in (3, 19)]
                print(f"{name}, {array.dtype}: {row[0]:.3f} of zstd -3, {row[1]:.3f} of zstd -19")

    def cpu(self) -> None:
        print("one thread, MB/s: Shoal and SPERR encoding, then decoding")
        speeds = []
        for name, field in self.whole.items():
            ours = self.timed(field, "cpu", 1)
            sperr = self.peers.sperr(field, bound_of(field, TIMED_BOUND), self.arguments.rounds)
            times = [ours["encode_ms"], sperr.encode_ms, ours["decode_ms"], sperr.decode_ms]
            print(f"{name}:", *(f"{field.nbytes / ms / 1e3:.0f}" for ms in times), flush=True)
            speeds.append((times[1] / times[0], times[3] / times[2]))
        for work, row in zip(("encode", "decode"), zip(*speeds, strict=True), strict=True):
            print(f"{work}: {statistics.geometric_mean(row):.2f} x SPERR, lowest {min(row):.2f}")

    def gpu(self) -> None:
        edge = self.arguments.edge
        print(output_of(self.programs / "shoal", "devices").strip())
        for name, field in self.whole.items():
            if field.ndim != 3:
                continue
            padding = [(0, max(edge - length, 0)) for length in field.shape]
            cube = np.pad(field, padding, "symmetric")[:edge, :edge, :edge]
            effort = ["max"] * self.arguments.max
            figures = self.timed(cube, self.arguments.gpu, self.arguments.threads, *effort)
            print(f"{name}, mirror-tiled to {edge}^3: ratio {cube.nbytes / figures['bytes']:.1f}")
            times = {key[:-3]: ms for key, ms in figures.items() if key.endswith("_ms")}
            print("  GB/s:", *(f"{key} {cube.nbytes / ms / 1e6:.1f}" for key, ms in times.items()))
            print("  ms:", *(f"{key} {ms:.1f}" for key, ms in figures.items() if "/" in key))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("fields", type=Path, metavar="FOLDER")
    add("cases", nargs="+", choices=CASES)
    add("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    add("--gpu", default="gpu", help="Shoal's name for the GPU, such as gpu:1")
    add("--threads", type=int, default=16, help="of the host, in the gpu case")
    add("--rounds", type=int, default=9, help="timings for each median")
    add("--edge", type=int, default=512, help="of the gpu case's cube")
    add("--max", action="store_true", help="in the gpu case, time decoding at max effort instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments, Path(scratch))
        for case in arguments.cases:
            getattr(benchmark, case)()


if __name__ == "__main__":
    main()
