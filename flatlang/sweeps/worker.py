"""A worker process on this machine. It reads settings and then batches, and writes the results of each, all pickled."""

import gc
import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from flatlang.base.diagnostics import PlatformError
from flatlang.sweeps.batches import BatchRunner

OBJECTS_OF_SEVERAL_RUNS = 5000


def _listen(pipe: BinaryIO, messages: SimpleQueue[Any]) -> None:
    """The input ends when the sweep does, however that ends, and so no run goes on as an orphan."""
    try:
        while True:
            messages.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    sys.tracebacklimit = 0
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    messages: SimpleQueue[Any] = SimpleQueue()
    # On Windows a library that looks at standard input as it loads, as NumPy does, waits behind any read of it.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    try:
        runner = BatchRunner(pickle.load(pipe))
    except (EOFError, pickle.UnpicklingError):  # the sweep has ended already
        return
    Thread(target=_listen, args=[pipe, messages], daemon=True).start()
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
