"""Takes the owners' handlers and leaves the functions that the engine calls: one for each event of each kind."""

from collections.abc import Callable, Iterator

from flatlang.base.diagnostics import Span
from flatlang.check.names import world
from flatlang.check.owners import field_bounds, first_word, handled, in_ranges, typed_field, usual_value
from flatlang.check.scopes import Checker, Scope, Statements
from flatlang.check.state import Owner, Part
from flatlang.check.statements import usual_result
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.language.types import BOOL, DIRECTION, INT, NOTHING, POINT, TEXT, Type, agent_of
from flatlang.syntax import tree

MOTION_EVENTS = ("move", "edge", "enter")
RESULTS = {"move": BOOL, "command": TEXT}


def _call(function: ir.Function, span: Span, variables: list[ir.Variable]) -> ir.Call:
    return ir.Call(span, function.result, function, [ir.load(variable, span) for variable in variables])


def _equal(left: ir.Expression, value: object, span: Span) -> ir.Expression:
    return ir.Operation(span, BOOL, "==", [left, ir.Constant(span, left.type, value)])


def _made(
    checker: Checker, symbol: str, owner: Owner, result: Type, types: list[Type], body: Callable[..., Statements]
) -> ir.Function:
    """A function of the checker's own making. `body` takes its scope and its parameters."""
    if symbol not in checker.made:
        function = checker.made[symbol] = ir.Function(symbol, owner.kind.span, result, is_dispatcher=True)
        scope = Scope(checker, owner.module, function)
        function.parameters = [scope.temporary(type, owner.kind.span) for type in types]
        checker.defer(scope, lambda: body(scope, *function.parameters))
    return checker.made[symbol]


def handler(checker: Checker, part: Part, node: tree.Handler, event: str, phase: int) -> ir.Function:
    symbol = f"on_{part.symbol}_{part.node.members.index(node)}" + f"_{phase}" * (phase > 0)
    if symbol in checker.made:
        return checker.made[symbol]
    span = node.span._replace(end=(node.event if isinstance(node, tree.OnEvent) else node.keys[-1]).span.end)
    body = node.body
    if phase and isinstance(node, tree.OnEvent):
        span, body = first_word(node.phases[phase - 1]), node.phases[phase - 1].body
    title = f"`{span.text}` of {part.title}"
    function = checker.made[symbol] = ir.Function(symbol, span, RESULTS.get(event, NOTHING), title)
    checker.handlers.append(function)
    scope = checker.scope_of(part, function, part.owner.kind.number != 0)
    scope.event = function.event = event

    def local(name: str, type: Type) -> ir.Variable:
        variable = scope.declare(tree.Name(span, name), type)
        variable.fixed = name != "key"
        return variable

    prologue: Statements = []
    if event in ("command", "key"):
        function.parameters.append(local("key", TEXT))
    elif event in MOTION_EVENTS:
        function.parameters.append(local("way", DIRECTION))
    elif event in ("cell", "glyph") or (event == "draw" and not scope.agent):
        scope.here = scope.temporary(POINT, span, "here")
        scope.here.fixed = True
        scope.cell = scope.temporary(INT, span) if event == "cell" else None
        if event == "glyph":
            scope.glyph = scope.temporary(TEXT, span, "glyph")
            scope.glyph.fixed = True
        function.parameters += filter(None, [scope.here, scope.cell, scope.glyph])
    if event == "move":
        agent, way = map(ir.load, function.parameters)
        there = ir.Primitive(span, POINT, "beside", [ir.Primitive(span, POINT, "place_of", [agent]), way])
        prologue.append(ir.Assign(span, local("there", POINT), there))
    checker.defer(scope, lambda: [*prologue, *scope.block(body), ir.Return(span, usual_result(scope, span))])
    return function


def _handlers(
    checker: Checker, owner: Owner, event: str, key: str = "", phase: int = 0
) -> Iterator[tuple[ir.Function, Span]]:
    """Each with the place that an error shows for its call: the user's `follows`, or else the handler itself."""
    for part in owner.parts:
        for node in part.node.members:
            if not isinstance(node, tree.Handler):
                continue
            if (
                (node.event.value == event and phase <= len(node.phases))
                if isinstance(node, tree.OnEvent)
                else key in handled(node)
            ):
                function = handler(checker, part, node, event, phase)
                yield function, part.followed.span if part.followed else function.span


def _in_turn(
    checker: Checker, owner: Owner, event: str, variables: list[ir.Variable], key: str = "", phase: int = 0
) -> Statements:
    """Calls of the event's handlers, for as long as the agent lives."""
    statements: Statements = []
    for function, span in reversed(list(_handlers(checker, owner, event, key, phase))):
        if statements and owner.kind.number:
            statements = [ir.If(span, ir.Primitive(span, BOOL, "is_alive", [ir.load(variables[0])]), statements)]
        statements.insert(0, ir.Evaluate(span, _call(function, span, variables)))
    return statements


def _motion_event(checker: Checker, owner: Owner, event: str) -> ir.Function:
    def body(scope: Scope, agent: ir.Variable, way: ir.Variable) -> Statements:
        span = owner.kind.span
        moves = ir.Primitive(span, INT, "moves_of", [ir.load(agent)])
        before = scope.temporary(INT, span)
        stop: Statements = [ir.Return(span, ir.Constant(span, BOOL, False))]
        statements: Statements = []
        for function, place in _handlers(checker, owner, event):
            if statements:
                statements.append(ir.If(span, ir.Operation(span, BOOL, "!=", [moves, ir.load(before)]), stop))
            call = _call(function, place, [agent, way])
            statements.append(ir.If(place, call, [], stop) if event == "move" else ir.Evaluate(place, call))
        start: Statements = [ir.Assign(span, before, moves)] if len(statements) > 1 else []
        return [*start, *statements, ir.Return(span, ir.Constant(span, BOOL, True))]

    types = [agent_of(owner.kind.name), DIRECTION]
    return _made(checker, f"{event}_event_{owner.kind.number}", owner, BOOL, types, body)


def move(checker: Checker, owner: Owner, agent: ir.Expression, way: ir.Expression, span: Span) -> ir.Expression:
    events = owner.kind.events & {*MOTION_EVENTS}
    if not events:
        return ir.Primitive(span, BOOL, "advance", [agent, way])
    names = MOTION_EVENTS[0 if "move" in events else 1 :]
    handlers = [ir.Reference(span, NOTHING, _motion_event(checker, owner, event)) for event in names]
    return ir.Primitive(span, BOOL, "move_if_allowed" if "move" in events else "move", [agent, way, *handlers])


def obey(checker: Checker, owner: Owner) -> ir.Function:
    """Carries out one command."""

    def body(scope: Scope, agent: ir.Variable, key: ir.Variable) -> Statements:
        statements: Statements = []
        span = owner.kind.span
        for function, span in _handlers(checker, owner, "command"):
            statements.append(ir.Assign(span, key, _call(function, span, [agent, key])))
            statements.append(ir.If(span, _equal(ir.load(key), "", span), [ir.Return(span)]))
        for command in owner.kind.commands:
            calls = _in_turn(checker, owner, "key", [agent, key], command)
            statements.append(ir.If(span, _equal(ir.load(key), command, span), [*calls, ir.Return(span)]))
        if owner.kind.commands:
            title = f"`on command` changed the key to {{!r}}, which is not a command of `{owner.kind.name}`"
            statements.append(ir.Fail(span, title, [ir.load(key)]))
        return statements

    return _made(checker, f"obey_{owner.kind.number}", owner, NOTHING, [agent_of(owner.kind.name), TEXT], body)


def spawn(checker: Checker, owner: Owner, given: list[Field]) -> ir.Function:
    """Takes the given fields' values, the place and the heading."""
    type, fields = agent_of(owner.kind.name), list(owner.kind.fields.values())

    def body(scope: Scope, *parameters: ir.Variable) -> Statements:
        *values, place, heading = map(ir.load, parameters)
        span, agent = owner.kind.span, scope.temporary(type, owner.kind.span)
        made = ir.Primitive(span, type, "create", [ir.Constant(span, INT, owner.kind.number), place, heading])
        return [
            ir.Assign(span, agent, made),
            *map(ir.WriteField, [span] * len(given), given, [ir.load(agent)] * len(given), values),
            *(_first_value(checker, owner, field, [agent]) for field in fields if field not in given),
            *_in_turn(checker, owner, "spawn", [agent]),
            ir.Return(span, ir.load(agent)),
        ]

    symbol = "_".join(["spawn", str(owner.kind.number), *(str(fields.index(field)) for field in given)])
    return _made(checker, symbol, owner, type, [*(field.type for field in given), POINT, DIRECTION], body)


def _first_value(checker: Checker, owner: Owner, field: Field, agent: list[ir.Variable]) -> ir.Statement:
    part, node = checker.field_nodes[field]
    symbol, span = f"first_{owner.kind.number}_{ir.mangled(field.name)}", node.span
    if symbol not in checker.made:
        function = checker.made[symbol] = ir.Function(symbol, span, NOTHING, f"the first value of `{field.name}`")
        checker.first_values.append(function)
        scope = checker.scope_of(part, function, bool(agent))

        def body() -> Statements:
            type, written = typed_field(checker, field).type, node.value
            value = in_ranges(scope, field, scope.typed(written, type)) if written else _drawn(checker, field)
            value = value or usual_value(checker, field)
            return [ir.WriteField(span, field, ir.load(scope.agent) if scope.agent else world(span), value)]

        checker.defer(scope, body)
    place = part.followed.span if part.followed else span
    return ir.Evaluate(place, _call(checker.made[symbol], place, agent))


def _drawn(checker: Checker, field: Field) -> ir.Expression | None:
    if not field.hidden:
        return None
    span, type = field.span, field.type
    if type == DIRECTION:
        return ir.Primitive(span, type, "random_direction", [])
    if type == BOOL:
        return _equal(ir.Primitive(span, INT, "random_below", [ir.Constant(span, INT, 2)]), 1, span)
    bounds = field_bounds(field) if field.ranged else (ir.Constant(span, INT, end) for end in (0, len(type.values) - 1))
    return ir.Primitive(span, type, "random_between", list(bounds))


def hooks(checker: Checker) -> list[ir.Function]:
    """What the engine calls by name. Making them checks every handler."""
    the_world, owners = checker.world, list(checker.owners.values())

    def for_each_kind(event: str) -> Callable[[Scope, ir.Variable], Statements]:
        def body(scope: Scope, agent: ir.Variable) -> Statements:
            statements: Statements = []
            for owner in owners:
                calls, span = _in_turn(checker, owner, event, [agent]), owner.kind.span
                if event != "draw" and sum(other.kind.is_active for other in owners) == 1:
                    statements += calls
                elif calls:
                    is_kind = _equal(ir.Primitive(span, INT, "kind_of", [ir.load(agent)]), owner.kind.number, span)
                    statements = [ir.If(span, is_kind, calls, statements)]
            return statements

        return body

    def on_glyph(scope: Scope, glyph: ir.Variable, here: ir.Variable) -> Statements:
        span = the_world.kind.span
        return [
            ir.If(span, _equal(ir.load(glyph), key, span), _in_turn(checker, the_world, "glyph", [here, glyph], key))
            for key in the_world.kind.commands
        ]

    def on_cell(scope: Scope, here: ir.Variable, cell: ir.Variable, phase: ir.Variable) -> Statements:
        statements: Statements = []
        for number in reversed(range(checker.outline.phases)):
            calls = _in_turn(checker, the_world, "cell", [here, cell], phase=number)
            span = calls[0].span
            statements = [ir.If(span, _equal(ir.load(phase), number, span), calls, statements)] if statements else calls
        return statements

    def start_world(scope: Scope) -> Statements:
        return [_first_value(checker, the_world, field, []) for field in the_world.kind.fields.values()]

    bodies: dict[str, tuple[list[Type], Callable[..., Statements]]] = {
        "start_world": ([], start_world),
        "on_tick": ([], lambda scope: _in_turn(checker, the_world, "tick", [])),
        "on_cell": ([POINT, INT, INT], on_cell),
        "on_glyph": ([TEXT, POINT], on_glyph),
        "draw_cell": ([POINT], lambda scope, here: _in_turn(checker, the_world, "draw", [here])),
        "draw_agent": ([INT], for_each_kind("draw")),
        "step_agent": ([INT], for_each_kind("step")),
        "settle_agent": ([INT], for_each_kind("settle")),
    }
    functions = [_made(checker, symbol, the_world, NOTHING, *made) for symbol, made in bodies.items()]
    for owner in owners:
        functions += [spawn(checker, owner, []), obey(checker, owner)]
        functions += [_motion_event(checker, owner, event) for event in MOTION_EVENTS if event in owner.kind.events]
    return functions
