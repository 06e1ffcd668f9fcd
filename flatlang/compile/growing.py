"""Takes a function and leaves it with `xs += ys`, `s |= t` and `s -= t` in place, if nothing else holds the old."""

from __future__ import annotations

from dataclasses import replace

from flatlang.analysis.aliases import is_edit
from flatlang.compile.shortcuts import rewritten
from flatlang.language import ir
from flatlang.language.types import NOTHING, list_of

# These give a new list, and keep none that they are given.
COPYING = {"joined", "repeated", "copied", "backwards", "in_order", "shuffled", "stretch", "tail", "range_items"}
# These keep no hold on their first argument. Any that edits it does not either.
READING = {"len", "item_at", "choose", "index_of", "gathered"}
WRITING = {"write", "formatted", "join"}
# Of the library's functions that make a new set of two, what does the same in place for each member of the second.
SET_EDITS = {"`_union`": "add_member", "`_difference`": "discard", "`_intersection`": ""}


def grown_in_place(function: ir.Function, program: list[ir.Function]) -> ir.Function:
    grown = {variable for piece in ir.walk(function.body) if (variable := _grown_by(piece))}
    if not (grown := {each for each in grown if _is_sole_holder(each, function, program)}):
        return function

    def extending(piece: ir.Piece) -> list[ir.Piece] | None:
        if not (isinstance(piece, ir.Assign) and _grown_by(piece) in grown):
            return None
        if isinstance(piece.value, ir.Call):
            return [_member_by_member(piece.value)]
        assert isinstance(piece.value, ir.Primitive)
        return [ir.Evaluate(piece.span, replace(piece.value, type=NOTHING, name="extend"))]

    return replace(function, body=[each for statement in function.body for each in rewritten(statement, extending)])


def _member_by_member(call: ir.Call) -> ir.For:
    span, (members, others) = call.span, call.arguments
    member = ir.Variable("", call.type.items[0], span, f"member{span.start}")
    items = ir.Primitive(
        span, list_of(member.type), "gathered", [others, ir.Operation(span, list_of(member.type), "list", [])]
    )
    edit = ir.Primitive(span, NOTHING, SET_EDITS[call.function.title], [members, ir.load(member)])
    return ir.For(span, member, items, [ir.Evaluate(span, edit)])


def _is_set_operator(function: ir.Function) -> bool:
    return function.is_built_in and function.title in SET_EDITS


def _is_new(value: ir.Expression | None) -> bool:
    match value:
        case ir.Call(
            function=ir.Function(title="", body=[ir.Assign() as start, ir.For(), ir.Return(value=ir.Load() as end)])
        ):
            return start.variable is end.variable and isinstance(start.value, ir.Operation) and _is_new(start.value)
        case ir.Call(function=function):
            return _is_set_operator(function)
    return getattr(value, "operator", "") in ("list", "dict") or getattr(value, "name", "") in COPYING


def _grown_by(piece: ir.Piece) -> ir.Variable | None:
    match piece:
        case ir.Assign(variable=variable, value=ir.Primitive(name="joined", arguments=[ir.Load() as start, _])):
            return variable if start.variable is variable and variable.type.name == "list" else None
        case ir.Assign(variable=variable, value=ir.Call(function=function, arguments=[ir.Load() as start, _])):
            is_edited = _is_set_operator(function) and SET_EDITS[function.title]
            return variable if start.variable is variable and is_edited else None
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
            if not _is_new(value):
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
        case ir.Call(function=function):  # a generator knows it by the same name
            return _is_set_operator(function) or (not function.title and function.parameters[at] is variable)
    return False
