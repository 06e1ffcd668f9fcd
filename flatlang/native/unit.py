"""What one translation gathers: its functions, its slots in the context, and its requests to the host."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flatlang.native.prelude import FIRST_BUFFER_TAG, HEADER_WORDS
from flatlang.native.scope import GlobalScope, Meaning
from flatlang.native.types import NONE, NativeType, registers


class NativeObstacle(NamedTuple):
    function: str
    line: int
    reason: str


class Place(NamedTuple):
    """Where a value lies in the context."""

    slot: int
    type: NativeType


class HostCall(NamedTuple):
    function: str | Callable[..., Any]
    arguments: Place
    result: Place


class Raise(NamedTuple):
    """A Fault, whose arguments are the constants and then the values."""

    constants: tuple[object, ...]
    values: Place


class FrameSite(NamedTuple):
    function: str
    line: int


Request = HostCall | Raise | FrameSite


@dataclass(eq=False)
class Instance:
    """A function, translated for one list of argument types."""

    symbol: str
    parameters: tuple[NativeType, ...]
    result: NativeType | None = None
    finished: bool = False
    recursive: bool = False
    refusal: str = ""
    fails: bool = False
    makes_lists: bool = False  # that are still in the arena when it returns
    is_plain: bool = True  # it has no long loop and no failure, so a loop that calls it may be vectorised
    wants_vectors: bool = False
    size: int = 0
    callees: list["Instance"] = field(default_factory=list)
    body: str = ""

    def returned(self) -> str:
        """The result's parts, and last whether it failed."""
        return "{" + ", ".join(registers(self.result or NONE) + ("i1",) * self.fails) + "}"


@dataclass
class Layout:
    """All that the host must know to run the code."""

    words: int = HEADER_WORDS
    buffers: dict[str, int] = field(default_factory=dict)  # the slot of the address; the length is in the next
    data: dict[str, Place] = field(default_factory=dict)
    assigned: set[str] = field(default_factory=set)  # the data that the code writes to
    texts: dict[str, int] = field(default_factory=dict)
    requests: list[Request] = field(default_factory=list)
    calls: int = 0  # the slot that counts calls of the entry, if the code needs one
    uses_arena: bool = False
    uses_crew: bool = False

    def place(self, of: NativeType) -> Place:
        slot = self.words
        self.words += len(registers(of))
        return Place(slot, of)


class Unit:
    def __init__(self, scope: GlobalScope, translate: Callable[["Unit", str, Instance], None]) -> None:
        self.scope = scope
        self.layout = Layout()
        self.meanings: dict[str, Meaning] = {}
        self.obstacles: list[NativeObstacle] = []
        self.tables: dict[str, str] = {}
        self.answers: dict[object, int] = {}  # the first slot of each table of the host's answers
        self._translate = translate
        self._instances: dict[tuple[str, tuple[NativeType, ...]], Instance] = {}
        self._requests: dict[str, int] = {}
        self._tags: dict[str, int] = {}
        self._symbols = 0

    def meaning(self, name: str) -> Meaning:
        if name not in self.meanings:
            self.meanings[name] = self.scope.meaning(name)
        return self.meanings[name]

    def instance(self, name: str, parameters: tuple[NativeType, ...]) -> Instance:
        if known := self._instances.get((name, parameters)):
            known.recursive |= not known.finished
            return known
        self._symbols += 1
        instance = Instance(f'@"{name}.{self._symbols}"', parameters)
        self._instances[name, parameters] = instance
        count = len(self._instances)
        self._translate(self, name, instance)
        instance.finished = True
        if instance.refusal and instance.recursive:
            # Those translated meanwhile may call it directly.
            for key in list(self._instances)[count:]:
                del self._instances[key]
        return instance

    def request(self, request: Request) -> int:
        """Numbered from 1."""
        spelling = repr(request)  # tells 1 from True
        if spelling not in self._requests:
            self.layout.requests.append(request)
            self._requests[spelling] = len(self.layout.requests)
        return self._requests[spelling]

    def buffer(self, name: str) -> tuple[int, int]:
        """Its slot and its alias tag."""
        buffers = self.layout.buffers
        if name not in buffers:
            buffers[name] = self.layout.words
            self.layout.words += 2
            self._tags[name] = FIRST_BUFFER_TAG + self.scope.alias_groups(list(buffers))[-1]
        return buffers[name], self._tags[name]

    def table(self, contents: str) -> str:
        return self.tables.setdefault(contents, f"@table.{len(self.tables)}")
