"""Times Shoal and a peer in one run: f32, warm, medians, each result checked before it is timed.

The kernel cases need PyTorch with CUDA. The model cases need onnxruntime, and on a GPU also
onnxruntime-ep-webgpu. The speech cases need onnx and espeak-ng too, and run each model of --speech.
The training cases need PyTorch, and generate_gpu transformers. fft_gpu needs PyTorch with CUDA and
fft_cpu needs SciPy; each stands for all its shapes, and fft_gpu:1009 for one. So it is with
matmul, hub_gpu and hub_cpu. A speed above 1 means
that Shoal is the faster.
"""

import argparse
import dataclasses
import importlib
import json
import os
import platform
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from fft_cases import TRANSFORMS
from harness import CaseError, Result, Settings, output_of
from hub_models import RECIPES
from matmul_shapes import SHAPES

# Each case is a function in a module that is imported only if it is needed.
CASES = {
    "matmul": "kernel_cases",
    "conv1d": "kernel_cases",
    "matvec": "kernel_cases",
    "chain": "kernel_cases",
    "detect_gpu": "model_cases",
    "detect_cpu": "model_cases",
    "minilm_cpu": "model_cases",
    "hub_gpu": "model_cases",
    "hub_cpu": "model_cases",
    "speech_gpu": "speech_cases",
    "speech_cpu": "speech_cases",
    "train_gpu": "gpt_cases",
    "train_cpu": "gpt_cases",
    "generate_gpu": "gpt_cases",
    "fft_gpu": "fft_cases",
    "fft_cpu": "fft_cases",
}
# These cases take the name of a variant, which follows a colon.
VARIANTS = {
    f"{family}_{device}": [f"{family}_{device}:{variant}" for variant in variants]
    for family, variants in (("fft", list(TRANSFORMS)), ("hub", list(RECIPES)))
    for device in ("gpu", "cpu")
} | {"matmul": [f"matmul:{name}" for name in SHAPES]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; by default, all")
    add("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    add("--detector", type=Path, help="PP-OCRv4's detection model")
    add("--minilm", type=Path, help="the ONNX file of all-MiniLM-L6-v2")
    add("--exports", type=Path, help="the folder that export_models.py wrote")
    add("--speech", type=Path, nargs="+", default=[], help="ONNX files of Kokoro or Piper voices")
    add("--text", type=Path, help="a text of about a megabyte to train on")
    add("--gpt2", type=Path, help="the folder of GPT-2")
    add("--gpu", default="gpu", help="Shoal's name for the GPU, such as gpu:1")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    add("--rounds", type=int, default=30, help="timings for each median")
    add("--calls", type=int, default=20, help="calls in each timing of work on the device")
    add("--shrink", type=int, default=1, help="divide the sizes, to try the cases quickly")
    add("--json", type=Path, metavar="FILE", help="also store the results")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES).union(*VARIANTS.values()):
        parser.error(f"unknown cases: {', '.join(sorted(unknown))}")
    return arguments


def describe_machine(build: Path) -> dict[str, str]:
    shoal = build / "bin" / "shoal"
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "version": output_of(shoal, "--version").strip(),
        "system": platform.platform(),
        "processor": processors[0] if processors else platform.machine(),
        "devices": output_of(shoal, "devices").strip(),
    }


def describe_result(name: str, result: Result) -> str:
    notes = ", ".join(
        f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}"
        for key, value in result.notes.items()
    )
    return (
        f"\n{name}: {result.work}\n"
        f"  Shoal {result.shoal_ms:.3f} ms; {result.peer} {result.peer_ms:.3f} ms; "
        f"speed {result.peer_ms / result.shoal_ms:.2f}; error {result.error:.1e}\n  {notes}"
    )


def print_means(results: dict[str, Any]) -> None:
    """Over the single-precision variants, for each case that ran all of them."""
    for case, variants in VARIANTS.items():
        names = [name for name in variants if not name.endswith(":double")]
        if results.keys() >= set(names):
            speeds = [results[name]["peer_ms"] / results[name]["shoal_ms"] for name in names]
            print(
                f"\n{case}, {len(names)} in single precision: geometric mean speed "
                f"{statistics.geometric_mean(speeds):.2f}, lowest {min(speeds):.2f}"
            )


def main() -> int:
    arguments = parse_arguments()
    machine = describe_machine(arguments.build)
    print(*machine.values(), sep="\n", flush=True)
    variants = VARIANTS | {
        case: [f"{case}:{index}" for index in range(len(arguments.speech))]
        for case in ("speech_gpu", "speech_cpu")
    }
    names = [name for case in arguments.cases or CASES for name in variants.get(case, [case])]
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch:
        given: dict[str, Any] = vars(arguments) | {"scratch": Path(scratch)}
        settings = Settings(
            **{item.name: given[item.name] for item in dataclasses.fields(Settings)}
        )
        for name in names:
            case, *variant = name.split(":")
            try:
                result = getattr(importlib.import_module(CASES[case]), case)(settings, *variant)
            except (CaseError, ImportError) as error:
                print(f"\n{name}: {error}", file=sys.stderr)
                continue
            results[name] = dataclasses.asdict(result)
            print(describe_result(name, result), flush=True)
    print_means(results)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine, "cases": results}, indent=2))
    return 0 if results.keys() == set(names) else 1


if __name__ == "__main__":
    sys.exit(main())
