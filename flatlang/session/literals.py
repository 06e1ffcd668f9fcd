"""Takes a live script's values and leaves expressions that give them again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count, groupby
from typing import Any

from flatlang.engine.world import World
from flatlang.language.types import DIRECTIONS, INT, UNKNOWN, Type
from flatlang.runtime.values import quoted, writer
from flatlang.session.exports import number_of
from flatlang.session.stages import holds_agents

# A longer list of numbers is written as a text, which is far quicker to read back.
LONG_LIST = 200


def text_literal(text: str) -> str:
    """A character that has no place in a file is written by its number."""
    parts: list[str] = []
    for is_plain, run in groupby(text, lambda character: character.isprintable() or character == "\n"):
        part = "".join(run)
        parts += [quoted(part)] if is_plain else [f"chr({ord(character)})" for character in part]
    return " + ".join(parts) or '""' if len(parts) < 10 else f"join([{', '.join(parts)}])"


def written_type(type: Type, is_item: bool = False) -> str:
    """Nothing, if it is a type that a script cannot write."""
    items = [written_type(item, True) for item in type.items]
    return "" if not all(items) or type.name in (UNKNOWN.name, "plan") or (type.values and is_item) else str(type)


def _items(value: Any, type: Type) -> Iterator[tuple[Any, Type]]:
    for items, item_type in zip((value, value.values()) if type.name == "dict" else [value], type.items, strict=True):
        if item_type.is_container:
            yield from ((item, item_type) for item in items)


class Literals:
    """A list or a dict that is held in several places gets one `let`, and is named everywhere else."""

    def __init__(self, world: World, taken: Collection[str], values: list[tuple[Any, Type]]) -> None:
        self._world, self._taken = world, taken
        self._holders: Counter[int] = Counter()
        self._names: dict[int, str] = {}
        self._spare_names = (name for number in count(1) if (name := f"shared_{number}") not in taken)
        self.lines: dict[bool, list[str]] = {False: [], True: []}  # by whether they need the agents
        for value, type in values:
            if type.is_container:
                self._count(value, type)

    def _count(self, value: Any, type: Type) -> None:
        self._holders[id(value)] += 1
        for item in _items(value, type) if self._holders[id(value)] == 1 else ():
            self._count(*item)

    def declare(self, name: str, value: Any, type: Type, written: str = "") -> None:
        expression = self._names.get(id(value)) or self._spelled(value, type)
        written = written or (written_type(type) if type.is_container or type.values else "")
        self.lines[holds_agents(type)].append(f"let {name}{': ' * bool(written)}{written} = {expression}")
        if type.is_container:
            self._names.setdefault(id(value), name)

    def of(self, value: Any, type: Type) -> str:
        if not type.is_container or self._holders[id(value)] < 2:
            return self._spelled(value, type)
        if id(value) not in self._names:
            self.declare(next(self._spare_names), value, type)
        return self._names[id(value)]

    def _spelled(self, value: Any, type: Type) -> str:
        match type.name:
            case "text":
                return text_literal(value)
            case "real":
                digits, mark, exponent = repr(value).partition("e")
                return f"{digits}{'' if '.' in digits else '.0'}{mark}{exponent}"
            case "direction" if DIRECTIONS[value] in self._taken:
                return f'direction("{DIRECTIONS[value]}")'
            case "agent":
                return f"numbered({type.kind}, {number_of(self._world, value)})"
            case "list" if len(value) > LONG_LIST and type.items[0] == INT:
                return f'ints("{" ".join(map(str, value))}")'
            case "list" if len(value) > LONG_LIST and type.items[0].name == "agent":
                numbers = self._spelled([number_of(self._world, agent) for agent in value], Type("list", [INT]))
                return f"[numbered({type.items[0].kind}, number) for number in {numbers}]"
            case "list":
                return f"[{', '.join(self.of(item, type.items[0]) for item in value)}]"
            case "dict":
                pairs = (
                    f"{self.of(key, type.items[0])}: {self.of(each, type.items[1])}" for key, each in value.items()
                )
                return f"{{{', '.join(pairs)}}}"
            case "plan":
                commands = self._spelled(list(value.commands), Type("list", [Type("text")]))
                return f"restored_plan({commands}, {value.cost})" if value.found else "restored_plan()"
        return writer(type, str)(value)
