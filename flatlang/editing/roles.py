"""What a piece of a script can be, to an editor that colours it or puts a sign beside it."""

from typing import Literal

from flatlang.syntax import tree

Role = Literal[
    "keyword", "comment", "text", "number", "operator",
    "variable", "parameter", "field", "function", "method", "kind", "rule", "value", "type", "event", "file",
    "built-in",
]  # fmt: skip

ROLES: dict[type[tree.Node], Role] = {
    tree.AgentDecl: "kind",
    tree.RuleDecl: "rule",
    tree.FunctionDecl: "function",
    tree.Parameter: "parameter",
    **dict.fromkeys([tree.LetStmt, tree.ParamDecl], "variable"),
    **dict.fromkeys([tree.CellDecl, tree.VarDecl, tree.HiddenDecl], "field"),
}


def signature(node: tree.Node) -> str:
    """Of a function or a rule, as it is written after the name."""
    if not isinstance(node, tree.FunctionDecl | tree.RuleDecl):
        return ""
    result = f" -> {node.result.text}" if isinstance(node, tree.FunctionDecl) and node.result else ""
    return f"({', '.join(each.text for each in node.parameters)}){result}"
