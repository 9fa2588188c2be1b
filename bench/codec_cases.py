"""The codec's speed at default effort, on each field of --fields."""

import json
import statistics
from importlib.metadata import version

import numpy as np
from harness import Array, CaseError, Notes, Result, Settings, Times, output_of, pooled

RELATIVE_BOUND = 1e-3
ROUNDS = 7


def fields_of(settings: Settings) -> dict[str, Array]:
    if settings.fields is None:
        raise CaseError("this case needs --fields")
    return {path.stem: np.load(path) for path in sorted(settings.fields.glob("*.npy"))}


def is_present(field: Array) -> Array:
    return np.abs(field) < 1e30


def measured(settings: Settings, field: Array, threads: int) -> dict[str, Times]:
    """The driver checks the bound, and that the device gives the same bytes as the CPU."""
    np.save(file := settings.scratch / "field.npy", field)
    words = [file, settings.device, threads, ROUNDS, "rel", RELATIVE_BOUND]
    return json.loads(output_of(settings.program("shoal_codec_bench"), *words))


def against_sperr(settings: Settings, field: Array) -> dict[str, Result]:
    from codec_peers import sperr

    if not is_present(field).all():
        return {}  # SPERR cannot take missing cells
    span = float(np.ptp(field.astype(np.float64)))
    versions = {"hdf5plugin": version("hdf5plugin")}
    turns: dict[str, list[Result]] = {"encode": [], "decode": []}
    for _ in range(settings.turns):
        ours = measured(settings, field, 1)
        theirs = sperr(field, RELATIVE_BOUND * span, ROUNDS)
        error = ours["error"][0] / span
        for action, times in (("encode", theirs.encode_ms), ("decode", theirs.decode_ms)):
            own = ours[f"{action}_ms"]
            turns[action].append(Result("one thread", "SPERR", own, times, error, {}, versions))
    results = {action: pooled(own) for action, own in turns.items()}
    for result in results.values():
        result.notes["MB/s"] = field.nbytes / statistics.median(result.shoal_ms) / 1e3
    return results


def on_gpu(settings: Settings, field: Array) -> dict[str, Result]:
    if field.ndim != 3:
        return {}
    edge = 512 // settings.shrink
    padding = [(0, max(edge - length, 0)) for length in field.shape]
    cube = np.pad(field, padding, "symmetric")[:edge, :edge, :edge]
    ours = measured(settings, cube, settings.threads)
    results = {}
    for action, place in (("encode", "from_device"), ("decode", "on_device")):
        own = ours[f"{action}_{place}_ms"]
        notes: Notes = {
            "GB/s": cube.nbytes / statistics.median(own) / 1e6,
            "GB/s from host to host": cube.nbytes / statistics.median(ours[f"{action}_ms"]) / 1e6,
        }
        error = ours["error"][0] / float(np.ptp(cube[is_present(cube)]))
        results[action] = Result(f"mirror-tiled to {edge}³", "", own, [], error, notes)
    return results


def codec(settings: Settings) -> dict[str, Result]:
    """The error is the largest of any cell, over the field's range."""
    measure = on_gpu if settings.on_gpu else against_sperr
    return {
        f"{action}:{name}": result
        for name, field in fields_of(settings).items()
        for action, result in measure(settings, field).items()
    }
