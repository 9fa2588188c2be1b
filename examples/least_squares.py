"""Fits a trend and a seasonal cycle to each of many records, which have times of their own.

python least_squares.py [RECORDS [SAMPLES]]
"""

import sys
from typing import Any

import numpy as np

import shoal


def design(xp: Any, years: Any) -> Any:
    """For each time, a constant, a trend and three harmonics. `xp` is shoal, numpy or torch."""
    angles = [years * (2 * np.pi * harmonic) for harmonic in (1, 2, 3)]
    terms = [xp.ones_like(years), years, *map(xp.sin, angles), *map(xp.cos, angles)]
    return xp.stack(terms, axis=-1)


def fit(xp: Any, years: Any, values: Any) -> Any:
    return xp.linalg.lstsq(design(xp, years), values[..., None])[0][..., 0]


def make_records(records: int, samples: int) -> tuple[Any, Any, Any]:
    """Times, noisy values, and the true coefficients."""
    rng = np.random.default_rng(0)
    years, truth = rng.uniform(-5, 5, (records, samples)), rng.standard_normal((records, 8))
    values = np.einsum("rsk,rk->rs", design(np, years), truth) + rng.normal(0, 0.1, years.shape)
    return years, values, truth


def main(records: int = 10_000, samples: int = 256) -> None:
    years, values, truth = map(shoal.asarray, make_records(records, samples))
    print("error", shoal.sqrt(((fit(shoal, years, values) - truth) ** 2).mean()).item())
    print("fallbacks", shoal.counters().cpu_fallbacks)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
