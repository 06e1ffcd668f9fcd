"""Takes jobs and a pool of workers, and leaves each job's result as soon as there is one."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Protocol

from flatlang.sweeps.batches import BATCH_SECONDS
from flatlang.sweeps.jobs import BatchResult, Job, RunResult, WorkerDied

# How much the latest run counts in the estimate of the next.
RECENCY = 0.1
# A cluster may gain workers while all that it has are busy.
LOOK_SECONDS = 1.0

Finished = list[tuple[Job, RunResult]]


class Pool(Protocol):
    shares_memory: bool

    def size(self) -> int: ...

    def submit(self, jobs: list[Job], alone: bool) -> Future[BatchResult]:
        """A batch that runs alone has the memory of all the workers."""

    def close(self) -> None: ...


class Dispatcher:
    def __init__(self, pool: Pool, jobs: Iterator[Job]) -> None:
        self._pool, self._fresh = pool, jobs
        self._handed_back: deque[Job] = deque()
        self._singly: deque[Job] = deque()
        self._suspects: set[int] = set()  # jobs that a worker has died with
        self._oversized: deque[Job] = deque()  # jobs that outgrew one worker's share of the memory
        self._running: dict[Future[BatchResult], tuple[list[Job], bool]] = {}
        self._answered: SimpleQueue[Future[BatchResult]] = SimpleQueue()
        self._seconds_each: float | None = None

    def __iter__(self) -> Iterator[Finished]:
        self._fill()
        while self._running:
            answered = []
            with suppress(Empty):
                answered.append(self._answered.get(timeout=LOOK_SECONDS))
                while True:
                    answered.append(self._answered.get_nowait())
            finished = [pair for future in answered for pair in self._collect(future)]
            self._fill()
            if finished:
                yield finished

    def _fill(self) -> None:
        # Twice as many as can run, so that no worker waits while rows are written.
        while len(self._running) < 2 * self._pool.size() and (batch := self._next_batch()):
            self._submit(batch, alone=False)
        if self._oversized and not self._running:
            self._submit([self._oversized.popleft()], alone=True)

    def _next_batch(self) -> list[Job]:
        if self._singly:
            return [self._singly.popleft()]
        size = max(1, int(BATCH_SECONDS / self._seconds_each)) if self._seconds_each else 1
        batch = [self._handed_back.popleft() for _ in range(min(size, len(self._handed_back)))]
        return [*batch, *islice(self._fresh, size - len(batch))]

    def _submit(self, batch: list[Job], alone: bool) -> None:
        future = self._pool.submit(batch, alone)
        self._running[future] = batch, alone
        future.add_done_callback(self._answered.put)

    def _collect(self, future: Future[BatchResult]) -> Finished:
        batch, alone = self._running.pop(future)
        try:
            results, seconds, next_is_long = future.result()
        except WorkerDied as death:
            # A worker may have been killed from outside, so a job is blamed only for its second.
            if len(batch) == 1 and batch[0].number in self._suspects:
                return [(batch[0], RunResult(error=str(death)))]
            self._suspects.update(job.number for job in batch)
            (self._oversized if alone else self._singly).extend(batch)
            return []
        tried = len(results) + next_is_long
        self._singly.extend(batch[len(results) : tried])
        self._handed_back.extendleft(reversed(batch[tried:]))
        kept = (1 - RECENCY) ** tried if self._seconds_each else 0
        self._seconds_each = kept * (self._seconds_each or 0) + (1 - kept) * seconds / tried
        finished = []
        for job, result in zip(batch, results, strict=False):
            if result.lacked_memory and self._pool.shares_memory and not alone:
                self._oversized.append(job)
            else:
                finished.append((job, result))
        return finished
