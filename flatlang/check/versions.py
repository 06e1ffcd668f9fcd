"""A `def` is checked anew for each list of types and functions that it is given. So is the library of built-in ones."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import cache

from flatlang.base.diagnostics import Source, Span
from flatlang.check.mistakes import Mistake, UnknownType
from flatlang.check.modules import Module
from flatlang.check.names import function_named
from flatlang.check.owners import bounds_of, within
from flatlang.check.scopes import Closure, Scope, Statements
from flatlang.check.types import fit, unify
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.language.types import INT, NOTHING, UNKNOWN, Type
from flatlang.syntax import tree
from flatlang.syntax.parser import parse_part
from flatlang.syntax.sources import library_source

Argument = ir.Expression | Closure

# A recursive function that wraps its untyped argument in a list would need versions without end.
MOST_VERSIONS = 60


def _parameter_for_here(scope: Scope, definition: tree.FunctionDecl, arguments: list[Argument]) -> int | None:
    """Which one is given the `here` of `on cell`, and stays so. The function may then write that cell."""
    for at, (parameter, argument) in enumerate(zip(definition.parameters, arguments, strict=True)):
        if scope.cell and isinstance(argument, ir.Load) and argument.variable is scope.here:
            assigned = {
                each.text
                for inner in definition.walk()
                if isinstance(inner, tree.AssignStmt)
                for each in getattr(inner.target, "items", [inner.target])
            }
            return None if parameter.name.value in assigned else at
    return None


def check_if_typed(home: Scope, definition: tree.FunctionDecl) -> None:
    """A function with an untyped parameter can be checked only for a call."""
    written = [parameter.type for parameter in definition.parameters if parameter.type]
    if len(written) == len(definition.parameters):
        version(home, definition, [home.type(type) for type in written])


def _identity(home: Scope, given: Type | Closure) -> Hashable:
    """The same in every round."""
    if isinstance(given, Type):
        return home.checker.inference.name_of(given)
    is_named = isinstance(given.node, tree.Name) and not given.held
    if is_named and home.module is library() and (found := function_named(given.scope, given.node.text)):
        return found[0].span, given.scope.part and given.scope.part.symbol
    return given.node.span, len(given.held), given.scope.version, given.scope.part and given.scope.part.symbol


def version(
    home: Scope,
    definition: tree.FunctionDecl,
    given: Sequence[Type | Closure],
    here_at: int | None = None,
    site: Span | None = None,
) -> ir.Function:
    """With `here_at`, it takes the cell's number too, last."""
    checker, part, name = home.checker, home.part, definition.name
    versions = checker.versions.setdefault((part, definition.span), {})
    types = [
        type for each in given for type in ([held.type for held in each.held] if isinstance(each, Closure) else [each])
    ]
    types += [INT] * (here_at is not None)
    if (key := (*(_identity(home, each) for each in given), here_at)) in versions:
        for type, first in zip(types, checker.argument_types[versions[key]], strict=True):
            unify(type, first)
        return versions[key]
    checker.versions_made_at[site] += 1
    if site and checker.versions_made_at[site] > MOST_VERSIONS and home.module.name != "_":
        raise Mistake(f"`{name.value}` is called with ever more types", name.span, "give its parameters types")
    gives_value = any(isinstance(inner, tree.ReturnStmt) and inner.value for inner in definition.walk())
    identity = part and part.symbol, definition.span, key
    inferred = checker.inference.recall(identity) or (UNKNOWN if gives_value else NOTHING)
    result = home.type(definition.result) if definition.result else inferred
    symbol = f"f{len(versions)}_{f'o{part.symbol}' if part else home.module.prefix}_{ir.mangled(name.value)}"
    function = versions[key] = ir.Function(symbol, name.span, result, f"`{name.value}`")
    function.is_built_in = home.module.name == "_"
    function.is_method = part is not None and part.owner.kind.name != WORLD
    scope = checker.scope_of(part, function, function.is_method) if part else Scope(checker, home.module, function)
    scope.result, scope.version, checker.argument_types[function] = definition.result, identity, types

    def body() -> Statements:
        checks: Statements = []
        for at, (parameter, each) in enumerate(zip(definition.parameters, given, strict=True)):
            if isinstance(each, Closure):
                held = [scope.temporary(variable.type, parameter.span) for variable in each.held]
                scope.closures[parameter.name.value] = each._replace(held=held)
                function.parameters += held
                continue
            function.parameters.append(variable := scope.declare(parameter.name, each))
            scope.here = variable if at == here_at else scope.here
            if isinstance(parameter.type, tree.RangeExpr):
                value = within(ir.load(variable), bounds_of(scope, parameter.type), variable.name)
                checks.append(ir.Evaluate(parameter.span, value))
        if here_at is not None:
            scope.cell = scope.temporary(INT, name.span)
            function.parameters.append(scope.cell)
        statements = checks + scope.block(definition.body)
        if function.result != NOTHING:
            statements.append(ir.Fail(name.span, f"`{name.value}` reached its end without a `return`"))
        return statements

    checker.defer(scope, body)
    return function


def call_with(
    scope: Scope,
    span: Span,
    home: Scope,
    definition: tree.FunctionDecl,
    given: list[Argument],
    agent: ir.Expression | None = None,
) -> ir.Expression:
    here_at = _parameter_for_here(scope, definition, given)
    function = version(
        home, definition, [each if isinstance(each, Closure) else each.type for each in given], here_at, span
    )
    if function.result == UNKNOWN:
        scope.checker.finish(function)
    if function.result == UNKNOWN:
        hint = f"say what it gives: `def {definition.name.value}(...) -> int:`"
        raise UnknownType("this calls itself, and no other `return` tells its type", span, hint)
    arguments = [agent] if agent else []
    for each in given:
        arguments += [ir.load(variable, span) for variable in each.held] if isinstance(each, Closure) else [each]
    arguments += [ir.load(scope.cell, span)] if scope.cell and here_at is not None else []
    return scope.surviving(ir.Call(span, function.result, function, arguments))


class _ParsedOnUse(dict[str, tree.Declaration]):
    """To parse the whole library would add a sixth to start-up."""

    def __init__(self, source: Source) -> None:
        found = re.finditer(r"^def (\w+).*\n(?: .*\n)*", source.text, re.MULTILINE)
        self._spans = {each[1]: Span(source, *each.span()) for each in found}

    def __contains__(self, name: object) -> bool:
        return name in self._spans

    def __missing__(self, name: str) -> tree.Declaration:
        (node,) = parse_part(self._spans[name])
        assert isinstance(node, tree.FunctionDecl)
        return self.setdefault(name, node)


@cache
def library() -> Module:
    return Module("_", _ParsedOnUse(library_source()), source=library_source())


def library_call(scope: Scope, span: Span, name: str, *given: Argument) -> ir.Expression:
    """What is found wrong inside the library is laid at the call."""
    checker, definition = scope.checker, library().declarations[name]
    assert isinstance(definition, tree.FunctionDecl)
    home, known, waiting = Scope(checker, library(), scope.function), len(checker.mistakes), set(checker.waiting)
    arguments = [
        fit(each, home.type(parameter.type)) if parameter.type and not isinstance(each, Closure) else each
        for each, parameter in zip(given, definition.parameters, strict=True)
    ]
    try:
        call = call_with(scope, span, home, definition, arguments)
        while new := [each for each in checker.waiting if each not in waiting and each.span.source is library().source]:
            checker.finish(new[0])
        return call
    finally:
        for mistake in checker.mistakes[known:]:
            if mistake.diagnostic.span and mistake.diagnostic.span.source is library().source:
                mistake.diagnostic.span = span
