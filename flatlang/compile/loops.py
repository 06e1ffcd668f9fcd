"""Takes a `for` over places, agents or keys, and leaves a loop that makes no list, if there is one."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from flatlang.analysis import effects
from flatlang.base.subset import LARGEST
from flatlang.compile.inlining import filled
from flatlang.language import ir
from flatlang.language.primitives import Changes
from flatlang.language.types import TEXT

NEIGHBOURS = """
centre = A
for rank in range({count}):
    ITEM = beside(centre, {way}(rank))
    if inside(ITEM):
        BODY
"""
# One loop for rows and columns, so that `break` leaves both.
AREA = """
area = {area}(A, B)
y = above_area(area)
x = last = 0
while True:
    x += 1
    if x > last:
        y, x, last = row_below(area, y)
        if x > last:
            break
    if x & POLL_MASK == POLL_MASK:
        poll_turns(POLL_MASK)
    if is_given(area, x, y):
        ITEM = wrapped((x, y))
        BODY
"""
RAY = """
centre = A
way = B
place, last = ray_start(centre, way, {most})
for rank in range(last):
    poll()
    ITEM = place = beside(place, way)
    if place == wrapped(centre):
        break
    BODY
"""
CELLS = """
for rank in range(cell_total()):
    poll()
    ITEM = place_in_reading_order(rank)
    if {test}:
        BODY
"""
# The loops of one turn are for `break` and `continue`, and so that the list is given back there and then.
OCCUPANTS = """
place = B
x = lone_at(A, place)
if x > 0:
    for rank in range(1):
        ITEM = x
        BODY
elif x < 0:
    for rank in range(1):
        for ITEM in agents_at(A, place):
            BODY
"""
KIND = """
x = oldest_of(A)
while x != 0:
    poll()
    ITEM = handed_out(x)
    x = younger_than(x)
    BODY
"""
KEYS = """
for ITEM in A:
    poll()
    BODY
"""
# For a loop that returns in its first turn, as that of `first` does.
FIRST_ITEM = {
    "agents_of": KIND,
    "agents_at": "if is_any_at(A, place := B):\n    ITEM = pick_occupant(A, place, 0, False)\n    BODY",
    "vacant": CELLS.format(test="is_vacant(ITEM)"),
    "marked": "if count_marked() > 0:\n    ITEM = pick_marked(0, False)\n    BODY",
    "gathered": "if len(place := A) > 0:\n    ITEM = key_at(place, 0)\n    BODY",
}
# Pieces of a body that is worth writing twice for that.
SHORT_BODY = 60
LOCALS = ("centre", "rank", "area", "x", "y", "last", "way", "place")

# By the primitive that gives the list: the loop on squares, and on hex.
OVER_PLACES = {
    "sides": [NEIGHBOURS.format(count=count, way="side_way") for count in (4, 6)],
    "around": [NEIGHBOURS.format(count=count, way="around_way") for count in (8, 6)],
    "cells_around": [AREA.format(area="square_area")] * 2,
    "cells_within": [AREA.format(area="disc_area")] * 2,
    "ray": [RAY.format(most="C")] * 2,
    "whole_ray": [RAY.format(most=LARGEST)] * 2,
    "all_cells": [CELLS.format(test=True)] * 2,
}
# After these, the same agents are on the same cells.
STANDING_STILL = effects.BESIDE_THE_WORLD | {Changes.FIELD, Changes.DRAFT}
EDITING = {Changes.ARGUMENT, Changes.VARIABLE}


def without_list(
    loop: ir.For, is_hex: bool, prefix: str, value: Callable[[ir.Expression], ast.expr], body: list[ast.stmt]
) -> list[ast.stmt] | None:
    """`prefix` makes the names of its locals its own."""
    if not isinstance(source := loop.source, ir.Primitive):
        return None
    if source.name in OVER_PLACES:
        template = OVER_PLACES[source.name][is_hex]
    elif wants_first_only(loop):
        template = FIRST_ITEM[source.name]
    elif source.name == "agents_of" and _moves_nobody(loop):
        template = KIND
    elif source.name == "gathered" and effects.effects_of(loop.body).keys().isdisjoint(EDITING):
        template = KEYS
    elif source.name == "vacant" and _moves_nobody(loop):
        template = FIRST_ITEM["vacant"]
    elif source.name == "agents_at" and len(list(ir.walk(loop.body))) <= SHORT_BODY:
        template = OCCUPANTS
    else:
        return None
    parts: dict[str, ast.expr | str] = {local: f"{prefix}_{local}" for local in LOCALS}
    parts |= zip("ABC", map(value, source.arguments), strict=False)
    written = filled(template.replace("BODY", "pass"), ITEM=loop.variable.symbol, **parts)
    for block in [block for node in written for block in _blocks(node) if isinstance(block[-1], ast.Pass)]:
        block[-1:] = body
    return written


def wants_first_only(loop: ir.For) -> bool:
    match loop:
        case ir.For(source=ir.Primitive(name=name, arguments=arguments), body=[ir.Return()]):
            return name in FIRST_ITEM and all(each.type != TEXT for each in arguments)
    return False


def _blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    if isinstance(statement, ast.For | ast.While | ast.If):
        for block in filter(None, (statement.body, statement.orelse)):
            yield block
            for inner in block:
                yield from _blocks(inner)


def cell_by_cell(loop: ir.For, symbol: str) -> ir.For:
    """A loop over `Kind at CELLS` as one over each cell's agents in turn, if that comes to the same."""
    match loop.source:
        case ir.Primitive(name="agents_among", arguments=[kind, ir.Primitive(name=name) as places]):
            breaks = any(isinstance(piece, ir.Break) for piece in ir.walk(loop.body))
            if name in OVER_PLACES and _moves_nobody(loop) and not breaks:
                place = ir.Variable("", places.type.items[0], loop.span, symbol)
                agents = ir.Primitive(loop.source.span, loop.source.type, "agents_at", [kind, ir.load(place)])
                return ir.For(loop.span, place, places, [ir.For(loop.span, loop.variable, agents, loop.body)])
    return loop


def _moves_nobody(loop: ir.For) -> bool:
    return effects.effects_of(loop.body).keys() <= STANDING_STILL
