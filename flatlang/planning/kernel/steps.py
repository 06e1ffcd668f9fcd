"""What both searches do: take one step on trial, price it, and see whether to give up."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.limits import PLAN_CELLS
from flatlang.base.subset import Fault, real_of_bits
from flatlang.kernel.changes import Fingerprint, note_change
from flatlang.kernel.population import is_alive
from flatlang.kernel.shared import *
from flatlang.kernel.time import run_tick
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.trials import (
    ALIKE,
    COST_START,
    COST_WORD,
    MOST_STATES,
    OLD_CHUNKS,
    SCENE_COUNT,
    SEEKER,
    STATE_COUNT,
    notice,
)

Test = Callable[[int], bool]
Estimate = Callable[[int], float]
Obey = Callable[[int, str], None]
Tick = Callable[[], None]

# ---- How a search ends
PLAN_FOUND, NO_PLAN, OUT_OF_STATES = 0, 1, 2
ORDER_MATTERS = 3  # a handler saw which of two agents is older, so they are not alike after all

FELL = "the field to minimize fell from {} to {} at the command {!r}\nit must only grow"


def avoid_nothing(agent: int) -> bool:
    return False


def estimate_nothing(agent: int) -> float:
    return 0.0


def skip_tick() -> None:
    pass


def try_tick() -> None:
    registers[TICKING] = 1
    run_tick()
    registers[TICKING] = 0


def is_seeker_lost() -> bool:
    return trial[SEEKER] != 0 and not is_alive(trial[SEEKER])


def try_command(agent: int, command: int, obey: Obey, tick: Tick) -> int:
    """Gives what the field to minimize then holds. With no such field, that is the world's first word, which is 0."""
    before: int = agents[trial[COST_WORD]]
    obey(agent, text_of(plan_keys[command]))
    tick()
    after: int = agents[trial[COST_WORD]]
    if IS_MINIMIZING and not COST_IS_REAL and after < before:
        raise Fault(FELL, before, after, text_of(plan_keys[command]))
    if COST_IS_REAL and real_of_bits(after) < real_of_bits(before):
        raise Fault(FELL, real_of_bits(before), real_of_bits(after), text_of(plan_keys[command]))
    return after


def wipe_idle_bits() -> None:
    """Takes back what was written to cell fields that nothing reads, such as a trail."""
    for pair in range(registers[JOURNAL_LENGTH] >> 1):
        word = journal[2 * pair]
        before = cell_words[word]
        cell_words[word] = before ^ (journal[2 * pair + 1] & idle_bits[word % len(idle_bits)])
        note_change(word, before, cell_words[word])


def notice_what_counts() -> Fingerprint:
    """Unless it is state, every scene has the start's value in the field to minimize. The caller puts it back."""
    if HAS_IDLE_BITS:
        wipe_idle_bits()
    if IS_MINIMIZING and not COST_IS_STATE:
        agents[trial[COST_WORD]] = trial[COST_START]
    return notice()


def reason_to_stop() -> int:
    """Or 0."""
    if not BOUNDED and (registers[CHUNKS] - trial[OLD_CHUNKS]) * CHUNK_CELLS > PLAN_CELLS:
        raise Fault(
            "`plan` has spread over the limit of {:,} new cells without an answer\n"
            "in an unbounded world a goal that cannot be reached is never ruled out: add walls, or `within`",
            PLAN_CELLS,
        )
    for kind in range(KINDS if registers[ORDER_SEEN] != 0 else 0):
        if castings[kind] == ALIKE and registers[ORDER_SEEN] >> (kind % 63) & 1 != 0:
            return ORDER_MATTERS
    registers[ORDER_SEEN] = 0
    return OUT_OF_STATES if max(trial[STATE_COUNT], trial[SCENE_COUNT] - 2) > trial[MOST_STATES] else 0
