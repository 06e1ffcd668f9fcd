"""How the host's own long loops hear Ctrl-C and the time limit, without knowing which world they work for."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

Items = TypeVar("Items", bound=Sequence[Any])

# Python does something simple to this many items in a few hundredths of a second.
BATCH = 1 << 15

POLLER: ContextVar[Callable[[], None]] = ContextVar("poller", default=lambda: None)


def poll() -> None:
    """Raises if the script that this thread runs has been stopped."""
    POLLER.get()()


def batches(items: Items, size: int = BATCH) -> Iterator[Items]:
    for start in range(0, len(items), size):
        poll()
        yield items[start : start + size]  # type: ignore[misc]


def text_pieces(text: str, cut_before: str) -> Iterator[str]:
    """Each but the first starts where this pattern matches."""
    start = 0
    while start < len(text):
        poll()
        cut = re.compile(cut_before).search(text, start + BATCH)
        yield text[start : (start := cut.start() if cut else len(text))]
