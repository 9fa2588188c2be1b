"""From the launch of `shoal` to its first result, with the model on disk."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable

import numpy as np
from harness import CaseError, Result, Settings, output_of
from model_files import from_hub, ocr_folder
from PIL import Image, ImageDraw, ImageFont

SENTENCE = "The harbour was quiet when the first boats came in."
LINES = 12
LAUNCHES = 5


def launch(settings: Settings, words: list[object], cache: str) -> subprocess.Popen[bytes]:
    """NVIDIA's and Mesa's drivers both keep their shaders in the folder `cache`."""
    shared = ["--device", settings.device, "--threads", settings.threads]
    command = list(map(str, [settings.program(), *words, *shared]))
    variables = os.environ | {"XDG_CACHE_HOME": cache}
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=variables)


def launches(
    settings: Settings, work: str, words: list[object], check: Callable[[bytes], bool], cache: str
) -> Result:
    def wait_ms() -> float:
        start = time.perf_counter()
        with launch(settings, words, cache) as run:
            assert run.stdout
            opening = run.stdout.read(1)
            waited = (time.perf_counter() - start) * 1e3
            output = opening + run.stdout.read()
        if run.returncode != 0 or not check(output):
            raise CaseError(f"{work} gave a wrong result, or ended with status {run.returncode}")
        return waited

    first, *later = (wait_ms() for _ in range(1 + LAUNCHES))
    notes = {"ms with no shaders cached": first} if settings.on_gpu else {}
    return Result(work, "", later, [], 0, notes)


def ocr(settings: Settings, cache: str) -> Result:
    page = Image.new("RGB", (960, 64 * LINES), "white")
    text = "\n".join([SENTENCE] * LINES)
    ImageDraw.Draw(page).text((40, 40), text, "black", ImageFont.load_default(32), spacing=24)
    page.save(file := settings.scratch / "page.png")
    words = ["ocr", "--model", ocr_folder(settings, "v6"), file]
    work = f"PP-OCRv6 small, a page of {LINES} lines"
    result = launches(settings, work, words, lambda read: read.decode().strip() == text, cache)
    if not settings.on_gpu:  # on a GPU, the start's noise would hide it
        one, nine = (settings.report_of(*words, *[file] * more)["read_ms"] for more in (0, 8))
        result.notes["ms when warm"] = (nine - one) / 8
    return result


def speech(settings: Settings, name: str, cache: str) -> Result:
    model = from_hub(settings, name)
    words = ["say", SENTENCE, "--model", model, "--format", "pcm"]

    def has_sound(samples: bytes) -> bool:
        return len(samples) > 20_000 and bool(np.frombuffer(samples, np.int16).any())

    def after_opening_ms() -> float:
        with launch(settings, [*words, "-o", settings.scratch / "a.pcm", "--json"], cache) as run:
            report, _ = run.communicate()
        if run.returncode != 0:
            raise CaseError(f"{work} ended with status {run.returncode}")
        return float(json.loads(report)["open_to_audio_ms"])

    work = f"{name.title()}, one sentence"
    result = launches(settings, work, [*words, "-o", "-"], has_sound, cache)
    if settings.on_gpu:
        times = [after_opening_ms() for _ in range(LAUNCHES)]
        result.notes["ms after the device opened"] = statistics.median(times)
    else:
        driver = settings.program("shoal_first_audio")
        waits = output_of(driver, model, settings.device, given=f"{SENTENCE}\n" * 6).split()
        result.notes["ms when warm"] = statistics.median(map(float, waits[1:]))
    return result


def cold(settings: Settings, name: str) -> Result:
    with tempfile.TemporaryDirectory(dir=settings.scratch) as cache:
        return ocr(settings, cache) if name == "ocr" else speech(settings, name, cache)
