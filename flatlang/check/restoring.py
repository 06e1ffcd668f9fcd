"""The calls in a saved script that the checker must understand, since they name a type or a declaration."""

from __future__ import annotations

from copy import deepcopy

from flatlang.check import owners
from flatlang.check.mistakes import Mistake, called, count_arguments
from flatlang.check.scopes import Scope
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.language.type_names import named_type
from flatlang.language.types import INT, NOTHING, RANGE, TEXT, UNKNOWN, Type, kinds_in
from flatlang.language.values import fits_a_field
from flatlang.syntax import tree


def _texts(scope: Scope, node: tree.CallExpr, written: list[tree.Expr]) -> list[str]:
    texts = [each.value for each in written if isinstance(each, tree.TextLiteral)]
    if len(texts) < len(written) or not scope.is_top:
        hint = "it takes a text in quotes, and stands outside all blocks"
        raise Mistake(f"`{called(node)}` is not as `:save` writes it", node.span, hint)
    return texts


def _type(scope: Scope, node: tree.CallExpr, name: str) -> Type:
    try:
        if scope.checker.owners.keys() >= {*kinds_in(type := deepcopy(named_type(name)))}:
            return type
    except ValueError:
        pass
    raise Mistake(f"`{name}` is not a type", node.span, "write such as `dict[text, agent Ant]`")


def _nothing(node: tree.CallExpr) -> ir.Expression:
    return ir.Constant(node.span, NOTHING, None)


def restored(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    written = count_arguments(node, 2, form="type, data")
    [name] = _texts(scope, node, written[:1])
    type = _type(scope, node, name)
    arguments = [scope.typed(argument, TEXT) for argument in written]
    return ir.Primitive(node.span, scope.empty(node, type) if "?" in name else type, "restored", arguments)


def restore_constant(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """A used file's constant is then never worked out. An owner's is when the world is next made."""
    checker, written = scope.checker, count_arguments(node, 2, form="name, value")
    [label] = _texts(scope, node, written[:1])
    home, _, name = label.rpartition(" ")
    parts = [part for owner in (checker.world, *checker.owners.values()) for part in owner.parts if part.label == home]
    variable = owners.constant(checker, parts[0], name) if parts else None
    for module, binding in checker.script.find(name):
        if home == f"{module.name}.flat" and isinstance(binding, tree.Binding):
            variable, body = owners.used_constant(checker, module, binding), checker.main.body
            body[:] = [each for each in body if not (isinstance(each, ir.Assign) and each.variable is variable)]
            checker.params.pop(name, None)
    if variable is None:
        raise Mistake(f"there is no constant `{label}`", written[0].span, "if it was taken out, delete this line")
    return ir.Bind(node.span, NOTHING, variable, scope.typed(written[1], variable.type))


def restore_field(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """A cell field that nothing declares any more. A glyph and a colour may follow for each value of an enum."""
    written = node.arguments if len(node.arguments) > 2 else count_arguments(node, 2, form="name, type")
    name, type_name, *looks = _texts(scope, node, written)
    type = _type(scope, node, type_name)
    if (type != RANGE and not fits_a_field(type)) or type == UNKNOWN or len(looks) not in (0, 2 * len(type.values)):
        raise Mistake("a cell field cannot be declared so", node.span, 'write such as `restore_field("n", "int")`')
    field = Field(name, "cell", INT if type == RANGE else type, node.span, ranged=type == RANGE)
    field.glyphs, field.colors = tuple(looks[::2]), tuple(looks[1::2])
    scope.checker.outline.cells.setdefault(name, field)
    scope.checker.known_enums.clear()
    return _nothing(node)


def restore_world(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    [table], line = count_arguments(node, 1, form="table"), scope.checker.world_node
    if line is None:
        raise Mistake("there is no world to restore", node.span, "declare one, as in `world 3 by 3, saved`")
    sides = [line.shape.width, line.shape.height] if isinstance(line.shape, tree.SizedShape) else []
    size = [scope.typed(side, INT) for side in sides] or [ir.Constant(node.span, INT, 0)] * 2
    return ir.Primitive(node.span, NOTHING, "restore_world", [*size, scope.typed(table, TEXT)])


def allow_undeclared(scope: Scope, node: tree.CallExpr) -> ir.Expression:
    """Bodies are checked after the top-level code, and now as those of entries are."""
    _texts(scope, node, count_arguments(node, 0))
    scope.checker.live = True
    return _nothing(node)


FUNCTIONS = {
    each.__name__: each for each in (restored, restore_constant, restore_field, restore_world, allow_undeclared)
}
