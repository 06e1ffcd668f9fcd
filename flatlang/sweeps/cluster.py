"""A pool that is a Dask cluster, and the task that its workers run."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any

from flatlang.base.diagnostics import Diagnostic, FlatError, PlatformError
from flatlang.base.version import VERSION
from flatlang.engine.memory import default_limit
from flatlang.sweeps.batches import BatchRunner
from flatlang.sweeps.jobs import BatchResult, Job, RunSettings, WorkerDied

CONNECT_SECONDS = 10
LOOK_SECONDS = 0.5
# Dask pauses a worker at 0.8 of its memory limit, and later kills it.
SHARE_OF_WORKER = 0.75

# Runs hold Python's own lock, so threads would gain nothing, and they would share one memory limit.
_one_at_a_time = Lock()


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        hint = "install flatlang with the extra `cluster`, as in `pip install 'flatlang[cluster]'`"
        raise FlatError(Diagnostic("a cluster needs Dask", help=hint)) from None
    return distributed


@lru_cache(maxsize=4)
def _runner_for(pickled: bytes) -> BatchRunner:
    settings: RunSettings = pickle.loads(pickled)
    if settings.version != VERSION:
        raise RuntimeError(f"it has flatlang {VERSION}, not {settings.version}")
    return BatchRunner(settings)


def _stop_when(is_cancelled: Callable[[], bool], runner: BatchRunner, finished: Event) -> None:
    """Dask cannot stop a task that has started, and a run may be endless."""
    while not finished.wait(LOOK_SECONDS):
        if is_cancelled():
            runner.cancel()


def run_batch(settings: bytes, jobs: bytes, max_memory: int | None) -> bytes:
    """All is pickled, which saves Dask from looking through it."""
    worker = _distributed().get_worker()
    task, finished = worker.state.tasks[worker.get_current_task()], Event()
    memory = max_memory or int((worker.memory_manager.memory_limit or 0) * SHARE_OF_WORKER) or default_limit()
    with _one_at_a_time:
        runner = _runner_for(settings)
        Thread(target=_stop_when, args=[lambda: task.state == "cancelled", runner, finished], daemon=True).start()
        try:
            return pickle.dumps(runner.batch(pickle.loads(jobs), memory))
        finally:
            finished.set()


class ClusterPool:
    shares_memory = False

    def __init__(self, settings: RunSettings, address: str, max_memory: int | None) -> None:
        self._address, self._max_memory = address, max_memory
        distributed = _distributed()
        try:
            # A client that is given a malformed address hangs, and then prints a traceback, as Python exits.
            distributed.comm.get_address_host_port(address)
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            title, hint = f"cannot reach a Dask scheduler at {address}", "`dask scheduler` prints its address"
            raise FlatError(Diagnostic(title, notes=[str(error)], help=hint)) from None
        # A task, unlike scattered data, is made again if the worker that holds it dies.
        self._settings = self._client.submit(bytes, pickle.dumps(settings), pure=False)
        self._size, self._counted = 1, 0.0

    def size(self) -> int:
        if monotonic() - self._counted > LOOK_SECONDS:
            try:
                self._size, self._counted = max(1, sum(self._client.nthreads().values())), monotonic()
            except Exception as error:  # Dask raises many kinds once the scheduler is gone
                raise self._failure(error) from None
        return self._size

    def submit(self, jobs: list[Job], alone: bool) -> Future[BatchResult]:
        future: Future[BatchResult] = Future()
        try:
            task = self._client.submit(run_batch, self._settings, pickle.dumps(jobs), self._max_memory, pure=False)
        except Exception as error:
            raise self._failure(error) from None
        # A thread each, because Dask waits a minute for the result of a worker that has just died.
        Thread(target=self._settle, args=[task, future], daemon=True).start()
        return future

    def _settle(self, task: Any, future: Future[BatchResult]) -> None:
        try:
            future.set_result(pickle.loads(task.result()))
        except _distributed().KilledWorker:
            future.set_exception(WorkerDied("the worker process died"))
        except BaseException as error:  # a cancellation is not an Exception
            future.set_exception(error if isinstance(error, PlatformError) else self._failure(error))

    def _failure(self, error: BaseException) -> FlatError:
        hint = "its scheduler and workers must be running, with this version of flatlang"
        note = f"{type(error).__name__}: {error}".partition("\n")[0]
        return FlatError(Diagnostic(f"the cluster at {self._address} cannot run the sweep", notes=[note], help=hint))

    def close(self) -> None:
        self._client.close()
