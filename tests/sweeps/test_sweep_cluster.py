"""Sweeps on a Dask scheduler and two workers, which are started here on the loopback interface."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.sweeping import SQUARES, count_lines, squares, started, started_sweep, wait_for

distributed = pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The scheduler's address, and the workers' processes."""
    # Otherwise Dask may call the killed worker for a minute.
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")
    (folder := tmp_path / "cluster").mkdir()
    quietly = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        card = folder / "scheduler.json"
        stack.enter_context(started([*DASK, "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card], **quietly))
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        worker = [*DASK, "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
        workers = [stack.enter_context(started(worker, **quietly)) for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_cluster_outlives_a_killed_sweep_and_a_killed_worker(cluster, tmp_path):
    address, workers = cluster
    file, used, given, out = (tmp_path / name for name in ("s.flat", "tools.flat", "input.txt", "out.csv"))
    file.write_text(SQUARES)
    # Both workers are left in endless runs, and the next sweep needs them to give those up.
    with started_sweep(file, "--vary", "n=-2,-1", "--no-jit", "--cluster", address):
        idle = [worker.cpu_times().user for worker in workers]
        wait_for(lambda: all(worker.cpu_times().user > at + 1 for worker, at in zip(workers, idle, strict=True)))

    file.write_text("use tools\nexpect read_int() == secret\n" + SQUARES)
    used.write_text("let secret = 42\n")
    given.write_text("42")
    words = [file, "--vary", "n=1..120", "--set", "turns=1e5", "--no-jit", "--input", given, "-o", out]
    with started_sweep(*words, "--cluster", address) as sweep:
        wait_for(out.exists)
        for path in (file, used, given):
            path.unlink()
        wait_for(lambda: count_lines(out) > 10)
        workers[0].kill()
        assert count_lines(out) < 121
        sweep.communicate(timeout=100)
    assert (sweep.returncode, out.read_text()) == (0, squares(range(1, 121), 100_000))
