"""Synthetic fields for the codec's tests. They use no random generator, whose output may change."""

import numpy as np


def noise(shape):
    """Even in [-0.5, 0.5), by an integer hash of the position."""
    state = np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64)
    for _ in range(3):
        state *= np.uint64(0xD1342543DE82EF95)
        state ^= state >> np.uint64(29)
    return (state >> np.uint64(11)).reshape(shape) * 2.0**-53 - 0.5


def waves(shape, roughness=0.01):
    """About unit height."""
    axes = np.indices(shape)
    field = roughness * noise(shape)
    for wave in range(1, 4):
        phase = sum(at * 0.07 * wave * np.cos(wave + 2 * axis) for axis, at in enumerate(axes))
        field += np.sin(phase + wave) / wave
    return field


def with_holes(field):
    field = np.where(field > 0.9, np.nan, field)
    field.flat[5:40] = 0.25
    field.flat[100:102] = np.inf, -np.inf
    return field


def golden_fields():
    """By name: the field, its absolute bound, and further options."""
    single = np.float32
    kinds = np.concatenate(
        [np.full(32768, 3.0), np.tile(noise((64,)), 512), waves((32768,), 0) / 64]
    )
    bursts = np.maximum(waves((6, 60, 110), 0), 0) * (1 + 0.3 * noise((6, 60, 110)) ** 3)
    marked = np.where(waves((9, 30, 40), 0) > 1, -9999, waves((9, 30, 40)).clip(-1))
    return {
        "wavelet": (280 + waves((13, 34, 45)).astype(single), 0.01, []),
        "masked_wavelet": (with_holes(waves((12, 30, 40))).astype(single), 0.02, ["--fill", 0.25]),
        "masked_predictive": (with_holes(waves((5, 20, 30), 0.3).clip(0)).astype(single), 1e-3, []),
        "four_axes": (waves((8, 9, 12, 14)).astype(single), 0.01, []),
        "network": (bursts.astype(single), 1e-4, ["--effort", "max"]),
        "double": (1e9 + waves((1, 40, 50)), 1e-3, []),
        "lossless": (np.exp(9 * waves((40, 50))) * np.sign(waves((40, 50)) + 1), 0, []),
        "kinds": ((kinds * 2**12).round().astype(single), 0, []),
        "stored": (noise((3, 2)).astype(single), 0, []),
        "marks": (marked.astype(single), 0.01, []),
        "lattice": (waves((9, 30, 40)).astype(single), 0.01, ["--fill", 0, "rewritable"]),
        "wide_lattice": (waves((20, 30)), 1e-10, ["rewritable"]),
    }
