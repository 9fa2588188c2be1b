"""What a function captures: the arrays, numbers and objects that it reaches without an argument.

A trace bakes those in, so it holds only while they stay the same. They are found by a walk from the
function, through its defaults and the globals and closure variables that its code names. The walk
goes on through containers, other functions, and each attribute that any of that code names. So it
may find more than a call uses, which costs a needless trace at worst.
"""

import array
import collections
import contextvars
import functools
import gc
import itertools
import logging
import operator
import os
import pickle
import random
import sys
import types
import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.random

from shoal._core import Array, is_same
from shoal._names import Name, names_in

_MISSING = object()
ATOMS = (
    type(None),
    bool,
    int,
    float,
    complex,
    str,
    bytes,
    np.generic,
    np.dtype,
    types.EllipsisType,
)
_BUFFERS = (np.ndarray, bytearray, array.array, memoryview)
_SEQUENCES = (list, tuple, set, frozenset, collections.deque)
_DATA = (*ATOMS, *_BUFFERS, *_SEQUENCES, dict, Array)
_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator)
# These keep what they wrap in fields that are fixed, and that the garbage collector lists.
_WRAPPERS: tuple[type, ...] = (
    *(functools.partial, types.MethodType, types.BuiltinMethodType, types.MethodWrapperType),
    *(property, staticmethod, classmethod, types.MappingProxyType, slice),
    *(type({}.keys()), type({}.values()), type({}.items())),
)
_CONSTRUCTORS = {"__new__", "__init__", "__post_init__"}
# Any other special method may be called without being named.
_NO_PART_IN_RESULTS = {"__repr__", "__str__", "__eq__", "__hash__", "__getstate__", "__setstate__"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


class _Place(NamedTuple):
    """Where a value is kept. It is read as `get(owner, key, default)`."""

    get: Callable[[Any, Any, Any], Any]
    owner: Any
    key: Any


class Captures:
    """What `roots` reach now. It keeps all that alive, with a copy of each NumPy array."""

    def __init__(self, roots: Sequence[object]) -> None:
        self._walk = _Walk(roots)
        self._copies = [_copy(buffer) for buffer in self._walk.buffers]

    def hold_for(self, roots: Sequence[object]) -> bool:
        """Whether `roots`, which equal the first ones, still reach the same values."""
        walk = self._walk
        if walk.was_assigned_to():
            return False
        if not walk.is_current(roots):
            # What was replaced may have an equal value, as a new list of the same layers has.
            again = _Walk(roots)
            if len(again.found) != len(walk.found) or not all(map(_same, again.found, walk.found)):
                return False
            self._walk = walk = again
        return all(map(_matches, self._copies, walk.buffers))


class Effects:
    """Notices what a call does that a replay would leave undone."""

    def __init__(self, roots: Sequence[object]) -> None:
        self._roots = roots
        self._before = _Walk(roots, updated=True)
        self._random_state = pickle.dumps(self._before.generators)

    def happened(self, results: Iterable[object]) -> bool:
        """Whether it stored arrays, hid some in `results`, or drew from a generator on the host."""
        before, after = self._before, _Walk(self._roots, updated=True)
        new_objects = [result for result in results if id(result) not in before.seen]
        return (
            not _identical(before.arrays, after.arrays)
            or before.was_assigned_to()
            or bool(_Walk(new_objects, every_attribute=True).arrays)
            or pickle.dumps(before.generators) != self._random_state
        )


class _Walk:
    """With `updated`, it also takes in the data that the code only updates, such as a log."""

    def __init__(
        self, roots: Sequence[object], *, updated: bool = False, every_attribute: bool = False
    ) -> None:
        self.seen: dict[int, int] = {}
        self.found: list[object] = []
        """In the order of the walk: each name, each container's length, and each other value."""
        self.arrays: list[object] = []
        self.buffers: list[Any] = []
        self.generators: list[object] = []

        self._roots = roots
        self._updated = updated
        self._own_package = _package_of(getattr(roots[0], "__module__", None)) if roots else ""
        self._queue = collections.deque(roots)
        self._visited: list[object] = []  # so that no id in `seen` is used again
        self._classes: set[type] = set()
        # Whether each attribute that the code names is read. None stands for all.
        self._attributes: dict[str | None, bool] = {None: True} if every_attribute else {}
        self._unnamed: list[_Place] = []
        self._places: list[_Place] = []
        self._values: list[object] = []
        self._containers: list[Collection[object]] = []
        self._lengths: list[int] = []
        self._items: list[object] = []
        self._assignable: list[Array] = []
        self._as_found: list[Array] = []

        while self._queue:
            while self._queue:
                self._visit(self._queue.popleft())
            self._unnamed = [place for place in self._unnamed if not self._follow_if_named(place)]
        self._columns = [*zip(*self._places, strict=True), itertools.repeat(_MISSING)]

    def is_current(self, roots: Sequence[object]) -> bool:
        """Whether every place holds the very same object. Each replay asks, so C does the loops."""
        return (
            all(map(operator.is_, roots, self._roots))
            and all(map(operator.is_, self._values, map(operator.call, *self._columns)))
            and list(map(len, self._containers)) == self._lengths
            and all(map(operator.is_, self._items, itertools.chain.from_iterable(self._containers)))
        )

    def was_assigned_to(self) -> bool:
        """Whether any of the Shoal arrays has been given another value since the walk."""
        return not all(map(is_same, self._assignable, self._as_found))

    def _follow(self, place: _Place, is_read: bool = True) -> bool:
        value = place.get(place.owner, place.key, _MISSING)
        if not (is_read or self._updated) and (value is _MISSING or isinstance(value, _DATA)):
            return False
        self._watch(place, value)
        self.found.append(place.key)
        self._queue.append(value)
        return True

    def _follow_if_named(self, place: _Place) -> bool:
        uses = [self._attributes[key] for key in (place.key, None) if key in self._attributes]
        return bool(uses) and self._follow(place, any(uses))

    def _watch(self, place: _Place, value: object) -> None:
        self._places.append(place)
        self._values.append(value)

    def _watch_items(self, container: Collection[object]) -> list[object]:
        items = list(container)
        self._containers.append(container)
        self._lengths.append(len(items))
        self._items += items
        return items

    def _visit(self, value: Any) -> None:
        if isinstance(value, ATOMS) and not isinstance(value, np.void):
            self.found.append(value)
            return
        if id(value) in self.seen:
            self.found.append(("again", self.seen[id(value)]))
            return
        self.seen[id(value)] = len(self._visited)
        self._visited.append(value)

        if isinstance(value, (dict, *_SEQUENCES)):
            self.found.append((type(value), len(value)))
            for part in (value.keys(), value.values()) if isinstance(value, dict) else (value,):
                self._queue += self._watch_items(part)
        else:
            self.found.append(value)

        if isinstance(value, Array):
            self.arrays.append(value)
            self._assignable.append(value)
            self._as_found.append(value.copy())
        elif isinstance(value, _BUFFERS):
            self._visit_buffer(value)
        elif isinstance(value, _GENERATORS) or type(value) is random.Random:
            self.generators.append(value)
        elif isinstance(value, types.FunctionType):
            self._visit_function(value)
        elif isinstance(value, types.ModuleType):
            self._visit_module(value)
        elif isinstance(value, type):
            self._visit_class(value, constructed=True)
        elif isinstance(value, weakref.ref):
            self._follow(_Place(lambda reference, *_: reference(), value, None))
        elif isinstance(value, contextvars.ContextVar):
            self._follow(_Place(lambda variable, *_: variable.get(None), value, None))
        elif isinstance(value, operator.attrgetter | operator.methodcaller):
            self._attributes[None] = True
        elif isinstance(value, _WRAPPERS):
            self._queue += gc.get_referents(value)
        elif not isinstance(value, logging.Logger):  # which leads to every other one
            self._visit_object(value)

    def _visit_buffer(self, buffer: Any) -> None:
        self.arrays.append(buffer)
        cells = np.asarray(buffer)
        if cells.dtype == object:
            for position in range(cells.size):
                self._follow(_Place(lambda cells, at, _: cells.item(at), cells, position))
        # Copying a file that is mapped read-only would defeat the mapping.
        elif not cells.dtype.hasobject and getattr(buffer, "mode", None) != "r":
            self.buffers.append(buffer)
        if isinstance(buffer, np.ma.MaskedArray):
            self._follow(_Place(getattr, buffer, "_mask"))

    def _visit_function(self, function: types.FunctionType) -> None:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if not self._is_library(function.__globals__):
            self._follow(_Place(getattr, function, "__defaults__"))
            self._follow(_Place(getattr, function, "__kwdefaults__"))
            self._watch(_Place(getattr, function, "__code__"), function.__code__)
            self.found.append(function.__code__)
            for name in names_in(function.__code__):
                self._follow_name(name, function.__globals__, cells)
        elif not hasattr(function, "__wrapped__"):
            for cell in cells.values():
                self._follow(_Place(getattr, cell, "cell_contents"))
        self._offer(vars(function))

    def _follow_name(self, name: Name, scope: dict[str, Any], cells: Mapping[Any, object]) -> None:
        if name.scope == "attribute":
            self._attributes[name.text] = name.is_read or self._attributes.get(name.text, False)
        elif name.scope == "global":
            for key in [name.text] if name.text else list(scope):
                self._follow(_Place(dict.get, scope, key), name.is_read)
        elif name.scope == "cell" and name.text in cells:
            self._follow(_Place(getattr, cells[name.text], "cell_contents"), name.is_read)
        elif name.scope == "module":
            package = scope.get("__package__")
            for module in (name.text, _package_of(name.text), package, f"{package}.{name.text}"):
                self._follow(_Place(dict.get, sys.modules, module))

    def _visit_module(self, module: types.ModuleType) -> None:
        if module is np:
            self._unnamed.append(_Place(getattr, np, "random"))
        elif module is np.random:
            self._queue.append(np.random.random)
        elif module is random:
            self._queue.append(random.random)
        elif not self._is_library(vars(module)):
            self._offer(vars(module))

    def _visit_class(self, kind: type, constructed: bool = False) -> None:
        for base in kind.__mro__:
            if self._is_library_class(base):
                continue
            members = vars(base)
            if base not in self._classes:
                self._classes.add(base)
                self._offer(members)
                self._queue += [members[name] for name in members if _is_operator(name, members)]
            if constructed:
                self._queue += [members[name] for name in members if name in _CONSTRUCTORS]

    def _visit_object(self, value: object) -> None:
        kind = type(value)
        self._visit_class(kind)
        # A library's code is not read, so it may use any attribute of its own objects.
        opaque = any(
            self._is_library_class(base) and _has_methods(base, base is kind)
            for base in kind.__mro__
        )
        attributes = getattr(value, "__dict__", None)
        if isinstance(attributes, dict):
            self._watch(_Place(getattr, value, "__dict__"), attributes)
            self._offer(attributes, opaque)
        for base in kind.__mro__:
            for name, member in vars(base).items() if "__slots__" in vars(base) else ():
                if isinstance(member, types.MemberDescriptorType):
                    self._offer_one(_Place(getattr, value, name), opaque)

    def _offer(self, attributes: Mapping[str, Any], wanted: bool = False) -> None:
        """Follows each attribute once some code names it. One that is added may hide another."""
        for name in self._watch_items(attributes.keys()):
            self._offer_one(_Place(type(attributes).get, attributes, name), wanted)

    def _offer_one(self, place: _Place, wanted: bool) -> None:
        if wanted or place.key == "__wrapped__":
            self._follow(place)
        else:
            self._unnamed.append(place)

    def _is_library(self, scope: Mapping[str, Any]) -> bool:
        """Whether a module is Python's, Shoal's, or another's that knows nothing of Shoal."""
        name, path = scope.get("__name__"), scope.get("__file__")
        if _package_of(name) == "shoal" or not isinstance(path, str):
            return _package_of(name) in (*sys.builtin_module_names, "shoal")
        if not _is_installed(path):
            return path.startswith(_STANDARD_LIBRARY)
        return _package_of(name) != self._own_package and not _imports_shoal(name)

    def _is_library_class(self, kind: type) -> bool:
        return self._is_library(getattr(sys.modules.get(kind.__module__), "__dict__", {}))


def is_foreign_package(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of an installed module that knows nothing of Shoal."""
    name, path = scope.get("__name__"), scope.get("__file__")
    is_installed = isinstance(path, str) and _is_installed(path)
    return is_installed and _package_of(name) != "shoal" and not _imports_shoal(name)


def _is_installed(path: str) -> bool:
    return f"-packages{os.sep}" in path


def _package_of(module: object) -> str:
    return module.partition(".")[0] if isinstance(module, str) else ""


@functools.cache
def _imports_shoal(module: str) -> bool:
    for value in list(getattr(sys.modules.get(module), "__dict__", {}).values()):
        origin = "__name__" if isinstance(value, types.ModuleType) else "__module__"
        if _package_of(getattr(value, origin, None)) == "shoal":
            return True
    return False


def _is_operator(name: str, members: Mapping[str, Any]) -> bool:
    special = name.startswith("__") and name.endswith("__")
    unused = name in _CONSTRUCTORS or name in _NO_PART_IN_RESULTS
    return special and not unused and isinstance(members[name], types.FunctionType)


def _has_methods(kind: type, is_own_class: bool) -> bool:
    """Whether a library's class may read an instance's attributes. A mere namespace does not."""
    names = ("__getattr__", "__getitem__", "__call__", "__get__")
    return any(
        isinstance(member, types.FunctionType | property)
        and (name in names or (is_own_class and not name.startswith("_")))
        for name, member in vars(kind).items()
    )


def _identical(these: Sequence[object], those: Sequence[object]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def _same(a: object, b: object) -> bool:
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, float | complex | np.inexact):
        return repr(a) == repr(b)  # which tells -0.0 from 0.0, and finds NaN equal to itself
    try:
        return isinstance(a, Hashable) and hash(a) == hash(b) and bool(a == b)
    except TypeError:
        return False


def _bytes_of(cells: np.ndarray[Any, Any]) -> Any:
    return cells.ravel("K").view(np.uint8).data


def _copy(buffer: Any) -> tuple[object, bytearray]:
    cells = np.asarray(buffer)
    return (cells.shape, cells.strides, cells.dtype), bytearray(_bytes_of(cells))


def _matches(copy: tuple[object, bytearray], buffer: Any) -> bool:
    cells = np.asarray(buffer)
    return copy[0] == (cells.shape, cells.strides, cells.dtype) and copy[1] == _bytes_of(cells)
