"""Finds a write in `on cell` that builds on a field's old value, and so throws away what its phase has surely set."""

from __future__ import annotations

from collections.abc import Iterator

from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.language.primitives import Changes
from flatlang.language.types import RANGE
from flatlang.syntax.sources import is_as_saved

# The fields that are set on every way to a point of the code, each with a place where. None if there is no way there.
Written = dict[Field, Span] | None
Exits = dict[type[ir.Statement], list[Written]]


def refuse_lost_writes(on_cell: ir.Function) -> Iterator[Mistake]:
    search = _WriteSearch()
    search.call(on_cell, {})
    for write, earlier in search.lost.items():
        if is_as_saved(write.span.source):
            continue
        name = write.field.name
        title = f"this reads the old `{name}`, so it would throw away what this phase has already set"
        note = (
            "this line has set it already, in an earlier item, turn or call"
            if earlier == write.span
            else f"it is set at {earlier}"
        )
        hint = f"start a new phase for it with `then:`, or work the value out in a `let` and set `here.{name}` once"
        yield Mistake(title, write.span, hint, notes=[note, "every read in a phase sees the cells as it found them"])


def _met(*ways: Written) -> Written:
    open_ways = [way for way in ways if way is not None]
    if not open_ways:
        return None
    return {field: span for field, span in open_ways[0].items() if all(field in way for way in open_ways)}


def _own_reads(value: ir.Expression) -> set[Field]:
    """Only `here` has its cell's number in a variable."""
    pieces = [*ir.walk([value])]
    pieces += ir.walk_bodies(ir.reachable(*(piece.function for piece in pieces if isinstance(piece, ir.Call))))
    return {piece.field for piece in pieces if isinstance(piece, ir.ReadField) and isinstance(piece.holder, ir.Load)}


def _sure_turns(source: ir.Expression | None) -> int:
    match source:
        case ir.Operation(operator="pair", operands=[ir.Constant(value=low), ir.Constant(value=high)]):
            return int(high - low + 1)
        case ir.Constant(value=(low, high)) if source.type == RANGE:
            return int(high - low + 1)
        case ir.Operation(operator="list", operands=items):
            return len(items)
        case ir.Primitive(name="sides" | "around"):
            return 2
        case ir.Primitive(name="cells_around" | "cells_within", arguments=[_, ir.Constant(value=radius)]):
            return 2 if radius >= 1 else 0
        case ir.Call(function=ir.Function(is_built_in=True, title="`enumerate`" | "`zip`")):
            return min(map(_sure_turns, source.arguments))
    return 0


class _WriteSearch:
    def __init__(self) -> None:
        self.lost: dict[ir.WriteField, Span] = {}
        self._after: dict[tuple[ir.Function, frozenset[Field]], Written] = {}
        self._stale: dict[ir.Variable, set[Field]] = {}  # locals that were worked out from fields already set

    def _stale_in(self, value: ir.Expression, written: dict[Field, Span]) -> set[Field]:
        loads = (piece.variable for piece in ir.walk([value]) if isinstance(piece, ir.Load))
        return _own_reads(value).union(*(self._stale.get(each, ()) for each in loads)) & written.keys()

    def call(self, function: ir.Function, written: dict[Field, Span]) -> Written:
        if Changes.DRAFT not in function.effects:
            return written
        if (key := (function, frozenset(written))) not in self._after:
            self._after[key] = written  # for a call of itself
            exits: Exits = {ir.Return: []}
            self._after[key] = _met(self._block(function.body, written, exits), *exits[ir.Return])
        return self._after[key]

    def _block(self, statements: list[ir.Statement], written: Written, exits: Exits) -> Written:
        for statement in statements:
            written = self._piece(statement, written, exits)
        return written

    def _piece(self, piece: ir.Piece, written: Written, exits: Exits) -> Written:
        match piece:
            case ir.If():
                written = self._piece(piece.condition, written, exits)
                return _met(self._block(piece.then, written, exits), self._block(piece.otherwise, written, exits))
            case ir.For() | ir.While():
                written = self._piece(piece.parts()[0], written, exits)
                inner: Exits = exits | {ir.Break: []}
                turned, turns = written, _sure_turns(piece.source if isinstance(piece, ir.For) else None)
                for _ in range(2 if turns > 1 else 1):
                    inner[ir.Continue] = []
                    turned = _met(self._block(piece.body, turned, inner), *inner[ir.Continue])
                return _met(turned, *inner[ir.Break]) if turns > 0 else written
            case ir.Operation(operator="and" | "or" | "if", operands=[first, *others]):
                written = self._piece(first, written, exits)
                return _met(written, *(self._piece(other, written, exits) for other in others))
        before = written
        for part in piece.parts():
            written = self._piece(part, written, exits)
        if written is None or isinstance(piece, ir.Fail):
            return None
        match piece:
            case ir.WriteField(drafted=True):
                stale = written if isinstance(piece, ir.EditField) else self._stale_in(piece.value, written)
                if piece.field in stale:
                    self.lost.setdefault(piece, written[piece.field])
                return written | {piece.field: piece.span}
            case ir.Assign() | ir.Bind():
                self._stale[piece.variable] = self._stale_in(piece.value, written) if written else set()
            case ir.Call():
                return self.call(piece.function, written)
            case ir.Return() | ir.Break() | ir.Continue():
                exits[type(piece)].append(written)
                return None
        return before if isinstance(piece, ir.Ask) else written
