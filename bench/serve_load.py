"""Eight clients use `shoal serve` at once, on loopback, while its memory is watched.

Speech must equal that of `shoal say` byte for byte, and OCR must give the text that was drawn. Any
other answer must be a clear 429 or 503. Exits with 1 otherwise, or if memory grows.
"""

import argparse
import io
import json
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
CLIENTS = 8
MOST_GROWTH = 0.1


@dataclass
class Case:
    kind: str
    path: str
    body: bytes
    expected: bytes


def speech_case(say: list[str], text: str) -> Case:
    options = ["--format", "pcm", "--sample-rate", "24000", "-o", "-"]
    body = json.dumps({"model": "tts-1", "input": text, "response_format": "pcm"}).encode()
    expected = subprocess.check_output([*say, text, *options])
    return Case("speech", "/v1/audio/speech", body, expected)


def ocr_case(number: int) -> Case:
    text = f"Parcel {1000 + 37 * number} has arrived"
    image = Image.new("RGB", (420 + 40 * number, 100 + 30 * number), "white")
    ImageDraw.Draw(image).text((30, 30), text, "black", ImageFont.truetype(FONT, 26))
    file = io.BytesIO()
    image.save(file, "PDF" if number % 3 == 2 else "PNG", resolution=300)
    return Case("ocr", "/v1/ocr?format=text", file.getvalue(), f"{text}\n".encode())


def ask(port: int, case: Case, leave: bool = False) -> str:
    connection = HTTPConnection("127.0.0.1", port, timeout=300)
    try:
        connection.request("POST", case.path, case.body)
        if leave:
            time.sleep(0.05)
            return f"{case.kind} left"
        response = connection.getresponse()
        body = response.read()
    finally:
        connection.close()
    if response.status in (429, 503):
        right = response.headers["Retry-After"] and json.loads(body)["error"]["message"]
    else:
        right = response.status == 200 and body == case.expected
    return f"{case.kind} {response.status}" + ("" if right else " wrong")


def client(port: int, cases: list[Case], deadline: float, seed: int) -> list[str]:
    chance = random.Random(seed)
    answers = []
    while time.monotonic() < deadline:
        answers.append(ask(port, chance.choice(cases), leave=chance.random() < 0.05))
        if not answers[-1].endswith("200"):
            time.sleep(0.2)
    return answers


def resident_mb(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 // 10**6


def measure(process: int, port: int, cases: list[Case], seconds: int) -> bool:
    # Each case alone first, so that the memory which it needs is not counted as growth.
    alone = [ask(port, case) for case in cases]
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, port, cases, deadline, seed) for seed in range(CLIENTS)]
        memory = []
        for _ in range(8):
            time.sleep(seconds / 8)
            memory.append(resident_mb(process))
        answers = Counter(alone + [answer for each in clients for answer in each.result()])
    growth = max(memory[4:]) / max(memory[:4]) - 1
    report = {"answers": dict(sorted(answers.items())), "resident_mb": memory}
    print(json.dumps(report | {"growth": round(growth, 3)}))
    return growth < MOST_GROWTH and not any("wrong" in answer for answer in answers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoal", default=str(ROOT / "build" / "bin" / "shoal"))
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--model", default="en_US-ljspeech-medium")
    parser.add_argument("--ocr-model", default="ppocr-v6-small")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    shared = ["--model", options.model, "--device", options.device]
    count = min(2 + options.seconds // 12, 12)
    sentences = (ROOT / "bench" / "speech_sentences.txt").read_text().splitlines()[:count]
    cases = [speech_case([options.shoal, "say", *shared], text) for text in sentences]
    cases += [ocr_case(number) for number in range(count)]

    # The queue is short, so that some clients are turned away.
    command = [options.shoal, "serve", *shared, "--ocr-model", options.ocr_model]
    command += ["--port", "0", "--queue", "3"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        while "serving on" not in (line := server.stderr.readline()):
            if not line:
                return 1
            print(line, end="", file=sys.stderr)
        try:
            passed = measure(server.pid, int(line.rsplit(":", 1)[1]), cases, options.seconds)
        finally:
            server.terminate()
            print(server.communicate()[1], end="", file=sys.stderr)
    return 0 if passed and server.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
