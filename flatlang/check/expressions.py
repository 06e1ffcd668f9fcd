"""Literals and indexing."""

from collections.abc import Sequence
from functools import reduce

from flatlang.base.diagnostics import Span
from flatlang.base.subset import LARGEST
from flatlang.check.mistakes import Mistake, described
from flatlang.check.names import ambiguity
from flatlang.check.scopes import Scope
from flatlang.check.types import (
    as_list,
    check_key,
    common,
    converted,
    fit,
    fit_item,
    item_type,
    part_at,
    part_types,
    without_plan,
)
from flatlang.language import ir
from flatlang.language.types import (
    BOOL,
    DIRECTION,
    INT,
    NOTHING,
    POINT,
    RANGE,
    REAL,
    TEXT,
    UNKNOWN,
    Type,
    list_of,
    set_of,
    tuple_of,
)
from flatlang.syntax import tree


def whole_number(node: tree.IntLiteral) -> ir.Expression:
    if node.value > LARGEST:
        raise Mistake("this number is too large", node.span, f"whole numbers go up to {LARGEST}")
    return ir.Constant(node.span, INT, node.value)


def range_literal(scope: Scope, node: tree.RangeExpr) -> ir.Expression:
    span, first, second = node.span, scope.typed(node.low, INT), scope.typed(node.high, INT)
    if isinstance(first, ir.Constant) and isinstance(second, ir.Constant):
        return ir.Constant(span, RANGE, (first.value, second.value))
    return ir.Operation(span, RANGE, "pair", [first, second])


def tuple_literal(scope: Scope, node: tree.TupleExpr, expected: Type | None) -> ir.Expression:
    wanted = part_types(expected) if expected else []
    hints: Sequence[Type | None] = wanted if len(wanted) == len(node.items) else [None] * len(node.items)
    items = [scope.value(item, hint) for item, hint in zip(node.items, hints, strict=True)]
    type = tuple_of([item.type for item in items])
    if type == POINT and isinstance(items[0], ir.Constant) and isinstance(items[1], ir.Constant):
        return ir.Constant(node.span, POINT, (items[0].value, items[1].value))
    return ir.Operation(node.span, type, "pair", items)


def set_literal(scope: Scope, node: tree.SetExpr, expected: Type | None) -> ir.Expression:
    members = _items(scope, node.items, expected, "set", 0)
    check_key(members[0].type, members[0].span)
    operands = [each for member in members for each in (member, ir.Constant(node.span, NOTHING, None))]
    return ir.Operation(node.span, set_of(members[0].type), "dict", operands)


def formatted(scope: Scope, primitive: str, span: Span, values: list[ir.Expression], type: Type = TEXT) -> ir.Primitive:
    """A call that takes the number of a form, and the values that the form leaves room for."""
    form: list[str | Type] = []
    arguments: list[ir.Expression] = []
    for value in values:
        if isinstance(value, ir.Constant) and value.type == TEXT:
            form.append(value.value)
        elif isinstance(value, ir.Primitive) and value.name == "formatted":
            number, *inner = value.arguments
            assert isinstance(number, ir.Constant)
            form += scope.checker.forms[number.value]
            arguments += inner
        else:
            arguments.append(without_plan(value))
            form.append(arguments[-1].type)
    return ir.Primitive(span, type, primitive, [ir.Constant(span, INT, scope.checker.form_number(form)), *arguments])


def grown_from(scope: Scope, old: ir.Expression, new: ir.Expression) -> ir.Expression:
    """`"{log}!"` as `log + "!"`, if that is given to `log`, since a join does not copy the old text."""

    def is_old(part: ir.Expression) -> bool:
        if isinstance(old, ir.ReadField):
            return isinstance(part, ir.ReadField) and part.field is old.field
        return isinstance(old, ir.Load) and isinstance(part, ir.Load) and part.variable is old.variable

    if not (isinstance(new, ir.Primitive) and new.name == "formatted" and any(map(is_old, new.arguments))):
        return new
    number, values = new.arguments[0], iter(new.arguments[1:])
    assert isinstance(number, ir.Constant)
    form = scope.checker.forms[number.value]
    parts = [
        ir.Constant(new.span, TEXT, each) if isinstance(each, str) else next(values) for each in form if each != ""
    ]
    at = [*map(is_old, parts)].index(True)
    before, after = (
        [formatted(scope, "formatted", new.span, side)] if side else [] for side in (parts[:at], parts[at + 1 :])
    )
    return reduce(lambda a, b: ir.Primitive(new.span, TEXT, "joined", [a, b]), [*before, parts[at], *after])


def of_one_type(scope: Scope, nodes: list[tree.Expr], expected: Type | None) -> list[ir.Expression]:
    """Values that should be of one type: a bare enum value is read in the light of the others."""
    values: dict[int, ir.Expression] = {}
    for at in sorted(range(len(nodes)), key=lambda at: ambiguity(scope, nodes[at])):
        values[at] = scope.value(nodes[at], expected)
        expected = expected or values[at].type
    return [values[at] for at in range(len(nodes))]


def _items(scope: Scope, nodes: list[tree.Expr], expected: Type | None, kind: str, at: int) -> list[ir.Expression]:
    wanted = expected.items[at] if expected and expected.name == kind and expected.items[at] != UNKNOWN else None
    values = of_one_type(scope, nodes, wanted)
    if wanted in (REAL, POINT) and all(value.type.name in ("int", "direction", "real", "point") for value in values):
        return [fit(value, wanted) for value in values]
    if wanted and wanted.name == "tuple":
        values = [converted(value, wanted) or value for value in values]
    return common(values)


def list_literal(scope: Scope, node: tree.ListExpr, expected: Type | None) -> ir.Expression:
    if not node.items:
        return ir.Operation(node.span, scope.empty(node, list_of(UNKNOWN)), "list", [])
    items = _items(scope, node.items, expected, "list", 0)
    return ir.Operation(node.span, list_of(items[0].type), "list", items)


def dict_literal(scope: Scope, node: tree.DictExpr, expected: Type | None) -> ir.Expression:
    if not node.pairs:
        return ir.Operation(node.span, scope.empty(node, Type("dict", [UNKNOWN, UNKNOWN])), "dict", [])
    keys = _items(scope, [pair.key for pair in node.pairs], expected, "dict", 0)
    values = _items(scope, [pair.value for pair in node.pairs], expected, "dict", 1)
    check_key(keys[0].type, keys[0].span)
    operands = [operand for pair in zip(keys, values, strict=True) for operand in pair]
    return ir.Operation(node.span, Type("dict", [keys[0].type, values[0].type]), "dict", operands)


def conditional(scope: Scope, node: tree.ConditionalExpr, expected: Type | None) -> ir.Expression:
    values = common(of_one_type(scope, [node.then, node.otherwise], expected))
    return ir.Operation(node.span, values[0].type, "if", [scope.typed(node.condition, BOOL), *values])


def indexed(scope: Scope, node: tree.IndexExpr | tree.TailExpr) -> tuple[ir.Expression, ir.Expression]:
    """The collection and the index of `xs[i]`."""
    collection = scope.value(node.collection)
    collection = fit(collection, POINT) if collection.type == DIRECTION else collection
    index, *others = node.indexes if isinstance(node, tree.IndexExpr) else [node.first]
    if others and collection.type.name == "dict":
        index = tree.TupleExpr(index.span._replace(end=others[-1].span.end), [index, *others])
    elif others:
        raise Mistake("an index is one value", node.span, "write `grid[a][b]`")
    if parts := part_types(collection.type):
        position = scope.value(index)
        if not (
            isinstance(position, ir.Constant) and position.type == INT and -len(parts) <= position.value < len(parts)
        ) or isinstance(node, tree.TailExpr):
            hint = "write the number itself; a list takes any index"
            raise Mistake(
                f"an index of {described(collection.type)} is a number from {-len(parts)} to {len(parts) - 1}",
                index.span,
                hint,
            )
        return collection, ir.Constant(index.span, INT, position.value % len(parts))
    if collection.type.name == "dict":
        return collection, fit_item(collection.type, 0, scope.value(index, collection.type.items[0]))
    if collection.type.name not in ("text", "list", "range", "plan"):
        hint = (
            "test it with `in`"
            if collection.type.name == "set"
            else "only lists, texts, dicts and tuples can be indexed"
        )
        raise Mistake(f"{described(collection.type)} cannot be indexed", node.span, hint)
    position = scope.value(index, INT)
    position = position if position.type == RANGE else fit(position, INT)
    return collection if collection.type == TEXT else as_list(collection), position


def item(collection: ir.Expression, position: ir.Expression, span: Span) -> ir.Expression:
    if isinstance(position, ir.Constant) and part_types(collection.type):
        return part_at(collection, position.value, span)
    if collection.type.name == "dict":
        return ir.Primitive(span, item_type(collection, 1), "look_up", [collection, position])
    if position.type == RANGE:
        if isinstance(position, ir.Constant) and position.value[1] < 0 <= position.value[0]:
            hint = "to reach the end, write `xs[1..]`; to stop short of it, `xs[1..len(xs) - 2]`"
            raise Mistake("this range is reversed, so it is empty", position.span, hint)
        return ir.Primitive(span, collection.type, "stretch", [collection, position])
    type = TEXT if collection.type == TEXT else item_type(collection)
    return ir.Primitive(span, type, "item_at", [collection, position])


def tail(scope: Scope, node: tree.TailExpr) -> ir.Expression:
    collection, first = indexed(scope, node)
    if collection.type.name == "dict":
        raise Mistake("a dict has no range of items", node.span, "look up one key at a time")
    return ir.Primitive(node.span, collection.type, "tail", [collection, fit(first, INT)])
