"""Generators, comprehensions and the functions that take them. Each becomes a small function with plain loops."""

from collections.abc import Callable

from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake, called, count_arguments, described
from flatlang.check.operators import arithmetic, has_order
from flatlang.check.scopes import Scope, Statements
from flatlang.check.types import as_list, as_source, blank, common, converted, fit
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, NOTHING, POINT, RANGE, REAL, TEXT, Type, list_of
from flatlang.syntax import tree

Items = tree.GeneratorExpr | ir.Expression

# Collections that the engine can count without listing them.
COUNTERS = {
    "agents_of": "count_of",
    "agents_at": "count_at",
    "marked": "count_marked",
    "all_cells": "cell_total",
    "vacant": "count_vacant",
}
# And those that a loop can.
WALKED = ("cells_around", "cells_within", "ray", "whole_ray")


class LoopNest:
    """The loops of a generator, or over a collection, around a body that is yet to be given."""

    def __init__(self, scope: Scope, span: Span, source: Items, expected: Type | None = None) -> None:
        self.scope, self.span = scope.inner(), span
        self.outermost: Statements = []
        self.innermost = self.outermost
        if isinstance(source, ir.Expression):
            items, type = as_source(source)
            variable = scope.temporary(type, span)
            self._nest(ir.For(span, variable, items, []))
            self.item: ir.Expression = ir.load(variable)
            return
        for clause in source.clauses:
            if isinstance(clause, tree.IfClause):
                self._nest(ir.If(clause.span, self.scope.typed(clause.condition, BOOL), []))
            else:
                items, type = as_source(self.scope.value(clause.source))
                self.scope = self.scope.inner()
                self._nest(ir.For(clause.span, self.scope.declare(clause.name, type), items, []))
        self.item = self.scope.value(source.item, expected)

    def _nest(self, statement: ir.For | ir.If) -> None:
        self.innermost.append(statement)
        self.innermost = statement.body if isinstance(statement, ir.For) else statement.then

    def call(self, type: Type, before: Statements, each: Statements, after: Statements) -> ir.Expression:
        self.innermost += each
        function = self.scope.outlined(self.span, type, before + self.outermost + after)
        return ir.Call(self.span, type, function, [ir.load(variable, self.span) for variable in function.parameters])

    def total(self, start: ir.Expression, step: Callable[[ir.Expression], ir.Expression]) -> ir.Expression:
        span, total = self.span, self.scope.temporary(start.type, self.span)
        each: Statements = [ir.Assign(span, total, step(ir.load(total)))]
        return self.call(start.type, [ir.Assign(span, total, start)], each, [ir.Return(span, ir.load(total))])


def _source(scope: Scope, node: tree.CallExpr) -> Items:
    written = count_arguments(node, 1, form="xs")
    return written[0] if isinstance(written[0], tree.GeneratorExpr) else scope.value(written[0])


def _none(node: tree.CallExpr) -> ir.Statement:
    return ir.Fail(node.span, f"`{called(node)}` needs at least one item, and there are none")


def comprehension(scope: Scope, span: Span, generator: tree.GeneratorExpr, expected: Type | None) -> ir.Expression:
    loops = LoopNest(scope, span, generator, expected.items[0] if expected and expected.items else None)
    if expected and expected in (list_of(REAL), list_of(POINT)):
        loops.item = converted(loops.item, expected.items[0]) or loops.item
    type = list_of(loops.item.type)
    items = scope.temporary(type, span)
    add = ir.Evaluate(span, ir.Primitive(span, NOTHING, "collect", [ir.load(items), loops.item]))
    return loops.call(type, [ir.Assign(span, items, blank(type, span))], [add], [ir.Return(span, ir.load(items))])


def length(value: ir.Expression, span: Span) -> ir.Expression:
    if isinstance(value, ir.Primitive) and value.name in COUNTERS:
        return ir.Primitive(span, INT, COUNTERS[value.name], value.arguments)
    if value.type == RANGE:
        return ir.Primitive(span, INT, "range_length", [value])
    return ir.Primitive(span, INT, "len", [value if value.type.name in ("dict", "text") else as_list(value)])


def _counted(scope: Scope, value: ir.Expression, span: Span) -> ir.Expression:
    match value:
        case ir.Primitive(name="agents_among", arguments=[kind, places]):
            loops = LoopNest(scope, span, places)
            each: ir.Expression = ir.Primitive(span, INT, "count_at", [kind, loops.item])
        case ir.Primitive(name=name) if name in WALKED:
            loops, each = LoopNest(scope, span, value), ir.Constant(span, INT, 1)
        case _:
            return length(value, span)
    return loops.total(ir.Constant(span, INT, 0), lambda total: ir.Operation(span, INT, "+", [total, each]))


def len_of(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    return _counted(scope, scope.value(count_arguments(node, 1, form="xs")[0]), node.span)


def count(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    source, span = _source(scope, node), node.span
    if isinstance(source, ir.Expression) and source.type != list_of(BOOL):
        return _counted(scope, source, span)
    loops = LoopNest(scope, span, source)
    one: ir.Expression = ir.Primitive(span, INT, "int", [loops.item])
    if loops.item.type != BOOL:
        loops.innermost.append(ir.Evaluate(span, loops.item))
        one = ir.Constant(span, INT, 1)
    return loops.total(ir.Constant(span, INT, 0), lambda total: ir.Operation(span, INT, "+", [total, one]))


def sum_of(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    loops = LoopNest(scope, node.span, _source(scope, node))
    item = loops.item
    if item.type == BOOL:
        raise Mistake("`sum` adds numbers, not true and false", node.span, "`count` counts the true ones")
    type = POINT if item.type.name in ("point", "direction") else REAL if item.type == REAL else INT
    return loops.total(blank(type, node.span), lambda total: arithmetic("+", total, fit(item, type), node.span))


def mean(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    loops, span = LoopNest(scope, node.span, _source(scope, node)), node.span
    item = loops.item if loops.item.type == INT else fit(loops.item, REAL, "take the mean of numbers")
    total, number = (ir.load(scope.temporary(type, span)) for type in (item.type, INT))
    return loops.call(
        REAL,
        [ir.Assign(span, each.variable, blank(each.type, span)) for each in (total, number)],
        [
            ir.Assign(span, total.variable, arithmetic("+", total, item, span)),
            ir.Assign(span, number.variable, ir.Operation(span, INT, "+", [number, ir.Constant(span, INT, 1)])),
        ],
        [
            ir.If(span, ir.Operation(span, BOOL, "==", [number, blank(INT, span)]), [_none(node)]),
            ir.Return(span, arithmetic("/", total, number, span)),
        ],
    )


def any_or_all(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    source, span, is_any = _source(scope, node), node.span, called(node) == "any"
    if is_any and isinstance(source, ir.Primitive) and source.name == "vacant":
        return ir.Primitive(span, BOOL, "has_vacancy", [])
    if is_any and isinstance(source, ir.Expression) and source.type != list_of(BOOL):
        return ir.Operation(span, BOOL, ">", [_counted(scope, source, span), ir.Constant(span, INT, 0)])
    loops = LoopNest(scope, span, source)
    decided: Statements = [ir.Return(span, ir.Constant(span, BOOL, is_any))]
    if is_any and loops.item.type.name in ("agent", "point"):
        each = [ir.Evaluate(span, loops.item), *decided]
    else:
        test = fit(loops.item, BOOL)
        each = [ir.If(span, test if is_any else ir.Operation(span, BOOL, "not", [test]), decided)]
    return loops.call(BOOL, [], each, [ir.Return(span, ir.Constant(span, BOOL, not is_any))])


def first(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    loops = LoopNest(scope, node.span, _source(scope, node))
    return loops.call(loops.item.type, [], [ir.Return(node.span, loops.item)], [_none(node)])


def extreme(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    span, word = node.span, called(node)
    if len(node.arguments) > 1:
        values = common([scope.value(argument) for argument in node.arguments])
        check_order(type := values[0].type, span)
        if type in (INT, REAL):
            return ir.Primitive(span, type, word, values)
        loops = LoopNest(scope, span, ir.Operation(span, list_of(type), "list", values))
    else:
        loops = LoopNest(scope, span, _source(scope, node))
        check_order(type := loops.item.type, span)
    best, item, is_empty = (scope.temporary(each, span) for each in (type, type, BOOL))
    beats = ir.Operation(span, BOOL, "<" if word == "min" else ">", [ir.load(item), ir.load(best)])
    keep: Statements = [ir.Assign(span, best, ir.load(item)), ir.Assign(span, is_empty, ir.Constant(span, BOOL, False))]
    return loops.call(
        type,
        [ir.Assign(span, best, blank(type, span)), ir.Assign(span, is_empty, ir.Constant(span, BOOL, True))],
        [
            ir.Assign(span, item, loops.item),
            ir.If(span, ir.Operation(span, BOOL, "or", [ir.load(is_empty), beats]), keep),
        ],
        [ir.If(span, ir.load(is_empty), [_none(node)]), ir.Return(span, ir.load(best))],
    )


def check_order(type: Type, span: Span) -> None:
    if not has_order(type):
        raise Mistake(f"{described(type)} has no order", span, f"order by a number or {described(TEXT)} of it instead")
