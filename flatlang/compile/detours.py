"""Takes script code and leaves the same, with the branches that only CPython can run lifted out of their loops.

Such a loop is left for that branch and the rest of its turn, and then goes on. So machine code can take the others.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import count

from flatlang.analysis import effects
from flatlang.compile.outlining import HOST_ONLY, mentions
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, RANGE, Type

# The rest of the turn is written again for each.
MOST_DETOURS = 4

Block = list[ir.Statement]


def with_detours(function: ir.Function) -> ir.Function:
    if HOST_ONLY.isdisjoint(function.effects):
        return function
    return replace(function, body=_Lifter(function).block(function.body))


def _needs_host(*pieces: ir.Piece) -> bool:
    return not HOST_ONLY.isdisjoint(effects.effects_of(pieces))


def _is_branching(statement: ir.Statement) -> bool:
    return isinstance(statement, ir.If) and not _needs_host(statement.condition)


def _stays_as_it_is(source: ir.Expression) -> bool:
    """A loop over `cells` makes no list, and one over plans is never handed over."""
    return getattr(source, "name", "") == "all_cells" or any(each.name == "plan" for each in source.type.parts())


class _Lifter:
    def __init__(self, function: ir.Function) -> None:
        self._function, self._serials = function, count()

    def block(self, statements: Block) -> Block:
        return [written for statement in statements for written in self._statement(statement)]

    def _statement(self, statement: ir.Statement) -> Block:
        if isinstance(statement, ir.For | ir.While) and (lifted := self._lifted(statement)):
            return lifted
        if isinstance(statement, ir.If):
            return [replace(statement, then=self.block(statement.then), otherwise=self.block(statement.otherwise))]
        if isinstance(statement, ir.For | ir.While | ir.Suppose):
            return [replace(statement, body=self.block(statement.body))]
        return [statement]

    def _lifted(self, loop: ir.For | ir.While) -> Block | None:
        is_suited = not (_stays_as_it_is(loop.source) if isinstance(loop, ir.For) else _needs_host(loop.condition))
        hosted = [each for each in loop.body if _needs_host(each)] if is_suited else []
        if not hosted or not all(map(_is_branching, hosted)):
            return None
        span, rests = loop.span, list[Block]()
        which, turn, bounds = (self._temporary(type, loop) for type in (INT, INT, RANGE))

        def number(value: int) -> ir.Expression:
            return ir.Constant(span, INT, value)

        def leaving(block: Block, after: Block) -> Block:
            kept: Block = []
            for at, statement in enumerate(block):
                if not _needs_host(statement):
                    kept.append(statement)
                elif isinstance(statement, ir.If) and _is_branching(statement):
                    rest = block[at + 1 :] + after
                    then, otherwise = leaving(statement.then, rest), leaving(statement.otherwise, rest)
                    kept.append(replace(statement, then=then, otherwise=otherwise))
                else:
                    rests.append(block[at:] + after)
                    return [*kept, ir.Assign(span, which, number(len(rests))), ir.Break(span)]
            return kept

        inner = replace(loop, body=leaving(loop.body, []))
        locals = self._locals_of(loop)
        if len(rests) > MOST_DETOURS or any(each.name == "plan" for local in locals for each in local.type.parts()):
            return None
        # The loop is now handed its own locals, since it must give them back.
        opening: Block = [ir.Assign(span, each, ir.Operation(span, each.type, "blank", [])) for each in locals]
        resuming: Block = []
        if isinstance(inner, ir.For) and inner.source.type != RANGE:
            item, items, at = inner.variable, self._temporary(inner.source.type, loop), ir.load(turn)
            opening += [ir.Assign(span, items, inner.source), ir.Assign(span, turn, number(0))]
            opening.append(ir.Assign(span, item, ir.Operation(span, item.type, "blank", [])))
            taking = ir.Assign(span, item, ir.Primitive(span, item.type, "item_at", [ir.load(items), at]))
            counting = ir.Assign(span, turn, ir.Operation(span, INT, "+", [at, number(1)]))
            goes_on = ir.Operation(span, BOOL, "<", [at, ir.Primitive(span, INT, "len", [ir.load(items)])])
            inner = ir.While(span, goes_on, [taking, counting, *inner.body])
        elif isinstance(inner, ir.For):
            item, last = inner.variable, ir.Operation(span, INT, "item", [ir.load(bounds), number(1)])
            following = ir.Operation(span, INT, "+", [ir.load(turn), number(1)])
            opening += [ir.Assign(span, bounds, inner.source), ir.Assign(span, turn, number(0))]
            resuming.append(ir.Assign(span, bounds, ir.Operation(span, RANGE, "pair", [following, last])))
            body = [ir.Assign(span, item, ir.load(counter := self._temporary(INT, loop))), *inner.body]
            inner = ir.For(span, counter, ir.load(bounds), [ir.Assign(span, turn, ir.load(counter)), *body])
            opening.append(ir.Assign(span, item, number(0)))
        detours: Block = [ir.Break(span)]
        for rank, rest in enumerate(rests, 1):
            is_taken = ir.Operation(span, BOOL, "==", [ir.load(which), number(rank)])
            detours = [ir.If(span, is_taken, resuming + rest, detours)]
        turning = [ir.Assign(span, which, number(0)), inner, *detours]
        return [*opening, ir.While(span, ir.Constant(span, BOOL, True), turning)]

    def _locals_of(self, loop: ir.For | ir.While) -> list[ir.Variable]:
        everywhere, own = mentions(self._function), loop.variable if isinstance(loop, ir.For) else None
        inside: Counter[ir.Variable] = mentions(replace(self._function, parameters=[], body=[loop]))
        return [each for each in inside if not each.shared and inside[each] == everywhere[each] and each is not own]

    def _temporary(self, type: Type, loop: ir.Statement) -> ir.Variable:
        return ir.Variable("", type, loop.span, f"detour{next(self._serials)}")
