"""Finds which functions change a list or dict that is not their own, by whatever name it reaches them."""

from __future__ import annotations

from functools import cache

from flatlang.base.diagnostics import Span
from flatlang.language import ir
from flatlang.language.primitives import Changes, spellings_of
from flatlang.language.types import Type

# A script variable or a parameter, and whether the value is that container itself or only holds parts of it.
Origins = set[tuple[ir.Variable, bool]]


class Edits:
    def __init__(self, functions: list[ir.Function]) -> None:
        self._origins: dict[ir.Variable, Origins] = {}
        self._results: dict[ir.Function, Origins] = {function: set() for function in functions}
        # For each function, the variables whose containers it changes, with the type of the changed one.
        self._edited: dict[ir.Function, dict[tuple[ir.Variable, str], tuple[Type, Span]]] = {}
        pieces = {function: [*filter(_matters, ir.walk(function.body))] for function in functions}
        for function in functions:
            self._edited[function] = {}
            self._origins |= {
                variable: {(variable, True)} for variable in function.parameters if not self._origins.get(variable)
            }
        size = -1
        while size != (size := self._size()):
            for function in functions:
                for piece in pieces[function]:
                    self._follow(function, piece)

    def _size(self) -> int:
        return sum(len(found) for table in (self._origins, self._results, self._edited) for found in table.values())

    def of_script(self, function: ir.Function) -> Span | None:
        return next((span for (variable, _), (_, span) in self._edited[function].items() if variable.shared), None)

    def of_parameter(self, function: ir.Function, parameter: ir.Variable) -> Span | None:
        edited = self._edited[function].items()
        return next((span for (variable, _), (_, span) in edited if variable is parameter), None)

    def _follow(self, function: ir.Function, piece: ir.Piece) -> None:
        match piece:
            case ir.Assign(variable=variable, value=value) | ir.Bind(variable=variable, value=value):
                self._origins.setdefault(variable, set()).update(self._of(value))
            case ir.For(variable=variable, source=source):
                self._origins.setdefault(variable, set()).update(_whole(self._of(source)))
            case ir.Return(value=ir.Expression() as value):
                self._results[function] |= self._of(value)
            case ir.Primitive(arguments=[target, *rest]):
                self._edit(function, target, target.type, piece.span)
                self._store(target, rest)
            case ir.Call(function=callee, arguments=arguments):
                for (variable, _), (type, span) in list(self._edited[callee].items()):
                    if variable in callee.parameters:
                        argument = arguments[callee.parameters.index(variable)]
                        self._edit(function, argument, type, callee.seen_from(piece.span, span))
                        self._store(argument, arguments)

    def _edit(self, function: ir.Function, target: ir.Expression, type: Type, span: Span) -> None:
        for variable, is_whole in self._of(target):
            if (is_whole or type != target.type) and _has_part(variable.type, type):
                self._edited[function].setdefault((variable, str(type)), (type, span))

    def _store(self, target: ir.Expression, items: list[ir.Expression]) -> None:
        """What is put in a local container can be reached through it afterwards."""
        stored = {(variable, False) for item in items for variable, _ in self._of(item)}
        for piece in ir.walk([target]):
            if isinstance(piece, ir.Load) and any(item.holds_containers for item in piece.type.items):
                self._origins.setdefault(piece.variable, set()).update(stored)

    def _of(self, value: ir.Expression) -> Origins:
        if not value.type.holds_containers:
            return set()
        match value:
            case ir.Load(variable=variable):
                return {(variable, True)} if variable.shared else set(self._origins.get(variable, ()))
            case ir.Call(function=callee, arguments=arguments):
                found: Origins = set()
                for variable, is_whole in self._results[callee]:
                    if variable.shared:
                        found.add((variable, is_whole))
                    elif variable in callee.parameters:
                        given = self._of(arguments[callee.parameters.index(variable)])
                        found |= _whole(given) if is_whole else _parts(given)
                return found
        inner = {origin for part in value.parts() if isinstance(part, ir.Expression) for origin in self._of(part)}
        match value:
            case ir.Operation(operator="list" | "dict" | "pair"):
                return _parts(inner)
            case ir.Primitive(name=name):
                return _parts(inner) if _makes_container(name) else _whole(inner)
        return inner


def is_edit(primitive: ir.Primitive) -> bool:
    return Changes.ARGUMENT in primitive.entry.effects


@cache
def _makes_container(primitive: str) -> bool:
    """Rather than picking out one that was there. Its items may still be shared."""
    return bool(spellings := spellings_of(primitive)) and not any(each.result.name.isupper() for each in spellings)


def _matters(piece: ir.Piece) -> bool:
    match piece:
        case ir.Assign(variable=variable) | ir.Bind(variable=variable) | ir.For(variable=variable):
            return variable.type.holds_containers
        case ir.Return(value=value):
            return value is not None and value.type.holds_containers
        case ir.Primitive():
            return is_edit(piece)
        case ir.Call(arguments=arguments):
            return any(argument.type.holds_containers for argument in arguments)
    return False


def _whole(origins: Origins) -> Origins:
    return {(variable, True) for variable, _ in origins}


def _parts(origins: Origins) -> Origins:
    return {(variable, False) for variable, _ in origins}


def _has_part(whole: Type, part: Type) -> bool:
    return whole == part or any(_has_part(item, part) for item in whole.items)
