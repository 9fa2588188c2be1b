"""The files and streams of `shoal say`, read back by FFmpeg."""

import io
import json
import os
import pty
import signal
import subprocess

import av
import numpy as np
import pytest
import speech_mocks
from scipy.signal import correlate, resample_poly
from speech_mocks import read_wav

TEXT = "The first sentence is here. And then comes a second one."


@pytest.fixture
def command(tmp_path):
    return ["say", "--device", "cpu", "--model", speech_mocks.piper(tmp_path / "piper")]


@pytest.fixture
def reference(shoal, command, tmp_path):
    shoal(*command, TEXT, "-o", tmp_path / "reference.wav")
    return read_wav(tmp_path / "reference.wav")[0]


def decode(contents):
    """The codec, the rate, the samples, and the seconds that the header gives."""
    with av.open(io.BytesIO(contents)) as file:
        stream = file.streams.audio[0]
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(stream)])
        if samples.dtype == np.int16:
            samples = samples / 32767
        return stream.codec.canonical_name, stream.rate, samples, (file.duration or 0) / 1e6


def likeness(expected, actual):
    """1 for the same sound, at the best delay."""
    return correlate(actual, expected).max() / np.linalg.norm(actual) / np.linalg.norm(expected)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", ["wav", "flac", "opus", "mp3"])
def test_formats(shoal, command, reference, tmp_path, name, streamed):
    if streamed:
        contents = shoal(*command, TEXT, "-o", "-", "--format", name, text=False).stdout
    else:
        shoal(*command, TEXT, "-o", tmp_path / f"a.{name.upper()}")
        contents = (tmp_path / f"a.{name.upper()}").read_bytes()
    codec, rate, samples, seconds = decode(contents)
    assert (codec, rate) == (name.replace("wav", "pcm_s16le"), 48000 if name == "opus" else 22050)
    if name in ("wav", "flac"):
        np.testing.assert_allclose(samples, reference, atol=1.5 / 32767)
    else:
        assert likeness(resample_poly(reference, rate, 22050), samples) > 0.95
    # An MP3 stream cannot tell a decoder to drop the encoder's delay and padding.
    slack = 0.15 if streamed and name == "mp3" else 0.001
    assert -0.001 <= len(samples) / rate - len(reference) / 22050 <= slack
    if not streamed:
        assert seconds == pytest.approx(len(reference) / 22050, abs=0.1)


def test_raw_samples_and_another_rate(shoal, command, reference):
    def raw(*options):
        output = shoal(*command, TEXT, "-o", "-", "--format", "pcm", *options, text=False).stdout
        return np.frombuffer(output, "<i2") / 32767

    np.testing.assert_array_equal(raw(), reference)
    slower, expected = raw("--sample-rate", "16000"), resample_poly(reference, 16000, 22050)
    assert abs(len(slower) - len(expected)) <= 1
    assert likeness(expected, slower) > 0.995


def test_loud_samples_are_clipped_not_wrapped(shoal, tmp_path):
    model = speech_mocks.kokoro(tmp_path)
    speech_mocks.style_table(510, 12).tofile(model / "voices" / "af_heart.bin")
    shoal("say", "Hi", "--model", model, "--device", "cpu", "-o", tmp_path / "a.wav")
    assert speech_mocks.runs_in(tmp_path / "a.wav")[0].settings[1] == 8


def test_a_sentence_is_heard_before_the_next_is_written(shoal, command):
    first = shoal(*command, "First this.", "-o", "-", text=False).stdout
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["timeout", "120", shoal.path, *command, "-o", "-"], **pipes) as process:
        process.stdin.write(b"First this.\n")
        process.stdin.flush()
        assert process.stdout.read(len(first)) == first
        rest, _ = process.communicate(b"Then that.")
    assert first + rest == shoal(*command, "First this. Then that.", "-o", "-", text=False).stdout


def test_a_closed_pipe_ends_it_quietly(shoal, command, tmp_path):
    options = [TEXT * 100, "-o", "-", "--timestamps", tmp_path / "a.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([shoal.path, *command, *options], **pipes) as process:
        process.stdout.read(100)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE
    assert [path.name for path in tmp_path.iterdir()] == ["piper"]


@pytest.mark.parametrize("name", ["wav", "flac", "opus", "mp3"])
def test_a_full_disk_is_named(shoal, command, name):
    refused = shoal(*command, TEXT, "-o", "/dev/full", "--format", name, status=1)
    assert "No space left" in refused.stderr


def test_the_output_needs_a_name_and_a_known_format(shoal, command, tmp_path):
    assert "-o speech.wav" in shoal(*command, TEXT, status=2).stderr
    assert "--format" in shoal(*command, TEXT, "-o", tmp_path / "a.m4a", status=2).stderr


def test_only_a_terminal_gets_a_bar_and_never_audio(shoal, command, tmp_path):
    assert shoal(*command, TEXT, "-o", tmp_path / "a.wav").stderr == ""
    screen, terminal = pty.openpty()
    on_terminal = {"capture_output": False, "stdout": terminal, "stderr": terminal}
    shoal(*command, "One two. Three four. Five.", "-o", tmp_path / "a.wav", **on_terminal)
    shoal(*command, TEXT, "-o", "-", status=2, **on_terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        shown = b""
        while b"--help" not in shown:
            shown += file.read(4096)
    assert b"======= " in shown and b" 76%  0:00 of audio" in shown
    assert b"audio to the terminal" in shown


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_subtitles(shoal, command, tmp_path, name):
    text = "Use `<b>R&D</b>` a-->b {\\an8}x."

    def cues(*options):
        shoal(*command, text, "-o", "/dev/null", "--timestamps", tmp_path / f"a.{name}", *options)
        with av.open(tmp_path / f"a.{name}") as file:
            return [
                (packet.pts / 1000, (packet.pts + packet.duration) / 1000, cue.dialogue.decode())
                for packet in file.demux()
                for cue in packet.decode()
            ]

    words = json.loads(shoal(*command, text, "-o", "/dev/null", "--timestamps", "-").stdout)
    assert [cue[:2] for cue in cues()] == [(word["start"], word["end"]) for word in words]
    shown = [cue[2].replace("\u2060", "") for cue in cues()]
    assert shown[:3] == text.replace("`", "").split()[:3]
    assert "{\\an8}" not in (tmp_path / "a.srt").read_text() if name == "srt" else "an8" in shown[3]
    pairs = cues("--cue-words", "3")
    assert [cue[:2] for cue in pairs] == [(words[i]["start"], words[i + 1]["end"]) for i in (0, 2)]
