"""Generators, comprehensions and the functions that take them. Each becomes a small function with plain loops."""

from collections.abc import Callable

from flatlang.base.diagnostics import Span
from flatlang.check.closures import applied, closure_of, function_in
from flatlang.check.mistakes import Mistake, called, count_arguments, described
from flatlang.check.operators import arithmetic, compared
from flatlang.check.patterns import declare_names
from flatlang.check.scopes import Closure, Scope, Statements
from flatlang.check.types import as_list, as_source, blank, check_key, common, converted, fit
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, NOTHING, POINT, RANGE, REAL, TEXT, UNKNOWN, Type, list_of, set_of
from flatlang.language.values import has_order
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
                variable, dealing = declare_names(self.scope, clause.names, type)
                self._nest(ir.For(clause.span, variable, items, dealing))
        self.item = self.scope.value(source.item, expected)

    def _nest(self, statement: ir.For | ir.If) -> None:
        self.innermost.append(statement)
        self.innermost = statement.body if isinstance(statement, ir.For) else statement.then

    def call(self, type: Type, before: Statements, each: Statements, after: Statements) -> ir.Expression:
        self.innermost += each
        function = self.scope.outlined(self.span, type, before + self.outermost + after)
        return ir.Call(self.span, type, function, [ir.load(variable, self.span) for variable in function.parameters])

    def collected(self) -> ir.Expression:
        span, type = self.span, list_of(self.item.type)
        items = self.scope.temporary(type, span)
        add = ir.Evaluate(span, ir.Primitive(span, NOTHING, "collect", [ir.load(items), self.item]))
        return self.call(type, [ir.Assign(span, items, blank(type, span))], [add], [ir.Return(span, ir.load(items))])

    def total(self, start: ir.Expression, step: Callable[[ir.Expression], ir.Expression]) -> ir.Expression:
        span, total = self.span, self.scope.temporary(start.type, self.span)
        each: Statements = [ir.Assign(span, total, step(ir.load(total)))]
        return self.call(start.type, [ir.Assign(span, total, start)], each, [ir.Return(span, ir.load(total))])


def _source(scope: Scope, node: tree.CallExpr) -> Items:
    return _items(scope, count_arguments(node, 1, form="xs")[0])


def _items(scope: Scope, node: tree.Expr) -> Items:
    return node if isinstance(node, tree.GeneratorExpr) else scope.value(node)


def _none(node: tree.CallExpr) -> ir.Statement:
    return ir.Fail(node.span, f"`{called(node)}` needs at least one item, and there are none")


def comprehension(scope: Scope, span: Span, generator: tree.GeneratorExpr, expected: Type | None) -> ir.Expression:
    loops = LoopNest(scope, span, generator, expected.items[0] if expected and expected.items else None)
    if expected and expected in (list_of(REAL), list_of(POINT)):
        loops.item = converted(loops.item, expected.items[0]) or loops.item
    return loops.collected()


def set_comprehension(scope: Scope, span: Span, source: Items) -> ir.Expression:
    loops = LoopNest(scope, span, source)
    return _table(loops, set_of(loops.item.type), [loops.item, ir.Constant(span, NOTHING, None)])


def dict_comprehension(scope: Scope, span: Span, node: tree.PairGenerator) -> ir.Expression:
    loops = LoopNest(scope, span, tree.GeneratorExpr(node.span, node.item.key, node.clauses))
    value = loops.scope.value(node.item.value)
    return _table(loops, Type("dict", [loops.item.type, value.type]), [loops.item, value])


def _table(loops: LoopNest, type: Type, entry: list[ir.Expression]) -> ir.Expression:
    check_key(entry[0].type, entry[0].span)
    span, table = loops.span, loops.scope.temporary(type, loops.span)
    add = ir.Evaluate(span, ir.Primitive(span, NOTHING, "put", [ir.load(table), *entry]))
    return loops.call(type, [ir.Assign(span, table, blank(type, span))], [add], [ir.Return(span, ir.load(table))])


def set_of_items(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    if not count_arguments(node, 0, 1, form="xs"):
        return blank(scope.empty(node, set_of(UNKNOWN)), node.span)
    return set_comprehension(scope, node.span, _items(scope, node.arguments[0]))


def length(value: ir.Expression, span: Span) -> ir.Expression:
    if isinstance(value, ir.Primitive) and value.name in COUNTERS:
        return ir.Primitive(span, INT, COUNTERS[value.name], value.arguments)
    if value.type.name == "tuple":
        raise Mistake(
            "a tuple is no collection", value.span, "its parts are `t[0]`, `t[1]` and so on; a list is written `[a, b]`"
        )
    if isinstance(value, ir.Primitive) and value.name == "range_items":
        value = value.arguments[0]
    if value.type == RANGE:
        return ir.Primitive(span, INT, "range_length", [value])
    return ir.Primitive(span, INT, "len", [value if value.type.name in ("dict", "set", "text") else as_list(value)])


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
    return loops.total(blank(type, node.span), lambda total: arithmetic(scope, "+", total, fit(item, type), node.span))


def mean(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    loops, span = LoopNest(scope, node.span, _source(scope, node)), node.span
    item = loops.item if loops.item.type == INT else fit(loops.item, REAL, "take the mean of numbers")
    total, number = (ir.load(scope.temporary(type, span)) for type in (item.type, INT))
    return loops.call(
        REAL,
        [ir.Assign(span, each.variable, blank(each.type, span)) for each in (total, number)],
        [
            ir.Assign(span, total.variable, arithmetic(scope, "+", total, item, span)),
            ir.Assign(span, number.variable, ir.Operation(span, INT, "+", [number, ir.Constant(span, INT, 1)])),
        ],
        [
            ir.If(span, ir.Operation(span, BOOL, "==", [number, blank(INT, span)]), [_none(node)]),
            ir.Return(span, arithmetic(scope, "/", total, number, span)),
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


class Choice:
    """Walks items with their keys, and keeps one."""

    def __init__(self, scope: Scope, node: tree.CallExpr, items: Items, key: Closure | None) -> None:
        self.scope, self.node, self.span = scope, node, node.span
        self.loops = LoopNest(scope, node.span, items)
        self.before: Statements = []
        self.each: Statements = []
        self.item = self.each_turn(self.loops.item)
        self.key = self.each_turn(applied(scope, key, [self.item], key.node.span)) if key else self.item
        self.kept, self.is_found = self.local(self.item.type), self.local(BOOL)

    def local(self, type: Type) -> ir.Load:
        variable = self.scope.temporary(type, self.span)
        self.before.append(ir.Assign(self.span, variable, blank(type, self.span)))
        return ir.load(variable)

    def each_turn(self, value: ir.Expression) -> ir.Load:
        variable = self.scope.temporary(value.type, self.span)
        self.each.append(self.set(ir.load(variable), value))
        return ir.load(variable)

    def set(self, local: ir.Load, value: ir.Expression | int) -> ir.Statement:
        return ir.Assign(
            self.span,
            local.variable,
            value if isinstance(value, ir.Expression) else ir.Constant(self.span, local.type, value),
        )

    def keeping(self) -> Statements:
        return [self.set(self.kept, self.item), self.set(self.is_found, True)]

    def result(self, failure: ir.Statement) -> ir.Expression:
        after: Statements = [ir.If(self.span, self.is_found, [], [failure]), ir.Return(self.span, self.kept)]
        return self.loops.call(self.kept.type, self.before, self.each, after)


def extreme(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """`min`, `max` and `best`."""
    span, word, written = node.span, called(node), node.arguments
    if word == "best" or (len(written) == 2 and closure_of(scope, written[1])):
        items, key = (
            _items(scope, count_arguments(node, 2, form="xs, key")[0]),
            function_in(scope, written[1], "p -> p.x"),
        )
        choice = Choice(scope, node, items, key)
    elif len(written) > 1:
        values = common([scope.value(argument) for argument in written])
        if (type := values[0].type) in (INT, REAL):
            return ir.Primitive(span, type, word, values)
        choice = Choice(scope, node, ir.Operation(span, list_of(type), "list", values), None)
    else:
        choice = Choice(scope, node, _source(scope, node), None)
    check_order(choice.key.type, span)
    record, keep = choice.local(choice.key.type), choice.keeping()
    beats = compared(scope, "<" if word == "min" else ">", choice.key, record, span)
    test = ir.If(
        span,
        ir.Operation(span, BOOL, "or", [ir.Operation(span, BOOL, "not", [choice.is_found]), beats]),
        [*keep, choice.set(record, choice.key)],
    )
    if word == "best":
        # The nth of equals takes the place of the one kept once in n times.
        equals, one = choice.local(INT), ir.Constant(span, INT, 1)
        is_drawn = ir.Operation(span, BOOL, "<", [ir.Primitive(span, INT, "random_below", [equals]), one])
        tie: Statements = [
            choice.set(equals, ir.Operation(span, INT, "+", [equals, one])),
            ir.If(span, is_drawn, choice.keeping()),
        ]
        test.then.append(choice.set(equals, 1))
        test.otherwise.append(ir.If(span, compared(scope, "==", choice.key, record, span), tie))
    choice.each.append(test)
    return choice.result(_none(node))


def weighted(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """Each item takes the place of the one kept as often as its share of the weight so far."""
    span, (items, weight) = node.span, node.arguments
    choice = Choice(scope, node, _items(scope, items), function_in(scope, weight, "p -> p.scent"))
    total, amount, zero = choice.local(REAL), fit(choice.key, REAL), ir.Constant(span, REAL, 0.0)
    is_drawn = ir.Primitive(span, BOOL, "chance", [arithmetic(scope, "/", amount, total, span)])
    negative = ir.Fail(span, "a weight is {}, and may not be negative\nhold it with `max(weight, 0)`", [choice.key])
    choice.each += [
        ir.If(span, ir.Operation(span, BOOL, "<", [amount, zero]), [negative]),
        choice.set(total, arithmetic(scope, "+", total, amount, span)),
        ir.If(
            span,
            ir.Operation(span, BOOL, "and", [ir.Operation(span, BOOL, ">", [amount, zero]), is_drawn]),
            choice.keeping(),
        ),
    ]
    return choice.result(
        ir.Fail(
            span,
            "there is nothing to choose from, since no weight is above 0\ntest the weights first",
        )
    )


def check_order(type: Type, span: Span) -> None:
    if not has_order(type):
        raise Mistake(f"{described(type)} has no order", span, f"order by a number or {described(TEXT)} of it instead")
