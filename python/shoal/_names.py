"""The globals, closure variables and attributes that a function's bytecode names."""

import dis
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Literal

Scope = Literal["global", "cell", "attribute", "module"]
_Position = tuple[int, int]

_SCOPES: dict[str, Scope] = {
    "GLOBAL": "global",
    "NAME": "global",
    "DEREF": "cell",
    "CLASSDEREF": "cell",
    "FROM_DICT_OR_DEREF": "cell",
    "FROM_DICT_OR_GLOBALS": "global",
    "ATTR": "attribute",
    "METHOD": "attribute",
    "SUPER_ATTR": "attribute",
}
_COLLECTORS = {"append", "extend", "add"}
_METHOD_LOADS = {"LOAD_METHOD", "LOAD_ATTR"}
_LOOKUPS = {"getattr", "hasattr"}
_REFLECTION = {"vars", "__dict__", "__getattribute__", "asdict", "astuple", "getmembers"}
_REFLECTION |= {"attrgetter", "methodcaller"}


@dataclass(frozen=True)
class Name:
    scope: Scope
    text: str | None
    """None for any name, as `getattr` may compute."""
    is_read: bool = True
    """False for what is only updated, as `calls` is by `calls += 1` or `calls.append(x)`."""


@functools.lru_cache(maxsize=4096)
def names_in(code: CodeType) -> tuple[Name, ...]:
    """With those of the functions and comprehensions inside it."""
    names = list(_own_names(code))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += names_in(inner)
    return tuple(dict.fromkeys(names))


def _own_names(code: CodeType) -> Iterator[Name]:
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    assigned = _assigned_spans(instructions)
    for at, instruction in enumerate(instructions):
        action, _, kind = instruction.opname.partition("_")
        text = instruction.argval
        if action == "IMPORT" and kind in ("NAME", "FROM"):
            yield from (Name("module", text), Name("attribute", text))
        elif instruction.opname == "MATCH_CLASS":
            yield Name("attribute", None)
        elif action in ("STORE", "DELETE") and kind in _SCOPES:
            yield Name(_SCOPES[kind], text, is_read=False)
        elif action == "LOAD" and kind in _SCOPES:
            start, end = _span(instruction)
            following = instructions[at + 1]
            is_collector = following.opname in _METHOD_LOADS and following.argval in _COLLECTORS
            is_updated = is_collector or (start in assigned and end <= assigned[start])
            yield Name(_SCOPES[kind], text, not is_updated)
            if text in _LOOKUPS:
                yield Name("attribute", _literal_lookup(instructions[at + 1 :]))
            elif text in _REFLECTION or text == "setattr":
                yield Name("attribute", None, text != "setattr")
            elif text == "globals":
                yield Name("global", None)


def _span(instruction: dis.Instruction) -> tuple[_Position, _Position]:
    """Where its expression starts and ends in the source. Unknown figures are -1."""
    line, end_line, column, end_column = (
        -1 if figure is None else figure for figure in instruction.positions or dis.Positions()
    )
    return (line, column), (end_line, end_column)


def _assigned_spans(instructions: Sequence[dis.Instruction]) -> dict[_Position, _Position]:
    """The end of each assignment's target, by its start."""
    stores = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR")
    spans = (_span(each) for each in instructions if each.opname in stores)
    return {start: end for start, end in spans if -1 not in start}


def _literal_lookup(arguments: Sequence[dis.Instruction]) -> str | None:
    """The "c" of `getattr(a.b, "c")` or `getattr(a.b, "c", None)`, from what follows the name."""
    rest = itertools.dropwhile(lambda each: each.opname == "LOAD_ATTR", arguments[1:])
    first, *after = itertools.islice(rest, 3)
    if first.opname != "LOAD_CONST" or not isinstance(first.argval, str):
        return None
    call = after[1] if after[0].opname == "LOAD_CONST" else after[0]
    return first.argval if call.opname in ("PRECALL", "CALL") else None
