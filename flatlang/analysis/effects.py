"""Works out what each function does, itself or through its calls, and refuses what handlers may not do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flatlang.analysis.aliases import Edits
from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS
from flatlang.language.outline import Outline
from flatlang.language.types import RANGE

# Only script code may do these. Each is put so that it can follow "a handler cannot".
ASSIGN, INPUT, RUN, RESET, PLAN, SUPPOSE, STAMP, SEEN, RESTORE = SCRIPT_ONLY = (
    "change a script variable",
    "read input",
    "`run`",
    "`reset`",
    "`plan`",
    "`suppose`",
    "`stamp`",
    "`send ... seen at`",
    "restore a saved world",
)
RANDOM, TICK, PRINT, OCCUPANCY, HIDDEN = "random", "tick", "print", "occupancy", "hidden"
STABLE, REPEATS, HIGHWAY = VERDICTS = "stable", "repeats", "highway"
REMOVE, ACT, WRITE, DRAFT = "remove", "act", "write", "draft"
LOOP = "loop"  # it may take long
SCRIPT_LIST = "script list"  # it reads a list or dict that the script can change

BY_PRIMITIVE = {
    INPUT: "has_input read_int read_word read_letters read_line read_lines read_block read_all read_pattern",
    RUN: "run run_out",
    RESET: "reset make_sized make_mapped",
    PLAN: "plan",
    STAMP: "stamp",
    SEEN: "send_seen",
    RESTORE: "restore_tick restore_random restore_map restore_agents restore_cells restore_highway "
    "agent_numbered restored_plan restored restore_world restore_knowledge restore_findings",
    RANDOM: "random_real random_below random_between random_direction chance choose shuffle shuffled",
    TICK: "current_tick",
    PRINT: "write report show",
    OCCUPANCY: "agents_at count_at",
    STABLE: "is_stable",
    REPEATS: "is_repeating",
    HIGHWAY: "is_highway",
    REMOVE: "remove run run_out reset make_sized make_mapped stamp send_seen",
    ACT: "turn face jump advance move move_if_allowed remove create",
    LOOP: "marked count_marked",
}
EFFECTS_OF: dict[str, list[str]] = {}
for _effect, _names in BY_PRIMITIVE.items():
    for _name in _names.split():
        EFFECTS_OF.setdefault(_name, []).append(_effect)

SHORT_LOOP = 100


def _is_short(source: ir.Expression) -> bool:
    match source:
        case ir.Constant(value=(low, high)) if source.type == RANGE:
            return bool(high - low < SHORT_LOOP)
        case ir.Constant() | ir.Operation(operator="list") | ir.Primitive(name="sides" | "around" | "agents_at"):
            return True
        case ir.Primitive(name="asked", arguments=[who, _]):
            return _is_short(who)
    return False


def _own_effects(piece: ir.Piece) -> Iterable[str]:
    match piece:
        case ir.Primitive(name=name):
            return EFFECTS_OF.get(name, ())
        case ir.Load(variable=variable) if variable.shared and variable.type.is_container and not variable.fixed:
            return [SCRIPT_LIST]
        case ir.Assign(variable=variable) | ir.Bind(variable=variable) if variable.shared:
            return [ASSIGN]
        case ir.ReadField(field=field) if field.hidden:
            return [HIDDEN]
        case ir.WriteField(drafted=drafted):
            return [DRAFT if drafted else WRITE]
        case ir.While():
            return [LOOP]
        case ir.For(source=source, body=body):
            nested = sum(isinstance(inner, ir.For) for inner in ir.walk(body))
            return [LOOP] if not _is_short(source) or (nested > 1 and isinstance(source, ir.Constant)) else []
        case ir.Suppose():
            return [SUPPOSE]
    return ()


def effects_of(pieces: Iterable[ir.Piece]) -> dict[str, Span]:
    """For use once `trace` has run."""
    found: dict[str, Span] = {}
    for piece in ir.walk(pieces):
        found |= dict.fromkeys(_own_effects(piece), piece.span)
        if isinstance(piece, ir.Call | ir.Reference):
            found |= piece.function.effects
    return found


def trace(functions: list[ir.Function]) -> None:
    """Fills in `effects` and `recursive`. The list holds every function that any of them calls."""
    callees: dict[ir.Function, list[ir.Function]] = {}
    edits = Edits(functions)
    for function in functions:
        function.effects, callees[function] = {}, []
        for piece in ir.walk(function.body):
            for effect in _own_effects(piece):
                function.effects.setdefault(effect, piece.span)
            if isinstance(piece, ir.Call | ir.Reference):
                callees[function].append(piece.function)
        if span := edits.of_script(function):
            function.effects.setdefault(ASSIGN, span)
    _mark_recursion(callees)
    changed = True
    while changed:
        changed = False
        for function in reversed(functions):
            for callee in callees[function]:
                if not callee.effects.keys() <= function.effects.keys():
                    function.effects, changed = callee.effects | function.effects, True


def _mark_recursion(callees: dict[ir.Function, list[ir.Function]]) -> None:
    """Marks one function of each cycle, so that a round of the cycle counts once towards the depth limit."""
    is_open: dict[ir.Function, bool] = {}

    def visit(function: ir.Function) -> None:
        is_open[function] = True
        for callee in callees[function]:
            if callee not in is_open:
                visit(callee)
            elif is_open[callee]:
                callee.recursive = True
                callee.effects[LOOP] = callee.span
        is_open[function] = False

    for function in callees:
        if function not in is_open:
            visit(function)


def adds_to_itself(piece: ir.Piece) -> bool:
    """`steps += 1`. A field that is only ever read so is a counter: it has no say in what happens."""
    match piece:
        case ir.WriteField(value=ir.Primitive(name="add" | "subtract", arguments=[ir.ReadField() as old, amount])):
            is_simple = effects_of([amount]).keys().isdisjoint([WRITE, ACT])
            return old.field is piece.field and not old.field.ranged and is_simple
    return False


def is_script_code(effects: dict[str, Span]) -> bool:
    return any(effect in effects for effect in SCRIPT_ONLY)


def refuse_script_effects(function: ir.Function, what: str, allowed: str = "") -> Iterator[Mistake]:
    for effect in SCRIPT_ONLY:
        if effect != allowed and (span := function.effects.get(effect)):
            hint = "keep it in the world: `var total = 0` in its block" if effect == ASSIGN else "do it in the script"
            notes = (
                [f"it is reached from {function.title} at {function.span}"] if span.line != function.span.line else []
            )
            yield Mistake(f"{what} cannot {effect}", span, hint, notes=notes)


def refuse_misuse(functions: list[ir.Function], outline: Outline, live: bool) -> Iterator[Mistake]:
    by_symbol = {function.symbol: function for function in functions}
    for effect in (WRITE, ACT):
        if span := by_symbol["on_cell"].effects.get(effect):
            yield Mistake("`on cell` may write only `here`", span, "do the rest in `on tick`, or in an agent's handler")
    ticking: dict[str, Span] = {}
    for hook in TICK_HOOKS:
        ticking |= by_symbol[hook].effects
    for kind in outline.kinds.values():
        if kind.order == "random" and kind.is_active:
            ticking[RANDOM] = kind.span
    awaited = set()
    for piece in ir.walk_bodies(functions):
        match piece:
            case ir.Primitive(name="run", arguments=[_, ir.Reference(function=condition), *_]):
                verdicts = [verdict for verdict in VERDICTS if verdict in condition.effects]
                awaited.update(verdicts)
                yield from _refuse_verdicts(condition, verdicts, ticking)
            case ir.Primitive(name="restore_findings"):
                awaited.update(VERDICTS)
            case ir.Primitive(name="plan", arguments=[_, ir.Reference() as goal, ir.Reference() as obey, *_]):
                if span := (obey.function.effects | goal.function.effects).get(RANDOM):
                    notes = [f"they are drawn at {span}"]
                    hint = "make what is uncertain a `hidden` field"
                    yield Mistake("`plan` cannot foresee random numbers", piece.span, hint, notes=notes)
    for verdict in () if live else set(VERDICTS) - awaited:
        for span in {function.effects[verdict] for function in functions if verdict in function.effects}:
            yield Mistake(f"no run looks for `{verdict}`, so it is never true", span, f"write `run N until {verdict}`")


def _refuse_verdicts(condition: ir.Function, verdicts: list[str], ticking: dict[str, Span]) -> Iterator[Mistake]:
    for effect, words in ((TICK, "read `tick`"), (RANDOM, "draw random numbers")):
        if verdicts and effect in ticking:
            title = f"`{verdicts[0]}` means nothing here, because a tick can {words}"
            notes = [f"it does so at {ticking[effect]}"]
            yield Mistake(title, condition.effects[verdicts[0]], "test what you are waiting for instead", notes=notes)
