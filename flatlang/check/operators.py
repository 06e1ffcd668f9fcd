"""Arithmetic and comparisons: for each operator and pair of types, what is done."""

import operator as python

from flatlang.base.diagnostics import Span
from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.check.expressions import of_one_type
from flatlang.check.mistakes import Mistake, described
from flatlang.check.names import ambiguity, cell_at
from flatlang.check.scopes import Scope
from flatlang.check.signatures import fitting
from flatlang.check.types import HINTS, as_list, common, converted, fit, fit_item, part_at, part_types, without_plan
from flatlang.check.versions import library_call
from flatlang.language import ir
from flatlang.language.primitives import spelled
from flatlang.language.types import BOOL, DIRECTION, HEX_WAYS, INT, POINT, RANGE, REAL, TEXT, Type, list_of
from flatlang.language.values import has_order
from flatlang.syntax import tree

# The types for which an operator is Python's own. The registry has the rest.
OWN_OPERATORS = {**dict.fromkeys("+-*", (REAL,)), **dict.fromkeys("&|^", (INT, BOOL))}
# What may also be written with its whole number first.
COMMUTING = (("*", "text"), ("*", "list"), ("+", "direction"))
FOLDED = {"+": python.add, "-": python.sub, "*": python.mul}
SET_OPERATORS = {"|": "_union", "&": "_intersection", "-": "_difference"}


def binary(scope: Scope, node: tree.BinaryExpr, expected: Type | None) -> ir.Expression:
    left = without_plan(scope.value(node.left, expected if expected and not expected.values else None))
    right, span = right_operand(scope, left, node.right), node.span
    if left.type != INT or (node.operator, right.type.name) not in COMMUTING:
        return arithmetic(scope, node.operator, left, right, span)
    # A call works out its arguments from left to right, whatever its body does with them.
    number, other = (ir.load(scope.temporary(side.type, span)) for side in (left, right))
    swapped = arithmetic(scope, node.operator, other, number, span)
    function = scope.outlined(span, swapped.type, [ir.Return(span, swapped)])
    function.parameters.reverse()
    return ir.Call(span, swapped.type, function, [left, right])


def right_operand(scope: Scope, left: ir.Expression, node: tree.Expr) -> ir.Expression:
    return without_plan(scope.value(node, left.type if left.type.is_container else INT))


def arithmetic(scope: Scope, symbol: str, left: ir.Expression, right: ir.Expression, span: Span) -> ir.Expression:
    if isinstance(right, ir.Constant) and left.type == right.type == INT:
        if isinstance(left, ir.Constant) and symbol in FOLDED:
            if SMALLEST <= (value := FOLDED[symbol](left.value, right.value)) <= LARGEST:
                return ir.Constant(span, INT, value)
        elif symbol in ("//", "%") and right.value > 0:
            return ir.Operation(span, INT, symbol, [left, right])
    if symbol == "**" and isinstance(right, ir.Constant) and right.type == INT and right.value < 0:
        right = fit(right, REAL)
    for type in (left.type, right.type) if symbol == "+" else ():
        if type.name == "list" and (first := converted(left, type)) and (second := converted(right, type)):
            return ir.Primitive(span, first.type, "joined", [first, second])
    if left.type.name == "set" and symbol in SET_OPERATORS and (second := converted(right, left.type)):
        return library_call(scope, span, SET_OPERATORS[symbol], left, second)
    if left.type.name == "list" and symbol == "*" and right.type == INT:
        return ir.Primitive(span, left.type, "repeated", [left, right])
    for row in fitting(spelled(f"_ {symbol} _"), 0, left):
        if second := converted(right, row.parameters[1]):
            return ir.Primitive(span, row.result, row.primitive, [fit(left, row.parameters[0]), second])
    for type in OWN_OPERATORS.get(symbol, ()):
        if (first := converted(left, type)) and (second := converted(right, type)):
            plain = ir.Operation(span, type, symbol, [first, second])
            return ir.Primitive(span, REAL, "finite", [plain]) if type == REAL else plain
    names = {left.type.name, right.type.name}
    if names == {"text", "int"} and symbol == "+":
        hint = 'put the number in the text: `"total {n}"`'
    elif left.type.name == "list" and symbol == "+":
        hint = "add one item with `xs.append(item)`"
    elif left.type.name in ("set", "dict") and (left.type.name == "dict" or symbol not in SET_OPERATORS):
        hint = "sets have `|`, `&` and `-`; build anything else with a comprehension"
    elif names == {"set", "list"} and symbol in SET_OPERATORS:
        hint = "make the list a set first, with `set(...)`"
    elif "tuple" in names or names == {"point", "real"}:
        hint = "work part by part, as in `(a[0] + b[0], a[1] + b[1])`"
    else:
        other = right.type.name if left.type in (INT, POINT) else left.type.name
        hint = HINTS.get((other, "int" if "point" not in names else "point"), "make both sides the same type")
    raise Mistake(f"`{symbol}` cannot take {described(left.type)} and {described(right.type)}", span, hint)


def unary(scope: Scope, node: tree.UnaryExpr) -> ir.Expression:
    symbol, inner, span = node.operator, node.operand, node.span
    if symbol == "-" and isinstance(inner, tree.IntLiteral | tree.RealLiteral):
        return ir.Constant(span, INT if isinstance(inner, tree.IntLiteral) else REAL, -inner.value)
    value = scope.value(inner, INT)
    if symbol == "~":
        return ir.Operation(span, INT, "^", [fit(value, INT), ir.Constant(span, INT, -1)])
    if value.type == DIRECTION and symbol == "-":
        return arithmetic(scope, "+", value, ir.Constant(span, INT, 180), span)
    if value.type not in (INT, REAL, POINT):
        raise Mistake(f"`{symbol}` cannot take {described(value.type)}", span, "it takes a number or a point")
    return arithmetic(scope, "*", value, ir.Constant(span, INT, -1), span) if symbol == "-" else value


def comparison(scope: Scope, node: tree.ComparisonExpr) -> ir.Expression:
    nodes, symbols = node.operands, node.operators
    if len(symbols) == 1:
        if symbols[0].endswith("in"):
            return _compare(scope, symbols[0], *_member_and_collection(scope, *nodes), node.span)
        left, right = of_one_type(scope, nodes, None)
        return _compare(scope, symbols[0], left, right, node.span)
    links = []
    left = scope.value(nodes[0])
    for symbol, operand in zip(symbols, nodes[1:], strict=True):
        right = scope.value(operand, left.type)
        kept = scope.temporary(right.type, right.span)
        links.append(_compare(scope, symbol, left, ir.Bind(right.span, right.type, kept, right), node.span))
        left = ir.load(kept)
    return ir.Operation(node.span, BOOL, "and", links)


def _member_and_collection(scope: Scope, first: tree.Expr, second: tree.Expr) -> tuple[ir.Expression, ir.Expression]:
    if ambiguity(scope, first):
        collection = scope.value(second)
        return scope.value(first, collection.type.items[0] if collection.type.items else None), collection
    member = scope.value(first)
    return member, scope.value(second, list_of(member.type) if member.type.values else None)


def _compare(scope: Scope, symbol: str, left: ir.Expression, right: ir.Expression, span: Span) -> ir.Expression:
    if symbol == "not in":
        return ir.Operation(span, BOOL, "not", [contains(scope, left, right, span)])
    if symbol == "in":
        return contains(scope, left, right, span)
    return compared(scope, symbol, left, right, span)


def compared(scope: Scope, symbol: str, left: ir.Expression, right: ir.Expression, span: Span) -> ir.Expression:
    try:
        operands = common([without_plan(left), without_plan(right)])
    except Mistake as mistake:
        hint = mistake.diagnostic.help
        raise Mistake(f"cannot compare {described(left.type)} with {described(right.type)}", span, hint) from None
    type = operands[0].type
    if symbol in ("==", "!="):
        return ir.Operation(span, BOOL, symbol, operands)
    if not has_order(type):
        subset = "; a subset is `all(x in b for x in a)`" * (type.name == "set" and not span.source.standard)
        raise Mistake(f"{described(type)} has no order", span, f"it can be compared with `==` and `!=`{subset}")
    return ir.Operation(span, BOOL, symbol, [order_key(scope, operand) for operand in operands])


def needs_order_key(scope: Scope, type: Type) -> bool:
    return any(each.kind or (each == DIRECTION and scope.checker.outline.hex) for each in type.parts())


def order_key(scope: Scope, value: ir.Expression) -> ir.Expression:
    """Agents go by number and directions as in `directions`, which is not how they are held."""
    span, type = value.span, value.type
    if type == BOOL:
        return ir.Primitive(span, INT, "int", [value])
    if not needs_order_key(scope, type):
        return value
    if type.kind:
        return ir.Primitive(span, INT, "number_of", [value])
    if type == DIRECTION:
        turned = ir.Operation(span, INT, "-", [value, ir.Constant(span, INT, HEX_WAYS[0])])
        return ir.Operation(span, INT, "&", [turned, ir.Constant(span, INT, 7)])
    if type.name == "list":
        return library_call(scope, span, "_order_keys", value)
    whole = scope.temporary(type, span)
    holders = [ir.Bind(span, type, whole, value), *[ir.load(whole)] * (len(type.items) - 1)]
    keys = [order_key(scope, part_at(holder, at, span)) for at, holder in enumerate(holders)]
    return ir.Operation(span, Type("tuple", [key.type for key in keys]), "pair", keys)


def contains(scope: Scope, member: ir.Expression, collection: ir.Expression, span: Span) -> ir.Expression:
    if collection.type == RANGE:
        number = member if member.type == REAL else fit(member, INT)
        return ir.Primitive(span, BOOL, "in_range", [number, collection])
    if isinstance(collection, ir.Primitive) and collection.name in ("all_cells", "vacant"):
        return ir.Primitive(span, BOOL, "is_vacant" if collection.name == "vacant" else "inside", [fit(member, POINT)])
    if isinstance(collection, ir.Primitive) and collection.name == "marked":
        return ir.Primitive(span, BOOL, "is_marked", [cell_at(scope, fit(member, POINT))])
    if collection.type == TEXT:
        return ir.Operation(span, BOOL, "in", [fit(member, TEXT), collection])
    if part_types(collection.type):
        raise Mistake(
            f"`(a, b)` is a {collection.type.name}, and nothing is `in` it",
            collection.span,
            "a list is written `[a, b]`",
        )
    collection = collection if collection.type.name in ("dict", "set") else as_list(collection)
    if member.type.name in ("point", "real", "tuple"):
        collection = converted(collection, list_of(member.type)) or collection
    return ir.Operation(span, BOOL, "in", [fit_item(collection.type, 0, member), collection])
