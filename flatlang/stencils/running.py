"""Takes terms that add up many neighbours, and leaves the same sums as differences of running totals.

A plane holds the total of all that is below each cell in its column, so any stretch of a column costs two loads.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial, reduce
from typing import NamedTuple

from flatlang.base.subset import LARGEST
from flatlang.stencils.ground import Ground, Offset, place_in_plane
from flatlang.stencils.sharing import MOST_PLANES, moved, places_of, sums_in
from flatlang.stencils.terms import ON_CELLS, Term, spelled

# Fewer are as quick to add one by one. A load of a total costs as much as this many of a cell.
LEAST_ADDED, CELLS_FOR_A_TOTAL = 100, 3
TOTAL_FORMATS = {16: "H", 32: "I"}


class Totals(NamedTuple):
    """They wrap round, and start from whatever the plane held, which differences do not mind."""

    part: Term  # about `here`
    bits: int

    def adding(self, name: str) -> str:
        total = f"{name}[{place_in_plane((0, 0))}] + {spelled(self.part)}"
        return f"{name}[{place_in_plane((0, 1))}] = ({total}) & {2**self.bits - 1}"


class RunningSums:
    least_added, cells_for_a_total = LEAST_ADDED, CELLS_FOR_A_TOTAL

    def __init__(self, ground: Ground, phase: int) -> None:
        self._ground, self._phase = ground, phase
        self.planes: dict[Totals, str] = {}

    def shortened(self, roots: list[Term]) -> list[Term]:
        sums = {
            whole: added
            for whole, added in sums_in(roots, ()).items()
            # No order of adding may overflow.
            if len(added) >= self.least_added and sum(max(-term.low, term.high) for term in added) <= LARGEST // 2
        }
        places, changed = places_of(self._ground, roots) if sums else {}, dict[Term, Term]()
        replaced = partial(self._ground.terms.replaced, replacements=changed)
        for whole, added in sums.items():
            alike, others = defaultdict[Term, list[Term]](list), []
            for term in added:
                if at := places.get(term):
                    alike[moved(self._ground, term, at, (0, 0))].append(term)
                else:
                    others.append(replaced(term) if changed else term)
            for part, uses in alike.items():
                found = self._sum(part, Counter(places[use] for use in uses))
                others += [found] if found else uses
            if len(others) < len(added):
                changed[whole] = reduce(partial(self._ground.terms.binary, "+"), others)
        return list(map(replaced, roots))

    def _sum(self, part: Term, times: Counter[Offset]) -> Term | None:
        weights = Counter({(x, y + 1): count for (x, y), count in times.items()})
        weights.subtract(times)
        low, high = part.low * times.total(), part.high * times.total()
        totals = Totals(part, next((bits for bits in TOTAL_FORMATS if high - low < 2**bits), 0))
        ends = [(offset, weight) for offset, weight in weights.items() if weight]
        is_room = totals in self.planes or len(self.planes) < MOST_PLANES
        if not (totals.bits and is_room and self.cells_for_a_total * len(ends) < times.total()):
            return None
        name = self.planes.setdefault(totals, f"totals_{self._phase}_{len(self.planes)}")
        total = _added([f"{weight} * {name}[{place_in_plane(offset)}]" for offset, weight in ends])
        python = f"({total} - {low} & {2**totals.bits - 1}) + {low}"
        return self._ground.terms.code(python, int, ends=(low, high), depends=ON_CELLS)


def _added(parts: list[str]) -> str:
    """By halves, so that the expression is shallow."""
    half = len(parts) // 2
    return f"({_added(parts[:half])} + {_added(parts[half:])})" if half else parts[0]
