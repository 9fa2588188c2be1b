"""`shoal train`: what it learns, what it reads, and what it refuses."""

import csv
import json
import os
import pty
import zlib

import gpt_reference as reference
import numpy as np
import pytest
from gpt_reference import END, TINY, read_index, read_model, report, story
from PIL import Image
from safetensors.numpy import load_file
from tokenizers import Tokenizer

COLOURS = {"sky": "blue", "grass": "green", "snow": "white", "coal": "black"}


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text(story())
    return tmp_path / "book.txt"


def train(shoal, text, folder, *options):
    return report(shoal, "train", text, "-o", folder, *options)


def encode(folder, text):
    return Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids


def metrics(folder):
    with open(folder / "metrics.csv") as file:
        return list(csv.DictReader(file))


def validation_loss(folder, text):
    sizes, weights = read_model(folder)
    ids = encode(folder, text)
    held = ids[int(len(ids) * 0.9) :]
    windows = [held[start : start + 17] for start in range(0, len(held) - 1, 16)]
    return np.hstack([reference.losses(sizes, weights, [w[:-1]], [w[1:]]) for w in windows]).mean()


@pytest.mark.parametrize("form", ["gpt2", "modern"])
def test_it_learns_and_reports_the_whole_validation_split(shoal, book, tmp_path, form):
    run = tmp_path / "run"
    options = ("--form", form, "--steps", 400, "--lr", 0.02, "--dropout", 0.05, "--eval-every", 150)
    result = train(shoal, book, run, *TINY, *options)
    assert result["val_loss"] == pytest.approx(validation_loss(run, story()), abs=1e-5)
    assert result["val_loss"] < 0.7  # guessing among its 22 characters would give 3.1
    assert result["step_ms"] > 0
    assert result["parameters"] == sum(weight.size for weight in read_model(run)[1].values())

    rows = metrics(run)
    assert [int(row["step"]) for row in rows] == list(range(1, 401))
    assert [row["step"] for row in rows if row["val_loss"]] == ["150", "300", "400"]
    rates = [float(row["learning_rate"]) for row in rows]
    assert (rates[0] < 0.001, max(rates), round(rates[-1], 5)) == (True, 0.02, 0.002)
    colours = {colour for _, colour in Image.open(run / "loss.png").convert("RGB").getcolors()}
    assert {(86, 150, 214), (213, 94, 0)} <= colours


def test_the_best_weights_outlive_overfitting(shoal, tmp_path):
    text = "ab" * 450 + "aabb" * 25
    (tmp_path / "text").write_text(text)
    run = tmp_path / "run"
    result = train(shoal, tmp_path / "text", run, *TINY, "--steps", 100, "--eval-every", 5)
    measured = [float(row["val_loss"]) for row in metrics(run) if row["val_loss"]]
    assert result["best_step"] < 100
    assert result["val_loss"] == pytest.approx(min(measured), abs=1e-6)
    assert result["val_loss"] == pytest.approx(validation_loss(run, text), abs=1e-5)


def test_the_presets_and_the_first_weights(shoal, book, tmp_path):
    keys = ("layers", "heads", "width", "block", "batch", "steps", "dropout", "learning_rate")
    presets = {"small": (4, 4, 128, 64, 12, 2000, 0), "base": (6, 6, 384, 256, 64, 5000, 0.2)}
    for name, settings in presets.items():
        changes = {"steps": 1, "learning_rate": 0} | ({"batch": 1} if name == "base" else {})
        options = [f"--{key.replace('_', '-')}={value}" for key, value in changes.items()]
        train(shoal, book, tmp_path / name, "--preset", name, "--device", "cpu", *options)
        recipe = read_index(tmp_path / name)["training"]["recipe"]
        assert dict(zip(keys, (*settings, 1e-3), strict=True)) | changes == {
            key: recipe[key] for key in keys
        }
    for name, weight in read_model(tmp_path / "base")[1].items():
        if weight.ndim == 1:
            assert (weight == 1).all()
        else:
            deviation = 0.02 / np.sqrt(12) if "c_proj" in name else 0.02
            assert weight.std() == pytest.approx(deviation, rel=0.05), name


def test_accumulating_equals_a_larger_batch(shoal, book, tmp_path):
    options = (*TINY[:8], "--device", "cpu", "--steps", 10)
    whole = train(shoal, book, tmp_path / "a", *options, "--batch", 6)
    parts = train(shoal, book, tmp_path / "b", *options, "--batch", 2, "--accumulate", 3)
    assert parts["loss"] == pytest.approx(whole["loss"], abs=1e-5)
    assert parts["val_loss"] == pytest.approx(whole["val_loss"], abs=1e-5)


def chat(*turns):
    return json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]})


def test_a_chat_model_replies(shoal, tmp_path):
    lines = [chat(("user", thing), ("assistant", colour)) for thing, colour in COLOURS.items()]
    (tmp_path / "chats.jsonl").write_text("\n".join(lines * 10))
    options = ("--layers", 1, "--width", 32, "--block", 16, "--tokenizer", "bpe", "--lr", 0.01)
    run = tmp_path / "run"
    train(shoal, tmp_path / "chats.jsonl", run, *options, "--steps", 300, "--device", "cpu")
    for thing, colour in COLOURS.items():
        reply = shoal("generate", run, "--prompt", thing, "--temperature", 0, "--device", "cpu")
        assert reply.stdout == colour + "\n"


def test_only_replies_count_in_the_loss(shoal, tmp_path):
    turns = [("system", "Hush"), ("user", "Hi"), ("assistant", "Yes?")]
    turns += [("user", "Bye"), ("assistant", "So soon"), ("user", "unanswered")]
    (tmp_path / "chats.jsonl").write_text((chat(*turns) + "\n") * 10)
    options = (*TINY[:6], "--block", 80, "--batch", 2, "--steps", 1, "--lr", 0, "--device", "cpu")
    run = tmp_path / "run"
    result = train(shoal, tmp_path / "chats.jsonl", run, *options)

    parts = ["System:\nHush\nUser:\nHi\nAssistant:\n", "Yes?" + END]
    parts += ["User:\nBye\nAssistant:\n", "So soon" + END]
    ids = encode(run, "".join(parts))
    is_reply = np.repeat([False, True] * 2, [len(encode(run, part)) for part in parts])
    expected = reference.losses(*read_model(run), [ids[:-1]], [ids[1:]])[0, is_reply[1:]].mean()
    assert [result["loss"], result["val_loss"]] == pytest.approx([expected] * 2, abs=1e-5)


def test_a_reply_is_encoded_apart_from_its_prompt(shoal, tmp_path):
    """A stored run resumes only if its chats give these tokens."""
    reply = f"\n\n  Yes{END}  no"
    (tmp_path / "c.jsonl").write_text((chat(("user", "Hi\n"), ("assistant", reply)) + "\n") * 10)
    run = tmp_path / "run"
    train(shoal, tmp_path / "c.jsonl", run, *TINY, "--tokenizer", "bpe", "--steps", 1)
    ids = [*encode(run, "User:\nHi\n\nAssistant:\n"), *encode(run, reply + END)] * 10
    stored = reference.read_index(run)["training"]["data_crc32"]
    assert stored == zlib.crc32(np.array(ids, np.int32).tobytes())


def test_fine_tuning_and_lora(shoal, book, tmp_path):
    base = tmp_path / "base"
    train(shoal, book, base, *TINY, "--steps", 200, "--lr", 0.02)
    text = story(seed=1).replace("The ", "").replace("the", "one")
    (tmp_path / "new.txt").write_text(text)
    before = validation_loss(base, text)

    def tune(name, *options):
        options = ("--from", base, "--device", "cpu", *options)
        return train(shoal, tmp_path / "new.txt", tmp_path / name, *options)["val_loss"]

    assert tune("attached", "--lora", 2, "--steps", 1, "--lr", 0) == pytest.approx(before, abs=1e-5)
    assert tune("full", "--lr", 0.01) < before / 2
    adapted = tune("lora", "--lora", 2, "--lr", 0.02)
    assert adapted < before / 1.5

    shoal("merge", tmp_path / "lora", "-o", tmp_path / "merged")
    assert validation_loss(tmp_path / "merged", text) == pytest.approx(adapted, abs=1e-5)
    adapters, merged = read_model(tmp_path / "lora")[1], read_model(tmp_path / "merged")[1]
    assert len(adapters) == 8
    frozen = load_file(tmp_path / "lora" / "base.safetensors")
    for name, weight in read_model(base)[1].items():
        np.testing.assert_array_equal(frozen[name], weight)
        down, up = (adapters.get(name.replace("weight", f"lora_{x}")) for x in "ab")
        added = 0 if down is None else down @ up
        np.testing.assert_allclose(merged[name], weight + added, atol=1e-6)
    assert "new or empty" in shoal("merge", tmp_path / "lora", "-o", base, status=1).stderr


def test_lora_on_a_model_from_the_hub(shoal, distilgpt2, tmp_path):
    (tmp_path / "text").write_text(story(12))
    options = ("--from", distilgpt2, "--lora", 4, "--block", 16, "--batch", 1, "--device", "cpu")
    run = tmp_path / "run"
    result = train(shoal, tmp_path / "text", run, *options, "--steps", 6, "--eval-every", 1)
    assert result["parameters"] == 6 * 4 * 16 * 768
    assert result["val_loss"] < float(metrics(run)[0]["val_loss"]) - 0.1


@pytest.mark.parametrize("name", ["book.txt", "CHATS.JSONL"])
def test_files_as_windows_saves_them(shoal, tmp_path, name):
    lines = [chat(("user", line), ("assistant", "So?")) for line in story(20).splitlines()]
    clean = story(20) if name == "book.txt" else "\n".join(lines)
    saved = (
        clean if name == "book.txt" else "\n\n".join(lines).replace('"user"', '"User"') + "\n \n"
    )
    losses = []
    for index, text in enumerate([clean, "\ufeff" + saved.replace("\n", "\r\n")]):
        (tmp_path / name).write_bytes(text.encode())
        result = train(shoal, tmp_path / name, tmp_path / str(index), *TINY, "--steps", 2)
        losses.append(result["val_loss"])
    assert losses[0] == losses[1]


def test_several_files_are_one_text(shoal, book, tmp_path):
    options = ("-o", tmp_path / "run", *TINY, "--steps", 1)
    result = report(shoal, "train", book, "-", *options, input="more")
    assert result["train_tokens"] + result["val_tokens"] == len(story() + "more")


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.txt", b"", "too little text"),
        ("a.txt", b"x" * 70, "need 65 tokens, and there are 63"),
        ("a.txt", b"one\ntwo\ncaf\xe9", "line 3: it is not UTF-8"),
        ("a.txt", story().encode("utf-16-le"), "not UTF-8"),
        ("a.jsonl", chat(("user", "a"), ("assistant", "b")).encode(), "too little text"),
        ("a.jsonl", b"\n{", "line 2: it is not JSON"),
        ("a.jsonl", b'{"text": "a"}', '"messages"'),
        ("a.jsonl", chat(("user", "a")).encode(), "no reply"),
        ("a.jsonl", chat(("robot", "a")).encode(), "robot"),
        ("a.jsonl", chat(("user", None)).encode(), '"content"'),
    ],
    ids=range(10),
)
def test_bad_text_leaves_no_folder(shoal, tmp_path, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    assert cause in shoal("train", tmp_path / name, "-o", tmp_path / "run", *TINY, status=1).stderr
    assert not (tmp_path / "run").exists()


def test_what_is_too_large_is_refused_at_once(shoal, book, tmp_path):
    options = ("-o", tmp_path / "run", "--device", "cpu")
    result = shoal("train", book, *options, "--layers", 1000, "--width", 65536, status=1)
    assert "too large for cpu" in result.stderr
    os.truncate(book, 2**30 + 1)
    assert "1 GiB" in shoal("train", book, *options, status=3).stderr
    assert not (tmp_path / "run").exists()


def test_an_array_past_the_gpus_limit(shoal, book, tmp_path):
    options = ("-o", tmp_path / "run", "--device", "gpu", "--width", 4096)
    result = shoal("train", book, *options, status=1, env={"SHOAL_GPU_LIMITS": "default"})
    assert "too large for gpu" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--lora", 4), "--from"),
        (("--from", "gpt2", "--layers", 2), "--layers"),
        (("--vocabulary", 500), "--tokenizer bpe"),
        (("--steps", 0), "steps"),
        (("--dropout", 1), "dropout"),
        (("--lr", "nan"), "learning rate"),
    ],
)
def test_wrong_usage(shoal, book, tmp_path, options, cause):
    result = shoal("train", book, "-o", tmp_path / "run", "--device", "cpu", *options, status=2)
    assert cause in result.stderr


def test_a_terminal_gets_a_bar(shoal, book, tmp_path):
    ours, theirs = pty.openpty()
    options = ("-o", tmp_path / "run", *TINY, "--steps", 2)
    shoal("train", book, *options, capture_output=False, stderr=theirs)
    os.write(theirs, b"the end")
    shown = b""
    while not shown.endswith(b"the end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    bar = next(part for part in shown.decode().split("\r") if part.startswith("[="))
    assert all(word in bar for word in ("50%", "loss", "tokens/s", "left"))
