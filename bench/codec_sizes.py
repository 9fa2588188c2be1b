"""The sizes of the codec's streams beside its peers', on a folder of f32 .npy fields.

A cell that is NaN or past 1e30 is missing. Every round trip is checked against its bound. It needs
hdf5plugin, and for `stores` Shoal's Python package.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import codec_peers
import numpy as np
from harness import Array, CaseError, output_of

CASES = ("sizes", "forms", "lossless", "stores")
BOUNDS = (1e-2, 1e-3, 1e-4)


def valid_cells(field: Array) -> Array:
    return np.abs(field) < 1e30


def bound_of(field: Array, relative: float) -> float:
    return relative * float(np.ptp(field[valid_cells(field)].astype(np.float64)))


def check(field: Array, decoded: Array, bound: float) -> None:
    valid = valid_cells(field)
    error = np.abs(field[valid].astype(np.float64) - decoded[valid]).max()
    if not error <= bound or field[~valid].tobytes() != decoded[~valid].tobytes():
        raise CaseError(f"the bound {bound} is broken")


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
        self.programs = arguments.build / "bin"
        self.fields = {path.stem: np.load(path) for path in sorted(arguments.fields.glob("*.npy"))}
        self.whole = {name: x for name, x in self.fields.items() if valid_cells(x).all()}
        self.input = scratch / "input.npy"
        self.stream = scratch / "stream.shz"
        self.output = scratch / "output.npy"

    def size(self, field: Array, bound: float, effort: str = "default") -> int:
        np.save(self.input, field)
        valid = valid_cells(field)
        options: list[object] = ["--abs", repr(bound)] if bound > 0 else ["--lossless"]
        if (fills := field[~valid & np.isfinite(field)]).size > 0:
            options += ["--fill", repr(float(fills[0]))]
        shoal = self.programs / "shoal"
        output_of(shoal, "compress", self.input, "-o", self.stream, "--effort", effort, *options)
        output_of(shoal, "decompress", self.stream, "-o", self.output)
        check(field, np.load(self.output), bound)
        return self.stream.stat().st_size

    def sizes(self) -> None:
        print("field, bound: bytes at default and max effort, of SPERR and of SZ3")
        ratios = []
        worst = 0.0
        for name, field in self.fields.items():
            for relative in BOUNDS:
                bound = bound_of(field, relative)
                ours = [self.size(field, bound, effort) for effort in ("default", "max")]
                sz3 = codec_peers.sz3(field, bound).size
                # SPERR crashes on missing cells.
                sperr = codec_peers.sperr(field, bound).size if name in self.whole else None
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
                row = [self.size(array, e) / codec_peers.sz3(array, e).size for e in bounds]
                print(f"{name}, {form}, against SZ3:", *(f"{ratio:.3f}" for ratio in row))
                ratios.setdefault(form, []).extend(row)
        for form, row in ratios.items():
            print(f"{form}: mean {statistics.geometric_mean(row):.3f}, worst {max(row):.3f}")

    def stores(self) -> None:
        import shoal

        print("field: rewritable with abs and with rel, and written once, against SZ3 at 1e-3")
        rows = []
        for name, field in self.fields.items():
            bound = bound_of(field, 1e-3)
            streams = [
                shoal.codec.compress(field, abs=bound, rewritable=True),
                shoal.codec.compress(field, rel=1e-3, rewritable=True),
                shoal.codec.compress(field, abs=bound),
            ]
            for stream in streams:
                check(field, shoal.codec.decompress(stream), bound)
            sz3 = codec_peers.sz3(field, bound).size
            rows.append([len(stream) / sz3 for stream in streams])
            print(f"{name}:", *(f"{ratio:.3f}" for ratio in rows[-1]))
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        print("geometric mean:", *(f"{mean:.3f}" for mean in means))

    def lossless(self) -> None:
        for name, field in self.fields.items():
            for array in (field, field.astype(np.float64)):
                size = self.size(array, 0)
                row = [size / codec_peers.shuffled_zstd(array, level).size for level in (3, 19)]
                print(f"{name}, {array.dtype}: {row[0]:.3f} of zstd -3, {row[1]:.3f} of zstd -19")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("fields", type=Path, metavar="FOLDER")
    add("cases", nargs="+", choices=CASES)
    add("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments, Path(scratch))
        for case in arguments.cases:
            getattr(benchmark, case)()


if __name__ == "__main__":
    main()
