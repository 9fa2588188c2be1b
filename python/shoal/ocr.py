"""Finds and reads text in images, with PP-OCR."""

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._exchange import bytes_in

__all__ = ["Line", "Reader", "Word", "pages", "to_text"]

_Box = tuple[tuple[float, float], ...]
_File = str | os.PathLike[str] | bytes | bytearray | memoryview


@dataclass(frozen=True)
class Word:
    text: str
    score: float
    box: _Box


@dataclass(frozen=True)
class Line:
    """A run of text with no wide gap in it: a line of prose, or a cell of a table."""

    text: str
    score: float
    box: _Box
    """Four (x, y) in pixels, clockwise from the text's own top left."""
    row: int
    """Shared by lines that are read side by side."""
    words: tuple[Word, ...]


def pages(file: _File) -> Iterator[NDArray[np.uint8]]:
    """Each page of a file, given by path or contents, as RGB of the shape (height, width, 3)."""
    return (page.pixels for page in _decoded(file))


def to_text(lines: Iterable[Line]) -> str:
    """A line of text for each row."""
    rows = itertools.groupby(lines, lambda line: line.row)
    return "".join(" ".join(line.text for line in row) + "\n" for _, row in rows)


class Reader:
    """A model by short name, repository or folder, as for `shoal ocr`. Threads may share it."""

    def __init__(
        self,
        model: str | os.PathLike[str] = "ppocr-v6-small",
        *,
        precision: Literal["auto", "f32", "f16"] = "auto",
    ) -> None:
        self._reader = _core.OcrReader.load(_core.ocr_model_folder(model), precision)

    def read(self, image: _File | ArrayLike) -> list[Line]:
        """The lines of one page, in reading order.

        `image` is a file's path or contents, a Pillow image, or uint8 pixels: grey, RGB or RGBA.
        """
        return [_line(line) for line in self._reader.read(_one_page(image))]

    def detect(self, image: _File | ArrayLike) -> list[Line]:
        """The same without text and words, and with the detector's scores."""
        return [_line(line) for line in self._reader.detect(_one_page(image))]


def _decoded(file: _File) -> Iterator[_core.Image]:
    if isinstance(file, str | os.PathLike):
        return iter(_core.ImageReader(file).next, None)
    return iter(_core.ImageReader(bytes_in(file), "the image").next, None)


def _one_page(image: Any) -> _core.Image:
    if isinstance(image, str | os.PathLike | bytes | bytearray | memoryview):
        found = list(itertools.islice(_decoded(image), 2))
        if len(found) != 1:
            raise ValueError("the file does not have exactly one page: read each of `pages(file)`")
        return found[0]
    # A Pillow image may hold indices into a palette, or inks.
    if getattr(image, "mode", "RGB") not in ("RGB", "RGBA", "L"):
        image = image.convert("RGBA")
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8:
        raise TypeError(f"pixels must be uint8, not {pixels.dtype}")
    if pixels.ndim not in (2, 3):
        raise ValueError(
            f"an image is (height, width) or (height, width, channels): {pixels.shape}"
        )
    return _core.Image.of(np.ascontiguousarray(np.atleast_3d(pixels)))


def _box(corners: list[_core.OcrPoint]) -> _Box:
    return tuple((corner.x, corner.y) for corner in corners)


def _line(line: _core.OcrLine) -> Line:
    words = tuple(Word(word.text, word.score, _box(word.box)) for word in line.words)
    return Line(line.text, line.score, _box(line.box), line.row, words)
