"""Measures OCR on real pages, beside Tesseract, RapidOCR and OCRmyPDF.

accuracy  Wrong characters and words found. Each image needs its text beside it, as NAME.txt.
speed     Pages a second for the whole job, from a program's start to its end.
memory    Shoal's resident memory as it reads 1,000 images of different sizes.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

RAPIDOCR = """
import sys
from rapidocr import RapidOCR
threads = {"EngineConfig.onnxruntime.intra_op_num_threads": int(sys.argv[1])}
engine = RapidOCR(params=threads | {"Global.log_level": "error"})
for file in sys.argv[2:]:
    print(*(engine(file).txts or []), sep="\\n")
"""


def run(*words: object) -> str:
    # Tesseract's own threads only slow it, and OCRmyPDF turns them off too.
    variables = os.environ | {"OMP_THREAD_LIMIT": "1"}
    command = list(map(str, words))
    return subprocess.run(command, capture_output=True, text=True, check=True, env=variables).stdout


def shoal(options: argparse.Namespace) -> list[object]:
    settings = ["--model", options.model, "--device", "cpu", "--threads", options.threads]
    return [options.shoal, "ocr", *settings]


def normalised(text: str) -> str:
    """With plain quotes and dashes, single spaces, and no hyphens at the ends of lines."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("‘’“”–—−", "''\"\"---"))
    return " ".join(re.sub(r"-\n\s*", "", text).split())


def edit_distance(found: str, truth: str) -> int:
    wanted = np.array([ord(character) for character in truth])
    steps = np.arange(len(truth) + 1)
    row = steps
    for character in found:
        kept = np.minimum(row[1:] + 1, row[:-1] + (wanted != ord(character)))
        row = np.minimum.accumulate(np.append(row[0] + 1, kept) - steps) + steps
    return int(row[-1])


def accuracy(options: argparse.Namespace) -> None:
    counts = []
    print("page, characters, then wrong characters and words found: Shoal, Tesseract")
    for file in options.files:
        truth = file.with_suffix(".txt").read_text(errors="replace")
        words = Counter(truth.upper().split())
        texts = [run(*shoal(options), file), run("tesseract", file, "-")]
        wrong = [edit_distance(normalised(text), normalised(truth)) for text in texts]
        found = [(Counter(text.upper().split()) & words).total() for text in texts]
        counts.append([len(normalised(truth)), *wrong, words.total(), *found])
        print_rates(file.name, counts[-1])
    print_rates("all", np.sum(counts, axis=0).tolist())


def print_rates(name: str, counts: list[int]) -> None:
    rates = [count / counts[0] for count in counts[1:3]] + [n / counts[3] for n in counts[4:]]
    print(f"{name:24} {counts[0]:7}", *(f"{rate:7.2%}" for rate in rates), flush=True)


def speed(options: argparse.Namespace) -> None:
    files, threads = options.files, options.threads
    with tempfile.TemporaryDirectory() as folder:
        scans, output = Path(folder, "scans.pdf"), Path(folder, "out.pdf")
        run("img2pdf", "--imgsize", "300dpi", *files, "-o", scans)
        jobs = {
            "Shoal, images to text": [*shoal(options), *files],
            "RapidOCR, images to text": [sys.executable, "-c", RAPIDOCR, threads, *files],
            "Shoal, PDF to PDF": [*shoal(options), scans, "-o", output],
            "OCRmyPDF, PDF to PDF": ["ocrmypdf", "-j", threads, "--output-type=pdf", scans, output],
        }
        for name, words in jobs.items():
            start, used = time.perf_counter(), processor_seconds()
            run(*words)
            rate = len(files) / (time.perf_counter() - start)
            cost = (processor_seconds() - used) / len(files)
            print(f"{name:26} {rate:6.3f} pages/s {cost:6.2f} CPU s/page", flush=True)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory(options: argparse.Namespace) -> None:
    random = np.random.default_rng(0)
    images = [Image.open(file).convert("RGB") for file in options.files]
    with tempfile.TemporaryDirectory() as folder:
        parts = [Path(folder, f"{number}.jpg") for number in range(1000)]
        for number, part in enumerate(parts):
            image = images[number % len(images)]
            size = np.minimum(random.integers([200, 60], [600, 200]), image.size)
            corner = random.integers(0, image.size - size, endpoint=True)
            image.crop((*corner, *corner + size)).save(part)
        command = list(map(str, [*shoal(options), "--format", "json", *parts]))
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
            assert job.stdout
            for done, _ in enumerate(job.stdout):
                if done % 100 == 10 or done == 990:
                    status = Path(f"/proc/{job.pid}/status").read_text()
                    sizes = re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status)
                    peak, now = (int(size) * 1024 / 1e6 for size in sizes)
                    print(f"{done:4} images: {now:.0f} MB, peak {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (accuracy, speed, memory)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("files", type=Path, nargs="+", metavar="IMAGE")
    parser.add_argument("--shoal", default="build/bin/shoal")
    parser.add_argument("--model", default="ppocr-v6-small", help="a name or a folder")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
