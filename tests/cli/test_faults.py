"""Each command that writes a result, when the disk, the reader or the GPU fails it."""

import os
import resource
import shutil
import signal
import subprocess
import wave

import numpy as np
import ocr_pages
import pytest
import speech_mocks
from faulty_vulkan import faulty_gpu
from gpt_reference import TINY, story
from servers import PATIENCE, Server
from test_cli import MODEL

FILE_WRITERS = ["infer", "ocr", "fft", "spectrogram", "say", "compress", "decompress"]
PRINTERS = [*FILE_WRITERS, "generate"]


@pytest.fixture(scope="module")
def inputs(shoal, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    noise = np.random.default_rng(0).random(1 << 14, np.float32)
    np.save(folder / "x.npy", noise)
    (folder / "model.onnx").write_bytes(MODEL)
    ocr_pages.block(["A full disk is no reason", "to lose the earlier file."]).image.save(
        folder / "page.png"
    )
    with wave.open(str(folder / "noise.wav"), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes((noise * 9000).astype("<i2").tobytes())
    speech_mocks.piper(folder / "piper")
    (folder / "book.txt").write_text(story())
    shoal("compress", "x.npy", "--abs", 0.01, "-o", "x.shz", cwd=folder)
    shoal("train", "book.txt", "-o", "gpt", *TINY, "--steps", 1, cwd=folder)
    return folder


@pytest.fixture
def job(shoal, inputs, ppocr_v4):
    """Runs a command, which writes to `output`."""
    commands = {
        "infer": ["model.onnx", "-i", "x=x.npy"],
        "ocr": ["page.png", "--model", ppocr_v4],
        "fft": ["x.npy"],
        "spectrogram": ["noise.wav"],
        "say": ["Some words.", "--model", "piper", "--format", "wav"],
        "compress": ["x.npy", "--abs", 0.01],
        "decompress": ["x.shz"],
        "generate": ["gpt", "--prompt", "The", "--tokens", 20],
        "train": ["book.txt", "--resume", "--steps", 3],
    }

    def run(name, output, device="cpu", status=1, **options):
        target = [] if name == "generate" else ["-o", output]
        arguments = [name, *commands[name], *target, "--device", device]
        return shoal(*arguments, status=status, cwd=inputs, errors="replace", **options)

    return run


@pytest.fixture
def earlier(tmp_path):
    """A file that the test's run must leave as it is, with nothing beside it."""
    path = tmp_path / "result"
    path.write_text("earlier")
    yield path
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"result": b"earlier"}


def printing_to(stream):
    return {"capture_output": False, "stdout": stream, "stderr": subprocess.PIPE}


def complaint(result):
    return result.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", FILE_WRITERS)
@pytest.mark.parametrize("room", ["none", "all but a byte"])
def test_a_disk_that_fills(job, earlier, tmp_path_factory, name, room):
    most = 0
    if room != "none":
        whole = tmp_path_factory.mktemp("whole") / "result"
        job(name, whole, status=0)
        most = whole.stat().st_size - 1

    def restrict():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    result = job(name, earlier, preexec_fn=restrict)
    assert complaint(result).endswith(f"cannot write {earlier}: File too large")


@pytest.mark.parametrize("name", PRINTERS)
def test_a_full_standard_output(job, name):
    with open("/dev/full", "wb") as full:
        result = job(name, "-", **printing_to(full))
    assert complaint(result).endswith("cannot write standard output: No space left on device")


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield printing_to(writing)
    os.close(writing)


@pytest.mark.parametrize("name", PRINTERS)
def test_a_closed_pipe_ends_the_run_by_its_signal(job, closed_pipe, name):
    assert job(name, "-", status=-signal.SIGPIPE, **closed_pipe).stderr == ""


@pytest.mark.parametrize("name", PRINTERS)
def test_a_closed_pipe_is_named_if_its_signal_is_ignored(job, closed_pipe, name):
    result = job(name, "-", restore_signals=False, **closed_pipe)  # Python ignores it
    assert complaint(result).endswith("cannot write standard output: Broken pipe")


GPU_FAULTS = [
    pytest.param({"LOSE_AT_SUBMISSION": 1}, "was lost", id="lost in a submission"),
    pytest.param({"LOSE_AT_WAIT": 1}, "was lost", id="lost in a wait"),
    pytest.param({"LARGEST_ALLOCATION": 0}, "is out of memory", id="full from the start"),
]


@pytest.mark.parametrize("name", PRINTERS)
@pytest.mark.parametrize(("faults", "cause"), GPU_FAULTS)
def test_a_failing_gpu(job, earlier, name, faults, cause):
    assert cause in complaint(job(name, earlier, "gpu", env=faulty_gpu(**faults)))


@pytest.mark.parametrize(("faults", "cause"), GPU_FAULTS)
def test_a_failing_gpu_leaves_the_checkpoint(job, inputs, tmp_path, faults, cause):
    run = shutil.copytree(inputs / "gpt", tmp_path / "run")
    before = {file.name: file.read_bytes() for file in run.iterdir()}
    assert cause in job("train", run, "gpu", env=faulty_gpu(**faults)).stderr
    assert {file.name: file.read_bytes() for file in run.iterdir()} == before
    job("train", run, status=0)


def test_a_gpu_that_fills_during_the_run(shoal, earlier, tmp_path_factory):
    large = tmp_path_factory.mktemp("large") / "x.npy"
    np.save(large, np.ones((8192, 1024), np.float32))
    env = faulty_gpu(LARGEST_ALLOCATION=64 << 20)
    result = shoal("fft", large, "-o", earlier, "--device", "gpu", status=1, env=env)
    assert "is out of memory for an array of" in complaint(result)


def test_the_server_does_not_start_on_a_lost_gpu(shoal, inputs):
    env = faulty_gpu(LOSE_AT_WAIT=1)
    options = ["--port", 0, "--model", inputs / "piper", "--device", "gpu"]
    assert "was lost" in complaint(shoal("serve", *options, status=1, env=env))


def test_the_server_answers_and_exits_when_its_gpu_is_lost(shoal, inputs, tmp_path):
    env = faulty_gpu(LOSE_ONCE_EXISTS=tmp_path / "lost")
    order = {"input": "Some words."}
    with Server(shoal, "--model", inputs / "piper", device="gpu", env=env) as server:
        assert server.ask("/v1/audio/speech", order).status == 200
        (tmp_path / "lost").touch()
        answer = server.ask("/v1/audio/speech", order)
        assert answer.error == (500, "internal_error")
        assert "was lost" in answer.json()["error"]["message"]
        _, errors = server.process.communicate(timeout=PATIENCE)
        assert server.process.returncode == 1
        assert "was lost" in errors.splitlines()[-1]


def test_the_server_does_not_blame_an_upload_for_its_full_disk(shoal, ppocr_v4, tmp_path):
    ocr_pages.block(["Some words."]).image.save(tmp_path / "page.pdf")
    with Server(shoal, "--ocr-model", ppocr_v4) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        answer = server.ask("/v1/ocr", (tmp_path / "page.pdf").read_bytes())
    assert answer.error == (500, "internal_error")
    assert answer.json()["error"]["message"].endswith("copy of the PDF: File too large")


def test_the_server_does_not_blame_a_voice_for_a_missing_program(shoal, inputs, tmp_path):
    espeak = tmp_path / "espeak-ng"
    relay = 'while read -r line; do case $line in *[Cc]rash*) exit;; esac; echo "$line"; done'
    espeak.write_text(f'#!/bin/sh\n{relay} | {shutil.which("espeak-ng")} "$@"\n')
    espeak.chmod(0o755)
    with Server(shoal, "--model", inputs / "piper", env={"PATH": str(tmp_path)}) as server:
        assert server.ask("/v1/audio/speech", {"input": "Crash."}).status == 500
        espeak.unlink()
        answer = server.ask("/v1/audio/speech", {"input": "Some words."})
    assert answer.error == (500, "internal_error")
    assert "install espeak-ng" in answer.json()["error"]["message"]
