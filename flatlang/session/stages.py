"""Takes an entry, with what came before it, and leaves stages: scripts for a live world to take on and run in turn."""

from __future__ import annotations

import ast
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import CodeType

from flatlang.analysis import effects
from flatlang.analysis.streams import makes_reports
from flatlang.base.diagnostics import CheckError, FlatError, Source
from flatlang.check.checker import Program, check
from flatlang.check.modules import Declarations, Folder, Module
from flatlang.compile.compiler import Script, compile_program
from flatlang.compile.outlining import edits_anything
from flatlang.engine.layout import outline_constants
from flatlang.engine.migration import reshapes
from flatlang.language.code import Code
from flatlang.language.ir import reachable
from flatlang.language.primitives import Changes
from flatlang.language.types import Type, kinds_in
from flatlang.syntax import tree
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import source_of

READING = effects.LOOKING | {Changes.OUTPUT}
OWNER_LINES = tree.AgentDecl | tree.RuleDecl
HOISTED = tree.FunctionDecl | tree.UseDecl
# How the names start of an entry's own code and of the pieces that are made of it.
TOP_LEVEL = "main"


@dataclass
class EntryStage:
    script: Script
    earlier: Script
    afresh: bool = False  # the earlier kinds of agent are gone
    runs: bool = True  # otherwise the world only takes on its declarations

    @property
    def reshapes(self) -> bool:
        return reshapes(self.earlier.code.outline, self.script.code.outline)

    @property
    def changes_world(self) -> bool:
        program = self.script.program
        return (
            bool(program.redeclared or program.functions[0].effects.keys() - effects.BESIDE_THE_WORLD) or self.reshapes
        )

    @property
    def edits_lists(self) -> bool:
        return edits_anything(self.script.program.functions[0].body)

    @property
    def has_idle_conditions(self) -> bool:
        """Whether its runs would go the same way without their conditions, up to where they end."""
        conditions = [each for each in self.script.program.functions if each.symbol in self.script.code.conditions]
        return all(each.effects.keys() <= READING for each in conditions)

    @property
    def only_reads(self) -> bool:
        program = self.script.program
        before, after = self.earlier.program.declarations.script, program.declarations.script
        declares = (after.declarations, after.uses) != (before.declarations, before.uses)
        main = program.functions[0]
        return not (declares or self.changes_world or main.effects.keys() - READING or makes_reports(reachable(main)))


def stages_of(source: Source, folder: Folder | None, earlier: Script, home: Path = Path()) -> list[EntryStage]:
    """A file that makes a world of its own leaves the earlier kinds of agent behind, and whatever else it must.

    Only a file has a `folder`. For any other entry, `use` looks in `home`.
    """
    nodes = parse(source)

    def stage(nodes: list[tree.Stmt], earlier: Script, declared: Declarations, afresh: bool = False) -> EntryStage:
        return next_stage(check(source, nodes, declared, folder or home, live=True), earlier, afresh)

    if not any(isinstance(node, tree.WorldDecl) for node in nodes):
        found: list[EntryStage] = []
        for part in _parts(nodes) if earlier.program.declarations.world else [nodes]:
            found.append(stage(part, earlier, earlier.program.declarations))
            earlier = found[-1].script
        return found
    if folder is None:
        return [stage(nodes, earlier, earlier.program.declarations)]
    with suppress(CheckError):
        return [stage(nodes, earlier, _without_agents(earlier.program.declarations), afresh=True)]
    return [stage(nodes, earlier, Declarations(), afresh=True)]


def next_stage(program: Program, earlier: Script, afresh: bool = False) -> EntryStage:
    script = compile_program(program, earlier.sites)
    _share_definitions(script.code, earlier.code)
    return EntryStage(script, earlier, afresh)


def type_of(expression: str, earlier: Script) -> Type | None:
    """Nothing runs. It gives none if the text is not a sound expression."""
    source = source_of(expression)
    try:
        nodes = parse(source)
        program = check(source, nodes, earlier.program.declarations, Path(), live=True)
    except (FlatError, RecursionError):
        return None
    return program.functions[0].result if [*map(type, nodes)] == [tree.EvaluateStmt] else None


def _parts(nodes: list[tree.Stmt]) -> list[list[tree.Stmt]]:
    """An agent or a rule takes effect where it stands, because its arguments may need the statements above it."""
    parts: list[list[tree.Stmt]] = [[node for node in nodes if isinstance(node, HOISTED)]]
    for node in nodes:
        if isinstance(node, OWNER_LINES) and parts[-1] and not isinstance(parts[-1][-1], OWNER_LINES | HOISTED):
            parts.append([])
        if not isinstance(node, HOISTED):
            parts[-1].append(node)
    return parts


def _without_agents(declared: Declarations) -> Declarations:
    def has_agents(module: Module) -> bool:
        return any(isinstance(node, tree.AgentDecl) for node in module.declared())

    nodes = {name: node for name, node in declared.script.declarations.items() if type(node) is not tree.AgentDecl}
    uses = {name: module for name, module in declared.script.uses.items() if not has_agents(module)}
    variables = {name: each for name, each in declared.variables.items() if not kinds_in(each.type)}
    return replace(declared, script=Module("", nodes, uses), variables=variables, kinds=[])


def _bytecode(code: Code) -> dict[str, CodeType]:
    """From Python 3.14 on, a module also holds the code of its annotations."""
    held = (each for module in code.modules for each in module.co_consts if isinstance(each, CodeType))
    return {each.co_name: each for each in held if each.co_name in code.definitions}


def _share_definitions(code: Code, earlier: Code) -> None:
    """Machine code is reused for the very same definitions, so those that have not changed keep their identity."""
    before = _bytecode(earlier)
    for name, bytecode in _bytecode(code).items():
        if before.get(name) == bytecode and _result(earlier.definitions[name]) == _result(code.definitions[name]):
            code.definitions[name] = earlier.definitions[name]
    shared = code.definitions.keys() & earlier.definitions.keys()
    is_same = all(
        code.definitions[name] is earlier.definitions[name] for name in shared if not name.startswith(TOP_LEVEL)
    )
    if is_same and outline_constants(code.outline) == outline_constants(earlier.outline):
        code.specialised = earlier.specialised


def _result(definition: ast.FunctionDef) -> str:
    return ast.dump(definition.returns) if definition.returns else ""
