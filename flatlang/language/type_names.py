"""A type as a text that means the same in any script, as a saved one names it. A ValueError says that it is none."""

import re

from flatlang.language.types import BOOL, DIRECTION, INT, PLAN, POINT, RANGE, REAL, TEXT, UNKNOWN, Type, agent_of

PLAIN = (INT, REAL, BOOL, TEXT, DIRECTION, POINT, RANGE, PLAN, UNKNOWN)


def type_name(type: Type) -> str:
    if type.items:
        return f"{type.name}[{', '.join(map(type_name, type.items))}]"
    return f"agent {type.kind}" if type.kind else str(type)


def named_type(name: str) -> Type:
    if found := re.fullmatch(r"(list)\[(.+)\]", name) or re.fullmatch(r"(dict)\[((?!plan,)[^\[,]+), (.+)\]", name):
        return Type(found[1], [named_type(item) for item in found.groups()[1:]])
    if re.fullmatch(r"\w+( \| \w+)+", name):
        return Type("enum", values=tuple(name.split(" | ")))
    return agent_of(name.removeprefix("agent ")) if name.startswith("agent ") else PLAIN[PLAIN.index(Type(name))]
