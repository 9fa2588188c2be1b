"""Real models against ONNX Runtime, at several sizes, on each back end."""

import json
import subprocess

import numpy as np
import pytest
from onnx_graphs import Infer, run_onnxruntime
from onnxruntime.transformers import optimizer
from PIL import Image, ImageDraw, ImageFont

# The first size warms the model; the others must then compile nothing.
IMAGE_SIZES = {
    "det": [(1, 64, 96), (2, 64, 32), (1, 32, 32), (1, 96, 128)],
    "cls": [(2, 48, 192), (1, 48, 192), (5, 48, 97)],
    "rec": [(2, 48, 64), (1, 48, 160), (3, 48, 43), (1, 48, 17)],
}
TOKEN_SIZES = [(2, 16), (1, 1), (1, 7), (3, 33), (1, 64)]
WORDS = "Pack my box with 5 dozen liquor jugs, then 1,234 more. "


def text_images(batch, height, width, text_height):
    """In noise the models find nothing, and outputs near zero would check nothing."""
    font = ImageFont.load_default(text_height)
    images = []
    for index in range(batch):
        image = Image.new("RGB", (width, height), (250, 240, 225))
        for row, top in enumerate(range(4, height - text_height, text_height * 3 // 2)):
            text = (WORDS * 2)[(7 * index + 11 * row) % len(WORDS) :]
            ImageDraw.Draw(image).text((2, top), text, (20, 30, 60), font)
        images.append(np.asarray(image).transpose(2, 0, 1))
    return {"x": np.ascontiguousarray(images, np.float32) / 127.5 - 1}


def tokens(batch, length):
    ids = np.random.default_rng(length).integers(1000, 30_000, (batch, length))
    mask = np.ones_like(ids)
    mask[1:, length // 2 :] = 0
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids % 2}


def assert_matches(actual, model, inputs):
    for name, expected in run_onnxruntime(model, inputs).items():
        assert actual[name].shape == expected.shape
        assert np.abs(expected).max() > 0.1
        assert np.linalg.norm(actual[name] - expected) <= 1e-3 * np.linalg.norm(expected)


def check_sizes(shoal, folder, device, model, all_inputs):
    files = [folder / f"{index}.npz" for index in range(len(all_inputs))]
    for file, inputs in zip(files, all_inputs, strict=True):
        np.savez(file, **inputs)
    driver = shoal.path.with_name("shoal_new_sizes")
    lines = subprocess.check_output([driver, model, device, "2", *files]).splitlines()
    for file, inputs in zip(files, all_inputs, strict=True):
        assert_matches(np.load(file.with_suffix(".out.npz")), model, inputs)

    runs = [json.loads(line) for line in lines]
    assert [run["cpu_fallbacks"] for run in runs] == [0] * len(files)
    assert (runs[0]["compiles"] > 0) == (device == "gpu")
    assert [run["compiles"] for run in runs[1:]] == [0] * (len(files) - 1)


@pytest.mark.slow(device="gpu")
@pytest.mark.parametrize("stage", IMAGE_SIZES)
@pytest.mark.parametrize("generation", ["ppocr_v4", "ppocr_v6"])
def test_ppocr(shoal, tmp_path, device, request, generation, stage):
    (model,) = request.getfixturevalue(generation).glob(f"*_{stage}_*.onnx")
    all_inputs = [text_images(*size, 18 if stage == "det" else 34) for size in IMAGE_SIZES[stage]]
    check_sizes(shoal, tmp_path, device, model, all_inputs)


@pytest.mark.slow(device="gpu")
def test_minilm(shoal, tmp_path, device, minilm):
    check_sizes(shoal, tmp_path, device, minilm, [tokens(*size) for size in TOKEN_SIZES])


def test_minilm_after_onnx_runtimes_optimiser(shoal, tmp_path, minilm):
    options = optimizer.FusionOptions("bert")
    options.enable_shape_inference = False  # it would need SymPy
    optimized = optimizer.optimize_model(str(minilm), "bert", 12, 384, options, opt_level=0)
    fused = {node.op_type for node in optimized.model.graph.node}
    assert fused >= {"Attention", "BiasGelu", "EmbedLayerNormalization", "SkipLayerNormalization"}
    assert_matches(Infer(shoal, tmp_path)(optimized.model, tokens(3, 33)), minilm, tokens(3, 33))


def test_a_warm_run_reads_back_only_its_output(shoal, tmp_path, device, minilm):
    infer = Infer(shoal, tmp_path)
    assert_matches(infer(minilm, tokens(2, 9), "--repeat", 2, device=device), minilm, tokens(2, 9))
    warm = infer.report["warm"]
    assert (warm["compiles"], warm["cpu_fallbacks"]) == (0, 0)
    assert warm["readbacks"] == (2 if device == "gpu" else 0)
