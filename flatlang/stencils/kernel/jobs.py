"""Doing many jobs that do not depend on one another, on as many threads as pay."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.subset import shared_out
from flatlang.kernel.polling import charge
from flatlang.stencils.kernel.buffers import *

# Work is counted in bytes of cells, or what takes as long. Less than this is done before another thread has started.
WORTH_SHARING = 2**17
JOBS_BETWEEN_POLLS = 2048


def do_jobs(job: Callable[[int, int], None], count: int, work: int) -> None:
    """A job is given its thread, and its number less `first_job[0]`."""
    for first in range(0, count, JOBS_BETWEEN_POLLS):
        first_job[0], batch = first, min(count - first, JOBS_BETWEEN_POLLS)
        if not (THREADS > 1 and work >= WORTH_SHARING and shared_out(job, batch, THREADS)):
            for number in range(batch):
                job(number, 0)
        charge(work // count * batch >> 6)
