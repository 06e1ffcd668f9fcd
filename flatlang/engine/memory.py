"""The limit on memory. It is held against the whole process, so that nothing that grows is left out."""

import gc
from contextlib import suppress
from functools import cache
from pathlib import Path

from flatlang.base import limits
from flatlang.base.subset import Fault

# Asking the system costs more than a smaller block does.
WORTH_ASKING = 1 << 20
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
PAST_THE_LIMIT = "this needs more memory than the limit of "
ADVICE = "\nif the machine has more, allow it with `--max-memory`"


@cache
def default_limit() -> int:
    import psutil

    sizes = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text()))
    return int(min(sizes) * limits.MEMORY_SHARE)


class Budget:
    def __init__(self, limit: int | None) -> None:
        self._limit = limit

    @property
    def limit(self) -> int:
        return self._limit or default_limit()

    def allows(self, size: int) -> bool:
        import psutil

        return bool(psutil.Process().memory_info().rss + size <= self.limit)

    def reserve(self, size: int) -> None:
        if size >= WORTH_ASKING:
            self.check(size)

    def check(self, size: int = 0) -> None:
        # Earlier worlds may be garbage that has not been collected yet.
        if not self.allows(size) and not (gc.collect() and self.allows(size)):
            raise Fault(PAST_THE_LIMIT + "{:,} MB" + ADVICE, self.limit >> 20)
