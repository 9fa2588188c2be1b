"""Each job on aarch64 under QEMU, against this machine's build. scripts/test-arm runs these."""

import os
import shutil
import wave
from functools import partial
from pathlib import Path

import numpy as np
import ocr_pages
import pytest
from codec_fields import golden_fields
from gpt_reference import TINY, story
from safetensors.numpy import load_file

CPU = ("--device", "cpu", "--threads", 1)


@pytest.fixture(scope="module")
def arm(shoal):
    return type(shoal)(Path(os.environ["SHOAL_ARM_BUILD"], "bin", "qemu-shoal"))


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_it_runs_on_neon(arm):
    assert "NEON" in arm("devices").stdout


@pytest.mark.parametrize(
    "name", [n for n, f in golden_fields().items() if "rewritable" not in f[2]]
)
def test_the_codec_gives_the_same_bytes(shoal, arm, tmp_path, name):
    field, bound, options = golden_fields()[name]
    np.save(tmp_path / "field.npy", field)
    limit = ["--abs", bound] if bound else ["--lossless"]
    made = []
    for run in partial(shoal, cwd=tmp_path), partial(arm, cwd=tmp_path):
        run("compress", "field.npy", "-o", "out.shz", *limit, *options, *CPU)
        run("decompress", "out.shz", "-o", "out.npy", *CPU)
        made.append([(tmp_path / file).read_bytes() for file in ("out.shz", "out.npy")])
    assert made[0] == made[1]


def test_checkpoints_move_both_ways(shoal, arm, tmp_path):
    (tmp_path / "book.txt").write_text(story())

    def train(run, folder, steps, *more):
        run("train", "book.txt", "-o", folder, "--steps", steps, *more, cwd=tmp_path)

    train(shoal, "here", 10, *TINY)
    shutil.copytree(tmp_path / "here", tmp_path / "moved")
    for steps, run in (20, arm), (30, shoal):
        train(shoal, "here", steps, "--resume", *CPU)
        train(run, "moved", steps, "--resume", *CPU)
    here, moved = (
        load_file(tmp_path / f / "weights-000030.safetensors") for f in ("here", "moved")
    )
    assert (
        distance(*(np.concatenate([w[name].ravel() for name in here]) for w in (moved, here)))
        < 1e-3
    )


def test_fft(arm, tmp_path):
    signal = np.random.default_rng(0).standard_normal((5, 1009)).astype("f4")
    np.save(tmp_path / "x.npy", signal)
    arm("fft", "x.npy", "--real", "-o", "y.npy", *CPU, cwd=tmp_path)
    assert distance(np.load(tmp_path / "y.npy"), np.fft.rfft(signal.astype("f8"))) < 1e-6


def test_minilm(shoal, arm, minilm, tmp_path):
    sizes = ["--dim", "batch_size=1", "--dim", "sequence_length=16"]
    for run, name in (shoal, "here.npy"), (arm, "there.npy"):
        run("infer", minilm, "--random", *sizes, "-o", tmp_path / name, *CPU)
    assert distance(np.load(tmp_path / "there.npy"), np.load(tmp_path / "here.npy")) < 1e-4


def test_speech(shoal, arm, piper, tmp_path):
    sounds = []
    for run in shoal, arm:
        run("say", "Hello there.", "--model", piper, "-o", tmp_path / "a.wav", *CPU)
        with wave.open(str(tmp_path / "a.wav")) as file:
            sounds.append(np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float))
    assert distance(sounds[1], sounds[0]) < 1e-2


def test_ocr(arm, ppocr_v6, tmp_path):
    line = "The ferry leaves at 6:45."
    ocr_pages.block([line]).image.save(tmp_path / "page.png")
    assert arm("ocr", tmp_path / "page.png", "--model", ppocr_v6, *CPU).stdout.strip() == line


def test_a_language_model(shoal, arm, smollm2):
    words = ["generate", smollm2, "--prompt", "Name a fruit.", "--tokens", 6, "--temperature", 0]
    assert arm(*words, *CPU).stdout == shoal(*words, *CPU).stdout
