"""Builds small ONNX models, and runs models through `shoal infer` and ONNX Runtime."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

node = helper.make_node


def floats(*shape):
    """The same values on every run."""
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def f32(values):
    return np.array(values, np.float32)


def integers(dtype, *shape):
    """Over the type's whole range, and the same on every run."""
    limits = np.iinfo(dtype)
    return np.random.default_rng(shape).integers(limits.min, limits.max, shape, dtype, True)


def i32(values):
    return np.array(values, np.int32)


def i64(values):
    return np.array(values, np.int64)


def graph(nodes, inputs=None, outputs=("y",), weights=None):
    """`inputs` are example arrays, whose lengths stay free."""
    declared = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(array.dtype), [None] * array.ndim
        )
        for name, array in (inputs or {}).items()
    ]
    results = [onnx.ValueInfoProto(name=name) for name in outputs]
    tensors = [
        value if isinstance(value, onnx.TensorProto) else numpy_helper.from_array(value, name)
        for name, value in (weights or {}).items()
    ]
    return helper.make_graph(nodes, "test", declared, results, tensors)


def model_of(body, opset=18):
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def single(operator, given, outputs=1, constants=(), domain="com.microsoft", **attributes):
    """A model of one node, and its inputs. None omits an input, and `constants` are the places of
    the weights. `outputs` is a count or a list of places, and they are named y0, y1 and so on."""
    names = ["" if value is None else f"x{at}" for at, value in enumerate(given)]
    inputs = {name: np.array(value) for name, value in zip(names, given, strict=True) if name}
    weights = {name: inputs.pop(name) for at, name in enumerate(names) if name and at in constants}
    places = range(outputs) if isinstance(outputs, int) else outputs
    results = [f"y{at}" if at in places else "" for at in range(max(places) + 1)]
    only = node(operator, names, results, domain=domain, **attributes)
    model = model_of(graph([only], inputs, filter(None, results), weights), 23)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model, inputs


def run_onnxruntime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


class Infer:
    """Runs `shoal infer` on a model and arrays, with its files in `folder`."""

    def __init__(self, shoal, folder):
        self.shoal = shoal
        self.folder = folder
        self.report = None

    def start(self, model, inputs, *options, status=0, device="cpu"):
        if isinstance(model, onnx.ModelProto):
            model = model.SerializeToString()
        if isinstance(model, bytes):
            (self.folder / "model.onnx").write_bytes(model)
            model = self.folder / "model.onnx"
        np.savez(self.folder / "in.npz", **inputs)
        files = ["-i", self.folder / "in.npz", "-o", self.folder / "out.npz"]
        return self.shoal("infer", model, *files, "--device", device, *options, status=status)

    def __call__(self, model, inputs, *options, device="cpu"):
        self.report = json.loads(
            self.start(model, inputs, "--json", *options, device=device).stdout
        )
        return dict(np.load(self.folder / "out.npz"))

    def in_turn(self, model, all_inputs, device="cpu"):
        """One loaded model's outputs for each set of inputs. `report` lists the runs' counts."""
        files = [self.folder / f"{index}.npz" for index in range(len(all_inputs))]
        for file, inputs in zip(files, all_inputs, strict=True):
            np.savez(file, **inputs)
        path = self.folder / "model.onnx"
        onnx.save(model, path)
        command = [self.shoal.path.with_name("shoal_new_sizes"), path, device, "2", *files]
        self.report = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
        path.unlink()
        return [dict(np.load(file.with_suffix(".out.npz"))) for file in files]

    def refusal(self, model, inputs=None, status=1):
        """The message of a run that must fail."""
        message = self.start(model, inputs or {}, status=status).stderr
        assert not (self.folder / "out.npz").exists()
        return message

    def kernels(self, model, inputs):
        """The names of the kernels that a run launches."""
        self(model, inputs, "--profile", self.folder / "trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        return [event["name"] for event in events if event["ph"] == "X"]

    def check(self, model, inputs, device="cpu"):
        """Compares every output with ONNX Runtime's."""
        expected = run_onnxruntime(model, inputs)
        actual = self(model, inputs, device=device)
        assert actual.keys() == expected.keys()
        for name, array in expected.items():
            np.testing.assert_allclose(
                actual[name], array, rtol=1e-4, atol=1e-5, err_msg=name, strict=True
            )


def case(opset, operator, *inputs, outputs=1, **attributes):
    """The first input arrives at run time, and the others are weights. None omits one."""
    return opset, operator, inputs, outputs, attributes


def check_cases(infer, cases, device):
    # The cases of one opset share a model, since starting a GPU takes longer than any of them.
    for opset in sorted({row[0] for row in cases}):
        nodes, inputs, weights, results = [], {}, {}, []
        for number, (version, operator, arrays, outputs, attributes) in enumerate(cases):
            if version != opset:
                continue
            names = ["" if a is None else f"in{number}_{i}" for i, a in enumerate(arrays)]
            made = [f"{operator}_case{number}_{i}" for i in range(outputs)]
            nodes.append(node(operator, names, made, **attributes))
            inputs[names[0]] = arrays[0]
            weights |= {n: a for n, a in zip(names[1:], arrays[1:], strict=True) if n}
            results += made
        model = model_of(graph(nodes, inputs, results, weights), opset)
        infer.check(model, inputs, device)
