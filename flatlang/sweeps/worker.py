"""A worker process on this machine. It reads settings and then batches, and writes the results of each, all pickled."""

import gc
import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any

from flatlang.sweeps.batches import BatchRunner

OBJECTS_OF_SEVERAL_RUNS = 5000


def _listen(messages: SimpleQueue[Any]) -> None:
    """The input ends when the sweep does, however that ends, and so no run goes on as an orphan."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            while True:
                messages.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    sys.tracebacklimit = 0
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    messages: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[messages], daemon=True).start()
    runner = BatchRunner(messages.get())
    # The collector then has only the latest worlds to look through, and comes by when several are over.
    gc.freeze()
    gc.set_threshold(OBJECTS_OF_SEVERAL_RUNS)
    while True:
        answer = runner.batch(*messages.get())
        try:
            sys.stdout.buffer.write(pickle.dumps(answer))
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    main()
