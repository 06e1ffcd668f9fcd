"""Takes a global's name and leaves its meaning: all that a translation may depend on, in a comparable form."""

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flatlang.base import subset
from flatlang.base.subset import functions_in, parse_python
from flatlang.native import support
from flatlang.native.frames import GENERATED
from flatlang.native.types import NativeType, Untranslatable, static, type_of_annotation, type_of_value

# The globals of support.py go by this prefix, which no Python name has.
SUPPORT = "support."
TEXT_BUFFERS = {SUPPORT + "text_characters": "I", SUPPORT + "text_starts": "q", SUPPORT + "text_lengths": "q"}
BUILT_INS = {"abs", "bool", "chr", "float", "int", "len", "max", "min", "ord", "range"}
# Functions of the host that machine code does in its own way.
REPLACED = {"edited", "edited_at", "nested_equal", "nested_order", "nested_in", "first_index", "stable_sort"}


class Meaning(NamedTuple):
    kind: str  # function, host, primitive, buffer, constant, data, missing or unusable
    detail: Any = None
    type: NativeType | None = None  # of data, or of a host function's result
    label: str = ""  # a generated function's name in frames, or a constant's spelling, which tells 1 from True


MISSING = Meaning("missing")


@cache
def _support_definitions() -> dict[str, ast.FunctionDef]:
    return functions_in(parse_python(Path(support.__file__).read_bytes()))


def _support_meaning(name: str) -> Meaning:
    if name in _support_definitions():
        return Meaning("function", _support_definitions()[name])
    if SUPPORT + name in TEXT_BUFFERS:
        return Meaning("buffer", TEXT_BUFFERS[SUPPORT + name])
    return (
        Meaning("constant", getattr(support, name))
        if name.isupper()
        else Meaning("primitive", getattr(support, name, name))
    )


class GlobalScope:
    def __init__(self, namespace: dict[str, Any], definition: Callable[[str], ast.FunctionDef | None]) -> None:
        self.namespace = namespace
        self._definition = definition

    def meaning(self, name: str) -> Meaning:
        if name.startswith(SUPPORT):
            return _support_meaning(name.removeprefix(SUPPORT))
        if name not in self.namespace:
            if name in BUILT_INS:
                return Meaning("primitive", name)
            return self._declared(name) or MISSING
        value = self.namespace[name]
        if isinstance(value, memoryview):
            return Meaning("buffer", value.format)
        if callable(value):
            return self._callable(name, value)
        if name.isupper() and not isinstance(value, list | dict):
            return Meaning("constant", value, label=repr(value))
        if declared := self._declared(name):
            return declared
        found = type_of_value(value)
        return Meaning("data", "inferred", found) if found else Meaning("unusable")

    def plainly_means(self, name: str, meaning: Meaning) -> bool:
        """A short cut to `self.meaning(name) == meaning` for most names. False means only that it cannot tell."""
        if meaning.kind == "constant":
            return self.namespace.get(name, MISSING) is meaning.detail
        return meaning.kind == "function" and name in self.namespace and self._definition(name) is meaning.detail

    def alias_groups(self, buffers: list[str]) -> list[int]:
        """For each buffer, the position of the first that shares its memory."""
        first: dict[object, int] = {}
        owners = [name if name in TEXT_BUFFERS else id(self.namespace[name].obj) for name in buffers]
        return [first.setdefault(owner, position) for position, owner in enumerate(owners)]

    def argument_type(self, value: object) -> NativeType:
        if isinstance(value, tuple):
            return NativeType("tuple", tuple(map(self.argument_type, value)))
        if callable(value):
            own_name = getattr(value, "__name__", "")
            for name in [own_name] if self.namespace.get(own_name) is value else self.namespace:
                if self.namespace[name] is value:
                    return static(name)
        elif not isinstance(value, list | dict) and (found := type_of_value(value)):
            return found
        raise Untranslatable(f"it is given a {type(value).__name__} from outside")

    def _declared(self, name: str) -> Meaning | None:
        declared = type_of_annotation(self.namespace.get("__annotations__", {}).get(name, Any))
        return Meaning("data", "declared", declared) if declared and not name.isupper() else None

    def _callable(self, name: str, value: Any) -> Meaning:
        function = getattr(value, "__func__", value)
        if name in REPLACED:
            return Meaning("primitive", name)
        if getattr(function, "__module__", None) == subset.__name__ and hasattr(function, "__qualname__"):
            return Meaning("primitive", function)
        if (definition := self._definition(name)) is not None:
            code = value.__code__
            return Meaning("function", definition, label=code.co_name if code.co_filename == GENERATED else "")
        result = getattr(function, "__annotations__", {}).get("return", Any)
        return Meaning("host", type=type_of_annotation(result, getattr(function, "__globals__", {})))
