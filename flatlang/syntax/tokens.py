"""Takes any text and leaves its tokens, spelled as the grammar spells them. Nothing here fails.

The parser, the cutting of entries and the highlighter all read text through `scan`.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import NamedTuple

RESERVED = frozenset(
    "and or not in if elif else for while break continue pass def return match let repeat true false self world "  # noqa: SIM905
    "unbounded from until plan turn face move jump remove cancel spawn ask send run reset suppose print show "
    "expect report".split()
)
FIELD_WORDS = ("cell", "var", "hidden")
BRACKETS = {"(": ")", "[": "]", "{": "}"}
TEXT_PART = re.compile(r'\{\{|\}\}|\\.|\{(?>[^{}"\\]+|"(?>[^"\\]|\\.)*+")*+\}|[{}]|[^{}\\]+')


class Token(NamedTuple):
    """`kind` is a terminal of the grammar, or SIGN, COMMENT, STRAY, OPEN_TEXT or OPEN_RAW_TEXT."""

    kind: str
    text: str
    start: int
    end: int


@cache
def grammar() -> str:
    return resources.files("flatlang.grammar").joinpath("flatlang.lark").read_text(encoding="utf-8")


def _literals() -> set[str]:
    return set(re.findall(r'"([^"\s]+)"', grammar().partition("// ---- Tokens")[0]))


def keywords() -> frozenset[str]:
    """Every word of the grammar, reserved or not."""
    return frozenset(filter(str.isalpha, _literals()))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """That of any token, and that of glyphs."""
    spelled = dict(re.findall(r"(?m)^([A-Z_]+)[.0-9]*: /(.*)/$", grammar()))
    signs = sorted(_literals() - keywords(), key=lambda sign: (-len(sign), sign))
    spelled |= {
        "SIGN": "|".join(map(re.escape, signs)),
        "COMMENT": "#.*",
        # A text left open takes all that it could have held, or each later quote would search again.
        "OPEN_RAW_TEXT": '"""(?s:.*)',
        "OPEN_TEXT": '".*',
        "STRAY": ".",
    }
    kinds = "NAME SIGN _NL REAL INT COMMENT RAW_TEXT OPEN_RAW_TEXT TEXT OPEN_TEXT STRAY".split()  # noqa: SIM905
    any_token = "|".join(f"(?P<{kind}>{spelled[kind]})" for kind in kinds)
    return re.compile(rf"[\t ]*+(?:{any_token})"), re.compile(rf"[\t ]*+(?P<GLYPHS>{spelled['GLYPHS']})")


def scan(text: str, start: int, end: int) -> Iterator[Token]:
    """The tokens from `start` up to `end`. Only spaces and tabs lie between them."""
    any_token, glyphs = _patterns()
    raw = in_field = in_glyph_handler = False
    previous = ""
    while found := (raw and glyphs.match(text, start, end)) or any_token.match(text, start, end):
        kind = found.lastgroup or ""
        word, start = found[kind], found.end()
        yield Token(kind, word, found.start(kind), start)
        in_field = kind != "_NL" and (in_field or word in FIELD_WORDS)
        in_glyph_handler = (previous, word) == ("on", "glyph") or (in_glyph_handler and word != ":")
        # No operator stands before glyphs, as one must before a text. Only `on "F"` is different.
        after_name = kind == "NAME" and word not in RESERVED and (word != "on" or in_field)
        raw = after_name or in_glyph_handler or kind == "GLYPHS" or word == ")"
        previous = word


def declares(word: Token, following: Token) -> bool:
    """Where a word could be either, whether it opens a declaration (`agent Ant`) or is a name (`agent = 3`)."""
    quoted = following.kind in ("TEXT", "GLYPHS")
    named = following.kind == "NAME" and following.text not in RESERVED
    if word.text == "on":
        return quoted or named or following.text in ("move", "spawn")
    if word.text == "glyph":
        return quoted
    return named and word.text in ("use", "param", "agent", "rule", "order", *FIELD_WORDS)
