"""What `shoal ocr` reads, and in which order."""

import textwrap

import numpy as np
import ocr_pages as pages
import pytest
from ocr_pages import Page, character_errors, read, save_all, text_of
from pdf_files import tool
from PIL import Image, ImageDraw, ImageFont


@pytest.fixture(scope="module", params=["v4", "v6"])
def model(request):
    return request.getfixturevalue(f"ppocr_{request.param}")


@pytest.fixture
def results(shoal, ppocr_v6, tmp_path):
    def run(*images, model=ppocr_v6):
        return read(shoal, model, *save_all(dict(enumerate(images)), tmp_path))["results"]

    return run


@pytest.fixture
def assert_exact(results):
    def check(*known, **options):
        found = results(*(page.image for page in known), **options)
        assert [text_of(result) for result in found] == [page.text for page in known]

    return check


def in_column_order(lines):
    """RapidOCR reads across both columns. It is not charged for that."""

    def column(line):
        left, top = line[1][0]
        return 2 if top > 460 else 1 if top > 80 and left > 480 else 0

    return sorted(lines, key=column)


@pytest.mark.slow(model="v4")
def test_character_error_is_no_worse_than_rapidocr(shoal, model, tmp_path):
    known = pages.standard_pages()
    paths = save_all({name: page.image for name, page in known.items()}, tmp_path)
    peer = pages.rapidocr(model)
    for path, result in zip(paths, read(shoal, model, *paths)["results"], strict=True):
        lines = in_column_order(peer(path)) if path.stem == "two-column" else peer(path)
        truth = known[path.stem].text
        theirs = character_errors(" ".join(text for text, _ in lines), truth)
        ours = character_errors(text_of(result), truth)
        print(f"{model.name} {path.stem}: {ours} errors, RapidOCR {theirs}, of {len(truth)}")
        assert ours <= theirs, text_of(result)
        assert ours <= 0.02 * len(truth), text_of(result)


def test_spaces_survive(assert_exact, model):
    lines = [
        "Card 4532 7712 0098 3416 expires in May",
        "IBAN DE89 3704 0044 0532 0130 00",
        "Call 555 123 4567 or 555 987 6543",
        "The total is 1 234 567 and not 1234567",
        "PLEASE KEEP THIS DOOR CLOSED",
    ]
    assert_exact(*(pages.block(lines, font=f) for f in (pages.SANS, pages.SERIF)), model=model)


def test_columns_are_read_in_turn_however_the_page_lies(results):
    page = pages.two_columns()
    for result in results(*(pages.turned(page, angle).image for angle in (-12, 90, 180, 273))):
        assert character_errors(text_of(result), page.text) <= 2, text_of(result)


def test_receipts_and_tables_are_read_by_row(assert_exact):
    bought = [
        ("Wholemeal bread, large", "2", "5.80"),
        ("Orange juice with pulp", "1", "3.25"),
        ("Mature cheddar cheese", "6", "24.90"),
        ("Free range eggs, dozen", "9", "37.35"),
        ("Total", "", "71.30"),
    ]
    staff = [
        ("Name", "Department", "Started"),
        ("Margaret Okafor", "Research and design", "2019"),
        ("Daniel Lindqvist", "Customer services", "2021"),
        ("Priya Raghavan", "Accounts and payroll", "2016"),
    ]
    receipt = pages.table(bought, [30, 420, 520], 640, pages.MONO)
    assert_exact(receipt, pages.turned(receipt, 5), pages.table(staff, [30, 300, 620], 740))


def test_columns_with_a_narrow_gutter(shoal, ppocr_v6, tmp_path):
    """Justified lines, with a gutter no wider than some of their spaces."""
    image = Image.new("RGB", (900, 330), "white")
    face = ImageFont.truetype(pages.SERIF, 20)
    lines = textwrap.wrap(pages.PROSE, 36)[:18]
    for number, line in enumerate(lines):
        words = line.split()
        space = (410 - sum(map(face.getlength, words))) / (len(words) - 1)
        left = 30 + 426 * (number // 9)
        for word in words:
            ImageDraw.Draw(image).text((left, 30 + 28 * (number % 9)), word, "black", face)
            left += face.getlength(word) + space
    command = ["ocr", "--model", ppocr_v6, *save_all({"page": image}, tmp_path)]
    assert shoal(*command).stdout.split() == " ".join(lines).split()
    shoal(*command, "-o", tmp_path / "page.pdf")
    assert tool("pdftotext", tmp_path / "page.pdf", "-").decode().split() == " ".join(lines).split()


@pytest.mark.parametrize("above", [True, False])
def test_a_pdf_keeps_columns_apart_from_text_that_spans_them(shoal, ppocr_v6, tmp_path, above):
    image = Image.new("RGB", (900, 400), "white")
    wide = ["This line runs across the page over both columns, and it is set in the same type."]
    lines = textwrap.wrap(pages.PROSE, 36)[:18]
    pages.write(image, wide, 30, 30 if above else 282, 20, pages.SERIF)
    for left, column in [(30, lines[:9]), (460, lines[9:])]:
        pages.write(image, column, left, 60 if above else 30, 20, pages.SERIF, spacing=1.4)
    pdf = tmp_path / "page.pdf"
    shoal("ocr", "--model", ppocr_v6, *save_all({"page": image}, tmp_path), "-o", pdf)
    expected = " ".join(wide + lines if above else lines + wide)
    assert tool("pdftotext", pdf, "-").decode().split() == expected.split()


@pytest.mark.parametrize("above", [True, False])
def test_a_spanning_line_with_a_word_at_a_columns_edge_stays_whole(assert_exact, above):
    wide = "This line runs across both of the columns on the page, and it is set in the same type."
    lines = textwrap.wrap(pages.PROSE, 36)[:18]
    face = ImageFont.truetype(pages.SERIF, 20)
    known = []
    for word in ["on the", "the page", "page,", "and it"]:
        image = Image.new("RGB", (1050, 400), "white")
        pages.write(image, [wide], 30, 30 if above else 282, 20, pages.SERIF)
        edge = 30 + face.getlength(wide[: wide.index(word)])
        for left, column in [(30, lines[:9]), (edge, lines[9:])]:
            pages.write(image, column, left, 60 if above else 30, 20, pages.SERIF, spacing=1.4)
        known.append(Page(image, [wide, *lines] if above else [*lines, wide]))
    assert_exact(*known)


@pytest.mark.parametrize("font", [pages.SANS, pages.SERIF])
def test_a_drop_capital_starts_its_line(assert_exact, font):
    known = []
    for start, rows in [("The ferry", 3), ("In May it", 2), ("When it", 4), ("A new ferry", 3)]:
        lines = textwrap.wrap(start + pages.PROSE[9:210], 44)
        image = Image.new("RGB", (760, 230), "white")
        face = ImageFont.truetype(font, int((rows - 1) * 28 / 0.73 + 22))
        ImageDraw.Draw(image).text((30, 22 + 28 * rows), start[0], "black", face, anchor="ls")
        beside = [lines[0][1:].strip(), *lines[1:rows]]
        pages.write(image, beside, 34 + face.getlength(start[0]), 30, font=font, spacing=28 / 22)
        pages.write(image, lines[rows:], 30, 30 + 28 * rows, font=font, spacing=28 / 22)
        known.append(Page(image, lines))
    assert_exact(*known)


def test_text_beside_and_inside_a_large_figure(assert_exact):
    image = Image.new("RGB", (1200, 1200), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((100, 120, 1100, 1100), outline="black", width=70)
    draw.rectangle((100, 570, 1100, 640), "black")
    lines = ["What follows is a large figure", "and this is printed inside it"]
    pages.write(image, lines[:1], 100, 70)
    pages.write(image, lines[1:], 260, 330)
    assert_exact(Page(image, lines))


@pytest.mark.parametrize("font", [pages.SANS, pages.SERIF])
def test_a_lone_upright_i(assert_exact, font):
    rows = [("Drug", "Phase", "Sites"), ("Alpha", "I", "120"), ("Beta", "II", "1")]
    rows += [("Gamma", "I", "7"), ("Delta", "III", "48")]
    chapter = pages.block(["Chapter", "I", "The ferry left the harbour"], 28, font)
    assert_exact(
        pages.block(["I"], 40, font), chapter, pages.table(rows, [30, 250, 420], 600, font)
    )


def test_a_script_that_the_model_lacks_is_reported(shoal, ppocr_v6, tmp_path):
    korean = pages.block(
        ["오늘 아침 날씨가 매우 좋습니다", "우리는 공원에 산책하러 갑니다"], 28, pages.CHINESE
    )
    hebrew = pages.block(["שלום עולם ומה שלומך היום", "הספרייה נפתחת בתשע בבוקר"], 28)
    images = {"korean": korean.image, "hebrew": hebrew.image, "latin": pages.prose().image}
    notices = shoal("ocr", "--model", ppocr_v6, *save_all(images, tmp_path)).stderr
    for name in ["korean", "hebrew"]:
        assert f"{name}.png: 2 lines of text were found but could not be read" in notices
    assert "This model reads Latin, Chinese and Japanese" in notices and "latin.png" not in notices


def test_lines_that_run_against_the_page(results):
    image = Image.new("RGB", (900, 520), "white")
    pages.write(image, pages.sentences(4, 7), 120, 30)
    odd = {"printed upside down": (180, (300, 400)), "along the margin": (90, (10, 150))}
    for text, (angle, corner) in odd.items():
        image.paste(pages.turned(pages.block([text], margin=8), angle).image, corner)
    found = {line["text"] for line in results(image)[0]["lines"]}
    assert found == {*pages.sentences(4, 7), *odd}


def test_one_line_strips(assert_exact):
    strips = [pages.block(pages.sentences(1, words), 24, margin=3) for words in (19, 120)]
    assert all(strip.image.width > 30 * strip.image.height for strip in strips)
    assert_exact(*strips, pages.turned(strips[0], 90))


@pytest.mark.slow
def test_long_scan_keeps_its_small_print(results):
    """Lines lie across every seam between tiles, and each must be read once."""
    lines = pages.sentences(207, 3)
    image = Image.new("L", (700, 10_000), "white")
    pages.write(image, lines, 40, 30, size=12, spacing=4)
    found = text_of(results(image)[0])
    assert len(found.splitlines()) == len(lines)
    assert character_errors(found, "\n".join(lines)) <= 0.002 * len(found)


def test_small_print_beside_a_headline(assert_exact):
    image = Image.new("RGB", (5000, 4000), "white")
    lines = ["OPEN DAY", "Saturday from ten", "terms and conditions apply to every visitor"]
    for line, top, size in zip(lines, (300, 1800, 3800), (800, 200, 13), strict=True):
        pages.write(image, [line], 300, top, size)
    assert_exact(Page(image, lines))


def test_photographs(assert_exact):
    sign = pages.block(["Platform 4", "Trains to the airport", "every 15 minutes"], 200, margin=200)
    letter = pages.block(pages.sentences(8, 6), 30, margin=60)
    assert_exact(pages.photographed(sign, (4000, 3000)), pages.photographed(letter, (1200, 900)))


def test_tiny_and_blank_images(results):
    blanks = [Image.new("RGB", size, "white") for size in [(1, 1), (3000, 1), (2, 900), (640, 480)]]
    word = pages.block(["Exit"], 12, margin=1)
    found = results(*blanks, Image.new("RGB", (300, 200)), word.image)
    assert [text_of(result) for result in found] == [""] * 5 + ["Exit"]


def test_boxes_follow_the_ink(results):
    line = pages.block(["Boxes follow the slope of a line"], 30, margin=60)
    for angle in (0, 25, 200):
        image = pages.turned(line, angle).image
        (found,) = results(image)[0]["lines"]
        box = np.array(found["box"])
        along, down = box[1] - box[0], box[3] - box[0]
        assert np.degrees(np.arctan2(-along[1], along[0])) == pytest.approx(
            (angle + 180) % 360 - 180, abs=1
        )
        ink = np.argwhere(np.asarray(image.convert("L")) < 128)[:, ::-1] - box[0]
        for side in (along, down):
            position = ink @ side / (side @ side)
            assert -0.05 < position.min() < 0.3 and 0.7 < position.max() < 1.05


@pytest.mark.parametrize(("size", "lift"), [(24, 0.25), (32, 0.25), (40, 0.45)])
def test_a_superscript_is_read_once(results, size, lift):
    rows = [["Margaret Smith", "Daniel Pyatkin", "Priya Shah"]]
    rows += [["Noah Arora", "Hannah Dodge", "Luca Cohan"]]
    rows += [["Emma Lambert", "Jack Morrison", "Will Peters"]]
    bold = pages.SERIF.replace("Serif", "Serif-Bold")
    image = Image.new("RGB", (34 * size, 9 * size), "white")
    for row, names in enumerate(rows):
        left, top = size, size * (1.5 + 2.2 * row)
        for name in names:
            pages.write(image, [name], left, top, size, bold)
            left += ImageFont.truetype(bold, size).getlength(name) + 0.2 * size
            small = int(0.6 * size)
            pages.write(image, ["2"], left, top - lift * size, small, pages.SERIF, "steelblue")
            left += 1.3 * size
    text = text_of(*results(image)).replace("²", "2")
    assert text.count("2") == 9
    assert text.replace("2", " ").split() == " ".join(np.ravel(rows)).split()


def test_a_line_on_the_gpu(shoal, ppocr_v4, tmp_path):
    pages.block(["Gate 12"], 16, margin=8).image.save(tmp_path / "line.png")
    report = read(shoal, ppocr_v4, tmp_path / "line.png", device="gpu")
    assert [text_of(result) for result in report["results"]] == ["Gate 12"]
    assert report["cpu_fallbacks"] == 0


@pytest.mark.slow
def test_gpu_gives_the_same_text_and_compiles_only_once(shoal, model, tmp_path):
    texts = [["Gate 12"], ["boarding starts at noon", "for the first ten rows"]]
    known = [pages.block(lines, 16, margin=8) for lines in texts]
    paths = save_all({i: page.image for i, page in enumerate(known)}, tmp_path)
    first = read(shoal, model, paths[0], device="gpu")
    gpu = read(shoal, model, *paths, device="gpu")
    cpu = read(shoal, model, *paths)
    assert [text_of(r) for r in gpu["results"]] == [text_of(r) for r in cpu["results"]]
    assert [text_of(r) for r in gpu["results"]] == [page.text for page in known]
    assert gpu["cpu_fallbacks"] == 0
    assert gpu["compiles"] == first["compiles"] > 0
