"""Sorting, of lists and buffers alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flatlang.kernel.polling import poll
from flatlang.kernel.shared import *


def sort_stretch(items: Any, start: int, count: int, before: Callable[[Any, Any], bool]) -> None:
    """A heap sort: it needs no room of its own, so it serves lists and buffers alike."""
    for parent in range(count // 2 - 1, -1, -1):
        sift(items, start, parent, count, before)
        poll()
    for end in range(count - 1, 0, -1):
        largest = items[start]
        items[start] = items[start + end]
        items[start + end] = largest
        sift(items, start, 0, end, before)
        poll()


def sift(items: Any, start: int, parent: int, count: int, before: Callable[[Any, Any], bool]) -> None:
    item = items[start + parent]
    while (child := 2 * parent + 1) < count:
        if child + 1 < count and before(items[start + child], items[start + child + 1]):
            child += 1
        if not before(item, items[start + child]):
            break
        items[start + parent] = items[start + child]
        parent = child
    items[start + parent] = item


def is_less(a: Any, b: Any) -> bool:
    return bool(a < b)
