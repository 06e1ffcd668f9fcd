"""What passes between a sweep and its workers: settings once, then batches of jobs one way and results the other."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flatlang.base.diagnostics import Source
from flatlang.base.version import VERSION


@dataclass(frozen=True)
class RunSettings:
    """All that the runs have in common. A worker needs no file beside it."""

    source: Source
    used: dict[str, Source]
    input: bytes = b""
    timeout: float | None = None
    jit: bool = True
    has_pictures: bool = False
    has_series: bool = False
    version: str = VERSION


class Job(NamedTuple):
    number: int  # its place among the rows
    params: dict[str, Any]
    seed: int


@dataclass
class RunResult:
    reports: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    picture: bytes | None = None  # a PNG file
    lacked_memory: bool = False
    series: list[tuple[int, dict[str, Any]]] = field(default_factory=list)  # each `report`, with its tick


class BatchResult(NamedTuple):
    """The results of the first jobs of a batch, and the time they took. The other jobs are handed back."""

    results: list[RunResult]
    seconds: float
    next_is_long: bool = False  # the first job that is handed back needs a batch of its own


class WorkerDied(Exception):
    pass
