"""ONNX models behind ONNX Runtime's interface: `import shoal.onnx as ort`."""

import enum
import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from shoal import _core
from shoal._devices import device
from shoal._exchange import asarray, bytes_in, view
from shoal._portable import Portable

__all__ = [
    "ExecutionMode",
    "GraphOptimizationLevel",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "RunOptions",
    "SessionOptions",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
]

_CPU = "CPUExecutionProvider"
_GPU = "WebGpuExecutionProvider"


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


@dataclass
class SessionOptions:
    """Accepted, and without effect. `shoal.set_thread_count` limits the threads."""

    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    log_severity_level: int = -1
    _entries: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        return self._entries[key]


@dataclass
class RunOptions:
    """Accepted, and without effect."""

    log_severity_level: int = -1


@dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def get_available_providers() -> list[str]:
    return _providers_of(_core.current_device().id)


def get_device() -> str:
    return "CPU" if _core.current_device().id == "cpu" else "GPU"


def set_default_logger_severity(severity: int) -> None:
    """Accepted, and without effect: Shoal keeps no log."""


class InferenceSession:
    """A model from a file or its contents. Threads may share it.

    It runs on the CPU if that provider comes first, and otherwise on the device that is current
    when it is made. Saving over the file never changes its results: a model past 16 MiB reads its
    weights as it needs them, and raises if their file has changed by then.
    """

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes,
        sess_options: object = None,
        providers: Sequence[str | tuple[str, Mapping[Any, Any]]] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        *,
        precision: Literal["auto", "f32", "f16"] = "f32",
        **kwargs: object,
    ) -> None:
        self._portable = Portable(os.fspath, _load, path_or_bytes, precision)
        self._options = sess_options or SessionOptions()
        self.set_providers(providers)

    def __getstate__(self) -> dict[str, Any]:
        """Unless it keeps to the CPU, a copy takes the device that is current at its first use."""
        cached = (
            ("_inputs", "_outputs") if self._keeps_to_cpu else ("_inputs", "_outputs", "_device")
        )
        return {name: value for name, value in vars(self).items() if name not in cached}

    @property
    def _model(self) -> _core.OnnxModel:
        return self._portable.get()

    @functools.cached_property
    def _inputs(self) -> dict[str, _core.OnnxPort]:
        return {port.name: port for port in self._model.inputs}

    @functools.cached_property
    def _outputs(self) -> dict[str, _core.OnnxPort]:
        return {port.name: port for port in self._model.outputs}

    @functools.cached_property
    def _device(self) -> str:
        return _core.current_device().id

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: object = None,
    ) -> list[Any]:
        """The named outputs, or all of them, as NumPy arrays. A sequence is a list of those."""
        if isinstance(output_names, str):
            raise TypeError("output_names is a list of names, or None")
        names = output_names or [port.name for port in self._model.outputs]
        _require_known(names, self._outputs, "output")
        _require_known(list(input_feed), self._inputs, "input")
        feeds = {name: _feed(self._inputs[name], value) for name, value in input_feed.items()}
        with device(self._device):
            results = self._model.run(feeds)
            return [_fetch(self._outputs[name], results[name]) for name in names]

    def get_inputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._model.outputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """None: an input that has an initialiser is a fixed weight."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        labels = self._model.labels
        return ModelMetadata(
            labels.producer_name,
            labels.graph_name,
            labels.domain,
            labels.description,
            labels.graph_description,
            2**63 - 1 if labels.version is None else labels.version,  # as ONNX Runtime has it
            self._model.metadata,
        )

    def get_session_options(self) -> Any:
        return self._options

    def get_providers(self) -> list[str]:
        return _providers_of(self._device)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {name: {} for name in self.get_providers()}

    def set_providers(
        self,
        providers: Sequence[str | tuple[str, Mapping[Any, Any]]] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        names = [entry if isinstance(entry, str) else entry[0] for entry in providers or ()]
        self._keeps_to_cpu = names[:1] == [_CPU]
        self._device = "cpu" if self._keeps_to_cpu else _core.current_device().id


def _load(source: str | bytes, precision: Any) -> _core.OnnxModel:
    if isinstance(source, bytes):
        return _core.OnnxModel.from_bytes(bytes_in(source), precision)
    return _core.OnnxModel.load(source, precision)


def _providers_of(device_id: str) -> list[str]:
    return [_CPU] if device_id == "cpu" else [_GPU, _CPU]


def _require_known(names: Sequence[str], ports: Mapping[str, object], role: str) -> None:
    for name in names:
        if name not in ports:
            raise ValueError(f"the model has no {role} {name!r}; it has {list(ports)}")


def _node_arg(port: _core.OnnxPort) -> NodeArg:
    kind = f"tensor({port.element_type or 'undefined'})"
    kind = f"seq({kind})" if port.is_sequence else kind
    # ONNX Runtime gives no shape for a sequence.
    shape = [] if port.is_sequence else port.dims
    return NodeArg(port.name, f"optional({kind})" if port.is_optional else kind, shape)


def _feed(port: _core.OnnxPort, value: Any) -> _core.Array | list[_core.Array] | None:
    if value is None:
        return None
    return [_tensor(port, item) for item in value] if port.is_sequence else _tensor(port, value)


def _tensor(port: _core.OnnxPort, value: Any) -> _core.Array:
    """A list takes the declared type, and an array must have it."""
    declared = port.dtype
    array = (
        value
        if isinstance(value, _core.Array)
        else np.asarray(value, None if hasattr(value, "dtype") else declared)
    )
    if array.dtype.newbyteorder("=") != declared:
        raise ValueError(f"the input {port.name!r} must be {declared}, not {array.dtype}")
    return asarray(array, copy=False)


def _fetch(port: _core.OnnxPort, value: Any) -> Any:
    if isinstance(value, list):
        return [_fetch(port, item) for item in value]
    if value is None:
        return None
    return np.array(view(value))
