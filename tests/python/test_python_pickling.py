"""Arrays and models go to Dask's workers."""

import os
import pickle

import numpy as np
import onnx
import pytest
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from onnx_graphs import floats, graph, model_of

import shoal

X = floats(3, 4)


def save_model(path, operator):
    onnx.save(model_of(graph([onnx.helper.make_node(operator, ["x"], ["y"])], {"x": X})), path)


def test_workers_compute_with_arrays_sessions_and_voices(piper, tmp_path, monkeypatch):
    save_model(tmp_path / "model.onnx", "Relu")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        monkeypatch.chdir(tmp_path)
        for source in ["model.onnx", (tmp_path / "model.onnx").read_bytes()]:
            session = shoal.onnx.InferenceSession(source)
            task = client.submit(session.run, None, {"x": shoal.asarray(X) * 2})
            assert_array_equal(task.result()[0], np.maximum(2 * X, 0))
        returned = client.submit(lambda x: x + 1, shoal.asarray(X)).result()
        assert isinstance(returned, shoal.Array)
        assert_array_equal(returned, X + 1)
        voice = shoal.speech.Model(piper)
        audio = client.submit(voice.say, "Hello there.", seed=3).result()
        assert_array_equal(audio.samples, voice.say("Hello there.", seed=3).samples)


def test_a_copy_takes_its_own_device_unless_it_keeps_to_the_cpu(tmp_path):
    save_model(tmp_path / "model.onnx", "Relu")
    for providers, first in [(None, "WebGpu"), (["CPUExecutionProvider"], "CPU")]:
        with shoal.device("cpu"):
            session = shoal.onnx.InferenceSession(tmp_path / "model.onnx", providers=providers)
            copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(session))))
        with shoal.device("gpu"):
            assert copy.get_providers()[0] == f"{first}ExecutionProvider"


def test_a_copy_never_runs_other_weights(tmp_path):
    path = tmp_path / "model.onnx"
    save_model(path, "Relu")
    sent, unsent = (
        pickle.dumps(shoal.onnx.InferenceSession(path)),
        shoal.onnx.InferenceSession(path),
    )
    save_model(path, "Tanh")
    os.utime(path, (0, 0))
    with pytest.raises(RuntimeError, match="is not the model that was pickled"):
        pickle.loads(sent).run(None, {"x": X})
    with pytest.raises(RuntimeError, match="has changed since"):
        pickle.dumps(unsent)
