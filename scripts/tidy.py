"""Runs clang-tidy on every unit of a build, except those that passed as they are now.

Usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"  # the first to pass over system headers, which more than halves its time


def fingerprint(entry: dict[str, str], settings: bytes) -> str:
    """Covers all that clang-tidy reads, but not where the checkout lies."""
    command = shlex.split(entry["command"])
    command[command.index("-o") + 1] = "-"
    # Comments are kept for the sake of NOLINT.
    source = subprocess.check_output([*command, "-E", "-C", "-P"], cwd=entry["directory"])
    everything = settings + entry["command"].encode() + source
    return hashlib.sha256(everything.replace(bytes(ROOT), b"")).hexdigest()


def is_ours(file: Path, build: Path) -> bool:
    """The build folder holds our sources' batches, and fetched code."""
    return file.parent.name == "Unity" or not file.is_relative_to(build)


def main(build: Path, cache: Path) -> int:
    settings = subprocess.check_output([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if is_ours(Path(entry["file"]), build)]
    cache.mkdir(parents=True, exist_ok=True)

    def passes(entry: dict[str, str]) -> bool:
        record = cache / fingerprint(entry, settings)
        if record.exists():
            return True
        command = [TIDY, "--quiet", "-p", str(build), entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            record.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(passes, entries))
    print(f"clang-tidy: {clean} of {len(entries)} units are clean")
    return 0 if clean == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
