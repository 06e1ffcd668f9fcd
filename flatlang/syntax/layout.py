"""Turns the lexer's newlines into blocks, and keeps reserved words from passing as names."""

from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

RESERVED = frozenset(
    "and or not in if elif else for while break continue pass def return match let repeat true false self world "  # noqa: SIM905
    "unbounded from until plan turn face move jump remove cancel spawn ask send run reset suppose print show "
    "expect report".split()
)


class LayoutError(Exception):
    """`problem` is "reserved", "dedent", "tabs" or "unclosed"."""

    def __init__(self, problem: str, start: int, end: int) -> None:
        super().__init__(problem)
        self.problem, self.start, self.end = problem, start, end


class Layout(PostLex):
    """Unlike Lark's Indenter, it keeps no state between parses and says where indentation goes wrong."""

    # With NAME always accepted, `toads` is never read as `to ads`.
    always_accept = ("_NL", "NAME")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        indents = [""]
        brackets: list[Token] = []
        previous = ""
        for token in stream:
            if token.type == "_NL":
                if not brackets:
                    yield token
                    yield from _blocks(token, indents)
                continue
            if token.type in ("LPAR", "LSQB", "LBRACE"):
                brackets.append(token)
            elif token.type in ("RPAR", "RSQB", "RBRACE") and brackets:
                brackets.pop()
            elif token.type == "NAME" and token in RESERVED and previous != "ON":
                raise LayoutError("reserved", token.start_pos or 0, token.end_pos or 0)
            previous = token.type
            yield token
        if brackets:
            raise LayoutError("unclosed", brackets[-1].start_pos or 0, brackets[-1].end_pos or 0)


def _blocks(newline: Token, indents: list[str]) -> Iterator[Token]:
    indent = newline.rpartition("\n")[2]
    end = newline.end_pos or 0
    if not (indent.startswith(indents[-1]) or indents[-1].startswith(indent)):
        raise LayoutError("tabs", end - len(indent), end)
    if len(indent) > len(indents[-1]):
        indents.append(indent)
        yield Token.new_borrow_pos("_INDENT", indent, newline)
    elif indent not in indents:
        raise LayoutError("dedent", end - len(indent), end)
    while indent != indents[-1]:
        indents.pop()
        yield Token.new_borrow_pos("_DEDENT", indent, newline)
