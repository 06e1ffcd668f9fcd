"""Walks a lone walker, and finds the period of its highway at a cost of about the square root of the ticks taken.

At even intervals a sample is kept: the head's place, and a fingerprint of the next few ticks. Now and then the walker
is run two intervals ahead and taken back. If it has settled, some tick of the first interval is at the same phase as
one of the samples, and their distance is the period. Each such guess goes to `proving.py`.
"""

from __future__ import annotations

from flatlang.base.subset import clear_items, unsigned_shift, wrapping_add, wrapping_multiply
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import picked_up, put_down
from flatlang.walkers.kernel.moves import LOUD, STUCK, Head
from flatlang.walkers.kernel.proving import safe_periods
from flatlang.walkers.kernel.scouting import (
    HUNT_START,
    HUNT_WORK,
    NEXT_SAMPLE,
    PERIOD_DX,
    PERIOD_DY,
    PLACE_MASK,
    SAFE_PERIODS,
    SAMPLE_COUNT,
    SAMPLE_SPACING,
    TRAIL_LENGTH,
    keep_scout,
    scout_to,
)
from flatlang.walkers.kernel.walking import take_ticks

FINGERPRINT_TICKS = 8
SIEVE_BITS = 16  # for each tick of an interval
# A walker that counts has near-periods of every length, and refuting each takes as long. A look stops trying new
# guesses after this much work, or a thousandth of the run if that is more.
LEAST_ALLOWANCE = 1 << 20


def has_trail(length: int) -> bool:
    return hunt[TRAIL_LENGTH] >= length or scout_to(length)


def ticks_print(start: int) -> int:
    total = 0
    for offset in range(FINGERPRINT_TICKS):
        total = wrapping_add(wrapping_multiply(total, GOLDEN), trail[start + offset])
    return total


def keep_sample(number: int, lead: int) -> None:
    if len(samples) < 2 * number + 2:
        grow("samples", 2 * number + 2)
    samples[2 * number] = ticks_print(lead)
    samples[2 * number + 1] = trail_places[lead]


def take_sample(head: Head) -> None:
    keep_scout(head, 0)
    scout_to(FINGERPRINT_TICKS)
    scout_to(0)
    last = hunt[SAMPLE_COUNT]
    keep_sample(last, 0)
    if 2 * last == hunt[SAMPLE_SPACING]:
        last, kept = last // 2, 0
        while (kept := kept + 1) <= last:
            samples[2 * kept] = samples[4 * kept]
            samples[2 * kept + 1] = samples[4 * kept + 1]
        hunt[SAMPLE_SPACING] *= 2
    hunt[SAMPLE_COUNT] = last + 1
    hunt[NEXT_SAMPLE] += hunt[SAMPLE_SPACING]


def walk_alone(agent: int, row: int, count: int) -> None:
    """Stops early at a tick that the handlers must take."""
    head, end = picked_up(agent, row), registers[TICK] + count
    while True:
        if registers[TICK] == hunt[NEXT_SAMPLE]:
            take_sample(head)
        stretch = min(end, hunt[NEXT_SAMPLE]) - registers[TICK]
        head, taken = take_ticks(head, stretch, LOUD | STUCK)
        registers[TICK] += taken
        if taken == 0:
            break
    put_down(agent, head)


def pair_print(first: int, first_place: int, second: int, second_place: int) -> int:
    places = ((second_place - first_place) & PLACE_MASK) + (first_place << 16 if BOUNDED else 0)
    return wrapping_add(wrapping_multiply(wrapping_add(wrapping_multiply(first, MIX_FIRST), second), GOLDEN), places)


def matches_sample(number: int, first: int, first_lead: int) -> bool:
    """Supposing that the sample `first` is at the same phase as `first_lead` ticks from now."""
    lead = first_lead + (number - first) * hunt[SAMPLE_SPACING]
    hunt[HUNT_WORK] += 1
    if not has_trail(lead + FINGERPRINT_TICKS):
        return False
    way = trail_places[lead] - trail_places[first_lead] - samples[2 * number + 1] + samples[2 * first + 1]
    return way & PLACE_MASK == 0 and ticks_print(lead) == samples[2 * number]


def matches_samples(first: int, lead: int) -> bool:
    last = hunt[SAMPLE_COUNT] - 1
    # The far end of the trail is the likeliest to differ.
    farthest = min(last, first + (hunt[TRAIL_LENGTH] - FINGERPRINT_TICKS - lead) // hunt[SAMPLE_SPACING])
    number = farthest
    while matches_sample(number, first, lead):
        if number >= last:
            return True
        number += 1
    return False


def longest_ruled_out(period: int) -> int:
    """After a false period. A true one that fitted beside it in the stretch that repeats would make it true too."""
    if BOUNDED and (hunt[PERIOD_DX] != 0 or hunt[PERIOD_DY] != 0):
        return period
    longest, lead = registers[TICK] - hunt[HUNT_START] + hunt[SAMPLE_SPACING], 0
    if hunt[SAFE_PERIODS] > 1:
        return min(hunt[SAFE_PERIODS] - 1, longest) * period
    while lead < longest and (lead + period < hunt[TRAIL_LENGTH] or scout_to(lead + period + 64)):
        if trail[lead] != trail[lead + period]:
            break
        lead += 1
    return max(lead, period)


def is_period(period: int, for_ever: int) -> bool:
    hunt[SAFE_PERIODS] = safe_periods(period)
    return hunt[SAFE_PERIODS] >= for_ever


def sample_pair_print(first: int) -> int:
    return pair_print(samples[2 * first], samples[2 * first + 1], samples[2 * first + 2], samples[2 * first + 3])


def sieve_slot(key: int) -> int:
    return unsigned_shift(wrapping_multiply(key, GOLDEN), 32) & (SIEVE_BITS * hunt[SAMPLE_SPACING] - 1)


def fill_sieve() -> None:
    """Few ticks are like any sample, and one bit turns the others away for less than a dict would."""
    size = SIEVE_BITS * hunt[SAMPLE_SPACING] // 8
    if len(sieve) < size:
        grow("sieve", size)
    clear_items(sieve, 0, size)
    for first in range(hunt[SAMPLE_COUNT]):
        slot = sieve_slot(sample_pair_print(first))
        sieve[slot >> 3] |= 1 << (slot & 7)


def first_period(for_ever: int) -> int:
    spacing, last = hunt[SAMPLE_SPACING], hunt[SAMPLE_COUNT] - 1
    keep_sample(last + 1, spacing)
    fill_sieve()
    # For each fingerprint of two ticks an interval apart, a chain of the ticks that have it, the nearest first.
    nearest, further = dict[int, int](), dict[int, int]()
    for lead in range(spacing - 1, -1, -1):
        later = lead + spacing
        key = pair_print(ticks_print(lead), trail_places[lead], ticks_print(later), trail_places[later])
        slot = sieve_slot(key)
        if sieve[slot >> 3] >> (slot & 7) & 1 != 0:
            further[lead] = nearest[key] if key in nearest else -1  # noqa: SIM401
            nearest[key] = lead
    ruled_out, allowance = 0, max(LEAST_ALLOWANCE, (registers[TICK] - hunt[HUNT_START]) >> 10)
    for first in range(last, -1, -1):
        key = sample_pair_print(first)
        lead = nearest[key] if key in nearest else -1  # noqa: SIM401
        while lead >= 0 and hunt[HUNT_WORK] < allowance:
            period = (last - first) * spacing + lead
            if period > ruled_out and matches_samples(first, lead):
                if is_period(period, for_ever):
                    return period
                ruled_out = longest_ruled_out(period)
            lead = further[lead]
    return 0


def find_period(agent: int, row: int, known: int, for_ever: int) -> int:
    """The shortest that is proved to repeat `for_ever` times, or 0. Unless it is `known`, this tick has a sample."""
    keep_scout(picked_up(agent, row), 0)
    hunt[TRAIL_LENGTH] = 0
    hunt[HUNT_WORK] = 0
    period = 0
    if known != 0:
        period = known if is_period(known, for_ever) else 0
    elif scout_to(2 * hunt[SAMPLE_SPACING] + FINGERPRINT_TICKS):
        period = first_period(for_ever)
    scout_to(0)
    return period
