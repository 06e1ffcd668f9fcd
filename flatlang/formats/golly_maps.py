"""Takes the patterns that a script reads, and lays them on its world, unless that has another rule or other edges."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from flatlang.base import limits
from flatlang.base.diagnostics import printable
from flatlang.base.subset import FIRST_STATE, Fault
from flatlang.builtins.patterns import PatternReading
from flatlang.engine.maps import first_field, stored_values
from flatlang.engine.skips import Skips
from flatlang.engine.world import World
from flatlang.kernel.shared import CHUNK_MASK, CHUNK_SHIFT, CHUNK_SIDE, CHUNKS
from flatlang.language.outline import GivenMap

if TYPE_CHECKING:
    from flatlang.engine.views import Array
    from flatlang.golly.macrocell import Macrocell
    from flatlang.golly.pattern import Pattern

# A macrocell pattern of fewer levels is laid out.
SHALLOWEST_TREE = 10
# Memory that unfolding a pattern takes at its peak.
BYTES_FOR_A_CELL = 80
# The standard rules whose `spec` is a rule as Golly names it.
FAMILIES = ("life", "life_like", "life_with_b0", "life_generations", "larger_than_life", "wolfram", "rule_table")
WHICH_IS_MEANT = (
    "\nto run it as it says, write `flatlang run FILE`, or see `flatlang convert FILE`; "
    'to keep the world\'s, write `read_pattern("")` or `pattern(text, "")`'
)


def family_member(world: World, name: str) -> object:
    """An argument or a constant of the world's standard rule, if it has that."""
    is_followed = not set(FAMILIES).isdisjoint(world.outline.world.rules)
    found = (value for symbol, value in world.names.items() if re.fullmatch(rf"r0_\d+_{name}", symbol))
    return next(found, None) if is_followed else None


def followed_rule(world: World) -> str:
    """As Golly names it, if the world follows a standard one."""
    rules = world.outline.world.rules
    if "life" not in rules:
        return spec if isinstance(spec := family_member(world, "spec"), str) else ""
    born, survives = (family_member(world, name) for name in ("born", "survives"))
    if not (isinstance(born, list) and isinstance(survives, list)):
        return ""
    born, survives = ("".join(map(str, sorted(set(counts)))) for counts in (born, survives))
    return f"B{born}/S{survives}{'H' * world.outline.hex}"


def edges_suffix(world: World, width: int, height: int) -> str:
    """Golly has no cylinder with ends, so that gets the letter of a torus."""
    return f":{'T' if any(world.outline.wraps) else 'P'}{width},{height}" if world.outline.bounded else ""


class Patterns(PatternReading):
    def __init__(self, world: World, skips: Skips, rest_of_input: Callable[[], str | bytes]) -> None:
        self._world, self._skips, self._rest_of_input = world, skips, rest_of_input
        # A map is a plain list, which may be copied on its way to the world, so it is known by its contents.
        self._headers: dict[int, str] = {}

    def _make_room(self, pattern: Pattern, text: str) -> None:
        """A few lines can stand for many millions of cells. Past the limit, the pattern itself refuses."""
        if len(text) < (population := pattern.population) <= limits.COLLECTION_LENGTH:
            self._world.budget.reserve(population * BYTES_FOR_A_CELL)

    def pattern_rows(self, text: str, rule: str | None = None) -> list[str]:
        from flatlang.golly.reading import read_pattern

        self._make_room(pattern := read_pattern(text), text)
        rows = pattern.rows()
        self._headers[hash(tuple(rows))] = pattern.rule if rule is None else rule
        return rows

    def read_pattern(self, rule: str | None = None) -> list[str]:
        from flatlang.golly.reading import text_of

        rest = self._rest_of_input()
        return self.pattern_rows(text_of(rest) if isinstance(rest, bytes) else rest, rule)

    def check_map(self, map: GivenMap) -> None:
        if self._headers and isinstance(map, list) and all(isinstance(row, str) for row in map):
            self._check(self._headers.get(hash(tuple(map)), ""))

    def _check(self, header: str) -> None:
        from flatlang.golly.rules import split_rule, usual_spelling

        world, shape = self._world, self._world.made_shape()
        rule, edges = split_rule(header)
        followed, own_edges = followed_rule(world), edges_suffix(world, shape.width, shape.height)
        if world.outline.cylinder:
            own_edges = ", " + world.outline.cylinder
        if rule and followed and usual_spelling(rule) != usual_spelling(followed):
            title = "the pattern is for the rule `{}`, and the world follows `{}`"
            raise Fault(title + WHICH_IS_MEANT, printable(header), followed + own_edges)
        if edges and re.sub(r"^(.)([0-9]+)$", r"\1\2,\2", edges.upper()) not in (own_edges[1:], "P0,0", "T0,0"):
            title = "the pattern is for the edges `:{}`, and the world {}"
            has = f"has `{own_edges.lstrip(', ')}`" if own_edges else "is unbounded"
            raise Fault(title + WHICH_IS_MEANT, printable(edges), has)

    def place_pattern(self, text: str, rule: str | None = None) -> None:
        import numpy

        from flatlang.golly.macrocell import Macrocell
        from flatlang.golly.reading import read_pattern

        world, shape, pattern = self._world, self._world.made_shape(), read_pattern(text)
        self._check(pattern.rule if rule is None else rule)
        world.stop_noting()
        is_blank = not (world.outline.bounded or world.skips) and world.registers[CHUNKS] == 1
        if isinstance(pattern, Macrocell) and is_blank and pattern.depth >= SHALLOWEST_TREE:
            self._place_tree(pattern)
            return
        self._make_room(pattern, text)
        (xs, ys, states), (left, top) = pattern.cells(), pattern.origin(world.outline.bounded)
        xs, ys = xs + left, -top - ys
        if not len(states):
            return
        slot, table = self._stored_states(numpy.flatnonzero(numpy.bincount(states)).tolist())
        if world.outline.bounded:
            xs, ys = xs + shape.width // 2, ys + (shape.height - 1) // 2
            if min(xs.min(), ys.min()) < 0 or xs.max() >= shape.width or ys.max() >= shape.height:
                raise Fault("the pattern has cells outside its world of {} by {}", shape.width, shape.height)
            cells = ys * shape.width + xs
        else:
            across, up = xs >> CHUNK_SHIFT, ys >> CHUNK_SHIFT
            keys = (across << 32) + up
            # Most cells are in the chunk of the one before.
            firsts = numpy.flatnonzero(numpy.diff(keys, prepend=keys[0] - 1))
            _, some, which = numpy.unique(keys[firsts], return_index=True, return_inverse=True)
            starts = []
            for x, y in zip(across[firsts[some]].tolist(), up[firsts[some]].tolist(), strict=True):
                starts.append(world.kernel.cell_to_write((x << CHUNK_SHIFT, y << CHUNK_SHIFT)))
                world.watchdog.poll()
            cells = numpy.array(starts)[which].repeat(numpy.diff(firsts, append=len(keys)))
            cells += (ys & CHUNK_MASK) * CHUNK_SIDE + (xs & CHUNK_MASK)
        numpy.asarray(world.slot_values(slot))[cells] = table[states]

    def _place_tree(self, pattern: Macrocell) -> None:
        import numpy

        from flatlang.formats.quadtrees import tree_of

        if pattern.population:
            (number, table), layout = self._stored_states(pattern.states()), self._world.layout
            slot, cells = layout.slots[number], numpy.zeros((len(table), layout.size), numpy.uint8)
            cells[:, slot.byte : slot.byte + slot.size] = table[:, None].view(numpy.uint8)
            self._skips.adopt_tree(tree_of(pattern, cells))

    def _stored_states(self, used: list[int]) -> tuple[int, Array]:
        """The slot that holds states, and what it holds for each up to the last of these."""
        import numpy

        world, field = self._world, first_field(self._world.outline)
        stored = stored_values(world, {chr(FIRST_STATE + state) for state in used})
        if (missing := [state for state in used if chr(FIRST_STATE + state) not in stored]) or not field:
            hint = "follow a rule with more states, or give the first cell field more values"
            raise Fault("the pattern has state {}, and the world's cells have no such value\n" + hint, missing[0])
        table = [stored.get(chr(FIRST_STATE + state), 0) for state in range(used[-1] + 1)]
        return field.slot, numpy.array(table, world.layout.slots[field.slot].format)
