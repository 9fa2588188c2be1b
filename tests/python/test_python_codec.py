"""The codec from Python."""

import numpy as np
import pytest
from codec_fields import waves
from conftest import ROOT
from numpy.testing import assert_array_equal

from shoal import asarray, codec
from shoal import device as on_device

FIELD = waves((40, 50, 30)).astype(np.float32)


@pytest.mark.parametrize(
    "options",
    [{"abs": 0.01}, {"rel": 1e-3, "fill": 0}, {"psnr": 60}, {"abs": 0.1, "effort": "max"}],
)
def test_a_stream_is_the_command_s(shoal, options, tmp_path):
    np.save(tmp_path / "field.npy", FIELD[:8])
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    shoal("compress", tmp_path / "field.npy", "-o", tmp_path / "field.shz", *words)
    assert codec.compress(FIELD[:8], **options) == (tmp_path / "field.shz").read_bytes()


def test_any_layout_keeps_the_bound():
    records = np.zeros(100, [("flag", "u1"), ("value", "f8")])
    records["value"] = FIELD.ravel()[:100]
    repeated = np.broadcast_to(FIELD[0, 0], (9, 30))
    for cells in (FIELD.T, FIELD[::-1, ::2, ::-1], FIELD.astype(">f8"), records["value"], repeated):
        stream = codec.compress(cells, abs=1e-3)
        restored = codec.decompress(bytearray(stream))
        assert codec.info(stream) == codec.Info(cells.dtype.newbyteorder("="), cells.shape, 1e-3)
        assert np.abs(restored.astype(np.float64) - cells).max() <= 1e-3
        assert restored.flags.writeable


def test_each_device_gives_the_same(device):
    expected = codec.compress(FIELD, abs=0.01)
    cells = codec.decompress(expected)
    with on_device(device):
        assert codec.compress(asarray(FIELD), abs=0.01) == expected
        assert_array_equal(codec.decompress(expected), cells)


def test_regions_and_previews():
    stream = codec.compress(FIELD, lossless=True)
    for region in (np.s_[:], np.s_[3:9], np.s_[-5:, :, 10:99], np.s_[9:3]):
        assert_array_equal(codec.decompress(stream, region), FIELD[region], strict=True)
    assert codec.decompress(stream, level=2).shape == FIELD[::4, ::4, ::4].shape


def test_mistakes():
    stream = (ROOT / "tests" / "golden" / "wavelet.shz").read_bytes()
    for error, mistake in [
        (TypeError, lambda: codec.compress(FIELD)),
        (TypeError, lambda: codec.compress(FIELD, abs=1, lossless=True)),
        (TypeError, lambda: codec.compress(np.arange(5), abs=1)),
        (TypeError, lambda: codec.compress(np.ma.masked_less(FIELD, 0), abs=1)),
        (ValueError, lambda: codec.compress(FIELD, abs=-1)),
        (ValueError, lambda: codec.compress(FIELD, abs=1, effort="high")),
        (NotImplementedError, lambda: codec.compress(np.ones([2] * 5), abs=1)),
        (ValueError, lambda: codec.decompress(stream[:-9])),
        (ValueError, lambda: codec.decompress(b"")),
        (IndexError, lambda: codec.decompress(stream, np.s_[::2])),
    ]:
        with pytest.raises(error):
            mistake()
