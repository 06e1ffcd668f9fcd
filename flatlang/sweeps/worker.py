"""A worker process on this machine. It reads settings and then batches, and writes the results of each, all pickled."""

import gc
import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any

from flatlang.base.diagnostics import PlatformError
from flatlang.sweeps.batches import BatchRunner

OBJECTS_OF_SEVERAL_RUNS = 5000


def _listen(descriptor: int, messages: SimpleQueue[Any]) -> None:
    """The input ends when the sweep does, however that ends, and so no run goes on as an orphan."""
    try:
        with open(descriptor, "rb") as pipe:
            while True:
                messages.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    sys.tracebacklimit = 0
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    messages: SimpleQueue[Any] = SimpleQueue()
    # On Windows a library that looks at standard input as it loads, as NumPy does, waits behind any read of it.
    descriptor = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    Thread(target=_listen, args=[descriptor, messages], daemon=True).start()
    runner = BatchRunner(messages.get())
    # The collector then has only the latest worlds to look through, and comes by when several are over.
    gc.freeze()
    gc.set_threshold(OBJECTS_OF_SEVERAL_RUNS)
    while True:
        try:
            answer = pickle.dumps(runner.batch(*messages.get()))
        except PlatformError as error:
            answer = pickle.dumps(error)
        try:
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            os._exit(0)
