"""Takes a source and leaves each of its tokens with a role, for colouring."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pygments import token as styles

from flatlang.editing.roles import Role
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


def lexical_tokens(text: str) -> Iterator[Colored]:
    """From the spelling alone. None holds a newline."""
    for start, style, piece in FlatLexer().get_tokens_unprocessed(text):
        for row in piece.split("\n") if style in ROLE_OF_STYLE else ():
            if row:
                yield Colored(start, start + len(row), ROLE_OF_STYLE[style])
            start += len(row) + 1
