"""Frees the records of removed agents that fields once held, and hold no longer.

Any word of a field that equals a record's number keeps it. So no types are needed, at the price of a few kept in vain.
"""

from __future__ import annotations

from flatlang.kernel.grid import cell_total
from flatlang.kernel.shared import *

FEW_RETAINED = 1000


def free_record(agent: int) -> None:
    agents[agent * RECORD + FLAGS] = 0
    agents[agent * RECORD + PREVIOUS] = roster[FREE]
    roster[FREE] = agent


def is_collectable(agent: int) -> bool:
    flags = agents[agent * RECORD + FLAGS] & (REFERRED_TO | REACHED)
    return flags == IN_A_FIELD and agents[agent * RECORD + ALIVE] == 0


def reach(word: int) -> None:
    """Those whose own fields are still to be followed wait in the chain of the dying, which is otherwise empty."""
    if 0 < word < roster[RECORDS] and is_collectable(word):
        agents[word * RECORD + FLAGS] |= REACHED
        agents[word * RECORD + PREVIOUS] = roster[DYING]
        roster[DYING] = word


def reach_from(agent: int) -> None:
    for word in range(FIELDS, RECORD):
        reach(agents[agent * RECORD + word])


def collect_if_due() -> None:
    """Not while states are compared by records' numbers, nor while a skipped highway holds some cells."""
    cell_count = cell_total() if CELLS_HOLD_AGENTS else 0
    if registers[RETAINED] < roster[RECORDS] // 2 + cell_count // 16 or registers[WATCHING] | registers[SKIPS] != 0:
        return
    for agent in range(roster[RECORDS]):
        if agent == 0 or agents[agent * RECORD + ALIVE] != 0 or agents[agent * RECORD + FLAGS] & PINNED != 0:
            reach_from(agent)
    for cell in range(cell_count):
        reach_from_cell(cell)
    while (agent := roster[DYING]) != 0:
        roster[DYING] = agents[agent * RECORD + PREVIOUS]
        reach_from(agent)
    for agent in range(roster[RECORDS] - 1, 0, -1):
        if is_collectable(agent):
            free_record(agent)
        agents[agent * RECORD + FLAGS] &= ~REACHED
    registers[RETAINED] = 0
