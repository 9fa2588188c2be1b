"""Whether ten times the input costs ten times the time, for each job on the CPU.

A job runs on a tiny input, then on sizes N and 10 N. The first run's time is the start-up, and is
taken off the others. Times are the CPU time of one thread, so other work disturbs them little.
"""

import argparse
import json
import random
import resource
import tempfile
import wave
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from harness import output_of
from onnx import TensorProto, helper
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
WORDS = (ROOT / "bench" / "speech_sentences.txt").read_text().split()
PLAIN_WORDS = [word.lower() for word in WORDS if word.isalpha()]
TINY_GPT = ["--layers", 1, "--heads", 1, "--width", 8, "--block", 8, "--batch", 1, "--steps", 1]


def prose(words: int) -> str:
    """Sentences of twelve words."""
    chosen = random.Random(0).choices(PLAIN_WORDS, k=words)
    return " ".join(" ".join(chosen[at : at + 12]).capitalize() + "." for at in range(0, words, 12))


def letters(count: int) -> str:
    return "".join(random.Random(0).choices(PLAIN_WORDS, k=count))[:count]


def field(cells: int) -> np.ndarray:
    """Smooth, with a little noise, in planes of 64 x 64."""
    z, y, x = np.ogrid[: max(cells // 4096, 1), :64, :64]
    waves = np.sin(z / 9 + y / 7) * np.cos(x / 11 - z / 23)
    return (waves + np.random.default_rng(0).normal(0, 0.01, waves.shape)).astype(np.float32)


def declared(name: str, kind: int = TensorProto.FLOAT) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, None)


class Inputs:
    """Each public method writes an input of some size, and returns the arguments that run it."""

    def __init__(self, shoal: Path, folder: Path, ocr_model: str) -> None:
        self.shoal = shoal
        self.folder = folder
        self.ocr_model = ocr_model

    def _text(self, text: str, name: str = "in.txt") -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def _array(self, array: np.ndarray) -> Path:
        np.save(self.folder / "in.npy", array)
        return self.folder / "in.npy"

    def _say(self, text: str) -> list[object]:
        return ["say", "-f", self._text(text), "-o", self.folder / "out.wav"]

    def say(self, words: int) -> list[object]:
        return self._say(prose(words))

    def say_unpunctuated(self, words: int) -> list[object]:
        return self._say(prose(words).replace(".", "").lower())

    def ocr(self, lines: int) -> list[object]:
        """One page, which grows downwards."""
        page = Image.new("L", (900, 40 * lines + 40), "white")
        for line, text in enumerate(prose(12 * lines).split(". ")):
            ImageDraw.Draw(page).text((20, 20 + 40 * line), text, font=ImageFont.load_default(20))
        page.save(self.folder / "in.png")
        return ["ocr", "--model", self.ocr_model, self.folder / "in.png"]

    def infer_batch(self, rows: int) -> list[object]:
        names = ["input_ids", "attention_mask", "token_type_ids"]
        ids = np.ones((rows, 64), np.int64)
        np.savez(self.folder / "in.npz", allow_pickle=False, **dict.fromkeys(names, ids))
        return ["infer", "minilm", "-i", self.folder / "in.npz", "-o", self.folder / "out.npz"]

    def _infer(self, nodes: list[onnx.NodeProto], output: str) -> list[object]:
        graph = helper.make_graph(nodes, "scaling", [declared("x0")], [declared(output)])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)])
        onnx.save(model, self.folder / "in.onnx")
        given = self._array(np.ones((4, 4), np.float32))
        return ["infer", self.folder / "in.onnx", "-i", f"x0={given}"]

    def infer_nodes(self, count: int) -> list[object]:
        kinds = ["Sin", "Transpose", "Softmax", "Neg"]
        nodes = [helper.make_node(kinds[i % 4], [f"x{i}"], [f"x{i + 1}"]) for i in range(count)]
        return self._infer(nodes, f"x{count}")

    def infer_rounds(self, rounds: int) -> list[object]:
        """A loop that appends to a list, as PyTorch exports one."""
        node = helper.make_node
        counters = [declared("round", TensorProto.INT64), declared("go", TensorProto.BOOL)]
        body = helper.make_graph(
            [node("Sin", ["x0"], ["item"]), node("SequenceInsert", ["list", "item"], ["longer"])],
            "body",
            [*counters, onnx.ValueInfoProto(name="list")],
            [counters[1], onnx.ValueInfoProto(name="longer")],
        )
        nodes = [
            node("Constant", [], ["rounds"], value_int=rounds),
            node("SequenceEmpty", [], ["empty"]),
            node("Loop", ["rounds", "", "empty"], ["all"], body=body),
            node("ConcatFromSequence", ["all"], ["y"], axis=0),
        ]
        return self._infer(nodes, "y")

    def fft(self, points: int) -> list[object]:
        signal = np.random.default_rng(0).standard_normal(points, np.float32)
        return ["fft", self._array(signal), "-o", "/dev/null"]

    def spectrogram(self, seconds: int) -> list[object]:
        samples = np.random.default_rng(0).integers(-9000, 9000, 16_000 * seconds, np.int16)
        with wave.open(str(self.folder / "in.wav"), "wb") as sound:
            sound.setparams((1, 2, 16_000, 0, "NONE", ""))
            sound.writeframes(samples.tobytes())
        return ["spectrogram", self.folder / "in.wav", "-o", self.folder / "out.png"]

    def compress(self, cells: int) -> list[object]:
        return ["compress", self._array(field(cells)), "--rel", 1e-3, "-o", self.folder / "in.shz"]

    def decompress(self, cells: int) -> list[object]:
        output_of(self.shoal, *self.compress(cells), "--device", "cpu")
        return ["decompress", self.folder / "in.shz", "-o", "/dev/null"]

    def _train(self, data: Path, size: int) -> list[object]:
        """One step of a tiny model, so that the time is that of reading and tokenising."""
        run = tempfile.mkdtemp(dir=self.folder)
        held_out = ["--validation", min(0.5, 100 / size)]
        return ["train", data, "-o", run, "--tokenizer", "bpe", *TINY_GPT, *held_out]

    def train(self, words: int) -> list[object]:
        return self._train(self._text(prose(words)), words)

    def train_unspaced(self, count: int) -> list[object]:
        return self._train(self._text(letters(count)), count)

    def train_chats(self, chats: int) -> list[object]:
        lines = [
            json.dumps({"messages": [{"role": r, "content": text} for r in ("user", "assistant")]})
            for text in prose(12 * chats).split(". ")
        ]
        return self._train(self._text("\n".join(lines), "in.jsonl"), 10 * chats)

    def generate(self, tokens: int) -> list[object]:
        return ["generate", "gpt2", "--prompt", "The", "--ignore-end", "--tokens", tokens]


@dataclass(frozen=True)
class Case:
    arguments: Callable[[Inputs, int], list[object]]
    unit: str
    size: int
    tiny_size: int = 1


CASES = [
    Case(Inputs.say, "words", 36),
    Case(Inputs.say_unpunctuated, "words", 48),
    Case(Inputs.ocr, "lines", 8),
    Case(Inputs.infer_batch, "rows of 64 tokens", 16),
    Case(Inputs.infer_nodes, "nodes", 20_000),
    Case(Inputs.infer_rounds, "rounds", 10_000),
    Case(Inputs.fft, "points", 10_000_000),
    Case(Inputs.spectrogram, "seconds", 1000),
    Case(Inputs.compress, "cells", 1 << 23),
    Case(Inputs.decompress, "cells", 1 << 23),
    Case(Inputs.train, "words", 1_000_000, 100),
    Case(Inputs.train_unspaced, "letters", 400_000, 400),
    Case(Inputs.train_chats, "chats", 20_000, 10),
    Case(Inputs.generate, "tokens", 30),
]


def children_seconds() -> np.ndarray:
    """In all, and outside the operating system."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([usage.ru_utime + usage.ru_stime, usage.ru_utime])


def seconds_of(case: Case, inputs: Inputs, size: int) -> np.ndarray:
    """The least of a few runs, if they are short."""
    times: list[np.ndarray] = []
    while len(times) < 3 and sum(time[0] for time in times) < 2:
        arguments = case.arguments(inputs, size)
        before = children_seconds()
        output_of(inputs.shoal, *arguments, "--device", "cpu", "--threads", 1)
        times.append(children_seconds() - before)
    return np.min(times, axis=0)


def measure(case: Case, inputs: Inputs) -> list[str]:
    seconds_of(case, inputs, case.tiny_size)  # so that the model's files are in memory
    start_up = seconds_of(case, inputs, case.tiny_size)
    small = seconds_of(case, inputs, case.size) - start_up
    large = seconds_of(case, inputs, 10 * case.size) - start_up
    times = [f"{seconds[0]:.2f}" for seconds in (start_up, small, large)]
    ratios = [f"{ratio:.1f}" for ratio in large / small]
    return [case.arguments.__name__, f"{case.size:,} {case.unit}", *times, *ratios]


def main() -> None:
    cases = {case.arguments.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases), metavar="CASE")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--ocr-model", default="ppocr-v6-small", help="a name or a folder")
    options = parser.parse_args()
    print("| case | N | start-up, s | N, s | 10 N, s | ratio | in user time |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(options.build / "bin" / "shoal", Path(folder), options.ocr_model)
        for name in options.only:
            print("|", " | ".join(measure(cases[name], inputs)), "|", flush=True)


if __name__ == "__main__":
    main()
