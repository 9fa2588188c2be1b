"""Times Shoal beside its peers on one device: warm, and each result checked before it is timed.

With --publish, the results also go to bench/results/NAME.json, from which docs/benchmarks.md and
the README's chart are written anew. docs/performance.md has the method, and what the peers need.
"""

import argparse
import dataclasses
import importlib
import json
import os
import platform
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any

import lm_cases
import publish
from fft_cases import TRANSFORMS
from half_models import NETWORKS
from harness import CaseError, Result, Settings, output_of
from hub_models import RECIPES
from matmul_shapes import SHAPES
from model_cases import RECOGNIZERS
from records import record_of, table_row

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shoal-dev"


def variants(case: str, function: str, names: Any) -> dict[str, tuple[str, ...]]:
    return {f"{case}:{name}": (function, name) for name in names}


def lm_variants(files: list[str]) -> dict[str, tuple[str, ...]]:
    return {
        **variants("lm_generate", "lm_cases.generate", files),
        **variants("lm_prompt", "lm_cases.prompt", files),
        **variants("lm_chats", "lm_cases.chats", files[:1]),
    }


# Each case's function and its arguments. A module is imported only if it is needed.
GPU_CASES = {
    **variants("matmul", "kernel_cases.matmul", SHAPES),
    **variants("matmul_f16", "kernel_cases.half_matmul", SHAPES),
    **variants("models_f16", "half_cases.against_pytorch", NETWORKS),
    **variants("train_f16", "gpt_cases.train_in_half", ["base", "large"]),
    **{name: (f"kernel_cases.{name}",) for name in ("conv1d", "matvec", "chain")},
    **lm_variants(lm_cases.ON_GPU),
    **variants("lm_late", "lm_cases.generate_late", lm_cases.ON_GPU),
}
CPU_CASES = {
    **lm_variants(lm_cases.ON_CPU),
    **variants("speech", "speech_cases.speech", ["kokoro_int8"]),
}
CASES = {
    **variants("fft", "fft_cases.fft", TRANSFORMS),
    **{name: ("model_cases.against_peer", name) for name in ("detect", "minilm")},
    **variants("recognize", "model_cases.against_peer", RECOGNIZERS),
    **variants("hub", "model_cases.against_peer", RECIPES),
    **variants(
        "quantized", "quantized_cases.against_peer", ["minilm", "resnet", "q4_token", "q4_prompt"]
    ),
    **variants("speech", "speech_cases.speech", ["kokoro", "piper", "piper_high"]),
    "train": ("gpt_cases.train",),
    "generate": ("gpt_cases.generate",),
    **{
        f"example:{name}": (f"example_cases.{name}",)
        for name in ("navier_stokes", "cnn", "least_squares")
    },
    "codec": ("codec_cases.codec",),
    **variants("f16", "model_cases.against_f32", ["detect", "vit", "distilbert"]),
    "f16:generate": ("gpt_cases.generate_in_f16",),
    **variants("cold", "cold_cases.cold", ["ocr", "piper", "kokoro"]),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="such as fft or fft:1009; by default, all")
    add("--device", default="cpu", help="cpu, gpu or gpu:N")
    add("--text", type=Path, help="a text of about a megabyte to train on")
    add("--fields", type=Path, help="a folder of f32 .npy fields to compress")
    add("--llama", type=Path, help="llama.cpp's source, with its programs in build/bin")
    add("--models", type=Path, default=CACHE, help="where models are kept")
    add("--build", type=Path, default=ROOT / "build")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    add("--rounds", type=int, default=20, help="timings for each median")
    add("--calls", type=int, default=20, help="calls in each timing of work on the device")
    add("--shrink", type=int, default=1, help="divide the sizes, to try the cases quickly")
    add("--note", default="", help="a sentence about this run, for the page")
    add("--json", type=Path, metavar="FILE", help="store the results, beside any that it holds")
    add("--publish", metavar="NAME", help="the same in bench/results, and rewrite page and chart")
    arguments = parser.parse_args()

    known = (CPU_CASES if arguments.device == "cpu" else GPU_CASES) | CASES
    chosen: dict[str, tuple[str, ...]] = {}
    for case in arguments.cases or known:
        found = {name: call for name, call in known.items() if case in (name, name.split(":")[0])}
        if not found:
            parser.error(f"{case} is not one of {', '.join(known)}")
        chosen |= found
    arguments.are_named = bool(arguments.cases)
    arguments.cases = chosen
    if arguments.publish:
        arguments.json = publish.RESULTS / f"{arguments.publish}.json"
    return arguments


def describe_machine(settings: Settings) -> dict[str, Any]:
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    devices = json.loads(output_of(settings.program(), "devices", "--json"))["devices"]
    wanted = "gpu:0" if settings.device == "gpu" else settings.device
    device = next((device for device in devices if device["id"] == wanted), None)
    if device is None:
        sys.exit(f"there is no device {settings.device}")
    return {
        "version": output_of(settings.program(), "--version").strip(),
        "gpu": f"{device['name']}, {device['driver']}" if settings.on_gpu else "",
        "processor": processors[0] if processors else platform.machine(),
        "instructions": devices[0]["name"],
        "threads": settings.threads,
    }


def results_of(settings: Settings, name: str, function: str, *words: str) -> dict[str, Result]:
    module, attribute = function.split(".")
    found = getattr(importlib.import_module(module), attribute)(settings, *words)
    return found if isinstance(found, dict) else {name: found}


def run_cases(settings: Settings, arguments: argparse.Namespace) -> bool:
    run: dict[str, Any] = {"machine": describe_machine(settings), "commands": [], "cases": {}}
    print(*filter(None, run["machine"].values()), sep="\n", flush=True)
    if arguments.json and arguments.json.exists() and arguments.are_named:
        earlier = json.loads(arguments.json.read_text())
        if earlier["machine"] != run["machine"]:
            sys.exit(f"{arguments.json} is from another machine or version: {earlier['machine']}")
        run = earlier
    run["commands"].append(shlex.join(["python3", "bench/compare.py", *sys.argv[1:]]))
    run["note"] = arguments.note or run.get("note", "")

    all_ran = True
    for name, call in arguments.cases.items():
        try:
            results = results_of(settings, name, *call)
        except (CaseError, ImportError, OSError) as error:
            print(f"{name}: {error}", file=sys.stderr, flush=True)
            all_ran = False
            continue
        for key, result in results.items():
            run["cases"][key] = record_of(result)
            print(table_row(key, run["cases"][key]), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(run, indent=1, ensure_ascii=False) + "\n")
    return all_ran


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        given: dict[str, Any] = vars(arguments) | {"scratch": Path(scratch)}
        fields = dataclasses.fields(Settings)
        all_ran = run_cases(Settings(**{item.name: given[item.name] for item in fields}), arguments)
    if arguments.publish:
        publish.write_all()
    return 0 if all_ran else 1


if __name__ == "__main__":
    sys.exit(main())
