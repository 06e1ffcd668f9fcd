"""The counters that keep endless code stoppable, and large collections within the limits."""

from __future__ import annotations

from flatlang.base.limits import CALL_DEPTH, COLLECTION_LENGTH
from flatlang.base.subset import Fault
from flatlang.kernel.shared import *

# Asking the host about memory costs more than making a shorter list.
LONG_COLLECTION = 1_000_000
SHORT_COLLECTION = 1000
# What CPython needs for an item that exists already, for a new number and for a new point.
SHARED_BYTES, NUMBER_BYTES, POINT_BYTES = 8, 40, 128


def poll() -> None:
    """Every loop calls this. Signal handlers do not run inside machine code, so the host is asked now and then."""
    registers[FUEL] -= 1
    if registers[FUEL] < 0:
        poll_host()


def poll_turns(turns: int) -> None:
    """Machine code calls this in place of a `for`'s polls, once for several turns."""
    registers[FUEL] -= turns
    if registers[FUEL] < 0:
        poll_host()


def charge(items: int) -> None:
    """Work on this many items counts as a stretch of loop, so that many large jobs do not pass unseen."""
    registers[FUEL] -= (items >> 3) + 1
    registers[BULK_FUEL] += (items >> 3) + 1
    if registers[FUEL] < 0:
        poll_host()


def descend() -> None:
    registers[DEPTH] += 1
    if registers[DEPTH] > CALL_DEPTH:
        raise Fault(
            "calls and moves are nested deeper than the limit of {:,}\nsee that they come to an end", CALL_DEPTH
        )
    poll()


def ascend() -> None:
    registers[DEPTH] -= 1


def check_length(length: int, item_bytes: int) -> None:
    """Before a collection is made."""
    if length > SHORT_COLLECTION:
        charge(min(length, COLLECTION_LENGTH))
    if length > LONG_COLLECTION:
        if length > COLLECTION_LENGTH:
            raise Fault(
                "this would hold more than the limit of {:,} items\nwalk a range with `for`, which makes no list",
                COLLECTION_LENGTH,
            )
        reserve(length * item_bytes)
