from collections.abc import Sequence
import os
from typing import Literal

import numpy.typing

import shoal._core


def resize(x: numpy.typing.ArrayLike, size: int | Sequence[int], *, filter: Literal['nearest', 'linear', 'cubic'] = 'linear', align: Literal['edges', 'corners', 'first'] = 'edges', antialias: bool = False) -> shoal._core.Array:
    """size has the new lengths of the last axes."""

def map_coordinates(x: numpy.typing.ArrayLike, coordinates: Sequence[numpy.typing.ArrayLike], *, filter: Literal['nearest', 'linear', 'cubic'] = 'linear', border: Literal['constant', 'edge', 'reflect', 'wrap', 'symmetric'] = 'constant', fill: float = 0) -> shoal._core.Array:
    """coordinates has an array [batch, points...] for each spatial axis."""

def warp(x: numpy.typing.ArrayLike, matrix: numpy.typing.ArrayLike, size: int | Sequence[int] = (), *, filter: Literal['nearest', 'linear', 'cubic'] = 'linear', border: Literal['constant', 'edge', 'reflect', 'wrap', 'symmetric'] = 'constant', fill: float = 0) -> shoal._core.Array:
    """matrix takes the (x, y, 1) of each pixel of the result to its source."""

def rotate(x: numpy.typing.ArrayLike, radians: float, *, centre: tuple[float, float] | None = None, filter: Literal['nearest', 'linear', 'cubic'] = 'linear', border: Literal['constant', 'edge', 'reflect', 'wrap', 'symmetric'] = 'constant', fill: float = 0) -> shoal._core.Array:
    """Anticlockwise, about the point (x, y)."""

def crop_and_resize(x: numpy.typing.ArrayLike, boxes: numpy.typing.ArrayLike, images: numpy.typing.ArrayLike, size: int | Sequence[int], *, filter: Literal['nearest', 'linear', 'cubic'] = 'linear', fill: float = 0) -> shoal._core.Array:
    """A box is (y1, x1, y2, x2), from 0 to 1."""

def dilate(x: numpy.typing.ArrayLike, filter: numpy.typing.ArrayLike, *, stride: int | Sequence[int] = (), dilation: int | Sequence[int] = (), padding: int | Sequence[int] = 0, padding_after: int | Sequence[int] | None = None) -> shoal._core.Array: ...

def depth_to_space(x: numpy.typing.ArrayLike, block: int) -> shoal._core.Array: ...

def space_to_depth(x: numpy.typing.ArrayLike, block: int) -> shoal._core.Array: ...

def space_to_batch(x: numpy.typing.ArrayLike, block: int | Sequence[int], before: int | Sequence[int] = (), after: int | Sequence[int] = ()) -> shoal._core.Array: ...

def batch_to_space(x: numpy.typing.ArrayLike, block: int | Sequence[int], before: int | Sequence[int] = (), after: int | Sequence[int] = ()) -> shoal._core.Array: ...

def non_max_suppression(boxes: numpy.typing.ArrayLike, scores: numpy.typing.ArrayLike, *, most: int | None = None, overlap: float = 0.5, least_score: float | None = None, sigma: float = 0) -> tuple[shoal._core.Array, shoal._core.Array]:
    """The positions of the chosen boxes, best first, and their scores."""

def load_image(path: str | os.PathLike) -> shoal._core.Array:
    """The first page, as uint8 [height, width, 3]."""

def save_png(path: str | os.PathLike, pixels: numpy.typing.ArrayLike) -> None:
    """Integers go from 0 to 255, and floats from 0 to 1."""
