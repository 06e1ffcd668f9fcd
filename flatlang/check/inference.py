"""Types that are needed before the code that tells them is reached: what an empty list holds, what a function gives.

A round of checking notes what it finds out too late, and the next round starts from that. A name such as `left` that
is an enum value and a built-in too, with nothing beside it to say which, is tried as the one and then as the other.
"""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import replace

from flatlang.base.diagnostics import Span
from flatlang.check.types import holds
from flatlang.language.types import INT, UNKNOWN, Type


def is_settled(type: Type) -> bool:
    return type != UNKNOWN and all(map(is_settled, type.items))


class Inference:
    def __init__(self) -> None:
        self.has_guessed = self.met_unknown_type = self._met_two_meanings = self._prefers_built_ins = False
        self._known: dict[Hashable, Type] = {}
        self._noted: dict[Hashable, Type] = {}
        self._empties: list[tuple[Span, Type]] = []

    def recall(self, key: Hashable) -> Type | None:
        return deepcopy(self._known.get(key))

    def note(self, key: Hashable, type: Type) -> None:
        self._noted[key] = type

    def empty(self, span: Span, version: Hashable, type: Type) -> Type:
        """The type of a `[]` or a `{}`, which later code fills in."""
        type = self.recall((span, version)) or type
        self.note((span, version), type)
        self._empties.append((span, type))
        return type

    def name_of(self, type: Type) -> Hashable:
        """Tells apart two empty lists, which may yet come to hold different things."""
        if is_settled(type):
            return str(type)
        return str(type), frozenset(span for span, empty in self._empties if holds(type, empty))

    def means_built_in(self) -> bool:
        self._met_two_meanings = True
        return self._prefers_built_ins

    def learn(self, is_whole_script: bool) -> bool:
        """Ends a round that found mistakes. Whether another might find fewer."""
        noted = self._noted if self.met_unknown_type else {}
        self._noted, self._empties, self.met_unknown_type = {}, [], False
        if news := {key: type for key, type in noted.items() if is_settled(type) and type != self._known.get(key)}:
            self._known |= deepcopy(news)
        elif self._met_two_meanings and not self._prefers_built_ins:
            self._known, self._prefers_built_ins, self.has_guessed = {}, True, True
        # What is never filled, as in `sum([])`, may as well be for whole numbers.
        elif is_whole_script and not all(map(is_settled, noted.values())):
            self._known |= {key: _of_numbers(type) for key, type in noted.items()}
            self.has_guessed = True
        else:
            return False
        return True


def _of_numbers(type: Type) -> Type:
    return INT if type == UNKNOWN else replace(type, items=[*map(_of_numbers, type.items)])
