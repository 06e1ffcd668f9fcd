"""The kernel's files share one namespace, so a name that two of them define would silently replace the other."""

import ast
from collections import Counter

from flatlang.engine.namespace import kernel_files


def defined_in(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
            yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


def test_each_name_is_defined_once():
    counts = Counter(name for path in kernel_files() for name in defined_in(path))
    assert [name for name, count in counts.items() if count > 1] == []
