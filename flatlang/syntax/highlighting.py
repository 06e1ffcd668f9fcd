"""Takes a script, right or wrong, and leaves Pygments' tokens for it."""

from collections.abc import Iterator
from typing import Any

from pygments import token as styles
from pygments.lexer import Lexer

from flatlang.syntax.tokens import RESERVED, TEXT_PART, Token, declares, keywords, scan

KEYWORDS = keywords()
NOTHING = Token("_NL", "", 0, 0)
STYLES = {
    "INT": styles.Number.Integer,
    "REAL": styles.Number.Float,
    "SIGN": styles.Operator,
    "COMMENT": styles.Comment.Single,
    "STRAY": styles.Error,
} | dict.fromkeys(("TEXT", "GLYPHS", "RAW_TEXT", "OPEN_TEXT", "OPEN_RAW_TEXT"), styles.String)
DECLARED = {"def": styles.Name.Function, "agent": styles.Name.Class, "rule": styles.Name.Class}


class FlatLexer(Lexer):
    name = "flatlang"
    aliases = ["flatlang", "flat"]
    filenames = ["*.flat"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        return self._code(text, 0, len(text))

    def _code(self, text: str, end: int, stop: int) -> Iterator[tuple[int, Any, str]]:
        tokens = [NOTHING, *scan(text, end, stop), NOTHING]
        style = styles.Whitespace
        for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if token.start > end:
                yield end, styles.Whitespace, text[end : token.start]
            end = token.end
            if token.kind == "_NL":
                # A newline's token holds the comment lines that follow it.
                start = token.start
                for row in token.text.splitlines(keepends=True):
                    style = styles.Comment.Single if row.strip() else styles.Whitespace
                    yield start, style, row
                    start += len(row)
                continue
            style = _word_style(previous, style, token, following) if token.kind == "NAME" else STYLES[token.kind]
            start = token.start
            for part in TEXT_PART.finditer(text, start + 1, end - 1) if token.kind == "TEXT" else ():
                if part[0][0] == "{" and len(part[0]) > 2:
                    yield start, style, text[start : part.start() + 1]
                    yield from self._code(text, part.start() + 1, start := part.end() - 1)
            yield start, style, text[start:end]
        if end < stop:
            yield end, styles.Whitespace, text[end:stop]


def _word_style(previous: Token, previous_style: Any, word: Token, following: Token) -> Any:
    if word.text in ("true", "false"):
        return styles.Keyword.Constant
    if word.text in RESERVED:
        return styles.Keyword
    if previous_style is styles.Keyword and previous.text in DECLARED:
        return DECLARED[previous.text]
    if word.text not in KEYWORDS:
        return styles.Name
    # No name stands straight after a value, so there a word such as `at` or `by` is a keyword.
    after_value = (
        previous_style in styles.Name or previous_style in styles.Literal or previous.text in (")", "]", "self")
    )
    opens_line = previous.kind == "_NL" or previous.text in (":", ";", "on")
    joins = after_value or previous.text in ("unbounded", "seen")
    return styles.Keyword if joins or (opens_line and declares(word, following)) else styles.Name
