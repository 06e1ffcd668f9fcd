"""Calls: finding the function, and making a version of it for the types that it is given."""

from contextlib import suppress

from flatlang.base.diagnostics import did_you_mean, listing
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.check.mistakes import HABITS, Mistake, Undeclared, UnknownType, count_arguments, described
from flatlang.check.modules import Module
from flatlang.check.names import sees, unknown
from flatlang.check.owners import bounds_of, within
from flatlang.check.scopes import Scope, Statements
from flatlang.check.state import Part
from flatlang.check.types import CONVERSIONS, fit, unify
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.language.types import BOOL, INT, NOTHING, UNKNOWN, Type
from flatlang.syntax import tree

# A recursive function that wraps its untyped argument in a list would need versions without end.
MOST_VERSIONS = 30
PYTHON_MODULES = ("math", "random", "statistics", "np", "np.random")


def call(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    callee = node.callee
    if isinstance(callee, tree.AttributeExpr):
        return _method_call(scope, node, callee)
    if not isinstance(callee, tree.Name):
        raise Mistake("only a function can be called", callee.span, "to multiply, write `*`")
    word = callee.value
    for owner in (scope.owner, scope.checker.world):
        if owner and sees(scope, owner, word) and (method := owner.methods.get(word)):
            agent = ir.load(scope.agent, callee.span) if scope.agent and owner is scope.owner else None
            return _call(scope, node, method, owner.members[word][0], agent)
    for module, definition in scope.module.find(word):
        if isinstance(definition, tree.FunctionDecl):
            return _call(scope, node, definition, module)
    # A built-in function that the script hides still answers to its name with underscores after it.
    if (word := word.rstrip("_")) in FUNCTIONS:
        name = tree.Name(callee.span._replace(end=callee.span.start + len(word)), word)
        return FUNCTIONS[word](scope, tree.CallExpr(node.span, name, node.arguments))
    raise unknown(scope, callee, called=True)


def _method_call(scope: Scope, node: tree.CallExpr, callee: tree.AttributeExpr) -> ir.Expression:
    word = callee.name.value
    try:
        holder = scope.value(callee.holder)
    except Undeclared as mistake:
        if callee.holder.text in PYTHON_MODULES:
            hint = f"write `{word}(...)`, which is built in" if word in FUNCTIONS else HABITS.get(word)
            mistake.diagnostic.title = f"there is no module `{callee.holder.text}`"
            mistake.diagnostic.help = hint or "`:help functions` lists what is built in"
        raise
    if holder.type.name == "agent":
        owner = scope.checker.owners[holder.type.kind]
        if word in owner.methods:
            return _call(scope, node, owner.methods[word], owner.members[word][0], holder)
        hint = did_you_mean(word, owner.methods) or f"declare it in the agent's block: `def {word}():`"
        raise Undeclared(f"`{owner.kind.name}` has no method `{word}`", callee.name.span, hint)
    methods = METHODS.get(holder.type.name, {})
    if word in methods:
        return methods[word](scope, node, holder)
    hint = f"its methods are {listing(methods)}" if methods else "only agents, lists and dicts have methods"
    hint = f"write `{word}({callee.holder.text}{', ...' if node.arguments else ''})`" if word in FUNCTIONS else hint
    raise Mistake(f"{described(holder.type)} has no method `{word}`", callee.name.span, hint)


def _call(
    scope: Scope,
    node: tree.CallExpr,
    definition: tree.FunctionDecl,
    home: Module | Part,
    agent: ir.Expression | None = None,
) -> ir.Expression:
    parameters = definition.parameters
    written = count_arguments(node, len(parameters), form=", ".join(parameter.text for parameter in parameters))
    module, part = (home.module, home) if isinstance(home, Part) else (home, None)
    own = Scope(scope.checker, module, scope.function, part)
    arguments = [
        scope.typed(argument, own.type(parameter.type)) if parameter.type else scope.value(argument)
        for parameter, argument in zip(parameters, written, strict=True)
    ]
    here_at = _parameter_for_here(scope, definition, arguments)
    if scope.cell and here_at is not None:
        arguments.append(ir.load(scope.cell, node.span))
    function = version(own, definition, [argument.type for argument in arguments], here_at)
    if function.result == UNKNOWN:
        scope.checker.finish(function)
    if function.result == UNKNOWN:
        hint = f"say what it gives: `def {definition.name.value}(...) -> int:`"
        raise UnknownType("this calls itself, and no other `return` tells its type", node.span, hint)
    return scope.surviving(ir.Call(node.span, function.result, function, [agent, *arguments] if agent else arguments))


def _parameter_for_here(scope: Scope, definition: tree.FunctionDecl, arguments: list[ir.Expression]) -> int | None:
    """Which one is given the `here` of `on cell`, and stays so. The function may then write that cell."""
    for at, (parameter, argument) in enumerate(zip(definition.parameters, arguments, strict=True)):
        if scope.cell and isinstance(argument, ir.Load) and argument.variable is scope.here:
            assigned = {inner.target.text for inner in definition.walk() if isinstance(inner, tree.AssignStmt)}
            return None if parameter.name.value in assigned else at
    return None


def check_if_typed(home: Scope, definition: tree.FunctionDecl) -> None:
    """A function with an untyped parameter can be checked only for a call."""
    written = [parameter.type for parameter in definition.parameters if parameter.type]
    if len(written) == len(definition.parameters):
        version(home, definition, [home.type(type) for type in written])


def version(home: Scope, definition: tree.FunctionDecl, types: list[Type], here_at: int | None = None) -> ir.Function:
    """With `here_at`, the last of the types is that of the cell's number."""
    checker, part, name = home.checker, home.part, definition.name
    versions = checker.versions.setdefault((part, definition.span), {})
    if (key := (*map(checker.inference.name_of, types), here_at)) in versions:
        for type, first in zip(types, checker.argument_types[versions[key]], strict=True):
            unify(type, first)
        return versions[key]
    if len(versions) > MOST_VERSIONS:
        raise Mistake(f"`{name.value}` is called with ever more types", name.span, "give its parameters types")
    gives_value = any(isinstance(inner, tree.ReturnStmt) and inner.value for inner in definition.walk())
    identity = part and part.symbol, definition.span, key
    inferred = checker.inference.recall(identity) or (UNKNOWN if gives_value else NOTHING)
    result = home.type(definition.result) if definition.result else inferred
    symbol = f"f{len(versions)}_{f'o{part.symbol}' if part else home.module.prefix}_{ir.mangled(name.value)}"
    function = versions[key] = ir.Function(symbol, name.span, result, f"`{name.value}`")
    function.is_method = part is not None and part.owner.kind.name != WORLD
    scope = checker.scope_of(part, function, function.is_method) if part else Scope(checker, home.module, function)
    scope.result, scope.version, checker.argument_types[function] = definition.result, identity, types

    def body() -> Statements:
        checks: Statements = []
        for parameter, type in zip(definition.parameters, types, strict=here_at is None):
            variable = scope.declare(parameter.name, type)
            function.parameters.append(variable)
            if isinstance(parameter.type, tree.RangeExpr):
                value = within(ir.load(variable), bounds_of(scope, parameter.type), variable.name)
                checks.append(ir.Evaluate(parameter.span, value))
        if here_at is not None:
            scope.here, scope.cell = function.parameters[here_at + function.is_method], scope.temporary(INT, name.span)
            function.parameters.append(scope.cell)
        statements = checks + scope.block(definition.body)
        if function.result != NOTHING:
            statements.append(ir.Fail(name.span, f"`{name.value}` reached its end without a `return`"))
        return statements

    checker.defer(scope, body)
    return function


def returned(scope: Scope, node: tree.Expr) -> ir.Expression:
    """The value of a `return`. The first one sets the function's type, if that is not written."""
    function = scope.function
    if function.result == UNKNOWN:
        return _first_returned(scope, node)
    value = scope.value(node, function.result)
    hint = "" if scope.result else "every `return` of a function gives one type"
    if not scope.result and (function.result.name, value.type.name) in CONVERSIONS:
        scope.checker.inference.note(scope.version, value.type)
        raise UnknownType(f"an earlier `return` gives {described(function.result)}", node.span, hint)
    value = fit(value, function.result, hint)
    if isinstance(scope.result, tree.RangeExpr):
        return within(value, bounds_of(scope, scope.result), function.title.strip("`"))
    return value


def _first_returned(scope: Scope, node: tree.Expr) -> ir.Expression:
    try:
        value = scope.value(node)
    except UnknownType:
        if type := _evident_type(scope, node):
            scope.checker.inference.note(scope.version, type)
        raise
    scope.function.result = value.type
    scope.checker.inference.note(scope.version, value.type)
    return value


def _evident_type(scope: Scope, node: tree.Expr) -> Type | None:
    """Of a value that cannot be checked as a whole, because a part of it calls the function itself."""
    if isinstance(node, tree.ConjunctionExpr | tree.DisjunctionExpr | tree.NotExpr | tree.ComparisonExpr):
        return BOOL
    with suppress(UnknownType):
        return scope.value(node).type
    if isinstance(node, tree.ConditionalExpr):
        return _evident_type(scope, node.then) or _evident_type(scope, node.otherwise)
    return _evident_type(scope, node.inner) if isinstance(node, tree.GroupExpr) else None
