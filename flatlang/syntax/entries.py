"""Takes what is typed or piped at the prompt, and leaves entries: one top-level statement or `:` command each."""

from collections.abc import Iterable, Iterator

from flatlang.syntax.cutting import Entry, Line, cut, group, lines_of

INDENT = "    "
HEADER_WORDS = ("while", "for", "repeat", "ask", "suppose", "def", "match")


def entries(rows: Iterable[str]) -> Iterator[Entry]:
    """A one-line entry comes before the next row is read. A block must see the line that follows it."""
    cleaned = (row.removeprefix("\ufeff") if number == 0 else row for number, row in enumerate(rows))
    return group(lines_of(cleaned), _stands_alone)


def _stands_alone(line: Line) -> bool:
    words = [token.text for token in line.tokens]
    if words[0] == ":":
        return True
    # A header that lacks its colon still keeps its block, so that the block does not run by itself.
    lacks_colon = words[0] in HEADER_WORDS and ":" not in words
    return not (line.continues_statement or words[0] == "if" or words[-1] == ":" or lacks_colon)


def is_complete(text: str) -> bool:
    """Whether Enter at the end of this typed text runs it, rather than opening another line."""
    found = list(cut(text))
    if not found or found[-1].text.startswith(":"):
        return True
    lines = found[-1].lines
    if lines[-1].is_open:
        return False
    return not text.rpartition("\n")[2].strip() or (len(lines) == 1 and _stands_alone(lines[0]))


def next_indent(text: str) -> str:
    """The white space that opens the line after this typed text."""
    *_, line = lines_of(text.split("\n"))
    row = line.rows[-1]
    indent = row.removesuffix(row.lstrip(" \t"))
    deeper = "\t" if "\t" in indent else INDENT
    if line.is_open:
        return indent + deeper if len(line.rows) == 1 else indent
    return line.indent + deeper if line.tokens and line.tokens[-1].text == ":" else line.indent
