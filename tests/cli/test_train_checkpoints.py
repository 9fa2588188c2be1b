"""Stopping, resuming, and the checkpoint's format."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time
import zlib

import gpt_reference as reference
import numpy as np
import pytest
from gpt_reference import TINY, read_index, report, store, story
from safetensors.numpy import load_file, save

RECIPE = (*TINY, "--steps", 300, "--dropout", 0.1, "--eval-every", 40, "--lr", 0.01)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "book.txt"
    path.write_text(story())
    return path


@pytest.fixture(scope="module")
def unbroken(shoal, book):
    shoal("train", book, "-o", book.parent / "unbroken", *RECIPE)
    return book.parent / "unbroken"


@pytest.fixture
def run(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "run")


def resume(shoal, book, run, *options, **more):
    return shoal("train", book, "-o", run, "--resume", "--device", "cpu", *options, **more)


def start(shoal, *arguments):
    words = [shoal.path, "train", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, **pipes)


def saved_files(folder):
    """All but the metrics, which go on past a checkpoint."""
    files = [file for file in folder.iterdir() if file.suffix not in (".csv", ".png")]
    return {file.name: file.read_bytes() for file in files}


def assert_same_run(folder, expected):
    def outcome(run):
        rows = [row.rsplit(",", 1)[0] for row in (run / "metrics.csv").read_text().splitlines()]
        files = saved_files(run).items()
        return rows, {name: data for name, data in files if name.endswith(".safetensors")}

    assert outcome(folder) == outcome(expected)


def saved_step(folder):
    return read_index(folder)["training"]["step"] if (folder / "checkpoint.json").exists() else 0


def test_a_run_that_is_killed_again_and_again(shoal, book, unbroken, tmp_path):
    run = tmp_path / "run"
    rng = random.Random(0)
    killed_in_a_save = 0
    while saved_step(run) < 250:
        # Saving after every step, it spends most of its time in saves.
        process = start(shoal, book, "-o", run, *RECIPE, "--save-every", 1, "--resume")
        goal = saved_step(run) + rng.choice([0, 1, 5, 15])
        while saved_step(run) < goal and process.poll() is None:
            time.sleep(0.001)
        time.sleep(rng.random() * 0.02)
        process.kill()
        errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
        killed_in_a_save += any(run.glob(".shoal-*")) or len(list(run.glob("optimizer-*"))) > 1
    assert killed_in_a_save > 0
    resume(shoal, book, run)
    assert_same_run(run, unbroken)
    assert not any(draft.stat().st_size for draft in run.glob(".shoal-*"))


@pytest.mark.parametrize("request_to_end", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_saves(shoal, book, tmp_path, request_to_end):
    run = tmp_path / "run"
    never = ("--steps", 10**8, "--eval-every", 10**8, "--save-every", 10**8)
    process = start(shoal, book, "-o", run, *TINY, *never, "--dropout", 0.1, "--json")
    assert process.stderr.readline().startswith("Training")
    while len((run / "metrics.csv").read_text().splitlines()) < 4 and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(request_to_end)
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == -request_to_end
    steps = json.loads(output)["steps"]
    assert saved_step(run) == steps >= 3
    assert f"saved at step {steps}" in errors
    assert report(shoal, "generate", run, "--tokens", 5, "--device", "cpu")["tokens"] == 5
    assert f"from step {steps}" in resume(shoal, book, run, "--steps", steps + 1).stderr


def test_lora_resumes_without_its_first_model(shoal, book, run, tmp_path):
    options = ("--from", run, "--lora", 2, "--device", "cpu", "--steps", 4)
    # A rate of 0 changes nothing, so the schedules of these short runs cannot differ.
    first = report(shoal, "train", book, "-o", tmp_path / "lora", *options, "--lr", 0)
    shutil.rmtree(run)
    again = json.loads(resume(shoal, book, tmp_path / "lora", "--steps", 6, "--json").stdout)
    last_row = (tmp_path / "lora" / "metrics.csv").read_text().splitlines()[-1].split(",")
    assert again["steps"] == int(last_row[0]) == 6
    assert float(last_row[2]) == pytest.approx(first["val_loss"], abs=1e-6)


def test_other_files_in_the_folder_survive(shoal, book, run):
    (run / "weights-mine.safetensors").write_text("mine")
    copies = [run / f"weights-{step}.safetensors" for step in (7, 302, 400)]
    for copy in copies:
        shutil.copy(run / read_index(run)["weights"]["name"], copy)
    earlier = copies[0].read_bytes()
    resume(shoal, book, run, "--steps", 302, "--profile", run / "trace.json")
    assert all(copy.read_bytes() == earlier for copy in copies)
    assert (run / "weights-mine.safetensors").read_text() == "mine"
    assert json.loads((run / "trace.json").read_text())["traceEvents"]


def test_generating_from_a_run_that_is_saving(shoal, book, tmp_path):
    run = tmp_path / "run"
    often = ("--steps", 10**8, "--eval-every", 10**8, "--save-every", 1)
    with start(shoal, book, "-o", run, *TINY, *often) as process:
        try:
            while saved_step(run) == 0 and process.poll() is None:
                time.sleep(0.001)
            for _ in range(50):
                shoal("generate", run, "--tokens", 1, "--device", "cpu")
        finally:
            process.kill()


def test_a_finished_run_stays_as_it_is(shoal, book, run, unbroken):
    assert "raise --steps" in resume(shoal, book, run).stderr
    assert_same_run(run, unbroken)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--width", 32), 'the width "16"'),
        (("--preset", "base"), "preset"),
        (("--batch", 5000), "too little text"),
        (("--lr", 1e30, "--steps", 400), "NaN"),
    ],
)
def test_a_failed_resume_leaves_the_checkpoint(shoal, book, run, unbroken, options, cause):
    assert cause in resume(shoal, book, run, *options, status=1).stderr
    assert saved_files(run) == saved_files(unbroken)


@pytest.mark.parametrize(
    ("limit", "most", "options", "cause"),
    [
        (resource.RLIMIT_FSIZE, 25_000, (), "cannot write"),
        (resource.RLIMIT_AS, 500 << 20, ("--batch", 60_000, "--threads", 1), "too large"),
    ],
)
def test_running_out_of_room_leaves_the_checkpoint(shoal, tmp_path, limit, most, options, cause):
    if limit == resource.RLIMIT_AS and b"__asan_init" in shoal.path.read_bytes():
        pytest.skip("the address sanitizer cannot start in a limited address space")
    book, run = tmp_path / "book.txt", tmp_path / "run"
    book.write_text(story(50_000))
    shoal("train", book, "-o", run, *TINY, "--steps", 1, "--validation", 0.001)
    before = saved_files(run)

    def restrict():
        resource.setrlimit(limit, (most, most))

    result = resume(shoal, book, run, "--steps", 2, *options, status=1, preexec_fn=restrict)
    assert cause in result.stderr
    assert before.items() <= saved_files(run).items()


def test_a_run_that_saved_nothing_can_be_tried_again(shoal, book, tmp_path):
    options = ("-o", tmp_path / "run", *TINY, "--steps", 20)
    assert "No step had been saved" in shoal("train", book, *options, "--lr=1e30", status=1).stderr
    assert "not saved" in shoal("generate", tmp_path / "run", "--device", "cpu", status=1).stderr
    assert report(shoal, "train", book, *options)["steps"] == 20


def test_nothing_is_overwritten(shoal, book, run, unbroken, tmp_path):
    assert "already holds a run" in shoal("train", book, "-o", run, *TINY, status=1).stderr
    (tmp_path / "other.txt").write_text(story(seed=1))
    assert "other text" in resume(shoal, tmp_path / "other.txt", run, status=1).stderr
    assert saved_files(run) == saved_files(unbroken)

    (run / "checkpoint.json").unlink()
    before = saved_files(run)
    assert "has other files" in resume(shoal, book, run, status=1).stderr
    assert saved_files(run) == before
    assert "is a file" in shoal("train", book, "-o", book, *TINY, status=1).stderr


@pytest.mark.parametrize("pattern", ["checkpoint.json", "tokenizer.json", "weights*", "optimizer*"])
@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_named_and_left(shoal, book, run, pattern, damage):
    file = min(run.glob(pattern))
    data = bytearray(file.read_bytes())
    data[-2] ^= 1
    file.write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    before = saved_files(run)
    message = resume(shoal, book, run, "--steps", 301, status=1).stderr
    assert "damaged" in message and file.name in message
    assert saved_files(run) == before
    shoal("generate", run, "--device", "cpu", status=0 if pattern == "optimizer*" else 1)


def test_version_1_resumes_with_adamws_next_step(shoal, tmp_path):
    """The checkpoint is written here, field by field. Runs that users hold must keep resuming."""
    sizes = reference.architecture(layers=1, context=8)
    weights = reference.random_weights(sizes)
    first = {name: x / 100 for name, x in reference.random_weights(sizes, seed=1).items()}
    second = {name: x * x + 1e-4 for name, x in first.items()}
    ids = np.array([0, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5], np.int32)  # only one sequence fits
    (tmp_path / "text").write_text("".join(chr(ord("a") + i) for i in ids))

    run = tmp_path / "run"
    run.mkdir()
    moments = {f"{name}.mean": x for name, x in first.items()}
    moments |= {f"{name}.square": x for name, x in second.items()}
    recipe = {"preset": "small", "from": "", "lora": 0, "form": "gpt2", "tokenizer": "char"}
    recipe |= {"vocabulary": 4096, "layers": 1, "heads": 2, "width": 8, "block": 8, "batch": 1}
    recipe |= {"accumulate": 1, "steps": 8, "dropout": 0, "learning_rate": 0.1, "seed": 0}
    recipe |= {"weight_decay": 0.1, "validation": 0.25, "eval_every": 250, "save_every": 250}
    training = {
        "recipe": recipe,
        "data_crc32": zlib.crc32(ids.tobytes()),
        "step": 7,
        "best_val_loss": 99.0,
        "best_step": 5,
        "weights": store(run, "weights-000007.safetensors", save(weights)),
        "optimizer": store(run, "optimizer-000007.safetensors", save(moments)),
    }
    reference.write_model(run, sizes, reference.random_weights(sizes, seed=2), training=training)
    resume(shoal, tmp_path / "text", run)

    gradients = reference.gradients(
        lambda weights: reference.losses(sizes, weights, [ids[:8]], [ids[1:9]]).mean(), weights
    )
    norm = np.sqrt(sum((gradient**2).sum() for gradient in gradients.values()))
    assert norm > 1
    rate = 0.01 + 0.09 * (1 + np.cos(np.pi * 7 / 8)) / 2
    got = load_file(run / "weights-000008.safetensors")
    for name, weight in weights.items():
        gradient = gradients[name] / norm
        mean = (0.9 * first[name] + 0.1 * gradient) / (1 - 0.9**8)
        square = (0.99 * second[name] + 0.01 * gradient**2) / (1 - 0.99**8)
        decayed = weight * (1 - rate * 0.1 * (weight.ndim > 1))
        np.testing.assert_allclose(got[name], decayed - rate * mean / np.sqrt(square), atol=1e-6)

    assert load_file(run / "optimizer-000008.safetensors").keys() == moments.keys()
    written = read_index(run)
    assert (written["version"], written["architecture"]) == (1, sizes)
    assert written["training"].keys() == training.keys()
    assert written["training"]["recipe"] == recipe
