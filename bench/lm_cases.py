"""Language models against llama.cpp, on the same GGUF file. bench/lm_accuracy.py checks results."""

import json
import sys
from pathlib import Path
from typing import Any

from harness import Notes, Result, Settings, output_of, pooled
from lm_files import gguf_file, llama_program

ON_CPU = [f"{model}_{kind}" for model in ("smollm2", "1b") for kind in ("Q8_0", "Q4_0")]
ON_GPU = [f"{model}_{kind}" for model in ("1b", "8b") for kind in ("Q4_0", "Q4_K", "F16")]
TITLES = {
    "smollm2": "SmolLM2 135M",
    "1b": "Llama 1B's shape, seeded",
    "8b": "Llama 8B's shape, seeded",
}
PROMPT, TOKENS, LONG_CONTEXT, CHATS = 512, 128, 4096, 8
# From a small parent, since a child's peak starts at its parent's.
WITH_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def file_of(settings: Settings, name: str) -> tuple[Path, str]:
    model, kind = name.split("_", 1)
    return gguf_file(settings, model, kind), f"{TITLES[model]}, {kind}"


def rounds_of(settings: Settings, tokens: int) -> int:
    """After a model has loaded, a GPU is up to four times slower for the first few prompts."""
    return 1 if not settings.on_gpu else 5 if tokens else 60


def run_shoal(settings: Settings, file: Path, prompt: int, tokens: int, chats: int = 1) -> Any:
    rounds = rounds_of(settings, tokens)
    words = [settings.device, settings.threads, file, prompt, tokens, chats, rounds]
    return json.loads(output_of(settings.program("shoal_lm_bench"), *words))


def run_peer(settings: Settings, file: Path, prompt: int, tokens: int) -> Any:
    """On a CPU it reads its file as Shoal does. A mapped one would count twice once repacked."""
    work = ["-p", 0, "-n", tokens, "-d", prompt] if tokens else ["-p", prompt, "-n", 0]
    words = [llama_program(settings, "llama-bench"), "-m", file, "-t", settings.threads, *work]
    words += ["-ngl", 99 if settings.on_gpu else 0, "-r", rounds_of(settings, tokens)]
    # Its programs for chat turn flash attention on by themselves, but some builds of this do not.
    words += ["-fa", 1] if settings.on_gpu else ["--load-mode", "none"]
    words += ["-o", "json"]
    answer, _, kibibytes = output_of(sys.executable, "-c", WITH_PEAK, *words).rpartition("]")
    return json.loads(answer + "]")[0] | {"peak_bytes": 1024 * int(kibibytes)}


def against_peer(settings: Settings, name: str, work: str, prompt: int, tokens: int) -> Result:
    file, title = file_of(settings, name)
    prompt, tokens = prompt // settings.shrink, tokens and max(tokens // settings.shrink, 4)

    def turn() -> Result:
        ours, theirs = (run(settings, file, prompt, tokens) for run in (run_shoal, run_peer))
        notes: Notes = {}
        if not settings.on_gpu:
            notes = {"MB": ours["peak_bytes"] / 1e6, "MB for the peer": theirs["peak_bytes"] / 1e6}
        peer_ms = [1e3 / rate for rate in theirs["samples_ts"]]
        return Result(f"{work}: {title}", "llama.cpp", ours["token_ms"], peer_ms, 0, notes)

    return pooled([turn() for _ in range(settings.turns)])


def prompt(settings: Settings, name: str) -> Result:
    return against_peer(settings, name, f"a token of a prompt of {PROMPT}", PROMPT, 0)


def generate(settings: Settings, name: str) -> Result:
    return against_peer(settings, name, f"a new token, of {TOKENS}", 0, TOKENS)


def generate_late(settings: Settings, name: str) -> Result:
    return against_peer(settings, name, f"a new token after {LONG_CONTEXT}", LONG_CONTEXT, TOKENS)


def chats(settings: Settings, name: str) -> Result:
    file, title = file_of(settings, name)
    together, alone = (run_shoal(settings, file, 0, TOKENS, count) for count in (CHATS, 1))
    work = f"a new token of {CHATS} chats at once: {title}"
    return Result(work, "Shoal with one chat", together["token_ms"], alone["token_ms"], 0)
