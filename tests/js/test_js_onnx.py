"""shoal/onnx, against onnxruntime-web in the same page."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

# One program for both libraries.
EMBED = """
const embed = async (ort, provider) => {
  const session = await ort.InferenceSession.create(args.model, { executionProviders: [provider] });
  const ids = [101, 1996, 10768, 3727, 1996, 7440, 102];
  const row = (values) => new ort.Tensor("int64", values, [1, ids.length]);
  const feeds = { input_ids: row(ids), attention_mask: row(ids.map(() =>
    1)), token_type_ids: row(ids.map(() => 0)) };
  const { data, dims, type } = (await session.run(feeds))[session.outputNames[0]];
  const { inputNames, inputMetadata, outputMetadata } = session;
  await session.release();
  return [data, { dims, type, inputNames, inputMetadata, outputMetadata }];
};
const ours = await embed(await load("shoal/onnx"), device === "gpu" ? "webgpu" : "wasm");
return [ours, await embed(await import("onnxruntime-web"), "wasm"), notices];
"""


@pytest.mark.on("chromium", "chromium-threads", slow=["chromium-webgpu", "firefox", "node-webgpu"])
def test_a_program_changes_one_import(tab, site, platform, minilm):
    model = str(minilm) if platform.startswith("node") else site.share(minilm)
    (ours, our_facts), (theirs, their_facts), notices = tab(EMBED, model=model)
    assert our_facts == their_facts
    assert np.linalg.norm(ours - theirs) <= 1e-4 * np.linalg.norm(theirs)
    assert not any("self-check" in notice for notice in notices)


def save(path, nodes, types, weights=(), **options):
    """Each of `types` has an input `xN` and an output `yN` of 3 values."""
    ports = [
        [helper.make_tensor_value_info(f"{side}{at}", code, [3]) for at, code in enumerate(types)]
        for side in "xy"
    ]
    graph = helper.make_graph(nodes, "test", *ports, weights)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path, **options
    )
    return path


@pytest.mark.on("chromium", "chromium-webgpu", slow=["firefox-webgpu"])
def test_every_type_comes_back(tab, site, tmp_path):
    names = "float32 float64 float16 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool".split()
    types = [helper.np_dtype_to_tensor_dtype(np.dtype(name)) for name in names]
    nodes = [helper.make_node("Identity", [f"x{at}"], [f"y{at}"]) for at in range(len(names))]
    values = [[1, 0, 1 if name == "bool" else 200 if name[0] == "u" else -100] for name in names]
    found = tab(
        """
        const { InferenceSession, Tensor } = await load("shoal/onnx");
        const session = await InferenceSession.create(await bytesAt(args.model));
        const feeds = args.names.map((type, at) => [`x${at}`, new Tensor(type, args.values[at])]);
        const outputs = await session.run(Object.fromEntries(feeds));
        return Object.values(outputs).map(({ type, data }) => [type, Array.from(data, Number)]);
        """,
        model=site.share(save(tmp_path / "m.onnx", nodes, types)),
        names=names,
        values=values,
    )
    assert found == [list(pair) for pair in zip(names, values, strict=True)]


def test_external_data_fetches_and_mistakes(tab, site, tmp_path):
    nodes = [helper.make_node("Add", [f"x{at}", "w"], [f"y{at}"]) for at in range(2)]
    weights = [numpy_helper.from_array(np.float32([1, 2, 3]), "w")]
    outside = {"save_as_external_data": True, "location": "w.bin", "size_threshold": 0}
    model = save(tmp_path / "m.onnx", nodes, [TensorProto.FLOAT] * 2, weights, **outside)
    names, values, *failures = tab(
        """
        const { InferenceSession, Tensor } = await load("shoal/onnx");
        const externalData = [{ path: "./w.bin", data: args.weights }];
        const session = await InferenceSession.create(args.model, { externalData });
        const x = new Tensor(new Float32Array([10, 20, 30]));
        const outputs = await session.run({ x0: x, x1: x }, ["y1"]);
        return [Object.keys(outputs), outputs.y1.data,
          await failureOf(() => session.run({ x0: x })),
          await failureOf(() => session.run({ x0: x, x1: x }, ["z"])),
          await failureOf(() => new Tensor("float32", [1, 2], [3])),
          await failureOf(() => InferenceSession.create(new Uint8Array([1, 2, 3]))),
          await failureOf(() => InferenceSession.create("missing.onnx")),
          await failureOf(() =>
            InferenceSession.create(args.model, { executionProviders: ["webgl"] })),
          await failureOf(() =>
            InferenceSession.create(args.model, { executionProviders: ["webgpu"] })),
          await failureOf(() => session.release().then(() => session.run({ x0: x, x1: x })))];
        """,
        model=site.share(model),
        weights=site.share(tmp_path / "w.bin"),
    )
    assert (names, list(values)) == (["y1"], [11, 22, 33])
    expected = [
        ("invalid", "x1"),
        ("invalid", 'no output "z"'),
        ("invalid", "2 values do not fill [3]"),
        ("invalid", "model.onnx"),
        ("unavailable", "missing.onnx: the server answers 404"),
        ("unsupported", "not webgl"),
        ("invalid", "no GPU was found"),
        ("invalid", "released"),
    ]
    for failure, (kind, words) in zip(failures, expected, strict=True):
        assert failure.startswith(kind) and words in failure
