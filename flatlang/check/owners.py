"""Takes `world` and `agent` declarations and leaves owners: their rules, fields, methods and constants."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from flatlang.base.diagnostics import did_you_mean, listing
from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.check.mistakes import Mistake, Reported, Undeclared, described
from flatlang.check.modules import Module, declared_twice
from flatlang.check.scopes import Owner, Part, Scope
from flatlang.check.types import blank, read_type
from flatlang.language import ir
from flatlang.language.outline import WORLD, Field
from flatlang.language.types import INT, NOTHING, PLAN, RANGE, TEXT, UNKNOWN
from flatlang.syntax.sources import standard_rules
from flatlang.syntax.tree import Node

if TYPE_CHECKING:
    from flatlang.check.checker import Checker

AGENT_EVENTS = ("spawn", "step", "settle", "command", "move", "edge", "enter")
WORLD_EVENTS = ("tick", "cell")
AGENT_WORDS = ("here", "heading", "ahead", "alive", "Self")
POINT_WORDS = ("x", "y", "row", "column", "inside", "sides", "around")


def gather(checker: Checker, owner: Owner, node: Node) -> None:
    for clause in node.children[1:-1]:
        with checker.recovering():
            if clause is not None and clause.kind != "options":
                _read_clause(checker, owner, clause)
    owner.parts.append(Part(owner, owner.module, node))
    for part in owner.parts:
        for member in part.members:
            with checker.recovering(part):
                _add_member(checker, part, member)
    for part in (owner.parts[-1], *owner.parts[:-1]):
        for member in part.members:
            with checker.recovering(part):
                if member.kind == "cell":
                    _add_cell(checker, part, member)


def _read_clause(checker: Checker, owner: Owner, clause: Node) -> None:
    kind = owner.kind
    if clause.kind == "GLYPHS":
        counts = (1, 6) if checker.outline.hex else (1, 4, 8)
        if len(clause.value) not in counts:
            hint = 'give one, or one for each heading, clockwise from north, as in "^>v<"'
            raise Mistake(f"`{kind.name}` has {len(clause.value)} glyphs", clause.span, hint)
        kind.glyphs = clause.value
    elif clause.kind == "order":
        kind.order = clause.children[0].value
        if kind.order not in ("reading", "random", "spawn"):
            raise Mistake(
                f"there is no {kind.order} order", clause.span, "write `in reading order` or `in random order`"
            )
    else:
        for followed in clause.children:
            module, rule = _rule(owner.module, followed.children[0])
            owner.parts.append(Part(owner, module, rule, followed))
            kind.rules.append(rule.children[0].value)


def _rule(module: Module, name: Node) -> tuple[Module, Node]:
    for found in module.find(name.value):
        if found[1].kind == "rule":
            return found
    rules = [word for seen in module.visible() for word, node in seen.declarations.items() if node.kind == "rule"]
    hint = f"add `use {name.value}` at the top" if name.value in standard_rules() else ""
    hint = hint or did_you_mean(name.value, rules + standard_rules()) or f"declare it with `rule {name.value}:`"
    raise Undeclared(f"there is no rule `{name.value}`", name.span, hint)


def _add_member(checker: Checker, part: Part, member: Node) -> None:
    owner, is_world = part.owner, part.owner.kind.name == WORLD
    if member.kind.startswith("on_"):
        _add_handler(part, member)
    elif member.kind in ("var", "hidden", "function") or (member.kind == "let" and not part.followed):
        name = member.children[0]
        if name.value in owner.members:
            earlier = owner.members[name.value][1].span
            mistake = declared_twice(name, earlier.line)
            mistake.diagnostic.notes = [f"`{owner.kind.name}` also has it from {earlier}"]
            raise mistake
        if not is_world and name.value in AGENT_WORDS:
            raise Mistake(f"every agent already has `{name.value}`", name.span, "choose another name")
        owner.members[name.value] = part, member
        if member.kind in ("var", "hidden"):
            owner.kind.fields[name.value] = _field(checker, part, member, owner.kind.name)


def _add_handler(part: Part, handler: Node) -> None:
    kind = part.owner.kind
    is_world = kind.name == WORLD
    events = WORLD_EVENTS if is_world else AGENT_EVENTS
    head = handler.children[0]
    event = {"on_event": head.value, "on_glyph": "glyph", "on_command": "command"}[handler.kind]
    if event in (AGENT_EVENTS if is_world else (*WORLD_EVENTS, "glyph")):
        here, there = ("the world", "an agent") if is_world else ("an agent", "the world")
        hint = f"have {there} follow this rule" if part.followed else f"move it to the block of {there}"
        raise Mistake(f"this handler is for {there}, not for {here}", head.span, hint)
    if handler.kind == "on_event":
        if event not in events:
            hint = did_you_mean(event, events) or f'a command goes in quotes: `on "{event}":`'
            raise Mistake(f"there is no event `{event}`", head.span, hint, notes=[f"the events are {listing(events)}"])
        kind.events.add(event)
        return
    for word in handler.children[:-1]:
        if not is_world and (word.kind != "TEXT" or not re.fullmatch(r"[^\s,](.*[^\s,])?", word.value)):
            hint = "white space and commas stand between commands, and `{{` is a brace"
            raise Mistake(f"{word.text} cannot be a command", word.span, hint)
        kind.commands += [key for key in dict.fromkeys(handled(handler, word)) if key not in kind.commands]


def handled(handler: Node, word: Node) -> list[str]:
    return list(word.value) if handler.kind == "on_glyph" else [word.value]


def _field(checker: Checker, part: Part, node: Node, owner: str) -> Field:
    name, written, default = node.children
    if written is None and default is None:
        hint = f"write `{node.kind} {name.value}: int`, or give it a value"
        raise Mistake(f"`{name.value}` has neither a type nor a value", node.span, hint)
    own_kind = "" if part.owner.kind.name == WORLD else part.owner.kind.name
    type = read_type(written, checker.owners.keys(), own_kind) if written else UNKNOWN
    field = Field(name.value, owner, type, name.span, hidden=node.kind == "hidden")
    field.ranged = written is not None and written.kind == "range"
    if written is not None and written.kind == "enum":
        looks = [_look(value) for value in written.children]
        field.glyphs, field.colors = tuple(look[0] for look in looks), tuple(look[1] for look in looks)
        for at, glyph in enumerate(field.glyphs):
            if glyph and glyph in field.glyphs[:at]:
                raise Mistake(f'two values have the glyph "{glyph}"', written.children[at].span, "give each its own")
    checker.field_nodes[field] = part, node
    return field


def _look(value: Node) -> tuple[str, str]:
    glyph = color = ""
    for text in value.children[1:]:
        if re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", text.value) and not color:
            color = text.value
        elif len(text.value) == 1 and not glyph:
            glyph = text.value
        else:
            raise Mistake(f"{text.text} is not a glyph or a colour", text.span, 'write such as `wall "#" "#808080"`')
    return glyph, color


def _add_cell(checker: Checker, part: Part, node: Node) -> None:
    name = node.children[0]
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
    if field.type == UNKNOWN:
        with checker.working_out(field, node.children[0]):
            scope = checker.scope_of(
                part, ir.Function("unused", node.span, NOTHING), field.owner not in ("cell", WORLD)
            )
            field.type = scope.value(node.children[2]).type
    if field.type.is_container or field.type in (RANGE, PLAN):
        hint = "keep it in a script variable, or make it a constant with `let`"
        raise Mistake(f"a field holds a single value, not {described(field.type)}", field.span, hint)
    if field.hidden and not field.ranged and field.type.name not in ("bool", "enum", "direction"):
        hint = "use a bool, an enum, a direction or a range such as `0..3`"
        raise Mistake("a hidden field must have few values", field.span, hint)
    return field


def constant(checker: Checker, part: Part, name: str) -> ir.Variable | None:
    """A rule's argument, or a `let` among the members."""
    if name in part.constants:
        return part.constants[name]
    parameters = part.node.children[1].children if part.followed and part.node.children[1] else []
    nodes = [*parameters, *(member for member in part.members if member.kind == "let")]
    declaring = [node for node in nodes if node.children[0].value == name]
    if not declaring:
        return None
    node = declaring[0]
    with checker.working_out((part, name), node.children[0]):
        if len(declaring) > 1:
            raise declared_twice(declaring[1].children[0], node.span.line)
        scope = _setup_scope(checker, part)
        if node.kind == "let":
            written = node.children[2]
        else:
            written = _arguments(part)[parameters.index(node)]
            scope = scope.inner(part=None, module=part.owner.module)
        value = declared_value(scope, node.children[1], written, name)
        if isinstance(value, ir.Primitive) and value.name in ("agents_of", "agents_at"):
            title = f"`{name}` is fixed when the world is made, and there are no agents then"
            raise Mistake(title, written.span, f"write `{written.text}` in the handler that needs it")
    symbol = f"r{part.symbol}_{ir.mangled(name)}"
    variable = part.constants[name] = ir.Variable(name, value.type, node.span, symbol, shared=True, fixed=True)
    part.setup.append(ir.Assign(written.span, variable, value))
    return variable


def declared_value(scope: Scope, written: Node | None, value: Node, name: str) -> ir.Expression:
    """The value of a declaration whose type may be written out."""
    if written is None:
        return scope.value(value)
    result = scope.typed(value, scope.type(written))
    return within(result, bounds_of(scope, written), name) if written.kind == "range" else result


def bounds_of(scope: Scope, written: Node) -> tuple[ir.Expression, ir.Expression]:
    return scope.typed(written.children[0], INT), scope.typed(written.children[1], INT)


def within(value: ir.Expression, bounds: tuple[ir.Expression, ir.Expression], name: str) -> ir.Expression:
    return ir.Primitive(value.span, INT, "within", [value, *bounds, ir.Constant(value.span, TEXT, name)])


def _arguments(part: Part) -> list[Node]:
    assert part.followed
    given: list[Node] = part.followed.children[1].children if part.followed.children[1] else []
    name, parameters = part.node.children[:2]
    wanted = [parameter.children[0].value for parameter in parameters.children] if parameters else []
    if len(given) != len(wanted):
        form = f"{name.value}({', '.join(wanted)})" if wanted else name.value
        title = f"`{name.value}` takes {counted(len(wanted))}, and has {len(given)} here"
        raise Mistake(title, part.followed.span, f"write `{form}`")
    return given


def counted(arguments: int) -> str:
    return f"{arguments or 'no'} argument{'' if arguments == 1 else 's'}"


def _setup_scope(checker: Checker, part: Part) -> Scope:
    if part not in checker.setup_scopes:
        span = (part.followed or part.node).span
        title = f"`{part.node.children[0].value}`" if part.followed else ""
        checker.setup_scopes[part] = checker.scope_of(part, ir.Function(f"setup_{part.symbol}", span, NOTHING, title))
    return checker.setup_scopes[part]


def setup(checker: Checker, owner: Owner) -> ir.Function:
    """The code that fixes an owner's rule arguments, constants, ranges and cell defaults."""
    function = ir.Function(f"setup_{owner.kind.number}", owner.kind.span, NOTHING)
    for part in owner.parts:
        scope = _setup_scope(checker, part)
        with checker.recovering(part):
            if part.followed and _arguments(part):
                for parameter in part.node.children[1].children:
                    constant(checker, part, parameter.children[0].value)
            for member in part.members:
                with checker.recovering(part):
                    _set_up_member(scope, part, member)
        scope.function.body = part.setup
        function.body.append(
            ir.Evaluate(scope.function.span, ir.Call(scope.function.span, NOTHING, scope.function, []))
        )
    return function


def _set_up_member(scope: Scope, part: Part, node: Node) -> None:
    checker = scope.checker
    if node.kind == "let":
        constant(checker, part, node.children[0].value)
    if node.kind not in ("cell", "var", "hidden"):
        return
    name, written, default = node.children
    field = (
        checker.cell_fields.get((part, node.span)) if node.kind == "cell" else part.owner.kind.fields.get(name.value)
    )
    if field is None or checker.field_nodes[field] != (part, node):
        raise Reported
    type = typed_field(checker, field).type
    if node.kind == "cell" and (first := typed_field(checker, checker.outline.cells[name.value])).type != type:
        notes = [f"it is {described(first.type)} at {first.span}"]
        raise Mistake(f"the cell field `{name.value}` has two types", name.span, "rename one of them", notes=notes)
    span = node.span
    key = ir.Constant(span, TEXT, field.key)
    bounds = (
        bounds_of(scope, written)
        if field.ranged
        else (ir.Constant(span, INT, SMALLEST), ir.Constant(span, INT, LARGEST))
    )
    if field.ranged or node.kind == "cell":
        part.setup.append(ir.Evaluate(span, ir.Primitive(span, NOTHING, "set_range", [key, *bounds])))
    if node.kind == "cell":
        value = scope.typed(default, type) if default else usual_value(checker, field)
        part.setup.append(ir.Evaluate(span, ir.Primitive(span, NOTHING, "set_default", [key, value])))


def usual_value(checker: Checker, field: Field) -> ir.Expression:
    if field.ranged:
        return ir.Primitive(field.span, INT, "usual_in_range", list(field_bounds(field)))
    return blank(field.type, field.span, checker.outline.hex)


def field_bounds(field: Field) -> tuple[ir.Expression, ir.Expression]:
    low, high = (ir.load(ir.Variable(field.name, INT, field.span, name, shared=True)) for name in field.bound_names)
    return low, high
