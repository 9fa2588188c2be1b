"""Stands in for a speech model on a machine that its weights cannot be carried to.

  seeded_speech.py strip MODEL.onnx SMALL.onnx   keeps each large weight's mean and deviation only
  seeded_speech.py fill SMALL.onnx MODEL.onnx    draws weights that have those

The durations are still computed and waited for, but those that the real weights gave the
benchmark's passage take their place, so that the work is the same.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from speech_inputs import PASSAGE, family_of

LARGEST_KEPT = 4096


def record_durations(model: onnx.ModelProto, path: Path) -> None:
    family = family_of(path)
    name = family.durations
    model.graph.output.append(onnx.ValueInfoProto(name=name))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (recorded,) = session.run([name], family.inputs(PASSAGE))
    model.graph.output.pop()

    at, producer = next((at, n) for at, n in enumerate(model.graph.node) if name in n.output)
    producer.output[0] = "predicted"
    given = {"recorded": recorded, "zero": np.float32(0), "first": [0], "last_axis": [-1]}
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(v), k) for k, v in given.items()
    )
    nodes = [
        helper.make_node("Shape", ["predicted"], ["tokens"], start=-1),
        helper.make_node("Slice", ["recorded", "first", "tokens", "last_axis"], ["kept"]),
        helper.make_node("Min", ["predicted", "zero"], ["nothing"]),
        helper.make_node("Add", ["kept", "nothing"], [name]),
    ]
    for offset, node in enumerate(nodes, 1):
        model.graph.node.insert(at + offset, node)


def strip(model: onnx.ModelProto) -> None:
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.size > LARGEST_KEPT and values.dtype != np.int64:
            tensor.doc_string = f"{values.mean()} {values.std()}"
            for field in ("raw_data", "float_data", "int32_data"):
                tensor.ClearField(field)


def fill(model: onnx.ModelProto) -> None:
    random = np.random.default_rng(0)
    for tensor in model.graph.initializer:
        if tensor.doc_string:
            mean, deviation = map(float, tensor.doc_string.split())
            values = mean + deviation * random.standard_normal(tensor.dims, np.float32)
            dtype = helper.tensor_dtype_to_np_dtype(tensor.data_type)
            if dtype.kind != "f":
                values = values.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
            tensor.raw_data = values.astype(dtype).tobytes()


def main(action: str, source: str, target: str) -> None:
    model = onnx.load(source)
    if action == "strip":
        record_durations(model, Path(source))
    {"strip": strip, "fill": fill}[action](model)
    onnx.save(model, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
