"""Takes a live script's values and leaves expressions that give them again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from flatlang.engine.world import World
from flatlang.language.type_names import type_name
from flatlang.language.types import BOOL, INT, POINT, REAL, TEXT, Type, plan_parts
from flatlang.language.values import compound_of, exported, quoted, writer
from flatlang.session.exports import number_of
from flatlang.session.tables import spelled

# A longer value is written as data, which is far quicker to read back.
LONGEST_LITERAL = 1000


class Literals:
    """A plain literal may depend on the script's names. `restored` never does, and keeps a shared list shared."""

    def __init__(self, world: World, values: Iterable[tuple[Any, Type]], call: Callable[..., str], plain: bool) -> None:
        self._world, self._call, self._plain = world, call, plain
        self._holders: Counter[int] = Counter()
        self._labels: dict[int, int] = {}
        for value, type in values:
            self._count(value, type)

    def _count(self, value: Any, type: Type) -> None:
        self._holders[id(value)] += type.is_container
        if (self._holders[id(value)] == 1 or not type.is_container) and any(
            each.holds_containers for each in type.items
        ):
            for row in compound_of(type).rows(value):
                for each in zip(row, type.items, strict=True):
                    self._count(*each)

    def annotation(self, type: Type) -> str:
        """An enum's is what lets the script name its values."""
        is_writable = not any(each.values or each.name in ("plan", "?") for each in type.parts()[1:])
        return str(type) if type.values or (self._plain and type.items and type.name != "plan" and is_writable) else ""

    def of(self, value: Any, type: Type) -> str:
        data = spelled(self._data(value, type))
        has_no_literal = '{"' in data or any(each.values for each in type.parts()[1:])
        has_no_literal |= any(each.name == "plan" for each in type.parts())
        # A script reads `1e+22` as a whole number.
        if self._plain and len(data) < LONGEST_LITERAL and not has_no_literal and "e+" not in data:
            literal = writer(type, self._numbered, is_item=True)(value)
            if literal.isprintable():
                return literal
        margin = " " * data.endswith('"')
        written = f'"""{margin}{data}{margin}"""' if '"' in data else quoted(data)
        return self._call("restored", quoted(type_name(type)), written)

    def _numbered(self, record: int) -> str:
        kind = self._world.outline.owners[self._world.kernel.kind_of(record)]
        return self._call("numbered", kind.name, number_of(self._world, record))

    def _data(self, value: Any, type: Type) -> Any:
        self._world.kernel.poll()
        if type.name == "plan":
            steps = [self._data(step, plan_parts(type)[0]) for step in value.commands]
            return ({"commands": steps, "cost": value.cost} if value.found else {}) | {"states": value.states}
        if not type.items:
            return exported(value, type, lambda record: number_of(self._world, record))
        if id(value) in self._labels:
            return {"shared": self._labels[id(value)]}
        if len(type.items) > 1:
            items = [[*map(self._data, row, type.items)] for row in compound_of(type).rows(value)]
        elif type.items[0] in (INT, REAL, BOOL, TEXT, POINT):
            items = [*value]
        else:
            items = [self._data(item, type.items[0]) for item in value]
        if not type.is_container:
            return items[0]
        if self._holders[id(value)] == 1:
            return items
        return {"shared": self._labels.setdefault(id(value), len(self._labels) + 1), "items": items}
