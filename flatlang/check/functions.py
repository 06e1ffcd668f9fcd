"""The built-in functions, and the methods of lists and dicts. To add a plain one, add a row to SIGNATURES."""

from collections.abc import Callable

from flatlang.check import folds, restoring
from flatlang.check.expressions import formatted
from flatlang.check.mistakes import Mistake, called, count_arguments, described
from flatlang.check.names import kind
from flatlang.check.scopes import Scope
from flatlang.check.types import as_list, converted, fit, fit_item, item_type
from flatlang.language import ir
from flatlang.language.types import BOOL, DIRECTION, INT, NOTHING, PLAN, POINT, REAL, TEXT, Type, agent_of, list_of
from flatlang.syntax import tree

TEXTS, INTS = list_of(TEXT), list_of(INT)
SAME = ""  # in place of a primitive: the argument itself

# For each function: its parameters' types, its result's, and the primitive. The first row that fits is used.
SIGNATURES: dict[str, list[tuple[list[Type], Type, str]]] = {
    "abs": [([INT], INT, "absolute"), ([REAL], REAL, "abs")],
    "sign": [([INT], INT, "sign"), ([REAL], INT, "sign"), ([POINT], POINT, "sign_of_point")],
    "round": [([INT], INT, SAME), ([REAL], INT, "rounded"), ([REAL, INT], REAL, "rounded_to")],
    "floor": [([INT], INT, SAME), ([REAL], INT, "rounded_down")],
    "ceil": [([INT], INT, SAME), ([REAL], INT, "rounded_up")],
    "sqrt": [([REAL], REAL, "root")],
    "int": [([INT], INT, SAME), ([REAL], INT, "truncated"), ([BOOL], INT, "int"), ([TEXT], INT, "int_of_text")],
    "real": [([REAL], REAL, SAME), ([TEXT], REAL, "real_of_text")],
    "ord": [([TEXT], INT, "code_of")],
    "chr": [([INT], TEXT, "character_of")],
    "upper": [([TEXT], TEXT, "upper")],
    "lower": [([TEXT], TEXT, "lower")],
    "strip": [([TEXT], TEXT, "stripped")],
    "replace": [([TEXT, TEXT, TEXT], TEXT, "replaced")],
    "split": [([TEXT], TEXTS, "split_words"), ([TEXT, TEXT], TEXTS, "split_at")],
    "ints": [([TEXT], INTS, "ints")],
    "distance": [([POINT, POINT], INT, "distance")],
    "rowcol": [([INT, INT], POINT, "rowcol")],
    "direction": [([TEXT], DIRECTION, "direction"), ([POINT], DIRECTION, "direction_of_step")],
    "letter": [([DIRECTION], TEXT, "letter_of")],
    "angle": [([TEXT], INT, "angle")],
    "angles": [([TEXT], INTS, "angles")],
    "random": [([], REAL, "random_real"), ([INT], INT, "random_below")],
    "chance": [([REAL], BOOL, "chance")],
    "find": [([TEXT], POINT, "find")],
    "stamp": [([TEXT, POINT], NOTHING, "stamp"), ([TEXTS, POINT], NOTHING, "stamp")],
    "fail": [([TEXT], NOTHING, "fail")],
    "restore_tick": [([INT], NOTHING, "restore_tick")],
    "restore_random": [([INT], NOTHING, "restore_random")],
    "restore_map": [([TEXT], NOTHING, "restore_map")],
    "restore_agents": [([TEXT, INT], NOTHING, "restore_agents")],
    "restore_highway": [([POINT, INT, TEXT], NOTHING, "restore_highway")],
    "restore_cells": [([TEXT, TEXT], NOTHING, "restore_cells")],
    "restore_knowledge": [([TEXT], NOTHING, "restore_knowledge")],
    "restore_findings": [([BOOL, BOOL, BOOL, INT, INT, POINT], NOTHING, "restore_findings")],
    "restored_plan": [([], PLAN, "restored_plan"), ([TEXTS, INT], PLAN, "restored_plan")],
    "has_input": [([], BOOL, "has_input")],
    "read_int": [([], INT, "read_int")],
    "read_word": [([], TEXT, "read_word")],
    "read_letters": [([], TEXT, "read_letters")],
    "read_line": [([], TEXT, "read_line")],
    "read_lines": [([INT], TEXTS, "read_lines")],
    "read_block": [([], TEXT, "read_block")],
    "read_all": [([], TEXT, "read_all")],
    "pattern": [([TEXT], TEXTS, "pattern_rows")],
    "read_pattern": [([], TEXTS, "read_pattern")],
}
SQUARE_ONLY = ("rowcol", "stamp", "find")


def plain(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    word, span = called(node), node.span
    if word in SQUARE_ONLY and scope.checker.outline.hex:
        raise Mistake(f"`{word}` is for square worlds", span, "on hex, write places as `(x, y)`")
    rows = SIGNATURES[word]
    written = count_arguments(node, *sorted({len(row[0]) for row in rows}), form=", ".join(map(str, rows[-1][0])))
    rows = [row for row in rows if len(row[0]) == len(written)]
    only = rows[0][0] if len(rows) == 1 else [None] * len(written)
    values = [scope.value(argument, type) for argument, type in zip(written, only, strict=True)]
    if word == "int" and values[0].type.name == "enum":
        return ir.Primitive(span, INT, "int", values)
    for types, result, primitive in rows:
        arguments = [fitted for value, type in zip(values, types, strict=True) if (fitted := converted(value, type))]
        if len(arguments) == len(values):
            return scope.surviving(ir.Primitive(span, result, primitive, arguments)) if primitive else arguments[0]
    for value, type in zip(values, rows[0][0], strict=True):
        fit(value, type)
    raise AssertionError


def _only_list(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 1, form="xs")
    return as_list(scope.value(written[0]))


def rearranged(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    items, word = _only_list(scope, node), called(node)
    if word == "sorted":
        folds.check_order(items.type, node.span)
    primitive = {"list": "copied", "sorted": "in_order", "reversed": "backwards", "shuffle": "shuffled"}[word]
    return ir.Primitive(node.span, items.type, primitive, [items])


def choose(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    items = _only_list(scope, node)
    return ir.Primitive(node.span, item_type(items), "choose", [items])


def text(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 1, form="value")
    return formatted(scope, "formatted", node.span, [scope.value(written[0])])


def join(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 1, 2, form="xs, separator")
    call = formatted(scope, "join", node.span, [as_list(scope.value(written[0]))])
    call.arguments += [scope.typed(separator, TEXT, "the list comes first") for separator in written[1:]]
    return call


def index(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 2, form="xs, value")
    items = scope.value(written[0])
    if items.type == TEXT:
        return ir.Primitive(node.span, INT, "index_in_text", [items, scope.typed(written[1], TEXT)])
    items = as_list(items)
    return ir.Primitive(node.span, INT, "index_of", [items, scope.typed(written[1], item_type(items))])


def numbered(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 2, form="Kind, number")
    if not isinstance(written[0], tree.Name):
        raise Mistake("expected a kind of agent", written[0].span, "write such as `numbered(Ant, 1)`")
    named = kind(scope, written[0]).kind
    arguments = [ir.Constant(node.span, INT, named.number), scope.typed(written[1], INT)]
    return ir.Primitive(node.span, agent_of(named.name), "agent_numbered", arguments)


def append(scope: Scope, node: tree.CallExpr, items: ir.Expression) -> ir.Expression:
    written = count_arguments(node, 1, form="item")
    item = fit_item(items.type, 0, scope.value(written[0], items.type.items[0]))
    return ir.Primitive(node.span, NOTHING, "append", [editable(items), item])


def pop(scope: Scope, node: tree.CallExpr, items: ir.Expression) -> ir.Expression:
    written = count_arguments(node, 0, 1, form="index")
    where = [scope.typed(argument, INT) for argument in written]
    return ir.Primitive(node.span, item_type(items), "pop_at" if where else "pop", [editable(items), *where])


def dict_items(scope: Scope, node: tree.CallExpr, table: ir.Expression) -> ir.Expression:
    count_arguments(node, 0)
    if called(node) == "keys":
        return as_list(table)
    type = list_of(item_type(table, 1))
    return ir.Primitive(node.span, type, "values_of", [table, ir.Operation(node.span, type, "list", [])])


def get(scope: Scope, node: tree.CallExpr, table: ir.Expression) -> ir.Expression:
    written = count_arguments(node, 2, form="key, default")
    key, default = (fit_item(table.type, at, scope.value(written[at], table.type.items[at])) for at in (0, 1))
    return ir.Primitive(node.span, default.type, "look_up_or", [table, key, default])


def take(scope: Scope, node: tree.CallExpr, table: ir.Expression) -> ir.Expression:
    written = count_arguments(node, 1, form="key")
    key = scope.typed(written[0], item_type(table))
    return ir.Primitive(node.span, item_type(table, 1), "take", [editable(table), key])


def editable(container: ir.Expression) -> ir.Expression:
    if isinstance(container, ir.Load) and container.variable.shared and container.variable.fixed:
        title = f"`{container.variable.name}` is {described(container.type)} that is fixed when the world is made"
        raise Mistake(title, container.span, f"change a copy: `list({container.variable.name})`")
    return container


FUNCTIONS: dict[str, Callable[[Scope, tree.CallExpr], ir.Expression]] = {
    **dict.fromkeys(SIGNATURES, plain),
    **restoring.FUNCTIONS,
    **dict.fromkeys(["list", "sorted", "reversed", "shuffle"], rearranged),
    **{"choose": choose, "text": text, "join": join, "index": index, "numbered": numbered},
    **{"len": folds.len_of, "count": folds.count, "sum": folds.sum_of, "first": folds.first},
    **{"any": folds.any_or_all, "all": folds.any_or_all, "min": folds.extreme, "max": folds.extreme},
}
# By the name of the type that has them. Each takes the value before the dot, too.
METHODS: dict[str, dict[str, Callable[[Scope, tree.CallExpr, ir.Expression], ir.Expression]]] = {
    "list": {"append": append, "pop": pop},
    "dict": {"keys": dict_items, "values": dict_items, "get": get, "pop": take},
}
