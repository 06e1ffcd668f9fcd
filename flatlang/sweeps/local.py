"""A pool of worker processes on this machine. Unlike a `ProcessPoolExecutor`, it outlives the death of one."""

import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from threading import Lock

from flatlang.base.diagnostics import Diagnostic, FlatError
from flatlang.engine.memory import default_limit
from flatlang.sweeps.jobs import BatchResult, Job, RunSettings, WorkerDied

# Python, LLVM and a small world fit in this. With less for each worker, there are fewer workers.
LEAST_SHARE = 150 * 2**20
# A worker takes flatlang from where its parent did, and other packages from its parent's `sys.path`. That goes after
# the standard library and before the installed packages, so that a user's random.py stands in for nothing.
BOOTSTRAP = """
import importlib.machinery, importlib.util, site, sys
standard = len(sys.path)
site.main()
sys.path[standard:standard] = sys.argv[2:]
spec = importlib.machinery.PathFinder.find_spec("flatlang", sys.argv[1:2])
sys.modules["flatlang"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
importlib.import_module("flatlang.sweeps.worker").main()
"""
COMMAND = [sys.executable, "-P", "-S", "-c", BOOTSTRAP, str(Path(__file__).parents[2])]
# The status after an exception outside any run. That is no run's fault, so it must not become a row.
PYTHON_FAILED = 1


class Worker:
    """Its process starts with its first batch, and again after a death."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._is_killed = False
        self._starting = Lock()

    def run(self, jobs: list[Job], memory: int) -> BatchResult:
        messages: list[object] = [(jobs, memory)]
        with self._starting:
            if self._is_killed:
                raise WorkerDied
            if self._process is None:
                # In a session of its own, Ctrl-C does not reach it. It ends when its input does.
                pipe, command = subprocess.PIPE, [*COMMAND, *map(str, sys.path)]
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
                messages.insert(0, self._settings)
            process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(b"".join(map(pickle.dumps, messages)))
            process.stdin.flush()
            answer: BatchResult | FlatError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self.reap()
            if status == PYTHON_FAILED:
                title, hint = "a worker process cannot run flatlang", "check the installation with `flatlang run`"
                raise FlatError(Diagnostic(title, help=hint)) from None
            cause = f"of signal {-status}" if status < 0 else f"with status {status}"
            raise WorkerDied(f"the worker process died {cause}") from None
        if isinstance(answer, FlatError):
            raise answer
        return answer

    def kill(self) -> None:
        with self._starting:
            self._is_killed = True
            if self._process:
                self._process.kill()

    def reap(self) -> int:
        """Closes the pipes, and gives the status that the process ends with."""
        with self._starting:
            process, self._process = self._process, None
        if process is None:
            return 0
        with suppress(BrokenPipeError), process:
            pass
        return process.wait()


class LocalPool:
    def __init__(self, settings: RunSettings, workers: int, max_memory: int | None) -> None:
        self._memory = max_memory or default_limit()
        self._workers = [Worker(settings) for _ in range(max(1, min(workers, self._memory // LEAST_SHARE)))]
        self.shares_memory = self.size() > 1
        self._threads = ThreadPoolExecutor(self.size())
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def size(self) -> int:
        return len(self._workers)

    def submit(self, jobs: list[Job], alone: bool) -> Future[BatchResult]:
        return self._threads.submit(self._run, jobs, self._memory // (1 if alone else self.size()))

    def _run(self, jobs: list[Job], memory: int) -> BatchResult:
        worker = self._idle.get()
        try:
            return worker.run(jobs, memory)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.reap()
