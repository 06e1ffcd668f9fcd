"""A world: a namespace that holds the kernel, a script's code and the buffers, and the making of all three."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from flatlang.base import limits
from flatlang.base.subset import LARGEST, SMALLEST, Fault, Texts
from flatlang.builtins.script import Declaring
from flatlang.engine.buffers import Buffers
from flatlang.engine.face import Kernel
from flatlang.engine.layout import CellLayout, RecordLayout, cell_layout, lists_from, outline_constants, record_layout
from flatlang.engine.memory import Budget
from flatlang.engine.namespace import CORE, install
from flatlang.engine.rays import Skip
from flatlang.engine.tiers import Tiers
from flatlang.engine.watchdog import Watchdog
from flatlang.kernel import shared
from flatlang.kernel.shared import CHUNK_CELLS, FIELDS, FLAGS, MOVING, RECORDS, REGISTERS, ROSTER_ROW
from flatlang.language.code import Code
from flatlang.language.outline import Field, Kind, MapRow, Outline, code_range
from flatlang.language.types import Type
from flatlang.language.values import decoded, encoded, word_types

if TYPE_CHECKING:
    from flatlang.engine.trees import Tree

VERDICT_REGISTERS = range(shared.STABLE, shared.DRIFT_Y + 1)
GROUND_BUFFERS = ("cells", "draft_words", "occupants", "chunk_places", "directory")
SCRATCH_BUFFERS = {
    "ranking": "q",
    "row_marks": "q",
    "queue": "q",
    "letters": "I",
    "journal": "q",
    "history": "q",
    "seen": "q",
}
# The most items that a list may have room for. Every cell, or every agent, has all of it.
MOST_ROOM, MOST_ROOM_IN_A_CELL = 10_000_000, 10_000
CLASH = "the cell field `{}` is declared twice, with {}\ngive both the same, or rename one"


@dataclass(frozen=True)
class Shape:
    """How a world was last made. An unbounded one has the size of its map, or 0 by 0."""

    width: int
    height: int
    rows: tuple[MapRow, ...] = ()


@dataclass(frozen=True)
class Declared:
    """What a field's declaration came to. Only a cell field's default is fixed."""

    low: int
    high: int
    default: tuple[int, ...] = ()
    room: int = 0  # of a list, whose length has the range


Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


@cache
def _compiled(source: str) -> CodeType:
    """It is made of our own words, never of a script's."""
    return compile(source, "<words>", "eval")


class World(Declaring):
    code: Code

    def __init__(self, seed: int = 0, jit: bool = True, max_memory: int | None = None) -> None:
        self.names = names = dict[str, Any]()
        self.kernel = kernel = Kernel(names)
        self._installed: set[object] = set()
        self.install(CORE)
        self.texts = Texts()
        self.budget = Budget(max_memory)
        self.tiers = Tiers(names, self.texts, jit)
        self.watchdog = Watchdog(kernel, self.budget)
        self.buffers = Buffers(names, self.budget, self.tiers.rebind)
        self.shape = None
        self.cell_holders: list[Callable[[], None]] = []  # see `show_cells`
        self.noting: list[Callable[[], None]] = []  # see `stop_noting`
        self.verdicts_sought = 0  # by how many runs
        self.skips: tuple[Skip | Tree, ...] = ()  # cells that are not written out
        self.layout, self.records = CellLayout((), 1), RecordLayout(FIELDS)
        self.declared: dict[str, Declared] = {}  # by the field's key
        self.declared_by: dict[str, frozenset[str]] = {}  # the owners that declare each
        self.knowledge: Any = None  # the planner's, which is never changed in place
        self._declaring = ""
        self._is_repeat = False
        names.update(
            grow=self.buffers.grow,
            poll_host=self.watchdog.poll,
            edited=self.tiers.edited,
            edited_at=self.tiers.edited_at,
            tier=self.tiers.choose,
            reserve=self.budget.reserve,
            text_code=self.texts.code,
            text_of=self.texts.text,
            joined_codes=self._joined_codes,
        )
        self.offer(self.set_range, self.set_default, self.stop_noting)
        self.buffers.define("registers", "q", REGISTERS)
        self.buffers.define("roster", "q", ROSTER_ROW)
        self.buffers.define("agents", "q", FIELDS)
        for name, format in SCRATCH_BUFFERS.items():
            self.buffers.define(name, format, 64)
        kernel.roster[RECORDS] = 1
        self.registers[shared.RANDOM] = kernel.mix((seed - SMALLEST) % 2**64 + SMALLEST)

    def install(self, modules: tuple[ModuleType, ...]) -> None:
        """Gives it its own copy of a kernel's files, once."""
        if modules not in self._installed:
            self._installed.add(modules)
            install(self.names, modules)

    def offer(self, *functions: Callable[..., Any]) -> None:
        """Lets the kernel and generated code call these by their names."""
        self.names.update({function.__name__: function for function in functions})

    def _joined_codes(self, first: int, second: int) -> int:
        if (length := self.texts.length(first) + self.texts.length(second)) > limits.COLLECTION_LENGTH:
            self.kernel.check_length(length, 1)
        return self.texts.joined(first, second)

    @property
    def shape(self) -> Shape | None:
        return self._shape

    @shape.setter
    def shape(self, shape: Shape | None) -> None:
        self._shape, self.kernel.map_rows = shape, shape.rows if shape else ()

    @property
    def outline(self) -> Outline:
        return self.code.outline

    @property
    def registers(self) -> memoryview:
        return self.kernel.registers

    @property
    def tick(self) -> int:
        return self.kernel.registers[shared.TICK]

    @property
    def population(self) -> int:
        return sum(self.kernel.roster[kind.number * ROSTER_ROW + shared.COUNT] for kind in self.outline.kinds.values())

    def made_shape(self) -> Shape:
        """With no world yet, this fails as generated code does when it looks for the world's names."""
        if self.shape is None:
            raise NameError(name="width")
        return self.shape

    def call(
        self, function: Callable[Parameters, Result], weight: int, *arguments: Parameters.args, **_: Parameters.kwargs
    ) -> Result:
        """A function of the namespace, on the tier that suits a job of `weight` turns of a loop."""
        result: Result = self.tiers.choose(function.__name__, weight)(*arguments)
        return result

    def show_cells(self) -> None:
        """During a run, a fast path may hold cells or agents in a form of its own. This comes before any look."""
        for put_back in self.cell_holders:
            put_back()

    def stop_noting(self) -> None:
        """Each `suppose` that goes by the journal takes a copy instead. This comes before cells change in bulk."""
        while self.noting:
            self.noting[-1]()
            self.noting.pop()
        self.registers[shared.WATCHING] &= ~shared.FOR_SUPPOSE
        self.registers[shared.JOURNAL_LENGTH] = 0

    # ---- What the compiler has written

    def generated(self, symbol: str) -> Callable[..., Any]:
        function: Callable[..., Any] = self.names[symbol]
        return function

    def read(self, field: Field, holder: int) -> Any:
        return self.names[f"read_{field.symbol}"](holder)

    def write(self, field: Field, holder: int, value: object) -> None:
        self.names[f"write_{field.symbol}"](holder, value)

    def codes(self, type: Type, value: Any) -> tuple[int, ...]:
        """The words that a field holds for this value. A list's are its length, and those that it uses."""
        if type.name == "list":
            return (len(value), *(code for item in value for code in self.codes(type.items[0], item)))
        return tuple(eval(_compiled(f"[{', '.join(encoded(type, 'value'))}]"), self.names, {"value": value}))

    def value_of(self, type: Type, codes: Sequence[int]) -> Any:
        """The other way round. An agent that has not been given is 0."""
        if type.name == "list":
            width = len(word_types(type))
            return [
                self.value_of(type.items[0], codes[at : at + width]) for at in range(1, 1 + codes[0] * width, width)
            ]
        return eval(
            _compiled(decoded(type, (f"codes[{at}]" for at in range(len(codes))))), self.names, {"codes": codes}
        )

    def field_codes(self, field: Field, value: Any) -> tuple[int, ...]:
        """All its words, used or not."""
        room, codes = self.room(field), self.codes(field.type, value)
        if field.is_list:
            self.generated("check_room")(len(value), room, field.name)
        return codes + (0,) * (field.words + room * field.item_words - len(codes))

    def room(self, field: Field) -> int:
        return self.declared[field.key].room if field.is_list and field.key in self.declared else 0

    def set_bounds(self, field: Field, low: int, high: int) -> None:
        self.names.update(zip(field.bound_names, (low, high), strict=True))

    def slot_values(self, number: int) -> memoryview:
        """One stored number of each cell, as a view."""
        slot = self.layout.slots[number]
        values = self.kernel.cell_words if slot.size == 8 else self.names[f"values_{number}"]
        view: memoryview = values[slot.byte // slot.size :: self.layout.size // slot.size]
        return view

    def store(self, number: int, cell: int, stored: int) -> None:
        """Writes one of those as a handler would, so that whatever watches the cells hears of it."""
        for symbol, items in self.layout.lists.items():
            if number in items.places:
                code = self.layout.slots[number].code(stored)
                self.names[f"write_word_{symbol}"](cell, number - items.places.start, code)
                return
        self.names[f"store_{number}"](cell, stored)

    # ---- Code

    def load(self, code: Code) -> None:
        """Takes on a script's code. The agents' records must already have the width that its outline gives."""
        for name in self.tiers.definitions:
            self.names.pop(name, None)
        self.code = code
        self.names.update(outline_constants(code.outline), **code.constants)
        self.set_records(record_layout(code.outline, self.room))
        self.names["__annotations__"].update(code.annotations)
        for module in code.modules:
            exec(module, self.names)
        self.tiers.definitions, self.tiers.spent_by_all_runs = code.definitions, code.spent
        self.tiers.forget()
        self.kernel.forget_ranks()
        self.buffers.grow("roster", len(code.outline.owners) * ROSTER_ROW)
        self.buffers.grow("agents", self.kernel.roster[RECORDS] * self.kernel.RECORD)

    def set_up(self, owners: list[Kind]) -> None:
        """Works out the rule arguments, ranges and cell defaults of these owners."""
        again = {kind.name for kind in owners}
        self.declared_by = {key: names - again for key, names in self.declared_by.items()}
        for kind in owners:
            self._declaring = kind.name
            self.generated(f"setup_{kind.number}")()

    def _field(self, key: str) -> Field:
        return next(field for field in self.outline.fields if field.key == key)

    def set_range(self, key: str, low: int, high: int) -> None:
        field = self._field(key)
        most = MOST_ROOM_IN_A_CELL if field.owner == "cell" else MOST_ROOM
        if field.is_list and not 0 <= high <= most:
            raise Fault("`{}` cannot have room for {} items\nits room is from 0 to {:,}", field.name, high, most)
        if high < low:
            raise Fault("`{}` holds {}..{}, which is no value at all\nput the lower end first", field.name, low, high)
        self._is_repeat = bool(self.declared_by.get(key))
        if not self._is_repeat:
            self.declared[key] = Declared(low, high, room=high * field.is_list)
        elif (self.declared[key].low, self.declared[key].high) != (low, high):
            raise Fault(CLASH, field.name, "two sizes" if field.is_list else "two ranges")
        self.declared_by[key] = self.declared_by.get(key, frozenset()) | {self._declaring}
        self.set_bounds(field, low, high)

    def set_default(self, key: str, value: Any) -> None:
        field, declared = self._field(key), self.declared[key]
        if field.ranged:
            self.kernel.within(value, declared.low, declared.high, field.name)
        codes = self.field_codes(field, value)
        if self._is_repeat and codes != declared.default:
            raise Fault(CLASH, field.name, "two defaults")
        self.declared[key] = replace(declared, default=codes)

    def wanted_layout(self) -> CellLayout:
        numbers, items = [], []
        for field in self.outline.cells.values():
            declared = self.declared[field.key]
            low, high = code_range(field, (declared.low, declared.high))
            numbers += [(low, high, code) for code in declared.default[: field.words]]
            items += [(SMALLEST, LARGEST, code) for code in declared.default[field.words :]]
        return cell_layout(numbers + items, lists_from(len(numbers), self.outline.cells.values(), self.room))

    def set_layout(self, layout: CellLayout) -> None:
        self.set_constants(layout.constants())
        self.layout = layout

    def set_records(self, records: RecordLayout) -> None:
        self.set_constants(records.constants())
        self.records = records

    def set_constants(self, constants: dict[str, object]) -> None:
        if any(self.names.get(name) != value for name, value in constants.items()):
            self.names.update(constants)
            self.tiers.forget()

    def make_room(self) -> None:
        """Gives the lists in records the room that they have been declared with. One that does not fit is emptied."""
        old, new = self.records, record_layout(self.outline, self.room)
        if new == old:
            return
        count = self.kernel.roster[RECORDS]
        before = memoryview(self.kernel.agents[: count * old.size].tobytes()).cast("q")
        self.buffers.define("agents", "q", count * new.size)
        self.set_records(new)
        for record in range(count):
            source, target = before[record * old.size :], self.kernel.agents[record * new.size :]
            fields = self.outline.owners[source[shared.KIND]].fields.values()
            end = FIELDS + sum(field.words for field in fields)
            target[:end] = source[:end]
            for field in (field for field in fields if field.is_list):
                was, now = old.lists[field.symbol].places, new.lists[field.symbol].places
                if (used := source[FIELDS + field.slot] * field.item_words) > len(now):
                    target[FIELDS + field.slot] = used = 0
                target[now.start : now.start + used] = source[was.start : was.start + used]

    # ---- Making

    def discard(self) -> None:
        """Leaves no world. Variables that hold its agents can still read them."""
        if self.shape and "cells" in self.names:
            self.call(self.kernel.remove_everyone, self.population)
        for name in GROUND_BUFFERS:
            self.buffers.drop(name)
        self.shape = self.knowledge = None
        self.skips = ()
        for name in ("width", "height"):
            self.names.pop(name, None)

    def make(self, shape: Shape, set_up: bool = True, first_values: bool = True) -> None:
        """A blank world at tick 0. The caller lays its map."""
        bounded, width, height = self.outline.bounded, shape.width, shape.height
        if bounded and min(width, height) < 1:
            raise Fault("a world cannot be {} by {}\nits width and height are at least 1", width, height)
        if bounded and width * height > limits.WORLD_CELLS:
            title = "{} by {} is more than the limit of {:,} cells\nan unbounded world keeps only the cells it touches"
            raise Fault(title, width, height, limits.WORLD_CELLS)
        self.discard()
        self.kernel.width, self.kernel.height = width, height
        if set_up:
            self.set_up(self.outline.owners)
            self.set_layout(self.wanted_layout())
        self.make_room()
        self.allocate(shape)
        if first_values:
            self.kernel.start_world()

    def allocate(self, shape: Shape) -> None:
        self.shape = shape
        self.kernel.width, self.kernel.height = shape.width, shape.height
        self.define_cells(shape.width * shape.height + 1 if self.outline.bounded else 2 * CHUNK_CELLS)
        self.buffers.define("chunk_places", "q", 16)
        self.buffers.define("directory", "q", 16)
        registers = self.registers
        for place in range(REGISTERS):
            registers[place] = registers[place] if place in shared.LASTING_REGISTERS else 0
        registers[shared.CHUNKS] = 1

    def define_cells(self, count: int) -> None:
        self.buffers.define("cells", "B", count * self.layout.size, cell_words="q", **self.layout.views("values"))
        self.buffers.define("draft_words", "q", 1, draft_bytes="B", **self.layout.views("drafts"))
        self.buffers.define("occupants", "I", count if self.outline.indexed else 1)

    def clear_tick_flags(self) -> None:
        """Clears what an error or Ctrl-C leaves set in the middle of a tick."""
        for place in (shared.TICKING, shared.DEPTH, shared.UPDATING, shared.WATCHING):
            self.registers[place] = 0
        agents, record = self.kernel.agents, self.kernel.RECORD
        if any("move" in kind.events for kind in self.outline.kinds.values()):
            for at in range(FLAGS, self.kernel.roster[RECORDS] * record, record):
                agents[at] &= ~MOVING
