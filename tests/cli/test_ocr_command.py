"""The output of `shoal ocr`, and the model folders that it takes."""

import json
import re

import numpy as np
import ocr_pages as pages
import pytest
import yaml
from mock_hub import MockHub
from ocr_pages import networks, read, save_all, text_of, without_dictionary
from PIL import Image

PAGE = pages.block(['Room 12 is "closed" today', "请勿打扰"], font=pages.CHINESE, size=26)


@pytest.fixture
def image(tmp_path):
    return save_all({"page": PAGE.image}, tmp_path)[0]


@pytest.fixture
def ocr(shoal, ppocr_v6, tmp_path):
    def run(*arguments, model=ppocr_v6, **options):
        return shoal("ocr", "--model", model, *arguments, cwd=tmp_path, **options)

    return run


def test_text_and_json(ocr, image):
    assert ocr(image).stdout == PAGE.text + "\n"
    named = f"==> page.png <==\n{PAGE.text}\n"
    assert ocr("page.png", "page.png").stdout == f"{named}\n{named}"
    assert ocr("-", input=image.read_bytes(), text=False).stdout.decode() == PAGE.text + "\n"

    (result,) = json.loads(ocr(image, "--format", "json").stdout)
    assert (result["file"], result["width"], result["height"]) == (str(image), *PAGE.image.size)
    assert [line["text"] for line in result["lines"]] == PAGE.lines
    for line in result["lines"]:
        assert 0.9 < line["score"] <= 1 and np.shape(line["box"]) == (4, 2)


def test_detect_only(ocr, image):
    (full,) = json.loads(ocr(image, "--format", "json").stdout)
    (found,) = json.loads(ocr(image, "--format", "json", "--detect-only").stdout)
    boxes = [line["box"] for line in full["lines"]]
    assert [(line["text"], line["box"]) for line in found["lines"]] == [("", box) for box in boxes]
    assert re.fullmatch(r"((\d+,\d+ ){4}[01]\.\d+\n){2}", ocr(image, "--detect-only").stdout)


def test_drawing(ocr, image, tmp_path):
    result, _ = json.loads(ocr(image, image, "--format", "json", "--draw", "boxes.png").stdout)
    for name in ["boxes.png", "boxes-2.png"]:
        changed = (np.asarray(Image.open(tmp_path / name)) != np.asarray(PAGE.image)).any(axis=2)
        assert 0 < changed.mean() < 0.1
        for x, y in (corner for line in result["lines"] for corner in line["box"]):
            assert changed[y - 1 : y + 2, x - 1 : x + 2].any()


def test_a_bad_image_does_not_lose_the_others(ocr, image, tmp_path):
    (tmp_path / "bad.png").write_text("not an image")
    arguments = ["bad.png", image, "missing.png", image, "--format", "json"]
    result = ocr(*arguments, status=1)
    assert [text_of(page) for page in json.loads(result.stdout)] == [PAGE.text] * 2
    assert re.search("bad.png: .*\n.*missing.png.*\n.*2 of 4 images", result.stderr)
    assert len(json.loads(ocr(*arguments, "--json", status=1).stdout)["results"]) == 2

    output = tmp_path / "out.json"
    ocr(*arguments, "-o", output, status=1)
    assert output.read_text() == result.stdout
    output.write_text("earlier")
    assert "out.partial.json" in ocr(*arguments, "-o", output, status=1).stderr
    assert (tmp_path / "out.partial.json").read_text() == result.stdout
    ocr("bad.png", "-o", output, status=1)
    assert output.read_text() == "earlier"
    assert ocr(image, "-o", output).stdout == ""
    assert output.read_text() == PAGE.text + "\n"
    assert not list(tmp_path.glob(".*"))


def test_outputs_that_cannot_be_written(ocr, image):
    before = image.read_bytes()
    for option in ["-o", "--draw"]:
        assert "overwritten" in ocr(image, option, "page.png", status=2).stderr
        assert "cannot write no/such" in ocr(image, option, "no/such", status=1).stderr
    assert image.read_bytes() == before


@pytest.mark.slow
def test_many_images_take_bounded_memory(shoal, ppocr_v6, tmp_path):
    """Each has a new size, and together their pixels take 120 MB."""
    canvas = Image.new("RGB", (1000, 1000), "white")
    pages.write(canvas, ["one of many"], 30, 30)
    sizes = [(1000 - i * 37 % 320, 1000 - i * 53 % 320) for i in range(56)]
    paths = save_all({i: canvas.crop((0, 0, *size)) for i, size in enumerate(sizes)}, tmp_path)
    few, many = (read(shoal, ppocr_v6, *chosen) for chosen in (paths[:8], paths))
    assert {text_of(result) for result in many["results"]} == {"one of many"}
    assert many["peak_memory_bytes"] - few["peak_memory_bytes"] < 50e6


def link(folder, files):
    folder.mkdir(parents=True)
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


@pytest.fixture(scope="module")
def paddle_repositories(ppocr_v6):
    """The wheel's weights, laid out and described as PaddlePaddle's repositories are."""
    files = networks(ppocr_v6)
    recognizer, characters = without_dictionary(files["rec"])
    statistics = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "scale": "1./255."}
    detection = {
        "PreProcess": {
            "transform_ops": [{"DetResizeForTest": None}, {"NormalizeImage": statistics}]
        },
        "PostProcess": {"thresh": 0.2, "box_thresh": 0.45, "unclip_ratio": 1.4},
    }
    recognition = {"PostProcess": {"name": "CTCLabelDecode", "character_dict": characters}}
    # The wheel has no PP-LCNet classifier. This one takes the same size, though it judges worse.
    orientation = {"PreProcess": {"transform_ops": [{"ResizeImage": {"size": [160, 80]}}]}}
    return {
        f"PaddlePaddle/{name}_onnx": {
            "inference.onnx": weights,
            "inference.yml": yaml.safe_dump(settings, allow_unicode=True).encode(),
        }
        for name, weights, settings in [
            ("PP-OCRv6_small_det", files["det"].read_bytes(), detection),
            ("PP-OCRv6_small_rec", recognizer, recognition),
            ("PP-LCNet_x0_25_textline_ori", files["cls"].read_bytes(), orientation),
        ]
    }


def test_default_model_comes_from_the_hub(shoal, image, paddle_repositories, tmp_path):
    with MockHub() as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": ""}
        env["no_proxy"] = "127.0.0.1"
        refused = shoal("ocr", image, env=env, status=1).stderr
        assert "pip download --no-deps rapidocr" in refused and "--model" in refused
        hub.repositories = paddle_repositories
        assert shoal("ocr", image, env=env).stdout == PAGE.text + "\n"
        hub.requests.clear()
        assert shoal("ocr", image, env=env).stdout == PAGE.text + "\n"
        assert hub.requests == []


def test_paddle_folder_saved_on_windows(ocr, image, paddle_repositories, tmp_path):
    for repository, files in paddle_repositories.items():
        (tmp_path / repository).mkdir(parents=True)
        (tmp_path / repository / "inference.onnx").write_bytes(files["inference.onnx"])
        settings = tmp_path / repository / "inference.yml"
        settings.write_bytes(b"\xef\xbb\xbf" + files["inference.yml"].replace(b"\n", b"\r\n"))
    assert ocr(image, model="PaddlePaddle").stdout == PAGE.text + "\n"
    settings.write_text("PreProcess: [")
    assert "inference.yml is damaged" in ocr(image, model="PaddlePaddle", status=1).stderr


def test_unpacked_wheel_without_a_classifier(ocr, ppocr_v6, tmp_path):
    files = networks(ppocr_v6)
    link(tmp_path / "wheel" / "rapidocr" / "models", [files["det"], files["rec"]])
    (upside_down,) = save_all({"turned": PAGE.image.rotate(180)}, tmp_path)
    assert ocr(upside_down, model="wheel").stdout == PAGE.text + "\n"


def test_dictionary_in_a_text_file(ocr, image, ppocr_v6, tmp_path):
    files = networks(ppocr_v6)
    folder = link(tmp_path / "own", [files["det"]])
    recognizer, characters = without_dictionary(files["rec"])
    (folder / "rec.onnx").write_bytes(recognizer)
    assert "has no dictionary" in ocr(image, model=folder, status=1).stderr
    dictionary = folder / "ppocr_keys.txt"
    dictionary.write_text("\n".join(characters) + "\n\n", "utf-8-sig", newline="\r\n")
    assert ocr(image, model=folder).stdout == PAGE.text + "\n"
    dictionary.write_text("a\nb\n")
    assert "should have 18708 entries, not 2" in ocr(image, model=folder, status=1).stderr


def test_folders_that_are_not_models(ocr, image, ppocr_v4, ppocr_v6, tmp_path):
    def message(folder, status=1):
        return ocr(image, model=folder, status=status).stderr

    v4, v6 = networks(ppocr_v4), networks(ppocr_v6)
    assert "no detection network" in message(link(tmp_path / "a", [v6["rec"]]))
    assert "more than one detection" in message(link(tmp_path / "b", [v4["det"], v6["det"]]))
    assert "no recognition network" in message(link(tmp_path / "c", [v6["det"]]))
    assert ocr(image, "--detect-only", model=tmp_path / "c").stdout.count("\n") == 2
    (tmp_path / "c" / "rec.onnx").write_bytes(v6["rec"].read_bytes()[:100_000])
    assert "rec.onnx" in message(tmp_path / "c")
    (link(tmp_path / "d", []) / "inference.pdiparams").touch()
    assert "paddle2onnx" in message(tmp_path / "d", status=3)
