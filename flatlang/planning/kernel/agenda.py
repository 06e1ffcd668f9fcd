"""The states that wait to be opened, least priority first. A priority is two numbers.

Most searches have few distinct priorities, so the heap holds chains of *bundles*, each a few states of one priority.
"""

from __future__ import annotations

from flatlang.base.subset import unsigned_shift, wrapping_add, wrapping_multiply
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.trials import SEARCH_WORDS

Priority = tuple[int, int]
Agenda = list[tuple[int, int, int]]  # a heap of priorities, each with a number

# ---- Places in `trial`
BUNDLES_END, FREE_BUNDLE = SEARCH_WORDS + 3, SEARCH_WORDS + 4

# ---- A bundle, which goes by where it starts. Bundle 0 is none.
NEXT_BUNDLE, BUNDLE_ROOM, BUNDLE_MAJOR, BUNDLE_MINOR, BUNDLED, BUNDLE_WORDS = 0, 1, 2, 3, 4, 16
TAKEN = -1  # in place of its room
OPEN_BUNDLE_BITS = 12


def schedule(agenda: Agenda, priority: Priority, number: int) -> None:
    entry, at = (priority[0], priority[1], number), len(agenda)
    agenda.append(entry)
    while at > 0 and entry < agenda[(at - 1) >> 1]:
        agenda[at] = agenda[(at - 1) >> 1]
        at = (at - 1) >> 1
    agenda[at] = entry


def take_cheapest(agenda: Agenda) -> tuple[Priority, int]:
    major, minor, number = agenda[0]
    last, at = agenda.pop(), 0
    while (child := 2 * at + 1) < len(agenda):
        if child + 1 < len(agenda) and agenda[child + 1] < agenda[child]:
            child += 1
        if last < agenda[child]:
            break
        agenda[at] = agenda[child]
        at = child
    if len(agenda) > 0:
        agenda[at] = last
    return ((major, minor), number)


def new_bundle(priority: Priority) -> int:
    bundle = trial[FREE_BUNDLE]
    if bundle != 0:
        trial[FREE_BUNDLE] = bundles[bundle + NEXT_BUNDLE]
    else:
        bundle = trial[BUNDLES_END] + BUNDLE_WORDS
        trial[BUNDLES_END] = bundle
        if len(bundles) < bundle + BUNDLE_WORDS:
            enlarge("bundles", bundle + BUNDLE_WORDS)
    bundles[bundle + NEXT_BUNDLE] = 0
    bundles[bundle + BUNDLE_ROOM] = BUNDLE_WORDS - BUNDLED
    bundles[bundle + BUNDLE_MAJOR] = priority[0]
    bundles[bundle + BUNDLE_MINOR] = priority[1]
    return bundle


def add_state(agenda: Agenda, priority: Priority, state: int) -> None:
    """Equals keep their order, as long as no other priority is added between them."""
    mixed = wrapping_multiply(
        wrapping_add(priority[0], unsigned_shift(wrapping_multiply(priority[1], GOLDEN), 32)), GOLDEN
    )
    slot = unsigned_shift(mixed, 64 - OPEN_BUNDLE_BITS)
    bundle = open_bundles[slot]
    room = bundles[bundle + BUNDLE_ROOM]
    is_last = (bundles[bundle + BUNDLE_MAJOR], bundles[bundle + BUNDLE_MINOR]) == priority and room != TAKEN
    if not is_last or room == 0:
        added = new_bundle(priority)
        if is_last:
            bundles[bundle + NEXT_BUNDLE] = added
        else:
            schedule(agenda, priority, added)
        open_bundles[slot] = added
        bundle, room = added, BUNDLE_WORDS - BUNDLED
    bundles[bundle + BUNDLE_WORDS - room] = state
    bundles[bundle + BUNDLE_ROOM] = room - 1


def take_bundle(agenda: Agenda) -> tuple[int, int]:
    """Gives it, and where its states end. They stay until `free_bundle`."""
    major, minor, bundle = agenda[0]
    if bundles[bundle + NEXT_BUNDLE] != 0:
        agenda[0] = (major, minor, bundles[bundle + NEXT_BUNDLE])
    else:
        take_cheapest(agenda)
    end = bundle + BUNDLE_WORDS - bundles[bundle + BUNDLE_ROOM]
    bundles[bundle + BUNDLE_ROOM] = TAKEN
    return (bundle, end)


def free_bundle(bundle: int) -> None:
    bundles[bundle + NEXT_BUNDLE] = trial[FREE_BUNDLE]
    trial[FREE_BUNDLE] = bundle
