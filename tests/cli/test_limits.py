"""An input past a limit of docs/limits.md is refused by name, in little memory."""

import io
import json
import os
import resource
import struct
import zipfile
import zlib

import gpt_reference
import numpy as np
import ocr_pages
import onnx
import pytest
import speech_mocks
from onnx import TensorProto, helper
from onnx_graphs import floats, graph, i64, model_of, node
from PIL import Image
from shz_reference import checksum

MEMORY_CAP = 512 << 20
VAST = 1 << 40
X = {"x": floats(2)}
DEEP_LIST = "[" * 1_000_000 + "]" * 1_000_000


@pytest.fixture
def refusal(shoal, tmp_path, monkeypatch):
    """The message of a command that must fail, with its files in the working folder."""
    monkeypatch.chdir(tmp_path)
    # The address sanitizer reserves terabytes at its start.
    cap = resource.RLIM_INFINITY if b"__asan_init" in shoal.path.read_bytes() else MEMORY_CAP

    def restrict():
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))

    def run(*arguments, status=1):
        options = ["--device", "cpu", "--threads", 1]
        return shoal(*arguments, *options, status=status, timeout=120, preexec_fn=restrict).stderr

    return run


def write(name, contents=b"", size=None):
    """A `size` is reached with a hole, which takes no room on the disk."""
    with open(name, "wb") as file:
        file.write(contents.encode() if isinstance(contents, str) else contents)
    if size:
        os.truncate(name, size)
    return name


def npy_header(*shape):
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


@pytest.mark.parametrize(
    ("shape", "size", "status", "cause"),
    [
        ((1,) * 9, 1024, 3, "at most 8 dimensions"),
        ((1,) * 8, 1024, 3, "a complex array has at most 7 dimensions"),
        ((VAST + 1,), None, 1, "past the limit of 2^40 elements"),
        ((VAST,), None, 1, "cut off"),
        ((VAST,), 5 * VAST, 3, "which is half of the memory"),
    ],
)
def test_arrays(refusal, shape, size, status, cause):
    array = write("in.npy", npy_header(*shape), size)
    assert cause in refusal("fft", array, "-o", "out.npy", status=status)


def test_fourier_length(refusal):
    np.save("in.npy", floats(4))
    message = refusal("fft", "in.npy", "-n", 2**29 + 1, "-o", "out.npy", status=3)
    assert "past the limit of 2^29" in message


def write_npz_bomb(start, claimed):
    """An entry of a megabyte that inflates to `start` and a gigabyte of zeros."""
    packer = zlib.compressobj(wbits=-15)
    first, block = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, bytes(1 << 20))
    )
    with zipfile.ZipFile("in.npz", "w") as archive:
        archive.writestr("x.npy", first + block * 1024 + packer.flush())
        entry = archive.getinfo("x.npy")
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, claimed
    return "in.npz"


@pytest.mark.parametrize(
    ("start", "claimed", "status", "cause"),
    [
        (npy_header(VAST), 4 * VAST, 3, "which is half of the memory"),
        (npy_header(VAST), 1000, 1, "runs past the 1000 bytes that it declares"),
        (npy_header(2), 1 << 30, 1, "runs past the 136 bytes that it declares"),
        (b"text", 1 << 30, 1, "not a .npy file"),
    ],
    ids=["vast", "false directory", "false header", "no header"],
)
def test_inflating_an_npz(refusal, start, claimed, status, cause):
    onnx.save(model_of(graph([node("Relu", ["x"], ["y"])], X)), "model.onnx")
    archive = write_npz_bomb(start, claimed)
    assert cause in refusal("infer", "model.onnx", "-i", archive, status=status)


def shz_stream(length, brick):
    """Of one axis, with a directory that ends after the shape. Bits are least significant first."""

    def natural(value):
        bits = f"{value + 64:b}"
        return "0" * (len(bits) - 7) + "1" + bits[:0:-1]

    fields = "000" + natural(length) + natural(brick)
    directory = int(fields[::-1], 2).to_bytes(64, "little")
    return b"\x89SHZ\1" + directory + struct.pack("<II", 64, checksum(directory)) + b"SHZ."


@pytest.mark.parametrize(
    ("length", "brick", "cause"),
    [
        (VAST + 1, 1, f"is not from 0 to {VAST}"),
        (VAST, 2**22 + 1, f"is not from 1 to {2**22}"),
        (VAST, 1, "damaged"),
    ],
)
def test_compressed_streams(refusal, length, brick, cause):
    stream = write("in.shz", shz_stream(length, brick))
    assert cause in refusal("decompress", stream, "-o", "out.npy")


def nested_ifs(depth):
    """As bytes, since Python's own parser would refuse it."""

    def field(number, payload):
        return bytes([number << 3 | 2, len(payload) & 127 | 128, len(payload) >> 7]) + payload

    body = b""
    for _ in range(depth):
        body = field(1, field(4, b"If") + field(5, field(6, body)))
    return field(7, body)


def nested_loops(depth, rounds):
    names = [*(f"x{level}" for level in range(depth)), "x"]
    value, nodes = names[0], []
    for level in range(depth):
        counters = [(f"round{level}", TensorProto.INT64), (f"go{level}", TensorProto.BOOL)]
        body = graph(nodes, outputs=[f"go{level}", value])
        body.input.extend(helper.make_tensor_value_info(*counter, []) for counter in counters)
        body.input.add(name=names[level])
        value = f"y{level}"
        nodes = [node("Loop", ["rounds", "", names[level + 1]], [value], body=body)]
    return model_of(graph(nodes, X, [value], {"rounds": i64(rounds)}))


def nested_calls(depth, calls, last):
    """Each function calls the next so many times, and the last is one node."""
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("own", 1)]
    names = ["x", *(f"h{at}" for at in range(calls - 1)), "y"]
    bodies = [
        [node(f"F{level}", [names[at]], [names[at + 1]], domain="own") for at in range(calls)]
        for level in range(depth)
    ]
    functions = [
        helper.make_function("own", f"F{level}", ["x"], ["y"], nodes, opsets)
        for level, nodes in enumerate([*bodies[1:], [last]])
    ]
    return helper.make_model(graph(bodies[0], X), opset_imports=opsets, functions=functions)


RELU = node("Relu", ["x"], ["y"])
MODELS = {
    "graphs are nested more than 32 deep": (1, lambda: nested_ifs(33)),
    "functions are nested more than 64 deep": (3, lambda: nested_calls(65, 1, RELU)),
    "functions expand to over 500000 nodes": (3, lambda: nested_calls(40, 2, RELU)),
    "functions expand to over 256 MiB": (
        3,
        lambda: nested_calls(15, 2, node("Transpose", ["x"], ["y"], perm=[0] * 100_000)),
    ),
    "a loop has at most 100000 rounds": (3, lambda: nested_loops(1, 100_001)),
    "unrolls to over 2000000 nodes": (3, lambda: nested_loops(3, 100_000)),
}


@pytest.mark.parametrize("cause", MODELS)
def test_onnx_models(refusal, cause):
    status, make = MODELS[cause]
    model = make()
    write("model.onnx", model if isinstance(model, bytes) else model.SerializeToString())
    np.savez("in.npz", **X)
    assert cause in refusal("infer", "model.onnx", "-i", "in.npz", status=status)


def encoded(size, kind, **options):
    file = io.BytesIO()
    Image.new("1", size).save(file, kind, **options)
    return file.getvalue()


def jpeg_of_scans(count):
    whole = encoded((8, 8), "JPEG", progressive=True)
    last_scan = whole[whole.rindex(b"\xff\xda") : -2]
    return whole[:-2] + last_scan * (count - whole.count(b"\xff\xda")) + whole[-2:]


IMAGES = {
    "past the limit of 250 million;": (1, lambda: encoded((25_001, 10_000), "PNG")),
    "past the limit of 1000000 on a side": (1, lambda: encoded((1_000_001, 1), "PNG")),
    "past the limit of 500 scans": (3, lambda: jpeg_of_scans(501)),
    "250 million pixels at 100 dpi": (1, lambda: encoded((159, 159), "PDF", resolution=1)),
}


@pytest.mark.parametrize("cause", IMAGES)
def test_images(refusal, ppocr_v6, cause):
    status, make = IMAGES[cause]
    assert cause in refusal("ocr", "--model", ppocr_v6, write("image", make()), status=status)


ALIASES = f"long: &a {'x' * 500_000}\nPostProcess: {{character_dict: [{'*a, ' * 100_000}]}}"
RESIZING = "PreProcess: {transform_ops: [{ResizeImage: {size: [1025, 48]}}]}"


@pytest.mark.parametrize(
    ("role", "settings", "status", "cause"),
    [
        ("det", "#" * (2**20 + 1), 3, "det.yml is past the limit of 1 MiB"),
        ("det", "[" * 100_000 + "]" * 100_000, 1, "det.yml is nested"),
        ("rec", ALIASES, 1, "an entry of over 100 bytes"),
        ("cls", RESIZING, 3, "the limit is 1024"),
    ],
    ids=["size", "depth", "aliases", "crop"],
)
def test_ocr_settings(refusal, ppocr_v6, tmp_path, role, settings, status, cause):
    for name, network in ocr_pages.networks(ppocr_v6).items():
        (tmp_path / f"{name}.onnx").symlink_to(network)
    write(f"{role}.yml", settings)
    image = write("image", encoded((8, 8), "PNG"))
    assert cause in refusal("ocr", "--model", ".", image, status=status)


def test_a_voices_settings(refusal, tmp_path):
    speech_mocks.piper(tmp_path, "voice")
    usual = (tmp_path / "voice.onnx.json").read_text().rstrip()
    write("voice.onnx.json", f'{usual[:-1]}, "vowel_clusters": {DEEP_LIST}}}')
    message = refusal("say", "Hi", "--model", "voice.onnx", "-o", "out.wav")
    assert "voice.onnx.json: its JSON is nested more than 64 deep" in message


def test_lexicons(refusal):
    say = ["say", "Hi", "--dry-run", "--lexicon"]
    assert "over 1000 bytes long" in refusal(*say, write("lexicon", "a = " + "b" * 997))
    assert "/dev/zero is past the limit of 64 MiB" in refusal(*say, "/dev/zero", status=3)


@pytest.fixture
def pretrained(tmp_path):
    """A GPT-2 folder that is whole up to its weights."""
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    (tmp_path / "tokenizer.json").write_bytes(gpt_reference.letters_tokenizer(2))
    return tmp_path


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "checkpoint.json"])
def test_a_language_models_json(refusal, pretrained, name):
    write(name, "[" * 65 + "]" * 65)
    assert f"{name}: its JSON is nested more than 64 deep" in refusal("generate", pretrained)
    write(name, size=(64 << 20) + 1)
    assert f"{name} is past the limit of 64 MiB" in refusal("generate", pretrained, status=3)


def test_a_safetensors_header(refusal, pretrained):
    write("model.safetensors", struct.pack("<Q", 10**8 + 1), size=2 * 10**8)
    assert "past the limit of 100 MB" in refusal("generate", pretrained)
    write("model.safetensors", struct.pack("<Q", 3 * 10**7) + b"[" * (3 * 10**7))
    assert "nested more than 64 deep" in refusal("generate", pretrained)


@pytest.mark.parametrize(
    ("key", "most"),
    [
        ("n_layer", 1024),
        ("n_head", 1024),
        ("n_embd", 2**16),
        ("n_positions", 2**20),
        ("vocab_size", 2**21),
    ],
)
def test_a_language_models_sizes(refusal, pretrained, key, most):
    write("config.json", json.dumps({"model_type": "gpt2", key: most + 1}))
    assert f"from 1 to {most}, not {most + 1}" in refusal("generate", pretrained)


def test_training_text_and_prompts(refusal, pretrained):
    halves = [write(name, size=2**29 + 1) for name in ("a.txt", "b.txt")]
    assert "the limit for training is 1 GiB" in refusal("train", *halves, "-o", "run", status=3)
    prompt = write("prompt.txt", size=2**30 + 1)
    assert "past the limit of 1 GiB" in refusal("generate", pretrained, "-f", prompt, status=3)


def test_only_brackets_outside_strings_nest(refusal):
    """The first chat is at the limit, and its text looks deeper."""
    reply = json.dumps([{"role": "assistant", "content": '\\"' + "[" * 100 + "\\"}])
    lines = [f'{{"messages": {reply}, "more": {"[" * depth}{"]" * depth}}}' for depth in (63, 64)]
    message = refusal("train", write("chats.jsonl", "\n".join(lines)), "-o", "run")
    assert "line 2: its JSON is nested more than 64 deep" in message
