"""Models that can be pickled, and so sent to the workers of Dask or multiprocessing."""

import functools
import hashlib
import os
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

Native = TypeVar("Native")
Source = str | os.PathLike[str] | bytes

_loading = threading.Lock()


class Portable(Generic[Native]):
    """A native model, `load(find(source), *options)`, which is pickled as that recipe.

    A copy loads the model when it is first used, so a scheduler that only passes it on never does.
    It refuses other weights than the original's. The functions must be a module's own.
    """

    def __init__(
        self,
        find: Callable[[Any], Any],
        load: Callable[..., Native],
        source: Source,
        *options: Hashable,
    ) -> None:
        if not isinstance(source, bytes) and os.path.exists(source):
            source = os.path.abspath(source)  # a worker may start in another folder
        self._recipe: tuple[Any, ...] = find, load, source, options
        found = find(source)
        self._stamps = _stamps(found)
        self._native: Native | None = load(found, *options)
        self._digest: str | None = None

    def get(self) -> Native:
        if self._native is None:
            with _loading:
                self._native = _load_once(self._recipe, self._digest)
        return self._native

    def __getstate__(self) -> tuple[Any, ...]:
        if self._digest is None:
            for file, stamp in self._stamps.items():
                if _stamps(file) != {file: stamp}:
                    raise RuntimeError(f"{file} has changed since the model was loaded from it")
            self._digest = _digest(self._stamps)
        return self._recipe, self._digest

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._recipe, self._digest = state
        self._native = None


@functools.lru_cache(maxsize=4)
def _load_once(recipe: tuple[Any, ...], digest: str) -> Any:
    """Each task may bring a copy of its own."""
    find, load, source, options = recipe
    found = find(source)
    native = load(found, *options)
    if _digest(_stamps(found)) != digest:
        raise RuntimeError(f"{found} is not the model that was pickled")
    return native


def _stamps(found: Source) -> dict[Path, tuple[int, int]]:
    """The size and the time of a model's file, or of each network in its folder."""
    if isinstance(found, bytes):
        return {}
    path = Path(found)
    files = sorted(path.rglob("*.onnx")) if path.is_dir() else [path] if path.is_file() else []
    return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}


def _digest(files: dict[Path, Any]) -> str:
    digests = []
    for path in files:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return " ".join(digests)
