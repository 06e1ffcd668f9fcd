"""Takes a script's statements, with what earlier entries declared, and leaves a typed program or every mistake.

Top-level code is checked in order. Bodies wait until afterwards, when the script's variables have their types,
unless a call needs to know what one returns.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count

from flatlang.analysis import effects
from flatlang.base.diagnostics import CheckError, Diagnostic, Source, Span, did_you_mean
from flatlang.check import calls, events, owners, statements, verbs  # noqa: F401 (verbs fills the tables)
from flatlang.check.hindsight import Hindsight, is_settled
from flatlang.check.mistakes import Mistake, Premature, Reported, Undeclared
from flatlang.check.modules import Declarations, Folder, Loader, Module, declared_twice
from flatlang.check.scopes import Owner, Part, Scope
from flatlang.language import ir
from flatlang.language.outline import WORLD, Field, Kind, Outline
from flatlang.language.types import NOTHING, UNKNOWN, Type, agent_of
from flatlang.syntax.tree import Node

Body = Callable[[], list[ir.Statement]]

# Nobody reads more, and each hint costs a search.
MOST_MISTAKES = 30
# Each round of checking settles one more link in a chain of types that wait for one another.
MOST_ROUNDS = 10


@dataclass
class Program:
    """`functions` starts with `main`, the top-level code."""

    outline: Outline
    functions: list[ir.Function]
    forms: dict[int, list[str | Type]]  # of each `print`, `report` and interpolation
    params: dict[str, Type]
    reports: list[str]
    declarations: Declarations
    makes_world: bool
    redeclared: list[Kind]  # those whose rule arguments a live world must work out again
    awaited: list[Diagnostic]  # names that bodies in a live script use, and that are yet to be declared


def check(source: Source, nodes: list[Node], earlier: Declarations, folder: Folder, live: bool = False) -> Program:
    """In `live` mode the last bare expression is the program's value, and bodies may use names yet to come."""
    hindsight = Hindsight()
    errors: list[CheckError] = []
    for _ in range(MOST_ROUNDS):
        try:
            return Checker(Span(source, 0, 0), nodes, earlier, live, hindsight).program(folder)
        except CheckError as error:
            errors = [*errors, error] if hindsight.has_guessed else [error]
        if not hindsight.learn(is_whole_script=not live):
            break
    # A guess that mends nothing would only mislead.
    raise min(errors, key=lambda error: len(error.diagnostics))


class Checker:
    def __init__(self, start: Span, nodes: list[Node], earlier: Declarations, live: bool, hindsight: Hindsight) -> None:
        self.nodes, self.earlier, self.live, self.hindsight = nodes, earlier, live, hindsight
        self.script = Module("", dict(earlier.script.declarations), dict(earlier.script.uses))
        self.world_node = next((node for node in nodes if node.kind == "world"), earlier.world)
        self.main = ir.Function("main", start, NOTHING)
        self.answered = nodes[-1] if live and nodes else None
        self.world = Owner(Kind(WORLD, 0, self.world_node.span if self.world_node else start), self.script)
        self.outline = Outline(self.world.kind)
        self.owners: dict[str, Owner] = {}
        # An entry that fails must not leave its mark on the type of an earlier empty list.
        self.variables: dict[str, ir.Variable | None] = {
            name: variable
            if is_settled(variable.type)
            else replace(variable, type=hindsight.empty(variable.span, name, deepcopy(variable.type)))
            for name, variable in earlier.variables.items()
        }
        self.later = {node.children[0].value: node for node in reversed(nodes) if node.kind in ("let", "param")}
        self.fresh: dict[str, Node] = {}
        self.params: dict[str, Type] = {}
        self.reports: dict[str, Span] = {}
        self.forms: dict[int, list[str | Type]] = {}
        self._form_numbers = count(max(earlier.forms, default=-1) + 1)
        self._known_forms = {repr(form): number for number, form in earlier.forms.items() if _is_settled(form)}
        self.field_nodes: dict[Field, tuple[Part, Node]] = {}
        self.cell_fields: dict[tuple[Part, Span], Field] = {}
        self.setup_scopes: dict[Part, Scope] = {}
        self.versions: dict[tuple[Part | None, Span], dict[Hashable, ir.Function]] = {}
        self.argument_types: dict[ir.Function, list[Type]] = {}
        self.made: dict[str, ir.Function] = {}
        self.handlers: list[ir.Function] = []
        self.first_values: list[ir.Function] = []
        self.conditions: list[ir.Function] = []
        self._mistakes: list[Mistake] = []
        self._awaited: list[Diagnostic] = []
        self._failures: dict[Hashable, Exception] = {}
        self._underway: set[Hashable] = set()
        self._waiting: dict[ir.Function, tuple[Scope, Body]] = {}
        self._used_constants = dict(earlier.constants)
        self._prelude = Scope(self, self.script, self.main)
        self._enums: dict[Module, list[Type]] = {}

    def program(self, folder: Folder) -> Program:
        Loader(folder, self._mistakes.append).declare(self.script, self.nodes)
        self._gather()
        self._stop_at_mistakes()
        top = Scope(self, self.script, self.main, is_top=True, serials=self._prelude.serials)
        # A plain `param` is ready before the world is made, wherever it stands.
        body = top.statements(sorted(self.nodes, key=lambda node: not _is_plain_param(node)))
        setups = [owners.setup(self, owner) for owner in (self.world, *self.owners.values())]
        roots = [self.main, *events.hooks(self), *setups]
        self._check_uncalled()
        while self._waiting:
            with suppress(Mistake, Reported):
                self.finish(next(iter(self._waiting)))
        self._stop_at_mistakes()
        self.main.body += body
        functions = ir.reachable(*roots)
        effects.trace(functions)
        self._check_effects(functions)
        self._stop_at_mistakes()
        self._complete_outline(functions)
        variables = {name: variable for name, variable in self.variables.items() if variable}
        declared = Declarations(self.script, self.world_node, variables, list(self.owners), self.outline.cells)
        declared.forms, declared.constants = self.forms, self._used_constants
        makes_world = self.world_node is not self.earlier.world
        return Program(
            self.outline,
            functions,
            self.forms,
            self.params,
            [*self.reports],
            declared,
            makes_world,
            self._redeclared(),
            self._awaited,
        )

    # ---- Declarations

    def _gather(self) -> None:
        self._read_world_line()
        found: dict[str, tuple[Module, Node]] = {}
        for module in self.script.visible():
            for name, node in module.declarations.items():
                if node.kind == "agent" and found.setdefault(name, (module, node))[1] is not node and not self.live:
                    mistake = declared_twice(found[name][1].children[0], node.span.line)
                    mistake.diagnostic.notes = [f"it is also declared at {node.span}"]
                    self._mistakes.append(mistake)
        for name in self.earlier.kinds:
            if name not in found:
                span = self.script.declarations[name].span if name in self.script.declarations else self.main.span
                self._mistakes.append(Mistake(f"`{name}` is a kind of agent", span, "choose another name"))
        for number, name in enumerate(dict.fromkeys([*self.earlier.kinds, *found]), 1):
            if name in found:
                self.owners[name] = Owner(Kind(name, number, found[name][1].children[0].span), found[name][0])
                self.outline.kinds[name] = self.owners[name].kind
        if self.world_node:
            owners.gather(self, self.world, self.world_node)
        for name, owner in self.owners.items():
            owners.gather(self, owner, found[name][1])
        if self.world_node is self.earlier.world:
            for name, field in self.earlier.cells.items():
                self.outline.cells.setdefault(name, replace(field))
        for name in self.script.declarations.keys() & self.world.members.keys():
            part, member = self.world.members[name]
            if part.module.is_script:
                self._mistakes.append(declared_twice(member.children[0], self.script.declarations[name].span.line))
        for name in {*self.script.declarations, *self.world.members} & self.variables.keys():
            if self.script.declarations.get(name) is not self.earlier.script.declarations.get(name) or (
                name in self.world.members and self.world_node is not self.earlier.world
            ):
                del self.variables[name]

    def _read_world_line(self) -> None:
        if self.world_node is None:
            return
        shape, options = self.world_node.children[:2]
        self.world.kind.span = Span(shape.span.source, self.world_node.span.start, shape.span.end)
        self.outline.bounded = shape.kind != "unbounded"
        for option in options.children:
            if option.value not in ("wrap", "hex"):
                hint = did_you_mean(option.value, ["wrap", "hex"]) or "the options are `wrap` and `hex`"
                self._mistakes.append(Mistake(f"`{option.value}` is not an option of a world", option.span, hint))
            elif option.value == "wrap" and not self.outline.bounded:
                self._mistakes.append(Mistake("an unbounded world has no edges to wrap", option.span, "give it a size"))
            else:
                setattr(self.outline, option.value, True)

    def _check_uncalled(self) -> None:
        homes = [(Scope(self, self.script, self.main), node) for node in self.script.declarations.values()]
        for owner in (self.world, *self.owners.values()):
            homes += [(Scope(self, part.module, self.main, part), node) for part, node in owner.members.values()]
        for home, node in homes:
            if node.kind == "function":
                try:
                    calls.check_if_typed(home, node)
                except Mistake as mistake:
                    self._mistakes += [] if self.live and isinstance(mistake, Undeclared) else [mistake]

    def is_before_world(self, span: Span) -> bool:
        made = self.world.kind.span
        return not self.live and span.source is made.source and span.start < made.end

    def walk(self) -> Iterator[Node]:
        return (inner for node in self.nodes for inner in node.walk())

    def enums(self, module: Module) -> list[Type]:
        """Those whose values the module's code may name bare."""
        if module not in self._enums:
            nodes = [node for seen in module.visible() for node in seen.declarations.values()]
            if module.is_script:
                nodes += filter(None, [self.world_node, *self.nodes])
            written = [inner for node in nodes for inner in node.walk() if inner.kind == "enum"]
            values = [tuple(value.children[0].value for value in enum.children) for enum in written]
            if module.is_script:
                values += [variable.type.values for variable in self.earlier.variables.values()]
                values += [field.type.values for field in self.outline.cells.values()]
            self._enums[module] = [Type("enum", values=each) for each in dict.fromkeys(values) if each]
        return self._enums[module]

    def form_number(self, form: list[str | Type]) -> int:
        """A form keeps its number from entry to entry, so that machine code is reused."""
        number = next(self._form_numbers)
        if self.live and _is_settled(form):
            number = self._known_forms.setdefault(repr(form), number)
        self.forms[number] = form
        return number

    def used_constant(self, module: Module, node: Node) -> ir.Variable:
        """A used file's `let` or `param`, which is worked out before the script starts."""
        if node.span not in self._used_constants:
            name = node.children[0]
            with self.working_out(node.span, name):
                scope = self._prelude.inner(module=module)
                value = owners.declared_value(scope, node.children[1], node.children[2], name.value)
            if node.kind == "param":
                value = statements.parameter(scope, name, value)
            symbol = f"u{module.prefix}_{ir.mangled(name.value)}"
            variable = ir.Variable(name.value, value.type, name.span, symbol, shared=True, fixed=True)
            self._used_constants[node.span] = variable
            self.main.body.append(ir.Assign(node.span, variable, value))
        return self._used_constants[node.span]

    def _redeclared(self) -> list[Kind]:
        known = {id(node) for module in self.earlier.script.visible() for node in module.declarations.values()}
        known.add(id(self.earlier.world))
        every = (self.world, *self.owners.values())
        return [owner.kind for owner in every if any(id(part.node) not in known for part in owner.parts)]

    # ---- Bodies

    def scope_of(self, part: Part, function: ir.Function, has_agent: bool = False) -> Scope:
        scope = Scope(self, part.module, function, part)
        if has_agent:
            function.agent = scope.agent = scope.temporary(agent_of(part.owner.kind.name), function.span, "self")
            scope.agent.fixed = True
            function.parameters.append(scope.agent)
        return scope

    def defer(self, scope: Scope, body: Body) -> None:
        self._waiting[scope.function] = scope, body

    def finish(self, function: ir.Function) -> None:
        """Checks a waiting body now. It raises if the function's type cannot be known."""
        if function in self._waiting:
            scope, body = self._waiting.pop(function)
            parameters, outer, self._mistakes = list(function.parameters), self._mistakes, []
            with self.recovering(scope):
                function.body = body()
            found, self._mistakes = self._mistakes, outer
            undeclared = [mistake for mistake in found if isinstance(mistake, Undeclared)]
            if self.live and undeclared:
                diagnostic = undeclared[0].diagnostic
                assert diagnostic.span
                self._awaited.append(diagnostic)
                types = self.argument_types.get(function, [])
                function.parameters = parameters + [scope.temporary(type, function.span) for type in types]
                words = ir.Constant(diagnostic.span, Type("text"), f"{diagnostic.title}; {diagnostic.help}")
                function.body = [ir.Fail(diagnostic.span, "{}", [words])]
            else:
                self._mistakes += found
            if function.result == UNKNOWN:
                self._failures[function] = undeclared[0] if self.live and undeclared else Reported()
        if function in self._failures:
            raise self._failures[function]

    def _check_effects(self, functions: list[ir.Function]) -> None:
        for function in self.handlers:
            self._mistakes += effects.refuse_script_effects(function, "a handler")
        for function in self.first_values:
            self._mistakes += effects.refuse_script_effects(function, "a field's first value", effects.INPUT)
        for function in self.conditions:
            self._mistakes += effects.refuse_script_effects(function, "a condition")
        self._mistakes += effects.refuse_misuse(functions, self.outline, self.live)

    def _complete_outline(self, functions: list[ir.Function]) -> None:
        everything = {effect for function in functions for effect in function.effects}
        self.outline.indexed = effects.OCCUPANCY in everything
        self.outline.watched = not everything.isdisjoint([effects.STABLE, effects.REPEATS, effects.PLAN, effects.SEEN])
        may_plan = self.live or not everything.isdisjoint([effects.PLAN, effects.SEEN])
        self.outline.hiding = may_plan and any(field.hidden for field in self.outline.fields)
        self.outline.watched |= self.outline.hiding or (effects.HIGHWAY in everything and self.outline.bounded)
        self.outline.updates_at_random = effects.RANDOM in self.made["on_cell"].effects
        for fields in (self.outline.cells, *(kind.fields for kind in self.outline.owners)):
            slot = 0
            for field in fields.values():
                field.slot, slot = slot, slot + field.words

    # ---- Mistakes

    @contextmanager
    def recovering(self, where: Scope | Part | None = None) -> Iterator[None]:
        try:
            yield
        except Reported:
            pass
        except Mistake as mistake:
            self.hindsight.was_premature |= isinstance(mistake, Premature)
            part = where.part if isinstance(where, Scope) else where
            span = mistake.diagnostic.span
            if part and part.followed and span and span.source is not part.followed.span.source:
                mistake.diagnostic.notes.append(f"`{part.followed.text}` is followed at {part.followed.span}")
            self._mistakes.append(mistake)
            if len(self._mistakes) >= MOST_MISTAKES and not self.live:
                self._stop_at_mistakes()

    @contextmanager
    def working_out(self, key: Hashable, name: Node) -> Iterator[None]:
        """Around the checking of something that is checked when first needed."""
        if key in self._underway:
            raise Mistake(f"`{name.value}` depends on itself", name.span, "work it out from something else")
        self._underway.add(key)
        try:
            yield
        finally:
            self._underway.remove(key)

    def _stop_at_mistakes(self) -> None:
        found = {(mistake.diagnostic.span, mistake.diagnostic.title): mistake.diagnostic for mistake in self._mistakes}
        if found:
            raise CheckError(*sorted(found.values(), key=lambda each: each.span.start if each.span else 0))


def _is_settled(form: list[str | Type]) -> bool:
    return all(is_settled(part) for part in form if isinstance(part, Type))


def _is_plain_param(node: Node) -> bool:
    if node.kind != "param":
        return False
    _, written, default = node.children
    values = [default, written] if written and written.kind == "range" else [default]
    return all(inner.kind != "NAME" for value in values for inner in value.walk())
