"""The limit on memory. It is held against the whole process, so that nothing that grows is left out."""

import gc
from functools import cache

from flatlang.base import cgroups, limits
from flatlang.base.subset import Fault

# Asking the system costs more than a smaller block does.
WORTH_ASKING = 1 << 20
PAST_THE_LIMIT = "this needs more memory than the limit of "
ADVICE = "\nif the machine has more, allow it with `--max-memory`"


@cache
def default_limit() -> int:
    import psutil

    return int(min(psutil.virtual_memory().total, cgroups.memory_limit()) * limits.MEMORY_SHARE)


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
