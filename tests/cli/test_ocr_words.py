"""Word boxes, against the places where the words were drawn."""

import textwrap

import numpy as np
import ocr_pages as pages
import pytest
from ocr_pages import read, save_all
from PIL import ImageFont

SIZE, MARGIN = 24, 30
LINES = textwrap.wrap(pages.PROSE, 52)[:4]
CASES = {
    "sans": (LINES, pages.SANS, 0),
    "skewed": (LINES, pages.SERIF, 7),
    "sideways": (LINES, pages.MONO, 90),
    "upside-down": (LINES, pages.SANS, 180),
    "several windows": ([" ".join(LINES)], pages.SANS, 0),
    "chinese": (pages.HANZI[:2], pages.CHINESE, 0),
}


def drawn_words(lines, font):
    """Each word, with the left and right of its ink, and its middle height."""
    face = ImageFont.truetype(font, SIZE)
    for row, line in enumerate(lines):
        start = 0
        for word in line.split():
            mask, (offset, _) = face.getmask2(word)
            left, right = face.getlength(line[:start]) + offset + np.array(mask.getbbox()[::2])
            yield word, MARGIN + left, MARGIN + right, MARGIN + (row * 1.6 + 0.6) * SIZE
            start += len(word) + 1


def unturned(box, turned_size, size, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    centred = np.array(box) - np.array(turned_size) / 2
    return centred @ [[cosine, sine], [-sine, cosine]] + np.array(size) / 2


@pytest.mark.parametrize("model", ["ppocr_v6", "ppocr_v4"])
def test_words_lie_where_they_were_drawn(shoal, request, model, tmp_path):
    upright = {name: pages.block(text, SIZE, font) for name, (text, font, _) in CASES.items()}
    images = {name: pages.turned(upright[name], CASES[name][2]).image for name in CASES}
    results = read(shoal, request.getfixturevalue(model), *save_all(images, tmp_path))["results"]

    for (name, (lines, font, degrees)), result in zip(CASES.items(), results, strict=True):
        for line in result["lines"]:
            assert " ".join(word["text"] for word in line["words"]) == line["text"]
        words = [word for line in result["lines"] for word in line["words"]]
        errors = []
        for word, (text, left, right, y) in zip(words, drawn_words(lines, font), strict=True):
            assert word["text"] == text and 0.5 < word["score"] <= 1
            box = unturned(word["box"], images[name].size, upright[name].image.size, degrees)
            errors.append((box[:, 0] - [left, right, right, left]) / SIZE)
            assert y - SIZE < box[:2, 1].min() < y - SIZE / 4
            assert y + SIZE / 4 < box[2:, 1].max() < y + SIZE
        print(
            name,
            np.mean(errors, 0).round(2),
            f"mean {np.abs(errors).mean():.2f} em, worst {np.abs(errors).max():.2f} em",
        )
        # A letter is about half an em wide.
        assert np.abs(errors).max() < 0.4, name
