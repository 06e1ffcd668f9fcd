"""Decides which parts of script code can go to machine code, and which are worth the trip."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from flatlang.analysis import effects
from flatlang.analysis.aliases import is_edit
from flatlang.check.folds import length
from flatlang.compile.python import is_steady
from flatlang.language import ir
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import NOTHING, TEXT, Type

# Below this many pieces, CPython is done before a native call has started.
WORTH_A_CALL = 30
COSTLY_PRIMITIVES = ("create", "advance", "move", "move_if_allowed", "agents_at", "agents_among", "send_text")

HOST_ONLY = set(effects.SCRIPT_ONLY) - {Changes.VARIABLE, Reads.INPUT}


@dataclass
class OutlinedLoop:
    """What a loop shares with the code around it."""

    function: ir.Function  # its parameters are the variables that the loop is handed
    changed: list[ir.Variable]
    others: list[ir.Variable]  # script lists and dicts that it reads by their own names
    edited: list[Type]  # of the lists and dicts that it may edit, and did not make
    callees_assign: bool  # to script variables


def is_bulky(variable: ir.Variable | ir.Expression) -> bool:
    return variable.type.holds_containers or variable.type.name == "plan"


def _callees(pieces: Iterable[ir.Piece]) -> list[ir.Function]:
    return ir.reachable(*(piece.function for piece in pieces if isinstance(piece, ir.Call | ir.Reference)))


def _with_callees(statements: list[ir.Statement]) -> list[ir.Piece]:
    pieces = list(ir.walk(statements))
    return pieces + list(ir.walk_bodies(_callees(pieces)))


def edits_anything(statements: list[ir.Statement]) -> bool:
    """A comprehension only ever adds to its own list."""
    return any(
        isinstance(piece, ir.Primitive) and is_edit(piece) and piece.name != "collect"
        for piece in _with_callees(statements)
    )


def script_functions(functions: list[ir.Function]) -> set[ir.Function]:
    """The script itself, and what only it calls. The engine may call any of the others."""
    pieces = list(ir.walk_bodies(functions))
    called = {piece.function for piece in pieces if isinstance(piece, ir.Call)}
    roots = [each for each in functions if not (each.is_top or each in called) or each.event or each.is_dispatcher]
    roots += [piece.function for piece in pieces if isinstance(piece, ir.Reference)]
    return set(functions) - set(ir.reachable(*(each for each in roots if not effects.is_script_code(each.effects))))


def called_in_loops(functions: list[ir.Function]) -> set[ir.Function]:
    loops = [piece for piece in ir.walk_bodies(functions) if isinstance(piece, ir.For | ir.While)]
    turns = [piece for loop in loops for piece in ir.walk(_turn(loop))]
    return {*_callees(turns), *ir.reachable(*(each for each in functions if each.recursive))}


def _turn(loop: ir.For | ir.While) -> list[ir.Piece]:
    return [*loop.body, loop.condition] if isinstance(loop, ir.While) else [*loop.body]


def _variables(pieces: Iterable[ir.Piece]) -> list[ir.Variable]:
    return [piece.variable for piece in pieces if isinstance(piece, ir.Load | ir.Assign | ir.Bind | ir.For | ir.Ask)]


def mentions(function: ir.Function) -> Counter[ir.Variable]:
    return Counter([*function.parameters, *_variables(ir.walk(function.body))])


def outlined(loop: ir.For | ir.While, symbol: str, mentioned: Counter[ir.Variable]) -> OutlinedLoop | None:
    """For the turns of a loop whose source has been worked out. `mentioned` counts for the function around it."""
    turn = _turn(loop)
    found, pieces = effects.effects_of(turn), list(ir.walk(turn))
    if not HOST_ONLY.isdisjoint(found):
        return None
    callees = _callees(pieces)
    further = list(ir.walk_bodies(callees))
    by_name = dict.fromkeys(variable for variable in _variables(further) if variable.shared)
    here = Counter(_variables(pieces))
    set_here = set(_variables(piece for piece in pieces if not isinstance(piece, ir.Load)))
    own = loop.variable if isinstance(loop, ir.For) else None
    handed = [
        variable
        for variable, times in here.items()
        if (variable in set_here and variable not in by_name if variable.shared else times < mentioned[variable])
        and variable is not own
    ]
    # Machine code cannot give a global another list.
    assigned = _variables(piece for piece in pieces + further if isinstance(piece, ir.Assign | ir.Bind))
    if any(variable in by_name and is_bulky(variable) for variable in assigned):
        return None
    function = ir.Function(symbol, loop.span, NOTHING, parameters=handed, body=[loop], effects=found)
    edited = _edited_types(pieces + further, handed)
    changed = [variable for variable in handed if variable in set_here]
    if edited or changed or Changes.VARIABLE in found:
        # These would run, or go on, before the variables had been given back.
        is_cut_short = Changes.LIFE in found and any(variable.name == "self" for variable in handed)
        heard = _callees(piece for piece in pieces + further if isinstance(piece, ir.Reference))
        overheard = _variables(piece for each in heard for piece in ir.walk(each.body))
        if is_cut_short or any(each.shared and (each in assigned or (edited and is_bulky(each))) for each in overheard):
            return None
    others = [variable for variable in here.keys() | by_name if variable.shared and variable.type.holds_containers]
    return OutlinedLoop(
        function,
        changed,
        [variable for variable in others if variable not in handed],
        edited,
        any(Changes.VARIABLE in each.effects for each in callees),
    )


def _edited_types(pieces: list[ir.Piece], handed: list[ir.Variable]) -> list[Type]:
    """An edit that is missed here is lost, so only a local that never holds anything but a literal is left out."""
    assigns = [piece for piece in pieces if isinstance(piece, ir.Assign)]
    literal = {each.variable for each in assigns if getattr(each.value, "operator", "") in ("list", "dict")}
    literal -= {each.variable for each in assigns if getattr(each.value, "operator", "") not in ("list", "dict")}
    literal -= {*handed, *(each.variable for each in pieces if isinstance(each, ir.For | ir.Bind))}
    literal -= {parameter for function in _callees(pieces) if function.title for parameter in function.parameters}
    own = {variable for variable in literal if not variable.shared}
    targets = [each.arguments[0] for each in pieces if isinstance(each, ir.Primitive) and is_edit(each)]
    return [target.type for target in targets if not (isinstance(target, ir.Load) and target.variable in own)]


def turns_over_world(loop: ir.For | ir.While) -> ir.Expression | None:
    """How many a loop takes, if it is over all the cells or all the agents of a kind."""
    source = loop.source if isinstance(loop, ir.For) else None
    if isinstance(source, ir.Primitive) and source.name == "asked":
        source = source.arguments[0]
    is_over_world = isinstance(source, ir.Primitive) and source.name in ("all_cells", "agents_of")
    return length(source, source.span) if source and is_over_world else None


def is_asked_of_host(piece: ir.Piece) -> bool:
    if not isinstance(piece, ir.Primitive):
        return False
    return piece.entry.is_hosted or (piece.type == TEXT and piece.name in ("joined", "stretch", "tail"))


def _is_new_request(piece: ir.Piece) -> bool:
    """Machine code remembers steady answers, so only a trial tells how often it asks, unless a text keeps growing."""
    match piece:
        case ir.Assign(variable=variable, value=ir.Primitive(name="joined", arguments=[ir.Load() as start, _])):
            return start.variable is variable and variable.type == TEXT
    return isinstance(piece, ir.Primitive) and piece.entry.is_hosted and not is_steady(piece)


def sure_requests(loop: ir.For | ir.While) -> int:
    """How often machine code would surely ask the host in each turn of the innermost loops."""
    if effects.LOOP in effects.effects_of(loop.body):
        inner = [each for each in _with_callees(loop.body) if isinstance(each, ir.For | ir.While)]
        innermost = [each for each in inner if effects.LOOP not in effects.effects_of(each.body)]
        return min(map(sure_requests, innermost), default=0)
    parts: list[ir.Piece] = [each.condition if isinstance(each, ir.If) else each for each in loop.body]
    pieces = ir.walk([*parts, loop.condition] if isinstance(loop, ir.While) else parts)
    return sum(map(_is_new_request, pieces))


def is_worth_a_call(function: ir.Function, is_scripts_own: bool) -> bool:
    if is_scripts_own and any(map(is_asked_of_host, _with_callees(function.body))):
        return False
    if effects.LOOP in function.effects:
        return True
    size, waiting = 0, [function]
    while waiting and size <= WORTH_A_CALL:
        for piece in ir.walk(waiting.pop().body):
            size += WORTH_A_CALL if isinstance(piece, ir.Primitive) and piece.name in COSTLY_PRIMITIVES else 1
            waiting += [piece.function] if isinstance(piece, ir.Call) else []
    return size > WORTH_A_CALL
