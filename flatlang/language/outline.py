"""What the checker and the engine both know: fields, agent kinds and the outline of a world."""

from __future__ import annotations

from dataclasses import dataclass, field

from flatlang.base.diagnostics import Span
from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.language.types import Type
from flatlang.language.values import family_of, word_types

# A map's row is a text with a character for each cell, or the items of a table.
MapItem = int | float | bool | str
MapRow = str | tuple[MapItem, ...]
GivenMap = str | list[str] | list[list[MapItem]]

# The owner of what the `world` block declares. A reserved word, so no agent kind has this name.
WORLD = "world"


@dataclass(eq=False)
class Field:
    """A `cell`, `var` or `hidden` field. Its bounds and default are known once the world is made."""

    name: str
    owner: str  # "cell", WORLD or an agent kind
    type: Type
    span: Span
    ranged: bool = False
    hidden: bool = False
    slot: int = 0  # its place among its owner's fields; a point or a tuple takes several
    glyphs: tuple[str, ...] = ()  # for each enum value, all that stand for it; the first is drawn
    colors: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.owner}.{self.name}"

    @property
    def symbol(self) -> str:
        """Generated code has `read_SYMBOL(holder)` and `write_SYMBOL(holder, value)`."""
        return self.key.encode().hex()

    @property
    def bound_names(self) -> tuple[str, str]:
        """Where a world's namespace keeps the ends of its range."""
        return f"low_{self.symbol}", f"high_{self.symbol}"

    @property
    def words(self) -> int:
        """A list's one word is its length. Its items come after all the slots, since its room is not yet known."""
        return 1 if self.is_list else len(word_types(self.type))

    @property
    def is_list(self) -> bool:
        return self.type.name == "list"

    @property
    def item_words(self) -> int:
        return len(word_types(self.type))

    def words_up_to(self, length: int) -> int:
        """How many hold its value, if it is no longer a list than this."""
        return 1 + length * self.item_words if self.is_list else self.words


def item_text(item: MapItem) -> str:
    return str(item).lower() if isinstance(item, bool) else str(item)


def code_range(field: Field, declared: tuple[int, int]) -> tuple[int, int]:
    if field.ranged or field.is_list:
        return declared
    count = len(field.type.values) or family_of(field.type).code_count
    return (0, count - 1) if count else (SMALLEST, LARGEST)


@dataclass(eq=False)
class Kind:
    """An agent kind, or the world, with the fields of the rules it follows."""

    name: str
    number: int
    span: Span
    glyphs: str = ""
    order: str = "spawn"  # or "reading", or "random"
    stage: int = 0  # the kinds of a lower one go first, as the world's `order` says
    rules: list[str] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)  # for the world, its handled glyphs
    events: set[str] = field(default_factory=set)  # all but `draw`, which has no say in what happens
    is_drawn: bool = False

    @property
    def is_active(self) -> bool:
        return not self.events.isdisjoint(["step", "settle"])


@dataclass
class Outline:
    """All that the engine must know of a script's declarations."""

    world: Kind
    kinds: dict[str, Kind] = field(default_factory=dict)
    cells: dict[str, Field] = field(default_factory=dict)
    bounded: bool = True
    wrap_x: bool = False  # whether the east and west edges are joined
    wrap_y: bool = False
    hex: bool = False
    indexed: bool = False  # whether any code asks who is on a cell
    keeps_count: bool = False  # whether writes keep the count of marked cells, for handlers, conditions and loops
    watched: bool = False  # whether any code compares states
    hiding: bool = False  # whether a plan may come to depend on what has been seen of hidden fields
    phases: int = 0  # of `on cell`
    updates_at_random: bool = False  # whether `on cell` draws random numbers
    updates_by_place: bool = False  # whether it may tell one place from another
    cell_sight: int = 1  # how far from `here` it may look
    numbered: bool = False  # whether a tick may go by agents' numbers

    @property
    def cylinder(self) -> str:
        """The world's option, if it wraps one way only."""
        return "" if self.wrap_x == self.wrap_y else "wrap x" if self.wrap_x else "wrap y"

    @property
    def wraps(self) -> tuple[bool, bool]:
        return self.wrap_x, self.wrap_y

    @property
    def options(self) -> str:
        """As they end the `world` line."""
        return f", {self.cylinder or 'wrap'}" * any(self.wraps) + ", hex" * self.hex

    @property
    def owners(self) -> list[Kind]:
        return [self.world, *self.kinds.values()]

    @property
    def fields(self) -> list[Field]:
        return [*self.cells.values(), *(field for kind in self.owners for field in kind.fields.values())]
