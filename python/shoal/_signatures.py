"""A native function's parameters, which nanobind keeps only as the text of a definition."""

import ast
import functools
import inspect
import re
from collections.abc import Callable
from typing import Any


def parameters_of(native: Any) -> ast.arguments:
    """The defaults appear as `defaults[0]` and so on."""
    source = re.sub(r"\\=?(\d+)", r"defaults[\1]", native.__nb_signature__[-1][0])
    source = re.sub(r"ndarray\[.*?\]", "ndarray", source)  # what follows it is not Python
    (definition,) = ast.parse(f"{source}: ...").body
    assert isinstance(definition, ast.FunctionDef)
    return definition.args


def inspectable(native: Any) -> Callable[..., Any]:
    """The same function, but one that `inspect.signature` can read."""

    @functools.wraps(native)
    def function(*args: Any, **kwargs: Any) -> Any:
        return native(*args, **kwargs)

    parameters = parameters_of(native)
    for node in ast.walk(parameters):
        if isinstance(node, ast.arg):
            node.annotation = None
    scope = {"defaults": native.__nb_signature__[-1][2]}
    model = eval(f"lambda {ast.unparse(parameters)}: None", scope)
    function.__signature__ = inspect.signature(model)  # type: ignore[attr-defined]
    return function
