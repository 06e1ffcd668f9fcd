"""Takes a call and the registry's spellings for it, and leaves the primitive that fits."""

from __future__ import annotations

from flatlang.check.list_fields import edit_by, fields_in
from flatlang.check.mistakes import Mistake, count_arguments, described
from flatlang.check.scopes import Scope
from flatlang.check.types import as_list, converted, fit, fit_item, item_type
from flatlang.language import ir
from flatlang.language.primitives import PRIMITIVES, Changes, Spelling, spelled
from flatlang.language.types import Type
from flatlang.syntax import tree


def call_of(scope: Scope, node: tree.CallExpr, key: str, receiver: ir.Expression | None = None) -> ir.Expression:
    rows, values = spelled(key), [receiver] if receiver else []
    counts = sorted({len(row.parameters) - len(values) for row in rows})
    form = max(rows, key=lambda row: (len(row.labels), "xs" in row.labels, rows.index(row))).labels[len(values) :]
    written = count_arguments(node, *counts, form=", ".join(form))
    rows = [row for row in rows if len(row.parameters) == len(values) + len(written)]
    for argument in written:
        at = len(values)
        value = scope.value(argument, _filled(rows[0], rows[0].parameters[at], values) if len(rows) == 1 else None)
        rows = fitting(rows, at, value) or [row for row in rows if is_generic(row.parameters[at])] or rows
        values.append(_fitted(rows[0], at, value, values))
    row = rows[0]
    if row.primitive == "choose" and isinstance(values[0], ir.Primitive) and values[0].name == "vacant":
        return ir.Primitive(node.span, values[0].type.items[0], "choose_vacant", [])
    if is_edit := Changes.ARGUMENT in PRIMITIVES[row.primitive].effects:
        editable(values[0])
    if row.result.name.isupper():
        item_type(values[0], row.parameters[0].items.index(row.result))
    call = ir.Primitive(node.span, _filled(row, row.result, values) or row.result, row.primitive, values)
    if is_edit:
        return scope.surviving(edit_by(scope, call))
    return scope.surviving(call) if {Changes.AGENTS, Changes.LIFE} & {*call.entry.effects} else call


def fitting(rows: list[Spelling], at: int, value: ir.Expression) -> list[Spelling]:
    """Those that take the value as it is, and then those that take it converted."""
    concrete = [row for row in rows if not is_generic(row.parameters[at])]
    return sorted(
        (row for row in concrete if _takes(row.parameters[at], value)),
        key=lambda row: row.parameters[at].name != value.type.name,
    )


def _takes(wanted: Type, value: ir.Expression) -> bool:
    return wanted.name == value.type.name == "enum" or converted(value, wanted) is not None


def is_generic(type: Type) -> bool:
    return type.name.isupper() or any(map(is_generic, type.items))


def _filled(row: Spelling, type: Type, values: list[ir.Expression]) -> Type | None:
    """With the types that the first value gives to the capitals."""
    if not is_generic(type):
        return type
    if not values:
        return None
    if type == row.parameters[0]:
        return values[0].type
    if type.name.isupper():
        return values[0].type.items[row.parameters[0].items.index(type)]
    return Type(type.name, [_filled(row, item, values) or item for item in type.items])


def _fitted(row: Spelling, at: int, value: ir.Expression, values: list[ir.Expression]) -> ir.Expression:
    wanted = row.parameters[at]
    if is_generic(wanted) and not values:
        return as_list(value)
    if wanted.name == "list" and is_generic(wanted):
        return fit(converted(value, values[0].type) or as_list(value), values[0].type)
    if wanted.name.isupper():
        return fit_item(values[0].type, row.parameters[0].items.index(wanted), value)
    return value if wanted.name == "enum" else fit(value, _filled(row, wanted, values) or wanted)


def editable(container: ir.Expression) -> ir.Expression:
    if isinstance(container, ir.Load) and container.variable.shared and container.variable.fixed:
        title = f"`{container.variable.name}` is {described(container.type)} that is fixed when the world is made"
        raise Mistake(title, container.span, f"change a copy: `list({container.variable.name})`")
    if isinstance(container, ir.Operation) and (reads := fields_in(container)):
        title = f"this would change only a copy of `{reads[0].field.name}`"
        raise Mistake(title, container.span, "change each list in a branch of an `if` statement")
    return container
