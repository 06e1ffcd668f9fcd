"""Systems that differ from the usual: containers, a ban on executable memory, and odd places to import from."""

import ctypes
import math
import os
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from support.running import FLATLANG, ROOT, command
from support.sweeping import SQUARES, squares, started_sweep

from flatlang.base import cgroups
from flatlang.cli import run
from flatlang.engine.memory import default_limit

PR_SET_MDWE, PR_GET_MDWE, REFUSE_EXEC_GAIN = 65, 66, 1
UNLIMITED = 9223372036854771712
LONG_RUN = "world 9 by 9, wrap\nagent A:\n    on step: move choose(cardinals)\nspawn A at (0, 0)\nrun 3e4\nreport tick"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Lays out a mock of /proc/self and of the cgroup trees. A mount is its root, folder, type and options."""

    def lay_out(memberships, mounts, files):
        lines = [f"30 1 0:9 {root} {tmp_path / at} rw shared:4 - {kind} x {flags}" for root, at, kind, flags in mounts]
        for name, text in (files | {"cgroup": memberships, "mountinfo": "\n".join(lines)}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(cgroups, "PROCESS", tmp_path)
    return lay_out


def test_no_cgroups(container):
    assert cgroups.memory_limit() == cgroups.cpu_limit() == math.inf


def test_the_tightest_cgroup_of_version_2_counts(container):
    files = {"fs/memory.max": 900 << 20, "fs/a/memory.max": 300 << 20, "fs/a/b:c/memory.max": "max"}
    files |= {"fs/cpu.max": "max 100000", "fs/a/cpu.max": "400000 100000", "fs/a/b:c/cpu.max": "25000 50000"}
    container("0::/a/b:c", [("/", "", "ext4", "rw"), ("/", "fs", "cgroup2", "rw")], files | {"fs/z/memory.max": 1})
    assert (cgroups.cpu_limit(), cgroups.cores(), default_limit.__wrapped__()) == (0.5, 1, 150 << 20)


def test_a_container_of_version_1_sees_only_its_part_of_the_tree(container):
    mounts = [("/docker/x", "m", "cgroup", "rw,memory"), ("/docker/x", "c", "cgroup", "rw,cpu,cpuacct")]
    mounts += [("/other", "o", "cgroup", "rw,memory"), ("/", "o", "cgroup", "rw,cpuset"), ("/", "u", "cgroup2", "rw")]
    files = {"m/memory.limit_in_bytes": UNLIMITED, "m/job/memory.limit_in_bytes": 5000, "o/memory.limit_in_bytes": 1}
    files |= {"c/cpu.cfs_quota_us": 150, "c/job/cpu.cfs_quota_us": -1}
    files |= {"c/cpu.cfs_period_us": 100, "c/job/cpu.cfs_period_us": 100}
    container("4:memory:/docker/x/job\n3:cpuset:/\n2:cpu,cpuacct:/docker/x/job\n0::/", mounts, files)
    assert (cgroups.memory_limit(), cgroups.cpu_limit()) == (5000, 1.5)


def prctl(option, value):
    return ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


@pytest.mark.skipif(sys.platform != "linux" or prctl(PR_GET_MDWE, 0) < 0, reason="it needs Linux 6.3")
@pytest.mark.parametrize("words", ["run", "repl", "sweep -o out.csv"])
def test_a_ban_on_executable_memory_names_no_jit(tmp_path, words):
    (tmp_path / "s.flat").write_text(LONG_RUN)
    settings = {"cwd": tmp_path, "preexec_fn": lambda: prctl(PR_SET_MDWE, REFUSE_EXEC_GAIN)}
    refused = command(*words.split(), "s.flat", **settings)
    assert refused.returncode == 1 and "forbids executable memory" in refused.stderr and "`--no-jit`" in refused.stderr
    done = command(*words.split(), "s.flat", "--no-jit", **settings)
    assert done.returncode == 0 and "30000" in (done.stdout or (tmp_path / "out.csv").read_text())


@pytest.fixture
def cluttered(tmp_path):
    """A user's folder, with files that have the names of modules."""
    for name in ("flatlang", "random", "pickle", "select", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    (tmp_path / "s.flat").write_text(SQUARES)
    return tmp_path


def test_workers_use_their_parents_flatlang_whatever_became_of_its_path(cluttered):
    copy = shutil.copytree(ROOT / "flatlang", cluttered / "vendor" / "flatlang")
    with (copy / "sweeps" / "batches.py").open("a") as file:
        file.write("_in_one_line = lambda error: __import__('neighbour').WORDS\n")
    (cluttered / "more").mkdir()
    (cluttered / "more" / "neighbour.py").write_text("WORDS = 'from the copy'")
    (cluttered / "s.flat").write_text("report answer = 42\nexpect false\n")
    program = """import sys, tempfile
sys.path[:0] = ["vendor", "more"]
from flatlang import sweep
sys.path[0] = ""
print(sweep("s.flat"))"""
    done = subprocess.run([sys.executable, "-P", "-c", program], cwd=cluttered, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[{'seed': 0, 'answer': 42, 'error': 'from the copy'}]\n", "")


@pytest.mark.parametrize("as_module", [False, True])
def test_a_users_modules_stand_in_for_nothing(cluttered, as_module):
    if as_module:
        (cluttered / "flatlang.py").unlink()
    program = FLATLANG if as_module else [shutil.which("flatlang", path=os.path.dirname(sys.executable))]
    words = [*program, "sweep", "s.flat", "--vary", "n=1,2", "--set", "turns=0"]
    assert subprocess.run(words, cwd=cluttered, capture_output=True, text=True).stdout == squares([1, 2], 0)


@pytest.mark.parametrize("system", ["darwin x86_64", "darwin arm64", "linux x86_64"])
def test_only_an_intel_mac_is_held_to_an_old_llvmlite(system):
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    platform = dict(zip(["sys_platform", "platform_machine"], system.split(), strict=True))
    wanted = [r.specifier for r in listed if r.name == "llvmlite" and (not r.marker or r.marker.evaluate(platform))]
    assert all("0.45.1" in each for each in wanted)
    assert all("0.46.0" in each for each in wanted) == (system != "darwin x86_64")


@pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")
def test_a_worker_leaves_standard_input_free_for_libraries_to_look_at(tmp_path):
    """On Windows they would wait behind its read."""
    (tmp_path / "s.flat").write_text(SQUARES)
    with started_sweep(tmp_path / "s.flat", "--vary", "n=1,-1", "--set", "turns=0", "-j", 1) as sweep:
        assert sweep.stdout.readline().startswith("n,")
        assert [os.readlink(f"/proc/{worker.pid}/fd/0") for worker in sweep.children()] == [os.devnull]


@pytest.mark.parametrize(("platform", "key"), [("win32", "Ctrl-Z"), ("darwin", "Ctrl-D")])
def test_the_key_that_ends_typed_input(tmp_path, monkeypatch, platform, key):
    (tmp_path / "s.flat").write_text("print read_int() + 1")
    monkeypatch.setattr(run, "sys", SimpleNamespace(platform=platform, stderr=sys.stderr))
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb"):
        keys.write(b"4\n")
        result = CliRunner().invoke(run.command, [str(tmp_path / "s.flat"), "--input", os.ttyname(terminal)])
    assert result.stdout == "5\n" and key in result.stderr
