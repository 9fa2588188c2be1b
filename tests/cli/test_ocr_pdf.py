"""A PDF gains a text layer and loses nothing. Poppler and qpdf are the judges."""

import json
from xml.etree import ElementTree

import numpy as np
import ocr_pages as pages
import pytest
from pdf_files import sheet, tool, typeset

SCAN = pages.block(["Scanned words"], 40).image.convert("L")
SIZE = "/MediaBox [0 0 240 160]"
TYPED = "BT /F 12 Tf 20 130 Td (Typed heading) Tj ET"


def scan(scale=1):
    """Operators that draw the scan, which stay in force if `scale` is not 1."""
    return (
        f"{scale} 0 0 {scale} 0 0 cm q {SCAN.width / 2} 0 0 {SCAN.height / 2} 20 30 cm "
        f"BI /W {SCAN.width} /H {SCAN.height} /BPC 8 /CS /G /F /AHx ID {SCAN.tobytes().hex()}> EI Q"
    )


def rich_pdf(title="Minutes", signature=""):
    """Two pages, with a link, a form field, a bookmark, tags and metadata."""
    return typeset(
        (f"{SIZE} /Annots [7 0 R 8 0 R]", f"{scan()} {TYPED}"),
        (SIZE, scan()),
        catalogue="/Outlines 9 0 R /AcroForm << /Fields [8 0 R] >> /Lang (en-GB) /Metadata 11 0 R "
        "/Dests << /end [5 0 R /Fit] >> /StructTreeRoot << /Type /StructTreeRoot >> "
        "/MarkInfo << /Marked true >>",
        more=[
            "<< /Type /Annot /Subtype /Link /Rect [0 0 9 9] /Border [0 0 0] /Dest /end >>",
            f"<< /Type /Annot /Subtype /Widget /T ({title}) /Rect [0 0 0 0] /P 3 0 R "
            f"{signature or '/FT /Tx /V ()'} >>",
            "<< /Type /Outlines /First 10 0 R /Last 10 0 R /Count 1 >>",
            f"<< /Title ({title}) /Parent 9 0 R /Dest /end >>",
            "<< /Type /Metadata /Subtype /XML /Length 7 >>\nstream\n<about>\nendstream",
        ],
    )


@pytest.fixture
def ocr(shoal, ppocr_v6, tmp_path):
    def run(*arguments, **options):
        command = ["ocr", "--device", "cpu", "--model", ppocr_v6, *arguments]
        return shoal(*command, cwd=tmp_path, **options)

    return run


@pytest.fixture
def searchable(ocr, tmp_path):
    """Adds text to a PDF, and checks that it is sound, small and looks the same."""

    def run(data, *options):
        before, after = tmp_path / "in.pdf", tmp_path / "out.pdf"
        before.write_bytes(data)
        ocr(before, *options, "-o", after)
        tool("qpdf", "--check", after)
        assert tool("pdftoppm", "-r", 100, after) == tool("pdftoppm", "-r", 100, before)
        assert after.stat().st_size < len(data) + 5000
        return after

    return run


def texts_of(pdf):
    return [
        " ".join(page.split()) for page in tool("pdftotext", pdf, "-").decode().split("\f")[:-1]
    ]


def structure_of(pdf):
    listing = json.loads(tool("qpdf", "--json", pdf))
    bookmarks = [(each["title"], each["destpageposfrom1"]) for each in listing["outlines"]]
    fields = [(each["fullname"], each["pageposfrom1"]) for each in listing["acroform"]["fields"]]
    return bookmarks, fields


def test_all_else_in_the_file_stays(searchable):
    result = searchable(rich_pdf())
    assert texts_of(result) == ["Typed heading Scanned words", "Scanned words"]
    assert structure_of(result) == ([("Minutes", 2)], [("Minutes", 1)])
    assert b'"end"' in tool("pdfinfo", "-dests", result)
    assert b"<about>" in tool("pdfinfo", "-meta", result)
    source = tool("qpdf", "--qdf", result, "-")
    assert all(
        part in source for part in [b"/Link", b"(en-GB)", b"/StructTreeRoot", b"/Marked true"]
    )


def test_a_second_run_adds_nothing(searchable):
    once = searchable(rich_pdf()).read_bytes()
    assert texts_of(searchable(once)) == ["Typed heading Scanned words", "Scanned words"]


def test_existing_text_is_reported_unless_it_is_read_again(ocr, searchable, tmp_path):
    earlier = "BT 3 Tr /F 20 Tf 35 50 Td (5canncd vvords) Tj ET 0 Tr"
    data = typeset((SIZE, f"{scan()} {earlier} {TYPED}"))
    assert texts_of(searchable(data)) == ["Typed heading 5canncd vvords"]
    (page,) = json.loads(ocr("in.pdf", "--format", "json").stdout)
    assert [(line["text"], line["embedded"]) for line in page["lines"]] == [
        ("Typed heading", True),
        ("5canncd vvords", True),
    ]
    assert ocr("in.pdf", "--redo-ocr").stdout == "Typed heading\nScanned words\n"
    assert texts_of(searchable(data, "--redo-ocr")) == ["Typed heading Scanned words"]


def test_an_existing_line_of_one_word_runs_across(ocr, tmp_path):
    words = ["One", "Two", "Three", "Minutes", "Appendix", "Index"]
    (tmp_path / "in.pdf").write_bytes(typeset(*map(sheet, words)))
    for page in json.loads(ocr("in.pdf", "--format", "json").stdout):
        (line,) = page["lines"]
        start, end = line["box"][:2]
        assert start[0] < end[0]
        assert start[1] == pytest.approx(end[1])


def test_a_watermark_hides_no_words(ocr, tmp_path):
    watermark = "0.9 g BT /F 75 Tf 5 30 Td (DRAFT) Tj ET 0 g"
    (tmp_path / "in.pdf").write_bytes(typeset((SIZE, f"{watermark} {scan()}")))
    assert sorted(ocr("in.pdf").stdout.split()) == ["DRAFT", "Scanned", "words"]


@pytest.mark.parametrize(
    "entries",
    [
        f"{SIZE} /Rotate 90",
        f"{SIZE} /Rotate 180",
        f"{SIZE} /Rotate -90 /CropBox [10 20 230 900]",
        "/MediaBox [-50 -30 240 160] /UserUnit 2",
    ],
)
def test_text_lies_on_its_ink(searchable, entries):
    """The second page has real text where the scan's is, and both leave the scale changed."""
    real = "0.9 0 0 0.9 0 0 cm BT /F 22 Tf 35 47 Td (Scanned words) Tj ET"
    result = searchable(typeset((entries, scan(0.9)), (entries, real)))
    assert (b"/UserUnit 2" in tool("qpdf", "--qdf", result, "-")) == ("UserUnit" in entries)
    listing = ElementTree.fromstring(tool("pdftotext", "-bbox", result, "-"))
    added, typed = (
        [[float(word.get(key)) for key in ["xMin", "yMin", "xMax", "yMax"]] for word in page]
        for page in listing.findall(".//{*}page")
    )
    assert np.array(added) == pytest.approx(np.array(typed), abs=6)


def test_a_page_in_large_units_is_drawn_finely(ocr, tmp_path):
    (tmp_path / "in.pdf").write_bytes(typeset(("/MediaBox [0 0 12 8] /UserUnit 20", scan(0.05))))
    (page,) = json.loads(ocr("in.pdf", "--format", "json").stdout)
    assert (page["width"], pages.text_of(page)) == (1000, "Scanned words")


def test_a_signed_file_needs_consent(ocr, searchable, tmp_path):
    signed = rich_pdf(signature="/FT /Sig /V << /Type /Sig /ByteRange [0 9 9 9] /Contents <00> >>")
    (tmp_path / "in.pdf").write_bytes(signed)
    assert "--invalidate-signatures" in ocr("in.pdf", "-o", "out.pdf", status=1).stderr
    assert not (tmp_path / "out.pdf").exists()
    assert "Scanned words" in ocr("in.pdf").stdout
    assert texts_of(searchable(signed, "--invalidate-signatures"))[1] == "Scanned words"
    assert texts_of(searchable(rich_pdf(signature="/FT /Sig")))[1] == "Scanned words"


def test_encryption_stays(searchable, tmp_path):
    (tmp_path / "plain.pdf").write_bytes(typeset((SIZE, scan())))
    locked = tool(
        "qpdf", "--encrypt", "", "owner", 256, "--print=none", "--", tmp_path / "plain.pdf", "-"
    )
    result = searchable(locked)
    assert b"print:no" in tool("pdfinfo", result) and texts_of(result) == ["Scanned words"]


def test_several_inputs_keep_their_bookmarks_and_fields(ocr, tmp_path):
    SCAN.save(tmp_path / "scan.png")
    for title in ["First", "Second"]:
        (tmp_path / f"{title}.pdf").write_bytes(rich_pdf(title))
    result = ocr("scan.png", "First.pdf", "scan.png", "Second.pdf", "-o", "all.pdf")
    assert "Second.pdf: its tags are left out" in result.stderr
    tool("qpdf", "--check", tmp_path / "all.pdf")
    expected = ["Scanned words", "Typed heading Scanned words", "Scanned words"]
    assert texts_of(tmp_path / "all.pdf") == expected * 2
    bookmarks, fields = structure_of(tmp_path / "all.pdf")
    assert (bookmarks, fields) == ([("First", 3), ("Second", 6)], [("First", 2), ("Second", 5)])


def test_a_page_that_cannot_be_read_is_kept(ocr, tmp_path):
    huge = sheet("huge", "/MediaBox [0 0 14400 14400]")
    (tmp_path / "in.pdf").write_bytes(typeset(huge, (SIZE, scan())))
    ocr("in.pdf", "-o", "out.pdf", status=1)
    assert texts_of(tmp_path / "out.pdf") == ["huge", "Scanned words"]
