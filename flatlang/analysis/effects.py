"""Works out what each function does, itself or through its calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flatlang.analysis.aliases import Edits
from flatlang.base.diagnostics import Span
from flatlang.language import ir
from flatlang.language.primitives import Changes, Places, Reads
from flatlang.language.types import RANGE, kinds_in

LOOP = "may take long"

# Only script code may do these.
SCRIPT_ONLY = (
    Changes.VARIABLE,
    Reads.INPUT,
    Changes.RUN,
    Changes.RESET,
    Changes.PLAN,
    Changes.SUPPOSE,
    Changes.STAMP,
    Changes.SEEN,
    Changes.RESTORE,
)
VERDICTS = {Reads.STABLE: "stable", Reads.REPEATS: "repeats", Reads.HIGHWAY: "highway"}
# Code that does only these leaves no trace. An edit of the script's own list counts as `Changes.VARIABLE` too.
LOOKING = frozenset([*Reads, Changes.ARGUMENT, LOOP]) - {Reads.RANDOM, Reads.INPUT}
# With these too, it leaves the world as it is.
BESIDE_THE_WORLD = LOOKING | {Changes.OUTPUT, Reads.RANDOM, Reads.INPUT, Changes.VARIABLE}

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


def own_effects(piece: ir.Piece) -> Iterable[str]:
    match piece:
        case ir.Primitive(entry=entry, arguments=arguments):
            if Reads.IDENTITY in entry.effects and not any(kinds_in(each.type) for each in arguments):
                return [effect for effect in entry.effects if effect != Reads.IDENTITY]
            return (*entry.effects, LOOP) if Reads.ALL_CELLS in entry.effects else entry.effects
        case ir.Load(variable=variable) if variable.shared and variable.type.holds_containers and not variable.fixed:
            return [Reads.SCRIPT_LIST]
        case ir.Assign(variable=variable) | ir.Bind(variable=variable) if variable.shared:
            return [Changes.VARIABLE]
        case ir.ReadField(field=field):
            return [Reads.HIDDEN if field.hidden else Reads.FIELD]
        case ir.WriteField(drafted=drafted):
            return [Changes.DRAFT if drafted else Changes.FIELD]
        case ir.While():
            return [LOOP]
        case ir.For(source=source, body=body):
            nested = sum(isinstance(inner, ir.For) for inner in ir.walk(body))
            return [LOOP] if not _is_short(source) or (nested > 1 and isinstance(source, ir.Constant)) else []
        case ir.Suppose():
            return [Changes.SUPPOSE]
    return ()


def effects_of(pieces: Iterable[ir.Piece]) -> dict[str, Span]:
    """For use once `trace` has run."""
    found: dict[str, Span] = {}
    for piece in ir.walk(pieces):
        found |= dict.fromkeys(own_effects(piece), piece.span)
        if isinstance(piece, ir.Call | ir.Reference):
            found |= _of_callee(piece.function, piece.span)
    return found


def _of_callee(callee: ir.Function, call: Span) -> dict[str, Span]:
    return {effect: callee.seen_from(call, span) for effect, span in callee.effects.items()}


def trace(functions: list[ir.Function]) -> None:
    """Fills in `effects` and `recursive`. The list holds every function that any of them calls."""
    callees: dict[ir.Function, dict[ir.Function, Span]] = {}
    edits = Edits(functions)
    for function in functions:
        function.effects, callees[function] = {}, {}
        for piece in ir.walk(function.body):
            for effect in own_effects(piece):
                function.effects.setdefault(effect, piece.span)
            if isinstance(piece, ir.Call | ir.Reference):
                callees[function].setdefault(piece.function, piece.span)
        if span := edits.of_script(function):
            function.effects.setdefault(Changes.VARIABLE, span)
    _mark_recursion(callees)
    changed = True
    while changed:
        changed = False
        for function in reversed(functions):
            for callee, call in callees[function].items():
                if not callee.effects.keys() <= function.effects.keys():
                    function.effects, changed = _of_callee(callee, call) | function.effects, True


def _mark_recursion(callees: dict[ir.Function, dict[ir.Function, Span]]) -> None:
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


def leave_the_world(pieces: Iterable[ir.Piece]) -> bool:
    return effects_of(pieces).keys() <= BESIDE_THE_WORLD


def shown_parts(piece: ir.Piece) -> Iterator[ir.Piece]:
    """Those that only go into words for the user, and so have no say in what happens."""
    match piece:
        case ir.Primitive(entry=entry, arguments=values) if entry.facts.places is Places.SHOWS:
            yield from ir.walk([piece] if leave_the_world(values) else [])
        case ir.Fail(values=values) if leave_the_world(values):
            yield from ir.walk(values)


def has_a_say(effect: Reads, functions: list[ir.Function]) -> bool:
    """Whether they read this, other than to show it."""
    pieces = list(ir.walk_bodies(functions))
    shown = {part for piece in pieces for part in shown_parts(piece)}
    return any(effect in own_effects(piece) for piece in pieces if piece not in shown)


def old_value_in(write: ir.WriteField, depth: int = 1) -> ir.ReadField | None:
    """In `steps += 1`, the read of `steps`, under at most so many sums. A field that is read only so is a counter."""

    def among_terms(value: ir.Expression, depth: int) -> ir.ReadField | None:
        match value:
            case ir.ReadField(field=write.field, holder=holder) if _is_same(holder, write.holder):
                return value
            case ir.Primitive(name="add" | "subtract" as name, arguments=[first, second]) if depth:
                return among_terms(first, depth - 1) or (among_terms(second, depth - 1) if name == "add" else None)
            case ir.Primitive(name="finite", arguments=[ir.Operation(operator="+", operands=terms)]) if depth > 1:
                return among_terms(terms[0], depth - 1) or among_terms(terms[1], depth - 1)
        return None

    return among_terms(write.value, depth) if leave_the_world([write.value]) else None


def _is_same(holder: ir.Expression, other: ir.Expression) -> bool:
    match holder, other:
        case ir.Load(), ir.Load():
            return holder.variable is other.variable
        case ir.Constant(), ir.Constant():
            return True
    return holder is other


def marks_and_surveys(function: ir.Function) -> bool:
    """Whether it has a loop that runs no ticks, and whose turns both write fields and ask about the marked cells."""
    is_possible = {Reads.ALL_CELLS, Changes.FIELD} <= function.effects.keys()
    for loop in ir.walk(function.body) if is_possible else ():
        if isinstance(loop, ir.For | ir.While) and Changes.FIELD in (done := effects_of(loop.body)):
            pieces = list(ir.walk(loop.body if isinstance(loop, ir.For) else [loop]))
            pieces += ir.walk_bodies(ir.reachable(*(each.function for each in pieces if isinstance(each, ir.Call))))
            names = {each.name for each in pieces if isinstance(each, ir.Primitive)}
            if Changes.RUN not in done and names & {"marked", "count_marked"}:
                return True
    return False


def is_script_code(effects: dict[str, Span]) -> bool:
    return any(effect in effects for effect in SCRIPT_ONLY)
