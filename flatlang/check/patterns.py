"""Unpacking: takes names in the shape of a tuple and a value, and leaves each name with its part."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.check.mistakes import Mistake, described
from flatlang.check.scopes import Scope, Statements
from flatlang.check.types import as_list, fit, item_type, part_at, part_types, written_parts
from flatlang.language import ir
from flatlang.language.types import DIRECTION, INT, POINT, Type
from flatlang.syntax import tree

Store = Callable[[tree.Expr, ir.Expression], Statements]


def unpack(scope: Scope, target: tree.Expr, value: ir.Expression, store: Store) -> Statements:
    """The whole value is worked out before any part is stored."""
    if not isinstance(target, tree.TupleExpr):
        return store(target, value)
    statements: Statements = []

    def kept(value: ir.Expression) -> ir.Expression:
        statements.append(ir.Assign(value.span, variable := scope.temporary(value.type, value.span), value))
        return ir.load(variable)

    count, span = len(target.items), target.span
    value = fit(value, POINT) if value.type == DIRECTION else value
    if types := part_types(value.type):
        if len(types) != count:
            raise Mistake(
                f"{described(value.type)} has {len(types)} parts, and here are {count} names",
                span,
                "give each part a name, or `_`",
            )
        if not (parts := [*map(kept, written_parts(value))]):
            whole = kept(value)
            parts = [part_at(whole, at, span) for at in range(count)]
    elif value.type.is_container or value.type.name in ("text", "range", "plan"):
        items = as_list(value)
        whole = kept(ir.Primitive(span, items.type, "of_length", [items, ir.Constant(span, INT, count)]))
        parts = [
            kept(ir.Primitive(span, item_type(items), "item_at", [whole, ir.Constant(span, INT, at)]))
            for at in range(count)
        ]
    else:
        raise Mistake(f"{described(value.type)} has no parts", value.span, "a tuple, a point or a list can be unpacked")
    for item, part in zip(target.items, parts, strict=True):
        statements += [] if item.text == "_" else unpack(scope, item, part, store)
    return statements


def declare_names(scope: Scope, names: tree.Expr, type: Type) -> tuple[ir.Variable, Statements]:
    """The variable that takes a value whole, and what then deals it out."""

    def store(name: tree.Expr, part: ir.Expression) -> Statements:
        return [ir.Assign(name.span, declare_names(scope, name, part.type)[0], part)]

    if isinstance(names, tree.Name):
        return scope.declare(names, type), []
    if not isinstance(names, tree.TupleExpr):
        raise Mistake("expected a name", names.span, "write such as `p -> p.x`, or `(a, b) -> a + b`")
    whole = scope.temporary(type, names.span)
    return whole, unpack(scope, names, ir.load(whole), store)
