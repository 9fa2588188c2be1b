"""The order in which plain `pdftotext` gives a searchable PDF's text. It goes by places alone."""

import json
import textwrap
from xml.etree import ElementTree

import numpy as np
import ocr_pages as pages
import pytest
from pdf_files import tool
from PIL import Image, ImageFont

LINES = textwrap.wrap(pages.PROSE, 30)


@pytest.fixture
def ocr(shoal, ppocr_v6, tmp_path):
    def run(*arguments):
        return shoal("ocr", "--device", "cpu", "--model", ppocr_v6, *arguments, cwd=tmp_path).stdout

    return run


@pytest.fixture
def extracted(ocr, tmp_path):
    def run(image):
        image.save(tmp_path / "page.png", dpi=(144, 144))
        ocr("page.png", "-o", "page.pdf")
        return " ".join(tool("pdftotext", tmp_path / "page.pdf", "-").decode().split())

    return run


def write(image, lines, left, row):
    pages.write(image, lines, left, 30 + 26 * row, 20, pages.SERIF, spacing=1.3)


def level_paragraphs():
    image = Image.new("RGB", (860, 340), "white")
    for left, column in [(30, LINES[:9]), (410, LINES[9:18])]:
        write(image, column[:5], left, 0)
        write(image, column[5:], left, 6)
    return image


@pytest.mark.parametrize("degrees", [0, -3, 90, 180])
def test_level_paragraphs_are_not_read_as_a_table(extracted, degrees):
    page = pages.turned(pages.Page(level_paragraphs(), LINES[:18]), degrees)
    assert extracted(page.image) == " ".join(page.lines)


def placed_words(ocr, folder):
    """The bounds of each word, as Poppler has them and as they were found."""
    [result] = json.loads(ocr("page.png", "--format", "json"))
    listing = ElementTree.fromstring(tool("pdftotext", "-bbox", folder / "page.pdf", "-"))
    placed = [word for word in listing.findall(".//{*}word") if word.text.strip()]
    words = [word for line in result["lines"] for word in line["words"]]
    for element, word in zip(placed, words, strict=True):
        pixels = [2 * float(element.get(key)) for key in ["xMin", "yMin", "xMax", "yMax"]]
        yield pixels, [*np.min(word["box"], axis=0), *np.max(word["box"], axis=0)]


def test_words_in_columns_lie_on_their_boxes(extracted, ocr, tmp_path):
    extracted(level_paragraphs())
    for pixels, bounds in placed_words(ocr, tmp_path):
        assert pixels == pytest.approx(bounds, abs=4)


@pytest.mark.parametrize("degrees", [-3, 1.5, 3])
def test_tall_skewed_columns_that_overlap_across_the_page(extracted, ocr, tmp_path, degrees):
    lines = [textwrap.wrap(line, 30)[0] for line in pages.sentences(100, 12)]
    width = max(map(ImageFont.truetype(pages.SERIF, 20).getlength, lines))
    image = Image.new("RGB", (800, 1360), "white")
    write(image, lines[:50], 30, 0)
    write(image, lines[50:], 30 + width + 18, 0)
    assert extracted(pages.turned(pages.Page(image, lines), degrees).image) == " ".join(lines)
    placed, found = map(np.array, zip(*placed_words(ocr, tmp_path), strict=True))
    middles = found[:, 1::2].mean(axis=1)
    assert np.all((placed[:, 1] < middles) & (middles < placed[:, 3]))
    # For an upright gutter, each column gives up half of its drift, and half a line's height.
    moves = np.abs(placed - found)[:, ::2].max(axis=1)
    assert moves.max() < (image.height * np.sin(np.radians(abs(degrees))) + 26) / 2
    assert np.median(moves) < 4


@pytest.mark.parametrize("degrees", [-2.5, 2.5])
def test_a_skewed_receipt_keeps_its_rows(extracted, degrees):
    rows = [("Apple juice", "13.90"), ("Garden salad", "21.90"), ("Coffee", "4.50")]
    receipt = pages.table([*rows, ("Total", "40.30")], [30, 560], 680)
    assert extracted(pages.turned(receipt, degrees).image) == " ".join(receipt.lines)


def test_a_sideways_label_does_not_swap_the_columns(extracted):
    image = Image.new("RGB", (800, 460), "white")
    write(image, LINES[:14], 30, 0)
    write(image, LINES[14:20], 410, 8)
    label = pages.block(["Passengers"], 20, pages.SERIF, margin=5)
    image.paste(label.image.rotate(90, expand=True), (430, 60))
    write(image, ["Monday"], 560, 6)
    found = extracted(image).replace("Passengers ", "")
    assert found == " ".join([*LINES[:14], "Monday", *LINES[14:20]])


def test_a_column_that_goes_on_beside_a_picture(extracted):
    image = Image.new("RGB", (800, 440), "white")
    for lines, left, row in [(LINES[:6], 30, 0), (LINES[6:9], 30, 8), (LINES[9:15], 410, 0)]:
        write(image, lines, left, row)
    write(image, ["Page 45"], 660, 14)
    assert extracted(image) == " ".join([*LINES[:15], "Page 45"])


def inset_caption():
    wide, narrow = pages.sentences(12, 12), pages.sentences(8, 8, seed=1)
    wide = [textwrap.wrap(line, 36)[0] for line in wide]
    narrow = [textwrap.wrap(line, 24)[0] for line in narrow]
    caption = ["The harbour at dawn", "as the ferry saw it"]
    image = Image.new("RGB", (900, 330), "white")
    columns = []
    for left, indent in [(30, 0), (450, 130)]:
        top, middle, foot = wide[:3], narrow[:4], wide[3:6]
        wide, narrow = wide[6:], narrow[4:]
        for lines, start, row in [(top, left, 0), (middle, left + indent, 3), (foot, left, 7)]:
            write(image, lines, start, row)
        columns += top + middle + foot
    write(image, caption, 330, 4)
    return pages.Page(image, columns + caption)


def test_a_caption_set_into_both_columns_does_not_mix_them(extracted, ocr, tmp_path):
    page = inset_caption()
    assert extracted(page.image) == " ".join(page.lines)
    assert ocr("page.pdf") == ocr("page.png")
    for pixels, bounds in placed_words(ocr, tmp_path):
        assert pixels[1::2] == pytest.approx(bounds[1::2], abs=4)


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_line_in_the_margin_does_not_swap_the_columns(extracted, degrees):
    image = level_paragraphs()
    note = pages.block(["Printed in March"], 20, pages.SERIF, margin=5)
    image.paste(note.image.rotate(degrees, expand=True), (800, 90))
    assert extracted(image) == " ".join(LINES[:18] + note.lines)


def test_a_table_is_read_by_row_and_keeps_its_cells(extracted, ocr):
    rows = [("Name", "Department", "Started"), ("Margaret", "Research", "2019")]
    rows += [("Daniel", "Services", "2021"), ("Priya", "Accounts", "2016")]
    table = pages.table(rows, [30, 260, 520], 660)
    assert extracted(table.image) == " ".join(table.lines)
    assert ocr("page.pdf", "--format", "markdown") == ocr("page.png", "--format", "markdown")
