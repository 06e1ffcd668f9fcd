"""Takes a source and what a caller gives with it, and leaves a script and its params, checked."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from flatlang.base.diagnostics import (
    Diagnostic,
    ParamError,
    Source,
    did_you_mean,
    listing,
)
from flatlang.check.checker import check
from flatlang.check.modules import Declarations, Folder
from flatlang.compile.compiler import Script, compile_program
from flatlang.language.types import Type
from flatlang.language.values import imported
from flatlang.runtime.recursion import deep_recursion
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source

Value = TypeVar("Value")


def of_type(argument: str, value: Value, *types: type) -> Value:
    """Checks an argument that comes from a user's Python."""
    if not isinstance(value, types) or isinstance(value, bool):
        wanted = " or ".join({Integral: "int", NoneType: "None"}.get(each, each.__name__) for each in types)
        raise TypeError(f"`{argument}` must be {wanted}, not {type(value).__name__}")
    return value


def prepare(source: Source, folder: Folder) -> Script:
    """Parses, checks and compiles. `use` looks for files in the folder."""
    with deep_recursion():
        return compile_program(check(source, parse(source), Declarations(), folder))


def prepare_file(path: Path) -> Script:
    return prepare(read_source(path), path.parent)


def param_type(script: Script, name: str) -> Type:
    declared = script.program.params
    if name not in declared:
        hint = did_you_mean(str(name), declared) or (f"it has {listing(declared)}" if declared else "")
        raise ParamError(Diagnostic(f"the script has no param `{name}`", help=hint))
    return declared[name]


def given_params(script: Script, params: Mapping[str, object], strict: bool = True) -> dict[str, Any]:
    """Each as the type that the script declares it with."""
    values = {}
    for name, given in params.items():
        if strict or name in script.program.params:
            try:
                values[name] = imported(given, param_type(script, name), script.code.outline.hex)
            except ValueError as error:
                raise ParamError(Diagnostic(f"the param `{name}` takes {error}, not `{given}`")) from None
    return values
