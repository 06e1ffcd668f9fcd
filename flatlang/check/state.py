"""What the checker has found out so far: the owners, the script's variables, the functions made and the mistakes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from flatlang.base.diagnostics import CheckError, Diagnostic, Source, Span
from flatlang.check.constants import implied_lets
from flatlang.check.inference import Inference, is_settled
from flatlang.check.mistakes import AlreadyReported, Mistake, UnknownType
from flatlang.check.modules import Declarations, Module
from flatlang.check.types import enums_in
from flatlang.language import ir
from flatlang.language.outline import WORLD, Field, Kind, Outline
from flatlang.language.types import NOTHING, Type
from flatlang.syntax import tree

# Nobody reads more, and each hint costs a search.
MOST_MISTAKES = 30


@dataclass(eq=False, repr=False)
class Part:
    """An agent's or the world's own block, or one rule as that owner follows it."""

    owner: Owner
    module: Module
    node: tree.WorldDecl | tree.AgentDecl | tree.RuleDecl
    followed: tree.Followed | None = None
    constants: dict[str, ir.Variable] = field(default_factory=dict)
    setup: list[ir.Statement] = field(default_factory=list)

    @property
    def title(self) -> str:
        return "the world" if isinstance(self.node, tree.WorldDecl) else f"`{self.node.name.value}`"

    @property
    def parameters(self) -> list[tree.Parameter]:
        return self.node.parameters if isinstance(self.node, tree.RuleDecl) else []

    @cached_property
    def members(self) -> list[tree.Member]:
        return [each for member in self.node.members for each in (*implied_lets(member), member)]

    @property
    def label(self) -> str:
        """As a saved script names it. A rule gets a prime for each time that it was followed before."""
        rules, at = self.owner.kind.rules, self.owner.parts.index(self)
        primes = "'" * rules[:at].count(rules[at]) if self.followed else ""
        return " ".join([self.owner.kind.name, *rules[at : at + 1]]) + primes

    @property
    def symbol(self) -> str:
        return f"{self.owner.kind.number}_{self.owner.parts.index(self)}"


@dataclass(eq=False, repr=False)
class Owner:
    """A kind of agent, or the world, with all that its parts declare."""

    kind: Kind
    module: Module
    parts: list[Part] = field(default_factory=list)
    members: dict[str, tuple[Part, tree.FieldDecl | tree.LetStmt | tree.FunctionDecl]] = field(default_factory=dict)

    @property
    def methods(self) -> dict[str, tree.FunctionDecl]:
        return {name: node for name, (_, node) in self.members.items() if isinstance(node, tree.FunctionDecl)}


class CheckState:
    def __init__(self, source: Source, nodes: list[tree.Stmt], earlier: Declarations, live: bool, inference: Inference):
        start = Span(source, 0, 0)
        self.nodes, self.earlier, self.live, self.inference = nodes, earlier, live, inference
        self.script = Module("", dict(earlier.script.declarations), dict(earlier.script.uses))
        self.world_node = next((node for node in nodes if isinstance(node, tree.WorldDecl)), earlier.world)
        self.main = ir.Function("main", start, NOTHING, is_top=True)
        self.answered = nodes[-1] if live and nodes else None
        self.world = Owner(Kind(WORLD, 0, self.world_node.span if self.world_node else start), self.script)
        self.outline = Outline(self.world.kind)
        self.owners: dict[str, Owner] = {}
        # An entry that fails must not leave its mark on the type of an earlier empty list.
        self.variables: dict[str, ir.Variable | None] = {
            name: variable
            if is_settled(variable.type)
            else replace(variable, type=inference.empty(variable.span, name, deepcopy(variable.type)))
            for name, variable in earlier.variables.items()
        }
        self.later = {node.name.value: node for node in reversed(nodes) if isinstance(node, tree.Binding)}
        self.fresh: dict[str, tree.Name] = {}
        self.params: dict[str, Type] = {}
        self.reports: dict[str, Span] = {}
        self.forms: dict[int, list[str | Type]] = {}
        self._form_numbers = count(max(earlier.forms, default=-1) + 1)
        self._known_forms = {repr(form): number for number, form in earlier.forms.items() if _is_settled(form)}
        self.field_nodes: dict[Field, tuple[Part, tree.FieldDecl]] = {}
        self.cell_fields: dict[tuple[Part, Span], Field] = {}
        self.versions: dict[tuple[Part | None, Span], dict[Hashable, ir.Function]] = {}
        self.versions_made_at: Counter[Span | None] = Counter()
        self.argument_types: dict[ir.Function, list[Type]] = {}
        self.made: dict[str, ir.Function] = {}
        self.handlers: list[ir.Function] = []
        self.first_values: list[ir.Function] = []
        self.conditions: list[ir.Function] = []
        self.mistakes: list[Mistake] = []
        self.awaited: list[Diagnostic] = []
        self._underway: set[Hashable] = set()
        self.used_constants = dict(earlier.constants)
        self.known_enums: dict[Module, list[Type]] = {}

    def enums(self, module: Module) -> list[Type]:
        """Those whose values the module's code may name bare."""
        if module not in self.known_enums:
            nodes: list[tree.Node] = [*module.declared()]
            if module.is_script:
                nodes += filter(None, [self.world_node, *self.nodes])
            nodes = [*{id(node): node for node in nodes}.values()]
            values = [tuple(name.value for name in enum) for node in nodes for enum in enums_in(node)]
            if module.is_script:
                values += [
                    each.values for variable in self.earlier.variables.values() for each in variable.type.parts()
                ]
                values += [each.values for field in self.outline.cells.values() for each in field.type.parts()]
            self.known_enums[module] = [Type("enum", values=each) for each in dict.fromkeys(values) if each]
        return self.known_enums[module]

    def form_number(self, form: list[str | Type]) -> int:
        """A form keeps its number from entry to entry, so that machine code is reused."""
        number = next(self._form_numbers)
        if self.live and _is_settled(form):
            number = self._known_forms.setdefault(repr(form), number)
        self.forms[number] = form
        return number

    @contextmanager
    def recovering(self, part: Part | None = None) -> Iterator[None]:
        try:
            yield
        except AlreadyReported:
            pass
        except Mistake as mistake:
            self.inference.met_unknown_type |= isinstance(mistake, UnknownType)
            span = mistake.diagnostic.span
            if part and part.followed and span and span.source is not part.followed.span.source:
                mistake.diagnostic.notes.append(f"`{part.followed.text}` is followed at {part.followed.span}")
            self.mistakes.append(mistake)
            if len(self.mistakes) >= MOST_MISTAKES and not self.live:
                self.stop_at_mistakes()

    @contextmanager
    def resolving(self, key: Hashable, name: tree.Name) -> Iterator[None]:
        """Around the checking of something that is checked when first needed."""
        if key in self._underway:
            raise Mistake(f"`{name.text}` depends on itself", name.span, "work it out from something else")
        self._underway.add(key)
        try:
            yield
        finally:
            self._underway.remove(key)

    def stop_at_mistakes(self) -> None:
        found = {(mistake.diagnostic.span, mistake.diagnostic.title): mistake.diagnostic for mistake in self.mistakes}
        if found:
            raise CheckError(*sorted(found.values(), key=lambda each: each.span.start if each.span else 0))


def _is_settled(form: list[str | Type]) -> bool:
    return all(is_settled(part) for part in form if isinstance(part, Type))
