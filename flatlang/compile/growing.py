"""Takes a function and leaves the same, with `xs += ys` done in place where nothing else can hold the old list."""

from __future__ import annotations

from dataclasses import replace

from flatlang.analysis.aliases import is_edit
from flatlang.compile.shortcuts import rewritten
from flatlang.language import ir
from flatlang.language.types import NOTHING

# These give a new list, and keep none that they are given.
COPYING = {"joined", "repeated", "copied", "backwards", "in_order", "shuffled", "stretch", "tail", "range_items"}
# These keep no hold on their first argument. Any that edits it does not either.
READING = {"len", "item_at", "choose", "index_of"}
WRITING = {"write", "formatted", "join"}


def grown_in_place(function: ir.Function, program: list[ir.Function]) -> ir.Function:
    grown = {variable for piece in ir.walk(function.body) if (variable := _grown_by(piece))}
    if not (grown := {each for each in grown if _is_sole_holder(each, function, program)}):
        return function

    def extending(piece: ir.Piece) -> list[ir.Piece] | None:
        if isinstance(piece, ir.Assign) and isinstance(piece.value, ir.Primitive) and _grown_by(piece) in grown:
            return [ir.Evaluate(piece.span, replace(piece.value, type=NOTHING, name="extend"))]
        return None

    return replace(function, body=[each for statement in function.body for each in rewritten(statement, extending)])


def _grown_by(piece: ir.Piece) -> ir.Variable | None:
    match piece:
        case ir.Assign(variable=variable, value=ir.Primitive(name="joined", arguments=[ir.Load() as start, _])):
            return variable if start.variable is variable and variable.type.name == "list" else None
    return None


def _is_sole_holder(variable: ir.Variable, function: ir.Function, program: list[ir.Function]) -> bool:
    """From a first assignment that is sure to come, it gets only new lists, here, and gives them to nothing."""
    own = list(ir.walk(function.body))
    first = next(each for each in own if getattr(each, "variable", None) is variable)
    is_sure = first in function.body if variable.shared else variable not in function.parameters
    if not is_sure or not isinstance(first, ir.Assign) or _grown_by(first):
        return False
    is_own = set(own).__contains__
    for piece in ir.walk_bodies(program if variable.shared else ir.reachable(function)):
        if not isinstance(piece, ir.Load) and getattr(piece, "variable", None) is variable:
            value = piece.value if isinstance(piece, ir.Assign) and is_own(piece) else None
            if getattr(value, "operator", "") != "list" and getattr(value, "name", "") not in COPYING:
                return False
        is_ending = isinstance(piece, ir.Return) and is_own(piece) and not variable.shared
        for at, part in enumerate(() if is_ending else piece.parts()):
            if isinstance(part, ir.Load) and part.variable is variable and not _only_looks(piece, at, variable):
                return False
    return True


def _only_looks(piece: ir.Piece, at: int, variable: ir.Variable) -> bool:
    match piece:
        case ir.Primitive(name=name):
            return name in COPYING or name in WRITING or (at == 0 and (name in READING or is_edit(piece)))
        case ir.Operation(operator=operator):
            return operator in ("in", "==", "!=")
        case ir.For(body=body):
            return all(_grown_by(each) is not variable for each in ir.walk(body))
        case ir.Call(function=function):  # of a generator, which knows it by the same name
            return not function.title and function.parameters[at] is variable
    return False
