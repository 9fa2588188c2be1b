"""What the codec's forms for Zarr, numcodecs and HDF5 share. Stores depend on `configuration`."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from shoal import codec
from shoal._devices import device


@dataclass(frozen=True, kw_only=True)
class Settings:
    abs: float | None = None
    rel: float | None = None
    lossless: bool = False
    fill: float | None = None
    effort: Literal["default", "max"] = "default"
    write_once: bool = False

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.abs, self.rel) if bound is not None]
        if len(bounds) + bool(self.lossless) != 1:
            raise TypeError("give exactly one of abs, rel and lossless")
        if not all(0 <= bound < math.inf for bound in bounds):
            raise ValueError(f"the bound must be finite and not negative, but is {bounds[0]}")
        if self.effort not in ("default", "max"):
            raise ValueError(f'effort must be "default" or "max", not {self.effort!r}')

    @classmethod
    def from_configuration(cls, configuration: dict[str, Any]) -> Self:
        if unknown := configuration.keys() - {field.name for field in fields(Settings)}:
            raise ValueError(f"the settings {sorted(unknown)} may need a later version of Shoal")
        fill: dict[str, Any] = {"fill": math.nan} if configuration.get("fill") == "NaN" else {}
        return cls(**configuration | fill)

    def configuration(self) -> dict[str, Any]:
        """As it is stored, in JSON's types."""
        bounds = {"abs": self.abs, "rel": self.rel}
        stored: dict[str, Any] = {name: float(b) for name, b in bounds.items() if b is not None}
        if self.lossless:
            stored["lossless"] = True
        if self.fill is not None:
            stored["fill"] = float(self.fill) if math.isfinite(self.fill) else "NaN"
        if self.effort != "default":
            stored["effort"] = self.effort
        if self.write_once:
            stored["write_once"] = True
        return stored


def require_floats(dtype: np.dtype[Any]) -> None:
    if dtype.char not in "fd":
        raise TypeError(f"Shoal's codec takes float32 and float64, not {dtype}")


def encode(chunk: NDArray[Any], settings: Settings, fill: float | None) -> bytes:
    # The codec takes 1 to 4 axes, so those of length 1 go, and the slowest are joined.
    shape = [length for length in chunk.shape if length != 1] or [1]
    if len(shape) > 4:
        shape[:-3] = [math.prod(shape[:-3])]
    # Chunks are too small to repay a GPU, and workers may be forked.
    with device("cpu"):
        return codec.compress(
            chunk.reshape(shape),
            abs=settings.abs,
            rel=settings.rel,
            lossless=settings.lossless,
            fill=fill if fill is not None and math.isfinite(fill) else None,
            effort=settings.effort,
            rewritable=not settings.write_once,
        )


def decode(stream: Any) -> NDArray[Any]:
    with device("cpu"):
        return codec.decompress(stream)
