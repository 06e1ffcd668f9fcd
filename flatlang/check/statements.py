"""Variables, assignment, control flow and output."""

from __future__ import annotations

from flatlang.base import limits
from flatlang.base.diagnostics import Span
from flatlang.check.calls import returned
from flatlang.check.expressions import NOT_A_POINT, formatted, indexed, item
from flatlang.check.functions import editable
from flatlang.check.mistakes import Mistake, Undeclared, described
from flatlang.check.modules import declared_twice
from flatlang.check.operators import arithmetic, compared, contains, right_operand
from flatlang.check.owners import bounds_of, within
from flatlang.check.scopes import STATEMENTS, Scope, enters
from flatlang.check.types import as_source, fit, fit_item
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, NOTHING, RANGE, REAL, TEXT, Type
from flatlang.syntax.tree import Node

Statements = list[ir.Statement]

FIXED_HINTS = {
    "place_of": "write `jump POINT`, or `move`",
    "heading_of": "write `face DIRECTION`, or `turn ANGLE`",
    "is_alive": "write `remove`",
    "item": "make a new point, or move an agent with `jump POINT`",
}
# A call of one of these as a statement would do nothing.
GIVE_A_COPY = ("in_order", "backwards", "upper", "lower", "replaced", "stripped")


def do(span: Span, primitive: str, *arguments: ir.Expression) -> ir.Statement:
    return ir.Evaluate(span, ir.Primitive(span, NOTHING, primitive, list(arguments)))


@enters(STATEMENTS, "pass", "use", "function", "agent", "rule")
def nothing(scope: Scope, node: Node) -> Statements:
    return []


@enters(STATEMENTS, "let", "param")
def let(scope: Scope, node: Node) -> Statements:
    name, written, value_node = node.children
    try:
        value = scope.value(value_node) if written is None else scope.typed(value_node, scope.type(written))
    except Exception:
        (scope.checker.variables if scope.is_top else scope.names).setdefault(name.value, None)
        raise
    variable = declare(scope, name, value.type if written is None else scope.type(written))
    value = parameter(scope, name, value) if node.kind == "param" else value
    statements: Statements = []
    if written is not None and written.kind == "range":
        low, high = (
            ir.Variable(name.value, INT, name.span, f"{end}{variable.symbol}", variable.shared) for end in "ab"
        )
        statements += map(ir.Assign, [written.span] * 2, (low, high), bounds_of(scope, written))
        variable.bounds = ir.load(low), ir.load(high)
    return [*statements, _store(variable, value, node.span)]


def declare(scope: Scope, name: Node, type: Type) -> ir.Variable:
    if not scope.is_top:
        return scope.declare(name, type)
    checker, word = scope.checker, name.value
    rivals = [checker.fresh.get(word), scope.module.declarations.get(word)]
    if word in checker.world.members and checker.world.members[word][0].module.is_script:
        rivals.append(checker.world.members[word][1])
    for rival in filter(None, rivals):
        checker.variables.setdefault(word, None)
        mistake = declared_twice(name, rival.span.line)
        if rival.kind in ("NAME", "var"):
            mistake.diagnostic.help = f"to change it, leave out `let`: `{word} = ...`"
        raise mistake
    symbol = f"v_{ir.mangled(word)}"
    if earlier := checker.variables.get(word):
        # Code that expects the new type must never meet the old value.
        symbol = earlier.symbol if earlier.type == type else f"v{earlier.symbol}"
    checker.fresh[word] = name
    variable = checker.variables[word] = ir.Variable(word, type, name.span, symbol, shared=True)
    return variable


def _store(variable: ir.Variable, value: ir.Expression, span: Span) -> ir.Statement:
    return ir.Assign(span, variable, within(value, variable.bounds, variable.name) if variable.bounds else value)


def parameter(scope: Scope, name: Node, default: ir.Expression) -> ir.Expression:
    scope.checker.params[name.value] = default.type
    span, key = name.span, ir.Constant(name.span, TEXT, name.value)
    given = ir.Primitive(span, default.type, "given_param", [key])
    return ir.Operation(span, default.type, "if", [ir.Primitive(span, BOOL, "has_param", [key]), given, default])


@enters(STATEMENTS, "assign")
def assign(scope: Scope, node: Node) -> Statements:
    target_node, operator, value_node = node.children
    symbol, span = operator.text[:-1], node.span
    before: Statements = []

    def once(value: ir.Expression) -> ir.Expression:
        if not symbol or isinstance(value, ir.Load | ir.Constant):
            return value
        kept = scope.temporary(value.type, value.span)
        before.append(ir.Assign(value.span, kept, value))
        return ir.load(kept)

    def new_value(old: ir.Expression) -> ir.Expression:
        if not symbol:
            return scope.typed(value_node, old.type)
        result = arithmetic(symbol, old, right_operand(scope, old, value_node), span)
        hint = "start it as a real, as in `0.0`, or divide with `//`" if result.type == REAL else ""
        return fit(result, old.type, hint)

    if target_node.kind == "index":
        collection, position = indexed(scope, target_node)
        if collection.type == TEXT or (position.type == RANGE and collection.type.name == "list"):
            hint = "build a new one with `+` and ranges, as in `t[0..i - 1] + c + t[i + 1..]`"
            raise Mistake(f"this part of {described(collection.type)} cannot be assigned", target_node.span, hint)
        collection, position, items = once(editable(collection)), once(position), collection.type.items
        if symbol:
            value = new_value(item(collection, position, target_node.span))
        else:
            value = fit_item(collection.type, len(items) - 1, scope.value(value_node, items[-1]))
        return [*before, do(span, "put" if len(items) == 2 else "set_item", collection, position, value)]
    target = _target(scope, target_node, symbol)
    if isinstance(target, ir.Load):
        return [_store(target.variable, new_value(target), span)]
    holder = target.holder
    drafted = isinstance(holder, ir.Load) and holder.variable is scope.cell
    if isinstance(holder, ir.Primitive) and holder.name == "cell_to_read":
        holder.name = "cell_to_write"
    target.holder = once(holder)
    return [*before, ir.WriteField(span, target.field, target.holder, new_value(target), drafted)]


def _target(scope: Scope, node: Node, symbol: str) -> ir.Load | ir.ReadField:
    try:
        target = scope.value(node)
    except Undeclared as mistake:
        if node.kind == "NAME" and not symbol and mistake.diagnostic.help.startswith("did you mean"):
            mistake.diagnostic.help += f" A new variable is made with `let {node.value} = ...`"
        if node.kind == "NAME" and scope.is_top and not scope.checker.live:
            scope.checker.variables.setdefault(node.value, None)
        raise
    if isinstance(target, ir.ReadField) or (isinstance(target, ir.Load) and not target.variable.fixed):
        return target
    cause = getattr(target, "name", None) or getattr(target, "operator", "")
    hint = "keep what changes in a `var` field, or in a variable of your own made with `let`"
    raise Mistake(f"`{node.text}` cannot be changed", node.span, FIXED_HINTS.get(cause, hint))


@enters(STATEMENTS, "evaluate")
def evaluate(scope: Scope, node: Node) -> Statements:
    inner = node.children[0]
    value = scope.anything(inner)
    core = value.value if isinstance(value, ir.Still) else value
    if (
        isinstance(core, ir.Primitive)
        and core.name == "shuffled"
        and isinstance(core.arguments[0], ir.Load | ir.Primitive)
    ):
        return [do(node.span, "shuffle", editable(core.arguments[0]))]
    if node is scope.checker.answered and value.type != NOTHING:
        scope.function.result = value.type
        return [ir.Return(node.span, value)]
    if isinstance(core, ir.Primitive) and core.name in GIVE_A_COPY:
        raise Mistake("this gives a new value, which is not used", node.span, f"keep it: `x = {inner.text}`")
    if not _acts(inner):
        is_equation = inner.kind == "comparison" and inner.children[1].text == "=="
        hint = "to assign, write `=`; to test, write `expect` in front" if is_equation else "to see it, `print` it"
        raise Mistake("this value is not used", node.span, hint)
    return [ir.Evaluate(node.span, value)]


def _acts(node: Node) -> bool:
    """Whether a value is worth working out though it is not used, as `move east or move south` is."""
    if node.kind in ("conjunction", "disjunction", "conditional", "group"):
        return _acts(node.children[-1])
    return node.kind in ("call", "move", "spawn", "plan")


def _chain(span: Span, branches: list[tuple[ir.Expression, Statements]], otherwise: Statements) -> Statements:
    if len(branches) > limits.BRANCHES:
        raise Mistake(f"this has more than the limit of {limits.BRANCHES:,} branches", span, "look it up in a dict")
    for condition, body in reversed(branches):
        otherwise = [ir.If(condition.span, condition, body, otherwise)]
    return otherwise


def condition(scope: Scope, node: Node) -> ir.Expression:
    """A mistake in it does not hide those in the block below."""
    with scope.checker.recovering(scope):
        return scope.typed(node, BOOL)
    return ir.Constant(node.span, BOOL, False)


@enters(STATEMENTS, "if")
def if_statement(scope: Scope, node: Node) -> Statements:
    *pairs, otherwise = node.children
    branches = [(condition(scope, test), scope.block(body)) for test, body in zip(pairs[::2], pairs[1::2], strict=True)]
    return _chain(node.span, branches, scope.block(otherwise) if otherwise else [])


@enters(STATEMENTS, "match")
def match(scope: Scope, node: Node) -> Statements:
    value, arms = scope.value(node.children[0]), node.children[1:]
    subject = scope.temporary(value.type, value.span)
    otherwise = arms.pop() if arms[-1].kind == "else_arm" else None
    branches = []
    for arm in arms:
        if arm.kind == "else_arm":
            raise Mistake("no arm after `else` could ever run", arm.span, "put the `else` arm last")
        patterns, guard, block = arm.children
        with scope.checker.recovering(scope):
            tests = [_fits(scope, ir.load(subject), pattern) for pattern in patterns.children]
            test = tests[0] if len(tests) == 1 else ir.Operation(patterns.span, BOOL, "or", tests)
            if guard:
                test = ir.Operation(patterns.span, BOOL, "and", [test, condition(scope, guard)])
            branches.append((test, scope.block(block)))
    chain = _chain(node.span, branches, scope.block(otherwise.children[0]) if otherwise else [])
    return [ir.Assign(value.span, subject, value), *chain]


def _fits(scope: Scope, subject: ir.Expression, node: Node) -> ir.Expression:
    if node.kind == "binary" and node.children[1].text == "|":
        hint = f"write `{node.text.replace(' |', '|').replace('|', ',')}`; to join bits, put them in brackets"
        raise Mistake("the values of an arm have commas between them", node.span, hint)
    pattern = scope.value(node, subject.type)
    if pattern.type == RANGE and subject.type != RANGE:
        return contains(scope, subject, pattern, node.span)
    return compared("==", subject, pattern, node.span)


@enters(STATEMENTS, "while")
def while_loop(scope: Scope, node: Node) -> Statements:
    test, block = node.children
    return [ir.While(node.span, condition(scope, test), scope.inner(loop="loop").block(block))]


@enters(STATEMENTS, "for")
def for_loop(scope: Scope, node: Node) -> Statements:
    name, source_node, block = node.children
    source, type = as_source(scope.value(source_node))
    inner = scope.inner(loop="loop")
    return [ir.For(node.span, inner.declare(name, type), source, inner.block(block))]


@enters(STATEMENTS, "repeat")
def repeat(scope: Scope, node: Node) -> Statements:
    times = scope.typed(node.children[0], INT)
    source = ir.Operation(times.span, RANGE, "pair", [ir.Constant(times.span, INT, 1), times])
    return [
        ir.For(node.span, scope.temporary(INT, node.span), source, scope.inner(loop="loop").block(node.children[1]))
    ]


@enters(STATEMENTS, "break", "continue")
def leave_loop(scope: Scope, node: Node) -> Statements:
    if scope.loop == "ask":
        raise Mistake(f"`{node.kind}` cannot leave an `ask` of several agents", node.span, "use `if`, or a `for` loop")
    if not scope.loop:
        raise Mistake(f"`{node.kind}` is outside a loop", node.span, "leave a function or a handler with `return`")
    return [ir.Break(node.span) if node.kind == "break" else ir.Continue(node.span)]


@enters(STATEMENTS, "return")
def return_statement(scope: Scope, node: Node) -> Statements:
    (value,) = node.children
    if scope.function is scope.checker.main:
        raise Mistake("`return` is outside a function", node.span, "put the rest of the script under an `else`")
    if scope.event and value:
        raise Mistake("a handler gives no value", value.span, "write a bare `return`, or `cancel`")
    if scope.event:
        return [ir.Return(node.span, usual_result(scope, node.span))]
    if not value and scope.function.result != NOTHING:
        raise Mistake("this `return` gives no value, but the function does", node.span, "write the value after it")
    return [ir.Return(node.span, returned(scope, value) if value else None)]


def usual_result(scope: Scope, span: Span) -> ir.Expression | None:
    """`on move` gives whether the move goes on, and `on command` its key, or "" to drop it."""
    if scope.event == "command":
        return ir.load(scope.function.parameters[1], span)
    return ir.Constant(span, BOOL, True) if scope.event == "move" else None


@enters(STATEMENTS, "print")
def print_statement(scope: Scope, node: Node) -> Statements:
    space, newline = ir.Constant(node.span, TEXT, " "), ir.Constant(node.span, TEXT, "\n")
    try:
        values = [piece for child in node.children for piece in (space, scope.value(child))]
    except Mistake as mistake:
        if node.text.startswith("print(") and mistake.diagnostic.help == NOT_A_POINT:
            mistake.diagnostic.help = f"`print` takes no brackets: `print {node.text[6:].removesuffix(')')}`"
        raise
    call = formatted(scope, "write", node.span, [*values[1:], newline])
    call.type = NOTHING
    return [ir.Evaluate(node.span, call)]


@enters(STATEMENTS, "show")
def show(scope: Scope, node: Node) -> Statements:
    return [do(node.span, "show")]


@enters(STATEMENTS, "report")
def report(scope: Scope, node: Node) -> Statements:
    values: list[ir.Expression] = []
    for result in node.children:
        name, value = result.children
        scope.checker.reports.setdefault(name.value, name.span)
        # Never a constant, so that the form keeps the names and the values apart.
        checked = scope.value(value or name)
        kept = ir.Bind(checked.span, checked.type, scope.temporary(checked.type, checked.span), checked)
        values += [ir.Constant(name.span, TEXT, name.value), kept]
    call = formatted(scope, "report", node.span, values)
    call.type = NOTHING
    return [ir.Evaluate(node.span, call)]


@enters(STATEMENTS, "expect")
def expect(scope: Scope, node: Node) -> Statements:
    test, span = scope.typed(node.children[0], BOOL), node.children[0].span
    words: list[ir.Expression] = [ir.Constant(span, TEXT, "this `expect` does not hold")]
    if isinstance(test, ir.Operation) and test.operator in ("==", "!=", "<", "<=", ">", ">="):
        for at, joint in enumerate((": the left side is ", " and the right is ")):
            side = test.operands[at]
            kept = scope.temporary(side.type, span)
            test.operands[at] = ir.Bind(side.span, side.type, kept, side)
            quote = ir.Constant(span, TEXT, '"' if side.type == TEXT else "")
            words += [ir.Constant(span, TEXT, joint), quote, ir.load(kept), quote]
    failure = ir.Fail(span, "{}", [formatted(scope, "formatted", span, words)])
    return [ir.If(span, ir.Operation(span, BOOL, "not", [test]), [failure])]
