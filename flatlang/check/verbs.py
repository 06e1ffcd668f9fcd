"""What agents do, and what a script does to its world: making it and running it."""

from flatlang.base.subset import LARGEST
from flatlang.check import events
from flatlang.check.expressions import formatted
from flatlang.check.mistakes import Mistake, described
from flatlang.check.names import kind, no_field
from flatlang.check.owners import in_ranges, typed_field
from flatlang.check.scopes import Scope, Statements
from flatlang.check.statements import do
from flatlang.check.types import as_list, as_map, blank, converted, fit, item_type
from flatlang.language import ir
from flatlang.language.types import BOOL, DIRECTION, INT, NOTHING, TEXT, agent_of, list_of
from flatlang.syntax import tree

COMPASS_WORDS = {"right": "east", "left": "west", "back": "south"}


def direction(scope: Scope, node: tree.Expr, verb: str) -> ir.Expression:
    value = scope.value(node, DIRECTION)
    if node.text in COMPASS_WORDS and value.type == INT:
        hint = f"write `{verb} {COMPASS_WORDS[node.text]}` for that side of the map, or `turn {node.text}` to turn"
        raise Mistake(f"`{verb}` takes a direction, and `{node.text}` is an angle", node.span, hint)
    steps = (
        f"a move is one cell: write `repeat {node.text}: move`" if verb == "move" else "to turn by an angle, use `turn`"
    )
    return fit(value, DIRECTION, steps if value.type == INT else "")


def turn(scope: Scope, node: tree.TurnStmt) -> Statements:
    agent, angle = scope.own_agent(node, "turn"), scope.value(node.angle, INT)
    if angle.type == DIRECTION:
        raise Mistake("`turn` takes an angle, and this is a direction", angle.span, f"write `face {angle.span.text}`")
    return [do(node.span, "turn", agent, fit(angle, INT, 'read it with `angle("L")`' if angle.type == TEXT else ""))]


def move(scope: Scope, node: tree.MoveExpr) -> ir.Expression:
    agent, written = scope.own_agent(node, "move"), node.direction
    way = direction(scope, written, "move") if written else ir.Primitive(node.span, DIRECTION, "heading_of", [agent])
    return scope.surviving(events.move(scope.checker, scope.checker.owners[agent.type.kind], agent, way, node.span))


def cancel(scope: Scope, node: tree.CancelStmt) -> Statements:
    if scope.event not in ("move", "command"):
        raise Mistake("`cancel` belongs in `on move` or `on command`", node.span, "to leave other code, use `return`")
    return [ir.Return(node.span, ir.Constant(node.span, scope.function.result, False if scope.event == "move" else ""))]


def spawn(scope: Scope, node: tree.SpawnExpr) -> ir.Expression:
    owner = kind(scope, node.name)
    fields, given, arguments = owner.kind.fields, [], []
    for label, value in ((each.name, each.value) for each in node.given):
        if label.value not in fields:
            hint = "give the heading after the place: `facing north`" if label.value == "heading" else ""
            raise no_field(f"`{owner.kind.name}`", label, [*fields], [], hint)
        if fields[label.value] in given:
            raise Mistake(f"`{label.value}` is given twice", label.span, "drop one")
        given.append(typed_field(scope.checker, fields[label.value]))
        arguments.append(in_ranges(scope, given[-1], scope.typed(value, given[-1].type)))
    arguments.append(scope.place(node.place))
    usual = blank(DIRECTION, node.span, scope.checker.outline.hex)
    arguments.append(direction(scope, node.facing, "facing") if node.facing else usual)
    function = events.spawn(scope.checker, owner, given)
    return scope.surviving(ir.Call(node.span, agent_of(owner.kind.name), function, arguments))


def _each_agent(scope: Scope, who: ir.Expression, ask: ir.Ask) -> Statements:
    """Runs the `ask` for one agent or for each of several, then checks that the asker still lives."""
    statement: ir.Statement = ask
    if who.type.is_container:
        asker = ir.load(scope.agent) if scope.agent else ir.Constant(ask.span, INT, 0)
        each = scope.temporary(ask.variable.type, ask.span)
        ask.who = ir.load(each)
        statement = ir.For(ask.span, each, ir.Primitive(who.span, who.type, "asked", [who, asker]), [ask])
    return [ir.Survive(ask.span, ir.load(scope.agent), [statement]) if scope.agent else statement]


def agents(scope: Scope, node: tree.Expr) -> tuple[ir.Expression, ir.Variable]:
    """One agent or a list of them, and a variable for each in turn."""
    who = as_list(value) if (value := scope.value(node)).type.is_container else value
    type = item_type(who) if who.type.name == "list" else who.type
    if type.name != "agent":
        hint = "cells are not asked: write `for p in cells:`" if type.name == "point" else "name an agent or a kind"
        hint = "a list is written `[a, b]`" if type.name == "tuple" else hint
        raise Mistake(f"expected an agent or several, but this is {described(value.type)}", node.span, hint)
    agent = scope.temporary(type, node.span, "self")
    agent.fixed = True
    return who, agent


def ask(scope: Scope, node: tree.AskStmt) -> Statements:
    who, agent = agents(scope, node.who)
    body = scope.inner(agent=agent, loop="ask" if who.type.is_container else scope.loop).block(node.body)
    return _each_agent(scope, who, ir.Ask(node.span, agent, who, body))


def send(scope: Scope, node: tree.SendStmt) -> Statements:
    span, value = node.span, scope.value(node.commands)
    if commands := converted(value, list_of(TEXT)):
        value = joined = formatted(scope, "join", value.span, [commands])
        joined.arguments.append(ir.Constant(span, TEXT, " "))
    text = scope.temporary(TEXT, span)
    hint = "send each step to its agent: `for who, key in steps: send key to who`" if value.type.name == "plan" else ""
    keep = ir.Assign(span, text, fit(value, TEXT, hint))
    who, agent = agents(scope, node.who)
    owner = scope.checker.owners[agent.type.kind]
    if not owner.kind.commands and "command" not in owner.kind.events:
        raise Mistake(f"`{owner.kind.name}` has no commands", node.who.span, 'give it one, such as `on "F": move`')
    reader = ir.Load(span, NOTHING, ir.Variable("", NOTHING, span, f"read_command_{owner.kind.number}", shared=True))
    how = [reader, ir.Reference(span, NOTHING, events.obey(scope.checker, owner))]
    if node.seen_at:
        arguments = [ir.load(text), fit(who, agent.type), scope.place(node.seen_at), *how]
        return [keep, ir.Evaluate(span, scope.surviving(ir.Primitive(span, NOTHING, "send_seen", arguments)))]
    body = [do(span, "send_text", ir.load(agent), ir.load(text), *how)]
    return [keep, *_each_agent(scope, who, ir.Ask(span, agent, who, body))]


def for_engine(
    scope: Scope, value: ir.Expression, agent: ir.Variable | None
) -> tuple[ir.Reference, list[ir.Expression]]:
    """A function that the engine can call, and the expressions that hand it the locals it reads."""
    span = value.span
    function = scope.outlined(span, value.type, [ir.Return(span, value)])
    function.title, function.agent = "this condition" if value.type == BOOL else "this clause", agent
    handing: list[ir.Expression] = []
    for local in function.parameters:
        if local is not agent:
            copy = ir.Variable(local.name, local.type, local.span, f"{function.symbol}_{local.symbol}", shared=True)
            handing.append(ir.Bind(span, local.type, copy, ir.load(local)))
            function.body.insert(0, ir.Assign(span, local, ir.load(copy)))
    function.parameters = [agent] if agent else []
    scope.checker.conditions.append(function)
    return ir.Reference(span, NOTHING, function), handing


def run(scope: Scope, node: tree.RunStmt) -> Statements:
    span, count = node.span, node.ticks
    ticks = scope.typed(count, INT) if count else ir.Constant(span, INT, LARGEST)
    if node.until:
        test, handing = for_engine(scope, scope.typed(node.until, BOOL), None)
        running = ir.Primitive(span, NOTHING, "run", [ticks, test, *handing])
    else:
        running = ir.Primitive(span, NOTHING, "run", [ticks]) if count else ir.Primitive(span, NOTHING, "run_out", [])
    return [ir.Evaluate(span, scope.surviving(running))]


def make_world(scope: Scope, node: tree.WorldDecl | tree.ResetStmt) -> Statements:
    shape, span, outline = node.shape, node.span, scope.checker.outline
    if isinstance(node, tree.WorldDecl) and node is not scope.checker.world_node:
        raise Mistake("a script has one world", span, "start it afresh with `reset`, or `reset 7 by 9`")
    if isinstance(node, tree.WorldDecl) and any(option.text == "saved" for option in node.options):
        return []
    if shape is None:
        making = ir.Primitive(span, NOTHING, "reset", [])
    elif isinstance(shape, tree.SizedShape) and outline.bounded:
        sides = [scope.typed(shape.width, INT), scope.typed(shape.height, INT)]
        making = ir.Primitive(shape.span, NOTHING, "make_sized", sides)
    elif isinstance(shape, tree.SizedShape) or (isinstance(shape, tree.UnboundedShape) and outline.bounded):
        state = "bounded" if outline.bounded else "unbounded"
        raise Mistake(f"this world is {state}, and `reset` cannot change that", span, "change the `world` line")
    elif shape.map is None:
        making = ir.Primitive(span, NOTHING, "make_sized", [ir.Constant(span, INT, 0)] * 2)
    else:
        making = ir.Primitive(shape.span, NOTHING, "make_mapped", [as_map(scope.value(shape.map))])
    return [ir.Evaluate(span, scope.surviving(making))]
