"""The way down a tree to a node: a top-level statement first, and the node last."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from flatlang.syntax import tree

TreePath = tuple[tree.Node, ...]


def path_to(nodes: Sequence[tree.Node], at: int) -> TreePath:
    """To the smallest node that holds this character."""
    path: TreePath = ()
    while (index := bisect_right(nodes, at, key=attrgetter("span.start"))) and at < (node := nodes[index - 1]).span.end:
        path, nodes = (*path, node), node.children()
    return path


def paths_to_names(nodes: Iterable[tree.Node]) -> Iterator[TreePath]:
    waiting: list[TreePath] = [(node,) for node in reversed([*nodes])]
    while waiting:
        path = waiting.pop()
        if not isinstance(node := path[-1], tree.Name):
            waiting += [(*path, child) for child in reversed(node.children())]
        elif node.value:
            yield path


def is_in_type(path: TreePath) -> bool:
    return any(
        inner is getattr(outer, "type", None) or inner is getattr(outer, "result", None)
        for outer, inner in zip(path, path[1:], strict=False)
    )


def binder(path: TreePath) -> tree.Node | None:
    """What declares the name at the end of the path, if it is declared there."""
    depth = len(path) - 1
    if isinstance(path[-2], tree.Declaration | tree.FieldDecl | tree.Parameter) and path[-2].name is path[-1]:
        return path[-2]
    while isinstance(path[depth - 1], tree.TupleExpr | tree.GroupExpr):
        depth -= 1
    outer = path[depth - 1]
    return outer if path[depth] is getattr(outer, "names", getattr(outer, "parameters", None)) else None
