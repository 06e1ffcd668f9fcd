"""What Python asks of a live script when there is nothing to compile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class HostEntry:
    """An entry that needs no new code. It does the same whenever it starts from the same state."""

    title: str
    act: Callable[[], Any]
    only_reads: bool = False
    changes_world: bool = True
    edits_lists: bool = False
    has_idle_conditions: bool = True
    size: int = 0  # the bytes that it holds
