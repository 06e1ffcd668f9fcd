"""Takes the file of `--vary NAME=@FILE` and leaves its values as texts, each with the number of its line."""

import csv
import io
import re
from pathlib import Path

from flatlang.language.given import separator_problem
from flatlang.syntax.sources import read_source

TABLE_EXTENSIONS = (".csv", ".tsv")
# Where a tab or a semicolon parts the cells, a comma may stand bare inside one.
DELIMITERS = "\t;,"
ENCLOSED = re.compile(r'"[^"]*"|[(\[{][^()\[\]{}\n]*[)\]}]')
HOW_TO_QUOTE = "put a value that has a comma or a semicolon in double quotes, or use a .txt file"

Rows = dict[int, dict[int, str]]  # the cells that are not blank, by line and column


def values_in(path: Path, name: str, holds_numbers: bool) -> list[tuple[int, str]]:
    """A table gives its only column, its only row, or the column under `name`. A ValueError says what is wrong."""
    text = read_source(path).text
    if path.suffix.lower() not in TABLE_EXTENSIONS:
        return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    rows = _rows(path, text)
    # A text of one letter, in the other case, may well be a value.
    spelling = str.casefold if holds_numbers or len(name) > 1 else str
    named = [(line, at) for line in rows for at, cell in rows[line].items() if spelling(cell) == spelling(name)]
    if len(rows) > 1:
        return _column(path, rows, name, named)
    if holds_numbers and (problem := separator_problem(text)):
        raise ValueError(f"in {path}, {problem}")
    if any(sum(map(cell.count, "([{")) > sum(map(cell.count, ")]}")) for row in rows.values() for cell in row.values()):
        raise ValueError(f"a cell of {path} ends inside a bracket; {HOW_TO_QUOTE}")
    return [(line, cell) for line in rows for at, cell in rows[line].items() if named[:1] != [(line, at)]]


def _rows(path: Path, text: str) -> Rows:
    bare, count = text, 1
    while count:
        bare, count = ENCLOSED.subn("", bare)
    delimiter = next((sign for line in bare.split("\n") for sign in DELIMITERS if sign in line), DELIMITERS[0])
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = {}
    try:
        for row in reader:
            cells = {at: cell.strip() for at, cell in enumerate(row) if cell.strip()}
            # Excel reads a first line of `sep=;` as the name of the delimiter.
            if cells and cells != {0: "sep="}:
                rows[reader.line_num] = cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} of {path} is not CSV ({error}); check its quotes") from None
    return rows


def _column(path: Path, rows: Rows, name: str, named: list[tuple[int, int]]) -> list[tuple[int, str]]:
    top, column = named[0] if named else (0, min(rows[min(rows)]))
    if named and top != min(rows) and len(rows[top]) == 1:
        raise ValueError(f"line {top} of {path} looks like a header; delete the lines above it")
    if sum(line == top for line, _ in named) > 1:
        raise ValueError(f"{path} has more than one column headed `{name}`")
    below = {line: cells for line, cells in rows.items() if line > top}
    for line, cells in below.items():
        if named and max(cells) > max(rows[top]):
            raise ValueError(f"line {line} of {path} has more cells than the header; {HOW_TO_QUOTE}")
        if not named and [*cells] != [column]:
            raise ValueError(f"line {line} of {path} has a second column, and none is headed `{name}`; {HOW_TO_QUOTE}")
    return [(line, cells[column]) for line, cells in below.items() if column in cells]
