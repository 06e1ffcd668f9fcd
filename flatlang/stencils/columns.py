"""Takes terms that add up neighbours, and leaves the same sums over columns that are added up once for a whole row.

The cells on either side of a column both need its sum, and vector loads that are out of line are slow.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial, reduce
from typing import NamedTuple

from flatlang.stencils.ground import Offset, place_in_plane
from flatlang.stencils.sharing import sums_in
from flatlang.stencils.terms import ON_CELLS, Term, Terms

# A shorter column is as quick to add up afresh.
LEAST_HEIGHT = 3
MOST_COLUMNS = 8
# Counts up to this can be added in any order with no overflow.
LARGEST_COUNT = 2**31


class ColumnLoad(NamedTuple):
    python: str  # with a `{}` for the place in a plane
    offset: Offset


def place_in_column(across: int) -> str:
    return f"own + PLANE_MARGIN + along + {across}"


class Columns:
    def __init__(self, terms: Terms, loads: dict[Term, ColumnLoad], form: int) -> None:
        self._terms, self._loads, self._form = terms, loads, form
        self.made: dict[str, tuple[str, Term]] = {}  # by the Python of what it holds: a column's name, and one use

    def shared_in(self, roots: list[Term]) -> list[Term]:
        sums = {term: self._regrouped(term, added) for term, added in sums_in(roots, self._loads).items()}
        changed = {old: new for old, new in sums.items() if new is not old}
        return [self._terms.replaced(root, changed) for root in roots]

    def _regrouped(self, whole: Term, added: list[Term]) -> Term:
        if not all(term.low >= 0 and term.high <= LARGEST_COUNT for term in added):
            return whole
        columns: dict[int, list[Term]] = defaultdict(list)
        for term in filter(self._loads.__contains__, added):
            columns[self._loads[term].offset[0]].append(term)
        spelling = {across: self._python(column) for across, column in columns.items() if len(column) >= LEAST_HEIGHT}
        alike, left, shared = Counter(spelling.values()), Counter(added), []
        for across, python in spelling.items():
            if python in self.made or (alike[python] > 1 and len(self.made) < MOST_COLUMNS):
                shared.append(self._use(python, across, columns[across]))
                left.subtract(columns[across])
        return reduce(partial(self._terms.binary, "+"), [*shared, *left.elements()]) if shared else whole

    def _python(self, column: list[Term]) -> str:
        loads = [self._loads[term] for term in column]
        added = " + ".join(sorted(f"({python.format(place_in_plane((0, up)))})" for python, (_, up) in loads))
        return f"{self._sign(column)}({added})"

    def _sign(self, column: list[Term]) -> str:
        """The sum of what is kept negated is kept so too."""
        return "-" if all(self._loads[term].python.startswith("-") for term in column) else ""

    def _use(self, python: str, across: int, column: list[Term]) -> Term:
        name = self.made[python][0] if python in self.made else f"column_{self._form}_{len(self.made)}"
        ends = (sum(term.low for term in column), sum(term.high for term in column))
        reading = f"{self._sign(column)}{name}[{place_in_column(across)}]"
        use = self._terms.code(reading, int, ends=ends, depends=ON_CELLS)
        self.made[python] = (name, use)
        return use
