"""`shoal spectrogram`: its pictures are read back through their own colour scale."""

import json
import struct
import wave

import numpy as np
import pytest
from PIL import Image

RATE = 8000
PLOT = np.s_[48:560, 80:1280]
SCALE = np.s_[48:560, 1320]


def tone(hertz, seconds, amplitude=0.5):
    return amplitude * np.sin(2 * np.pi * hertz / RATE * np.arange(round(seconds * RATE)))


def write_wav(path, *pieces):
    """Each piece is [samples] or [samples, channels]."""
    with wave.open(str(path), "wb") as file:
        file.setparams((pieces[0][0].size if len(pieces[0]) else 1, 2, RATE, 0, "NONE", ""))
        for piece in pieces:
            file.writeframes(np.round(piece * 32767).astype("<i2").tobytes())


@pytest.fixture
def draw(shoal, tmp_path):
    """The report, and each pixel's dB below the top of the scale, as [frequency, time]."""

    def run(*pieces, options=()):
        write_wav(tmp_path / "in.wav", *pieces)
        done = shoal("spectrogram", "in.wav", "-o", "out.png", "--json", *options, cwd=tmp_path)
        pixels = np.asarray(Image.open(tmp_path / "out.png").convert("L"))
        levels = np.interp(pixels[PLOT][::-1], pixels[SCALE][::-1], np.linspace(-100, 0, 512))
        return json.loads(done.stdout), levels

    return run


def test_tones_lie_at_their_time_frequency_and_level(draw, device):
    report, levels = draw(tone(1000, 1), tone(3000, 2, 0.005), options=["--device", device])
    assert (report["seconds"], report["sample_rate"], report["channels"]) == (3, RATE, 1)
    assert report["peak_db"] == pytest.approx(-6.02, abs=0.01)
    assert report["cpu_fallbacks"] == 0
    for columns, row, level in [(np.s_[10:390], 128, -6), (np.s_[410:1190], 384, -46)]:
        assert np.abs(levels[:, columns].argmax(axis=0) - row).max() <= 2
        np.testing.assert_allclose(levels[row, columns], level, atol=1)


def test_levels_match_numpy(draw):
    # One frame for each column of pixels and one frequency for each row, over several batches.
    signal = np.random.default_rng(0).uniform(-1, 1, 1200 * 100)
    report, levels = draw(signal, options=["--window", 1024])
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(signal, 512), 1024)[:-1:100]
    expected = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(1025)[:-1])).T / 256)
    assert report["peak_db"] == pytest.approx(expected.max(), abs=0.01)
    top = 10 * np.ceil(expected.max() / 10)
    np.testing.assert_allclose(levels[:-1], np.maximum(expected[:511] - top, -100), atol=1)


def test_the_axes_and_the_scale_are_labelled(draw, tmp_path):
    draw(tone(1000, 1))
    ink = np.asarray(Image.open(tmp_path / "out.png").convert("L")) == 0
    for margin in [ink[48:560, :70], ink[570:590], ink[598:], ink[48:560, 1346:], ink[:36]]:
        assert 0.002 < margin.mean() < 0.2


def test_channels_in_opposite_phase_do_not_cancel(draw):
    report, _ = draw(np.stack([tone(1000, 1), -tone(1000, 1)], axis=1))
    assert report["channels"] == 2
    assert report["peak_db"] == pytest.approx(-6.02, abs=0.01)


def test_silence(draw):
    report, levels = draw(np.zeros(RATE))
    assert report["peak_db"] is None
    assert levels.max() < -99


@pytest.mark.parametrize("samples", [1, 2, 17, 1199, 1201])
def test_very_short_files(draw, samples):
    report, levels = draw(np.full(samples, 0.5))
    assert report["seconds"] == samples / RATE
    assert levels[0].min() > -20


def test_an_hour_needs_little_more_memory_than_a_minute(draw):
    low, high = tone(1000, 60), tone(3000, 60)
    minute, _ = draw(low)
    hour, levels = draw(*[low] * 45, *[high] * 15)
    assert hour["seconds"] == 3600
    assert hour["peak_memory_bytes"] < minute["peak_memory_bytes"] + 16e6
    np.testing.assert_allclose(levels[128, 1:899], -6, atol=1)
    np.testing.assert_allclose(levels[384, 901:-1], -6, atol=1)


def float_wav(*samples):
    data = np.array(samples, "<f4").tobytes()
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 3, 1, RATE, 4 * RATE, 4, 32)
    body = b"WAVE" + form + struct.pack("<4sI", b"data", len(data)) + data
    return struct.pack("<4sI", b"RIFF", len(body)) + body


BAD_FILES = {
    "No such file": None,
    "not recognised": b"This is no sound file.",
    "cannot read it as audio": float_wav(0)[:30],
    "no samples": float_wav(),
    "NaN": float_wav(0, np.nan),
    "far past full scale": float_wav(0, 1e38),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named(shoal, tmp_path, cause):
    if BAD_FILES[cause] is not None:
        (tmp_path / "in.wav").write_bytes(BAD_FILES[cause])
    message = shoal("spectrogram", "in.wav", "-o", "out.png", status=1, cwd=tmp_path).stderr
    assert "in.wav" in message and cause in message
    assert not (tmp_path / "out.png").exists()
