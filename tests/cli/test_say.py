"""`shoal say` on small models whose sound shows what they were fed."""

import json
import random
import re
import shutil

import numpy as np
import pytest
import speech_mocks
from speech_mocks import FRAME, SYMBOLS, read_wav, runs_in

PIPER_TABLE = "_^$" + SYMBOLS
KOKORO_TABLE = "$" + SYMBOLS
HELLO = "həlˈoʊ, wˈɜːld!"


@pytest.fixture
def say(shoal, tmp_path):
    """Speaks into a.wav."""

    def run(model, words, *options, **settings):
        files = ["--model", model, "-o", tmp_path / "a.wav"]
        return shoal("say", *files, "--device", "cpu", *options, input=words, **settings)

    return run


@pytest.fixture
def runs(say, tmp_path):
    def run(*arguments):
        say(*arguments)
        return runs_in(tmp_path / "a.wav")

    return run


@pytest.fixture
def piper_mock(tmp_path):
    return speech_mocks.piper(tmp_path / "piper")


@pytest.fixture
def kokoro_mock(tmp_path):
    return speech_mocks.kokoro(tmp_path / "kokoro")


@pytest.fixture
def kitten_mock(tmp_path):
    return speech_mocks.kitten(tmp_path / "kitten")


def near(*settings):
    return pytest.approx(settings, abs=4e-4)


def prose(count):
    """The same for each count, but for its length."""
    choose = random.Random(0)
    words = "the quick river turned north past seven old mills and a garden of 25 roses".split()
    ends = [""] * 14 + [",", "."]
    return " ".join(choose.choice(words) + choose.choice(ends) for _ in range(count))


def test_piper_inputs(runs, piper_mock, tmp_path):
    [run] = runs(piper_mock.parent, "Hello, world!", "--speed", "2")
    assert run.text(PIPER_TABLE) == "_" + "_".join(HELLO) + "_"
    assert run.settings == near(1.5 / 2, 0)
    assert read_wav(tmp_path / "a.wav")[1] == 22050


def test_piper_speakers_and_language(runs, say, shoal, tmp_path):
    speakers = {"Zoe": 0, "p7": 1, "Anna": 2}
    model = speech_mocks.piper(tmp_path, "de_DE-many-low", speakers, espeak="de")
    [run] = runs(model, "ich 3")
    assert run.text(PIPER_TABLE).replace("_", "") == "ɪc dɾˈaɪ."
    assert run.settings == near(1.5, 0)
    assert runs(model, "ja", "--voice", "anna")[0].settings == near(1.5, 2)
    assert runs(model, "ja", "--voice", "1")[0].settings == near(1.5, 1)
    listed = shoal("say", "--list-voices", "--model", model).stdout
    assert listed.splitlines() == ["Zoe   de-de  0", "p7    de-de  1", "Anna  de-de  2"]
    assert "cannot be mixed" in say(model, "ja", "--voice", "Zoe,Anna", status=3).stderr


def test_kokoro_inputs(runs, kokoro_mock):
    [run] = runs(kokoro_mock, "Hello, world!", "--speed", "1.25")
    assert run.text(KOKORO_TABLE) == "həlˈO, wˈɜɹld!"
    row = len(run.ids) / 1000
    assert run.settings == near(1.25, 1 + row)  # af_heart
    for mix, base in [("af_bella", 0), ("af_bella+af_heart", 0.5), ("af_bella:3, bf_emma", 0.5)]:
        assert runs(kokoro_mock, "Hello, world!", "--voice", mix)[0].settings == near(1, base + row)


def test_kitten_inputs(runs, kitten_mock):
    [run] = runs(kitten_mock, "Hello, world!")
    # h ə l ˈ o ʊ , w ˈ ɜ ː l d ! with spaces round the marks, then the closing 10
    assert run.ids == [50, 83, 54, 156, 57, 135, 16, 3, 16, 65, 156, 87, 158, 54, 46, 16, 5, 10]
    row = len("Hello, world!") / 1000
    assert run.settings == near(0.8, 0.5 + row)  # Jasper
    for voice, speed, base in [
        ("hugo", 1.8, 2.5),
        ("expr-voice-3-f", 1.6, 1),
        ("Bella,Hugo", 1.7, 1.25),
    ]:
        [run] = runs(kitten_mock, "Hello, world!", "--voice", voice, "--speed", "2")
        assert run.settings == near(speed, base + row)


def test_voices_are_listed(shoal, kitten_mock):
    report = json.loads(shoal("say", "--list-voices", "--json", "--model", kitten_mock).stdout)
    assert report["voices"][0] == {"name": "expr-voice-2-m", "alias": "Jasper", "language": "en-us"}
    assert {voice["alias"] for voice in report["voices"]} == set(speech_mocks.KITTEN_VOICES)


@pytest.mark.parametrize("family", ["piper", "kokoro"])
def test_an_unpunctuated_run_is_cut_at_words(runs, request, family):
    table = {"piper": PIPER_TABLE, "kokoro": KOKORO_TABLE}[family]
    model = request.getfixturevalue(f"{family}_mock")
    words = random.Random(1).choices(["cat", "window", "elephant", "basket"], k=700)
    sounds = {word: runs(model, word)[0].text(table).strip("_.") for word in set(words)}
    spoken = runs(model, " ".join(words))
    assert max(len(run.ids) + 2 for run in spoken) <= 512
    heard = [sound.strip("_") for run in spoken for sound in re.split("[ ,.]", run.text(table))]
    assert [sound for sound in heard if sound] == [sounds[word] for word in words]


def test_one_endless_word_stays_within_the_limit(runs, piper_mock):
    spoken = runs(piper_mock, "語" * 90)
    one = runs(piper_mock, "語")[0].ids.count(PIPER_TABLE.index("ʃ"))
    assert max(len(run.ids) + 2 for run in spoken) <= 512
    assert sum(run.ids.count(PIPER_TABLE.index("ʃ")) for run in spoken) == 90 * one > 0


def test_a_long_first_sentence_starts_with_a_clause(runs, kokoro_mock):
    sentence = "When the rain had finally stopped, " + "we walked on and on " * 5 + "till dark. "
    first, rest, second = (run.text(KOKORO_TABLE) for run in runs(kokoro_mock, sentence * 2))
    assert f"{first} {rest}" == second


def test_chunks_fade_into_their_pauses(say, kokoro_mock, tmp_path):
    """The model's sound starts and ends far from zero."""
    say(kokoro_mock, "One. Two.\n\nThree.")
    samples, rate = read_wav(tmp_path / "a.wav")
    edges = np.diff(samples != 0, prepend=False, append=False).nonzero()[0]
    silences = [(a, b) for a, b in edges[1:-1].reshape(-1, 2) if b - a > FRAME]
    assert [round((b - a) / rate, 2) for a, b in silences] == [0.25, 0.6]
    for edge in [edges[0], edges[-1], *np.ravel(silences)]:
        assert np.abs(np.diff(samples[max(edge - 20, 0) : edge + 20])).max() < 0.01


def test_memory_does_not_grow_with_the_text(say, kokoro_mock, tmp_path):
    options = ["--json", "--timestamps", tmp_path / "a.json"]
    short, long = (json.loads(say(kokoro_mock, prose(n), *options).stdout) for n in (1000, 10_000))
    assert len(json.loads((tmp_path / "a.json").read_text())) == 10_000
    assert long["audio_seconds"] > 9 * short["audio_seconds"]
    assert long["peak_memory_bytes"] <= 1.2 * short["peak_memory_bytes"]


def test_report(say, piper_mock, tmp_path):
    report = json.loads(say(piper_mock, "One. Two. Three.", "--json").stdout)
    samples, rate = read_wav(tmp_path / "a.wav")
    assert report["audio_seconds"] == pytest.approx(len(samples) / rate)
    assert (report["chunks"], report["sample_rate"], report["device"]) == (3, 22050, "cpu")
    assert 0 < report["first_audio_ms"] < report["wall_ms"]
    assert "open_to_audio_ms" not in report


def test_a_gpu_opens_while_the_model_loads(shoal, say, piper_mock, tmp_path):
    def say_on(device, status=0):
        files = ["--model", piper_mock, "-o", tmp_path / "gpu.wav"]
        return shoal("say", "One. Two.", *files, "--device", device, "--json", status=status)

    assert "there is no device gpu:99" in say_on("gpu:99", status=1).stderr
    assert not (tmp_path / "gpu.wav").exists()

    report = json.loads(say_on("gpu").stdout)
    assert report["device"] == "gpu:0"
    assert 0 < report["first_audio_ms"] < report["wall_ms"]
    assert report["open_to_audio_ms"] >= report["first_audio_ms"]
    say(piper_mock, "One. Two.")
    on_gpu, on_cpu = ([run.ids for run in runs_in(tmp_path / f)] for f in ("gpu.wav", "a.wav"))
    assert on_gpu == on_cpu != []


def test_each_word_is_timed_to_its_own_sounds(say, kokoro_mock, tmp_path):
    text = "\ufeff# Café\r\nOut of the **iPhone** 🎉 came $5\r\nmillion. Yes—no"
    (tmp_path / "text").write_bytes(text.encode())
    say(kokoro_mock, "", "-f", tmp_path / "text", "--timestamps", tmp_path / "a.json")
    samples, rate = read_wav(tmp_path / "a.wav")
    heard = {}
    for word in json.loads((tmp_path / "a.json").read_text()):
        written = text[word["offset"] : word["offset"] + word["length"]]
        assert written.replace("\r\n", " ") == word["text"]
        frames = round((word["end"] - word["start"]) * rate / FRAME)
        # Real networks start a sound one token early, and the times allow for that.
        levels = samples[round(word["start"] * rate) + FRAME + 75 :: FRAME][:frames]
        heard[word["text"]] = "".join(KOKORO_TABLE[round(level * 256)] for level in levels)
    assert list(heard.items()) == [
        ("Café", "kæfˈA"),
        ("Out", "ˌWT"),
        ("of", "əv"),
        ("the", "ðɪ"),
        ("iPhone", "ˈI fˈOn"),
        ("came", "kˈAm"),
        ("$5 million.", "fˈIv mˈɪliən dˈɑləɹz"),
        ("Yes—", "jˈɛs"),
        ("no", "nˈO"),
    ]


def test_timing_words_does_not_change_the_sound(say, piper_mock, tmp_path):
    text = prose(150) + " https://example.com/" + "long/" * 80
    say(piper_mock, text)
    plain = (tmp_path / "a.wav").read_bytes()
    say(piper_mock, text, "--timestamps", tmp_path / "a.json")
    assert (tmp_path / "a.wav").read_bytes() == plain
    words = json.loads((tmp_path / "a.json").read_text())
    assert [word["text"] for word in words] == text.split()
    times = [word[edge] for word in words for edge in ("start", "end")]
    assert times == sorted(times)
    samples, rate = read_wav(tmp_path / "a.wav")
    assert times[-1] == pytest.approx(len(samples) / rate - 0.25, abs=0.05)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--voice", "af_hart"], 1, '"af_hart"; this model has: af_heart, af_bella, bf_emma'),
        (["--voice", "af_bella:0,af_heart"], 1, "weight must be a number above 0"),
        (["--voice", "af_bella:nan"], 1, "weight must be a number above 0"),
        (["--voice", "jf_alpha"], 3, "Japanese or Chinese"),
        (["--voice-folder", "absent"], 1, "no .bin file in absent"),
        (["--language", "xx"], 1, 'does not start with the language "xx"'),
        (["--language=--help"], 1, "is not a language"),
        (["--speed", "0"], 2, "--speed must be from 0.25 to 4"),
        (["--speed", "4.5"], 2, "--speed must be from 0.25 to 4"),
        (["--speed", "nan"], 2, "--speed must be from 0.25 to 4"),
        (["--timestamps", "a.doc"], 2, "does not end in .json, .srt or .vtt"),
        (["--timestamps", "./a.wav"], 2, "each need their own file"),
        (["--timestamps", "-", "--json"], 2, "each need their own file"),
        (["--format", "opus", "--sample-rate", "22050"], 2, "it can have 24000"),
        (["-f", "a.wav"], 2, "would be overwritten"),
        (["-f", "absent"], 1, "cannot read absent: No such file"),
        (["-f", "."], 1, "Is a directory"),
        (["Hi", "-f", "text"], 2, "not both"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(
    say, kokoro_mock, tmp_path, options, status, message
):
    (tmp_path / "a.wav").write_text("earlier")
    assert message in say(kokoro_mock, "Hello", *options, status=status, cwd=tmp_path).stderr
    assert (tmp_path / "a.wav").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.wav", "kokoro"]


def test_a_late_bad_byte_leaves_no_file(say, piper_mock, tmp_path):
    text = b"Fine. " * 1000 + b"\xff."
    refused = say(piper_mock, text, "--timestamps", tmp_path / "a.srt", text=False, status=1)
    assert b"not UTF-8" in refused.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["piper"]


def test_a_missing_or_broken_espeak_is_named(say, piper_mock, tmp_path):
    path = {"PATH": str(tmp_path)}
    assert "apt install espeak-ng" in say(piper_mock, "Hi", env=path, status=1).stderr
    script = f"#!/bin/sh\nread line\necho ready\nexec {shutil.which('false')}\n"
    (tmp_path / "espeak-ng").write_text(script)
    (tmp_path / "espeak-ng").chmod(0o755)
    assert "espeak-ng has stopped" in say(piper_mock, "Hi", env=path, status=1).stderr


def test_a_damaged_model_is_named(say, piper_mock, kokoro_mock, kitten_mock):
    config = piper_mock.with_suffix(".onnx.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"phoneme_type": "pinyin"}))
    assert '"pinyin"' in say(piper_mock, "Hi", status=3).stderr
    config.write_text("{}")
    assert f"{config} is damaged" in say(piper_mock, "Hi", status=1).stderr
    config.unlink()
    assert f"needs {config.name}" in say(piper_mock, "Hi", status=1).stderr

    voice = kokoro_mock / "voices" / "af_heart.bin"
    np.full(256, np.nan, np.float32).tofile(voice)
    assert "not numbers" in say(kokoro_mock, "Hi", status=1).stderr
    voice.write_text("a pointer to a large file")
    assert "af_heart.bin is not a Kokoro voice" in say(kokoro_mock, "Hi", status=1).stderr

    np.savez(kitten_mock / "voices.npz", short=np.zeros((4, 8), np.float32))
    assert "rows of 256" in say(kitten_mock, "Hi", status=1).stderr
