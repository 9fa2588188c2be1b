"""Models from the hub and from URLs, with the browser's cache."""

import hashlib

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

START = """
const { InferenceSession, Tensor, clearCache, configure } = await load("shoal/onnx");
const sumOf = async (session) => (await session.run({ x: new Tensor("float32", [2]) })).y.data[0];
const fromHub = async (options) => sumOf(await InferenceSession.fromHub("maker/model", options));
"""
COUNT = 1 << 19


@pytest.fixture
def model(site):
    """It gives `x` times COUNT."""
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
    nodes = [
        helper.make_node("Mul", ["x", "w"], ["z"]),
        helper.make_node("ReduceSum", ["z"], ["y"]),
    ]
    weights = [numpy_helper.from_array(np.ones(COUNT, np.float32), "w")]
    graph = helper.make_graph(nodes, "test", [x], [y], weights)
    contents = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)]
    ).SerializeToString()
    site.repositories["maker/model"] = {"model.onnx": contents, "config.json": b"{}"}
    return contents


@pytest.mark.on("chromium", "node", slow=["firefox"])
def test_a_later_visit_needs_no_hub(tab, site, model):
    total, events = tab(
        START
        + "const all = []; return [await fromHub({ onProgress: (now) => all.push(now) }), all];"
    )
    assert total == 2 * COUNT
    assert events[-1] == {
        "file": "maker/model/model.onnx",
        "loaded": len(model),
        "total": len(model),
    }
    site.requests.clear()
    assert tab(START + "return fromHub();") == total
    assert not site.requests
    assert tab(START + "await clearCache(); return fromHub();") == total
    assert site.requests


def test_a_damaged_file_is_refused_and_not_kept(tab, site, model):
    site.damage = lambda contents: (
        contents[:-9] + b"\1" + contents[-8:] if contents == model else contents
    )
    assert "arrived damaged" in tab(START + "return failureOf(fromHub);")
    site.damage = lambda contents: contents
    assert tab(START + "return fromHub();") == 2 * COUNT


@pytest.mark.usefixtures("model")
def test_a_download_can_be_aborted_and_made_again(tab):
    failure, total, unknown = tab(
        START
        + """
        const stop = new AbortController();
        const options = { signal: stop.signal, onProgress: () => stop.abort() };
        return [await failureOf(() => fromHub(options)), await fromHub(),
          await failureOf(() => InferenceSession.fromHub("maker/other"))];
        """
    )
    assert failure.startswith("AbortError")
    assert total == 2 * COUNT
    assert unknown.startswith("unavailable: cannot download maker/other")


@pytest.mark.usefixtures("model")
def test_a_full_cache_says_so(tab):
    failure, total = tab(
        START
        + """
        const failure = await failureOf(fromHub);
        configure({ cache: false });
        return [failure, await fromHub()];
        """,
        visit={"quota": 1 << 20},
    )
    assert failure.startswith("cache-full: the cache has no room for a file of 3 MB")
    assert total == 2 * COUNT


def test_a_url_with_a_hash_is_verified_and_kept(tab, site, model, tmp_path):
    (tmp_path / "m.onnx").write_bytes(model)
    code = START + "return InferenceSession.create(args).then(sumOf, ({ message }) => message);"
    url = site.share(tmp_path / "m.onnx")
    assert "arrived damaged" in tab(code, url=url, sha256="0" * 64)
    for _ in range(2):
        assert tab(code, url=url, sha256=hashlib.sha256(model).hexdigest()) == 2 * COUNT
    assert sum(path.endswith("m.onnx") for path, _ in site.served) == 2
