"""Runs each job in an installed package, and prints the files of the native libraries in use.

Usage: installed_jobs.py OCR_MODEL IMAGE ITS_TEXT SPEECH_MODEL
"""

import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import numpy.random  # it loads Python's own OpenSSL, which is no part of the package


def libraries():
    files = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    return {file for file in files if ".so" in Path(file).name}


def main(ocr_model, image, text, speech_model):
    before = libraries()
    import shoal

    print(*sorted(libraries() - before), sep="\n")
    package = Path(shoal.__file__).parent
    assert package.is_relative_to(sys.prefix)
    assert (package / "py.typed").exists() and (package / "_core" / "ops.pyi").exists()
    assert shoal.__version__ == metadata.version("shoal")
    groups = {entry.group for entry in metadata.distribution("shoal").entry_points}
    assert groups == {"console_scripts", "numcodecs.codecs", "zarr.codecs"}

    assert shoal.ocr.to_text(shoal.ocr.Reader(ocr_model).read(image)).strip() == text

    audio = shoal.speech.Model(speech_model).say(text)
    assert 0.5 < len(audio.samples) / audio.sample_rate < 4 and audio.samples.std() > 0.01
    audio.save("speech.mp3")

    field = np.cumsum(np.random.default_rng(0).standard_normal((60, 70)), axis=1).astype("f4")
    for device in ("cpu", "gpu"):
        with shoal.device(device):
            np.testing.assert_allclose(shoal.fft.rfft(field), np.fft.rfft(field), atol=1e-3)

    stream = shoal.codec.compress(field, abs=0.01)
    assert len(stream) < field.nbytes / 2
    assert np.abs(shoal.codec.decompress(stream).astype("f8") - field).max() <= 0.01

    import h5py

    import shoal.hdf5

    with h5py.File("field.h5", "w") as file:
        file.create_dataset("field", data=field, **shoal.hdf5.options(abs=0.01))
    with h5py.File("field.h5") as file:
        assert 0 < np.abs(file["field"][:].astype("f8") - field).max() <= 0.01


if __name__ == "__main__":
    main(*sys.argv[1:])
