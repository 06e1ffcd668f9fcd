"""Decides which parts of script code are worth a trip into machine code, and makes functions of its plain loops."""

from __future__ import annotations

from dataclasses import dataclass

from flatlang.check import effects, ir
from flatlang.check.aliases import EDITING, Edits
from flatlang.check.folds import length
from flatlang.model import INT, NOTHING, PLAN

# Below this many pieces, CPython is done before a native call has started.
WORTH_A_CALL = 30
COSTLY_PRIMITIVES = ("create", "advance", "move", "move_if_allowed", "agents_at", "send_text")

# A comprehension only ever adds to its own list.
EDITS_IN_PLACE = set(EDITING) - {"collect"}

# More than any amount of warming up.
UNKNOWN_WEIGHT = 2**40


@dataclass(eq=False)
class Outlined(ir.Statement):
    """Stands for a loop. The function takes its parameters, and gives back the `changed` ones."""

    function: ir.Function
    changed: list[ir.Variable]
    copied: list[ir.Variable]  # lists and dicts, which reach machine code only as globals


def is_bulky(variable: ir.Variable | ir.Expression) -> bool:
    return variable.type.is_container or variable.type == PLAN


def edits_anything(statements: list[ir.Statement]) -> bool:
    callees = [piece.function for piece in ir.walk(statements) if isinstance(piece, ir.Call)]
    bodies = [*statements, *(statement for function in ir.reachable(*callees) for statement in function.body)]
    return any(isinstance(piece, ir.Primitive) and piece.name in EDITS_IN_PLACE for piece in ir.walk(bodies))


def outlined(statement: ir.Statement, symbol: str, lists_settled: bool) -> Outlined | None:
    """Unless `lists_settled`, lists may change between one run of the statement and the next."""
    if not isinstance(statement, ir.For | ir.While):
        return None
    found = effects.effects_of([statement])
    if effects.LOOP not in found or effects.is_script_code({k: v for k, v in found.items() if k != effects.ASSIGN}):
        return None
    if effects.GROWS_TEXT in found:
        return None
    pieces = list(ir.walk([statement]))
    callees = ir.reachable(*(piece.function for piece in pieces if isinstance(piece, ir.Call | ir.Reference)))
    if any(isinstance(piece, ir.Return) for piece in pieces) or any(effects.ASSIGN in f.effects for f in callees):
        return None
    set_here = [piece.variable for piece in pieces if isinstance(piece, ir.Assign | ir.Bind | ir.For | ir.Ask)]
    inner = {variable for variable in set_here if _is_declared_in(variable, statement)}
    changed = list(dict.fromkeys(variable for variable in set_here if variable not in inner))
    read = [piece.variable for piece in pieces if isinstance(piece, ir.Load) and piece.variable not in inner]
    outer = list(dict.fromkeys([*changed, *(variable for variable in read if not variable.shared)]))
    copied = [variable for variable in outer if is_bulky(variable)]
    read_by_callees = {p.variable for f in callees for p in ir.walk(f.body) if isinstance(p, ir.Load)}
    if any(is_bulky(variable) or (variable.shared and variable in read_by_callees) for variable in changed):
        return None
    if (copied or effects.SCRIPT_LIST in found) and not lists_settled:
        return None
    if changed and effects.REMOVE in found and any(variable.name == "self" for variable in outer):
        return None
    function = ir.Function(symbol, statement.span, NOTHING, parameters=outer, body=[statement], effects=found)
    if edits_anything([statement]):
        edits = Edits([function, *callees])
        if edits.of_script(function) or edits.edits_arguments(function):
            return None
    function.parameters = [variable for variable in outer if variable not in copied]
    return Outlined(statement.span, function, changed, copied)


def _is_declared_in(variable: ir.Variable, statement: ir.Statement) -> bool:
    span, outer = variable.span, statement.span
    return not variable.shared and span.source is outer.source and outer.start <= span.start <= outer.end


def is_worth_a_call(function: ir.Function) -> bool:
    if effects.GROWS_TEXT in function.effects or effects.LOOP in function.effects:
        return effects.GROWS_TEXT not in function.effects
    size, waiting = 0, [function]
    while waiting and size <= WORTH_A_CALL:
        for piece in ir.walk(waiting.pop().body):
            size += WORTH_A_CALL if isinstance(piece, ir.Primitive) and piece.name in COSTLY_PRIMITIVES else 1
            waiting += [piece.function] if isinstance(piece, ir.Call) else []
    return size > WORTH_A_CALL


def weight(function: ir.Function, sees_callers_names: bool) -> ir.Expression:
    """About how many turns of a loop a call takes."""
    span = function.span
    if effects.LOOP not in function.effects:
        return ir.Constant(span, INT, 5)
    match [statement for statement in function.body if effects.LOOP in effects.effects_of([statement])]:
        case [ir.For(source=source, body=body)] if sees_callers_names and effects.LOOP not in effects.effects_of(body):
            if isinstance(source, ir.Primitive) and source.name == "asked":
                source = source.arguments[0]
            if isinstance(source, ir.Primitive) and source.name == "marked":
                return ir.Primitive(span, INT, "cell_total", [])
            if all(map(_is_harmless, ir.walk([source]))):
                return length(source, source.span)
    return ir.Constant(span, INT, UNKNOWN_WEIGHT)


def _is_harmless(piece: ir.Piece) -> bool:
    """Whether working it out a second time is quick and changes nothing."""
    if isinstance(piece, ir.Primitive):
        return piece.name in ("all_cells", "agents_of", "add", "subtract", "len", "world_width", "world_height")
    return isinstance(piece, ir.Constant | ir.Load | ir.Operation)
