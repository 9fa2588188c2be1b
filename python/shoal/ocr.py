"""Finds and reads text in images and PDFs, with PP-OCR."""

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._exchange import bytes_in
from shoal._portable import Portable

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
    block: int = 0
    """Shared by the lines of a paragraph, or of a table."""
    column: int | None = None
    """In a table, from 0."""
    embedded: bool = False
    """It is a PDF's own text, and was not recognised."""


def pages(file: _File) -> Iterator[NDArray[np.uint8]]:
    """Each page of a file, given by path or contents, as RGB of the shape (height, width, 3)."""
    return (page.pixels for page in _decoded(file, redo_ocr=True))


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
        self._reader = Portable(_find, _load, model, precision)

    def read(self, image: _File | ArrayLike, *, redo_ocr: bool = False) -> list[Line]:
        """The lines of one page, in reading order.

        `image` is a file's path or contents, a Pillow image, or uint8 pixels: grey, RGB or RGBA.
        Text that a PDF has already is reported as it is, unless `redo_ocr` is set.
        """
        page = _one_page(image, redo_ocr)
        page.read(self._reader.get())
        return _lines(page)

    def detect(self, image: _File | ArrayLike) -> list[Line]:
        """The same without text and words, and with the detector's scores."""
        page = _one_page(image, redo_ocr=True)
        page.detect(self._reader.get())
        return _lines(page)

    def read_pages(
        self, *images: _File | ArrayLike, redo_ocr: bool = False
    ) -> Iterator[list[Line]]:
        """The lines of each page of each image or file."""
        return map(_lines, self._read_all(images, redo_ocr))

    def to_markdown(self, *images: _File | ArrayLike, redo_ocr: bool = False) -> str:
        """All pages as headings, paragraphs, lists and tables."""
        return "\n".join(page.markdown() for page in self._read_all(images, redo_ocr))

    def to_hocr(self, *images: _File | ArrayLike, redo_ocr: bool = False) -> str:
        """All pages as one hOCR document."""
        read = enumerate(self._read_all(images, redo_ocr))
        body = "".join(page.hocr(index) for index, page in read)
        return _core.hocr_head() + body + _core.hocr_foot()

    def to_pdf(
        self,
        *images: _File | ArrayLike,
        redo_ocr: bool = False,
        invalidate_signatures: bool = False,
    ) -> bytes:
        """All pages as one searchable PDF. A PDF's own pages are kept, and gain unseen text."""
        # A PDF's bytes are read again at the end, so they must not move meanwhile.
        held = [memoryview(each) if isinstance(each, bytearray) else each for each in images]
        pdf = _core.SearchablePdf(invalidate_signatures)
        for page in self._read_all(held, redo_ocr):
            pdf.add(page)
        return pdf.finish()

    def _read_all(self, images: Iterable[Any], redo_ocr: bool) -> Iterator[_core.OcrPage]:
        for image in images:
            for page in _pages_of(image, redo_ocr):
                page.read(self._reader.get())
                yield page


def _find(model: str | os.PathLike[str]) -> os.PathLike[str]:
    return _core.ocr_model_folder(model)


def _load(folder: os.PathLike[str], precision: Any) -> _core.OcrReader:
    return _core.OcrReader.load(folder, precision)


def _decoded(file: _File, redo_ocr: bool) -> Iterator[_core.OcrPage]:
    if isinstance(file, str | os.PathLike):
        return iter(_core.PageReader(file, redo_ocr).next, None)
    return iter(_core.PageReader(bytes_in(file), "the image", redo_ocr).next, None)


def _one_page(image: Any, redo_ocr: bool) -> _core.OcrPage:
    found = list(itertools.islice(_pages_of(image, redo_ocr), 2))
    if len(found) != 1:
        raise ValueError("the file does not have exactly one page: use `read_pages`")
    return found[0]


def _pages_of(image: Any, redo_ocr: bool) -> Iterable[_core.OcrPage]:
    if isinstance(image, str | os.PathLike | bytes | bytearray | memoryview):
        return _decoded(image, redo_ocr)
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
    return [_core.OcrPage.of(np.ascontiguousarray(np.atleast_3d(pixels)))]


def _box(corners: list[_core.OcrPoint]) -> _Box:
    return tuple((corner.x, corner.y) for corner in corners)


def _line(line: _core.OcrLine) -> Line:
    words = tuple(Word(word.text, word.score, _box(word.box)) for word in line.words)
    column = line.column if line.column >= 0 else None
    box = _box(line.box)
    return Line(line.text, line.score, box, line.row, words, line.block, column, line.embedded)


def _lines(page: _core.OcrPage) -> list[Line]:
    return [_line(line) for line in page.lines]
