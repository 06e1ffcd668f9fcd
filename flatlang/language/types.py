"""The types of values."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

Point = tuple[int, int]

DIRECTIONS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
HEX_WAYS = (2, 3, 5, 6, 7, 1)  # clockwise from east


@dataclass
class Type:
    """`items` are a collection's or a tuple's; an empty literal's are filled in by their first use. See `values.py`."""

    name: str
    items: list[Type] = field(default_factory=list)
    values: tuple[str, ...] = ()
    kind: str = ""

    def __str__(self) -> str:
        if self.name == "tuple":
            return f"({', '.join(map(str, self.items))})"
        if self.items:
            return f"{self.name}[{', '.join(map(str, self.items))}]"
        return self.kind or " | ".join(self.values) or self.name

    @property
    def is_container(self) -> bool:
        """Whether it is shared, and can be changed in place."""
        return self.name in ("list", "dict", "set")

    @property
    def holds_containers(self) -> bool:
        return self.is_container or any(item.holds_containers for item in self.items)

    def parts(self) -> list[Type]:
        """Itself, and the types inside it."""
        return [self, *(part for item in self.items for part in item.parts())]


INT, REAL, BOOL, TEXT = Type("int"), Type("real"), Type("bool"), Type("text")
DIRECTION, POINT, RANGE, PLAN = Type("direction"), Type("point"), Type("range"), Type("plan")
NOTHING, UNKNOWN = Type("nothing"), Type("?")


def list_of(item: Type) -> Type:
    return Type("list", [item])


def plan_of(step: Type, cost: Type) -> Type:
    return PLAN if (step, cost) == (TEXT, INT) else Type("plan", [step, cost])


def plan_parts(plan: Type) -> list[Type]:
    """The types of its steps and of its cost."""
    return plan.items or [TEXT, INT]


def set_of(item: Type) -> Type:
    return Type("set", [item])


def tuple_of(items: list[Type]) -> Type:
    return POINT if items == [INT, INT] else Type("tuple", items)


def agent_of(kind: str) -> Type:
    return Type("agent", kind=kind)


def type_written(written: str) -> Type:
    """From such as `dict[K, V]`, as the registry of primitives has it."""
    name, _, items = written.removesuffix("]").partition("[")
    return Type(name, [*map(type_written, re.split(r", (?![^[]*\])", items))] if items else [])


def kinds_in(type: Type) -> list[str]:
    """Those of the agents that a value may hold."""
    return [each.kind for each in type.parts() if each.kind]
