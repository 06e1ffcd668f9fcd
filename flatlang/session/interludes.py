"""What may be done to a world while its script is held between two ticks or commands, so that the script can go on.

The script's statements are then frames on Python's stack. They go on under new declarations only if those would
compile them to the same code.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from flatlang.base.diagnostics import CheckError
from flatlang.check.checker import check
from flatlang.check.modules import Declarations, Folder
from flatlang.compile.compiler import Script, compile_program
from flatlang.engine.migration import migrate, reshapes
from flatlang.kernel.shared import TICKING, WATCHING
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.language.primitives import Changes
from flatlang.session.history import History
from flatlang.session.stages import HOISTED, OWNER_LINES, EntryStage
from flatlang.session.state import Session
from flatlang.syntax import tree


@contextmanager
def aside(session: Session) -> Iterator[None]:
    """For an entry that only reads. The run or the `send` that is held notices nothing."""
    world, script = session.world, session.script
    flags, is_stencilled = {at: world.registers[at] for at in (TICKING, WATCHING)}, world.kernel.STENCILLED
    with world.tiers.kept():
        try:
            yield
        finally:
            migrate(world, script.code)
            session.adopt(script)
            world.kernel.STENCILLED = is_stencilled
            for at, flag in flags.items():
                world.registers[at] = flag


def rejoin(session: Session, held: Script, folder: Folder) -> bool:
    """After an entry, gives the world the held script's code again, with all that the entry declared, if it can."""
    before, after, script = held.program.declarations, session.script.program.declarations, held
    if after.world is not before.world:
        return False
    if (after.script.declarations, after.script.uses) != (before.script.declarations, before.script.uses):
        try:
            program = check(
                held.source, _statements(held), Declarations(after.script, kinds=after.kinds), folder, live=True
            )
        except CheckError:
            return False
        script = compile_program(program)
    if not can_go_on(held, script) or reshapes(session.script.code.outline, script.code.outline):
        return False
    migrate(session.world, script.code)
    session.adopt(_with_variables(script, before.variables | after.variables))
    return True


def can_go_on(held: Script, script: Script) -> bool:
    if script is held:
        return True
    # A `suppose` that is under way would put back a world of the old shape.
    if Changes.SUPPOSE in held.program.functions[0].effects and reshapes(held.code.outline, script.code.outline):
        return False
    old, new = held.code.definitions, script.code.definitions
    running = [each for each in held.program.functions if Changes.RUN in each.effects]
    symbols = [each.body_symbol for each in running]
    return all(symbol in new and ast.dump(old[symbol]) == ast.dump(new[symbol]) for symbol in symbols)


def redeclaration(session: Session, earlier: Script, script: Script, folder: Folder) -> EntryStage | None:
    """The stage that gives the live world an edited script's declarations. None if more than those has changed."""
    live = session.script.program.declarations
    if session.world.shape is None or _statement_forms(earlier) != _statement_forms(script):
        return None
    if script.program.declarations.kinds[: len(live.kinds)] != live.kinds:
        # Living agents go by the numbers of their kinds.
        try:
            program = check(script.source, script.program.nodes, Declarations(kinds=live.kinds), folder)
        except CheckError:
            return None
        script = compile_program(program)
    program, declared = script.program, script.program.declarations
    old, new = live.variables | live.used_constants(), declared.variables | declared.used_constants()
    if not (live.world and declared.world and _heading(live.world) == _heading(declared.world)):
        return None
    if any(each.type != old[name].type if name in old else each.fixed for name, each in new.items()):
        return None
    # As at the prompt, a rule's arguments are worked out again only for what is declared anew.
    changed = {name for name, _ in _texts(declared).items() - _texts(live).items()}
    is_retyped = _types(live.owned_constants) != _types(declared.owned_constants)
    owners = [kind for kind in program.outline.owners if is_retyped or changed & {kind.name, *kind.rules}]
    script = replace(script, program=replace(program, makes_world=False, redeclared=owners))
    return EntryStage(_with_variables(script, declared.variables | live.variables), session.script, runs=False)


def redeclare(session: Session, stage: EntryStage) -> None:
    History(session).perform("", [stage])
    # The history forgets the variables that the script has yet to reach.
    session.adopt(stage.script)


def _with_variables(script: Script, variables: dict[str, ir.Variable]) -> Script:
    declarations = replace(script.program.declarations, variables=variables)
    return replace(script, program=replace(script.program, declarations=declarations))


def _statements(script: Script) -> list[tree.Stmt]:
    return [node for node in script.program.nodes if not isinstance(node, HOISTED | OWNER_LINES)]


def _statement_forms(script: Script) -> list[list[object]]:
    return [_form(node.shape if isinstance(node, tree.WorldDecl) else node) for node in _statements(script)]


def _form(node: tree.Node) -> list[object]:
    """What it says, without its layout and comments."""
    return [
        [part.rule, *(len(each) if isinstance(each, list) else each for each in vars(part).values() if _is_own(each))]
        for part in node.walk()
    ]


def _is_own(value: object) -> bool:
    return value is None or isinstance(value, str | int | float | list)


def _heading(world: tree.WorldDecl) -> list[object]:
    return [*map(_form, [world.shape, *world.options])]


def _texts(declared: Declarations) -> dict[str, str]:
    found = {node.name.value: node.text for node in reversed(declared.script.declared())}
    return found | ({WORLD: declared.world.text} if declared.world else {})


def _types(variables: dict[str, ir.Variable]) -> dict[str, str]:
    return {name: str(variable.type) for name, variable in variables.items()}
