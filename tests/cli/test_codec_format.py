"""The golden streams, and a second decoder that was written from the specification."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import shz_reference
from codec_fields import golden_fields, waves

GOLDEN = Path(__file__).parent.parent / "golden"
DIGESTS = json.loads((GOLDEN / "digests.json").read_text())


def digest(array):
    return hashlib.sha256(array.tobytes()).hexdigest()


@pytest.mark.parametrize("name", DIGESTS)
def test_golden_streams_decode_as_ever(shoal, device, tmp_path, name):
    shoal("decompress", GOLDEN / f"{name}.shz", "-o", tmp_path / "out.npy", "--device", device)
    decoded = np.load(tmp_path / "out.npy")
    assert digest(decoded) == DIGESTS[name]
    field, bound, _ = golden_fields()[name]
    # Another build of NumPy may differ in the last bits of a sine.
    np.testing.assert_allclose(
        decoded, field, atol=bound, rtol=4 * np.finfo(field.dtype).eps + 1e-14
    )


def test_the_specification_is_enough_for_every_part_of_the_format():
    features = set()
    for name, expected in DIGESTS.items():
        decoded = shz_reference.decode((GOLDEN / f"{name}.shz").read_bytes(), features)
        assert digest(decoded) == expected, name
    assert features >= {"stored", "constant", "packed", "flat", "wavelet", "network", "specials"}
    assert features >= {"ordinal", "base", "low_bits", "avoided"}
    assert features >= {"unit", "avoids_zero", "least", "greatest"}


@pytest.mark.parametrize("target", [["--rel", 3e-3], ["--psnr", 45], ["--lossless"]])
def test_todays_streams_follow_the_specification(shoal, tmp_path, target):
    np.save(tmp_path / "in.npy", waves((11, 23, 37)).astype(np.float32))
    shoal("compress", tmp_path / "in.npy", "-o", tmp_path / "x.shz", *target)
    shoal("decompress", tmp_path / "x.shz", "-o", tmp_path / "out.npy")
    decoded = shz_reference.decode((tmp_path / "x.shz").read_bytes(), set())
    assert decoded.tobytes() == np.load(tmp_path / "out.npy").tobytes()
