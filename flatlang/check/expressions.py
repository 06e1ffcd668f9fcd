"""Literals, logic and indexing."""

from __future__ import annotations

from flatlang.base.diagnostics import Span
from flatlang.base.subset import LARGEST
from flatlang.check.mistakes import Mistake, described
from flatlang.check.names import vagueness
from flatlang.check.scopes import EXPRESSIONS, Scope, enters
from flatlang.check.types import as_list, check_key, common, fit, fit_item, item_type, without_plan
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, POINT, RANGE, REAL, TEXT, UNKNOWN, Type, list_of
from flatlang.syntax.tree import Node

NOT_A_POINT = "`(a, b)` is a point, of two whole numbers; a list is written `[a, b]`"
LITERAL_TYPES = {"INT": INT, "REAL": REAL, "TEXT": TEXT}


@enters(EXPRESSIONS, *LITERAL_TYPES)
def literal(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    if node.kind == "INT" and node.value > LARGEST:
        raise Mistake("this number is too large", node.span, f"whole numbers go up to {LARGEST}")
    return ir.Constant(node.span, LITERAL_TYPES[node.kind], node.value)


@enters(EXPRESSIONS, "true", "false")
def truth(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    return ir.Constant(node.span, BOOL, node.kind == "true")


@enters(EXPRESSIONS, "group")
def group(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    return scope.anything(node.children[0], expected)


@enters(EXPRESSIONS, "point", "range")
def pair(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    is_point = node.kind == "point"
    hint = NOT_A_POINT if is_point else ""
    first, second = (scope.typed(child, INT, hint) for child in node.children)
    type = POINT if is_point else RANGE
    if isinstance(first, ir.Constant) and isinstance(second, ir.Constant):
        return ir.Constant(node.span, type, (first.value, second.value))
    return ir.Operation(node.span, type, "pair", [first, second])


@enters(EXPRESSIONS, "interpolation")
def interpolation(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    return formatted(scope, "formatted", node.span, [scope.value(child) for child in node.children])


def formatted(scope: Scope, primitive: str, span: Span, values: list[ir.Expression]) -> ir.Primitive:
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
    return ir.Primitive(span, TEXT, primitive, [ir.Constant(span, INT, scope.checker.form_number(form)), *arguments])


def alike(scope: Scope, nodes: list[Node], expected: Type | None) -> list[ir.Expression]:
    """Values that should be of one type: a bare enum value is read in the light of the others."""
    values: dict[int, ir.Expression] = {}
    for at in sorted(range(len(nodes)), key=lambda at: vagueness(scope, nodes[at])):
        values[at] = scope.value(nodes[at], expected)
        expected = expected or values[at].type
    return [values[at] for at in range(len(nodes))]


def _items(scope: Scope, nodes: list[Node], expected: Type | None, kind: str, at: int) -> list[ir.Expression]:
    wanted = expected.items[at] if expected and expected.name == kind and expected.items[at] != UNKNOWN else None
    values = alike(scope, nodes, wanted)
    if wanted in (REAL, POINT) and all(value.type.name in ("int", "direction", "real", "point") for value in values):
        return [fit(value, wanted) for value in values]
    return common(values)


@enters(EXPRESSIONS, "list")
def list_literal(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    if not node.children:
        return ir.Operation(node.span, scope.empty(node, list_of(UNKNOWN)), "list", [])
    items = _items(scope, node.children, expected, "list", 0)
    return ir.Operation(node.span, list_of(items[0].type), "list", items)


@enters(EXPRESSIONS, "dict")
def dict_literal(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    if not node.children:
        return ir.Operation(node.span, scope.empty(node, Type("dict", [UNKNOWN, UNKNOWN])), "dict", [])
    keys, values = (_items(scope, [pair.children[at] for pair in node.children], expected, "dict", at) for at in (0, 1))
    check_key(keys[0].type, keys[0].span)
    operands = [operand for pair in zip(keys, values, strict=True) for operand in pair]
    return ir.Operation(node.span, Type("dict", [keys[0].type, values[0].type]), "dict", operands)


@enters(EXPRESSIONS, "conjunction", "disjunction", "not")
def logic(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    operator = {"conjunction": "and", "disjunction": "or", "not": "not"}[node.kind]
    return ir.Operation(node.span, BOOL, operator, [scope.typed(child, BOOL) for child in node.children])


@enters(EXPRESSIONS, "conditional")
def conditional(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    then, condition, otherwise = node.children
    values = common(alike(scope, [then, otherwise], expected))
    return ir.Operation(node.span, values[0].type, "if", [scope.typed(condition, BOOL), *values])


def indexed(scope: Scope, node: Node) -> tuple[ir.Expression, ir.Expression]:
    """The collection and the index of `xs[i]`."""
    collection = scope.value(node.children[0])
    if len(node.children) > 2:
        raise Mistake("an index is one value", node.span, "write `grid[a][b]`, or use a point: `table[(a, b)]`")
    if collection.type.name == "dict":
        return collection, fit_item(collection.type, 0, scope.value(node.children[1], collection.type.items[0]))
    if collection.type.name not in ("text", "list", "range", "plan"):
        hint = "write `.x` or `.y`" if collection.type == POINT else "only lists, texts and dicts can be indexed"
        raise Mistake(f"{described(collection.type)} cannot be indexed", node.span, hint)
    position = scope.value(node.children[1], INT)
    position = position if position.type == RANGE else fit(position, INT)
    return collection if collection.type == TEXT else as_list(collection), position


def item(collection: ir.Expression, position: ir.Expression, span: Span) -> ir.Expression:
    if collection.type.name == "dict":
        return ir.Primitive(span, item_type(collection, 1), "look_up", [collection, position])
    if position.type == RANGE:
        if isinstance(position, ir.Constant) and position.value[1] < 0 <= position.value[0]:
            hint = "to reach the end, write `xs[1..]`; to stop short of it, `xs[1..len(xs) - 2]`"
            raise Mistake("this range is reversed, so it is empty", position.span, hint)
        return ir.Primitive(span, collection.type, "stretch", [collection, position])
    type = TEXT if collection.type == TEXT else item_type(collection)
    return ir.Primitive(span, type, "item_at", [collection, position])


@enters(EXPRESSIONS, "index")
def index(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    return item(*indexed(scope, node), node.span)


@enters(EXPRESSIONS, "tail")
def tail(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    collection, first = indexed(scope, node)
    if collection.type.name == "dict":
        raise Mistake("a dict has no range of items", node.span, "look up one key at a time")
    return ir.Primitive(node.span, collection.type, "tail", [collection, fit(first, INT)])
