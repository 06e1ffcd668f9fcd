"""A type as a text that means the same in any script, as a saved one names it. A ValueError says that it is none."""

import re

from flatlang.language.given import items_in
from flatlang.language.types import (
    BOOL,
    DIRECTION,
    INT,
    PLAN,
    POINT,
    RANGE,
    REAL,
    TEXT,
    UNKNOWN,
    Type,
    agent_of,
    plan_of,
)
from flatlang.language.values import is_single

PLAIN = (INT, REAL, BOOL, TEXT, DIRECTION, POINT, RANGE, PLAN, UNKNOWN)


def type_name(type: Type) -> str:
    if type.items:
        return f"{type.name}[{', '.join(map(type_name, type.items))}]"
    return f"agent {type.kind}" if type.kind else str(type)


def named_type(name: str) -> Type:
    if found := re.fullmatch(r"(list|dict|set|tuple)\[(.+)\]", name):
        type = Type(found[1], [*map(named_type, items_in(found[2], "{}"))])
        is_keyed = type.name in ("dict", "set")
        if (len(type.items) > 1) != (type.name in ("dict", "tuple")) or (
            is_keyed and (type.items[2:] or not is_single(type.items[0]))
        ):
            raise ValueError(name)
        return type
    if found := re.fullmatch(r"plan\[(text|tuple\[agent \w+, text\]), (int|real)\]", name):
        return plan_of(named_type(found[1]), named_type(found[2]))
    if re.fullmatch(r"\w+( \| \w+)+", name):
        return Type("enum", values=tuple(name.split(" | ")))
    return agent_of(name.removeprefix("agent ")) if name.startswith("agent ") else PLAIN[PLAIN.index(Type(name))]
