"""Says which argument a native function refused, from the signature that nanobind keeps."""

import ast
import difflib
import functools
import operator
import re
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from shoal import _core
from shoal._exchange import operand
from shoal._signatures import parameters_of


def _is_type(value: object) -> bool:
    # `zeros` takes a type too, and so would come back here.
    try:
        return value == "bfloat16" or operand(np.zeros((), value)) is not None  # type: ignore[call-overload]
    except (TypeError, ValueError):
        return False


def _succeeds(convert: Callable[[Any], object]) -> Callable[[object], bool]:
    def test(value: object) -> bool:
        try:
            convert(value)
        except (TypeError, ValueError, OverflowError):
            return False
        return True

    return test


def _is_integer(value: object) -> bool:
    return _succeeds(operator.index)(value) and -(2**63) <= operator.index(value) < 2**64  # type: ignore[arg-type]


def _is_real(value: object) -> bool:
    return hasattr(value, "__float__") and _succeeds(float)(value)


# By the last part of an annotation's name: the words for it, and what it takes.
_PLAIN: dict[str, tuple[str, Callable[[object], bool]]] = {
    "None": ("None", lambda value: value is None),
    "bool": ("True or False", lambda value: isinstance(value, bool)),
    "int": ("an integer", _is_integer),
    "float": ("a number", _is_real),
    "str": ("a string", lambda value: isinstance(value, str)),
    "bytes": ("bytes", lambda value: isinstance(value, bytes)),
    "PathLike": ("a path", lambda value: hasattr(value, "__fspath__")),
    "Callable": ("a function", callable),
    "ArrayLike": ("an array of numbers", _succeeds(operand)),
    "DTypeLike": ("a type that Shoal has", lambda value: value is not None and _is_type(value)),
}


def _choices(annotation: ast.expr) -> Iterator[tuple[str, Callable[[Any], bool]]]:
    """The words and the test for each side of a union. What is not known here takes anything."""
    if isinstance(annotation, ast.BinOp):
        yield from _choices(annotation.left)
        yield from _choices(annotation.right)
        return
    name = ast.unparse(annotation).partition("[")[0].rpartition(".")[2]
    inner = annotation.slice if isinstance(annotation, ast.Subscript) else annotation
    items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
    if name in _PLAIN:
        yield _PLAIN[name]
    elif name == "Literal":
        for choice in map(ast.literal_eval, items):
            yield repr(choice), functools.partial(_is_choice, choice)
    elif name == "Sequence":
        yield (
            f"a list, each item {_words(inner)}",
            lambda value: _is_list(value) and all(_takes(inner, item) for item in value),
        )
    elif name == "tuple":
        yield (
            f"a tuple of {len(items)}",
            lambda value: (
                _is_list(value) and len(value) == len(items) and all(map(_takes, items, value))
            ),
        )
    elif isinstance(kind := getattr(_core, name, None), type):
        yield f"of the class {name}", lambda value: isinstance(value, kind)
    else:
        yield name, lambda value: True


def _is_choice(choice: str, value: object) -> bool:
    return isinstance(value, str) and value == choice


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray | _core.Array):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _takes(annotation: ast.expr, value: object) -> bool:
    return any(test(value) for _, test in _choices(annotation))


def _words(annotation: ast.expr) -> str:
    # A list's words end in those of its items, and so come last.
    all_words = dict.fromkeys(words for words, _ in _choices(annotation))
    *first, last = sorted(all_words, key=lambda words: words.startswith("a list"))
    return f"{', '.join(first)} or {last}" if first else last


def _described(value: object) -> str:
    if np.ma.is_masked(value):
        return "a masked array"
    if isinstance(value, np.ndarray | _core.Array):
        return f"an array of {value.dtype} with the shape {value.shape}"
    return value.__name__ if isinstance(value, type) else reprlib.repr(value)


def _name(parameter: ast.arg) -> str:
    """nanobind calls one that has no name `arg`, or `arg0` and so on."""
    if unnamed := re.fullmatch(r"arg(\d*)", parameter.arg):
        return f"argument {int(unnamed[1] or 0) + 1}"
    return repr(parameter.arg)


def _fault(parameters: ast.arguments, args: Sequence[object], kwargs: dict[str, object]) -> str:
    positional = parameters.posonlyargs + parameters.args
    named = {each.arg: each for each in parameters.args + parameters.kwonlyargs}
    for keyword in kwargs:
        if keyword not in named and parameters.kwarg is None:
            close = difflib.get_close_matches(keyword, named, 1)
            hint = (
                f"did you mean {close[0]!r}?" if close else f"it has {', '.join(named) or 'none'}"
            )
            return f"there is no keyword {keyword!r}; {hint}"
    if len(args) > len(positional) and parameters.vararg is None:
        keywords = ", ".join(each.arg for each in parameters.kwonlyargs)
        rest = f"; give {keywords} by keyword" if keywords else ""
        return f"at most {len(positional)} arguments go by position, not {len(args)}{rest}"

    given = dict(zip(positional, args, strict=False))
    for keyword in kwargs.keys() & named.keys():
        if named[keyword] in given:
            return f"{keyword!r} is given twice"
        given[named[keyword]] = kwargs[keyword]
    for parameter in positional[: len(positional) - len(parameters.defaults)]:
        if parameter not in given:
            return f"the argument {parameter.arg!r} is missing"
    for parameter, value in given.items():
        if parameter.annotation is not None and not _takes(parameter.annotation, value):
            wanted = _words(parameter.annotation)
            return f"{_name(parameter)} must be {wanted}, not {_described(value)}"

    # Such as an integer that is out of its C++ type's range.
    listed = (f"{key.arg}={_described(value)}" for key, value in given.items() if key.arg != "self")
    return f"one of these has a value that it cannot take: {', '.join(listed)}"


def explain(
    error: TypeError, function: Any, values: list[object], keywords: tuple[str, ...]
) -> str | None:
    """None, if `error` is not nanobind's refusal of this call. The keywords' values come last."""
    if not str(error).startswith(f"{function.__name__}(): incompatible function arguments"):
        return None
    count = len(values) - len(keywords)
    fault = _fault(
        parameters_of(function), values[:count], dict(zip(keywords, values[count:], strict=True))
    )
    return f"{function.__qualname__.removesuffix('.__init__')}: {fault}"
