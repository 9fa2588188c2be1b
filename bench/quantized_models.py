"""Makes quantised models with ONNX Runtime's quantiser, and their f32 twins."""

import urllib.request
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from hub_models import PICTURE, RECIPES
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from safetensors.numpy import load

RESNET_DEPTHS = (3, 4, 6, 3)


class Network:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """An input is a value's name, or a weight."""
        names = [each if isinstance(each, str) else self.weight(each) for each in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def weight(self, values: Any) -> str:
        self.weights.append(numpy_helper.from_array(values, f"weight_{len(self.weights)}"))
        return self.weights[-1].name

    def save(self, file: Path, name: str, shape: Any) -> None:
        """With one f32 input, and the last node's result."""
        given = helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        result = helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, file.stem, [given], [result], self.weights)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), file)


def hub_bytes(repository: str, path: str) -> bytes:
    with urllib.request.urlopen(f"https://huggingface.co/{repository}/resolve/main/{path}") as file:
        return bytes(file.read())


def write_resnet(file: Path) -> None:
    """With its batch norms folded into the convolutions, as the quantiser expects."""
    stored = load(hub_bytes(RECIPES["resnet"].repository, "model.safetensors"))
    network = Network()

    def conv(x: str, name: str, stride: int = 1) -> str:
        filters = stored[f"resnet.{name}.convolution.weight"]
        weight, bias, mean, variance = (
            stored[f"resnet.{name}.normalization.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = weight / np.sqrt(variance + 1e-5)
        window: dict[str, Any] = {"pads": [filters.shape[-1] // 2] * 4, "strides": [stride] * 2}
        return network.add(
            "Conv", x, filters * scale[:, None, None, None], bias - mean * scale, **window
        )

    x = network.add("Relu", conv("pixel_values", "embedder.embedder", 2))
    x = network.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(RESNET_DEPTHS):
        for layer in range(depth):
            name = f"encoder.stages.{stage}.layers.{layer}"
            stride = 2 if stage > 0 and layer == 0 else 1
            y = network.add("Relu", conv(x, f"{name}.layer.0"))
            y = conv(network.add("Relu", conv(y, f"{name}.layer.1", stride)), f"{name}.layer.2")
            shortcut = conv(x, f"{name}.shortcut", stride) if layer == 0 else x
            x = network.add("Relu", network.add("Add", y, shortcut))
    x = network.add("Flatten", network.add("GlobalAveragePool", x))
    network.add("Gemm", x, stored["classifier.1.weight"], stored["classifier.1.bias"], transB=1)
    network.save(file, "pixel_values", PICTURE["pixel_values"].shape)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        pictures = np.random.default_rng(1).standard_normal((4, 1, 3, 224, 224), np.float32)
        self.pictures = iter(pictures)

    def get_next(self) -> dict[str, Any] | None:
        picture = next(self.pictures, None)
        return None if picture is None else {"pixel_values": picture}


def write_qdq(twin: Path, file: Path) -> None:
    """Unsigned activations are ONNX Runtime's fastest form on x86."""
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(
        twin, file, Calibration(), per_channel=True, activation_type=unsigned
    )


def write_feed_forward(file: Path, twin: Path, width: int, layers: int) -> None:
    """A language model's feed-forward layers, with seeded 4-bit weights in blocks of 32."""
    random = np.random.default_rng(0)
    packed, plain = Network(), Network()
    x = y = "x"
    for depth, columns in [(width, 4 * width), (4 * width, width)] * layers:
        codes = random.integers(1, 16, (columns, depth // 32, 32), np.uint8)
        scales = (random.random((columns, depth // 32), np.float32) + 0.5) / (4.5 * depth**0.5)
        pairs = codes[..., ::2] | codes[..., 1::2] << 4
        sizes = {"K": depth, "N": columns, "bits": 4, "block_size": 32, "accuracy_level": 4}
        x = packed.add("MatMulNBits", x, pairs, scales, domain="com.microsoft", **sizes)
        weights = (codes.astype(np.float32) - 8) * scales[..., None]
        y = plain.add("MatMul", y, weights.reshape(columns, depth).T)
    for network, target in ((packed, file), (plain, twin)):
        network.nodes[-1].output[0] = "y"
        network.save(target, "x", ["rows", width])
