"""shoal/codec, against the command."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from codec_fields import waves

GOLDEN = Path(__file__).parents[1] / "golden"


# SwiftShader, which is Chromium's software adapter, crashes as it compiles some of their shaders.
@pytest.mark.on("chromium", slow=["firefox", "node-webgpu"])
def test_recorded_streams_decode_to_the_same_bytes(tab, site):
    digests = json.loads((GOLDEN / "digests.json").read_text())
    found = tab(
        """
        const { decompress } = await load("shoal/codec");
        return Promise.all(args.urls.map(async (url) =>
          (await decompress(await bytesAt(url))).data));
        """,
        urls=[site.share(GOLDEN / f"{name}.shz") for name in digests],
    )
    assert [hashlib.sha256(cells).hexdigest() for cells in found] == list(digests.values())


TARGETS = {"relative": ["--rel", 1e-3], "absolute": ["--abs", 0.01], "psnr": ["--psnr", 60]}


@pytest.mark.on("chromium", "chromium-threads", slow=["chromium-webgpu", "firefox", "node"])
def test_it_writes_the_commands_bytes(tab, site, shoal, tmp_path):
    field = waves((40, 70, 90)).astype(np.float32)
    np.save(tmp_path / "field.npy", field)
    field.tofile(tmp_path / "field.bin")
    streams, cells = tab(
        """
        const { compress, decompress } = await load("shoal/codec");
        const cells = new Float32Array((await bytesAt(args.field)).buffer);
        const streams = await Promise.all(args.options.map((o) => compress(cells, args.shape, o)));
        return [streams, (await decompress(streams[0])).data];
        """,
        field=site.share(tmp_path / "field.bin"),
        shape=field.shape,
        options=[*({name: value} for name, (_, value) in TARGETS.items()), {}],
    )
    for stream, flags in zip(streams, [*TARGETS.values(), ["--lossless"]], strict=True):
        shoal("compress", "field.npy", "-o", "a.shz", "--device", "cpu", *flags, cwd=tmp_path)
        assert stream.tobytes() == (tmp_path / "a.shz").read_bytes(), flags
    (tmp_path / "a.shz").write_bytes(streams[0])
    shoal("decompress", "a.shz", "-o", "back.npy", "--device", "cpu", cwd=tmp_path)
    assert cells.tobytes() == np.load(tmp_path / "back.npy").tobytes()


@pytest.mark.on("chromium", slow=["firefox", "node"])
def test_a_region_of_a_remote_file_fetches_little_of_it(tab, site, shoal, tmp_path):
    np.save(tmp_path / "field.npy", waves((128, 256, 256)).astype(np.float32))
    cpu = ["--device", "cpu"]
    shoal("compress", "field.npy", "-o", "a.shz", "--rel", 1e-4, *cpu, cwd=tmp_path)
    shoal("decompress", "a.shz", "-o", "all.npy", *cpu, cwd=tmp_path)
    info, part = tab(
        """
        const reader = await (await load("shoal/codec")).Reader.open(args.url);
        return [reader.info, await reader.read({ region: [[70, 90], [60, 70], [130, 140]] })];
        """,
        url=site.share(tmp_path / "a.shz"),
    )
    whole = np.load(tmp_path / "all.npy")
    assert info["shape"] == list(whole.shape)
    np.testing.assert_array_equal(part["data"].reshape(part["shape"]), whole[70:90, 60:70, 130:140])
    fetched = sum(size for path, size in site.served if path.endswith(".shz"))
    assert fetched < (tmp_path / "a.shz").stat().st_size / 5


def test_mistakes_are_named(tab, site):
    site.honours_ranges = False
    failures = tab(
        """
        const { compress, decompress, Reader } = await load("shoal/codec");
        const cells = Float32Array.from({ length: 600 }, (_, at) => Math.sin(at));
        const stream = await compress(cells, [20, 30], { absolute: 0.1 });
        const reader = await Reader.open(new Blob([stream]));
        return [
          await failureOf(() => compress(cells, [20, 30], { absolute: 1, psnr: 1 })),
          await failureOf(() => compress(cells, [7])),
          await failureOf(() => decompress(stream.subarray(0, 40))),
          await failureOf(() => reader.read({ region: [[0, 21]] })),
          await failureOf(() => Reader.open(new Blob([]))),
          await failureOf(() => Reader.open(new Blob([stream.subarray(0, 40)]))),
          await failureOf(() => Reader.open(args.url)),
        ];
        """,
        url=site.share(GOLDEN / "wavelet.shz"),
    )
    expected = ["not both", "do not fill", "cut off", "0:21 does not lie within", "not a .shz"]
    for failure, words in zip(failures, [*expected, "cut off", "serve ranges"], strict=True):
        assert words in failure
