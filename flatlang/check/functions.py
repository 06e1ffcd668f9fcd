"""The built-in functions and methods that need more than their spellings in the registry."""

from collections.abc import Callable

from flatlang.check import folds, restoring
from flatlang.check.expressions import formatted
from flatlang.check.mistakes import Mistake, Undeclared, called, count_arguments
from flatlang.check.names import kind
from flatlang.check.scopes import Scope
from flatlang.check.signatures import call_of
from flatlang.check.types import as_list, as_map, item_type
from flatlang.language import ir
from flatlang.language.primitives import words
from flatlang.language.types import INT, NOTHING, POINT, TEXT, agent_of, list_of
from flatlang.syntax import tree


def plain(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    return call_of(scope, node, f"{called(node)}()")


def stamp(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    map, corner = count_arguments(node, 2, form="map, point")
    arguments = [as_map(scope.value(map)), scope.typed(corner, POINT)]
    return scope.surviving(ir.Primitive(node.span, NOTHING, "stamp", arguments))


def method(scope: Scope, node: tree.CallExpr, receiver: ir.Expression) -> ir.Expression:
    return call_of(scope, node, f"{receiver.type.name}.{called(node)}()", receiver)


def ray(scope: Scope, node: tree.CallExpr, start: ir.Expression) -> ir.Expression:
    if len(node.arguments) == 1 and not scope.checker.outline.bounded:
        hint = f"say how many cells: `ray({node.arguments[0].text}, 10)`"
        raise Undeclared("a ray has no end in an unbounded world", node.span, hint)
    return method(scope, node, start)


def in_order(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    folds.check_order((items := plain(scope, node)).type, node.span)
    return items


def text(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 1, form="value")
    return formatted(scope, "formatted", node.span, [scope.value(written[0])])


def join(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 1, 2, form="xs, separator")
    call = formatted(scope, "join", node.span, [as_list(scope.value(written[0]))])
    call.arguments += [scope.typed(separator, TEXT, "the list comes first") for separator in written[1:]]
    return call


def numbered(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 2, form="Kind, number")
    if not isinstance(written[0], tree.Name):
        raise Mistake("expected a kind of agent", written[0].span, "write such as `numbered(Ant, 1)`")
    named = kind(scope, written[0]).kind
    arguments = [ir.Constant(node.span, INT, named.number), scope.typed(written[1], INT)]
    return ir.Primitive(node.span, agent_of(named.name), "agent_numbered", arguments)


def dict_items(scope: Scope, node: tree.CallExpr, table: ir.Expression) -> ir.Expression:
    count_arguments(node, 0)
    if called(node) == "keys":
        return as_list(table)
    type = list_of(item_type(table, 1))
    return ir.Primitive(node.span, type, "values_of", [table, ir.Operation(node.span, type, "list", [])])


FUNCTIONS: dict[str, Callable[[Scope, tree.CallExpr], ir.Expression]] = {
    **dict.fromkeys(words(after="()"), plain),
    **restoring.FUNCTIONS,
    **{"sorted": in_order, "text": text, "join": join, "numbered": numbered, "stamp": stamp},
    **{"len": folds.len_of, "count": folds.count, "sum": folds.sum_of, "mean": folds.mean, "first": folds.first},
    **{"any": folds.any_or_all, "all": folds.any_or_all, "min": folds.extreme, "max": folds.extreme},
}
# By the name of the type that has them. Each takes the value before the dot, too.
METHODS: dict[str, dict[str, Callable[[Scope, tree.CallExpr, ir.Expression], ir.Expression]]] = {
    "point": dict.fromkeys(words("point.", "()"), method) | {"ray": ray},
    "list": dict.fromkeys(words("list.", "()"), method),
    "dict": {"keys": dict_items, **dict.fromkeys(words("dict.", "()"), method), "values": dict_items},
}
