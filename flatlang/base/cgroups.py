"""The limits that Linux's control groups, of either version, put on this process. No limit is infinity."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

PROCESS = Path("/proc/self")


def memory_limit() -> float:
    """In bytes."""
    files = ("memory.max", "memory.limit_in_bytes")
    sizes = [size for group in _groups("memory") for file in files for size in _text(group / file).split()]
    return min((int(size) for size in sizes if size.isdigit()), default=math.inf)


def cpu_limit() -> float:
    """In cores, which may be a fraction."""
    files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    quotas = [[word for file in files for word in _text(group / file).split()] for group in _groups("cpu")]
    return min((int(each[0]) / int(each[1]) for each in quotas if each and each[0].isdigit()), default=math.inf)


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="surrogateescape")
    return ""


def _groups(controller: str) -> Iterator[Path]:
    """The folder of the process's own group, and of each that holds it. Version 2 names no controllers."""
    memberships = (line.split(":", 2) for line in _text(PROCESS / "cgroup").splitlines())
    paths = {name: PurePosixPath(path) for _, names, path in memberships for name in names.split(",")}
    for line in _text(PROCESS / "mountinfo").splitlines():
        mount, _, filesystem = (part.split(" ") for part in line.partition(" - "))
        is_ours = filesystem[0] == "cgroup" and controller in filesystem[-1].split(",")
        path = paths.get(controller) if is_ours else paths.get("") if filesystem[0] == "cgroup2" else None
        # A container mounts only its own part of the tree.
        if path and path.is_relative_to(mount[3]):
            inner = path.relative_to(mount[3])
            yield from (Path(mount[4], group) for group in (inner, *inner.parents))


def cores() -> int:
    """That this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, cpu_limit()))
