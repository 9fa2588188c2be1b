"""`shoal models`, against a mock hub and once against the real one."""

import functools
import hashlib
import json
import os
import random
import resource
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llama_reference as llama
import numpy as np
import pytest
from mock_hub import COMMIT, MockHub, listing_entry
from onnx_graphs import graph, model_of, node
from PIL import Image

WEIGHTS = random.Random(0).randbytes(300_000)
AT_ONCE = {"Retry-After": 0}
NET = {"model.onnx": WEIGHTS}
RELU = model_of(graph([node("Relu", "x", "y")], {"x": np.float32(1)})).SerializeToString()


@pytest.fixture
def hub():
    with MockHub() as server:
        server.repositories["acme/net"] = dict(NET)
        yield server


@pytest.fixture
def models(shoal, hub, tmp_path):
    """Runs `shoal models` with an empty cache and none of the user's settings."""
    unset = [
        "HF_HUB_CACHE",
        "HUGGINGFACE_HUB_CACHE",
        "HF_TOKEN",
        "HF_TOKEN_PATH",
        "HF_HUB_OFFLINE",
        "http_proxy",
    ]
    unset += ["HF_HUB_DISABLE_PROGRESS_BARS", "HF_HUB_DISABLE_IMPLICIT_TOKEN"]
    unset += ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]
    base = dict.fromkeys(unset, "")
    base |= {"HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": hub.url, "no_proxy": "127.0.0.1"}

    def run(*arguments, command="models", status=0, before=None, **variables):
        options = {"env": base | variables, "cwd": tmp_path, "preexec_fn": before}
        return shoal(command, *arguments, status=status, **options)

    return run


def contents(pulled):
    """The visible files in the folder that a pull printed."""
    folder = Path(pulled.stdout.strip())
    files = {str(p.relative_to(folder)): p for p in folder.rglob("*") if p.is_file()}
    return {name: p.read_bytes() for name, p in files.items() if not name.startswith(".shoal/")}


def cached(models):
    return [m["name"] for m in json.loads(models("list", "--json").stdout)["models"] if m["cached"]]


def test_pull_list_remove(models, hub):
    files = NET | {"config.json": b"{}", "a b#%2F?.txt": b"odd", "twin.txt": b"odd", "empty": b""}
    hub.repositories["acme/net"] = files
    pulled = models("pull", "acme/net")
    assert contents(pulled) == files
    assert "Downloading acme/net/model.onnx (300.0 kB)" in pulled.stderr
    assert "\r" not in pulled.stderr
    assert cached(models) == ["acme/net"]
    assert "acme/net" in models("list").stdout

    models("remove", "acme/net")
    assert cached(models) == []
    assert "not in the cache" in models("remove", "acme/net", status=1).stderr


def test_a_short_name_is_several_repositories(models, hub):
    parts = ["PP-OCRv6_small_det", "PP-OCRv6_small_rec", "PP-LCNet_x0_25_textline_ori"]
    for part in parts:
        hub.repositories[f"PaddlePaddle/{part}_onnx"] = {"inference.onnx": part.encode()}
    expected = {f"{part}_onnx/inference.onnx": part.encode() for part in parts}
    assert contents(models("pull", "ppocr-v6-small")) == expected
    assert cached(models) == ["ppocr-v6-small"]


def test_a_piper_voice_goes_by_its_name(models, hub):
    def voice(folder, name):
        return {f"{folder}/{name}.onnx": name.encode(), f"{folder}/{name}.onnx.json": b"{}"}

    wanted = voice("pt/pt_PT/tugão/x_low", "pt_PT-tugão-x_low")
    other = voice("de/de_DE/anna/high", "de_DE-anna-high")
    hub.repositories["rhasspy/piper-voices"] = wanted | other
    assert contents(models("pull", "pt_PT-tugão-x_low")) == wanted
    assert cached(models) == ["pt_PT-tugão-x_low"]
    assert "de_DE-anna-high.onnx" in models("pull", "de_DE-ana-high", status=1).stderr
    models("remove", "pt_PT-tugão-x_low")
    assert cached(models) == []


def test_kokoro_comes_with_its_voices(models, hub):
    wanted = {"onnx/model_quantized.onnx": b"q", "tokenizer.json": b"{}", "voices/af_a.bin": b"v"}
    hub.repositories["onnx-community/Kokoro-82M-v1.0-ONNX"] = wanted | {"onnx/model.onnx": b"f"}
    assert contents(models("pull", "kokoro-int8")) == wanted
    assert cached(models) == ["kokoro-int8"]


def test_variants_are_left_unless_named(models, hub):
    wanted = ["config.json", "onnx/model.onnx", "onnx/model.onnx_data"]
    variant = ["onnx/model_q4.onnx", "onnx/model_q4.onnx_data"]
    others = [".gitattributes", "model.safetensors", "pytorch_model.bin", "samples/a.wav"]
    hub.repositories["acme/net"] = dict.fromkeys(others + variant + wanted, b"x")
    assert sorted(contents(models("pull", "acme/net"))) == wanted
    assert sorted(contents(models("pull", "acme/net:onnx/model_q4.onnx"))) == wanted + variant
    assert cached(models) == ["acme/net", "acme/net:onnx/model_q4.onnx"]
    assert "onnx/model_q4.onnx" in models("pull", "acme/net:q4.onnx", status=1).stderr


def test_a_few_networks_are_one_model_and_many_are_not(models, hub):
    hub.repositories["acme/ocr"] = dict.fromkeys(["det.onnx", "det_int8.onnx", "rec.onnx"], b"x")
    hub.repositories["acme/voices"] = {f"{n}/voice.onnx": b"x" for n in range(20)}
    hub.repositories["acme/torch"] = {"model.safetensors": b"x"}
    assert "acme/voices:FILE" in models("pull", "acme/voices", status=1).stderr
    assert "no ONNX file" in models("pull", "acme/torch", status=3).stderr
    assert hub.downloads == []
    assert sorted(contents(models("pull", "acme/ocr"))) == ["det.onnx", "rec.onnx"]


def test_dropped_connections_are_resumed(models, hub):
    hub.cuts = [50_000] * 5
    assert contents(models("pull", "acme/net")) == NET
    assert [start for _, start in hub.downloads] == list(range(0, 300_000, 50_000))


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_later_run_resumes(models, hub, honours_ranges):
    hub.cuts = [100_000] + [0] * 6
    assert "cannot download acme/net" in models("pull", "acme/net", status=1).stderr
    assert cached(models) == []
    assert "partial" in models("list").stdout
    hub.honours_ranges = honours_ranges
    assert contents(models("pull", "acme/net")) == NET
    assert hub.downloads[7:] == [("model.onnx", 100_000 if honours_ranges else 0)]


def test_a_damaged_start_is_fetched_again(models, hub):
    hub.cuts, hub.damage = [100_000] + [0] * 6, lambda data: data[::-1]
    models("pull", "acme/net", status=1)
    hub.damage = bytes
    assert contents(models("pull", "acme/net")) == NET


@pytest.mark.parametrize("name", ["model.onnx", "config.json"])
@pytest.mark.parametrize("damage", [lambda b: b[::-1], lambda b: b[1:], lambda b: b * 2])
def test_a_damaged_update_leaves_the_earlier_model(models, hub, name, damage):
    earlier = models("pull", "acme/net")
    hub.repositories["acme/net"][name] = b"newer"
    hub.damage = damage
    assert name in models("pull", "acme/net", status=1).stderr.splitlines()[-1]
    assert contents(earlier) == NET
    assert cached(models) == ["acme/net"]


def test_pull_updates_and_repairs_only_what_differs(models, hub):
    hub.repositories["acme/net"] |= {"old.txt": b"old", "vocab.txt": b"abc"}
    folder = Path(models("pull", "acme/net").stdout.strip())
    (folder / "vocab.txt").write_bytes(b"abd")
    hub.repositories["acme/net"] = NET | {"new.txt": b"new", "vocab.txt": b"abc"}
    hub.downloads.clear()
    assert contents(models("pull", "acme/net")) == hub.repositories["acme/net"]
    assert hub.downloads == [("new.txt", 0), ("vocab.txt", 0)]


def test_offline_mode_makes_no_request(models, hub):
    assert "HF_HUB_OFFLINE" in models("pull", "acme/net", status=1, HF_HUB_OFFLINE="1").stderr
    assert hub.requests == []
    models("pull", "acme/net")
    hub.requests.clear()
    assert contents(models("pull", "acme/net", HF_HUB_OFFLINE="true")) == NET
    assert hub.requests == []


def cache_as_the_client(tmp_path, files, commit=COMMIT):
    """The layout of huggingface_hub's cache. Gives the blobs."""
    folder = tmp_path / "hf/hub/models--acme--net"
    blobs = {}
    for name, data in files.items():
        entry = listing_entry(name, data)
        blobs[name] = folder / "blobs" / entry.get("lfs", entry)["oid"]
        link = folder / "snapshots" / commit / name
        for path in blobs[name], link, folder / "refs/main":
            path.parent.mkdir(parents=True, exist_ok=True)
        blobs[name].write_bytes(data)
        link.symlink_to(os.path.relpath(blobs[name], link.parent))
    (folder / "refs/main").write_text(commit)
    return blobs


@pytest.mark.parametrize("commit", [COMMIT, "0d" * 20])
def test_the_clients_files_are_not_downloaded_again(models, hub, tmp_path, commit):
    files = hub.repositories["acme/net"] = NET | {"a.txt": b"new", "b.txt": b"b", "c.txt": b"c"}
    blobs = cache_as_the_client(tmp_path, NET | {"a.txt": b"old", "b.txt": b"b"}, commit)
    blobs["b.txt"].write_bytes(b"?")
    pulled = models("pull", "acme/net")
    assert contents(pulled) == files
    assert [name for name, _ in hub.downloads] == ["a.txt", "b.txt", "c.txt"]
    assert Path(pulled.stdout.strip(), "model.onnx").samefile(blobs["model.onnx"])
    models("remove", "acme/net")
    assert blobs["model.onnx"].read_bytes() == WEIGHTS


def test_the_clients_files_serve_offline_until_the_hub_is_back(models, hub, tmp_path):
    files = hub.repositories["acme/net"] = NET | {"config.json": b"{}"}
    cache_as_the_client(tmp_path, NET)
    pulled = models("pull", "acme/net", HF_HUB_OFFLINE="1")
    assert (contents(pulled), hub.requests) == (NET, [])
    # These weights are no model, so `infer` fails after it has found them.
    infer = functools.partial(models, "acme/net", "--random", command="infer", status=1)
    infer()
    assert (contents(pulled), hub.downloads) == (files, [("config.json", 0)])
    hub.requests.clear()
    infer()
    assert hub.requests == []


@pytest.mark.parametrize("fault", [None, (503,), (429, b"", {"Retry-After": 300}), (403,)])
def test_with_the_clients_files_a_failing_hub_is_asked_once_a_day(models, hub, tmp_path, fault):
    hub.repositories["acme/net"] = {"model.onnx": RELU, "config.json": b"{}"}
    cache_as_the_client(tmp_path, {"model.onnx": RELU})
    hub.canned = [fault] * 20
    infer = functools.partial(models, "acme/net", "--random", "--device=cpu", command="infer")

    def let_a_day_pass():
        for path in (tmp_path / "hf/shoal").rglob("*"):
            os.utime(path, (path.stat().st_mtime - 25 * 3600,) * 2)

    for day in (1, 2):
        assert "Using the files that Hugging Face's client has cached" in infer().stderr
        assert infer().stderr == ""
        assert len(hub.requests) == day
        let_a_day_pass()

    hub.canned = []
    hub.cuts = [1]  # a hub that has answered gets its retries
    assert "Using the files" not in infer().stderr
    assert hub.downloads == [("config.json", 0), ("config.json", 1)]
    hub.requests.clear()
    let_a_day_pass()
    infer()
    assert hub.requests == []


def test_a_pull_completes_the_clients_files_at_once(models, hub, tmp_path):
    files = hub.repositories["acme/net"] = {"model.onnx": RELU, "config.json": b"{}"}
    cache_as_the_client(tmp_path, {"model.onnx": RELU})
    hub.canned = [None, None]
    models("acme/net", "--random", "--device=cpu", command="infer")
    assert contents(models("pull", "acme/net")) == files


def test_a_variant_in_the_clients_cache_does_not_pass_for_the_model(models, tmp_path):
    variant = {"onnx/model_int8.onnx": WEIGHTS}
    cache_as_the_client(tmp_path, variant)
    assert "not cached" in models("pull", "acme/net", status=1, HF_HUB_OFFLINE="1").stderr
    assert contents(models("pull", "acme/net:onnx/model_int8.onnx", HF_HUB_OFFLINE="1")) == variant


def test_concurrent_pulls_download_once(models, hub):
    with ThreadPoolExecutor(4) as pool:
        pulls = list(pool.map(lambda _: models("pull", "acme/net"), range(4)))
    assert all(contents(pulled) == NET for pulled in pulls)
    assert hub.downloads == [("model.onnx", 0)]


def test_the_token_goes_to_the_hub_alone(models, hub, tmp_path):
    hub.token = "Bearer secret"
    hub.repositories["acme/net"] |= dict.fromkeys("abcd", b"x")
    assert "HF_TOKEN" in models("pull", "acme/net", status=1).stderr
    assert "wrong" not in models("pull", "acme/net", status=1, HF_TOKEN="wrong").stderr
    with MockHub() as hub.storage:
        hub.storage.repositories = hub.repositories
        models("pull", "acme/net", HF_TOKEN="secret")
    assert [headers["Authorization"] for _, headers in hub.storage.requests] == [None] * 5

    (tmp_path / "hf" / "token").write_text("secret\n")
    models("pull", "acme/net")
    models("pull", "acme/net", status=1, HF_HUB_DISABLE_IMPLICIT_TOKEN="1")


def test_the_proxy_is_used(models, hub):
    with MockHub() as proxy:
        proxy.repositories = hub.repositories
        assert contents(models("pull", "acme/net", http_proxy=proxy.url, no_proxy="x")) == NET
    assert hub.requests == []


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_private_certificate_needs_its_variable(models, hub, tmp_path, variable):
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=hub"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with MockHub(tls) as secure:
        secure.repositories = hub.repositories
        assert "certificate" in models("pull", "acme/net", status=1, HF_ENDPOINT=secure.url).stderr
        models("pull", "acme/net", HF_ENDPOINT=secure.url, **{variable: str(tmp_path / "cert")})


@pytest.mark.parametrize("name", ["../../../x", "{}/x", "a/../../x", "a\\..\\x", "x\n1 y", "x\0"])
def test_a_listing_cannot_write_elsewhere(models, hub, tmp_path, name):
    hub.repositories["acme/net"][name.format(tmp_path)] = b"x"
    assert "unsafe name" in models("pull", "acme/net", status=1).stderr
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(404, b"")], "does not exist"),
        ([(429, b"", AT_ONCE)] * 6, "429 for acme/net: try again later"),
        ([(503, b"", AT_ONCE)] * 6, "try again later"),
        ([(429, b"", {"Retry-After": 7200})], "try again in 7200 s"),
        ([(403, b"", {"X-Error-Message": "Ask for access.\x1b[2J"})], "says: Ask for access.?[2J"),
        ([(200, b"<html>Sign in to the Wi-Fi</html>")], "not a hub's listing"),
        ([(200, b'{"sha": "../x"}')], "no valid commit"),
    ],
)
def test_a_failing_hub_is_explained(models, hub, replies, message):
    hub.canned = list(replies)
    assert message in models("pull", "acme/net", status=1).stderr


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda _: (404, b"Not here"), "404 for acme/net/model.onnx: it does not exist"),
        (lambda _: (429, b"Slow down", AT_ONCE), "429 for acme/net/model.onnx: try again later"),
        (lambda address: (302, b"Moved", {"Location": address}), "redirects"),
        (lambda _: (302, b"Moved"), "302 for acme/net/model.onnx"),
        (lambda _: (200, b"<html>Sign in to the Wi-Fi</html>"), "arrived damaged"),
        (lambda _: (200, b"<html>" * 100_000), "longer than the hub lists"),
        (lambda _: (200, b"<html>" * 100, None, 60), "request for acme/net/model.onnx failed"),
    ],
    ids=["404", "429", "loop", "no location", "page", "long page", "cut page"],
)
@pytest.mark.parametrize("redirected", [False, True])
def test_a_failed_file_does_not_poison_the_cache(models, hub, reply, message, redirected):
    with MockHub() as storage:
        storage.repositories = hub.repositories
        hub.storage = storage if redirected else None
        server = hub.storage or hub
        server.file_reply = reply
        refused = models("pull", "acme/net", status=1)
        assert message in refused.stderr.splitlines()[-1]
        assert (refused.stdout, cached(models)) == ("", [])
        server.file_reply = None
        assert contents(models("pull", "acme/net")) == NET


def test_a_full_disk_leaves_the_earlier_model_and_a_start_to_resume(models, hub):
    def restrict():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    earlier = models("pull", "acme/net")
    newer = hub.repositories["acme/net"] = {"model.onnx": WEIGHTS[::-1]}
    refused = models("pull", "acme/net", status=1, before=restrict)
    assert "cannot write" in refused.stderr.splitlines()[-1]
    assert (contents(earlier), cached(models)) == (NET, ["acme/net"])
    assert contents(models("pull", "acme/net")) == newer
    assert hub.downloads[-1] == ("model.onnx", 100_000)


def test_a_busy_hub_is_asked_again(models, hub):
    hub.canned = [None, (429, b"", AT_ONCE), None, (503, b"", AT_ONCE), (408, b"", AT_ONCE)]
    assert contents(models("pull", "acme/net")) == NET


@pytest.mark.parametrize("header", [{"Retry-After": 1}, {"RateLimit": '"api";r=0;t=1'}])
def test_the_hub_is_left_alone_for_as_long_as_it_asks(models, hub, header):
    hub.canned = [(429, b"", header)]
    start = time.monotonic()
    assert "trying again in 2 s" in models("pull", "acme/net").stderr
    assert time.monotonic() - start > 1


@pytest.mark.parametrize("home", ["~/hf", "$HOME/hf", "${HOME}/hf"])
def test_paths_are_expanded(models, hub, tmp_path, home):
    (tmp_path / "me/hf").mkdir(parents=True)
    (tmp_path / "me/hf/token").write_text("secret\r\n", "utf-16")
    hub.token = "Bearer secret"
    pulled = models("pull", "acme/net", HOME=str(tmp_path / "me"), HF_HOME=home)
    assert pulled.stdout.strip() == str(tmp_path / "me/hf/shoal/acme--net")


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("infer acme/big:det.onnx --random", 3, "Unheard"),
        ("ocr page.png --model acme/big:det.onnx", 3, "Unheard"),
        ("ocr page.png --model acme/big:other.onnx", 1, "no detection network"),
        ("say Hi -o hi.wav --model acme/big:other.onnx", 1, "not a whole speech model"),
        ("infer acme/big --random", 1, "several ONNX files"),
        ("generate acme/big:model.safetensors --prompt Hi", 3, "Shoal runs gpt2"),
    ],
)
def test_a_model_that_cannot_run_is_refused_before_its_weights(
    shoal, hub, tmp_path, command, status, cause
):
    body = graph([node("Unheard", ["w"], ["y"])], weights={"w": np.ones(1 << 20, np.float32)})
    network = model_of(body).SerializeToString()
    files = {"det.onnx": network, "other.onnx": network, "model.safetensors": WEIGHTS}
    hub.repositories["acme/big"] = files | {"config.json": b'{"model_type": "mamba"}'}
    Image.new("L", (40, 40)).save(tmp_path / "page.png")
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub.url, "no_proxy": "127.0.0.1"}
    assert cause in shoal(*command.split(), status=status, env=env, cwd=tmp_path).stderr
    assert not [file for file in tmp_path.glob("shoal/**/*") if file.stat().st_size > 1 << 16]


def test_a_language_model_comes_in_shards_or_as_gguf(shoal, hub, tmp_path):
    sizes = llama.config(hidden_size=256, intermediate_size=256, vocab_size=1000)
    weights = llama.random_weights(sizes)
    folder = llama.write_folder(tmp_path / "m", sizes, weights, shards=2)
    llama.write_gguf(folder / "whole.gguf", sizes, weights)
    llama.write_gguf(folder / "split.gguf", sizes, weights, split_max_tensors=12)
    llama.write_gguf(folder / "other.gguf", sizes | {"model_type": "phi3"}, weights)
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    hub.repositories["acme/big"] = files | {"consolidated.safetensors": WEIGHTS}
    hub.repositories["acme/gguf"] = {name: files[name] for name in files if "gguf" in name}
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub.url, "no_proxy": "127.0.0.1"}

    def generate(name, status=0):
        return shoal("generate", name, "--tokens", 1, "--device", "cpu", status=status, env=env)

    def cached(repository):
        return {file.name for file in (tmp_path / "shoal" / f"acme--{repository}").glob("[!.]*")}

    generate("acme/big")
    assert cached("big") == {name for name in files if "gguf" not in name}
    assert "whole.gguf" in generate("acme/gguf", 1).stderr
    assert "phi3" in generate("acme/gguf:other.gguf", 3).stderr
    assert not cached("gguf")
    generate("acme/gguf:split-00001-of-00002.gguf")
    assert cached("gguf") == {name for name in files if name.startswith("split")}


@pytest.mark.parametrize("name", ["", "nonsense", "../gone", "a/b/c", "a/b.onnx", "a/b?x", "a/.."])
def test_a_bad_name_makes_no_request(models, hub, name):
    models("pull", name, status=1)
    assert hub.requests == []


def test_a_local_folder_is_never_removed(models, tmp_path):
    mine = tmp_path / "acme" / "net"
    mine.mkdir(parents=True)
    for name in [mine, "acme/net", ".", ".."]:
        models("remove", name, status=1)
    assert mine.exists()


def test_the_cache_can_be_moved(models, tmp_path):
    pulled = models("pull", "acme/net", HF_HUB_CACHE=str(tmp_path / "disk"))
    assert Path(pulled.stdout.strip()).is_relative_to(tmp_path / "disk")


def test_the_real_hub_delivers_one_variant(minilm):
    assert list(minilm.parent.iterdir()) == [minilm]
    assert (minilm.parent.parent / "tokenizer.json").exists()
    digest = hashlib.sha256(minilm.read_bytes()).hexdigest()
    assert digest == "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
