"""Pages with known text, and the measure of how well they were read."""

import json
import random
import textwrap
from dataclasses import dataclass

import numpy as np
import onnx
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SANS = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
SERIF = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"
MONO = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"
CHINESE = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"

PROSE = (
    "The ferry left the harbour at 6:45 with 312 passengers and a cargo of winter apples. By noon "
    "the wind had turned north, and the captain asked for a slower course along the coast. Nobody "
    "on deck complained, because the cliffs were covered with nesting birds. A teacher counted 48 "
    "kinds before lunch and wrote each name in a small green book. Later the engineer found a "
    "loose valve, fixed it with a borrowed wrench, and went back to his crossword. They reached "
    "the island just after dark, two hours late, to find the whole village waiting on the quay "
    "with lanterns, soup and a brass band that knew exactly one song."
)
HANZI = [
    "今天早上的天气非常好，我们去公园散步。",
    "图书馆每周一到周五上午九点开门。",
    "这条河从西向东流过三个城市，最后进入大海。",
    "请在下车前检查自己的行李物品。",
    "去年工厂一共生产了2500台机器。",
    "老师说学习语言需要耐心和时间。",
]


@dataclass
class Page:
    image: Image.Image
    lines: list[str]

    @property
    def text(self):
        return "\n".join(self.lines)

    def changed(self, change):
        return Page(change(self.image), self.lines)


def write(image, lines, left, top, size=22, font=SANS, ink="black", spacing=1.6):
    face = ImageFont.truetype(font, size)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((left, top + row * size * spacing), line, ink, face)


def block(lines, size=22, font=SANS, margin=30):
    """A page just large enough for the lines."""
    width = max(ImageFont.truetype(font, size).getlength(line) for line in lines)
    height = size * (1.6 * len(lines) - 0.4)
    image = Image.new("RGB", (int(width) + 2 * margin, int(height) + 2 * margin), "white")
    write(image, lines, margin, margin, size, font)
    return Page(image, lines)


def prose(size=22, font=SANS, columns=64):
    return block(textwrap.wrap(PROSE, columns), size, font)


def turned(page, degrees):
    return page.changed(lambda i: i.rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white"))


def blurred(page, radius):
    return page.changed(lambda image: image.filter(ImageFilter.GaussianBlur(radius)))


def two_columns():
    image = Image.new("RGB", (960, 520), "white")
    title, footer = "A slow crossing to the outer island", "Page 7"
    body = textwrap.wrap(PROSE, 38)
    half = (len(body) + 1) // 2
    write(image, [title], 190, 25, 30, SERIF)
    write(image, body[:half], 40, 100, 20, SERIF)
    write(image, body[half:], 500, 100, 20, SERIF)
    write(image, [footer], 40, 480, 18, SERIF)
    return Page(image, [title, *body, footer])


def table(rows, lefts, width, font=SANS):
    image = Image.new("RGB", (width, 60 + 36 * len(rows)), "white")
    for left, cells in zip(lefts, zip(*rows, strict=True), strict=True):
        write(image, cells, left, 30, font=font)
    return Page(image, [" ".join(filter(None, row)) for row in rows])


def sentences(count, words, seed=0):
    """Lines that differ from one another."""
    vocabulary = [word for word in PROSE.split() if word.isalpha() and word.islower()]
    choices = random.Random(seed).choices
    return [" ".join(choices(vocabulary, k=words)) for _ in range(count)]


def photographed(page, size):
    """The page on a desk: in perspective, unevenly lit, slightly out of focus and grainy."""
    width, height = size
    corners = np.array([[0.12, 0.14], [0.9, 0.08], [0.95, 0.9], [0.06, 0.84]]) * size
    source = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * page.image.size
    equations = []
    for (x, y), (u, v) in zip(corners, source, strict=True):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    mapping = np.linalg.solve(equations, source.ravel())
    flat = page.image.transform(size, Image.PERSPECTIVE, mapping, Image.BICUBIC, fillcolor="sienna")
    light = np.linspace(0.55, 0.85, width, dtype=np.float32)[:, None]
    grain = np.random.default_rng(0).standard_normal((height, width, 1), dtype=np.float32)
    pixels = np.asarray(flat.filter(ImageFilter.GaussianBlur(1))) * light + 20 + 6 * grain
    return Page(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), page.lines)


def standard_pages():
    return {
        "clean": prose(),
        "skewed": turned(prose(font=SERIF), 7),
        "blurred": blurred(prose(), 1.6),
        "two-column": two_columns(),
        "chinese": block(HANZI, 28, CHINESE),
    }


def character_errors(found, expected):
    """The edit distance, with any run of white space as one space."""
    found, expected = (" ".join(text.split()) for text in (found, expected))
    distances = list(range(len(expected) + 1))
    for character in found:
        diagonal, distances[0] = distances[0], distances[0] + 1
        for i, wanted in enumerate(expected, 1):
            best = min(diagonal + (character != wanted), distances[i] + 1, distances[i - 1] + 1)
            diagonal, distances[i] = distances[i], best
    return distances[-1]


def save_all(images, folder):
    """Saves each image as NAME.png."""
    paths = [folder / f"{name}.png" for name in images]
    for path, image in zip(paths, images.values(), strict=True):
        image.save(path, compress_level=1)
    return paths


def read(shoal, model, *arguments, device="cpu", **options):
    """The report of `shoal ocr --json`."""
    command = ["ocr", "--model", model, "--device", device, "--json", *arguments]
    return json.loads(shoal(*command, **options).stdout)


def text_of(result):
    rows = {}
    for line in result["lines"]:
        rows.setdefault(line["row"], []).append(line["text"])
    return "\n".join(" ".join(row) for row in rows.values())


def networks(folder):
    return {role: next(folder.glob(f"*_{role}_*.onnx")) for role in ["det", "cls", "rec"]}


def without_dictionary(recognizer):
    model = onnx.load(recognizer)
    (characters,) = (entry.value for entry in model.metadata_props if entry.key == "character")
    model.ClearField("metadata_props")
    return model.SerializeToString(), characters.split("\n")


def rapidocr(model):
    """RapidOCR with the same weights, as a function from a file to its lines and their boxes."""
    from rapidocr import RapidOCR

    settings = {"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    for step in ["Det", "Cls", "Rec"]:
        settings[f"{step}.model_path"] = str(next(model.glob(f"*_{step.lower()}_*.onnx")))
    engine = RapidOCR(params=settings)

    def run(path):
        found = engine(str(path))
        return list(zip(found.txts, found.boxes, strict=True)) if found.txts else []

    return run
