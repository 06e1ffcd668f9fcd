"""Raises Python's recursion limit while any script is being read or run, in whatever thread."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from flatlang.base import limits

# A level of a script's recursion is several Python frames. They take no room on the machine's stack.
PYTHON_FRAMES = 20 * limits.CALL_DEPTH

_lock = Lock()
# The limit that each user found. It is the whole process's, so only the last to leave puts back the first.
_found: list[int] = []


def raise_recursion_limit() -> None:
    with _lock:
        _found.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_found[-1], PYTHON_FRAMES))


def restore_recursion_limit() -> None:
    with _lock:
        sys.setrecursionlimit(_found.pop())


@contextmanager
def deep_recursion() -> Iterator[None]:
    raise_recursion_limit()
    try:
        yield
    finally:
        restore_recursion_limit()
