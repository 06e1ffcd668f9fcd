"""Takes checked code and leaves code that does the same with fewer lists. Analyses see only the original."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

from flatlang.analysis import effects
from flatlang.analysis.aliases import is_edit
from flatlang.language import ir
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import BOOL, INT, TEXT

Part = TypeVar("Part", bound=ir.Piece)

# By the primitive that gives the list, the kernel's function that chooses without it.
CHOOSERS = {"around": "choose_around", "sides": "choose_side"}
# The one that gives any of its items: see builtins/picking.py.
PICKERS = {
    "agents_of": "pick_agent",
    "agents_at": "pick_occupant",
    "all_cells": "pick_cell",
    "marked": "pick_marked",
    "cells_around": "pick_around",
    "cells_within": "pick_within",
    "range_items": "pick_number",
    "gathered": "pick_key",
}
# The one that tells whether it has an item.
FINDERS = {
    "agents_of": "is_one_of",
    "agents_at": "is_occupant",
    "cells_around": "is_around",
    "cells_within": "is_within",
    "gathered": "is_key",
}
# And the one that gathers the agents on those cells.
GATHERERS = {"cells_around": "agents_around", "cells_within": "agents_within"}
BLIND_TO_THE_WORLD = {Reads.SHAPE, Changes.ARGUMENT, effects.LOOP}
ACTING = {Changes.FIELD, Changes.DRAFT, Changes.AGENTS}
# CPython allows 20 blocks in one another, and the loops of one `for` may take two.
MOST_LOOPS = 8


def direct_call(piece: ir.Piece) -> tuple[str, list[ir.Expression]] | None:
    """A function of the kernel that does the same, and its arguments."""
    match piece:
        case ir.Primitive(name="choose", arguments=[ir.Primitive(name=name, arguments=arguments)]) if name in CHOOSERS:
            return CHOOSERS[name], arguments
        case ir.Primitive(name="agents_among", arguments=[kind, ir.Primitive(name=name, arguments=arguments)]):
            return (GATHERERS[name], [kind, *arguments]) if name in GATHERERS else None
        case ir.Primitive(name="choose", arguments=[items]):
            return _direct(PICKERS, items, [], [ir.Constant(piece.span, INT, 0), ir.Constant(piece.span, BOOL, True)])
        case ir.Primitive(name="item_at", arguments=[ir.Primitive() as items, index]) if _is_harmless(index):
            return _direct(PICKERS, items, [], [index, ir.Constant(piece.span, BOOL, False)])
        case ir.Operation(operator="in", operands=[item, items]):
            return _direct(FINDERS, items, [item], [])
        case ir.Primitive(name="len", arguments=[ir.Primitive(name="gathered" | "values_of", arguments=[table, _])]):
            return "len", [table]
        case ir.Operation(
            operator=">", operands=[ir.Primitive(name="count_at", arguments=arguments), ir.Constant(value=0)]
        ):
            return "is_any_at", arguments
        case ir.If(
            then=[ir.Evaluate(value=ir.Primitive(name="collect", arguments=[items, ir.Load() as item]))], otherwise=[]
        ):
            return "collect_if", [items, piece.condition, item]
        case ir.For(
            source=ir.Primitive(name="agents_at", arguments=arguments),
            body=[ir.Evaluate(value=ir.Primitive(name="collect", arguments=[items, ir.Load(variable=variable)]))],
        ) if variable is piece.variable:
            return "collect_at", [items, *arguments]
    return None


def _is_harmless(index: ir.Expression) -> bool:
    return effects.effects_of([index]).keys() <= effects.BESIDE_THE_WORLD - {Changes.ARGUMENT, Changes.VARIABLE}


def _direct(
    functions: dict[str, str], items: ir.Expression, before: list[ir.Expression], after: list[ir.Expression]
) -> tuple[str, list[ir.Expression]] | None:
    if not isinstance(items, ir.Primitive) or items.name not in functions:
        return None
    if items.name != "gathered":
        return functions[items.name], [*before, *items.arguments, *after]
    return None if items.arguments[0].type == TEXT else (functions[items.name], [*before, items.arguments[0], *after])


def fused(function: ir.Function) -> ir.Function:
    """Each loop over a comprehension takes the items as they are made, even from a function that only returns one."""
    serials, loops = count(), _loops_in(function.body)

    def fusing(piece: ir.Piece) -> list[ir.Piece] | None:
        nonlocal loops
        if isinstance(piece, ir.For) and (making := _maker(piece)) and _may_interleave(making, piece.body):
            written = _fed(piece, making, serials)
            if written and (loops := loops + _loops_in(written) - _loops_in([piece])) <= MOST_LOOPS:
                return [each for statement in written for each in rewritten(statement, fusing)]
        return None

    if not any(isinstance(piece, ir.For) and _maker(piece) for piece in ir.walk(function.body)):
        return function
    return replace(function, body=[each for statement in function.body for each in rewritten(statement, fusing)])


def _maker(loop: ir.For) -> ir.Call | None:
    source = loop.source.value if isinstance(loop.source, ir.Still) else loop.source
    return source if isinstance(source, ir.Call) else None


def _loops_in(body: list[ir.Statement]) -> int:
    return sum(isinstance(piece, ir.For | ir.While | ir.Ask | ir.Suppose) for piece in ir.walk(body))


def _may_interleave(making: ir.Call, body: list[ir.Statement]) -> bool:
    """Neither can tell that the other runs in between, and the body sees every item."""
    made, done = making.function.effects.keys(), effects.effects_of(body).keys()
    harmless = effects.LOOKING | {Reads.RANDOM} | (ACTING if made <= BLIND_TO_THE_WORLD else set())
    if not (made <= effects.LOOKING and done <= harmless) or making.function.recursive:
        return False
    callees = [piece.function for piece in ir.walk(body) if isinstance(piece, ir.Call | ir.Reference)]
    pieces = [*ir.walk(body), *ir.walk_bodies(ir.reachable(making.function, *callees))]
    edits = {each.name for each in pieces if isinstance(each, ir.Primitive) and is_edit(each)}
    return edits <= {"collect"} and not any(isinstance(piece, ir.Break | ir.Return) for piece in ir.walk(body))


def _fed(loop: ir.For, making: ir.Call, serials: Iterator[int]) -> list[ir.Statement] | None:
    """The body of the function that is called, with the loop's in the place where it collects an item."""
    renamed: dict[ir.Variable, ir.Variable] = {}

    def fresh(variable: ir.Variable) -> ir.Variable:
        if not variable.shared and variable not in renamed:
            renamed[variable] = replace(variable, symbol=f"fused{next(serials)}")
        return renamed.get(variable, variable)

    def feeding(piece: ir.Piece) -> list[ir.Piece] | None:
        match piece:
            case ir.Evaluate(value=ir.Primitive(name="collect", arguments=[_, item])):
                return [ir.Assign(loop.span, loop.variable, item), *loop.body]
        return None

    function = making.function
    given = zip(function.parameters, making.arguments, strict=True)
    passing: list[ir.Statement] = [ir.Assign(making.span, fresh(parameter), value) for parameter, value in given]
    match [each for statement in function.body for each in rewritten(statement, lambda _: None, fresh)]:
        case [*lets, ir.Return(value=ir.Call() | ir.Still() as inner), ir.Fail()] if all(
            isinstance(each, ir.Assign) for each in lets
        ):
            return [*passing, *lets, replace(loop, source=inner)]
        case [ir.Assign(variable=items), ir.For() as nest, ir.Return(value=ir.Load(variable=result))]:
            is_comprehension = items is result and not items.name and items.type.name == "list"
            if is_comprehension and any(map(feeding, ir.walk([nest]))):
                return [*passing, *rewritten(nest, feeding)]
    return None


def rewritten(
    piece: Part,
    change: Callable[[ir.Piece], list[Any] | None],
    rename: Callable[[ir.Variable], ir.Variable] = lambda variable: variable,
) -> list[Part]:
    """A copy, with what `change` gives in the place of any statement."""

    def copy(value: Any) -> Any:
        if isinstance(value, list):
            return [each for item in value for each in rewritten(item, change, rename)]
        if isinstance(value, ir.Piece):
            return rewritten(value, change, rename)[0]
        return rename(value) if isinstance(value, ir.Variable) else value

    return change(piece) or [replace(piece, **{name: copy(value) for name, value in vars(piece).items()})]
