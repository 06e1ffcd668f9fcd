"""The subset's types: read from annotations and values, and laid out as a row of registers or of 64-bit words."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, get_args, get_origin

from flatlang.base.subset import parse_annotation


class Untranslatable(Exception):
    """The reason why some code must stay on CPython."""


class NativeType(NamedTuple):
    kind: str
    items: tuple[NativeType, ...] = ()
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind}[{', '.join(map(str, self.items))}]" if self.items else self.name or self.kind


INT, BOOL, FLOAT, TEXT, NONE = (
    NativeType("int"),
    NativeType("bool"),
    NativeType("float"),
    NativeType("str"),
    NativeType("None"),
)
WHOLE = (INT, BOOL)
NUMBERS = frozenset((INT, BOOL, FLOAT))
SIMPLE: dict[object, NativeType] = {int: INT, bool: BOOL, float: FLOAT, str: TEXT, type(None): NONE, None: NONE}
BUILT_IN_TYPES = {kind.__name__: kind for kind in (int, bool, float, str, tuple, list, dict)}


def tuple_of(items: Iterable[NativeType]) -> NativeType:
    return NativeType("tuple", tuple(items))


def list_of(item: NativeType) -> NativeType:
    return NativeType("list", (item,))


def static(name: str) -> NativeType:
    """A function or a buffer. The type says which global it is, so the value takes no register."""
    return NativeType("static", name=name)


def dict_parts(table: NativeType) -> NativeType:
    """A dict is four lists: its keys, its values, a hash index, and the positions of the keys that were removed."""
    return tuple_of(map(list_of, (*table.items, INT, INT)))


@lru_cache(maxsize=1024)
def registers(of: NativeType) -> tuple[str, ...]:
    """The LLVM type of each part. A text is its code and a list is its address."""
    if of.kind == "tuple":
        return tuple(register for item in of.items for register in registers(item))
    if of.kind == "dict":
        return registers(dict_parts(of))
    return {"None": (), "static": (), "bool": ("i1",), "float": ("double",)}.get(of.kind, ("i64",))


def is_row_of_numbers(of: NativeType) -> bool:
    """Such a tuple is the same as its parts."""
    return of.kind == "tuple" and NUMBERS.issuperset(of.items)


def holds_lists(of: NativeType) -> bool:
    return of.kind in ("list", "dict") or any(map(holds_lists, of.items))


def has_part(whole: NativeType, parts: frozenset[NativeType]) -> bool:
    return whole in parts or any(has_part(item, parts) for item in whole.items)


def type_of_value(value: object) -> NativeType | None:
    if isinstance(value, tuple):
        return _compound("tuple", map(type_of_value, value))
    if isinstance(value, list):
        return _compound("list", [_shared_type(value)])
    if isinstance(value, dict):
        return _compound("dict", [_shared_type(value), _shared_type(value.values())])
    return SIMPLE.get(type(value))


def type_of_annotation(annotation: Any, aliases: Mapping[str, Any] = BUILT_IN_TYPES) -> NativeType | None:
    """From a type object, its source text or its tree."""
    if isinstance(annotation, str):
        return type_of_annotation(_parsed(annotation), aliases)
    if isinstance(annotation, ast.Constant):
        return type_of_annotation(annotation.value, aliases)
    if isinstance(annotation, ast.Name):
        named = aliases.get(annotation.id) or BUILT_IN_TYPES.get(annotation.id)
        return None if named is None else type_of_annotation(named)
    if isinstance(annotation, ast.Subscript) and isinstance(annotation.value, ast.Name):
        items = annotation.slice.elts if isinstance(annotation.slice, ast.Tuple) else [annotation.slice]
        return _compound(annotation.value.id, [type_of_annotation(item, aliases) for item in items])
    if get_origin(annotation) in (tuple, list, dict):
        return _type_of_generic(annotation)
    return SIMPLE.get(annotation) if annotation is None or isinstance(annotation, type) else None


@lru_cache(maxsize=256)
def _type_of_generic(generic: Any) -> NativeType | None:
    return _compound(generic.__origin__.__name__, map(type_of_annotation, get_args(generic)))


@lru_cache(maxsize=256)
def _parsed(annotation: str) -> ast.expr:
    return parse_annotation(annotation)


def _shared_type(values: Iterable[object]) -> NativeType | None:
    # An empty list among others says nothing against their type. One that is held many times is looked at once.
    distinct = {id(value): value for value in values if value != []}.values()
    found = set(map(type_of_value, distinct))
    return found.pop() if len(found) == 1 else None


def _compound(kind: str, items: Iterable[NativeType | None]) -> NativeType | None:
    given = list(items)
    known = tuple(item for item in given if item is not None)
    wanted = {"tuple": len(given), "list": 1, "dict": 2}.get(kind)
    return NativeType(kind, known) if len(known) == len(given) == wanted else None
