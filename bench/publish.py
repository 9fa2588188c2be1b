"""Writes docs/benchmarks.md and docs/speed.svg from the runs in bench/results."""

import json
import statistics
from pathlib import Path
from typing import Any, TypeAlias

from chart import Bar, draw_chart
from records import HEADING, Record, speed_of, speed_text, table_row

Run: TypeAlias = dict[str, Any]

RESULTS = Path(__file__).resolve().parent / "results"
DOCS = RESULTS.parent.parent / "docs"

# The cases of the chart, in the order of the page. Any others follow them there.
TITLES = {
    "speech": "Speech",
    "detect": "OCR detection",
    "recognize": "OCR recognition",
    "hub": "Six hub models",
    "minilm": "MiniLM",
    "lm_generate": "LLM generation",
    "lm_prompt": "LLM prompts",
    "generate": "GPT-2 generation",
    "train": "GPT training",
    "fft": "FFT",
    "encode": "Compression",
    "decode": "Decompression",
    "conv1d": "1-D convolution",
    "matmul": "Matmul",
    "matmul_f16": "Matmul in f16",
    "models_f16": "Five models in f16",
    "train_f16": "Training in f16",
}
# A mean leaves out these, which are in another precision than their peer or their group.
APART = ("fft:double", "speech:kokoro_int8")

OPENING = """# Benchmarks

`bench/compare.py` writes this page; [Performance](performance.md) has the method. A time is a
median, with half the range between its quartiles. Speed is the peer's time over Shoal's, so above 1
Shoal is the faster.
"""


def groups_of(run: Run) -> dict[str, dict[str, Record]]:
    groups: dict[str, dict[str, Record]] = {name: {} for name in TITLES}
    for name, record in run["cases"].items():
        groups.setdefault(name.split(":")[0], {})[name] = record
    return {name: group for name, group in groups.items() if group}


def speeds_of(group: dict[str, Record]) -> list[float]:
    return [s for name, record in group.items() if name not in APART and (s := speed_of(record))]


def title_of(run: Run) -> str:
    machine = run["machine"]
    processor = f"{machine['processor']}, {machine['instructions']}, {machine['threads']} threads"
    return machine["gpu"].split(",")[0] or processor


def section(run: Run) -> str:
    machine = run["machine"]
    versions = {k: v for record in run["cases"].values() for k, v in record["versions"].items()}
    facts = [
        machine["gpu"],
        f"{machine['processor']}, {machine['instructions']}, {machine['threads']} threads",
        ", ".join([machine["version"], *(f"{k} {v}" for k, v in sorted(versions.items()))]),
        run["note"],
    ]
    lines = [f"## {title_of(run)}", "", *(f"- {fact}" for fact in facts if fact), ""]
    lines += ["```sh", *run["commands"], "```", "", HEADING]
    for name, group in groups_of(run).items():
        lines += [table_row(*case) for case in group.items()]
        if name in TITLES and len(speeds := speeds_of(group)) > 1:
            mean = speed_text(statistics.geometric_mean(speeds))
            lines.append(f"| **{name}** | geometric mean of {len(speeds)} | | | | **{mean}** | |")
    return "\n".join(lines) + "\n"


def bars_of(run: Run) -> list[Bar]:
    bars = []
    for name, group in groups_of(run).items():
        if name in TITLES and (speeds := speeds_of(group)):
            peer = next(iter(group.values()))["peer"]
            mean = statistics.geometric_mean(speeds)
            bars.append(Bar(TITLES[name], peer, mean, min(speeds), max(speeds)))
    return bars


def pages() -> dict[Path, str]:
    runs = [json.loads(file.read_text()) for file in sorted(RESULTS.glob("*.json"))]
    runs.sort(key=lambda run: not run["machine"]["gpu"])
    return {
        DOCS / "benchmarks.md": "\n".join([OPENING, *map(section, runs)]),
        DOCS / "speed.svg": draw_chart({title_of(run): bars_of(run) for run in runs}),
    }


def write_all() -> None:
    for path, text in pages().items():
        path.write_text(text)


if __name__ == "__main__":
    write_all()
