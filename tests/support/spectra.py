"""Compares speech whose waveforms differ."""

import numpy as np


def log_mel(waveform):
    frames = np.lib.stride_tricks.sliding_window_view(waveform.ravel(), 1024)[::256]
    spectrum = abs(np.fft.rfft(frames * np.hanning(1024) / 512)).T
    hertz = np.linspace(0, 12_000, len(spectrum))
    edges = 700 * (np.geomspace(1, 1 + 12_000 / 700, 82) - 1)
    bank = [np.interp(hertz, edges[at : at + 3], [0, 1, 0]) for at in range(80)]
    return np.log(np.maximum(bank @ spectrum, 1e-5))


def mel_distance(a, b):
    return abs(log_mel(a) - log_mel(b)).mean()
