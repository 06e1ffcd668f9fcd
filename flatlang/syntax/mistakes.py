"""Takes the parser's complaint and leaves a diagnostic in the author's words."""

import lark

from flatlang.diagnostics import Diagnostic, Source, Span, listing
from flatlang.syntax.layout import LayoutError

TOKEN_WORDS = {"COLON": ":", "RPAR": ")", "RSQB": "]", "RBRACE": "}", "EQUAL": "=", "LPAR": "("}
KEYWORDS = ("BY", "TO", "UNTIL", "IN", "AT", "ORDER", "ELSE")


def explain_layout(error: LayoutError, source: Source, offset: int) -> Diagnostic:
    span = Span(source, error.start + offset, error.end + offset)
    match error.problem:
        case "reserved":
            return Diagnostic(f"`{span.text}` is a reserved word and cannot stand here", span)
        case "unclosed":
            return Diagnostic(f"this `{span.text}` is never closed", span)
        case "tabs":
            return Diagnostic("this line mixes tabs and spaces with the lines above", span, help="indent with one")
    return Diagnostic("this indentation matches no block above", span, help="line it up with an earlier line")


def explain_unexpected(error: lark.UnexpectedInput, within: Span, offset: int) -> Diagnostic:
    start = min(max((error.pos_in_stream or 0) + offset, 0), within.end)
    if not isinstance(error, lark.UnexpectedToken):
        span = Span(within.source, start, start + 1)
        title = "this text is never closed" if span.text == '"' else f"`{span.text}` has no meaning here"
        return Diagnostic(title, span)
    token, accepts = error.token, error.accepts or set()
    span = Span(within.source, start, start + len(token))
    if "_INDENT" in accepts:
        return Diagnostic("expected an indented block", span)
    if token.type == "_INDENT":
        return Diagnostic(
            "this line is indented, but no block starts here", Span(within.source, *[token.end_pos + offset] * 2)
        )
    found = "the end of the line" if token.type in ("_NL", "$END") else f"`{token}`"
    wanted = [word for name, word in TOKEN_WORDS.items() if name in accepts]
    wanted += [name.lower() for name in KEYWORDS if name in accepts]
    return Diagnostic(f"did not expect {found}", span, help=f"expected {listing(wanted, 'or')}" if wanted else "")
