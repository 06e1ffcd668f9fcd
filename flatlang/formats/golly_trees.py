"""Takes a world's own `on cell`, and leaves it as a rule file of Golly's, by tracing it as a stencil does."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from math import prod

from flatlang.base.colors import rgb
from flatlang.base.subset import LAST_STATE, Fault
from flatlang.engine.ships import uses_cells_on_tick
from flatlang.engine.world import World
from flatlang.formats.golly_maps import family_member
from flatlang.golly.trees import MOORE, VON_NEUMANN, RuleTree, grown_tree
from flatlang.language.outline import Outline
from flatlang.language.types import Point
from flatlang.stencils.ground import Ground
from flatlang.stencils.terms import Term, in_order
from flatlang.stencils.tracing import Tracer
from flatlang.stencils.values import Refusal

HEADING = "@RULE {}\n\nWritten by flatlang.\n\n"
NO_RULE = (
    "Golly has no rule for this world, because {}\nits rules go by a cell and the eight around it, and nothing else"
)


def state_codes(world: World) -> list[tuple[int, ...]]:
    """For each of Golly's states, the numbers that such a cell holds. State 0 has every default."""
    slots = world.layout.slots
    if prod(slot.high - slot.low + 1 for slot in slots) > LAST_STATE + 1:
        title = "Golly has {} states, and these cells can be in more\ngive each cell field a range, as in `0..9`"
        raise Fault(title, LAST_STATE + 1)
    codes = [sorted(range(slot.low, slot.high + 1), key=(slot.mask + slot.low).__ne__) for slot in slots]
    return [each[::-1] for each in product(*reversed(codes))]


def rule_file_of(world: World, name: str) -> str:
    if "rule_table" in world.outline.world.rules and isinstance(table := family_member(world, "table"), str):
        return HEADING.format(name) + table.rstrip() + "\n"
    outline, codes = world.outline, state_codes(world)
    if outline.phases != 1:
        raise Fault(NO_RULE, "its `on cell` has a `then`" if outline.phases else "it has no `on cell`")
    if world.population or uses_cells_on_tick(world):
        raise Fault(NO_RULE, "it has agents" if world.population else "its `on tick` uses cells")
    try:
        inner = _TracedRule(world, replace(outline, bounded=False, wrap_x=False, wrap_y=False), codes)
        tree = inner.tree()
        if outline.bounded and not all(outline.wraps):
            _check_edges(world, inner, _TracedRule(world, outline, codes))
    except Refusal as refusal:
        raise Fault(NO_RULE, f"its `on cell` {refusal}") from None
    # The first node is the one that is reached by state 0 all the way.
    if tree.nodes[0][1]:
        raise Fault(NO_RULE, "its `on cell` changes empty space")
    colors = next(iter(outline.cells.values())).colors
    lines = [
        f"{n} {' '.join(map(str, rgb(colors[each[0]])))}\n"
        for n, each in enumerate(codes)
        if colors and colors[each[0]]
    ]
    return f"{HEADING.format(name)}@TREE\n\n{tree.text()}" + "\n@COLORS\n\n" * bool(lines) + "".join(lines)


def _check_edges(world: World, inner: _TracedRule, whole: _TracedRule) -> None:
    """Golly counts what lies beyond an edge as state 0, where `around` and `sides` leave it out."""
    shape, (wrap_x, wrap_y) = world.made_shape(), world.outline.wraps
    for x, y in product(*({0, side // 2, side - 1} for side in (shape.width, shape.height))):
        is_inside = ((wrap_x or 0 <= x + a < shape.width) and (wrap_y or 0 <= y + b < shape.height) for a, b in MOORE)
        outside = tuple(step for step, inside in zip(MOORE, is_inside, strict=True) if not inside)
        if outside and whole.tree(outside, (x, y)) != inner.tree(outside):
            raise Refusal("treats the world's edge otherwise than it does empty cells")


class _TracedRule:
    def __init__(self, world: World, outline: Outline, codes: list[tuple[int, ...]]) -> None:
        self._ground = ground = Ground(outline, world.names, ())
        self._codes = codes
        new = Tracer(ground).trace(world.code.functions["on_cell"], 0)
        self._new = tuple(new[slot] for _, slot in ground.slots())
        steps = {ground.reads[term] for term in in_order(self._new) if term in ground.reads}
        if not steps <= set(MOORE):
            raise Refusal("looks more than one cell away")
        self._asked = VON_NEUMANN if steps <= set(VON_NEUMANN) else MOORE

    def tree(self, empty: tuple[Point, ...] = (), place: Point | None = None) -> RuleTree:
        """A case is what is left of the terms for the cell's new numbers, once some neighbours are known."""
        ground, terms, codes = self._ground, self._ground.terms, self._codes

        def split(case: tuple[Term, ...], depth: int) -> list[tuple[Term, ...]]:
            step = self._asked[depth]
            reads = [ground.code_at(field, slot, step) for field, slot in ground.slots()]
            choices = [codes[0]] * len(codes) if step in empty else codes
            return [known(case, dict(zip(reads, each, strict=True))) for each in choices]

        def known(case: tuple[Term, ...], values: dict[Term, int]) -> tuple[Term, ...]:
            constants = {term: terms.constant(value) for term, value in values.items() if not term.is_constant}
            return tuple(terms.replaced(term, constants) for term in case)

        def outcome(case: tuple[Term, ...]) -> int:
            if not all(term.is_constant for term in case):
                raise Refusal("goes by chance, by place, by `tick`, by a `var` or by agents")
            return codes.index(tuple(term.detail for term in case))

        start = known(self._new, dict(zip(ground.here, place, strict=True)) if place else {})
        return grown_tree(len(codes), len(self._asked), start, split, outcome)
