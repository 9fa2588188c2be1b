"""Image files as people have them, and bad ones."""

import io
import itertools
import struct
import subprocess
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import ocr_pages as pages
import pytest
import tifffile
from ocr_pages import read, text_of
from pdf_files import tool
from PIL import Image, ImageOps

from shoal import ocr

PAGE = pages.block(["Invoice 2048", "paid in full"], margin=14)
RGB = PAGE.image
GREY = RGB.convert("L")
LEVELS = np.asarray(GREY)
GRAINY = pages.photographed(PAGE, (400, 230)).image
# What a camera stores for each EXIF orientation, given the upright picture.
STORED = {
    2: Image.FLIP_LEFT_RIGHT,
    3: Image.ROTATE_180,
    4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE,
    6: Image.ROTATE_90,
    7: Image.TRANSVERSE,
    8: Image.ROTATE_270,
}


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def on_transparency(ink, mode="RGBA"):
    """Every pixel has the ink's colour, so the text is in the alpha channel alone."""
    image = Image.new(mode, RGB.size, ink)
    image.putalpha(ImageOps.invert(GREY))
    return image


def mixed_inks():
    image = on_transparency("black")
    lower = (0, RGB.height // 2, *RGB.size)
    image.paste(on_transparency("white").crop(lower), lower)
    return image


def deep(low, high):
    return (low + LEVELS / 255 * (high - low)).astype(np.uint16)


def with_hot_pixel():
    levels = np.pad(deep(200, 1000), ((0, 300), (0, 100)), constant_values=1000)
    levels[-1, -1] = 65535
    return levels


def ycck():
    """Chroma is neutral and the text is in the black ink, so only the marker differs from CMYK."""
    inks = [Image.new("L", RGB.size, level) for level in (255, 127, 127)]
    data = bytearray(encoded(Image.merge("CMYK", [*inks, ImageOps.invert(GREY)]), "JPEG"))
    data[data.index(b"Adobe") + 11] = 2
    return bytes(data)


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_file(width, height, rows, interlaced=False):
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)


def interlaced_png():
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
    rows = [row for x, y, dx, dy in [*passes, (0, 1, 1, 2)] for row in LEVELS[y::dy, x::dx]]
    return png_file(*RGB.size, b"".join(b"\0" + row.tobytes() for row in rows), interlaced=True)


def heif(image, *options, turned=False):
    """From libheif's encoder, which stores a JPEG's EXIF orientation as the file's own rotation."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.jpg" if turned else "in.png")
        exif = Image.Exif()
        exif[0x112] = 6
        image.save(source, **({"exif": exif, "quality": 95} if turned else {}))
        command = ["heif-enc", "-q", "80", *options, "-o", f"{folder}/out", source]
        subprocess.run(command, check=True, capture_output=True)
        return Path(folder, "out").read_bytes()


def run_length_bmp(bits):
    """Rows begin with pixels given one by one, and a blank row is passed over with a move."""
    levels = LEVELS[::-1] >> 8 - bits ^ 2**bits - 1
    data = b""
    for row in levels.tolist():
        if not any(row):
            data += bytes([0, 2, 0, 1])
            continue
        literal = row[:37] if bits == 8 else [16 * row[i] + row[i + 1] for i in range(0, 37, 2)]
        data += bytes([0, 37, *literal, 0])
        for level, run in itertools.groupby(row[37:]):
            data += bytes([len(list(run)), level if bits == 8 else 17 * level])
        data += bytes([0, 0])
    palette = b"".join(bytes([255 - 255 * i // (2**bits - 1)] * 3 + [0]) for i in range(2**bits))
    start = 54 + len(palette)
    fields = [start + len(data) + 2, 0, start, 40, *RGB.size, 1, bits, 8 // bits, len(data) + 2]
    return b"BM" + struct.pack("<IIIIiiHHII16x", *fields) + palette + data + bytes([0, 1])


@cache
def forms():
    bilevel = RGB.resize((RGB.width * 2, RGB.height * 2), Image.BICUBIC).convert("1", dither=0)
    half_height = bilevel.resize((bilevel.width, RGB.height))
    keyed = GREY.point(lambda level: level > 128).convert("P")
    keyed.putpalette([0] * 6)
    colour = np.asarray(RGB)
    light = np.asarray(on_transparency("white"))
    files = {
        f"{kind} {mode}": encoded(RGB.convert(mode), kind)
        for kind, modes in {
            "PNG": ["RGB", "RGBA", "L", "P"],
            "JPEG": ["RGB", "L", "CMYK"],
            "TIFF": ["RGB", "L", "P", "CMYK"],
            "WEBP": ["RGB"],
            "GIF": ["L", "P"],
            "AVIF": ["RGB"],
            "BMP": ["RGB", "RGBA", "L", "P"],
        }.items()
        for mode in modes
    }
    for kind in ["PNG", "TIFF", "WEBP", "AVIF"]:
        for ink in ["black", "white"]:
            files[f"{kind} {ink} on nothing"] = encoded(on_transparency(ink), kind)
    for kind in ["PNG", "TIFF"]:
        files[f"{kind} grey and alpha"] = encoded(on_transparency("white", "LA"), kind)
        for low, high in [(0, 65535), (0, 255), (0, 4095), (30000, 31000)]:
            files[f"{kind} {low} to {high}"] = encoded(Image.fromarray(deep(low, high)), kind)
    for kind in ["PNG", "TIFF", "BMP"]:
        files[f"{kind} 1-bit"] = encoded(bilevel, kind)
    for compression in ["tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"]:
        files[f"TIFF {compression}"] = encoded(RGB, "TIFF", compression=compression)
    return files | {
        "PNG both inks": encoded(mixed_inks(), "PNG"),
        "PNG transparent index": encoded(keyed, "PNG", transparency=1),
        "PNG interlaced": interlaced_png(),
        "PNG hot pixel": encoded(Image.fromarray(with_hot_pixel()), "PNG"),
        "PNG negative": encoded(ImageOps.invert(RGB), "PNG"),
        "JPEG progressive": encoded(RGB, "JPEG", progressive=True),
        "JPEG YCCK": ycck(),
        "JPEG with a trailer": encoded(RGB, "JPEG") + b"a phone's motion clip",
        "JPEG without its end marker": encoded(RGB, "JPEG")[:-2],
        "WEBP lossless": encoded(RGB, "WEBP", lossless=True),
        "WEBP animated": encoded(RGB, "WEBP", save_all=True, append_images=[RGB.rotate(90)]),
        "GIF animated": encoded(RGB, "GIF", save_all=True, append_images=[RGB.rotate(90)]),
        "GIF transparent": encoded(keyed, "GIF", transparency=1),
        "HEIC": heif(RGB),
        "HEIC 10-bit": heif(Image.fromarray(deep(0, 65535)), "-b", "10"),
        "HEIC turned": heif(RGB.transpose(STORED[6]), turned=True),
        "BMP 8-bit runs": run_length_bmp(8),
        "BMP 4-bit runs": run_length_bmp(4),
        "PNG 200 x 100 dpi": encoded(half_height, "PNG", dpi=(200, 100)),
        "TIFF group 4": encoded(bilevel, "TIFF", compression="group4"),
        "TIFF standard fax": encoded(half_height, "TIFF", compression="group3", dpi=(204, 98)),
        "TIFF YCbCr": encoded(RGB.convert("YCbCr"), "TIFF", compression="jpeg"),
        "TIFF tiled": tiff(colour, tile=(32, 48), compression="zlib"),
        "TIFF tiled 1-bit": tiff(~np.asarray(bilevel), tile=(128, 128)),
        "TIFF planes": tiff(colour.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
        "TIFF 16-bit RGB": tiff(colour.astype(np.uint16) * 4, byteorder=">", rowsperstrip=7),
        "TIFF float": tiff(LEVELS.astype(np.float32) / 255),
        "TIFF big": tiff(LEVELS, bigtiff=True),
        "TIFF white is zero": tiff(255 - LEVELS, photometric="miniswhite"),
        "TIFF premultiplied": tiff(light[..., [3] * 4], photometric="rgb", extrasamples=[1]),
    }


def write_all(files, folder):
    """The names have no extension, since only the content counts."""
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def test_every_form_gives_the_same_text(shoal, ppocr_v6, tmp_path):
    paths = write_all(forms(), tmp_path)
    results = read(shoal, ppocr_v6, *paths)["results"]
    texts = {path.name: text_of(result) for path, result in zip(paths, results, strict=True)}
    assert {name: text for name, text in texts.items() if text != PAGE.text} == {}


def test_searchable_pdfs_show_each_form_and_stay_small(shoal, ppocr_v6, tmp_path):
    """Poppler's view of each page is compared with Shoal's own of the file."""
    files = forms() | {
        "TIFF JPEG strips": encoded(GRAINY, "TIFF", compression="jpeg", strip_size=9999)
    }
    files["TIFF YCbCr strips"] = encoded(
        GRAINY.convert("YCbCr"), "TIFF", compression="jpeg", strip_size=9999
    )
    files |= {f"{kind} photo": encoded(GRAINY, kind, quality=90) for kind in ["WEBP", "AVIF"]}
    files["HEIC photo"] = heif(GRAINY)
    for orientation, transpose in STORED.items():
        exif = Image.Exif()
        exif[0x112] = orientation
        files[f"JPEG {orientation}"] = encoded(RGB.transpose(transpose), "JPEG", exif=exif)
    paths = write_all(files, tmp_path)
    shoal("ocr", "--model", ppocr_v6, "--device", "cpu", *paths, "-o", tmp_path / "all.pdf")
    tool("qpdf", "--check", tmp_path / "all.pdf")
    tool("pdfimages", "-png", tmp_path / "all.pdf", tmp_path / "stored")
    tool("pdfimages", "-all", tmp_path / "all.pdf", tmp_path / "raw")
    outputs = zip(
        sorted(tmp_path.glob("stored-*")), sorted(tmp_path.glob("raw-*[!s]")), strict=True
    )
    for number, (path, (stored, raw)) in enumerate(zip(paths, outputs, strict=True), 1):
        name, expected = path.name, next(ocr.pages(path)).astype(int)
        size = ["-scale-to-x", expected.shape[1], "-scale-to-y", expected.shape[0]]
        drawn = tool("pdftoppm", "-f", number, "-l", number, *size, tmp_path / "all.pdf")
        # Poppler resamples even at the image's own size, so the two are compared at a quarter.
        shown = [Image.open(io.BytesIO(drawn)), Image.fromarray(expected.astype(np.uint8))]
        assert np.corrcoef([np.ravel(each.reduce(4)) for each in shown])[0, 1] > 0.9, name
        if name.startswith("JPEG"):
            assert raw.read_bytes().startswith(files[name]), name
        elif "strips" in name:
            assert raw.suffix == ".jpg" and raw.stat().st_size <= len(files[name])
            assert np.abs(np.asarray(Image.open(stored)) - expected).mean() < 0.5, name
        elif "group 4" in name or "fax" in name:
            assert raw.suffix == ".ccitt" and raw.stat().st_size < len(files[name]), name
        elif "dpi" in name:
            assert np.array_equal(Image.open(stored), Image.open(path)), name  # not stretched
        else:
            assert np.array_equal(Image.open(stored).convert("RGB"), expected), name


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "L"), ("PNG", "L"), ("WEBP", "RGB"), ("TIFF", "L"), ("TIFF", "P")]
)
def test_exif_orientations(shoal, ppocr_v6, tmp_path, kind, mode):
    files = {"1": encoded(RGB.convert(mode), kind)}
    for orientation, transpose in STORED.items():
        exif = Image.Exif()
        exif.endian = "<>"[orientation % 2] if kind != "TIFF" else "<"
        exif[0x112] = orientation
        files[str(orientation)] = encoded(RGB.convert(mode).transpose(transpose), kind, exif=exif)
    results = read(shoal, ppocr_v6, *write_all(files, tmp_path))["results"]
    for result in results:
        assert (result["width"], result["height"], text_of(result)) == (*RGB.size, PAGE.text)
        # Text that is upside down would be read too, but its box would start elsewhere.
        assert np.allclose(result["lines"][0]["box"], results[0]["lines"][0]["box"], atol=3)


def test_every_tiff_page_but_no_thumbnail(shoal, ppocr_v6, tmp_path):
    texts = ["first page", "the second one", "last of all"]
    path = tmp_path / "scan.tif"
    with tifffile.TiffWriter(path) as file:
        for text in texts:
            file.write(np.asarray(pages.block([text]).image))
            file.write(LEVELS[::4, ::4], subfiletype=1)
    results = read(shoal, ppocr_v6, path)["results"]
    assert [(result["page"], text_of(result)) for result in results] == list(enumerate(texts, 1))

    path.write_bytes(path.read_bytes()[: -len(LEVELS[::4, ::4].ravel()) - 20_000])
    cut = shoal("ocr", "--model", ppocr_v6, path, status=1)
    assert cut.stdout == "first page\n\nthe second one\n"
    assert "scan.tif, page 3: the TIFF file is cut off" in cut.stderr


@pytest.fixture
def refusal(shoal, ppocr_v6, tmp_path):
    def run(data, status=1):
        (path,) = write_all({"input.png": data}, tmp_path)
        result = shoal("ocr", "--device", "cpu", "--model", ppocr_v6, path, status=status)
        assert result.stdout == ""
        assert result.stderr.startswith(f"shoal: {path}: ") and result.stderr.count("\n") == 1
        return result.stderr

    return run


@pytest.mark.parametrize(
    "form",
    ["PNG RGB", "JPEG RGB", "JPEG progressive", "WEBP RGB", "BMP RGB", "TIFF RGB", "TIFF group 4"]
    + ["GIF P", "HEIC", "AVIF RGB", "BMP 8-bit runs"],
)
def test_cut_off_files(refusal, form):
    data = forms()[form]
    for length in (20, len(data) // 2, len(data) * 9 // 10):
        assert "is cut off" in refusal(data[:length])


def test_undecodable_files(refusal):
    assert "is empty" in refusal(b"")
    assert "not a PNG, JPEG, TIFF, WebP, HEIC, AVIF, GIF or BMP image" in refusal(
        b"<html>Not found</html>"
    )
    png = encoded(RGB, "PNG")
    assert "PNG file is damaged" in refusal(png[:200] + bytes(50) + png[250:])
    assert "JPEG 2000 is not supported" in refusal(encoded(RGB, "JPEG2000"), status=3)
    assert "PDF file is damaged" in refusal(b"%PDF-1.7\n")


def test_pixel_limit_is_checked_from_the_header(refusal):
    jpeg, bmp, scan = (bytearray(encoded(GREY, kind)) for kind in ("JPEG", "BMP", "TIFF"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 20_000, 30_000)
    struct.pack_into("<ii", bmp, 18, 30_000, 20_000)
    for tag, value in [(256, 30_000), (257, 20_000), (278, 20_000)]:
        struct.pack_into("<I", scan, scan.index(struct.pack("<HHI", tag, 4, 1)) + 8, value)
    for data in (png_file(30_000, 20_000, b""), jpeg, bmp, scan):
        assert "30000 x 20000 pixels is past the limit of 250 million" in refusal(data)
