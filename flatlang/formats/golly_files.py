"""Takes a world and leaves it as a Golly pattern, in which state n is the first cell field's value number n."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.engine import views
from flatlang.engine.maps import SPACE, first_field
from flatlang.engine.skips import tree_of_world
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.formats.golly_maps import edges_suffix, family_member, followed_rule
from flatlang.golly.pattern import Pattern
from flatlang.golly.rle import plaintext, sparse_rle_text
from flatlang.language.outline import Field
from flatlang.pictures.plain import check_spelled_size

if TYPE_CHECKING:
    from flatlang.engine.trees import Tree
    from flatlang.engine.views import Array

# Memory that sorting and spelling take at their peak.
BYTES_FOR_A_CELL = 120


def rle_of(world: World, table: str = "") -> str:
    """`table` is the name under which the world's own rule has been written, if it has."""
    box, generation = _box(world), _odd_generation(world)
    header = f"#CXRLE Pos={-(box.width // 2)},{-(box.height // 2)} Gen={generation}\n" * bool(generation)
    return header + sparse_rle_text(box.blocks(1), *_cells(world, box, table), golly_rule(world, table))


def macrocell_of(world: World, table: str = "") -> str:
    from flatlang.formats.quadtrees import tree_text
    from flatlang.golly.macrocell import macrocell_text
    from flatlang.golly.rules import family_of

    rule = golly_rule(world, table)
    family = family_of(rule.partition(":")[0]) if rule else ""
    if family == "larger_than_life" or _odd_generation(world) or (family == "life_with_b0" and _alternates(world)):
        raise Fault("Golly cannot run a macrocell file under the rule `{}`\nwrite a .rle", rule)
    is_binary = family not in ("life_generations", "rule_table")
    if world.skips and (tree := tree_of_world(world)) and (states := _leaf_states(world, tree, table)) is not None:
        return tree_text(tree, states, rule, is_binary and states.max() <= 1)
    box = _box(world)
    rows, columns, states = _cells(world, box, table)
    has_two_states = is_binary and states.max(initial=0) <= 1
    cells = (columns - box.width // 2)[states != 0], (rows - box.height // 2)[states != 0], states[states != 0]
    return macrocell_text(cells, rule, has_two_states)


def _leaf_states(world: World, tree: Tree, table: str) -> Array | None:
    """There are none if a blank cell's state is not 0, or if every cell's is."""
    from flatlang.formats.golly_trees import state_codes

    slots, field = world.layout.slots, _state_field(world)
    if table:
        states = numpy.zeros(tree.leaves.shape[:3], numpy.uint8)
        for state, codes in enumerate(state_codes(world)):
            is_same = [tree.stored(slot) == slot.stored(code) for slot, code in zip(slots, codes, strict=True)]
            states[numpy.logical_and.reduce(is_same)] = state
    elif field:
        states = _states(world, field, views.decoded(world, field, 0, tree.stored(slots[field.slot])))
    else:
        return None
    return states if not states[0].any() and tree.totals(states.max(axis=(1, 2)) != 0, 0)[-1][-1] else None


def pattern_of_world(world: World) -> Pattern:
    """Its cells where they are, its edges, and no rule."""
    from flatlang.golly.reading import read_pattern

    box, shape = _box(world), world.made_shape()
    pattern = read_pattern(sparse_rle_text(box.blocks(1), *_cells(world, box)))
    pattern.corner = None if world.outline.bounded else (box.left, -box.top)
    pattern.rule = edges_suffix(world, shape.width, shape.height)
    return pattern


def _box(world: World) -> Box:
    box = views.bounding_box(world, with_agents=False)
    if max(box.width, box.height) > limits.PATTERN_SIDE:
        raise Fault("{:,} by {:,} is more than the limit of {:,} cells a side", *box[2:], limits.PATTERN_SIDE)
    return box


def _alternates(world: World) -> bool:
    outcomes = family_member(world, "outcomes")
    return not isinstance(outcomes, list) or not outcomes[-1]


def _odd_generation(world: World) -> int:
    """Golly tells by the generation whether a background that alternates is alive. This is 0 if it is not."""
    field = world.outline.world.fields.get("is_inverted")
    return world.tick | 1 if field and followed_rule(world) and world.read(field, 0) and _alternates(world) else 0


def plaintext_of(world: World) -> str:
    box = views.bounding_box(world, with_agents=False)
    check_spelled_size(box.width, box.height)
    rows, columns, states = _cells(world, box)
    grid = numpy.zeros(box.blocks(1), states.dtype)
    grid[rows, columns] = states
    return plaintext(grid)


def golly_rule(world: World, table: str = "") -> str:
    """That of a world that follows a standard rule and no other, and otherwise none."""
    handlers = sum(function.event == "cell" for function in world.code.functions.values())
    shape, rule = world.made_shape(), table or followed_rule(world) * (handlers == 1)
    # Golly keeps such cells as they differ from the background. That is the same only on a torus, at every other tick.
    is_alike = all(world.outline.wraps) and not rule.endswith("6H" if world.outline.hex else "8")
    if "life" in world.outline.world.rules and rule.startswith("B0") and not is_alike:
        raise Fault(
            "Golly would not carry on as `life` does under `{}`\nfollow `life_with_b0`, or write a .cells", rule
        )
    if rule and world.outline.cylinder:
        raise Fault(
            "Golly has no cylinder with ends, so it would not carry on as this world does\nwrite a .cells or a .txt"
        )
    return rule and rule + edges_suffix(world, shape.width, shape.height)


def _numbered_cells(world: World, box: Box) -> tuple[Array, Array, Array]:
    """With all their fields, as the world's own rule numbers them."""
    from flatlang.formats.golly_trees import state_codes

    codes, places, states = state_codes(world), [numpy.zeros(0, numpy.int64)], [numpy.zeros(0, numpy.int64)]
    for field in world.outline.cells.values():
        for word in range(field.words):
            # The first state that has a number has defaults in its other fields, and states add up.
            firsts = {each[field.slot + word]: state for state, each in reversed([*enumerate(codes)])}
            adds = numpy.array([firsts[code] for code in sorted(firsts)])
            for patch in views.patches(world, field, box, word=word):
                places.append(patch.rows * box.width + patch.columns)
                states.append(adds[patch.values.astype(numpy.int64) - min(firsts)])
                _check_count(world, sum(map(len, places)))
    distinct, which = numpy.unique(numpy.concatenate(places), return_inverse=True)
    totals = numpy.bincount(which, numpy.concatenate(states)).astype(numpy.int64)
    return distinct // box.width, distinct % box.width, totals


def _cells(world: World, box: Box, table: str = "") -> tuple[Array, Array, Array]:
    """The row, column and state of each cell that must be written, in reading order."""
    if table:
        return _numbered_cells(world, box)
    nothing = numpy.zeros(0, numpy.int64)
    field = _state_field(world)
    if field is None:
        return nothing, nothing, nothing
    if _states(world, field, numpy.array([views.default_of(world, field)]))[0]:
        # A map pads a short row with the default, so cells of state 0 are written out too.
        _check_count(world, box.width * box.height)
        rows, columns = numpy.indices(box.blocks(1)).reshape(2, -1)
        return rows, columns, _states(world, field, views.window(world, field, box).ravel())
    found = [(nothing, nothing, nothing)]
    for patch in views.patches(world, field, box):
        found.append((patch.rows, patch.columns, _states(world, field, patch.values)))
        _check_count(world, sum(len(rows) for rows, _, _ in found))
    rows, columns, states = map(numpy.concatenate, zip(*found, strict=True))
    order = numpy.lexsort((columns, rows))
    return rows[order], columns[order], states[order]


def _state_field(world: World) -> Field | None:
    fields = world.outline.cells
    return fields.get("live", fields.get("state")) if followed_rule(world) else first_field(world.outline)


def _check_count(world: World, count: int) -> None:
    if count > limits.PATTERN_CELLS:
        title = "the pattern would have more than the limit of {:,} cells\nwrite a .png, which zooms out"
        raise Fault(title, limits.PATTERN_CELLS)
    world.budget.reserve(count * BYTES_FOR_A_CELL)


def _states(world: World, field: Field, values: Array) -> Array:
    if field.type.name in ("real", "point", "agent", "tuple"):
        title = "a pattern holds numbered states, and the first cell field, `{}`, is of type {}"
        raise Fault(title + "\nput a bool, an enum or a range first, or write a .png", field.name, field.type)
    if field.type.name == "text":
        return values ^ SPACE
    return values.astype(numpy.int64) - (world.declared[field.key].low if field.ranged else 0)
