"""Takes declarations and leaves the plain `let` lines that they imply, since each constant is worked out by itself.

A constant that the script does not name starts with a digit.
"""

from collections.abc import Iterator

from flatlang.syntax import tree


def implied_lets(node: tree.Node) -> Iterator[tree.LetStmt]:
    """For `let a, b = value`, the whole value and then each name. For a field, the ranges inside its type."""
    span = node.span
    if isinstance(node, tree.UnpackStmt):
        names = [each for each in node.names.walk() if isinstance(each, tree.Name) and each.value != "_"]
        whole = tree.Name(node.names.span, "0" + "_".join(name.value for name in names))
        yield tree.LetStmt(span, whole, None, node.value)
        for name in names:
            taking = tree.ForClause(span, node.names, tree.ListExpr(span, [whole]))
            parts = tree.ComprehensionExpr(span, tree.GeneratorExpr(span, name, [taking]))
            yield tree.LetStmt(name.span, name, None, tree.IndexExpr(span, parts, [tree.IntLiteral(span, 0)]))
    if isinstance(node, tree.FieldDecl):
        yield from inner_ranges(node).values()


def is_named(node: tree.LetStmt) -> bool:
    return not node.name.value[0].isdigit()


def inner_ranges(field: tree.FieldDecl) -> dict[tuple[int, ...], tree.LetStmt]:
    """Those in a tuple or in a list's item, by the indexes that lead from that to each."""
    found: dict[tuple[int, ...], tree.LetStmt] = {}

    def visit(written: tree.Annotation | None, path: tuple[int, ...]) -> None:
        if isinstance(written, tree.RangeExpr) and written is not field.type:
            name = tree.Name(written.span, f"{len(found) + 1}_{field.name.value}")
            found[path] = tree.LetStmt(written.span, name, None, written)
        for at, item in enumerate(written.items if isinstance(written, tree.TupleExpr) else ()):
            visit(item, (*path, at))

    visit(field.type.indexes[0] if isinstance(field.type, tree.IndexExpr) else field.type, ())
    return found
