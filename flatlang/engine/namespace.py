"""Gives each world a copy of the kernel of its own, and the translator the kernel's source."""

import ast
from functools import cache
from itertools import repeat
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from flatlang import builtins
from flatlang.base import subset
from flatlang.base.comparing import nested_equal, nested_in, nested_order
from flatlang.kernel import (
    changes,
    collecting,
    elementary,
    geometry,
    grid,
    margins,
    motion,
    ordering,
    polling,
    population,
    ranks,
    shared,
    sorting,
    stream,
    time,
    updating,
)
from flatlang.language.primitives import PRIMITIVES

KERNEL = (
    changes,
    collecting,
    elementary,
    geometry,
    grid,
    margins,
    motion,
    ordering,
    polling,
    population,
    ranks,
    shared,
    sorting,
    stream,
    time,
    updating,
)
FOR_GENERATED_CODE = (subset.bits_of_real, subset.real_of_bits, subset.steadily, nested_equal, nested_order, nested_in)
CORE = (*KERNEL, *builtins.TOPICS)


@cache
def _contents(modules: tuple[ModuleType, ...]) -> tuple[dict[str, Any], list[FunctionType], dict[str, Any]]:
    """What they hold that a world with the core lacks, their own functions among that, and their annotations."""
    values = {name: value for module in modules for name, value in vars(module).items() if not name.startswith("__")}
    if modules is CORE:
        values |= {each.__name__: each for each in FOR_GENERATED_CODE}
    else:
        values = {name: value for name, value in values.items() if name not in _contents(CORE)[0]}
    homes = {module.__name__ for module in modules}
    functions = [each for each in values.values() if isinstance(each, FunctionType) and each.__module__ in homes]
    return values, functions, {k: v for module in modules for k, v in getattr(module, "__annotations__", {}).items()}


def copied_into(names: dict[str, Any], function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, names)
    if _is_hosted(function.__name__):
        copy.__annotations__ = function.__annotations__
    return copy


@cache
def _sorted_functions(modules: tuple[ModuleType, ...]) -> tuple[dict[str, CodeType], list[FunctionType]]:
    """A sweep makes a world for each run, and most functions need only their code copied."""
    functions = _contents(modules)[1]
    hosted = [each for each in functions if _is_hosted(each.__name__)]
    return {each.__name__: each.__code__ for each in functions if each not in hosted}, hosted


def install(names: dict[str, Any], modules: tuple[ModuleType, ...]) -> None:
    """Their functions have no defaults, and see the namespace in place of their module."""
    values, _, annotations = _contents(modules)
    plain, hosted = _sorted_functions(modules)
    names.update(values)
    names.update(zip(plain, map(FunctionType, plain.values(), repeat(names)), strict=True))
    names.update({function.__name__: copied_into(names, function) for function in hosted})
    names.setdefault("__annotations__", {}).update(annotations)


def _is_hosted(name: str) -> bool:
    return name in PRIMITIVES and PRIMITIVES[name].is_hosted


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    return subset.functions_in(subset.parse_python(Path(path).read_bytes()))


def kernel_definition(names: dict[str, Any], name: str) -> ast.FunctionDef | None:
    function: Any = names.get(name)
    if getattr(function, "__globals__", None) is not names or _is_hosted(name):
        return None
    return _definitions(function.__code__.co_filename).get(name)
