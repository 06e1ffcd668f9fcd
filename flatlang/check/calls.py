"""Calls: finding the function, and making a version of it for the types that it is given."""

from __future__ import annotations

from contextlib import suppress

from flatlang.base.diagnostics import did_you_mean, listing
from flatlang.check.mistakes import Mistake, Premature, described
from flatlang.check.modules import Module
from flatlang.check.names import no_field, sees, unknown
from flatlang.check.owners import bounds_of, counted, within
from flatlang.check.scopes import EXPRESSIONS, FUNCTIONS, METHODS, Part, Scope, enters
from flatlang.check.types import CONVERSIONS, fit, unify
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.language.types import BOOL, INT, NOTHING, UNKNOWN, Type
from flatlang.syntax.tree import Node

# A recursive function that wraps its untyped argument in a list would need versions without end.
MOST_VERSIONS = 30


@enters(EXPRESSIONS, "call")
def call(scope: Scope, node: Node, expected: Type | None) -> ir.Expression:
    callee, written = node.children[0], node.children[1].children if node.children[1] else []
    if callee.kind == "attribute":
        return _method_call(scope, node, written)
    if callee.kind != "NAME":
        raise Mistake("only a function can be called", callee.span, "to multiply, write `*`")
    word = callee.value
    for owner in (scope.owner, scope.checker.world):
        if owner and sees(scope, owner, word) and owner.members[word][1].kind == "function":
            part, definition = owner.members[word]
            agent = ir.load(scope.agent, callee.span) if scope.agent and owner is scope.owner else None
            return _call(scope, node, part.module, part, definition, agent, written)
    for module, definition in scope.module.find(word):
        if definition.kind == "function":
            return _call(scope, node, module, None, definition, None, written)
    if word in FUNCTIONS:
        return FUNCTIONS[word](scope, node, written)
    raise unknown(scope, callee, called=True)


def _method_call(scope: Scope, node: Node, written: list[Node]) -> ir.Expression:
    receiver, label = node.children[0].children
    holder, word = scope.value(receiver), label.value
    if holder.type.name == "agent":
        owner = scope.checker.owners[holder.type.kind]
        methods = [name for name, (_, member) in owner.members.items() if member.kind == "function"]
        if word in methods:
            part, definition = owner.members[word]
            return _call(scope, node, part.module, part, definition, holder, written)
        hint = did_you_mean(word, methods) or f"declare it in the agent's block: `def {word}():`"
        mistake = no_field(f"`{owner.kind.name}`", label, [], [], hint)
        mistake.diagnostic.title, mistake.diagnostic.label = f"`{owner.kind.name}` has no method `{word}`", ""
        raise mistake
    if method := METHODS.get(f"{holder.type.name}.{word}"):
        return method(scope, node, holder, written)
    own = [name.partition(".")[2] for name in METHODS if name.startswith(f"{holder.type.name}.")]
    hint = f"its methods are {listing(own)}" if own else "only agents, lists and dicts have methods"
    hint = f"write `{word}({receiver.text}{', ...' if written else ''})`" if word in FUNCTIONS else hint
    raise Mistake(f"{described(holder.type)} has no method `{word}`", label.span, hint)


def count_arguments(node: Node, written: list[Node], *allowed: int, form: str = "") -> None:
    if len(written) not in allowed:
        callee = node.children[0]
        word = callee.children[1].value if callee.kind == "attribute" else callee.value
        wanted = counted(allowed[-1]) if len(allowed) == 1 else f"{allowed[0]} to {allowed[-1]} arguments"
        hint = f"write `{word}({form})`" if form or allowed == (0,) else f"see `{word}` in the reference"
        raise Mistake(f"`{word}` takes {wanted}, and has {len(written)} here", node.span, hint)


def _call(
    scope: Scope,
    node: Node,
    module: Module,
    part: Part | None,
    definition: Node,
    agent: ir.Expression | None,
    written: list[Node],
) -> ir.Expression:
    parameters = _parameters(definition)
    count_arguments(node, written, len(parameters), form=", ".join(parameter.text for parameter in parameters))
    own = Scope(scope.checker, module, scope.function, part)
    arguments = [
        scope.typed(argument, own.type(parameter.children[1])) if parameter.children[1] else scope.value(argument)
        for parameter, argument in zip(parameters, written, strict=True)
    ]
    here_at = _parameter_for_here(scope, definition, arguments)
    if scope.cell and here_at is not None:
        arguments.append(ir.load(scope.cell, node.span))
    function = version(own, definition, [argument.type for argument in arguments], here_at)
    if function.result == UNKNOWN:
        scope.checker.finish(function)
    if function.result == UNKNOWN:
        hint = f"say what it gives: `def {definition.children[0].value}(...) -> int:`"
        raise Premature("this calls itself, and no other `return` tells its type", node.span, hint)
    return scope.surviving(ir.Call(node.span, function.result, function, [agent, *arguments] if agent else arguments))


def _parameters(definition: Node) -> list[Node]:
    return definition.children[1].children if definition.children[1] else []


def _parameter_for_here(scope: Scope, definition: Node, arguments: list[ir.Expression]) -> int | None:
    """Which one is given the `here` of `on cell`, and stays so. The function may then write that cell."""
    for at, (parameter, argument) in enumerate(zip(_parameters(definition), arguments, strict=True)):
        if scope.cell and isinstance(argument, ir.Load) and argument.variable is scope.here:
            assigned = {inner.children[0].value for inner in definition.walk() if inner.kind == "assign"}
            return None if parameter.children[0].value in assigned else at
    return None


def check_if_typed(home: Scope, definition: Node) -> None:
    """A function with an untyped parameter can be checked only for a call."""
    written = [parameter.children[1] for parameter in _parameters(definition)]
    if all(written):
        version(home, definition, [home.type(type) for type in written])


def version(home: Scope, definition: Node, types: list[Type], here_at: int | None = None) -> ir.Function:
    """With `here_at`, the last of the types is that of the cell's number."""
    checker, part = home.checker, home.part
    name, _, written_result, block = definition.children
    versions = checker.versions.setdefault((part, definition.span), {})
    if (key := (*map(checker.hindsight.name_of, types), here_at)) in versions:
        for type, first in zip(types, checker.argument_types[versions[key]], strict=True):
            unify(type, first)
        return versions[key]
    if len(versions) > MOST_VERSIONS:
        raise Mistake(f"`{name.value}` is called with ever more types", name.span, "give its parameters types")
    gives_value = any(inner.kind == "return" and inner.children[0] for inner in block.walk())
    identity = part and part.symbol, definition.span, key
    inferred = checker.hindsight.recall(identity) or (UNKNOWN if gives_value else NOTHING)
    result = home.type(written_result) if written_result else inferred
    symbol = f"f{len(versions)}_{f'o{part.symbol}' if part else home.module.prefix}_{ir.mangled(name.value)}"
    function = versions[key] = ir.Function(symbol, name.span, result, f"`{name.value}`")
    function.is_method = part is not None and part.owner.kind.name != WORLD
    scope = checker.scope_of(part, function, function.is_method) if part else Scope(checker, home.module, function)
    scope.result, scope.version, checker.argument_types[function] = written_result, identity, types

    def body() -> list[ir.Statement]:
        checks: list[ir.Statement] = []
        for parameter, type in zip(_parameters(definition), types, strict=here_at is None):
            variable = scope.declare(parameter.children[0], type)
            function.parameters.append(variable)
            if parameter.children[1] and parameter.children[1].kind == "range":
                value = within(ir.load(variable), bounds_of(scope, parameter.children[1]), variable.name)
                checks.append(ir.Evaluate(parameter.span, value))
        if here_at is not None:
            scope.here, scope.cell = function.parameters[here_at + function.is_method], scope.temporary(INT, name.span)
            function.parameters.append(scope.cell)
        statements = checks + scope.block(block)
        if function.result != NOTHING:
            statements.append(ir.Fail(name.span, f"`{name.value}` reached its end without a `return`"))
        return statements

    checker.defer(scope, body)
    return function


def returned(scope: Scope, node: Node) -> ir.Expression:
    """The value of a `return`. The first one sets the function's type, if that is not written."""
    function = scope.function
    if function.result == UNKNOWN:
        return _first_returned(scope, node)
    value = scope.value(node, function.result)
    hint = "" if scope.result else "every `return` of a function gives one type"
    if not scope.result and (function.result.name, value.type.name) in CONVERSIONS:
        scope.checker.hindsight.note(scope.version, value.type)
        raise Premature(f"an earlier `return` gives {described(function.result)}", node.span, hint)
    value = fit(value, function.result, hint)
    if scope.result and scope.result.kind == "range":
        return within(value, bounds_of(scope, scope.result), function.title.strip("`"))
    return value


def _first_returned(scope: Scope, node: Node) -> ir.Expression:
    try:
        value = scope.value(node)
    except Premature:
        if type := _evident_type(scope, node):
            scope.checker.hindsight.note(scope.version, type)
        raise
    scope.function.result = value.type
    scope.checker.hindsight.note(scope.version, value.type)
    return value


def _evident_type(scope: Scope, node: Node) -> Type | None:
    """Of a value that cannot be checked as a whole, because a part of it calls the function itself."""
    if node.kind in ("conjunction", "disjunction", "not", "comparison"):
        return BOOL
    with suppress(Premature):
        return scope.value(node).type
    parts = node.children[::2] if node.kind in ("conditional", "group") else []
    return next(filter(None, (_evident_type(scope, part) for part in parts)), None)
