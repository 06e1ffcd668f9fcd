"""Functions as arguments: telling one from a value, and checking a call of it."""

from __future__ import annotations

from dataclasses import replace

from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake, counted, described
from flatlang.check.names import function_named, is_value
from flatlang.check.patterns import declare_names
from flatlang.check.scopes import Closure, Scope
from flatlang.check.types import part_types
from flatlang.language import ir
from flatlang.language.primitives import spelled
from flatlang.language.types import NOTHING
from flatlang.syntax import tree
from flatlang.syntax.sources import library_source


def closure_of(scope: Scope, node: tree.Expr) -> Closure | None:
    """None unless it is a function. A name that is a value too is the value."""
    if isinstance(node, tree.GroupExpr):
        return closure_of(scope, node.inner)
    if isinstance(node, tree.Name) and node.value in scope.closures and not scope.local(node.value):
        return scope.closures[node.value]
    is_named = isinstance(node, tree.Name) and _arity(scope, node.value) is not None and not is_value(scope, node)
    if not isinstance(node, tree.ShortFunctionExpr | tree.Name) or (isinstance(node, tree.Name) and not is_named):
        return None
    mentioned = [each.value for each in node.walk() if isinstance(each, tree.Name)]
    local = {word: variable for word in mentioned if (variable := scope.local(word))}
    others = [each for word in mentioned if word in scope.closures for each in scope.closures[word].held]
    captured = [*dict.fromkeys(filter(None, [scope.agent, scope.here, scope.cell, *local.values(), *others]))]
    # It may be checked once the scope has gained names that it must not see.
    return Closure(node, replace(scope, names=dict(local), parent=None, is_top=False), captured, captured)


def function_in(scope: Scope, node: tree.Expr, example: str) -> Closure:
    if closure := closure_of(scope, node):
        return closure
    title = f"expected a function, but this is {described(scope.value(node).type)}"
    raise Mistake(title, node.span, f"give the name of one, or write such as `{example}`")


def _arity(scope: Scope, word: str) -> int | None:
    """The fewest arguments that the function of this name takes, if there is one."""
    if found := function_named(scope, word):
        return len(found[0].parameters)
    if (word := word.rstrip("_")) not in scope.checker.dispatch.built_in_functions:
        return None
    return 2 if word in ("min", "max") else min((len(row.parameters) or 1 for row in spelled(f"{word}()")), default=1)


def applied(scope: Scope, closure: Closure, arguments: list[ir.Expression], span: Span) -> ir.Expression:
    inner, node = closure.scope.inner(), closure.node
    if isinstance(node, tree.Name):
        parts = len(part_types(arguments[0].type)) if len(arguments) == 1 and _arity(inner, node.value) != 1 else 0
        names: list[tree.Expr] = [tree.Name(node.span, f"{at}") for at in range(parts or len(arguments))]
        body: tree.Expr = tree.CallExpr(node.span, node, names)
    else:
        written = node.parameters.inner if isinstance(node.parameters, tree.GroupExpr) else node.parameters
        names, body = written.items if isinstance(written, tree.TupleExpr) else [written], node.body
    if len(arguments) == 1 < len(names):
        names = [tree.TupleExpr(node.span, names)]
    if len(names) != len(arguments):
        raise Mistake(
            f"this function takes {counted(len(names))}, and is given {len(arguments)}",
            node.span,
            "write such as `(a, b) -> a + b` for two",
        )
    names = [tree.Name(name.span, f"_{at}") if name.text == "_" else name for at, name in enumerate(names)]
    declared = [declare_names(inner, name, argument.type) for name, argument in zip(names, arguments, strict=True)]
    value = inner.expression(body)
    # The library has one version for all who give it this function, so an error must not point at the first.
    if isinstance(node, tree.Name) and isinstance(value, ir.Call) and span.source is library_source():
        value.span = span
    ending = ir.Evaluate(value.span, value) if value.type == NOTHING else ir.Return(value.span, value)
    function = inner.outlined(node.span, value.type, [*(each for _, dealing in declared for each in dealing), ending])
    held = dict(zip(closure.captured, closure.held, strict=True))
    used = [each for each in function.parameters if each in held]
    function.parameters = [*(variable for variable, _ in declared), *used]
    return scope.surviving(
        ir.Call(span, value.type, function, [*arguments, *(ir.load(held[each], span) for each in used)])
    )
