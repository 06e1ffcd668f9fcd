"""Takes a source and leaves each of its tokens with a role, for colouring."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from pygments import token as styles

from flatlang.base.diagnostics import Source
from flatlang.editing.parsing import KEPT_STATEMENTS, pieces
from flatlang.editing.roles import Role
from flatlang.runtime.recursion import deep_recursion
from flatlang.syntax.highlighting import FlatLexer

ROLE_OF_STYLE: dict[Any, Role] = {
    **dict.fromkeys([styles.Keyword, styles.Keyword.Constant], "keyword"),
    **dict.fromkeys([styles.Number.Integer, styles.Number.Float], "number"),
    styles.Comment.Single: "comment",
    styles.String: "text",
    styles.Operator: "operator",
    styles.Name: "variable",
    styles.Name.Function: "function",
    styles.Name.Class: "kind",
}


class Colored(NamedTuple):
    start: int
    end: int
    role: Role


def lexical_tokens(text: str) -> list[Colored]:
    """From the spelling alone. None holds a newline."""
    with deep_recursion():
        return [
            Colored(span.start + start, span.start + end, role)
            for span, _ in pieces(Source("", text))
            for start, end, role in _by_spelling(span.text)
        ]


@lru_cache(KEPT_STATEMENTS)
def _by_spelling(text: str) -> list[Colored]:
    return [
        Colored(start + row.start(), start + row.end(), ROLE_OF_STYLE[style])
        for start, style, piece in FlatLexer().get_tokens_unprocessed(text)
        if style in ROLE_OF_STYLE
        for row in re.finditer(".+", piece)
    ]
