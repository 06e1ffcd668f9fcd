"""Types as scripts write them, and making a value fit the type that its place needs."""

from collections.abc import Collection, Iterator
from typing import get_args

from flatlang.base.diagnostics import Span, did_you_mean, listing
from flatlang.check.mistakes import Mistake, Undeclared, UnknownType, described
from flatlang.language.ir import Bind, Constant, Expression, Operation, Primitive, Variable, load
from flatlang.language.types import (
    BOOL,
    DIRECTION,
    INT,
    POINT,
    RANGE,
    REAL,
    TEXT,
    UNKNOWN,
    Type,
    agent_of,
    list_of,
    plan_parts,
    tuple_of,
)
from flatlang.language.values import is_single, usual_value
from flatlang.syntax import tree

NAMED_TYPES = {type.name: type for type in (INT, REAL, BOOL, TEXT, DIRECTION, POINT, RANGE)}
ITEM_COUNTS = {"list": 1, "dict": 2, "set": 1}
FOREIGN_TYPES = {"str": "text", "string": "text", "float": "real", "boolean": "bool", "integer": "int"}
CONVERSIONS = {("int", "real"): "float", ("direction", "point"): "step_of"}
# No type is written inside one of these.
EXPRESSIONS = frozenset(get_args(tree.Expr))

# What to write instead, by the type found and the type wanted.
HINTS = {
    ("int", "bool"): "compare it, as in `n != 0`",
    ("text", "bool"): 'compare it, as in `t != ""`',
    ("list", "bool"): "test it with `any(...)` or `len(...) > 0`",
    ("plan", "bool"): "ask whether it was `.found`",
    ("agent", "bool"): "ask whether it is `.alive`",
    ("enum", "bool"): "compare it with one of its values",
    ("real", "int"): "use `//` to divide whole numbers, or `round(...)`",
    ("int", "text"): 'put it in a text: `"{n}"`',
    ("text", "int"): "write the number without quotes, or convert it with `int(...)`",
    ("bool", "int"): "convert it with `int(...)`",
    ("enum", "int"): "`int(...)` gives its number, from 0",
    ("agent", "point"): "its place is `.here`",
    ("point", "direction"): "`direction(p)` names a step of one cell",
    ("text", "direction"): "write the direction without quotes, or read it with `direction(...)`",
    ("text", "enum"): "write the value without quotes",
    ("tuple", "point"): "a point is two whole numbers; divide with `//`, or use `round(...)`",
    ("tuple", "list"): "a list is written `[a, b]`",
    ("enum", "text"): "`text(...)` gives its name",
    ("int", "point"): "a point is written `(x, y)`",
    ("list", "agent"): "take one with `first(...)`, or `ask` them all",
}


def read_type(node: tree.Annotation, kinds: Collection[str], own_kind: str = "") -> Type:
    match node:
        case tree.RangeExpr():
            return INT
        case _ if names := enum_names(node):
            values = [name.value for name in names]
            for at, value in enumerate(values):
                if value in values[:at]:
                    raise Mistake(f"`{value}` stands twice in this enum", names[at].span, "drop one")
            return Type("enum", values=tuple(values))
        case tree.Name(value=word) if word in kinds or (word == "Self" and own_kind):
            return agent_of(word if word in kinds else own_kind)
        case tree.Name(value=word) if word in NAMED_TYPES:
            return NAMED_TYPES[word]
        case tree.TupleExpr():
            return tuple_of([read_type(item, kinds, own_kind) for item in node.items])
        case tree.IndexExpr() if ITEM_COUNTS.get(node.collection.text) == len(node.indexes):
            items = [read_type(item, kinds, own_kind) for item in node.indexes]
            if node.collection.text != "list":
                check_key(items[0], node.indexes[0].span)
            return Type(node.collection.text, items)
    known = [*NAMED_TYPES, *kinds]
    hint = f"write `{FOREIGN_TYPES[node.text]}`" if node.text in FOREIGN_TYPES else did_you_mean(node.text, known)
    if isinstance(node, tree.IndexExpr) and node.collection.text == "list":
        hint = f"only a field's list has a room; write `list[{node.indexes[0].text}]`"
    if isinstance(node, tree.IndexExpr) and node.collection.text.lower() == "tuple":
        hint = f"write `({', '.join(index.text for index in node.indexes)})`"
    examples = listing([*known, "0..9", "white | black", "list[int]", "dict[text, int]"])
    raise Undeclared(f"`{node.text}` is not a type", node.span, hint or f"types are such as {examples}")


def enum_names(node: tree.Node) -> list[tree.Name]:
    """Inside another type, as in `list[red | blue]`, an enum has been parsed as an expression."""
    if isinstance(node, tree.EnumType):
        return [value.name for value in node.values]
    if isinstance(node, tree.BinaryExpr) and node.operator == "|" and isinstance(node.right, tree.Name):
        before = [node.left] if isinstance(node.left, tree.Name) else enum_names(node.left)
        return [*before, node.right] if before else []
    return []


def enums_in(node: tree.Node) -> Iterator[list[tree.Name]]:
    """The values of each that the types in this code declare."""
    waiting = [getattr(node, "type", None), getattr(node, "result", None)]
    for written in filter(None, waiting):
        if names := enum_names(written):
            yield names
        waiting += written.indexes if isinstance(written, tree.IndexExpr) else []
        waiting += written.items if isinstance(written, tree.TupleExpr) else []
    for inner in node.children():
        if type(inner) not in EXPRESSIONS:
            yield from enums_in(inner)


def check_key(key: Type, span: Span) -> None:
    if not is_single(key):
        raise Mistake(
            f"{described(key)} cannot be a dict's key or a set's member", span, 'make a tuple or a text of it: `"{xs}"`'
        )


def unify(first: Type, second: Type) -> bool:
    """Whether they are one type. An empty list or dict learns here what it holds."""
    if not first.items or first.name != second.name or len(first.items) != len(second.items):
        return first == second
    for at, (mine, theirs) in enumerate(zip(first.items, second.items, strict=True)):
        if UNKNOWN not in (mine, theirs):
            if not unify(mine, theirs):
                return False
        elif holds(mine, second) or holds(theirs, first):
            return False
        else:
            first.items[at] = second.items[at] = theirs if mine == UNKNOWN else mine
    if UNKNOWN in first.items:
        second.items = first.items
    return True


def holds(outer: Type, inner: Type) -> bool:
    return outer.items is inner.items or any(holds(item, inner) for item in outer.items)


def converted(value: Expression, wanted: Type) -> Expression | None:
    if unify(value.type, wanted):
        return value
    if isinstance(value, Constant) and (value.type, wanted) == (INT, REAL):
        return Constant(value.span, REAL, float(value.value))
    if name := CONVERSIONS.get((value.type.name, wanted.name)):
        return Primitive(value.span, wanted, name, [value])
    if wanted.name == "list" and value.type.name in ("range", "plan"):
        return converted(as_list(value), wanted)
    if wanted.name in ("tuple", "point") and len(part_types(value.type)) == len(part_types(wanted)):
        parts = written_parts(value) or _taken_apart(value)
        items = [fitted for each in zip(parts, part_types(wanted), strict=True) if (fitted := converted(*each))]
        return Operation(value.span, wanted, "pair", items) if len(items) == len(parts) else None
    # Only a list that is made on the spot: a converted copy of any other would no longer be shared.
    if isinstance(value, Operation) and value.operator == wanted.name == "list":
        items = [fitted for item in value.operands if (fitted := converted(item, wanted.items[0]))]
        return Operation(value.span, wanted, "list", items) if len(items) == len(value.operands) else None
    return None


def part_types(type: Type) -> list[Type]:
    """Of a tuple or a point."""
    return [INT, INT] if type == POINT else type.items if type.name == "tuple" else []


def written_parts(value: Expression) -> list[Expression]:
    """Of a tuple or a point that is written out."""
    if isinstance(value, Constant) and value.type == POINT:
        return [Constant(value.span, INT, number) for number in value.value]
    return value.operands if isinstance(value, Operation) and value.operator == "pair" and value.type != RANGE else []


def _taken_apart(value: Expression) -> list[Expression]:
    """The first part works out the whole, and keeps it for the others."""
    span, type = value.span, value.type
    whole = Variable("", type, span, f"l{span.start}_0{str(type).encode().hex()}")
    holders = [Bind(span, type, whole, value), *(load(whole) for _ in part_types(type)[1:])]
    return [part_at(holder, at, span) for at, holder in enumerate(holders)]


def part_at(whole: Expression, at: int, span: Span) -> Expression:
    return Operation(span, part_types(whole.type)[at], "item", [whole, Constant(span, INT, at)])


def fit(value: Expression, wanted: Type, hint: str = "") -> Expression:
    if (result := converted(value, wanted)) is None:
        if part_types(wanted) and wanted != POINT and wider(wanted, value.type) != wanted:
            hint = hint or "where its type is first told, write a real as one: `0.0`, not `0`"
        hint = hint or HINTS.get((value.type.name, wanted.name), f"give {described(wanted)} here")
        raise Mistake(f"expected {described(wanted)}, but this is {described(value.type)}", value.span, hint)
    return result


def common(values: list[Expression]) -> list[Expression]:
    """The values as one type: whole numbers among reals become reals, and directions among points their steps."""
    wanted = values[0].type
    for value in values:
        wanted = wider(wanted, value.type)
    return [fit(value, wanted) for value in values]


def wider(first: Type, second: Type) -> Type:
    if part_types(first) and len(part_types(first)) == len(part_types(second)):
        return tuple_of([*map(wider, part_types(first), part_types(second))])
    return second if (first.name, second.name) in CONVERSIONS else first


def without_plan(value: Expression) -> Expression:
    return as_list(value) if value.type.name == "plan" else value


def as_list(value: Expression) -> Expression:
    match value.type.name:
        case "list":
            return value
        case "range":
            return Primitive(value.span, list_of(INT), "range_items", [value])
        case "plan":
            return Primitive(value.span, list_of(plan_parts(value.type)[0]), "commands_of", [value])
        case "text" | "dict" | "set":
            result = list_of(TEXT if value.type == TEXT else item_type(value))
            return Primitive(value.span, result, "gathered", [value, Operation(value.span, result, "list", [])])
    hint = "to count, write a range such as `0..9`, or use `repeat`" if value.type == INT else "put it in `[...]`"
    hint = f"`(a, b)` is a {value.type.name}; a list is written `[a, b]`" if written_parts(value) else hint
    raise Mistake(f"expected a list, a range or a text, but this is {described(value.type)}", value.span, hint)


def as_map(value: Expression) -> Expression:
    is_table = value.type.name == "list" and value.type.items[0].name == "list"
    if is_table and value.type.items[0].items[0] in (INT, REAL, BOOL, TEXT, UNKNOWN):
        return value
    hint = "a map is a text, a list of rows, or a list of lists of ints, reals, bools or texts"
    return converted(value, list_of(TEXT)) or fit(value, TEXT, hint)


def as_source(value: Expression) -> tuple[Expression, Type]:
    """What a `for` walks, and the type of its items."""
    if value.type in (RANGE, TEXT):
        return value, TEXT if value.type == TEXT else INT
    items = as_list(value)
    return items, item_type(items)


def item_type(container: Expression, at: int = 0) -> Type:
    if container.type.items[at] == UNKNOWN:
        example = {"list": "list[int] = []", "set": "set[int] = set()"}.get(container.type.name, "dict[text, int] = {}")
        title = f"nothing is put in this {container.type.name} that tells what it holds"
        raise UnknownType(title, container.span, f"give its type, as in `let xs: {example}`")
    return container.type.items[at]


def fit_item(container: Type, at: int, value: Expression) -> Expression:
    if container.items[at] == UNKNOWN:
        if holds(value.type, container):
            raise Mistake(f"a {container.name} cannot hold itself", value.span, "put something else in it")
        if container.name != "list" and at == 0:
            check_key(value.type, value.span)
        container.items[at] = value.type
    return fit(value, container.items[at])


def blank(type: Type, span: Span, hexagonal: bool = False) -> Expression:
    """What a field of this type holds unless it is told otherwise."""
    if type.is_container:
        return Operation(span, type, "list" if type.name == "list" else "dict", [])
    if type.name == "tuple":
        return Operation(span, type, "pair", [blank(item, span, hexagonal) for item in type.items])
    return Constant(span, type, usual_value(type, hexagonal))
