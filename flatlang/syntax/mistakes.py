"""Takes the place where the parser failed, and leaves a diagnostic in the author's words."""

import re
import unicodedata

from flatlang.base.diagnostics import Diagnostic, Source, Span, did_you_mean, listing, printable
from flatlang.syntax.cutting import Line, lines_of
from flatlang.syntax.habits import BLOCK_HABITS, HABITS, RESERVED_NAME, Habit
from flatlang.syntax.layout import Mismatch
from flatlang.syntax.tokens import BRACKETS, RESERVED, Token, keywords

# Habits are looked for only in lines that a person could have typed, which bounds the work of their patterns.
LONGEST_TYPED_LINE = 400
QUOTED_LENGTH = 30
CURLY_QUOTES = "“”„‟‘’«»"
LOOKALIKES = {"−": "-", "–": "-", "—": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "…": ".."}
HEADERS = ("if", "elif", "else", "while", "for", "repeat", "ask", "suppose", "match", "def", "on")
JOINERS = (":", ",", ")", "]", "}", "by", "to", "until", "in", "at", "order", "else", "=", "(")


def explain(mismatch: Mismatch, within: Span) -> Diagnostic:
    token, source = mismatch.token, within.source
    lines = [line for line in lines_of(within.text.split("\n"), within.start) if line.tokens]
    lines = [line for line in lines if line.start <= token.start]
    if not lines:
        return Diagnostic("expected a value here", within, help="write a number, a text or a name")
    if diagnostic := _bad_character(token, source) or _bad_indentation(mismatch, lines, source):
        return diagnostic
    # To the parser, a bracket left open takes in the lines below it.
    line = next((line for line in lines if line.open_brackets), lines[-1])
    if line.open_brackets and (token.kind == "_NL" or "\n" in source.text[line.open_brackets[-1].start : token.start]):
        bracket = line.open_brackets[-1]
        hint = f"add a `{BRACKETS[bracket.text]}` where it ends"
        unclosed = Diagnostic(f"this `{bracket.text}` is never closed", _span(source, bracket), help=hint)
        return _habit(BLOCK_HABITS, line, bracket.start, source) or unclosed
    if line.tokens[0].end - line.tokens[0].start > LONGEST_TYPED_LINE:
        return _unexpected(mismatch, line, source)
    return (
        _habit(BLOCK_HABITS + HABITS, line, token.start, source)
        or _misused_word(mismatch, line, source)
        or _unexpected(mismatch, line, source)
    )


def _span(source: Source, token: Token) -> Span:
    return Span(source, token.start, token.end)


def _bad_character(token: Token, source: Source) -> Diagnostic | None:
    span = _span(source, token)
    if token.kind in ("OPEN_TEXT", "OPEN_RAW_TEXT"):
        raw = token.kind == "OPEN_RAW_TEXT"
        hint = 'end it with `"""`' if raw else 'end it with `"` on this line; a text of several lines goes in `"""`'
        notes = ['`\\"` is a quote inside the text; a backslash is `\\\\`'] if not raw and '\\"' in token.text else []
        return Diagnostic("this text is never closed", span, notes=notes, help=hint)
    character = token.text
    if token.kind != "STRAY" or (character.isascii() and character.isprintable()):
        return None
    if character == "\0":
        return Diagnostic(
            "this file holds zero bytes, as UTF-16 text does", span, help="save it with the encoding UTF-8"
        )
    if character in CURLY_QUOTES:
        return Diagnostic(f"`{character}` is a curly quote", span, help='write a straight `"` at both ends of the text')
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    if character.isspace():
        return Diagnostic(f"this is not an ordinary space ({name})", span, help="type a space in its place")
    if not character.isprintable():
        return Diagnostic(f"there is an invisible character here ({name})", span, help="delete it")
    plain = LOOKALIKES.get(character, unicodedata.normalize("NFKC", character))
    hint = f"write `{plain}`" if plain.isascii() else "delete it, or put it in a text"
    return Diagnostic(f"`{character}` ({name}) has no meaning here", span, help=hint)


def _bad_indentation(mismatch: Mismatch, lines: list[Line], source: Source) -> Diagnostic | None:
    token = mismatch.token
    span = _span(source, token)
    if token.kind == "MIXED_INDENT":
        hint = "indent the whole block with spaces, or all of it with tabs"
        return Diagnostic("this line mixes tabs and spaces with the lines above", span, help=hint)
    if token.kind == "UNEVEN_INDENT":
        return Diagnostic("this indentation matches no block above", span, help="line it up with an earlier line")
    if "_INDENT" in mismatch.wanted:
        header = next(line for line in reversed(lines) if line.tokens[-1].text == ":")
        hint = "indent the lines that belong to it, or write `pass` after the `:`"
        return Diagnostic("expected an indented block after this `:`", _span(source, header.tokens[-1]), help=hint)
    if token.kind != "_INDENT":
        return None
    above = lines[-2].tokens if len(lines) > 1 else []
    if above and above[0].text in ("world", "agent", "rule") and all(word.text != ":" for word in above):
        return _missing_colon(above[0].text, Span(source, above[-1].end, above[-1].end))
    hint = "remove the indentation; a block starts only under a line that ends in `:`"
    return Diagnostic("this line is indented, but no block starts here", span, help=hint)


def _missing_colon(header: str, span: Span) -> Diagnostic:
    return Diagnostic(f"this `{header}` line lacks its `:`", span, help="add `:` here, to open its block")


def _habit(habits: list[Habit], line: Line, position: int, source: Source) -> Diagnostic | None:
    """The first habit that shows in the part of the line where the parser failed."""
    start, end = line.tokens[0].start, line.tokens[-1].end
    if end - start > LONGEST_TYPED_LINE:
        return None
    code = ""
    for token in line.tokens:
        quoted = token.kind in ("TEXT", "GLYPHS", "RAW_TEXT")
        code = code.ljust(token.start - start) + (
            '"'.ljust(token.end - token.start - 1, "_") + '"' if quoted else token.text
        )
    for pattern, title, hint in habits:
        for found in re.finditer(pattern, code):
            if found.start() <= position - start <= found.end():
                parts = {
                    name: printable(source.text[start + found.start(name) : start + found.end(name)])
                    for name in found.groupdict()
                }
                span = Span(source, start + found.start("at"), start + found.end("at"))
                return Diagnostic(title.format(**parts), span, help=hint.format(**parts))
    return None


def _misused_word(mismatch: Mismatch, line: Line, source: Source) -> Diagnostic | None:
    token, wanted, first = mismatch.token, mismatch.wanted, line.tokens[0]
    before = next((word for word in reversed(line.tokens) if word.end <= token.start), first)
    after = next((word.text for word in line.tokens if word.start > token.start), "")
    reserved = None
    if before.text in RESERVED and before != token and re.fullmatch(r"[-+*/]?=|\.", token.text) and before == first:
        reserved = before
    elif token.text in RESERVED and "NAME" in wanted and (token != first or after == "="):
        reserved = token if "INT" not in wanted or after in ("", "=", ".", ",", ")") else None
    if reserved:
        title, hint = (words.format(at=reserved.text) for words in RESERVED_NAME)
        return Diagnostic(title, _span(source, reserved), help=hint)
    if token == first and "cell" in wanted:
        title = "a `world`, `agent` or `rule` block holds only declarations"
        hint = did_you_mean(token.text[:QUOTED_LENGTH], wanted & keywords())
        hint = hint or "put this in a handler such as `on step:`, or unindent it to run it now"
        if after in ("=", ":"):
            title, hint = "a field is declared with `var` or `cell`", f"write `var {token.text}` here"
        return Diagnostic(title, _span(source, token), help=hint)
    if token == first and token.text in ("else", "elif"):
        hint = "put it straight after the block of an `if` that opens its line, at the same indentation"
        return Diagnostic(f"this `{token.text}` belongs to no `if`", _span(source, token), help=hint)
    if before == first != token and first.kind == "NAME" and first.text not in keywords() and token.kind != "STRAY":
        hint = did_you_mean(first.text, sorted(keywords()))
        if ":" in wanted and token.kind != "SIGN":
            return Diagnostic("this arm lacks its `:`", Span(source, first.end, first.end), help="add `:` here")
        if hint or token.kind not in ("SIGN", "_NL"):
            hint = hint or f"a function takes its arguments in brackets, as in `{first.text}(...)`"
            return Diagnostic(f"`{first.text}` is not a statement", _span(source, first), help=hint)
    return None


def _unexpected(mismatch: Mismatch, line: Line, source: Source) -> Diagnostic:
    token, wanted = mismatch.token, mismatch.wanted
    span = _span(source, token)
    earlier = [word.text for word in line.tokens if word.end <= token.start]
    ending = "`}`" if source.text[token.start :].lstrip(" ").startswith("}") else "the end of the line"
    found = ending if token.kind == "_NL" else f"`{printable(token.text[:QUOTED_LENGTH])}`"
    closers = sorted(wanted & {")", "]", "}"})
    header = next((word for word in earlier if word in HEADERS), None)
    if token.kind == "STRAY":
        return Diagnostic(f"{found} has no meaning here", span, help="delete it, or put it in a text")
    if token.kind == "_NL" and ":" in wanted and header:
        return _missing_colon(header, span)
    if token.text == "=" and "==" in wanted:
        hint = "write `==` to compare; `=` sets one variable or field, in a statement of its own"
        return Diagnostic("`=` cannot stand inside an expression", span, help=hint)
    if token.text in (")", "]", "}") and closers:
        return Diagnostic(f"{found} does not match the open bracket", span, help=f"close it with `{closers[0]}`")
    if "INT" in wanted and "_NL" not in wanted and earlier:
        title = f"expected a value after `{earlier[-1][:QUOTED_LENGTH]}`, but found {found}"
        return Diagnostic(title, span, help="write a number, a text or a name there; to go on over lines, use brackets")
    if token.text in (")", "]", "}") and "_NL" in wanted:
        return Diagnostic(f"this {found} closes nothing", span, help="delete it, or add the bracket that opens it")
    if "NAME" in wanted and "INT" not in wanted:
        hint = "a name starts with a letter, and holds letters, digits and `_`"
        return Diagnostic(f"expected a name, but found {found}", span, help=hint)
    if "," in wanted and token.kind != "SIGN" and token.kind != "_NL" and token.text not in RESERVED:
        hint = did_you_mean(token.text[:QUOTED_LENGTH], wanted & keywords()) or "put a `,` or an operator before it"
        return Diagnostic(f"nothing joins {found} to what stands before it", span, help=hint)
    # `in` and `at` can follow almost any value, so they are named only where no operator can.
    choices = [word for word in JOINERS if word in wanted and not ("+" in wanted and word in ("in", "at", "("))]
    if "_NL" in wanted:
        hint = "end the statement before it; a new one goes on its own line, or after `;`"
    else:
        hint = f"expected {listing(choices, 'or')}" if choices else "finish what stands before it"
    close = did_you_mean(token.text[:QUOTED_LENGTH], wanted & keywords()) if token.kind == "NAME" else ""
    return Diagnostic(f"did not expect {found} here", span, help=close or hint)
