"""Comparing, searching and sorting on CPython, in pieces with polls between them.

A list that holds one long list many times is small, yet Python's own `==` could take days over it, and hears nothing.
Machine code has its own form of each public function here, in native/support.py.
"""

from bisect import bisect_right
from functools import cmp_to_key
from itertools import chain
from operator import itemgetter
from typing import Any

from flatlang.base.polling import batches, poll

# Python compares this many numbers or characters in about a hundredth of a second.
AT_ONCE = 1 << 21
ROWS_AT_ONCE, FEW_ROWS = 256, 32
# How many items are sorted at once, and how large they may be on average.
RUN, SMALL_ITEM = 1 << 17, 50
SAMPLE_STRIDE = 256
SIZED, SIMPLE = (list, dict, str, tuple), {int, float, bool}


def _is_within(level: list[Any], size: int) -> bool:
    """Whether they hold no more items and characters than this, at all depths together."""
    while level and isinstance(level[0], SIZED):
        if isinstance(level[0], tuple):
            places = [at for at, part in enumerate(level[0]) if isinstance(part, SIZED)]
            return len(level) <= size and all(_is_within([*map(itemgetter(at), level)], size) for at in places)
        if (size := size - sum(map(len, level))) < 0:
            return False
        if isinstance(level[0], str):
            break
        rows = [*map(dict.values, level)] if isinstance(level[0], dict) else level
        if not isinstance(next(chain.from_iterable(rows), None), SIZED):
            break
        level = [*chain.from_iterable(rows)]
    return True


def _deciding_parts(first: Any, second: Any) -> tuple[Any, Any]:
    """Two values that compare as these do, and quickly."""
    if not isinstance(first, list | dict | tuple):
        return first, second
    if isinstance(first, tuple):
        return next(((a, b) for a, b in map(_deciding_parts, first, second) if a != b), (0, 0))
    if isinstance(first, dict):
        if first.keys() != second.keys():
            return 0, 1
        first, second = [*first.values()], [*map(second.get, first)]
    step = ROWS_AT_ONCE if first and isinstance(first[0], SIZED) else AT_ONCE
    if len(first) <= step and _is_within(first, AT_ONCE):
        return first, second
    for rows, others in zip(batches(first, step), batches(second, step), strict=False):
        is_small = _is_within(rows, AT_ONCE)
        for a, b in [(rows, others)] if is_small else map(_deciding_parts, rows, others):
            poll()
            if a != b:
                return a, b
    return len(first), len(second)


def nested_equal(first: Any, second: Any) -> bool:
    if (length := len(first)) != len(second):
        return False
    if 0 < length < FEW_ROWS and type(first) is list and (row := first[0]):  # noqa: SIM102
        if type(row) is str or (type(row) is list and type(row[0]) in SIMPLE):
            return first == second  # type: ignore[no-any-return]
    a, b = _deciding_parts(first, second)
    return bool(a == b)


def nested_order(first: Any, second: Any) -> int:
    """Negative, zero or positive."""
    a, b = _deciding_parts(first, second)
    return 0 if a == b else -1 if a < b else 1


def nested_in(wanted: Any, items: list[Any]) -> bool:
    is_flat = type(wanted) is str or (type(wanted) is list and wanted and type(wanted[0]) in SIMPLE)
    if is_flat and len(wanted) * len(items) < AT_ONCE:
        return wanted in items
    return first_index(items, wanted) >= 0


def first_index(items: list[Any], wanted: Any) -> int:
    """Or -1."""
    if len(items) < AT_ONCE and _is_within([wanted], AT_ONCE // (len(items) + 1)):
        return items.index(wanted) if wanted in items else -1
    step = AT_ONCE // SMALL_ITEM if _is_within([wanted], SMALL_ITEM) else 1
    for number, batch in enumerate(batches(items, step)):
        if wanted in batch if step > 1 else nested_equal(batch[0], wanted):
            return number * step + batch.index(wanted) if step > 1 else number
    return -1


def _holds_lists(value: object) -> bool:
    return type(value) is list or (type(value) is tuple and any(map(_holds_lists, value)))


def stable_sort(items: list[Any]) -> list[Any]:
    """A long list is sorted in runs, which are then merged between pivots drawn evenly from them all."""
    if len(items) < FEW_ROWS and not (items and _holds_lists(items[0])):
        return sorted(items)
    if not all(_is_within(batch, AT_ONCE + SMALL_ITEM * len(batch)) for batch in batches(items, RUN)):
        return sorted(items, key=cmp_to_key(_polled_order))
    if len(items) <= RUN:
        return sorted(items)
    runs = [*map(sorted, batches(items, RUN))]
    samples = stable_sort([*chain.from_iterable(run[::SAMPLE_STRIDE] for run in runs)])
    merged, starts = [], [0] * len(runs)
    for pivot in [*samples[:: RUN // SAMPLE_STRIDE], max(run[-1] for run in runs)]:
        poll()
        ends = [bisect_right(run, pivot) for run in runs]
        merged += sorted(chain.from_iterable(run[a:b] for run, a, b in zip(runs, starts, ends, strict=True)))
        starts = ends
    return merged


def _polled_order(first: Any, second: Any) -> int:
    poll()
    return nested_order(first, second)
