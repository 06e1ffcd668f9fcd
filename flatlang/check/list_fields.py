"""Lists in fields. To read one gives a copy, so whatever would change that copy is made to change the field instead."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flatlang.analysis.aliases import Edits
from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake
from flatlang.check.owners import in_ranges
from flatlang.check.scopes import Scope, to_write
from flatlang.language import ir
from flatlang.language.types import BOOL, INT, NOTHING

# The primitives that glue.py has for a field's own words. Any other edit is made to a copy, which is written back.
IN_PLACE = ("append", "insert", "set_item", "pop", "pop_at")


def edit(scope: Scope, span: Span, operands: list[ir.Expression], make: Callable[..., ir.Expression]) -> ir.Expression:
    """`make` gives code that changes the first of the operands."""
    target, *others = operands
    if not isinstance(target, ir.ReadField):
        return make(*operands)
    field, holder, drafted = target.field, to_write(target.holder), scope.is_drafting(target.holder)
    parameters = [scope.temporary(each.type, span) for each in (holder, *others)]
    place, *arguments = list[ir.Expression](map(ir.load, parameters))
    read, kept = ir.ReadField(span, field.type, field, place), scope.temporary(field.type, span)
    change = make(ir.load(kept), *arguments)
    change = change.value if isinstance(change, ir.Still) else change
    result = scope.temporary(change.type, span)
    body: list[ir.Statement]
    if isinstance(change, ir.Primitive) and change.name in IN_PLACE and not drafted:
        length = scope.temporary(INT, span)
        body = [ir.Assign(span, length, ir.Primitive(span, INT, "len", [read]))]
        if change.type != NOTHING:
            taken = ir.Primitive(span, change.type, "item_at", [read, *(arguments or [ir.Constant(span, INT, -1)])])
            is_empty = ir.Operation(span, BOOL, "==", [ir.load(length), ir.Constant(span, INT, 0)])
            body += [ir.If(span, is_empty, [ir.Fail(span, "cannot `pop` from an empty list")])]
            body += [ir.Assign(span, result, taken)]
        else:
            others[-1] = in_ranges(scope, field, others[-1])
        body += [ir.EditField(span, field, place, ir.load(length), False, change.name, arguments)]
    else:
        body = [
            ir.Assign(span, kept, read),
            ir.Evaluate(span, change) if change.type == NOTHING else ir.Assign(span, result, change),
            ir.EditField(span, field, place, in_ranges(scope, field, ir.load(kept)), drafted),
        ]
    body += [] if change.type == NOTHING else [ir.Return(span, ir.load(result))]
    function = scope.outlined(span, change.type, body)
    function.parameters, function.agent = parameters, None
    return ir.Call(span, change.type, function, [holder, *others])


def edit_by(scope: Scope, call: ir.Primitive) -> ir.Expression:
    return edit(
        scope, call.span, call.arguments, lambda *given: ir.Primitive(call.span, call.type, call.name, [*given])
    )


def fields_in(value: ir.Expression) -> list[ir.ReadField]:
    """The lists in fields that it may be, as they stand."""
    if isinstance(value, ir.Operation) and value.operator == "if":
        return [read for branch in value.operands[1:] for read in fields_in(branch)]
    return [value] if isinstance(value, ir.ReadField) and value.field.is_list else []


def refuse_edited_copies(functions: list[ir.Function]) -> Iterator[Mistake]:
    handed = [
        (call.function, parameter, read)
        for call in ir.walk_bodies(functions)
        if isinstance(call, ir.Call)
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=False)
        for read in fields_in(argument)
    ]
    edits = Edits(functions if handed else [])
    for function, parameter, read in handed:
        if span := edits.of_parameter(function, parameter):
            name = read.field.name
            title = f"{function.title or 'this function'} changes `{parameter.name}`, which is only a copy of `{name}`"
            hint = f"have it return the list, and assign that to `{name}`; to change a copy, give it `list({name})`"
            yield Mistake(title, read.span, hint, notes=[f"it does so at {span}"])
