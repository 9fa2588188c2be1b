"""Speech and OCR from Python. The command, which other tests check in depth, is their reference."""

import io
import json
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ocr_pages
import pytest
from conftest import CACHE
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from shoal import ocr, speech

TEXT = "Café prices rose. The first cup now costs $5, and the second is free."
LINES = ["Seven silver herring", "swam under the bridge"]


@pytest.fixture(scope="module")
def voice(piper):
    return speech.Model(piper)


@pytest.fixture(scope="module")
def reader(ppocr_v6):
    return ocr.Reader(ppocr_v6)


def samples_of(path):
    with wave.open(str(path)) as file:
        return file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), "<i2")


def test_speech_is_the_command_s(shoal, voice, piper, tmp_path):
    shoal("say", TEXT, "--model", piper, "--speed", 1.5, "--seed", 4, "-o", tmp_path / "theirs.wav")
    audio = voice.say(TEXT, speed=1.5, seed=4)
    audio.save(tmp_path / "ours.wav")
    rate, expected = samples_of(tmp_path / "theirs.wav")
    assert audio.sample_rate == voice.sample_rate == rate
    assert_allclose(audio.samples * 32767, expected, atol=2)
    assert_array_equal(samples_of(tmp_path / "ours.wav")[1], expected)


def test_a_stream_speaks_before_its_text_ends(voice):
    sent = []
    pieces = voice.stream((sent.append(letter) or letter for letter in TEXT), time_words=True)
    first = next(pieces)
    assert len(sent) < len(TEXT)
    pieces = [first, *pieces]
    whole = voice.say(TEXT, time_words=True)
    assert_array_equal(np.concatenate([piece.samples for piece in pieces]), whole.samples)
    assert tuple(word for piece in pieces for word in piece.words) == whole.words
    assert [TEXT[slice(*word.span)] for word in whole.words] == TEXT.split()
    assert 0 <= whole.words[0].start < whole.words[-1].end <= len(whole.samples) / whole.sample_rate


def test_a_model_is_found_by_its_short_name(piper, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(CACHE / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert speech.Model().voices[0].language == "en-us"
    with pytest.raises(OSError, match="HF_HUB_OFFLINE"):
        ocr.Reader("nobody/nothing")


def test_mistakes_in_speech(voice, tmp_path, monkeypatch):
    audio = voice.say("Yes.")
    monkeypatch.setenv("PATH", str(tmp_path))
    for error, words, mistake in [
        (FileNotFoundError, "absent", lambda: speech.Model(tmp_path / "absent.onnx")),
        (FileNotFoundError, "absent", lambda: audio.save(tmp_path / "absent" / "yes.wav")),
        (FileNotFoundError, "apt install", lambda: voice.say("Oui.", language="fr")),
        (ValueError, ".flac", lambda: audio.save(tmp_path / "yes.txt")),
        (ValueError, "speed", lambda: voice.stream("Yes.", speed=9)),
        (ValueError, "nobody", lambda: voice.say("Yes.", voice="nobody")),
        (TypeError, "pitch", lambda: voice.say("Yes.", pitch=2)),
    ]:
        with pytest.raises(error, match=words):
            mistake()
    assert not list(tmp_path.iterdir())


def test_ocr_is_the_command_s(shoal, reader, ppocr_v6, tmp_path):
    path = tmp_path / "page.png"
    ocr_pages.block(LINES).image.save(path)
    (page,) = json.loads(shoal("ocr", path, "--model", ppocr_v6, "--format", "json").stdout)
    lines = reader.read(path)
    assert ocr.to_text(lines).splitlines() == LINES
    assert_allclose([line.box for line in lines], [line["box"] for line in page["lines"]], atol=0.5)
    assert [word.text for word in lines[0].words] == LINES[0].split()
    assert [line.text for line in reader.detect(path)] == ["", ""]


def test_ocr_takes_any_form_of_an_image(reader):
    image = ocr_pages.block(LINES[:1]).image
    file = io.BytesIO()
    image.save(file, "png")
    ink_on_glass = np.zeros((image.height, image.width, 4), np.uint8)
    ink_on_glass[:, :, 3] = 255 - np.asarray(image.convert("L"))
    grey = np.asfortranarray(image.convert("L"))
    for form in (file.getvalue(), image, image.quantize(8), grey, ink_on_glass):
        assert ocr.to_text(reader.read(form)) == LINES[0] + "\n"


def test_ocr_writes_the_command_s_documents(shoal, reader, ppocr_v6, tmp_path):
    image = ocr_pages.block(LINES).image
    paths = [tmp_path / "page.png", tmp_path / "page.pdf"]
    for path in paths:
        image.save(path)

    def written(form, *files):
        return shoal("ocr", *files, "--model", ppocr_v6, "--format", form, text=False).stdout

    assert reader.to_pdf(*paths) == written("pdf", *paths)
    assert reader.to_hocr(*paths).encode() == written("hocr", *paths)
    assert reader.to_markdown(image).encode() == written("markdown", paths[0])
    searchable = reader.to_pdf(image, bytearray(paths[1].read_bytes()))
    for lines in reader.read_pages(searchable):
        assert [(line.text, line.embedded) for line in lines] == [(text, True) for text in LINES]


def test_pages_and_mistakes_in_ocr(reader, tmp_path):
    path = tmp_path / "two.tif"
    images = [Image.new("RGB", (30, 20), colour) for colour in ("red", "blue")]
    images[0].save(path, save_all=True, append_images=images[1:])
    assert_array_equal(list(ocr.pages(path)), images)
    for error, image in [
        (ValueError, path),
        (ValueError, b"not an image"),
        (ValueError, np.zeros((0, 5), np.uint8)),
        (ValueError, np.zeros((3, 50, 50), np.uint8)),
        (TypeError, np.zeros((5, 5))),
        (FileNotFoundError, tmp_path / "absent.png"),
    ]:
        with pytest.raises(error):
            reader.read(image)
    with pytest.raises(FileNotFoundError):
        ocr.Reader(tmp_path / "absent")


def test_threads_share_models(voice, reader):
    texts = [f"Gate {number} is open." for number in range(4)]

    def job(text):
        return voice.say(text).samples, reader.read(ocr_pages.block([text]).image)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(job, texts))
    for text, (samples, lines) in zip(texts, results, strict=True):
        assert_array_equal(samples, voice.say(text).samples)
        assert ocr.to_text(lines) == text + "\n"
