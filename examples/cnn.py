"""Trains a small convolutional network to tell which way the stripes of a noisy picture run.

python cnn.py [SIDE [STEPS]]
"""

import sys
from typing import Any

import numpy as np

import shoal
from shoal import nn

DIRECTIONS = 10
RNG = np.random.default_rng(0)


def make_batch(count: int, side: int) -> tuple[Any, Any]:
    """Pictures, [count, 1, side, side], and their classes."""
    classes = RNG.integers(DIRECTIONS, size=count, dtype=np.int32)
    angle = classes.reshape(-1, 1, 1, 1) * np.pi / DIRECTIONS
    y, x = np.ogrid[:side, :side]
    stripes = np.sin(x * np.cos(angle) + y * np.sin(angle) + RNG.uniform(0, 7, angle.shape))
    return (stripes + RNG.normal(0, 0.5, stripes.shape)).astype(np.float32), classes


def first_weights() -> dict[str, Any]:
    shapes = {"first": (32, 1, 3, 3), "second": (64, 32, 3, 3), "head": (DIRECTIONS, 64)}
    weights = {}
    for name, shape in shapes.items():
        weights[name] = RNG.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape).astype(np.float32)
        weights[f"{name} bias"] = np.zeros(shape[0], np.float32)
    return weights


def scores(w: dict[str, Any], pictures: Any) -> shoal.Array:
    x = shoal.relu(nn.convolution(pictures, w["first"], bias=w["first bias"], padding=1))
    x = shoal.max_pool(x, 2, stride=2)
    x = shoal.relu(nn.convolution(x, w["second"], bias=w["second bias"], padding=1))
    return nn.linear(x.mean((2, 3)), w["head"].T, w["head bias"])


def loss(w: dict[str, Any], batch: tuple[Any, Any]) -> shoal.Array:
    return nn.cross_entropy(scores(w, batch[0]), batch[1])


def main(side: int = 28, steps: int = 200) -> None:
    trainer = nn.Trainer(loss, first_weights(), nn.AdamW())
    schedule = nn.Schedule(peak=0.02, warm_up=steps // 10, steps=steps)
    for _ in range(steps):
        trainer.step(make_batch(32, side), learning_rate=schedule)
    pictures, classes = make_batch(256, side)
    guesses = shoal.argmax(scores(trainer.weights, pictures), 1)
    print("accuracy", (guesses == classes).mean().item())
    print("fallbacks", shoal.counters().cpu_fallbacks)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
