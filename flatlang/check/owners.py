"""Takes `world` and `agent` declarations and leaves owners: their rules, fields, methods and constants."""

import re

from flatlang.base.diagnostics import Span, did_you_mean, listing
from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.check.constants import inner_ranges, is_named
from flatlang.check.mistakes import AlreadyReported, Mistake, Undeclared, counted, declared_twice, described
from flatlang.check.modules import Module
from flatlang.check.scopes import Checker, Scope, checked
from flatlang.check.state import Owner, Part
from flatlang.check.types import blank, part_at, part_types, read_type
from flatlang.language import ir
from flatlang.language.outline import WORLD, Field
from flatlang.language.types import BOOL, INT, NOTHING, REAL, TEXT, UNKNOWN, Type, list_of
from flatlang.language.values import fits_a_field
from flatlang.syntax import tree
from flatlang.syntax.sources import standard_rules

AGENT_EVENTS = ("spawn", "step", "settle", "command", "move", "edge", "enter", "draw")
WORLD_EVENTS = ("tick", "cell", "draw")
AGENT_WORDS = ("here", "heading", "ahead", "alive", "Self")
POINT_WORDS = ("x", "y", "row", "column", "inside", "sides", "around")


def gather(checker: Checker, owner: Owner, node: tree.WorldDecl | tree.AgentDecl) -> None:
    for clause in node.clauses if isinstance(node, tree.AgentDecl) else filter(None, [node.follows]):
        with checker.recovering():
            _read_clause(checker, owner, clause)
    owner.parts.append(Part(owner, owner.module, node))
    for part in owner.parts:
        for member in part.members:
            with checker.recovering(part):
                _add_member(checker, part, member)
    for part in (owner.parts[-1], *owner.parts[:-1]):
        for member in part.members:
            with checker.recovering(part):
                if isinstance(member, tree.CellDecl):
                    _add_cell(checker, part, member)


def _read_clause(checker: Checker, owner: Owner, clause: tree.Glyphs | tree.OrderClause | tree.FollowsClause) -> None:
    kind = owner.kind
    if isinstance(clause, tree.Glyphs):
        counts = (1, 6) if checker.outline.hex else (1, 4, 8)
        if len(clause.value) not in counts:
            hint = 'give one, or one for each heading, clockwise from north, as in "^>v<"'
            raise Mistake(f"`{kind.name}` has {len(clause.value)} glyphs", clause.span, hint)
        kind.glyphs = clause.value
    elif isinstance(clause, tree.OrderClause):
        kind.order = clause.name.value
        if kind.order not in ("reading", "random", "spawn"):
            hint = "write `in reading order` or `in random order`"
            raise Mistake(f"there is no {kind.order} order", clause.span, hint)
    else:
        for followed in clause.rules:
            module, rule = _rule(owner.module, followed.name)
            owner.parts.append(Part(owner, module, rule, followed))
            kind.rules.append(rule.name.value)


def _rule(module: Module, name: tree.Name) -> tuple[Module, tree.RuleDecl]:
    for home, node in module.find(name.value):
        if isinstance(node, tree.RuleDecl):
            return home, node
    rules = [node.name.value for node in module.declared() if isinstance(node, tree.RuleDecl)]
    hint = f"add `use {name.value}` at the top" if name.value in standard_rules() else ""
    hint = hint or did_you_mean(name.value, rules + standard_rules()) or f"declare it with `rule {name.value}:`"
    raise Undeclared(f"there is no rule `{name.value}`", name.span, hint)


def _add_member(checker: Checker, part: Part, member: tree.Member) -> None:
    if isinstance(member, tree.Handler):
        return _add_handler(checker, part, member)
    if isinstance(member, tree.OrderDecl):
        return _add_order(checker, part, member)
    if isinstance(member, tree.CellDecl | tree.PassStmt | tree.UnpackStmt):
        return
    if isinstance(member, tree.LetStmt) and (part.followed or not is_named(member)):
        return
    owner, name = part.owner, member.name
    if name.value in owner.members:
        earlier = owner.members[name.value][1].span
        raise declared_twice(name, earlier, note=f"`{owner.kind.name}` also has it from {earlier}")
    if owner.kind.name != WORLD and name.value in AGENT_WORDS:
        raise Mistake(f"every agent already has `{name.value}`", name.span, "choose another name")
    owner.members[name.value] = part, member
    if isinstance(member, tree.FieldDecl):
        owner.kind.fields[name.value] = _field(checker, part, member, owner.kind.name)


def _add_order(checker: Checker, part: Part, node: tree.OrderDecl) -> None:
    if part.owner is not checker.world:
        raise Mistake("`order` is for the world, not for an agent", node.span, "move it to the block of the world")
    first = next(each for part in part.owner.parts for each in part.members if isinstance(each, tree.OrderDecl))
    if first is not node:
        notes = [f"it has one at {first.span}"]
        raise Mistake("a world has one `order`", node.span, "name all the kinds in one", notes=notes)
    names = [name.value for name in node.kinds]
    for at, name in enumerate(node.kinds):
        if name.value in names[:at]:
            raise Mistake(f"`{name.value}` stands twice in this `order`", name.span, "drop one")
    for kind in checker.outline.kinds.values():
        kind.stage = names.index(kind.name) if kind.name in names else len(names)


def no_kind(checker: Checker, name: tree.Name) -> Mistake:
    hint = did_you_mean(name.value, checker.owners) or f"declare it with `agent {name.value}:`"
    return Undeclared(f"there is no kind of agent called `{name.value}`", name.span, hint)


def _add_handler(checker: Checker, part: Part, handler: tree.Handler) -> None:
    kind = part.owner.kind
    is_world = kind.name == WORLD
    events = WORLD_EVENTS if is_world else AGENT_EVENTS
    head = handler.event if isinstance(handler, tree.OnEvent) else handler.keys[0]
    event = "glyph" if isinstance(head, tree.Glyphs) else head.value if isinstance(head, tree.Name) else "command"
    if isinstance(handler, tree.OnEvent) and handler.phases and event != "cell":
        hint = "put its lines at the end of the block above"
        raise Mistake(f"only `on cell` has phases, not `on {event}`", first_word(handler.phases[0]), hint)
    if event == "draw":
        kind.is_drawn = True
        return
    if event in (AGENT_EVENTS if is_world else (*WORLD_EVENTS, "glyph")):
        here, there = ("the world", "an agent") if is_world else ("an agent", "the world")
        hint = f"have {there} follow this rule" if part.followed else f"move it to the block of {there}"
        raise Mistake(f"this handler is for {there}, not for {here}", head.span, hint)
    if isinstance(handler, tree.OnEvent):
        if event not in events:
            hint = did_you_mean(event, events) or f'a command goes in quotes: `on "{event}":`'
            raise Mistake(f"there is no event `{event}`", head.span, hint, notes=[f"the events are {listing(events)}"])
        if event == "cell":
            checker.outline.phases = max(checker.outline.phases, 1 + len(handler.phases))
        kind.events.add(event)
        return
    for word in handler.keys if not is_world else ():
        if not (isinstance(word, tree.TextLiteral) and re.fullmatch(r"[^\s,](.*[^\s,])?", word.value)):
            hint = "white space and commas stand between commands, and `{{` is a brace"
            raise Mistake(f"{word.text} cannot be a command", word.span, hint)
    kind.commands += [key for key in dict.fromkeys(handled(handler)) if key not in kind.commands]


def first_word(phase: tree.Phase) -> Span:
    return phase.span._replace(end=phase.span.start + len("then"))


def handled(handler: tree.OnGlyph | tree.OnCommand) -> list[str]:
    if isinstance(handler, tree.OnGlyph):
        return [glyph for word in handler.keys for glyph in word.value]
    return [word.value for word in handler.keys if isinstance(word, tree.TextLiteral)]


def _field(checker: Checker, part: Part, node: tree.FieldDecl, owner: str) -> Field:
    name, written = node.name, node.type
    if written is None and node.value is None:
        hint = f"write `{node.rule} {name.value}: int`, or give it a value"
        raise Mistake(f"`{name.value}` has neither a type nor a value", node.span, hint)
    own_kind = "" if part.owner.kind.name == WORLD else part.owner.kind.name
    if sized := item_and_room(written):
        type = list_of(read_type(sized[0], checker.owners.keys(), own_kind))
    else:
        type = read_type(written, checker.owners.keys(), own_kind) if written else UNKNOWN
    field = Field(name.value, owner, type, name.span, hidden=isinstance(node, tree.HiddenDecl))
    field.ranged = isinstance(written, tree.RangeExpr)
    if isinstance(written, tree.EnumType):
        looks = [_look(value) for value in written.values]
        field.glyphs, field.colors = tuple(look[0] for look in looks), tuple(look[1] for look in looks)
        for at, glyphs in enumerate(field.glyphs):
            if glyph := next((each for each in glyphs if each in "".join(field.glyphs[:at])), ""):
                raise Mistake(f'two values have the glyph "{glyph}"', written.values[at].span, "give each its own")
    checker.field_nodes[field] = part, node
    return field


def item_and_room(written: tree.Annotation | None) -> list[tree.Expr]:
    """Of such as `list[point, 20]`."""
    if isinstance(written, tree.IndexExpr) and written.collection.text == "list" and len(written.indexes) == 2:
        return [*written.indexes]
    return []


def _look(value: tree.EnumValue) -> tuple[str, str]:
    glyph = color = ""
    for text in value.looks:
        if re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", text.value) and not color:
            color = text.value
        elif len(set(text.value)) == len(text.value) and not glyph:
            glyph = text.value
        else:
            raise Mistake(f"{text.text} is not a glyph or a colour", text.span, 'write such as `wall "#" "#808080"`')
    return glyph, color


def _add_cell(checker: Checker, part: Part, node: tree.CellDecl) -> None:
    name = node.name
    if name.value in POINT_WORDS:
        raise Mistake(f"every point already has `{name.value}`", name.span, "choose another name")
    field = _field(checker, part, node, "cell")
    checker.cell_fields[part, node.span] = field
    first = checker.outline.cells.setdefault(name.value, field)
    if not any(first.glyphs) and not any(first.colors) and first.type == field.type:
        first.glyphs, first.colors = field.glyphs, field.colors


def typed_field(checker: Checker, field: Field) -> Field:
    """A field declared by its value alone gets its type when it is first needed."""
    if field not in checker.field_nodes:
        return field
    part, node = checker.field_nodes[field]
    if field.type == UNKNOWN and node.value:
        with checker.resolving(field, node.name):
            has_agent = field.owner not in ("cell", WORLD)
            scope = checker.scope_of(part, ir.Function("unused", node.span, NOTHING), has_agent)
            field.type = scope.value(node.value).type
    if not fits_a_field(field.type):
        hint = "keep it in a script variable, or make it a constant with `let`"
        if field.type.name == "set" and field.type.items[0] != UNKNOWN:
            hint = f"write `list[{field.type.items[0]}, 20]`, and test with `in` before each `append`"
        raise Mistake(f"a field holds a single value or a list of them, not {described(field.type)}", field.span, hint)
    if field.is_list and not item_and_room(node.type):
        item = "int" if field.type.items[0] == UNKNOWN else field.type.items[0]
        hint = f"say how many items it may hold: `{node.rule} {field.name}: list[{item}, 20]`"
        raise Mistake("a list in a field needs its room", field.span, hint)
    if field.hidden and not field.ranged and field.type.name not in ("bool", "enum", "direction"):
        hint = "use a bool, an enum, a direction or a range such as `0..3`"
        raise Mistake("a hidden field must have few values", field.span, hint)
    return field


def constant(checker: Checker, part: Part, name: str) -> ir.Variable | None:
    """A rule's argument, or a `let` among the members."""
    if name in part.constants:
        return part.constants[name]
    nodes = [*part.parameters, *part.members]
    declaring = [node for node in nodes if isinstance(node, tree.Parameter | tree.LetStmt) and node.name.value == name]
    if not declaring:
        return None
    node = declaring[0]
    with checker.resolving((part, name), node.name):
        if len(declaring) > 1:
            raise declared_twice(declaring[1].name, node.span)
        scope = _setup_scope(checker, part)
        if isinstance(node, tree.LetStmt):
            written = node.value
        else:
            written = _arguments(part)[part.parameters.index(node)]
            scope = scope.inner(part=None, module=part.owner.module)
        value = declared_value(scope, node.type, written, name)
        if isinstance(value, ir.Primitive) and value.name in ("agents_of", "agents_at", "agents_among"):
            title = f"`{name}` is fixed when the world is made, and there are no agents then"
            raise Mistake(title, written.span, f"write `{written.text}` in the handler that needs it")
    symbol = f"r{part.symbol}_{ir.mangled(name)}"
    variable = part.constants[name] = ir.Variable(name, value.type, node.span, symbol, shared=True, fixed=True)
    part.setup.append(ir.Assign(written.span, variable, value))
    return variable


def used_constant(checker: Checker, module: Module, node: tree.Binding) -> ir.Variable:
    """A used file's `let` or `param`, which is worked out before the script starts."""
    if node.span not in checker.used_constants:
        name, scope = node.name, checker.prelude.inner(module=module)
        with checker.resolving(node.span, name):
            value = overridable(checker, node, declared_value(scope, node.type, node.value, name.value))
            value = _bounded(scope, node.type, value, name.value)
        symbol = f"u{module.prefix}_{ir.mangled(name.value)}"
        variable = ir.Variable(name.value, value.type, name.span, symbol, shared=True, fixed=True)
        checker.used_constants[node.span] = variable
        checker.main.body.append(ir.Assign(node.span, variable, value))
    return checker.used_constants[node.span]


def overridable(checker: Checker, node: tree.Binding, value: ir.Expression) -> ir.Expression:
    """The value of a `param` is only its default."""
    if isinstance(node, tree.LetStmt):
        return value
    checker.params[node.name.value] = value.type
    span, key = node.name.span, ir.Constant(node.name.span, TEXT, node.name.value)
    given = ir.Primitive(span, value.type, "given_param", [key])
    return ir.Operation(span, value.type, "if", [ir.Primitive(span, BOOL, "has_param", [key]), given, value])


def declared_value(scope: Scope, written: tree.Annotation | None, value: tree.Expr, name: str) -> ir.Expression:
    """The value of a declaration whose type may be written out."""
    result = scope.typed(value, variable_type(scope, written)) if written else scope.value(value)
    return _bounded(scope, written, result, name)


def _bounded(scope: Scope, written: tree.Annotation | None, value: ir.Expression, name: str) -> ir.Expression:
    return within(value, bounds_of(scope, written, value.type), name) if isinstance(written, tree.RangeExpr) else value


def variable_type(scope: Scope, written: tree.Annotation) -> Type:
    """A variable's range may be of reals, unlike a field's."""
    ends = (written.low, written.high) if isinstance(written, tree.RangeExpr) else ()
    return REAL if any(scope.value(end, INT).type == REAL for end in ends) else scope.type(written)


def bounds_of(scope: Scope, written: tree.RangeExpr, type: Type = INT) -> tuple[ir.Expression, ir.Expression]:
    is_real = any(isinstance(end, tree.RealLiteral) for end in (written.low, written.high))
    hint = "only a `param` or a `let` may have a range of reals; write `real`" * is_real
    return scope.typed(written.low, type, hint), scope.typed(written.high, type, hint)


def within(value: ir.Expression, bounds: tuple[ir.Expression, ir.Expression], name: str) -> ir.Expression:
    primitive = "real_within" if value.type == REAL else "within"
    return ir.Primitive(value.span, value.type, primitive, [value, *bounds, ir.Constant(value.span, TEXT, name)])


def _arguments(part: Part) -> list[tree.Expr]:
    assert part.followed
    name, given = part.followed.name.value, part.followed.arguments
    wanted = [parameter.name.value for parameter in part.parameters]
    if len(given) != len(wanted):
        form = f"{name}({', '.join(wanted)})" if wanted else name
        title = f"`{name}` takes {counted(len(wanted))}, and has {len(given)} here"
        raise Mistake(title, part.followed.span, f"write `{form}`")
    return given


def _setup_scope(checker: Checker, part: Part) -> Scope:
    if part not in checker.setup_scopes:
        span, title = (part.followed.span, part.title) if part.followed else (part.node.span, "")
        checker.setup_scopes[part] = checker.scope_of(part, ir.Function(f"setup_{part.symbol}", span, NOTHING, title))
    return checker.setup_scopes[part]


def setup(checker: Checker, owner: Owner) -> ir.Function:
    """The code that fixes an owner's rule arguments, constants, ranges and cell defaults."""
    function = ir.Function(f"setup_{owner.kind.number}", owner.kind.span, NOTHING)
    for part in owner.parts:
        scope = _setup_scope(checker, part)
        with checker.recovering(part):
            if part.followed and _arguments(part):
                for parameter in part.parameters:
                    constant(checker, part, parameter.name.value)
            for member in part.members:
                with checker.recovering(part):
                    _set_up_member(scope, part, member)
        scope.function.body = part.setup
        span = scope.function.span
        function.body.append(ir.Evaluate(span, ir.Call(span, NOTHING, scope.function, [])))
    return function


def _set_up_member(scope: Scope, part: Part, node: tree.Member) -> None:
    checker = scope.checker
    if isinstance(node, tree.LetStmt):
        constant(checker, part, node.name.value)
    for name in node.kinds if isinstance(node, tree.OrderDecl) else ():
        if name.value not in checker.owners:
            if not checker.live:
                raise no_kind(checker, name)
            checker.awaited.append(no_kind(checker, name).diagnostic)
    if not isinstance(node, tree.FieldDecl):
        return
    name, span, is_cell = node.name, node.span, isinstance(node, tree.CellDecl)
    field = checker.cell_fields.get((part, span)) if is_cell else part.owner.kind.fields.get(name.value)
    if field is None or checker.field_nodes[field] != (part, node):
        raise AlreadyReported
    type = typed_field(checker, field).type
    if is_cell and (first := typed_field(checker, checker.outline.cells[name.value])).type != type:
        notes = [f"it is {described(first.type)} at {first.span}"]
        raise Mistake(f"the cell field `{name.value}` has two types", name.span, "rename one of them", notes=notes)
    key = ir.Constant(span, TEXT, field.key)
    widest = ir.Constant(span, INT, SMALLEST), ir.Constant(span, INT, LARGEST)
    bounds = bounds_of(scope, node.type) if isinstance(node.type, tree.RangeExpr) else widest
    if field.is_list:
        bounds = ir.Constant(span, INT, 0), scope.typed(item_and_room(node.type)[1], INT)
    if field.ranged or field.is_list or is_cell:
        part.setup.append(ir.Evaluate(span, ir.Primitive(span, NOTHING, "set_range", [key, *bounds])))
    if is_cell:
        value = in_ranges(scope, field, scope.typed(node.value, type)) if node.value else usual_value(checker, field)
        part.setup.append(ir.Evaluate(span, ir.Primitive(span, NOTHING, "set_default", [key, value])))


def usual_value(checker: Checker, field: Field) -> ir.Expression:
    if field.ranged:
        return ir.Primitive(field.span, INT, "usual_in_range", list(field_bounds(field)))
    span, ranges = field.span, _inner_bounds(checker, field)

    def usual(type: Type, path: tuple[int, ...]) -> ir.Expression:
        if not ranges or field.is_list or not (path in ranges or part_types(type)):
            return blank(type, span, checker.outline.hex)
        if path in ranges:
            return ir.Primitive(span, INT, "usual_in_range", [*ranges[path]])
        return ir.Operation(span, type, "pair", [usual(each, (*path, at)) for at, each in enumerate(part_types(type))])

    return usual(field.type, ())


def _inner_bounds(checker: Checker, field: Field) -> dict[tuple[int, ...], tuple[ir.Expression, ir.Expression]]:
    if field not in checker.field_nodes:
        return {}
    (part, node), span = checker.field_nodes[field], field.span
    found: dict[tuple[int, ...], tuple[ir.Expression, ir.Expression]] = {}
    for path, line in inner_ranges(node).items():
        ends = ir.load(checked(constant(checker, part, line.name.value)))
        low, high = (ir.Operation(span, INT, "item", [ends, ir.Constant(span, INT, at)]) for at in (0, 1))
        found[path] = low, high
    return found


def in_ranges(scope: Scope, field: Field, value: ir.Expression) -> ir.Expression:
    """What is to be stored in a field, or in its list, checked against the ranges inside the field's type."""
    if not (ranges := _inner_bounds(scope.checker, field)):
        return value
    span, whole = value.span, scope.temporary(value.type, value.span)
    item = scope.temporary(value.type.items[0], span) if value.type.name == "list" else whole
    checks: list[ir.Statement] = []
    for path, bounds in ranges.items():
        number: ir.Expression = ir.load(item)
        for at in path:
            number = part_at(number, at, span)
        checks.append(ir.Evaluate(span, within(number, bounds, field.name)))
    checks = checks if item is whole else [ir.For(span, item, ir.load(whole), checks)]
    return ir.Call(
        span, value.type, scope.outlined(span, value.type, [*checks, ir.Return(span, ir.load(whole))]), [value]
    )


def field_bounds(field: Field) -> tuple[ir.Expression, ir.Expression]:
    low, high = (ir.load(ir.Variable(field.name, INT, field.span, name, shared=True)) for name in field.bound_names)
    return low, high
