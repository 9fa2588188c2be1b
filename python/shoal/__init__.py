"""Arrays and models on any GPU or CPU. See docs/python.md."""

from shoal import _core, _indexing, _lost_writes, _methods, _mismatches, _standard  # noqa: F401
from shoal import array_api as array_api
from shoal import codec as codec
from shoal import fft as fft
from shoal import linalg as linalg
from shoal import lm as lm
from shoal import nn as nn
from shoal import ocr as ocr
from shoal import onnx as onnx
from shoal import random as random
from shoal import speech as speech
from shoal import vision as vision
from shoal._core import Array as Array
from shoal._core import DeviceInfo as DeviceInfo
from shoal._core import counters as counters
from shoal._core import current_device as current_device
from shoal._core import list_devices as list_devices
from shoal._core import set_default_device as set_default_device
from shoal._core import set_thread_count as set_thread_count
from shoal._core import synchronize as synchronize
from shoal._core import thread_count as thread_count
from shoal._core.ops import *  # noqa: F403
from shoal._devices import device as device
from shoal._dtypes import *  # noqa: F403
from shoal._exchange import asarray as asarray
from shoal._exchange import from_dlpack as from_dlpack
from shoal._standard import *  # noqa: F403
from shoal._transforms import checkpoint as checkpoint
from shoal._transforms import compile as compile
from shoal._transforms import eval as eval
from shoal._transforms import grad as grad
from shoal._transforms import value_and_grad as value_and_grad
from shoal._transforms import vmap as vmap

__version__: str = _core.version
__array_api_version__ = _standard.REVISIONS[-1]


def __array_namespace_info__() -> _standard.Info:
    return _standard.Info("float32")
