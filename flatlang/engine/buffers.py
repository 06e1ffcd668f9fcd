"""The flat blocks of memory that a world lives in, and the typed views of them that the kernel sees by name."""

import mmap
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flatlang.engine.memory import WORTH_ASKING, Budget

Block = bytearray | mmap.mmap
Pages = tuple[int, dict[int, bytes]]  # a block's size, and by their starts the pages that are not blank
BLANK_PAGE = bytes(4096)

ITEM_SIZES = {"B": 1, "b": 1, "H": 2, "h": 2, "I": 4, "i": 4, "q": 8, "d": 8}


def _block(size: int) -> Block:
    """Zeros. A large block takes up memory only where it is written."""
    if size < WORTH_ASKING:
        return bytearray(size)
    try:
        if sys.platform == "win32":
            return mmap.mmap(-1, size)
        return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except (OSError, OverflowError):
        raise MemoryError from None


class Buffers:
    def __init__(self, names: dict[str, Any], budget: Budget, replaced: Callable[[], None]) -> None:
        self._names, self._budget, self._replaced = names, budget, replaced
        self.blocks: dict[str, Block] = {}
        # For each block, the format of each of its views. The first view has the block's own name.
        self.views: dict[str, dict[str, str]] = {}

    def define(self, name: str, format: str, items: int, **other_views: str) -> None:
        self.drop(name)
        size = -(-max(items, 1) * ITEM_SIZES[format] // 8) * 8
        self._budget.reserve(size)
        self.install(name, _block(size), {name: format, **other_views})

    def prefer_large_pages(self, name: str) -> None:
        """For a buffer that is used all over, where small pages would each cost a fault and a place in the TLB."""
        if isinstance(block := self.blocks[name], mmap.mmap) and sys.platform == "linux":
            with suppress(OSError):
                block.madvise(mmap.MADV_HUGEPAGE)

    def install(self, name: str, block: Block, views: dict[str, str]) -> None:
        self.blocks[name], self.views[name] = block, views
        for view, format in views.items():
            self._names[view] = memoryview(block).cast(format)  # type: ignore[call-overload]
        if name == "agents":
            self.prefer_large_pages(name)
        self._replaced()

    def drop(self, name: str) -> None:
        for view in self.views.pop(name, ()):
            del self._names[view]
        self.blocks.pop(name, None)
        self._replaced()

    def grow(self, name: str, items: int) -> None:
        old, views = self.blocks[name], self.views[name]
        needed = -(-items * ITEM_SIZES[views[name]] // 8) * 8
        if needed <= len(old):
            return
        size = max(needed, 2 * len(old))
        if size >= WORTH_ASKING and not self._budget.allows(size - len(old)):
            size = max(needed, len(old) // 64 * 72)
            self._budget.check(size - len(old))
        if isinstance(old, mmap.mmap) and sys.platform == "linux":
            self._extend(name, old, size)
        else:
            block = _block(size)
            block[: len(old)] = old
            self.install(name, block, views)

    def _extend(self, name: str, block: mmap.mmap, size: int) -> None:
        """Linux moves the pages instead of copying them, so a world never stands in memory twice."""
        for view in self.views[name]:
            self._names[view].release()
        try:
            block.resize(size)
        except OSError:
            raise MemoryError from None
        finally:
            self.install(name, block, self.views[name])

    def copy(self, name: str, size: int | None = None) -> bytes:
        used = memoryview(self.blocks[name])[:size]
        self._budget.reserve(len(used))
        return bytes(used)

    def load(self, name: str, contents: bytes, views: dict[str, str]) -> None:
        """Makes the buffer hold just this."""
        if name in self.blocks and len(self.blocks[name]) == len(contents) and self.views[name] == views:
            self.blocks[name][:] = contents
            return
        self.drop(name)
        block = _block(len(contents))
        block[:] = contents
        self.install(name, block, views)

    def copy_pages(self, name: str, size: int | None = None) -> Pages:
        """As `copy`, but blank pages take no memory."""
        block = self.blocks[name]
        size = len(block) if size is None else min(size, len(block))
        starts = [at for at in range(0, size, len(BLANK_PAGE)) if block[at : at + len(BLANK_PAGE)] != BLANK_PAGE]
        self._budget.reserve(len(starts) * len(BLANK_PAGE))
        return size, {at: bytes(block[at : min(at + len(BLANK_PAGE), size)]) for at in starts}

    def load_pages(self, name: str, contents: Pages, views: dict[str, str]) -> None:
        size, pages = contents
        if name not in self.blocks or len(self.blocks[name]) != size or self.views[name] != views:
            self.drop(name)
            self.install(name, _block(size), views)
        block = self.blocks[name]
        for at in range(0, size, len(BLANK_PAGE)):
            page = pages.get(at) or BLANK_PAGE[: size - at]
            if block[at : at + len(page)] != page:
                block[at : at + len(page)] = page
