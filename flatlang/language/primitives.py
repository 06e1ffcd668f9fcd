"""The registry of primitives: for each, how scripts spell it, what implements it, and what analyses may assume of it.

An analysis names the facts that it can cope with, never the primitives, so a new primitive is safe without its help.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from enum import Enum, StrEnum, auto
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from flatlang.language.types import Type, type_written

Function = TypeVar("Function", bound=Callable[..., Any])


class Reads(StrEnum):
    """What code depends on besides its arguments. Each is worded to follow "it"."""

    SHAPE = "depends on the world's size, edges or lattice"
    MAP = "looks in the map"
    TICK = "reads `tick`"
    RANDOM = "draws random numbers"  # which moves the stream on
    INPUT = "read input"  # likewise; worded as a change is
    PARAMS = "reads a `param`"
    IDENTITY = "goes by an agent's number"  # of the agents among its arguments
    NUMBER = "reads an agent's `number`"  # so that which agent is which is state
    POSE = "looks at agents"  # the kind, place or heading of one that it is given
    POPULATION = "asks which agents are alive"
    OCCUPANTS = "lists the agents on a cell"
    CELL = "looks at a cell"  # one that it is given
    ALL_CELLS = "looks at every cell, or every marked one"
    STABLE = "reads `stable`"
    REPEATS = "reads `repeats`"
    HIGHWAY = "reads `highway`"
    FINDINGS = "reads what a run has found"
    # No primitive does these.
    FIELD = "reads a field"
    HIDDEN = "reads a `hidden` field"
    SCRIPT_LIST = "reads a list or dict that the script can change"


class Changes(StrEnum):
    """Each is worded to follow "a handler cannot"."""

    ARGUMENT = "change a list or a dict"  # its first argument
    OUTPUT = "print"
    AGENTS = "turn, move, spawn or remove an agent"
    LIFE = "end an agent's life"
    DECLARATIONS = "fix a range or a default"
    RUN = "`run`"
    RESET = "`reset`"
    PLAN = "`plan`"
    STAMP = "`stamp`"
    SEEN = "`send ... seen at`"
    RESTORE = "restore a saved world"
    LOOK = "`paint` or `label`"
    OUTLINE = "choose a `shape`"
    # No primitive does these.
    SUPPOSE = "`suppose`"
    VARIABLE = "change a script variable"
    FIELD = "write a field"
    DRAFT = "write `here` in `on cell`"


class Places(Enum):
    """What a primitive does with the places that it is given. `SEES` is never wrong, only slow."""

    SEES = auto()  # its outcome may depend on their numbers
    GIVES = auto()  # it gives an agent's place, or one reckoned from it
    SHIFTS = auto()  # it gives places at offsets from the one that it is given
    RELATES = auto()  # only the way from one to the other counts
    VISITS = auto()  # it takes a place for the cell there
    CARRIES = auto()  # it counts, picks or copies the items of a list without looking at them
    SHOWS = auto()  # they go to the user, and nowhere else


class Facts(NamedTuple):
    reads: Collection[Reads]
    changes: Collection[Changes]
    fails: bool
    places: Places


# For functions of their arguments alone.
PURE = Facts(reads=(), changes=(), fails=False, places=Places.SEES)
FALLIBLE = Facts(reads=(), changes=(), fails=True, places=Places.SEES)

HOLE = re.compile(r"\{(?:(\w+): )?(.+?)\}")


class Spelling(NamedTuple):
    """One way for a script to reach a primitive, read from such as `{list[T]}.pop({index: int}) -> T`.

    A capital stands for any type, which the first parameter settles.
    """

    primitive: str
    phrase: str
    parameters: list[Type]
    labels: list[str]
    result: Type


class RegistryEntry(NamedTuple):
    function: Callable[..., Any]
    facts: Facts
    effects: tuple[Reads | Changes, ...]
    spellings: tuple[str, ...]
    is_hosted: bool


PRIMITIVES: dict[str, RegistryEntry] = {}


def primitive(facts: Facts, *spellings: str, is_hosted: bool = False) -> Callable[[Function], Function]:
    """Registers a function in the subset. If scripts call it by a name, its docstring is what `:help` says."""

    def register(function: Function) -> Function:
        assert function.__name__ not in PRIMITIVES, function
        PRIMITIVES[function.__name__] = RegistryEntry(
            function, facts, (*facts.reads, *facts.changes), spellings, is_hosted
        )
        return function

    return register


def hosted(facts: Facts, *spellings: str) -> Callable[[Function], Function]:
    """Registers a function that CPython runs on both tiers. Machine code goes by its return annotation."""
    return primitive(facts, *spellings, is_hosted=True)


@cache
def spellings_of(name: str) -> list[Spelling]:
    found = []
    for written in PRIMITIVES[name].spellings:
        phrase, _, result = written.partition(" -> ")
        holes = HOLE.findall(phrase)
        labels = [label or type.replace("list[T]", "xs") for label, type in holes]
        found.append(
            Spelling(name, phrase, [type_written(type) for _, type in holes], labels, type_written(result or "nothing"))
        )
    return found


def _key(spelling: str) -> str:
    """Such as `tick`, `sqrt()`, `_ + _`, `point.sides` and `list.pop()`."""
    phrase, bracket, _ = spelling.partition(" -> ")[0].partition("(")
    holder, dot, word = phrase.partition("}.")
    return (f"{holder[1:].partition('[')[0]}.{word}" if dot else HOLE.sub("_", phrase)) + "()" * bool(bracket)


@cache
def _by_key() -> dict[str, list[tuple[str, int]]]:
    found: dict[str, list[tuple[str, int]]] = {}
    for name, entry in PRIMITIVES.items():
        for number, spelling in enumerate(entry.spellings):
            found.setdefault(_key(spelling), []).append((name, number))
    return found


def spelled(key: str) -> list[Spelling]:
    return [spellings_of(name)[number] for name, number in _by_key().get(key, ())]


def words(before: str = "", after: str = "") -> list[str]:
    """Those that have a key between these two."""
    inner = (
        key[len(before) :].removesuffix(after) for key in _by_key() if key.startswith(before) and key.endswith(after)
    )
    return [word for word in inner if word.isidentifier() and word != "_"]


def help_on(key: str) -> str:
    functions = dict.fromkeys(PRIMITIVES[name].function for name, _ in _by_key().get(key, ()))
    return " ".join(each.__doc__ for each in functions if each.__doc__ and each.__module__ != "builtins")


def provided_by(host: object) -> list[Callable[..., Any]]:
    """Its methods that implement primitives."""
    return [getattr(host, name) for name in _provided(cast(type, type(host)))]


@cache
def _provided(host: type) -> list[str]:
    declared = {name: each for base in host.__mro__ for name, each in vars(base).items() if name in PRIMITIVES}
    return [name for name, each in declared.items() if each is PRIMITIVES[name].function]
