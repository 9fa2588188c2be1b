"""The element types, and the array API standard's questions about them. They are NumPy's own."""

import builtins
import functools
import importlib
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from shoal._core import Array, ops

__all__ = [
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
    *("can_cast", "finfo", "iinfo", "isdtype", "result_type"),
]

bool: TypeAlias = np.bool_
int8: TypeAlias = np.int8
int16: TypeAlias = np.int16
int32: TypeAlias = np.int32
int64: TypeAlias = np.int64
uint8: TypeAlias = np.uint8
uint16: TypeAlias = np.uint16
uint32: TypeAlias = np.uint32
uint64: TypeAlias = np.uint64
float16: TypeAlias = np.float16
float32: TypeAlias = np.float32
float64: TypeAlias = np.float64
complex64: TypeAlias = np.complex64
complex128: TypeAlias = np.complex128

Kind: TypeAlias = str | DTypeLike

# By the letters of `numpy.dtype.kind`. That of bfloat16 is "V".
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "fV",
    "complex floating": "c",
    "numeric": "iufVc",
}
_NUMBERS = (builtins.bool, int, float, complex)


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: np.dtype[Any]

    @property
    def tiny(self) -> float:
        return self.smallest_normal


def _type_of(value: Array | DTypeLike) -> np.dtype[Any]:
    if isinstance(value, Array | np.ndarray | np.generic):
        return value.dtype
    return ops.zeros((), value).dtype


def finfo(type: Array | DTypeLike, /) -> FloatInfo:
    """The limits of a float, or of each part of a complex number, as Python's numbers."""
    dtype = _type_of(type)
    info = (importlib.import_module("ml_dtypes") if dtype.kind == "V" else np).finfo(dtype)
    limits = map(float, (info.eps, info.max, info.min, info.smallest_normal))
    return FloatInfo(info.bits, *limits, info.dtype)  # type: ignore[call-arg, arg-type]


def iinfo(type: Array | DTypeLike, /) -> "np.iinfo[Any]":
    return np.iinfo(_type_of(type))


def can_cast(from_: Array | DTypeLike, to: DTypeLike, /) -> builtins.bool:
    return np.can_cast(_type_of(from_), _type_of(to))


def isdtype(dtype: DTypeLike, kind: Kind | tuple[Kind, ...]) -> builtins.bool:
    """Whether it is that type, or of a kind such as "integral", or one of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return _type_of(dtype) == _type_of(kind)
    if kind not in _KINDS:
        raise ValueError(f"isdtype: the kind must be one of {list(_KINDS)}, not {kind!r}")
    return _type_of(dtype).kind in _KINDS[kind]


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> np.dtype[Any]:
    """The type that they combine in. Python's numbers adapt to the others."""
    if not arrays_and_dtypes:
        raise ValueError("result_type: needs an array or a type")
    given: tuple[Any, ...] = arrays_and_dtypes
    typed = [ops.zeros((), _type_of(each)) for each in given if type(each) not in _NUMBERS]
    numbers = [type(each)() for each in given if type(each) in _NUMBERS]
    # Floats come first: uint64 and int8 combine in float64, but not beside float32.
    typed.sort(key=lambda each: each.dtype.kind in "biu")
    combine = functools.partial(ops.where, True)
    return functools.reduce(combine, typed + numbers, ops.zeros((), bool)).dtype
