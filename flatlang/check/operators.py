"""Arithmetic and comparisons: for each operator and pair of types, what is done."""

import operator as python

from flatlang.base.diagnostics import Span
from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.check.expressions import of_one_type
from flatlang.check.mistakes import Mistake, described
from flatlang.check.names import ambiguity, cell_at
from flatlang.check.scopes import Scope
from flatlang.check.signatures import fitting
from flatlang.check.types import HINTS, as_list, common, converted, fit, fit_item, without_plan
from flatlang.language import ir
from flatlang.language.primitives import spelled
from flatlang.language.types import BOOL, DIRECTION, INT, POINT, RANGE, REAL, TEXT, Type, list_of
from flatlang.syntax import tree

# The types for which an operator is Python's own. The registry has the rest.
OWN_OPERATORS = {**dict.fromkeys("+-*", (REAL,)), **dict.fromkeys("&|^", (INT, BOOL))}
# What may also be written with its whole number first.
COMMUTING = (("*", "text"), ("*", "list"), ("+", "direction"))
FOLDED = {"+": python.add, "-": python.sub, "*": python.mul}
ORDERED = ("int", "real", "text", "enum", "list")


def binary(scope: Scope, node: tree.BinaryExpr, expected: Type | None) -> ir.Expression:
    left = without_plan(scope.value(node.left, expected if expected and not expected.values else None))
    right, span = right_operand(scope, left, node.right), node.span
    if left.type != INT or (node.operator, right.type.name) not in COMMUTING:
        return arithmetic(node.operator, left, right, span)
    # A call works out its arguments from left to right, whatever its body does with them.
    number, other = (ir.load(scope.temporary(side.type, span)) for side in (left, right))
    swapped = arithmetic(node.operator, other, number, span)
    function = scope.outlined(span, swapped.type, [ir.Return(span, swapped)])
    function.parameters.reverse()
    return ir.Call(span, swapped.type, function, [left, right])


def right_operand(scope: Scope, left: ir.Expression, node: tree.Expr) -> ir.Expression:
    return without_plan(scope.value(node, left.type if left.type.is_container else INT))


def arithmetic(symbol: str, left: ir.Expression, right: ir.Expression, span: Span) -> ir.Expression:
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
        return arithmetic("+", value, ir.Constant(span, INT, 180), span)
    if value.type not in (INT, REAL, POINT):
        raise Mistake(f"`{symbol}` cannot take {described(value.type)}", span, "it takes a number or a point")
    return arithmetic("*", value, ir.Constant(span, INT, -1), span) if symbol == "-" else value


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
    return compared(symbol, left, right, span)


def compared(symbol: str, left: ir.Expression, right: ir.Expression, span: Span) -> ir.Expression:
    try:
        operands = common([without_plan(left), without_plan(right)])
    except Mistake as mistake:
        hint = mistake.diagnostic.help
        raise Mistake(f"cannot compare {described(left.type)} with {described(right.type)}", span, hint) from None
    type = operands[0].type
    if symbol not in ("==", "!=") and (type.name not in ORDERED or not has_order(type)):
        hint = "compare their `.x` or `.y`" if type == POINT else "it can be compared with `==` and `!=`"
        raise Mistake(f"{described(type)} has no order", span, hint)
    return ir.Operation(span, BOOL, symbol, operands)


def has_order(type: Type) -> bool:
    return type.name not in ("dict", "agent", "plan") and all(map(has_order, type.items))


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
    if collection.type == POINT:
        raise Mistake("`(a, b)` is a point, and nothing is `in` it", collection.span, "a list is written `[a, b]`")
    collection = collection if collection.type.name == "dict" else as_list(collection)
    if member.type in (POINT, REAL):
        collection = converted(collection, list_of(member.type)) or collection
    return ir.Operation(span, BOOL, "in", [fit_item(collection.type, 0, member), collection])
