"""What a name, or a name after a dot, stands for. The innermost meaning wins."""

from collections.abc import Iterator

from flatlang.base.diagnostics import Span, did_you_mean, listing
from flatlang.check.mistakes import HABITS, Mistake, Undeclared, described
from flatlang.check.modules import Module
from flatlang.check.owners import AGENT_WORDS, POINT_WORDS, constant, no_kind, typed_field, used_constant
from flatlang.check.scopes import Scope, as_place, checked
from flatlang.check.state import Owner, Part
from flatlang.check.types import as_list, fit
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.language.primitives import spelled, words
from flatlang.language.types import (
    DIRECTION,
    DIRECTIONS,
    HEX_WAYS,
    INT,
    NOTHING,
    POINT,
    Type,
    agent_of,
    list_of,
    plan_parts,
)
from flatlang.syntax import tree
from flatlang.syntax.sources import standard_rules

WORLD_VALUES = [word for word in words() if spelled(word)[0].result != NOTHING]
AGENT_VALUES, POINT_VALUES, PLAN_VALUES = (words(f"{type}.") for type in ("agent", "point", "plan"))
POINT_METHODS = words("point.", "()")
PLACE_WORDS = ("x", "y", "row", "column")
BUILT_IN_VALUES = (*WORLD_VALUES, *DIRECTIONS, "directions", "cardinals", "left", "right", "back")


def _property(word: str, span: Span, *holder: ir.Expression) -> ir.Expression:
    (spelling,) = spelled(".".join([*(each.type.name for each in holder), word]))
    return ir.Primitive(span, spelling.result, spelling.primitive, list(holder))


def name(scope: Scope, node: tree.Name, expected: Type | None) -> ir.Expression:
    word = node.value
    found = _declared(scope, word, node.span)
    if expected and word in expected.values and (found is None or found.type != expected):
        return ir.Constant(node.span, expected, expected.values.index(word))
    if found:
        return found
    enums = [type for type in scope.checker.enums(scope.module) if word in type.values]
    is_plain = not enums or expected in (INT, DIRECTION, POINT)
    if word in BUILT_IN_VALUES and (is_plain or scope.checker.inference.means_built_in()):
        return _built_in(scope, word, node.span)
    if len(enums) > 1:
        raise Mistake(f"`{word}` is a value of {listing(map(str, enums))}", node.span, "compare it with a field")
    if enums:
        return ir.Constant(node.span, enums[0], enums[0].values.index(word))
    if word == "glyph" and scope.glyph:
        return ir.load(scope.glyph, node.span)
    if word in PLACE_WORDS and scope.agent:
        return _of_point(scope, _property("here", node.span, ir.load(scope.agent)), word, node.span)
    if word in AGENT_VALUES and scope.agent:
        return _property(word, node.span, ir.load(scope.agent))
    raise unknown(scope, node, expected)


def ambiguity(scope: Scope, node: tree.Expr) -> int:
    """How far it needs to be told which enum is expected. Of two operands, the less ambiguous is checked first."""
    if not isinstance(node, tree.Name):
        return 0
    enums = sum(node.value in type.values for type in scope.checker.enums(scope.module))
    if not enums:
        return 0
    if _declared(scope, node.value, node.span):
        return 2
    return 3 if enums > 1 or node.value in BUILT_IN_VALUES else 1


def _declared(scope: Scope, word: str, span: Span) -> ir.Expression | None:
    checker, part, owner = scope.checker, scope.part, scope.owner
    if variable := scope.local(word):
        return ir.load(variable, span)
    # Inside `ask`, the asked agent's own names come before those of the asker's rule.
    if part and owner in (None, part.owner) and (variable := constant(checker, part, word)):
        return ir.load(variable, span)
    if scope.agent and owner:
        if word in AGENT_VALUES and word in AGENT_WORDS:
            return _property(word, span, ir.load(scope.agent, span))
        if sees(scope, owner, word) and (found := _member(scope, owner, word, ir.load(scope.agent, span), span)):
            return found
    elif word == "here" and scope.here:
        return ir.load(scope.here, span)
    if part and (variable := constant(checker, part, word)):
        return ir.load(variable, span)
    if scope.module.is_script and word in checker.variables:
        return ir.load(checked(checker.variables[word]), span)
    if sees(scope, checker.world, word) and (found := _member(scope, checker.world, word, world(span), span)):
        made = checker.world.kind.span
        if scope.function is checker.main and not checker.live and span.source is made.source and span.start < made.end:
            raise Mistake(f"`{word}` belongs to the world, which is not made yet", span, "move the `world` line up")
        return found
    if named := kind_named(scope, word):
        number = ir.Constant(span, INT, named.kind.number)
        return ir.Primitive(span, list_of(agent_of(named.kind.name)), "agents_of", [number])
    for module, node in scope.module.find(word):
        if isinstance(node, tree.Binding):
            return ir.load(used_constant(checker, module, node), span)
    return None


def world(span: Span) -> ir.Expression:
    """The holder of the world's own fields."""
    return ir.Constant(span, INT, 0)


def sees(scope: Scope, owner: Owner, word: str) -> bool:
    return word in owner.members and (scope.module.is_script or not owner.members[word][0].module.is_script)


def function_named(scope: Scope, word: str) -> tuple[tree.FunctionDecl, Part | Module] | None:
    """One that the script declares, with its home."""
    for owner in (scope.owner, scope.checker.world):
        if owner and sees(scope, owner, word) and (method := owner.methods.get(word)):
            return method, owner.members[word][0]
    return next(((node, home) for home, node in scope.module.find(word) if isinstance(node, tree.FunctionDecl)), None)


def kind_named(scope: Scope, word: str) -> Owner | None:
    if word == "Self":
        part = scope.part
        return scope.owner or (part.owner if part and part.owner.kind.name != WORLD else None)
    owner = scope.checker.owners.get(word)
    return owner if owner and owner.module in scope.module.visible() else None


def kind(scope: Scope, node: tree.Name) -> Owner:
    if owner := kind_named(scope, node.value):
        return owner
    raise no_kind(scope.checker, node)


def _member(scope: Scope, owner: Owner, word: str, holder: ir.Expression, span: Span) -> ir.Expression | None:
    part, node = owner.members[word]
    if isinstance(node, tree.LetStmt) and (variable := constant(scope.checker, part, word)):
        return ir.load(variable, span)
    if word in owner.kind.fields:
        field = typed_field(scope.checker, owner.kind.fields[word])
        return ir.ReadField(span, field.type, field, holder)
    return None


def _built_in(scope: Scope, word: str, span: Span) -> ir.Expression:
    outline = scope.checker.outline
    # These are `Undeclared` because a live script's next `world` line may give them a meaning.
    if word == "cells" and not outline.bounded:
        raise Undeclared("an unbounded world has no end of `cells`", span, "`marked` is those that are not blank")
    if word == "vacant" and not outline.bounded:
        raise Undeclared("an unbounded world has no end of `vacant` cells", span, "test one with `any(Kind at p)`")
    if outline.hex and word in ("north", "south", "cardinals"):
        raise Undeclared(f"a hex world has no `{word}`", span, f"it has {listing(DIRECTIONS[way] for way in HEX_WAYS)}")
    if word in WORLD_VALUES:
        return _property(word, span)
    if word in DIRECTIONS:
        return ir.Constant(span, DIRECTION, DIRECTIONS.index(word))
    if word in ("directions", "cardinals"):
        ways = HEX_WAYS if outline.hex else range(0, 8, 2 if word == "cardinals" else 1)
        return ir.Operation(span, list_of(DIRECTION), "list", [ir.Constant(span, DIRECTION, way) for way in ways])
    right = 60 if outline.hex else 90
    return ir.Constant(span, INT, {"right": right, "left": -right, "back": 180}[word])


def unknown(scope: Scope, node: tree.Name, expected: Type | None = None, called: bool = False) -> Mistake:
    word, checker = node.value, scope.checker
    title = f"there is no function `{word}`" if called else f"`{word}` is not declared"
    declared = [type(found) for _, found in scope.module.find(word)]
    is_function = word in checker.dispatch.built_in_functions or tree.FunctionDecl in declared
    fielded = [owner.kind.name for owner in checker.owners.values() if word in owner.members]
    everything = (inner for statement in checker.nodes for inner in statement.walk())
    if word in checker.later and scope.module.is_script:
        title = f"`{word}` is used before it is given a value"
        hint = f"move line {checker.later[word].span.line} above this"
    elif not called and (is_function or (scope.owner and word in scope.owner.members)):
        title, hint = f"`{word}` is a function", f"call it: `{word}(...)`"
    elif tree.RuleDecl in declared:
        title, hint = f"`{word}` is a rule", f"an agent or the world takes it on with `follows {word}`"
    elif word in AGENT_WORDS:
        title = f"`{word}` needs an agent, and this code belongs to none"
        hint = f"write `SOMEONE.{word}`, or use it inside `ask SOMEONE:`"
    elif called and scope.local(word):
        hint = f"`{word}` is a value here; a parameter takes a function only if it has no type"
    elif word in checker.outline.cells or word in PLACE_WORDS:
        hint = f"a cell has it: write `here.{word}`" if scope.agent or scope.here else f"a point has it: `p.{word}`"
    elif fielded:
        hint = f"a `{fielded[0]}` has it: write `SOMEONE.{word}`"
    elif word in ("sides", "around") and not called:
        hint = f"a point has it: `p.{word}`"
    elif word in POINT_METHODS:
        hint = f"a point has it: `p.{word}(...)`"
    elif called and word in checker.owners:
        hint = f"make one with `spawn {word} at (0, 0)`"
    elif not called and any(isinstance(inner, tree.LetStmt) and inner.name.value == word for inner in everything):
        hint = "a `let` lasts to the end of its block: declare it above, in a block that holds this line too"
    elif word in standard_rules():
        hint = f"add `use {word}` at the top, and `follows {word}` to an agent or the world"
    else:
        choices = [*(expected.values if expected else ()), *filter(str.isidentifier, _in_view(scope))]
        hint = HABITS.get(word) or did_you_mean(word, choices)
        hint = hint or (f"declare it with `def {word}(...):`" if called else f"declare it with `let {word} = ...`")
    return Undeclared(title, node.span, hint)


def _in_view(scope: Scope) -> Iterator[str]:
    outer: Scope | None = scope
    while outer:
        yield from outer.names
        outer = outer.parent
    yield from scope.part.constants if scope.part else ()
    yield from (*AGENT_WORDS, *scope.owner.members) if scope.owner else ()
    yield from (*scope.checker.variables, *scope.checker.world.members, *BUILT_IN_VALUES)
    yield from scope.checker.dispatch.built_in_functions
    for module in scope.module.visible():
        yield from module.declarations
    for type in scope.checker.enums(scope.module):
        yield from type.values


def agents_at(scope: Scope, node: tree.AgentsAtExpr) -> ir.Expression:
    named = kind(scope, node.name).kind
    number, result = ir.Constant(node.span, INT, named.number), list_of(agent_of(named.name))
    if not (where := scope.value(node.place, POINT)).type.is_container:
        return ir.Primitive(node.span, result, "agents_at", [number, as_place(where, node.place)])
    if (places := as_list(where)).type == list_of(DIRECTION):
        hint = f"write `[here + d for d in {node.place.text}]`"
        raise Mistake("expected points, but these are directions", node.place.span, hint)
    return ir.Primitive(node.span, result, "agents_among", [number, fit(places, list_of(POINT))])


def attribute(scope: Scope, node: tree.AttributeExpr) -> ir.Expression:
    holder, label = scope.value(node.holder), node.name
    word, span, cells = label.value, node.span, scope.checker.outline.cells
    if holder.type.name == "agent":
        owner = scope.checker.owners[holder.type.kind]
        if word in owner.members and (found := _member(scope, owner, word, holder, span)):
            return found
        if word in AGENT_VALUES:
            return _property(word, span, holder)
        if word in PLACE_WORDS:
            return _of_point(scope, _property("here", span, holder), word, span)
        hint = f"its cell has it: `{node.holder.text}.here.{word}`" if word in cells else ""
        hint = f"it is a method: call it with `{word}(...)`" if word in owner.members else hint
        raise no_field(f"`{owner.kind.name}`", label, [*owner.kind.fields], [*AGENT_VALUES, *PLACE_WORDS], hint)
    if holder.type == POINT or (holder.type == DIRECTION and word in ("x", "y")):
        if word in POINT_WORDS or word in cells:
            return _of_point(scope, fit(holder, POINT), word, span)
        hint = f"it is a method: call it with `{word}(...)`" * (word in POINT_METHODS)
        hint = "write `.around` for eight, or `.sides` for four" if word.startswith("neighbo") else hint
        hint = hint or did_you_mean(word, [*cells, *POINT_WORDS]) or f"declare it with `cell {word}: int`"
        raise no_field("a cell", label, [*cells], [], hint)
    if holder.type.name == "plan" and word in PLAN_VALUES:
        found = _property(word, span, holder)
        found.type = plan_parts(holder.type)[1] if word == "cost" else found.type
        return found
    hint = {
        "direction": f"the cell that way is `(here + {node.holder.text}).{word}`",
        "plan": "a plan has `.found`, `.cost` and `.states`",
    }.get(holder.type.name, "only agents and points have fields; `len(xs)` and the like are functions")
    raise Mistake(f"{described(holder.type)} has no field `{word}`", label.span, hint)


def no_field(holder: str, label: tree.Name, own: list[str], usual: list[str], hint: str = "") -> Mistake:
    hint = hint or did_you_mean(label.value, own + usual) or f"declare it with `var {label.value} = 0`"
    notes = [f"its fields are {listing(own)}" if len(own) > 1 else f"its one field is `{own[0]}`"] if own else []
    return Undeclared(f"{holder} has no field `{label.value}`", label.span, hint, f"not a field of {holder}", notes)


def _of_point(scope: Scope, point: ir.Expression, word: str, span: Span) -> ir.Expression:
    if word in ("x", "y"):
        return ir.Operation(span, INT, "item", [point, ir.Constant(span, INT, int(word == "y"))])
    if word in POINT_VALUES:
        return _property(word, span, point)
    field = typed_field(scope.checker, scope.checker.outline.cells[word])
    return ir.ReadField(span, field.type, field, cell_at(scope, point))


def cell_at(scope: Scope, point: ir.Expression) -> ir.Expression:
    match point:
        case ir.Load(variable=variable) if variable is scope.here and scope.cell:
            return ir.load(scope.cell, point.span)
        # Only a living agent's cell is known, and a method may be called on a removed one.
        case ir.Primitive(name="place_of", arguments=[ir.Load(variable=variable)]):
            if variable is scope.agent and not scope.function.is_method:
                return ir.Primitive(point.span, INT, "cell_of", point.arguments)
    return ir.Primitive(point.span, INT, "cell_to_read", [point])


def is_value(scope: Scope, node: tree.Name) -> bool:
    is_enum_value = any(node.value in type.values for type in scope.checker.enums(scope.module))
    return is_enum_value or node.value in BUILT_IN_VALUES or _declared(scope, node.value, node.span) is not None
