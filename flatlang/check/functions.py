"""The built-in functions and methods that need more than their spellings in the registry."""

from collections.abc import Callable

from flatlang.analysis.effects import LOOKING, own_effects
from flatlang.check import folds, restoring, searching
from flatlang.check.closures import applied, function_in
from flatlang.check.expressions import formatted
from flatlang.check.list_fields import edit
from flatlang.check.mistakes import Mistake, Undeclared, called, count_arguments, described
from flatlang.check.names import kind
from flatlang.check.operators import needs_order_key
from flatlang.check.scopes import Scope
from flatlang.check.signatures import call_of, editable
from flatlang.check.types import as_list, as_map, fit_item, item_type
from flatlang.check.versions import library, library_call
from flatlang.language import ir
from flatlang.language.primitives import Changes, words
from flatlang.language.types import INT, NOTHING, POINT, TEXT, agent_of, list_of
from flatlang.syntax import tree
from flatlang.syntax.sources import is_as_saved, library_help


def plain(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    return call_of(scope, node, f"{called(node)}()")


def fail(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """A standard rule may have grown stricter about its arguments since a world was saved."""
    line = scope.checker.world_node
    is_excused = node.span.source.standard and line and is_as_saved(line.span.source)
    return ir.Constant(node.span, NOTHING, None) if is_excused else plain(scope, node)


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
    written = count_arguments(node, 1, 2, form="xs, key")
    items = as_list(scope.value(written[0]))
    if written[1:]:
        key = function_in(scope, written[1], "p -> p.x")
        folds.check_order(
            applied(scope, key, [ir.load(scope.temporary(item_type(items), node.span))], node.span).type,
            written[1].span,
        )
        return library_call(scope, node.span, "_sorted", items, key)
    folds.check_order(items.type, node.span)
    if needs_order_key(scope, items.type):
        return library_call(scope, node.span, "_sorted_by_keys", items)
    return ir.Primitive(node.span, items.type, "in_order", [items])


def choose(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    return (
        folds.weighted(scope, node) if len(count_arguments(node, 1, 2, form="xs, weight")) == 2 else plain(scope, node)
    )


def sample(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """A list that need not be made is asked for each item, if nothing can change it meanwhile."""
    written, span = count_arguments(node, 2, form="xs, n"), node.span
    items, count = as_list(scope.value(written[0])), scope.typed(written[1], INT)
    if getattr(items, "name", "") not in ("agents_of", "all_cells", "range_items") or any(
        isinstance(piece, ir.Call | ir.Bind) or not LOOKING - {Changes.ARGUMENT} >= {*own_effects(piece)}
        for piece in ir.walk([items, count])
    ):
        return library_call(scope, span, "sample", items, count)
    loops = folds.LoopNest(scope, span, library_call(scope, span, "_ranks", folds.length(items, span), count))
    loops.item = ir.Primitive(span, item_type(items), "item_at", [items, loops.item])
    return loops.collected()


def from_library(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    definition = library().declarations[word := called(node)]
    assert isinstance(definition, tree.FunctionDecl)
    names = [parameter.name.value for parameter in definition.parameters]
    values: list[ir.Expression] = []
    for argument in count_arguments(node, len(names), form=", ".join(names)):
        values.append(
            scope.value(
                argument, values[0].type.items[0] if word == "heap_push" and values and values[0].type.items else None
            )
        )
    if word.startswith("heap_"):
        if editable(values[0]).type.name != "list":
            raise Mistake(
                f"a heap is a list, and this is {described(values[0].type)}",
                values[0].span,
                "start with `let heap = []`",
            )
        values[1:] = [fit_item(values[0].type, 0, value) for value in values[1:]]
        return edit(scope, node.span, values, lambda *given: library_call(scope, node.span, word, *given))
    return library_call(scope, node.span, word, *values)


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
    if called(node) == "items":
        return library_call(scope, node.span, "_items", table)
    type = list_of(item_type(table, 1))
    return ir.Primitive(node.span, type, "values_of", [table, ir.Operation(node.span, type, "list", [])])


FUNCTIONS: dict[str, Callable[[Scope, tree.CallExpr], ir.Expression]] = {
    **dict.fromkeys(words(after="()"), plain),
    **restoring.FUNCTIONS,
    **dict.fromkeys(library_help(), from_library),
    **dict.fromkeys(searching.FORMS, searching.search),
    **{"set": folds.set_of_items, "best": folds.extreme, "choose": choose, "sample": sample},
    **{"sorted": in_order, "text": text, "join": join, "numbered": numbered, "stamp": stamp, "fail": fail},
    **{"len": folds.len_of, "count": folds.count, "sum": folds.sum_of, "mean": folds.mean, "first": folds.first},
    **{"any": folds.any_or_all, "all": folds.any_or_all, "min": folds.extreme, "max": folds.extreme},
}
# By the name of the type that has them. Each takes the value before the dot, too.
METHODS: dict[str, dict[str, Callable[[Scope, tree.CallExpr, ir.Expression], ir.Expression]]] = {
    "point": dict.fromkeys(words("point.", "()"), method) | {"ray": ray},
    "list": dict.fromkeys(words("list.", "()"), method),
    "dict": {
        "keys": dict_items,
        **dict.fromkeys(words("dict.", "()"), method),
        "values": dict_items,
        "items": dict_items,
    },
    "set": dict.fromkeys(words("set.", "()"), method),
}
