"""Archives netCDF files through the codec. Importing this module lets xarray read them."""

import ctypes
import itertools
import math
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import netCDF4
import numpy as np
from numpy.typing import NDArray

from shoal import hdf5

__all__ = ["archive"]

_CHUNK_CELLS = 1 << 20
_FEW_CELLS = 256
_MARKS = ("_FillValue", "missing_value")
_LIMITS = ("valid_min", "valid_max", "valid_range")
_MIRRORED = {"valid_min": "valid_max", "valid_max": "valid_min"}
_PACKING = ("scale_factor", "add_offset")
# The attributes that name the variables which say where and when the data lie.
_REFERENCES = ("coordinates", "bounds", "climatology", "formula_terms", "cell_measures")

_Bound = float | Mapping[str, float] | None


def archive(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    *,
    abs: _Bound = None,
    rel: _Bound = None,
    lossless: bool = False,
    effort: Literal["default", "max"] = "default",
) -> None:
    """Copies a netCDF file, with its floats and packed integers compressed to within a bound.

    A bound is one number, or a dictionary by variable; those that it leaves out are kept exactly.
    So are coordinates, times, other types, and which cells are missing. `abs` is in a variable's
    own units, and `rel` a share of its range. The copy appears whole or not at all.
    """
    bounds = {kind: bound for kind, bound in (("abs", abs), ("rel", rel)) if bound is not None}
    named = [name for bound in bounds.values() if isinstance(bound, Mapping) for name in bound]
    by_name = bool(bounds) and all(isinstance(bound, Mapping) for bound in bounds.values())
    if len(set(named)) < len(named) or (len(bounds) + lossless != 1 and (lossless or not by_name)):
        raise TypeError("give exactly one of abs, rel and lossless for each variable")
    if os.path.exists(target) and os.path.samefile(source, target):
        raise ValueError(f"the archive would replace its source, {os.fspath(source)}")

    # An absolute path is never taken for an address.
    with netCDF4.Dataset(os.path.abspath(source)) as original:
        original.set_auto_maskandscale(False)
        original.set_auto_chartostring(False)
        variables = dict(_variables_in(original))
        if unknown := set(named) - variables.keys():
            raise ValueError(f"there is no variable {min(unknown)!r}; there are {list(variables)}")
        exact = _coordinates_among(variables)
        targets: dict[str, dict[str, Any]] = {name: {"lossless": True} for name in variables}
        for kind, bound in bounds.items():
            own = (
                bound
                if isinstance(bound, Mapping)
                else dict.fromkeys(targets.keys() - exact, bound)
            )
            targets |= {name: {kind: value} for name, value in own.items()}
        for settings in targets.values():
            settings["effort"] = effort
            hdf5.options(**settings)

        with tempfile.TemporaryDirectory(dir=Path(target).absolute().parent) as folder:
            partial = Path(folder) / "partial.nc"
            with netCDF4.Dataset(partial, "w") as copy:
                _copy_group(original, copy, targets, exact, {})
            os.replace(partial, target)


def _path_of(variable: Any) -> str:
    return f"{variable.group().path}/{variable.name}".lstrip("/")


def _variables_in(group: Any) -> Iterator[tuple[str, Any]]:
    yield from ((_path_of(variable), variable) for variable in group.variables.values())
    for inner in group.groups.values():
        yield from _variables_in(inner)


def _coordinates_among(variables: dict[str, Any]) -> set[str]:
    words = {
        word.rpartition("/")[2]
        for variable in variables.values()
        for holder in (variable, variable.group())
        for name in _REFERENCES
        for word in str(getattr(holder, name, "")).split()
    }

    def is_coordinate(variable: Any) -> bool:
        units = str(getattr(variable, "units", "")).lower()
        is_position = units.startswith("degree") and units.endswith(("north", "east", "_n", "_e"))
        return variable.name in (*words, *variable.dimensions) or " since " in units or is_position

    return {path for path, variable in variables.items() if is_coordinate(variable)}


def _attributes_of(holder: Any) -> dict[str, Any]:
    """Text is kept as its bytes, which need not be UTF-8."""
    attributes = {name: holder.getncattr(name) for name in holder.ncattrs()}
    for name, value in attributes.items():
        if isinstance(value, str) and "\N{REPLACEMENT CHARACTER}" in value:
            attributes[name] = holder.getncattr(name, "latin-1").encode("latin-1")
    return attributes


def _copy_group(
    group: Any, copy: Any, targets: dict[str, Any], exact: set[str], types: dict[str, Any]
) -> None:
    copy.setncatts(_attributes_of(group))
    for name, dimension in group.dimensions.items():
        copy.createDimension(name, None if dimension.isunlimited() else len(dimension))
    types = dict(types)
    for name, kind in group.cmptypes.items():
        types[name] = copy.createCompoundType(kind.dtype, name)
    for name, kind in group.vltypes.items():
        types[name] = copy.createVLType(kind.dtype, name)
    for name, kind in group.enumtypes.items():
        types[name] = copy.createEnumType(kind.dtype, name, kind.enum_dict)
    for variable in group.variables.values():
        path = _path_of(variable)
        is_plain = variable.size < _FEW_CELLS or (path in exact and "lossless" in targets[path])
        _copy_variable(variable, copy, None if is_plain else targets[path], types)
    for name, inner in group.groups.items():
        _copy_group(inner, copy.createGroup(name), targets, exact, types)


def _chunk_of(shape: tuple[int, ...]) -> list[int]:
    """Halves the longest axis, since the codec gains from neighbours along each."""
    chunk = [max(length, 1) for length in shape]
    while math.prod(chunk) > _CHUNK_CELLS:
        chunk[chunk.index(max(chunk))] = -(-max(chunk) // 2)
    return chunk


def _pieces_of(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    cuts = [
        [slice(first, min(first + step, length)) for first in range(0, length, step)]
        for length, step in zip(shape, _chunk_of(shape), strict=True)
    ]
    return itertools.product(*cuts)


def _marks_in(stored: np.dtype[Any], attribute: Any) -> NDArray[Any]:
    """Those that a cell can bear. Old files give integers a NaN, which a cast would turn into 0."""
    marks = np.ravel(attribute)
    if marks.dtype.kind not in "iuf":
        return np.empty(0, stored)
    if stored.kind != "f":
        # Bytes may be meant as unsigned.
        fits = (marks >= np.iinfo(stored).min) & (marks < 256**stored.itemsize)
        marks = marks[fits & (marks == np.round(marks))].astype(np.int64)
    return marks.astype(stored)


class _Cells:
    """A variable's values as floats, unpacked, and the attributes that then describe them."""

    def __init__(self, variable: Any) -> None:
        self._variable = variable
        self.attributes = attributes = _attributes_of(variable)
        stored = variable.dtype.newbyteorder("=")
        marks = [_marks_in(stored, attributes[name]) for name in _MARKS if name in attributes]
        if "_FillValue" not in attributes and stored.itemsize > 1:
            marks.append(np.array([netCDF4.default_fillvals[stored.str[1:]]], stored))
        self._marks = np.concatenate([np.empty(0, stored), *marks])
        self._codes = stored
        self.dtype = stored
        self._factors = [attributes[name] for name in _PACKING if name in attributes]
        self.offset = self.step = 0.0
        """The step lies between the values that packed integers can have."""
        if self._factors:
            self._unpack_attributes()
        numbers = {name: np.ravel(attributes[name]) for name in _LIMITS if name in attributes}
        numbers = {name: value for name, value in numbers.items() if value.dtype.kind in "iuf"}
        self.low = float(numbers.get("valid_range", numbers.get("valid_min", [-math.inf]))[0])
        self.high = float(numbers.get("valid_range", numbers.get("valid_max", [math.inf]))[-1])

    def _unpack_attributes(self) -> None:
        attributes, stored = self.attributes, self.dtype
        if str(attributes.pop("_Unsigned", "")).lower() == "true":
            self._codes = np.dtype(stored.str.replace("i", "u"))
        self.dtype = np.result_type(stored, *self._factors, np.float32)
        self._scale = float(attributes.pop("scale_factor", 1))
        self.offset = float(attributes.pop("add_offset", 0))
        self.step = abs(self._scale) if stored.kind != "f" else 0
        # Limits are packed too, unless they are floats for integers.
        limits = {name: np.asarray(attributes.pop(name)) for name in _LIMITS if name in attributes}
        for name, limit in limits.items():
            if limit.dtype.kind in "iu" or limit.dtype == stored:
                limit = np.sort(np.ravel(self._unpacked(limit.astype(stored))))
                name = _MIRRORED.get(name, name) if self._scale < 0 else name
            attributes[name] = limit
        for name in attributes.keys() & _MARKS:
            attributes[name] = self._unpacked_mark()

    def _unpacked_mark(self) -> Any:
        return self.dtype.type(netCDF4.default_fillvals[self.dtype.str[1:]])

    def _unpacked(self, codes: NDArray[Any]) -> NDArray[Any]:
        wide = codes.view(self._codes).astype(np.float64)
        return np.asarray(wide * self._scale + self.offset, self.dtype)

    def read(self, piece: tuple[slice, ...]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The values, and which of them bear a mark for what is missing."""
        raw = self._variable[piece].astype(self._marks.dtype)
        is_marked = np.isin(raw, self._marks)
        if self._factors:
            raw = np.where(is_marked, self._unpacked_mark(), self._unpacked(raw))
        return raw, is_marked


def _lossy_coding(variable: Any, settings: dict[str, Any]) -> tuple[_Cells, dict[str, Any]] | None:
    """The cells and their settings, unless a bound gains nothing or could change the mask.

    The codec keeps cells between their extremes, and so within a valid range.
    """
    cells = _Cells(variable)
    if cells.dtype.kind != "f":
        return None
    least, most, marks = math.inf, -math.inf, set()
    for piece in _pieces_of(variable.shape):
        values, is_marked = cells.read(piece)
        marks.update(np.unique(values[is_marked]).tolist())
        values = values[~is_marked & np.isfinite(values)]
        least = min(least, float(values.min(initial=math.inf)))
        most = max(most, float(values.max(initial=-math.inf)))
    if len(marks) > 1 or not cells.low <= least <= most <= cells.high:
        return None
    # The filter keeps only the fill value exactly.
    default = netCDF4.default_fillvals[cells.dtype.str[1:]]
    for mark in marks - {float(cells.dtype.type(cells.attributes.get("_FillValue", default)))}:
        if "_FillValue" in cells.attributes:
            return None
        cells.attributes["_FillValue"] = cells.dtype.type(mark)

    if not cells.step:
        return cells, settings
    bound = settings["abs"] if "abs" in settings else settings["rel"] * (most - least)
    # Readers unpack with roundings of their own.
    bound -= 4 * float(np.finfo(cells.dtype).eps) * (max(-least, most) + abs(cells.offset))
    return (cells, {"abs": bound, "effort": settings["effort"]}) if bound > cells.step / 2 else None


def _copy_variable(
    variable: Any, group: Any, settings: dict[str, Any] | None, types: dict[str, Any]
) -> None:
    kind = variable.datatype
    is_numeric = isinstance(kind, np.dtype) and kind.kind in "iuf"
    cells = None
    if settings and is_numeric and "lossless" not in settings:
        exact = {"lossless": True, "effort": settings["effort"]}
        cells, settings = _lossy_coding(variable, settings) or (None, exact)
    attributes = cells.attributes if cells else _attributes_of(variable)
    if isinstance(kind, np.dtype):
        kind = cells.dtype if cells else kind.newbyteorder("=")
    else:
        kind = str if variable.dtype is str else types[kind.name]
    is_coded = settings is not None and is_numeric and kind.kind == "f"
    fill = attributes.pop("_FillValue", None)
    if is_numeric and fill is not None:
        fill = next(iter(_marks_in(kind, fill)), None)
    copy = group.createVariable(
        variable.name,
        kind,
        variable.dimensions,
        compression="zlib" if isinstance(kind, np.dtype) and not is_coded else None,
        chunksizes=_chunk_of(variable.shape) or None,
        fill_value=fill,
    )
    if settings and is_coded:
        _add_filter(copy, settings)
    copy.setncatts(attributes)
    copy.set_auto_maskandscale(False)
    copy.set_auto_chartostring(False)
    for piece in _pieces_of(variable.shape):
        copy[piece or ...] = cells.read(piece)[0] if cells else variable[piece or ...]


def _add_filter(variable: Any, settings: dict[str, Any]) -> None:
    """netCDF4 has no call for a filter that it does not know, so this is the C library's."""
    words = hdf5.options(**settings, write_once=True)["compression_opts"]
    library = ctypes.PyDLL(netCDF4._netCDF4.__file__)
    status = library.nc_def_var_filter(
        variable._grpid,
        variable._varid,
        hdf5.FILTER_ID,
        ctypes.c_size_t(len(words)),
        (ctypes.c_uint * len(words))(*words),
    )
    if status != 0:
        raise OSError(f"netCDF refused Shoal's filter for {variable.name}, with the error {status}")
