"""Stands in for a model on a machine that its weights cannot be carried to.

seeded_weights.py strip MODEL.onnx SMALL.onnx   keeps each large weight's mean and deviation only
seeded_weights.py fill SMALL.onnx MODEL.onnx    draws weights that have those
"""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

LARGEST_KEPT = 4096


def strip(model: onnx.ModelProto) -> None:
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        tensor.doc_string = ""
        if values.size > LARGEST_KEPT and values.dtype not in (np.int64, np.bool_):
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
    {"strip": strip, "fill": fill}[action](model)
    onnx.save(model, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
