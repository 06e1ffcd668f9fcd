"""Takes a line of a table, as a spreadsheet saves it or a person types it, and leaves its items."""

import re

from flatlang.base.subset import Fault

QUOTED = r'"((?:[^"]|"")*+)"'
ANY_SEPARATOR = r"\s*+[,;][ \t]*| *+\t *| +"
DECIMAL_COMMAS = re.compile(r"(?:\s*+(?:[+-]?[0-9]++(?:,[0-9]++)?)?\s*+(?:;|\Z))++")


def items_of_line(line: str) -> list[str]:
    """The `csv` module knows neither runs of spaces nor several separators."""
    bare = re.sub(QUOTED, "", line)
    marks = [mark for mark in ",;\t" if mark in bare]
    # Where the decimal mark is a comma, `1,5;2` is two numbers, and must never pass for three.
    if marks in ([",", ";"], [",", "\t"]) and DECIMAL_COMMAS.fullmatch(bare.replace("\t", ";")):
        marks.remove(",")
    separator = f" *+{marks[0]} *" if len(marks) == 1 else ANY_SEPARATOR
    line = line.strip(" " if marks == ["\t"] else None)
    if '"' not in line:
        return re.split(separator, line)
    items: list[str] = []
    for found in re.finditer(rf'(?:{QUOTED}|((?!").*?)|(".*))(?:({separator})|\Z)', line):
        if found[3]:
            raise Fault('the item {!r} has a stray quote\nclose it on its line, and write `""` inside it', found[3])
        items.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        if found[4] is None:
            break
    return items


def trimmed(rows: list[list[str]]) -> list[list[str]]:
    """Without the empty rows and columns that a spreadsheet leaves at the end."""
    while rows and not any(rows[-1]):
        rows.pop()
    width = max((next((at + 1 for at in reversed(range(len(row))) if row[at]), 0) for row in rows), default=0)
    return [row[:width] for row in rows]
