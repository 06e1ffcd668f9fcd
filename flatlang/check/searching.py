"""`distances`, `shortest_path` and `regions`: checks the functions that they are given, and calls the library."""

from __future__ import annotations

from flatlang.check.closures import applied, function_in
from flatlang.check.mistakes import Mistake, called, count_arguments, described
from flatlang.check.scopes import Closure, Scope
from flatlang.check.types import as_list, as_source, blank, check_key, fit, item_type, unify
from flatlang.check.versions import Argument, library_call
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, RANGE, REAL, list_of
from flatlang.syntax import tree

FORMS = {"distances": "start, next, cost", "shortest_path": "start, next, is_goal, cost", "regions": "items, next"}


def search(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    word, span = called(node), node.span
    most = FORMS[word].count(",") + 1
    first, *functions = count_arguments(node, *sorted({most - (word != "regions"), most}), form=FORMS[word])
    start = scope.value(first)
    is_many = word == "regions" or start.type.is_container or start.type == RANGE
    starts = as_list(start) if is_many else ir.Operation(span, list_of(start.type), "list", [start])
    check_key(state := item_type(starts), first.span)
    some = ir.load(scope.temporary(state, span))

    def tried(node: tree.Expr, example: str, count: int = 1) -> tuple[Closure, ir.Expression]:
        closure = function_in(scope, node, example)
        return closure, applied(scope, closure, [some] * count, node.span)

    following, states = tried(functions.pop(0), "p -> p.sides")
    if not unify(given := as_source(states)[1], state):
        title = f"this gives states that are each {described(given)}, and the first is {described(state)}"
        raise Mistake(title, states.span, "give a collection of states of the start's type")
    arguments: list[Argument] = [starts, following]
    if word == "shortest_path":
        is_goal, test = tried(functions.pop(0), "p -> p == goal")
        fit(test, BOOL)
        arguments.append(is_goal)
    if functions:
        cost, amount = tried(functions[0], "(a, b) -> b.height", 2)
        arguments += [cost, blank(amount.type if amount.type == REAL else fit(amount, INT).type, span)]
    return library_call(scope, span, f"_{word}{'_by_cost' * bool(functions)}", *arguments)
