"""Variables, assignment, control flow and output."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flatlang.base import limits
from flatlang.base.diagnostics import Span
from flatlang.check.calls import returned
from flatlang.check.expressions import formatted, grown_from, indexed, item
from flatlang.check.list_fields import edit_by
from flatlang.check.mistakes import Mistake, Undeclared, declared_twice, described
from flatlang.check.operators import arithmetic, compared, contains, right_operand
from flatlang.check.owners import bounds_of, in_ranges, overridable, variable_type, within
from flatlang.check.patterns import declare_names, unpack
from flatlang.check.scopes import Scope, Statements, to_write
from flatlang.check.signatures import editable
from flatlang.check.types import as_source, fit, fit_item, part_types
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, NOTHING, RANGE, REAL, TEXT, UNKNOWN, Type
from flatlang.syntax import tree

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


def let(scope: Scope, node: tree.Binding) -> Statements:
    name, written = node.name, node.type
    is_real = isinstance(written, tree.RangeExpr) and isinstance(node.value, tree.RealLiteral)
    hint = "a range of reals has reals at its ends, as in `0.0..1.0`" * is_real
    try:
        value = scope.typed(node.value, variable_type(scope, written), hint) if written else scope.value(node.value)
    except Exception:
        (scope.checker.variables if scope.is_top else scope.names).setdefault(name.value, None)
        raise
    variable = declare(scope, name, value.type if written is None else variable_type(scope, written))
    value = overridable(scope.checker, node, value)
    statements: Statements = []
    if isinstance(written, tree.RangeExpr):
        low, high = (
            ir.Variable(name.value, value.type, name.span, end + variable.symbol, variable.shared) for end in "ab"
        )
        statements += map(ir.Assign, [written.span] * 2, (low, high), bounds_of(scope, written, value.type))
        variable.bounds = ir.load(low), ir.load(high)
    return [*statements, _store(variable, value, node.span)]


def let_several(scope: Scope, node: tree.UnpackStmt) -> Statements:
    def store(name: tree.Expr, part: ir.Expression) -> Statements:
        assert isinstance(name, tree.Name)
        return [ir.Assign(name.span, declare(scope, name, part.type), part)]

    try:
        return unpack(scope, node.names, scope.value(node.value), store)
    except Exception:
        for name in node.names.walk():
            (scope.checker.variables if scope.is_top else scope.names).setdefault(name.text, None)
        raise


def declare(scope: Scope, name: tree.Name, type: Type) -> ir.Variable:
    if not scope.is_top:
        return scope.declare(name, type)
    checker, word = scope.checker, name.value
    rivals: list[tree.Node | None] = [checker.fresh.get(word), scope.module.declarations.get(word)]
    if word in checker.world.members and checker.world.members[word][0].module.is_script:
        rivals.append(checker.world.members[word][1])
    for rival in filter(None, rivals):
        checker.variables.setdefault(word, None)
        hint = f"to change it, leave out `let`: `{word} = ...`" if isinstance(rival, tree.Name | tree.VarDecl) else ""
        raise declared_twice(name, rival.span, hint)
    symbol = f"v_{ir.mangled(word)}"
    if earlier := checker.variables.get(word):
        # Code that expects the new type must never meet the old value.
        symbol = earlier.symbol if earlier.type == type else f"v{earlier.symbol}"
    checker.fresh[word] = name
    variable = checker.variables[word] = ir.Variable(word, type, name.span, symbol, shared=True)
    return variable


def _store(variable: ir.Variable, value: ir.Expression, span: Span) -> ir.Statement:
    return ir.Assign(span, variable, within(value, variable.bounds, variable.name) if variable.bounds else value)


def assign(scope: Scope, node: tree.AssignStmt) -> Statements:
    if not isinstance(node.target, tree.TupleExpr):
        return _assign(scope, node, node.target, partial(scope.value, node.value))
    if node.operator != "=":
        raise Mistake(f"`{node.operator}` changes one thing", node.target.span, "change each in a statement of its own")
    # Only so that a bare enum value is read in the light of its target.
    expected = Type(
        "tuple", [UNKNOWN if item.text == "_" else _type_of_target(scope, item) for item in node.target.items]
    )
    value = scope.value(node.value, expected)
    return unpack(scope, node.target, value, lambda target, part: _assign(scope, node, target, lambda _: part))


def _type_of_target(scope: Scope, node: tree.Expr) -> Type:
    with suppress(Mistake):
        return scope.value(node).type
    return UNKNOWN


def _assign(
    scope: Scope, node: tree.AssignStmt, written: tree.Expr, given: Callable[[Type], ir.Expression]
) -> Statements:
    symbol, span = node.operator[:-1], node.span
    before: Statements = []

    def once(value: ir.Expression) -> ir.Expression:
        if not symbol or isinstance(value, ir.Load | ir.Constant):
            return value
        kept = scope.temporary(value.type, value.span)
        before.append(ir.Assign(value.span, kept, value))
        return ir.load(kept)

    def new_value(old: ir.Expression) -> ir.Expression:
        if not symbol:
            return grown_from(scope, old, fit(given(old.type), old.type))
        result = arithmetic(scope, symbol, old, right_operand(scope, old, node.value), span)
        hint = "start it as a real, as in `0.0`, or divide with `//`" if result.type == REAL else ""
        return fit(result, old.type, hint)

    if isinstance(written, tree.IndexExpr):
        collection, position = indexed(scope, written)
        if part_types(collection.type):
            raise Mistake(
                f"a part of {described(collection.type)} cannot be assigned", written.span, "assign a whole new one"
            )
        if collection.type == TEXT or (position.type == RANGE and collection.type.name == "list"):
            hint = "build a new one with `+` and ranges, as in `t[0..i - 1] + c + t[i + 1..]`"
            hint = hint if collection.type == TEXT else "set its items one by one, or join slices with `+`"
            raise Mistake(f"this part of {described(collection.type)} cannot be assigned", written.span, hint)
        if isinstance(collection, ir.ReadField):
            collection.holder = once(to_write(collection.holder))
        else:
            collection = once(editable(collection))
        position, items = once(position), collection.type.items
        if symbol:
            value = new_value(item(collection, position, written.span))
        else:
            value = fit_item(collection.type, len(items) - 1, given(items[-1]))
        setting = ir.Primitive(span, NOTHING, "put" if len(items) == 2 else "set_item", [collection, position, value])
        return [*before, ir.Evaluate(span, edit_by(scope, setting))]
    target = _target(scope, written, symbol)
    if isinstance(target, ir.Load):
        return [_store(target.variable, new_value(target), span)]
    drafted = scope.is_drafting(target.holder)
    target.holder = once(to_write(target.holder))
    value = in_ranges(scope, target.field, new_value(target))
    return [*before, ir.WriteField(span, target.field, target.holder, value, drafted)]


def _target(scope: Scope, node: tree.Expr, symbol: str) -> ir.Load | ir.ReadField:
    try:
        target = scope.value(node)
    except Undeclared as mistake:
        if isinstance(node, tree.Name) and not symbol and mistake.diagnostic.help.startswith("did you mean"):
            mistake.diagnostic.help += f" A new variable is made with `let {node.value} = ...`"
        if isinstance(node, tree.Name) and scope.is_top and not scope.checker.live:
            scope.checker.variables.setdefault(node.value, None)
        raise
    if isinstance(target, ir.ReadField) or (isinstance(target, ir.Load) and not target.variable.fixed):
        return target
    cause = getattr(target, "name", None) or getattr(target, "operator", "")
    hint = "keep what changes in a `var` field, or in a variable of your own made with `let`"
    raise Mistake(f"`{node.text}` cannot be changed", node.span, FIXED_HINTS.get(cause, hint))


def evaluate(scope: Scope, node: tree.EvaluateStmt) -> Statements:
    value = scope.expression(node.value)
    core = value.value if isinstance(value, ir.Still) else value
    match core:
        case ir.Primitive(name="shuffled", arguments=[ir.Load() | ir.Primitive() | ir.ReadField() as items]):
            shuffling = ir.Primitive(node.span, NOTHING, "shuffle", [editable(items)])
            return [ir.Evaluate(node.span, edit_by(scope, shuffling))]
    if node is scope.checker.answered and value.type != NOTHING:
        scope.function.result = value.type
        return [ir.Return(node.span, value)]
    if isinstance(core, ir.Primitive) and core.name in GIVE_A_COPY:
        raise Mistake("this gives a new value, which is not used", node.span, f"keep it: `x = {node.value.text}`")
    if not _acts(node.value):
        is_equation = isinstance(node.value, tree.ComparisonExpr) and node.value.operators[0] == "=="
        hint = "to assign, write `=`; to test, write `expect` in front" if is_equation else "to see it, `print` it"
        raise Mistake("this value is not used", node.span, hint)
    return [ir.Evaluate(node.span, value)]


def _acts(node: tree.Expr) -> bool:
    """Whether a value is worth working out though it is not used, as `move east or move south` is."""
    match node:
        case tree.ConjunctionExpr() | tree.DisjunctionExpr():
            return _acts(node.operands[-1])
        case tree.ConditionalExpr(otherwise=last) | tree.GroupExpr(inner=last):
            return _acts(last)
    return isinstance(node, tree.CallExpr | tree.MoveExpr | tree.SpawnExpr | tree.PlanExpr)


def _chain(span: Span, branches: list[tuple[ir.Expression, Statements]], otherwise: Statements) -> Statements:
    if len(branches) > limits.BRANCHES:
        raise Mistake(f"this has more than the limit of {limits.BRANCHES:,} branches", span, "look it up in a dict")
    for condition, body in reversed(branches):
        otherwise = [ir.If(condition.span, condition, body, otherwise)]
    return otherwise


def condition(scope: Scope, node: tree.Expr) -> ir.Expression:
    """A mistake in it does not hide those in the block below."""
    with scope.checker.recovering(scope.part):
        return scope.typed(node, BOOL)
    return ir.Constant(node.span, BOOL, False)


def if_statement(scope: Scope, node: tree.IfStmt) -> Statements:
    branches = [(condition(scope, branch.condition), scope.block(branch.body)) for branch in node.branches]
    return _chain(node.span, branches, scope.block(node.otherwise))


def match_statement(scope: Scope, node: tree.MatchStmt) -> Statements:
    value, arms = scope.value(node.subject), [*node.arms]
    subject = scope.temporary(value.type, value.span)
    otherwise = arms.pop().body if isinstance(arms[-1], tree.ElseArm) else []
    branches = []
    for arm in arms:
        if isinstance(arm, tree.ElseArm):
            raise Mistake("no arm after `else` could ever run", arm.span, "put the `else` arm last")
        span = arm.span._replace(end=arm.patterns[-1].span.end)
        with scope.checker.recovering(scope.part):
            tests = [_fits(scope, ir.load(subject), pattern) for pattern in arm.patterns]
            test = tests[0] if len(tests) == 1 else ir.Operation(span, BOOL, "or", tests)
            if arm.guard:
                test = ir.Operation(span, BOOL, "and", [test, condition(scope, arm.guard)])
            branches.append((test, scope.block(arm.body)))
    return [ir.Assign(value.span, subject, value), *_chain(node.span, branches, scope.block(otherwise))]


def _fits(scope: Scope, subject: ir.Expression, node: tree.Expr) -> ir.Expression:
    if isinstance(node, tree.BinaryExpr) and node.operator == "|":
        hint = f"write `{node.text.replace(' |', '|').replace('|', ',')}`; to join bits, put them in brackets"
        raise Mistake("the values of an arm have commas between them", node.span, hint)
    pattern = scope.value(node, subject.type)
    if pattern.type == RANGE and subject.type != RANGE:
        return contains(scope, subject, pattern, node.span)
    return compared(scope, "==", subject, pattern, node.span)


def for_loop(scope: Scope, node: tree.ForStmt) -> Statements:
    source, type = as_source(scope.value(node.source))
    inner = scope.inner(loop="loop")
    variable, dealing = declare_names(inner, node.names, type)
    return [ir.For(node.span, variable, source, dealing + inner.block(node.body))]


def repeat(scope: Scope, node: tree.RepeatStmt) -> Statements:
    times = scope.typed(node.times, INT)
    source = ir.Operation(times.span, RANGE, "pair", [ir.Constant(times.span, INT, 1), times])
    return [ir.For(node.span, scope.temporary(INT, node.span), source, scope.inner(loop="loop").block(node.body))]


def leave_loop(scope: Scope, node: tree.BreakStmt | tree.ContinueStmt) -> Statements:
    if scope.loop == "ask":
        raise Mistake(f"`{node.text}` cannot leave an `ask` of several agents", node.span, "use `if`, or a `for` loop")
    if not scope.loop:
        raise Mistake(f"`{node.text}` is outside a loop", node.span, "leave a function or a handler with `return`")
    return [ir.Break(node.span) if isinstance(node, tree.BreakStmt) else ir.Continue(node.span)]


def return_statement(scope: Scope, node: tree.ReturnStmt) -> Statements:
    value = node.value
    if scope.function.is_top:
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


def print_statement(scope: Scope, node: tree.PrintStmt) -> Statements:
    space, newline = ir.Constant(node.span, TEXT, " "), ir.Constant(node.span, TEXT, "\n")
    values = [piece for value in node.values for piece in (space, scope.value(value))]
    if (
        node.text.startswith("print(")
        and len(values) == 2
        and values[1].type.name == "tuple"
        and isinstance(node.values[0], tree.TupleExpr)
    ):
        raise Mistake(
            "`print` takes no brackets",
            node.values[0].span,
            f"write `print {node.text[6:-1]}`, or for a tuple `print {node.text[5:]}`",
        )
    return [ir.Evaluate(node.span, formatted(scope, "write", node.span, [*values[1:], newline], NOTHING))]


def report(scope: Scope, node: tree.ReportStmt) -> Statements:
    values: list[ir.Expression] = []
    for name, value in ((each.name, each.value) for each in node.items):
        scope.checker.reports.setdefault(name.value, name.span)
        # Never a constant, so that the form keeps the names and the values apart.
        checked = scope.value(value or name)
        kept = ir.Bind(checked.span, checked.type, scope.temporary(checked.type, checked.span), checked)
        values += [ir.Constant(name.span, TEXT, name.value), kept]
    return [ir.Evaluate(node.span, formatted(scope, "report", node.span, values, NOTHING))]


def expect(scope: Scope, node: tree.ExpectStmt) -> Statements:
    test, span = scope.typed(node.condition, BOOL), node.condition.span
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
