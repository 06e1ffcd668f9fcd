"""The tick, and what a run has found."""

from __future__ import annotations

from flatlang.kernel.shared import *
from flatlang.language.primitives import Facts, Places, Reads, primitive


def _reading(what: Reads) -> Facts:
    return Facts(reads=[what], changes=(), fails=False, places=Places.SEES)


@primitive(_reading(Reads.TICK), "tick -> int")
def current_tick() -> int:
    return registers[TICK]


@primitive(_reading(Reads.STABLE), "stable -> bool")
def is_stable() -> bool:
    return registers[STABLE] != 0


@primitive(_reading(Reads.REPEATS), "repeats -> bool")
def is_repeating() -> bool:
    return registers[REPEATS] != 0


@primitive(_reading(Reads.HIGHWAY), "highway -> bool")
def is_highway() -> bool:
    return registers[HIGHWAY] != 0


@primitive(_reading(Reads.FINDINGS), "period -> int")
def found_period() -> int:
    return registers[PERIOD]


@primitive(_reading(Reads.FINDINGS), "onset -> int")
def found_onset() -> int:
    return registers[ONSET]


@primitive(_reading(Reads.FINDINGS), "drift -> point")
def found_drift() -> tuple[int, int]:
    return (registers[DRIFT_X], registers[DRIFT_Y])
