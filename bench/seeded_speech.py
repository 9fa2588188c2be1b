"""`seeded_weights.py strip`, for a speech model.

  seeded_speech.py MODEL.onnx SMALL.onnx

The durations are still computed and waited for, but those that the real weights gave the
benchmark's passage take their place, so that the work is the same.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from seeded_weights import strip
from speech_inputs import PASSAGE, family_of


def record_durations(model: onnx.ModelProto, path: Path) -> None:
    family = family_of(path)
    name = family.durations
    model.graph.output.append(onnx.ValueInfoProto(name=name))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (recorded,) = session.run([name], family.inputs(PASSAGE))
    model.graph.output.pop()

    at, producer = next((at, n) for at, n in enumerate(model.graph.node) if name in n.output)
    producer.output[0] = "predicted"
    given = {"recorded": recorded, "first": [0], "last_axis": [-1]}
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(v), k) for k, v in given.items()
    )
    nodes = [
        helper.make_node("Shape", ["predicted"], ["tokens"], start=-1),
        helper.make_node("Slice", ["recorded", "first", "tokens", "last_axis"], ["kept"]),
        helper.make_node("Sign", ["predicted"], ["is_token"]),  # padding has no duration
        helper.make_node("Mul", ["kept", "is_token"], [name]),
    ]
    for offset, node in enumerate(nodes, 1):
        model.graph.node.insert(at + offset, node)


def main(source: str, target: str) -> None:
    model = onnx.load(source)
    record_durations(model, Path(source))
    strip(model)
    onnx.save(model, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
