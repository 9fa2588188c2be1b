"""Random arrays. Each thread has a stream that starts from seed 0, the same on every device."""

from shoal._core import multinomial, normal, seed, uniform

__all__ = ["multinomial", "normal", "seed", "uniform"]
