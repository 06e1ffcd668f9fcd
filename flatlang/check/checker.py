"""Takes a script's statements, with what earlier entries declared, and leaves a typed program or every mistake.

Top-level code is checked in order. Bodies wait until afterwards, when the script's variables have their types,
unless a call needs to know what one returns.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from flatlang.analysis import effects
from flatlang.analysis.places import Anchoring, bodies_from
from flatlang.base.diagnostics import CheckError, Diagnostic, Source, did_you_mean, listing
from flatlang.check import events, owners
from flatlang.check.dispatch import DISPATCH
from flatlang.check.drawing import refuse_misdrawing
from flatlang.check.inference import Inference, is_settled
from flatlang.check.mistakes import AlreadyReported, Mistake, Undeclared, declared_twice
from flatlang.check.misuse import refuse_misuse, refuse_script_effects
from flatlang.check.modules import Declarations, Folder, Loader, Module
from flatlang.check.scopes import Checker, Scope
from flatlang.check.state import Owner
from flatlang.check.versions import check_if_typed
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS
from flatlang.language.outline import Kind, Outline
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import NOTHING, Type
from flatlang.syntax import tree

# Each round of checking settles one more link in a chain of types that wait for one another.
MOST_ROUNDS = 10
OPTIONS = ("wrap", "wrap x", "wrap y", "hex")

Routines = Sequence[list[tree.Stmt]]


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
    nodes: list[tree.Stmt]  # that it was made from
    routines: list[ir.Function]


def check(
    source: Source,
    nodes: list[tree.Stmt],
    earlier: Declarations,
    folder: Folder,
    live: bool = False,
    routines: Routines = (),
) -> Program:
    """In `live` mode the last bare expression is the program's value, and bodies may use names yet to come.

    Each of the `routines` is further top-level code, which becomes a function that can be run by itself.
    """
    inference = Inference()
    errors: list[CheckError] = []
    for _ in range(MOST_ROUNDS):
        try:
            return _program(Checker(source, nodes, earlier, live, inference, DISPATCH), folder, routines)
        except CheckError as error:
            errors = [*errors, error] if inference.has_guessed else [error]
        if not inference.learn(is_whole_script=not live):
            break
    # A guess that mends nothing would only mislead.
    raise min(errors, key=lambda error: len(error.diagnostics))


def check_code(checker: Checker, loader: Loader, folder: Folder, routines: Routines = ()) -> list[ir.Function]:
    """Names and types, in one round. Gives what runs unbidden: `main`, the routines, the hooks and the setups."""
    loader.declare(checker.script, checker.nodes, folder)
    _gather(checker, loader.kinds)
    checker.stop_at_mistakes()
    top = Scope(checker, checker.script, checker.main, is_top=True, serials=checker.prelude.serials)
    # A plain `param` is ready before the world is made, wherever it stands.
    body = top.statements(sorted(checker.nodes, key=lambda node: not _is_plain_param(node)))
    further = [_routine(checker, f"main{number}", nodes) for number, nodes in enumerate(routines)]
    setups = [owners.setup(checker, owner) for owner in (checker.world, *checker.owners.values())]
    roots = [checker.main, *further, *events.hooks(checker), *setups]
    _check_uncalled(checker)
    while checker.waiting:
        with suppress(Mistake, AlreadyReported):
            checker.finish(next(iter(checker.waiting)))
    checker.stop_at_mistakes()
    checker.main.body += body
    return roots


def _program(checker: Checker, folder: Folder, routines: Routines) -> Program:
    roots = check_code(checker, Loader(checker.mistakes.append), folder, routines)
    further = roots[1 : 1 + len(routines)]
    functions = ir.reachable(*roots)
    effects.trace(functions)
    _check_effects(checker, functions)
    checker.stop_at_mistakes()
    _complete_outline(checker, functions)
    _guard_sole_table(checker, functions)
    outline, forms, reports = checker.outline, checker.forms, [*checker.reports]
    variables = {name: variable for name, variable in checker.variables.items() if variable}
    declared = Declarations(checker.script, checker.world_node, variables, list(checker.owners), outline.cells, forms)
    declared.constants = checker.used_constants
    for part in (part for owner in (checker.world, *checker.owners.values()) for part in owner.parts):
        declared.owned_constants |= {f"{part.label} {name}": part.constants[name] for name in sorted(part.constants)}
    is_new, changed = checker.world_node is not checker.earlier.world, _redeclared(checker)
    return Program(
        outline,
        functions,
        forms,
        checker.params,
        reports,
        declared,
        is_new,
        changed,
        checker.awaited,
        checker.nodes,
        further,
    )


def _routine(checker: Checker, symbol: str, nodes: list[tree.Stmt]) -> ir.Function:
    function = ir.Function(symbol, checker.main.span, NOTHING, is_top=True)
    checker.answered = nodes[-1] if nodes else None
    function.body = Scope(checker, checker.script, function, is_top=True).statements(nodes)
    checker.fresh.clear()
    return function


def _gather(checker: Checker, saved_kinds: list[str]) -> None:
    if checker.world_node:
        _read_world_line(checker, checker.world_node)
    found: dict[str, tuple[Module, tree.AgentDecl]] = {}
    for module in checker.script.visible():
        for name, node in module.declarations.items():
            first = found.setdefault(name, (module, node))[1] if isinstance(node, tree.AgentDecl) else node
            if first is not node and not checker.live and name not in saved_kinds:
                note = f"it is also declared at {node.span}"
                checker.mistakes.append(declared_twice(first.name, node.span, note=note))
    for name in checker.earlier.kinds:
        if name not in found:
            span = checker.script.declarations[name].span if name in checker.script.declarations else checker.main.span
            checker.mistakes.append(Mistake(f"`{name}` is a kind of agent", span, "choose another name"))
    for number, name in enumerate(dict.fromkeys([*checker.earlier.kinds, *filter(found.get, saved_kinds), *found]), 1):
        if name in found:
            checker.owners[name] = Owner(Kind(name, number, found[name][1].name.span), found[name][0])
            checker.outline.kinds[name] = checker.owners[name].kind
    if checker.world_node:
        owners.gather(checker, checker.world, checker.world_node)
    for name, owner in checker.owners.items():
        owners.gather(checker, owner, found[name][1])
    if checker.world_node is checker.earlier.world:
        for name, field in checker.earlier.cells.items():
            checker.outline.cells.setdefault(name, replace(field))
    for name in checker.script.declarations.keys() & checker.world.members.keys():
        part, member = checker.world.members[name]
        if part.module.is_script:
            checker.mistakes.append(declared_twice(member.name, checker.script.declarations[name].span))
    for name in {*checker.script.declarations, *checker.world.members} & checker.variables.keys():
        if checker.script.declarations.get(name) is not checker.earlier.script.declarations.get(name) or (
            name in checker.world.members
            and (checker.world_node is not checker.earlier.world or checker.world.members[name][0].module.is_script)
        ):
            del checker.variables[name]


def _read_world_line(checker: Checker, node: tree.WorldDecl) -> None:
    checker.world.kind.span = node.span._replace(end=node.shape.span.end)
    checker.outline.bounded = not isinstance(node.shape, tree.UnboundedShape)
    for option in node.options:
        if (words := " ".join(option.text.split())) not in (*OPTIONS, "saved"):
            hint = ("" if option.axis else did_you_mean(words, OPTIONS)) or f"the options are {listing(OPTIONS)}"
            hint = f"write `{words.replace(' ', ', ')}`" if set(words.split()) <= set(OPTIONS) else hint
            checker.mistakes.append(Mistake(f"`{words}` is not an option of a world", option.span, hint))
        elif option.name.value == "wrap" and not checker.outline.bounded:
            checker.mistakes.append(Mistake("an unbounded world has no edges to wrap", option.span, "give it a size"))
        else:
            checker.outline.wrap_x |= words in ("wrap", "wrap x")
            checker.outline.wrap_y |= words in ("wrap", "wrap y")
            checker.outline.hex |= words == "hex"


def _check_uncalled(checker: Checker) -> None:
    members = [member for owner in (checker.world, *checker.owners.values()) for member in owner.members.values()]
    for part, node in [*((None, node) for node in checker.script.declarations.values()), *members]:
        if isinstance(node, tree.FunctionDecl):
            try:
                check_if_typed(Scope(checker, part.module if part else checker.script, checker.main, part), node)
            except Mistake as mistake:
                checker.mistakes += [] if checker.live and isinstance(mistake, Undeclared) else [mistake]


def _redeclared(checker: Checker) -> list[Kind]:
    known = {id(node) for node in (checker.earlier.world, *checker.earlier.script.declared())}
    every = (checker.world, *checker.owners.values())
    found = [owner for owner in every if any(id(part.node) not in known for part in owner.parts)]
    # A constant's type can change with a function's or a variable's, and its old value would not fit.
    for part in (part for owner in every if owner not in found for part in owner.parts):
        for name, constant in part.constants.items():
            earlier = checker.earlier.owned_constants.get(f"{part.label} {name}", constant).type
            if is_settled(earlier) and earlier != constant.type:
                if checker.fresh and checker.world_node and checker.world_node is checker.earlier.world:
                    title = f"`{name}` of {part.title} is fixed as `{earlier}`, and would become `{constant.type}`"
                    raise CheckError(Diagnostic(title, constant.span, help="give the new variable another name"))
                found.append(part.owner)
    return [owner.kind for owner in every if owner in found]


def _check_effects(checker: Checker, functions: list[ir.Function]) -> None:
    for function in checker.handlers:
        checker.mistakes += refuse_script_effects(function, "a handler")
    for function in checker.first_values:
        checker.mistakes += refuse_script_effects(function, "a field's first value", Reads.INPUT)
    for function in checker.conditions:
        checker.mistakes += refuse_script_effects(function, "a condition")
    setups = [scope.function for scope in checker.setup_scopes.values()]
    tops = [function for function in functions if function.is_top]
    checker.mistakes += refuse_misdrawing(functions, [*tops, *checker.handlers, *checker.first_values, *setups])
    checker.mistakes += refuse_misuse(functions, checker.outline, checker.live)


def _complete_outline(checker: Checker, functions: list[ir.Function]) -> None:
    everything = {effect for function in functions for effect in function.effects}
    checker.outline.indexed = Reads.OCCUPANTS in everything
    checker.outline.watched = not everything.isdisjoint(
        [Reads.STABLE, Reads.REPEATS, Changes.PLAN, Changes.SEEN, Changes.SUPPOSE]
    )
    may_plan = checker.live or not everything.isdisjoint([Changes.PLAN, Changes.SEEN])
    checker.outline.hiding = may_plan and any(field.hidden for field in checker.outline.fields)
    checker.outline.watched |= checker.outline.hiding or (Reads.HIGHWAY in everything and checker.outline.bounded)
    surveys = any(Reads.ALL_CELLS in function.effects for function in [*checker.handlers, *checker.conditions])
    surveys = surveys or any(map(effects.marks_and_surveys, functions))
    has_lists = any(field.is_list for field in checker.outline.cells.values())
    checker.outline.keeps_count = surveys and not checker.outline.hiding and not has_lists
    checker.outline.updates_at_random = Reads.RANDOM in (on_cell := checker.made["on_cell"]).effects
    anchoring = Anchoring(bodies_from(on_cell), on_cell.parameters[:2], any(checker.outline.wraps))
    checker.outline.updates_by_place = any(anchoring.obstacles())
    checker.outline.cell_sight = anchoring.sight()
    ticking = ir.reachable(*(checker.made[hook] for hook in TICK_HOOKS))
    checker.outline.numbered = Reads.NUMBER in everything and effects.has_a_say(Reads.NUMBER, ticking)
    for fields in (checker.outline.cells, *(kind.fields for kind in checker.outline.owners)):
        slot = 0
        for field in fields.values():
            field.slot, slot = slot, slot + field.words


def _guard_sole_table(checker: Checker, functions: list[ir.Function]) -> None:
    """If the world's table is all that a script reads, a blank line in it would silently cut the world short."""
    if checker.live or not checker.world_node or Reads.INPUT not in checker.main.effects:
        return
    calls = [piece for piece in ir.walk_bodies(functions) if isinstance(piece, ir.Primitive)]
    match [call for call in calls if Reads.INPUT in call.entry.effects]:
        case [ir.Primitive(name="read_table") as read] if read.span.end == checker.world_node.shape.span.end:
            read.name = "read_sole_table"


def _is_plain_param(node: tree.Stmt) -> bool:
    if not isinstance(node, tree.ParamDecl):
        return False
    values = [node.value, node.type] if isinstance(node.type, tree.RangeExpr) else [node.value]
    return not any(isinstance(inner, tree.Name) for value in values for inner in value.walk())
