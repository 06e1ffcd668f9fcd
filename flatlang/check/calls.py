"""Calls: finding the function, and making a version of it for the types that it is given."""

from contextlib import suppress

from flatlang.base.diagnostics import did_you_mean, listing
from flatlang.check.closures import applied, closure_of
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.check.mistakes import (
    HABITS,
    METHOD_HABITS,
    TEXT_HABITS,
    Mistake,
    Undeclared,
    UnknownType,
    count_arguments,
    described,
)
from flatlang.check.modules import Module
from flatlang.check.names import function_named, unknown
from flatlang.check.operators import order_key
from flatlang.check.owners import bounds_of, within
from flatlang.check.scopes import Scope
from flatlang.check.state import Part
from flatlang.check.types import fit, wider
from flatlang.check.versions import Argument, call_with, library
from flatlang.language import ir
from flatlang.language.types import BOOL, NOTHING, TEXT, UNKNOWN, Type
from flatlang.syntax import tree

PYTHON_MODULES = ("math", "random", "statistics", "np", "np.random")


def call(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    callee = node.callee
    if isinstance(callee, tree.AttributeExpr):
        return _method_call(scope, node, callee)
    if not isinstance(callee, tree.Name):
        raise Mistake("only a function can be called", callee.span, "to multiply, write `*`")
    word = callee.value
    if closure := scope.closures.get(word):
        return applied(scope, closure, [scope.value(argument) for argument in node.arguments], node.span)
    if found := function_named(scope, word):
        is_own = isinstance(found[1], Part) and found[1].owner is scope.owner
        return _call(scope, node, *found, ir.load(scope.agent, callee.span) if scope.agent and is_own else None)
    if scope.module is library() and word in ("order_key", "mistake"):
        value = scope.value(node.arguments[0])
        return order_key(scope, value) if word == "order_key" else ir.Primitive(node.span, NOTHING, "mistake", [value])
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
        hint = f"its cell has it: `{callee.holder.text}.here.{word}(...)`" if word in METHODS["point"] else hint
        raise Undeclared(f"`{owner.kind.name}` has no method `{word}`", callee.name.span, hint)
    methods = METHODS.get(holder.type.name, {})
    if word in methods:
        return methods[word](scope, node, holder)
    hint = f"its methods are {listing(methods)}" if methods else "only agents, lists, sets and dicts have methods"
    hint = f"write `{word}({callee.holder.text}{', ...' if node.arguments else ''})`" if word in FUNCTIONS else hint
    habits = METHOD_HABITS if holder.type.is_container else TEXT_HABITS if holder.type == TEXT else {}
    if word in habits:
        hint = habits[word].format(callee.holder.text)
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
    arguments: list[Argument] = [
        scope.typed(argument, own.type(parameter.type))
        if parameter.type
        else closure_of(scope, argument) or scope.value(argument)
        for parameter, argument in zip(parameters, written, strict=True)
    ]
    return call_with(scope, node.span, own, definition, arguments, agent)


def returned(scope: Scope, node: tree.Expr) -> ir.Expression:
    """The value of a `return`. The first one sets the function's type, if that is not written."""
    function = scope.function
    if function.result == UNKNOWN:
        return _first_returned(scope, node)
    value = scope.value(node, function.result)
    hint = "" if scope.result else "every `return` of a function gives one type"
    if not scope.result and (both := wider(function.result, value.type)) != function.result:
        scope.checker.inference.note(scope.version, both)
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
