"""Jobs that script code hands to the engine whole, so that their size can choose the path."""

from collections.abc import Callable
from typing import Any

from flatlang.base.diagnostics import listing
from flatlang.base.subset import Fault
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.world import World

# CPython lists this many before a native call has started.
FEW_ITEMS = 10


class Bulk:
    def __init__(self, world: World) -> None:
        self._world, self._kernel = world, world.kernel

    def send_from_script(self, agent: int, text: str, read: Callable[..., Any], obey: Callable[..., Any]) -> None:
        world, length = self._world, len(text)
        if len(self._kernel.letters) < length:
            world.buffers.grow("letters", length)
        world.buffers.blocks["letters"][: 4 * length] = text.encode("utf-32-le", "surrogatepass")
        weight = WARM_UP if obey.__name__ in world.code.heavy else 2 * length
        world.call(self._kernel.send_letters, weight, agent, length, read, obey)

    def unknown_command(self, agent: int, character: str) -> None:
        kind = self._world.outline.owners[self._kernel.kind_of(agent)]
        raise Fault("{!r} is not a command of `{}`\nit takes {}", character, kind.name, listing(kind.commands))

    def survey(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls a function that may look at every cell."""
        return self._world.call(function, self._kernel.cell_total() // 4, *arguments)

    def agents_from_script(self, kind: int) -> list[int]:
        count = self._kernel.count_of(kind)
        return (
            self._world.call(self._kernel.agents_of, count, kind) if count > FEW_ITEMS else self._kernel.agents_of(kind)
        )

    def shuffled_from_script(self, items: list[Any]) -> list[Any]:
        if len(items) <= FEW_ITEMS:
            return self._kernel.shuffled(items)
        ranks = self._world.call(self._kernel.shuffled_ranks, len(items) // 4, len(items))
        return [*map(items.__getitem__, ranks)]

    def shuffle_from_script(self, items: list[Any]) -> None:
        self._world.tiers.edited(items)
        items[:] = self.shuffled_from_script(items)
