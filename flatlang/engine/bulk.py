"""Jobs that script code hands to the engine whole, so that their size can choose the path."""

from collections.abc import Callable
from typing import Any

from flatlang.base.diagnostics import listing
from flatlang.base.subset import Fault
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.world import World
from flatlang.language.types import Point

# CPython lists this many before a native call has started.
FEW_AGENTS = 10


class Bulk:
    def __init__(self, world: World) -> None:
        self._world, self._names = world, world.names

    def send_from_script(self, agent: int, text: str, read: Callable[..., Any], obey: Callable[..., Any]) -> None:
        world, length = self._world, len(text)
        if len(self._names["letters"]) < length:
            world.buffers.grow("letters", length)
        world.buffers.blocks["letters"][: 4 * length] = text.encode("utf-32-le", "surrogatepass")
        weight = WARM_UP if obey.__name__ in world.code.heavy else 2 * length
        world.tiers.choose("send_letters", weight)(agent, length, read, obey)

    def unknown_command(self, agent: int, character: str) -> None:
        kind = self._world.outline.owners[self._names["kind_of"](agent)]
        raise Fault("{!r} is not a command of `{}`\nit takes {}", character, kind.name, listing(kind.commands))

    def marked_from_script(self) -> list[Point]:
        found: list[Point] = self._world.call("marked", self._names["cell_total"]() // 4)
        return found

    def agents_from_script(self, kind: int) -> list[int]:
        count = self._names["count_of"](kind)
        found: list[int] = (
            self._world.call("agents_of", count, kind) if count > FEW_AGENTS else self._names["agents_of"](kind)
        )
        return found

    def count_marked_from_script(self) -> int:
        count: int = self._world.call("count_marked", self._names["cell_total"]() // 8)
        return count
