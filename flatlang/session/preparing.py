"""Takes a source and what a caller gives with it, and leaves a script and its params, checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from flatlang.base.diagnostics import (
    Diagnostic,
    ParamError,
    ParseError,
    Source,
    did_you_mean,
    listing,
)
from flatlang.base.subset import Fault
from flatlang.check.checker import check
from flatlang.check.modules import Declarations, Folder
from flatlang.compile.compiler import Script, compile_program
from flatlang.language.types import Type
from flatlang.language.values import imported
from flatlang.runtime.recursion import deep_recursion
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source, source_of

Value = TypeVar("Value")

PATTERN_EXTENSIONS = (".rle", ".cells", ".mc", ".lif", ".life", ".mcl")


def of_type(argument: str, value: Value, *types: type) -> Value:
    """Checks an argument that comes from a user's Python."""
    if not isinstance(value, types) or isinstance(value, bool):
        wanted = " or ".join({Integral: "int", NoneType: "None"}.get(each, each.__name__) for each in types)
        raise TypeError(f"`{argument}` must be {wanted}, not {type(value).__name__}")
    return value


def prepare(source: Source, folder: Folder, is_kept: bool = False) -> Script:
    """Parses, checks and compiles. `use` looks for files in the folder."""
    with deep_recursion():
        return compile_program(check(source, parse(source, is_kept), Declarations(), folder))


def is_pattern_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(PATTERN_EXTENSIONS)


def read_script(
    path: Path, params: Mapping[str, object] | None = None, rules: Path | None = None, is_rule_varied: bool = False
) -> Source:
    """A pattern stands for a script. Its table is looked for beside it, and then in `rules`."""
    if not is_pattern_file(path):
        return read_source(path)
    from flatlang.golly.reading import read_pattern
    from flatlang.golly.scripts import file_text, script_of

    rule, folders = (params or {}).get("rule"), [path.parent, *filter(None, [rules])]
    try:
        text = script_of(read_pattern(file_text(path)), None if rule is None else str(rule), folders, is_rule_varied)
    except OSError as error:
        raise ParseError(Diagnostic(f"cannot read {error.filename}: {error.strerror}")) from None
    except Fault as fault:
        title, _, hint = fault.template.partition("\n")
        raise ParseError(Diagnostic(f"cannot open {path}: {title.format(*fault.values)}", help=hint)) from None
    return replace(source_of(str(text), f"<{path} as a script>"), table_file=text.table_file)


def prepare_file(path: Path, rules: Path | None = None) -> Script:
    return prepare(read_script(path, rules=rules), path.parent)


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
