"""Gives each world a copy of the kernel of its own, and the translator the kernel's source."""

import ast
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from flatlang.base.subset import bits_of_real, parse_python, real_of_bits
from flatlang.engine.comparing import COMPARERS

USED_BY_GLUE = {"bits_of_real": bits_of_real, "real_of_bits": real_of_bits}


def kernel_files() -> list[Path]:
    root = Path(__file__).parents[1]
    found = [*root.glob("kernel/*.py"), *root.glob("*/kernel/*.py"), *root.glob("*/kernel.py")]
    return sorted(path for path in found if path.stem != "__init__")


@cache
def _original() -> tuple[dict[str, Any], dict[str, CodeType]]:
    """The kernel's names, and the code of those that are its own functions."""
    names: dict[str, Any] = {"__name__": "flatlang.kernel", **USED_BY_GLUE, **COMPARERS}
    for path in kernel_files():
        exec(SourceFileLoader(path.stem, str(path)).get_code(path.stem) or "", names)
    return names, {name: each.__code__ for name, each in names.items() if getattr(each, "__globals__", None) is names}


def fresh_namespace() -> dict[str, Any]:
    """Quicker than running the kernel's files again. They define only constants, and functions without defaults."""
    original, functions = _original()
    names = original | {"__annotations__": dict(original["__annotations__"])}
    for name, code in functions.items():
        names[name] = FunctionType(code, names)
    return names


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    tree = parse_python(Path(path).read_bytes())
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def kernel_definition(names: dict[str, Any], name: str) -> ast.FunctionDef | None:
    function = names.get(name)
    if function is None or getattr(function, "__globals__", None) is not names:
        return None
    return _definitions(function.__code__.co_filename).get(name)
