"""Reports as JSON and as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Mapping

# A spreadsheet works out a cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@")


def json_line(values: Mapping[str, object]) -> str:
    return json.dumps(_with_text_keys(values), ensure_ascii=False)


def _with_text_keys(value: object) -> object:
    if isinstance(value, Mapping):
        return {_written(key) if isinstance(key, tuple) else key: _with_text_keys(item) for key, item in value.items()}
    return [*map(_with_text_keys, value)] if isinstance(value, list | tuple) else value


def _written(value: object) -> str:
    """A point or a tuple is written as in a script, and all else as JSON."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_written, value))})"
    return json.dumps(_with_text_keys(value), ensure_ascii=False)


def csv_line(values: Iterable[object]) -> str:
    """With its newline. None is an empty cell."""
    # The writer quotes only those line breaks that its own line ending has.
    csv.writer(line := io.StringIO(), lineterminator="\r\n").writerow(map(csv_cell, values))
    return line.getvalue().removesuffix("\r\n") + "\n"


def csv_cell(value: object) -> str:
    """A text that a spreadsheet would take for a formula gets a `'` in front. A point is `(3, 4)`, a list JSON."""
    if isinstance(value, str):
        return "'" + value if value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r")) else value
    if isinstance(value, bool | tuple | list | Mapping):
        return _written(value)
    return "" if value is None else str(value)
