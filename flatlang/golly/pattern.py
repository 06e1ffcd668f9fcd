"""What a pattern file holds, whatever its format. Places are Golly's: x goes right, and y goes down."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from flatlang.base import limits
from flatlang.base.subset import FIRST_STATE, Fault

if TYPE_CHECKING:
    from numpy.typing import NDArray

    # The x, y and state of each cell whose state is not 0.
    Cells = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

DEAD, LIVE = chr(FIRST_STATE), chr(FIRST_STATE + 1)
# Cells side by side, as a map spells them, after the x and y of the first.
Stretch = tuple[int, int, str]

TOO_WIDE = f"it reaches further than the limit of {limits.PATTERN_SIDE:,} cells"
TOO_MANY = f"it has more than the limit of {limits.PATTERN_CELLS:,} cells"
AS_A_SCRIPT = "\nthat is too large for a map; `place_pattern` and `flatlang run FILE` keep only its live cells"


def fault_at(text: str, at: int, problem: str, *values: object) -> Fault:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return Fault("line {}, column {} of the pattern: " + problem, line, column, *values)


def number(digits: str) -> int:
    # Twenty digits are past every limit, and Python refuses to read thousands.
    digits = "".join(digits.split())
    return int(digits.lstrip("+-0")[:20] or 0) * (-1 if digits.startswith("-") else 1)


@dataclass
class Pattern:
    stretches: list[Stretch] = field(default_factory=list)  # in reading order, from (0, 0) on
    size: tuple[int, int] = (0, 0)  # as the header gives it
    corner: tuple[int, int] | None = None  # where (0, 0) of the stretches goes, if the file says
    rule: str = ""  # with its edges
    generation: int = 0
    text: str = ""  # of its cells alone, if the file has them as RLE or as nodes

    @property
    def population(self) -> int:
        return sum(len(states) - states.count(DEAD) for _, _, states in self.stretches)

    def rows(self) -> list[str]:
        """As a map, top first. A short row ends in cells of state 0."""
        ends = {y: x + len(states) for x, y, states in self.stretches}
        width, height = max(ends.values(), default=0), max(ends, default=-1) + 1
        # A header that is too small for the cells is wrong, and says nothing.
        if all(self.size) and width <= self.size[0] and height <= self.size[1]:
            width, height = self.size
            ends[0] = width
        if width * height > limits.WORLD_CELLS:
            raise Fault("the pattern's box is larger than the limit of {:,} cells" + AS_A_SCRIPT, limits.WORLD_CELLS)
        if max(height, sum(ends.values())) > limits.COLLECTION_LENGTH:
            title = "the pattern's rows are longer than the limit of {:,} cells"
            raise Fault(title + AS_A_SCRIPT, limits.COLLECTION_LENGTH)
        rows = [""] * height
        for x, y, states in self.stretches:
            rows[y] = rows[y].ljust(x, DEAD) + states
        return [rows[0].ljust(ends.get(0, 0), DEAD), *rows[1:]] if rows else []

    def cells(self) -> Cells:
        """From its corner, in reading order."""
        import numpy

        xs, ys = numpy.array([each[:2] for each in self.stretches], numpy.int64).reshape(-1, 2).T
        starts = numpy.cumsum([0, *(len(each[2]) for each in self.stretches)])
        # A state is the low byte of its character.
        states = numpy.frombuffer("".join(each[2] for each in self.stretches).encode("utf-16-le"), numpy.uint8)[::2]
        live = numpy.flatnonzero(states)
        which = numpy.searchsorted(starts, live, side="right") - 1
        return xs[which] + live - starts[which], ys[which], states[live]

    def origin(self, is_bounded: bool) -> tuple[int, int]:
        """Golly puts a pattern that names no place in the middle of a bounded grid."""
        return self.corner or (-(self.size[0] // 2) * is_bounded, -(self.size[1] // 2) * is_bounded)


def pattern_of(places: list[Stretch], rule: str) -> Pattern:
    """Of live cells that are given in any order, one to a stretch."""
    left, top = (min((int(each[axis]) for each in places), default=0) for axis in (0, 1))
    ordered = sorted({(y - top, x - left): state for x, y, state in places}.items())
    if any(max(abs(x), abs(y)) > limits.PATTERN_SIDE for x, y, _ in places):
        raise Fault("the pattern is too large: " + TOO_WIDE)
    return Pattern([(x, y, state) for (y, x), state in ordered], corner=(left, top), rule=rule)
