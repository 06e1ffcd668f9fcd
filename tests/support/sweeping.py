"""A script whose rows are known, and ways to disturb a sweep of it."""

import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from support.running import FLATLANG

# With `--no-jit`, a run takes about as many microseconds as it has turns. A negative n never ends.
SQUARES = """
param n = 1
param turns = 0
let spent = 0
repeat turns: spent += 1
while n < 0: spent = 0
print "noise"
report square = n * n
"""


def squares(numbers, turns):
    return "n,turns,seed,square,error\n" + "".join(f"{n},{turns},0,{n * n},\n" for n in numbers)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def is_over(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def started(words, **settings):
    process = psutil.Popen([*map(str, words)], **settings)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.communicate()


def started_sweep(*arguments):
    return started([*FLATLANG, "sweep", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
