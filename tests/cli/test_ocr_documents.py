"""PDF input, hOCR and searchable PDF. Poppler, qpdf and an XML parser are the judges."""

import io
import json
import os
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import ocr_pages as pages
import pytest
from ocr_pages import save_all, text_of
from pdf_files import page_sizes, sheet, tool, typeset
from PIL import Image

MARKUP = pages.block(['<b>Fish & "chips"</b>', "it's (one) or a) C:\\temp\\new"], 28, pages.MONO)
PLAIN = pages.block(["The ferry left the harbour", "with 312 passengers"], 28)
CHINESE = pages.block(pages.HANZI[:2], 28, pages.CHINESE)
ODD_NAME = 'a <i> & "b"; bbox (1) \\ 100% é.png'
PAGES = {
    ODD_NAME: MARKUP,
    "chinese.png": CHINESE,
    "blank.png": pages.Page(Image.new("RGB", (90, 60), "white"), []),
    **{f"{degrees}.png": pages.turned(PLAIN, degrees) for degrees in (0, 1, 7, 90, 180, 270)},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    for name, page in PAGES.items():
        page.image.save(folder / name, dpi=(144, 144))
    return folder


@pytest.fixture(scope="module")
def ocr(shoal, ppocr_v6, folder):
    def run(*arguments, model=ppocr_v6, **options):
        return shoal("ocr", "--device", "cpu", "--model", model, *arguments, cwd=folder, **options)

    return run


@pytest.fixture(scope="module")
def results(ocr):
    found = json.loads(ocr(*PAGES, "--format", "json").stdout)
    assert [text_of(result) for result in found] == [page.text for page in PAGES.values()]
    return found


@pytest.fixture(scope="module")
def searchable(ocr, folder):
    ocr(*PAGES, "-o", "all.pdf")
    return folder / "all.pdf"


def words_of(result):
    return [word for line in result["lines"] for word in line["words"]]


def bounds(box):
    return [*np.min(box, axis=0), *np.max(box, axis=0)]


def properties(element):
    return dict(part.split(" ", 1) for part in element.get("title").split("; "))


def test_hocr_has_the_same_text_and_boxes(ocr, results):
    document = ElementTree.fromstring(ocr(*PAGES, "--format", "hocr").stdout)
    found = document.findall(".//*[@class='ocr_page']")
    for index, (page, result) in enumerate(zip(found, results, strict=True)):
        described = properties(page)
        assert unquote(described.pop("image")) == f'"{result["file"]}"'
        size = f"0 0 {result['width']} {result['height']}"
        assert described == {"bbox": size, "ppageno": str(index), "scan_res": "144 144"}
        assert ["".join(line.itertext()) for line in page] == PAGES[result["file"]].lines
        words = page.findall(".//*[@class='ocrx_word']")
        for element, word in zip(words, words_of(result), strict=True):
            assert (element.text, len(element)) == (word["text"], 0)
            assert properties(element)["bbox"].split() == list(map(str, bounds(word["box"])))
    angles = [int(properties(page[0]).get("textangle", 0)) for page in found[3:]]
    assert angles == pytest.approx([0, 1, 7, 90, 180, 270], abs=1)


def test_pdftotext_finds_every_line(searchable):
    tool("qpdf", "--check", searchable)
    for mode in [[], ["-layout"]]:
        texts = tool("pdftotext", *mode, searchable, "-").decode().split("\f")[:-1]
        lines = [[" ".join(line.split()) for line in text.splitlines() if line] for text in texts]
        assert lines == [page.lines for page in PAGES.values()]


def test_pdftotext_keeps_the_words_of_prose_apart(ocr, tmp_path):
    standard = pages.standard_pages()
    chosen = [standard["clean"], standard["skewed"], pages.turned(pages.prose(17, pages.SERIF), -2)]
    ocr(
        *save_all({i: page.image for i, page in enumerate(chosen)}, tmp_path),
        "-o",
        tmp_path / "prose.pdf",
    )
    assert (
        tool("pdftotext", tmp_path / "prose.pdf", "-").decode().split() == pages.PROSE.split() * 3
    )


def test_pdf_words_lie_on_their_boxes(searchable, results):
    listing = ElementTree.fromstring(tool("pdftotext", "-bbox", searchable, "-"))
    for page, result in zip(listing.findall(".//{*}page"), results, strict=True):
        if result["file"] in ["1.png", "7.png"]:
            continue  # Poppler has no sloping boxes
        for element, word in zip(page, words_of(result), strict=True):
            assert element.text == word["text"]
            pixels = [2 * float(element.get(key)) for key in ["xMin", "yMin", "xMax", "yMax"]]
            assert pixels == pytest.approx(bounds(word["box"]), abs=4)


def test_sloping_text_covers_its_ink(searchable, tmp_path):
    """With the text made visible, each word is a black bar."""
    source = tool("qpdf", "--qdf", searchable, "-")
    (tmp_path / "shown.pdf").write_bytes(
        source.replace(b"3 Tr", b"0 Tr").replace(b"/Scan Do", b" " * 8)
    )
    number = list(PAGES).index("7.png") + 1
    drawn = tool("pdftoppm", "-gray", "-r", 144, "-f", number, "-l", number, tmp_path / "shown.pdf")
    bars = np.asarray(Image.open(io.BytesIO(drawn))) < 128
    ink = np.asarray(PAGES["7.png"].image.convert("L")) < 128
    assert bars[ink].mean() > 0.9 and bars.mean() < 0.3


def test_pdf_shows_the_images_and_nothing_else(searchable, tmp_path):
    tool("pdfimages", "-png", searchable, tmp_path / "stored")
    for stored, page in zip(sorted(tmp_path.glob("stored*")), PAGES.values(), strict=True):
        assert np.array_equal(Image.open(stored).convert("RGB"), page.image)
    source = tool("qpdf", "--qdf", searchable, "-")
    (tmp_path / "text.pdf").write_bytes(source.replace(b"/Scan Do", b" " * 8))
    drawn = tool("pdftoppm", "-l", 1, tmp_path / "text.pdf")
    assert np.asarray(Image.open(io.BytesIO(drawn))).min() == 255


def test_a_photo_is_no_larger_as_a_page(ocr, tmp_path):
    photo = pages.photographed(PLAIN, (800, 400)).image
    for name in ["photo.png", "photo.jpg"]:
        photo.save(tmp_path / name)
        ocr(tmp_path / name, "-o", tmp_path / "photo.pdf")
        assert (tmp_path / "photo.pdf").stat().st_size < (tmp_path / name).stat().st_size + 4000


def test_page_size_follows_the_resolution(ocr, tmp_path):
    cases = {f"scan.{end}": ((300, 150), 150, (144, 72)) for end in ["png", "jpg", "tif", "bmp"]}
    cases["camera.jpg"] = ((1600, 1200), 72, (842, 631))
    cases["screenshot.png"] = ((192, 96), None, (144, 72))
    for end in ["png", "jpg", "tif", "bmp"]:
        cases[f"wide.{end}"] = ((400, 100), (200, 100), (144, 72))
        cases[f"tall.{end}"] = ((200, 300), (100, 300), (144, 72))
        cases[f"fine.{end}"] = ((408, 392), (204, 196), (144, 144))
    for name, (size, dpi, _) in cases.items():
        options = {"dpi": np.broadcast_to(dpi, 2).tolist()} if dpi else {}
        Image.new("L", size, 255).save(tmp_path / name, **options)
    ocr(*(tmp_path / name for name in cases), "--format", "pdf", "-o", tmp_path / "sizes")
    expected = np.array([points for _, _, points in cases.values()])
    assert page_sizes(tmp_path / "sizes") == pytest.approx(expected, abs=0.5)


def test_characters_past_the_basic_plane(ocr, ppocr_v6, tmp_path):
    """A changed dictionary makes the model read other characters, one of them a control."""
    files = pages.networks(ppocr_v6)
    (tmp_path / "det.onnx").symlink_to(files["det"])
    recognizer, characters = pages.without_dictionary(files["rec"])
    (tmp_path / "rec.onnx").write_bytes(recognizer)
    swaps = str.maketrans({"e": "\U00020bb7", "r": "é", "T": "\x01"})
    (tmp_path / "dict.txt").write_text("\n".join(characters).translate(swaps))
    expected = [line.translate(swaps) for line in PLAIN.lines]

    ocr("0.png", "-o", tmp_path / "odd.pdf", model=tmp_path)
    assert expected[1] in tool("pdftotext", tmp_path / "odd.pdf", "-").decode()
    page = ElementTree.fromstring(ocr("0.png", "--format", "hocr", model=tmp_path).stdout)[1][0]
    assert ["".join(line.itertext()) for line in page] == [
        line.replace("\x01", "\ufffd") for line in expected
    ]


def test_right_to_left_text(ocr, ppocr_v6, tmp_path):
    """With another dictionary, the model gives Arabic from left to right, as Paddle's does."""
    files = pages.networks(ppocr_v6)
    (tmp_path / "det.onnx").symlink_to(files["det"])
    recognizer, characters = pages.without_dictionary(files["rec"])
    (tmp_path / "rec.onnx").write_bytes(recognizer)
    swaps = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنه")
    (tmp_path / "dict.txt").write_text("\n".join(characters).translate(swaps))
    rows = [("left 312 words", "right side"), ("second row", "first")]
    pages.table(rows, [30, 400], 600).image.save(tmp_path / "page.png")
    expected = ["edis thgir sdrow 312 tfel".translate(swaps), "tsrif wor dnoces".translate(swaps)]
    assert ocr(tmp_path / "page.png", model=tmp_path).stdout.splitlines() == expected

    ocr(tmp_path / "page.png", "-o", tmp_path / "page.pdf", model=tmp_path)
    assert "edis thgir".translate(swaps) in tool("pdftotext", tmp_path / "page.pdf", "-").decode()
    assert ocr(tmp_path / "page.pdf").stdout.splitlines() == expected


def test_markdown(ocr, tmp_path):
    image = Image.new("RGB", (900, 700), "white")
    pages.write(image, ["Harbour notes"], 30, 20, 48)
    prose = [
        "The ferry left the harbour with its passen-",
        "gers and a cargo of winter apples, and",
        "came back after dark.",
    ]
    pages.write(image, prose, 30, 110, spacing=1.3)
    pages.write(image, ["Fares are <b>low</b> & *fair* in May."], 30, 220)
    pages.write(image, ["• Bring a coat", "• Book early"], 30, 280)
    cells = [
        (390, "Route", ["Remarks"], "Fare"),
        (435, "North", ["Sails every morning unless the wind", "is from the west"], "12"),
        (
            510,
            "South",
            ["Calls at both islands on its way out", "and at neither on its way back"],
            "18",
        ),
    ]
    for top, route, remarks, fare in cells:
        for left, lines in [(30, [route]), (190, remarks), (720, [fare])]:
            pages.write(image, lines, left, top, spacing=1.3)
    image.save(tmp_path / "page.png")
    ocr(tmp_path / "page.png", "-o", tmp_path / "page.md")
    assert (tmp_path / "page.md").read_text().split("\n\n") == [
        "# Harbour notes",
        " ".join(prose).replace("- ", ""),
        r"Fares are \<b\>low\</b\> & \*fair\* in May.",
        "- Bring a coat",
        "- Book early",
        "| Route | Remarks | Fare |\n| --- | --- | --- |\n"
        + "".join(
            f"| {route} | {' '.join(text)} | {fare} |\n" for _, route, text, fare in cells[1:]
        ),
    ]


def test_a_long_document_shows_progress(shoal, ppocr_v6, tmp_path):
    PLAIN.image.save(tmp_path / "long.tif", save_all=True, append_images=[PLAIN.image] * 2)
    screen, terminal = os.openpty()
    options = {"capture_output": False, "stdout": subprocess.PIPE, "stderr": terminal}
    result = shoal("ocr", "--model", ppocr_v6, tmp_path / "long.tif", **options)
    assert "page 1 of 3" in os.read(screen, 4096).decode()
    assert result.stdout == "\n".join([PLAIN.text + "\n"] * 3)
    os.close(screen)
    os.close(terminal)


def test_pdf_input(ocr, tmp_path):
    turned = sheet("second page", "/MediaBox [0 0 600 600] /CropBox [0 0 144 72] /Rotate 90")
    data = b"stray bytes\r\n" + typeset(sheet("first page"), turned)
    found = json.loads(ocr("-", "--format", "json", input=data, text=False).stdout)
    described = [(r["page"], r["width"], r["height"], text_of(r)) for r in found]
    assert described == [(1, 600, 300, "first page"), (2, 300, 600, "second page")]

    (tmp_path / "-r 1.pdf").write_bytes(data)
    ocr(tmp_path / "-r 1.pdf", "-o", tmp_path / "again.pdf")
    assert page_sizes(tmp_path / "again.pdf").tolist() == [[144, 72], [144, 72]]
    assert ocr(tmp_path / "again.pdf").stdout == "first page\n\nsecond page\n"


def test_bad_pdf_pages_do_not_lose_the_others(ocr, tmp_path):
    size, content = sheet("partly there")
    sheets = [sheet("huge", "/MediaBox [0 0 14400 14400]"), sheet("good page")]
    sheets += [(size, "/Lost Do"), (size, f"{content} /Lost Do")]
    (tmp_path / "mixed.pdf").write_bytes(typeset(*sheets))
    result = ocr(tmp_path / "mixed.pdf", status=1)
    assert result.stdout == "good page\n\npartly there\n"
    assert "page 1: a page of 200 x 200 inches is past the limit" in result.stderr
    assert "page 3: the PDF file is damaged" in result.stderr
    assert "page 4: part of the page may be missing" in result.stderr


def test_pdfs_that_cannot_be_opened(ocr, tmp_path):
    good, bad = tmp_path / "good.pdf", tmp_path / "bad.pdf"
    good.write_bytes(typeset(sheet("a secret")))
    bad.write_bytes(good.read_bytes()[:200])
    assert "bad.pdf: the PDF file is damaged" in ocr(bad, status=1).stderr
    tool("qpdf", "--encrypt", "user", "owner", 256, "--", good, bad)
    assert "needs a password" in ocr(bad, status=1).stderr
    tool("qpdf", "--encrypt", "", "owner", 256, "--", good, bad)
    assert ocr(bad).stdout == "a secret\n"
    assert "apt install poppler-utils" in ocr(good, env={"PATH": str(tmp_path)}, status=3).stderr


def test_options_that_do_not_go_with_a_pdf(ocr):
    assert "--detect-only" in ocr("0.png", "--format", "pdf", "--detect-only", status=2).stderr
    assert "their own file" in ocr("0.png", "--format", "pdf", "--json", status=2).stderr
