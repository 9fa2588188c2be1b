"""No command destroys a user's file, reads one that has changed, or minds how one was saved."""

import os
import shutil
import signal
import subprocess
import time
import wave

import numpy as np
import onnx
import pytest
import speech_mocks
from gpt_reference import TINY, story
from onnx_graphs import floats, graph, model_of, node
from PIL import Image

COMMANDS = {
    "compress": "compress in.npy --abs 0.1",
    "decompress": "decompress in.shz --region 0:2",
    "fft": "fft in.npy",
    "spectrogram": "spectrogram in.wav",
    "infer": "infer in.onnx -i x=in.npy",
    "infer's array": "infer in.onnx -i x=in.npy",
    "say": "say -f in.txt --model piper --format wav",
}
INPUTS = dict(zip(COMMANDS, "npy shz npy wav onnx npy txt".split(), strict=True))


@pytest.fixture
def run(shoal, tmp_path):
    """Runs a command line in a folder that has an input of each kind."""
    x = floats(8, 8)
    np.save(tmp_path / "in.npy", x)
    onnx.save(model_of(graph([node("Neg", ["x"], ["y"])], {"x": x})), tmp_path / "in.onnx")
    with wave.open(str(tmp_path / "in.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    (tmp_path / "in.txt").write_text("Hello there.")
    speech_mocks.piper(tmp_path / "piper")

    def run(line, status=0):
        return shoal(*line.split(), "--device", "cpu", status=status, cwd=tmp_path)

    run("compress in.npy --abs 0.1 -o in.shz")
    return run


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_an_output_is_never_an_input(run, tmp_path, command):
    name = f"in.{INPUTS[command]}"
    (tmp_path / "soft").symlink_to(name)
    (tmp_path / "hard").hardlink_to(tmp_path / name)
    before = snapshot(tmp_path)
    for alias in (name, f"piper/../{name}", "soft", "hard"):
        for options in (f"-o {alias}", f"-o out --profile {alias}"):
            assert "is an input" in run(f"{COMMANDS[command]} {options}", status=2).stderr
    assert "their own file" in run(f"{COMMANDS[command]} -o out --profile out", 2).stderr
    assert snapshot(tmp_path) == before
    for _ in range(2):
        run(f"{COMMANDS[command]} -o out --profile trace.json")


def test_an_output_is_never_a_file_that_a_model_brings(run, tmp_path):
    x = floats(8, 8)
    model = model_of(graph([node("Add", ["x", "w"], ["y"])], {"x": x}, weights={"w": x}))
    external = {"save_as_external_data": True, "location": "w.bin", "size_threshold": 0}
    onnx.save(model, tmp_path / "in.onnx", **external)
    before = snapshot(tmp_path)
    run("infer in.onnx -i x=in.npy -o w.bin", status=2)
    run(f"say Hi --model piper -o out.wav --timestamps {next(tmp_path.glob('piper/*.json'))}", 2)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("option", ["-o", "--draw", "--profile"])
@pytest.mark.parametrize("ending", ["png", "JPG", "pdf"])
def test_a_forgotten_name_does_not_cost_the_first_scan(run, tmp_path, option, ending):
    for name in "ab":
        Image.new("RGB", (40, 40), "white").save(tmp_path / f"{name}.{ending}")
    before = snapshot(tmp_path)
    assert "name missing" in run(f"ocr {option} a.{ending} b.{ending}", status=2).stderr
    assert snapshot(tmp_path) == before


def test_names_may_be_in_capitals(run, tmp_path):
    x = np.load(tmp_path / "in.npy")
    np.savez(tmp_path / "in.npz", x=x)
    (tmp_path / "in.npz").rename(tmp_path / "IN.NPZ")
    (tmp_path / "folder").mkdir()
    shutil.copy(tmp_path / "in.onnx", tmp_path / "folder/NET.ONNX")
    run("infer folder -i IN.NPZ -o OUT.NPY")
    np.testing.assert_array_equal(np.load(tmp_path / "OUT.NPY"), -x)


@pytest.mark.parametrize("dtype", ["int16", "uint16", "uint64"])
@pytest.mark.parametrize("name", ["out.npy", "out.npz"])
def test_an_output_has_its_declared_type(run, tmp_path, dtype, name):
    x = np.array([np.iinfo(dtype).min, 7, np.iinfo(dtype).max], dtype)
    model = model_of(graph([node("Identity", ["x"], ["y"])], {"x": x}))
    model.graph.output[0].type.CopyFrom(model.graph.input[0].type)
    onnx.save(model, tmp_path / "in.onnx")
    np.save(tmp_path / "in.npy", x)
    run(f"infer in.onnx -i x=in.npy -o {name}")
    stored = np.load(tmp_path / name)
    np.testing.assert_array_equal(stored["y"] if name == "out.npz" else stored, x, strict=True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-8"])
def test_text_may_have_any_marked_encoding(run, tmp_path, encoding):
    def outcomes(save):
        save("in.txt", "Café au lait.\r\nNext line.")
        save("words.txt", "lait = milk\r\n")
        save("book.txt", story() + "\U0001f41f")
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        run(f"train book.txt -o run --steps 1 {' '.join(map(str, TINY[:-2]))}")
        spoken = run("say -f in.txt --lexicon words.txt --model piper --dry-run").stdout
        return spoken, (tmp_path / "run/tokenizer.json").read_bytes()

    plain = outcomes(lambda name, text: (tmp_path / name).write_bytes(text.encode()))
    assert "milk" in plain[0]
    marked = outcomes(lambda name, s: (tmp_path / name).write_bytes(f"\ufeff{s}".encode(encoding)))
    assert marked == plain


def start_compressing(shoal, folder):
    """A run that has written some of its output."""
    np.save(folder / "big.npy", np.random.default_rng(0).random((256, 256, 512), np.float32))
    words = [shoal.path, "compress", "big.npy", "--abs", "1e-4", "--threads", "1", "-o", "out.shz"]
    process = subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True)
    while not any(written(process)):
        assert process.poll() is None
        time.sleep(0.002)
    process.send_signal(signal.SIGSTOP)
    return process


def written(process):
    with open(f"/proc/{process.pid}/io") as counts:
        return (int(line.split()[1]) > 1000 for line in list(counts) if line.startswith("wchar"))


def test_a_killed_run_leaves_nothing(shoal, tmp_path):
    process = start_compressing(shoal, tmp_path)
    process.kill()
    process.communicate()
    assert os.listdir(tmp_path) == ["big.npy"]


@pytest.mark.parametrize("change", ["cut short", "edited"])
def test_an_input_that_changes_is_refused(shoal, tmp_path, change):
    process = start_compressing(shoal, tmp_path)
    with open(tmp_path / "big.npy", "r+b") as file:
        file.seek(1000)
        file.truncate() if change == "cut short" else file.write(b"1234")
    process.send_signal(signal.SIGCONT)
    assert "big.npy has changed" in process.communicate()[1]
    assert (process.returncode, os.listdir(tmp_path)) == (1, ["big.npy"])
