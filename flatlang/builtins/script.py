"""The primitives that the session provides, since they need the world as a whole. `World.offer` binds them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from flatlang.builtins.plans import Plan
from flatlang.language.outline import GivenMap
from flatlang.language.primitives import Changes, Facts, Places, Reads, hosted
from flatlang.language.types import Point

Handler = Callable[..., Any]

WORDING = Facts(reads=[Reads.IDENTITY], changes=(), fails=True, places=Places.SEES)
PRINTING = Facts(reads=[Reads.IDENTITY], changes=[Changes.OUTPUT], fails=True, places=Places.SHOWS)


def _scripts_own(*changes: Changes) -> Facts:
    return Facts(reads=(), changes=changes, fails=True, places=Places.SEES)


class Printing(Protocol):
    """A form says where the values go, and what types they have."""

    @hosted(WORDING, "text({T}) -> text")
    def formatted(self, number: int, *values: Any) -> str:
        """The value as `print` writes it."""

    @hosted(WORDING, "join({list[T]}) -> text", "join({list[T]}, {text}) -> text")
    def join(self, number: int, items: list[Any], separator: str = "") -> str:
        """The items as one text, with the separator between them."""

    @hosted(PRINTING, "print {T}")
    def write(self, number: int, *values: Any) -> None: ...

    @hosted(PRINTING, "report shown = {T}")
    def report(self, number: int, *values: Any) -> None: ...

    @hosted(Facts(reads=(), changes=[Changes.OUTPUT], fails=True, places=Places.SHOWS), "show")
    def show(self) -> None: ...


class Declaring(Protocol):
    @hosted(_scripts_own(Changes.DECLARATIONS))
    def set_range(self, key: str, low: int, high: int) -> None: ...

    @hosted(_scripts_own(Changes.DECLARATIONS))
    def set_default(self, key: str, value: object) -> None: ...


class GivenParams(Protocol):
    @hosted(Facts(reads=[Reads.PARAMS], changes=(), fails=False, places=Places.SEES))
    def has_param(self, name: str) -> bool: ...

    @hosted(Facts(reads=[Reads.PARAMS], changes=(), fails=False, places=Places.SEES))
    def given_param(self, name: str) -> Any: ...


class Making(Protocol):
    @hosted(_scripts_own(Changes.RESET, Changes.LIFE))
    def make_sized(self, width: int, height: int) -> None: ...

    @hosted(_scripts_own(Changes.RESET, Changes.LIFE))
    def make_mapped(self, map: GivenMap) -> None: ...

    @hosted(_scripts_own(Changes.RESET, Changes.LIFE))
    def reset(self) -> None: ...

    @hosted(
        _scripts_own(Changes.STAMP, Changes.LIFE),
        "stamp({text}, {point})",
        "stamp({list[text]}, {point})",
        "stamp({list[list[int]]}, {point})",
    )
    def stamp(self, map: GivenMap, corner: Point) -> None:
        """Lays a map on the world, with its bottom-left cell at the point."""


class Running(Protocol):
    @hosted(_scripts_own(Changes.RUN, Changes.LIFE))
    def run(self, count: int, condition: Callable[[], bool] | None = None, *handed_over: object) -> None: ...

    @hosted(_scripts_own(Changes.RUN, Changes.LIFE))
    def run_out(self) -> None: ...


class Planning(Protocol):
    @hosted(_scripts_own(Changes.PLAN))
    def plan(self, *arguments: Any) -> Plan:
        """Those of a planner's `Request`, then what is handed over to the clauses."""


class Observing(Protocol):
    @hosted(_scripts_own(Changes.SEEN, Changes.LIFE))
    def send_seen(self, text: str, agent: int, seen: Point, read: Handler, obey: Handler) -> None: ...


RESTORING = _scripts_own(Changes.RESTORE)


class Restoring(Protocol):
    """What `:save` writes calls these. No handler runs."""

    @hosted(RESTORING, "restore_tick({int})")
    def restore_tick(self, tick: int) -> None: ...

    @hosted(RESTORING, "restore_random({int})")
    def restore_random(self, state: int) -> None: ...

    @hosted(RESTORING, "restore_map({text})")
    def restore_map(self, table: str) -> None: ...

    @hosted(RESTORING, "restore_agents({text}, {int})")
    def restore_agents(self, table: str, spawned: int) -> None: ...

    @hosted(RESTORING, "restore_highway({point}, {int}, {text})")
    def restore_highway(self, drift: Point, periods: int, table: str) -> None: ...

    @hosted(RESTORING, "restore_tree({text})")
    def restore_tree(self, table: str) -> None: ...

    @hosted(RESTORING, "restore_cells({text}, {text})")
    def restore_cells(self, name: str, table: str) -> None: ...

    @hosted(RESTORING, "restored_plan() -> plan", "restored_plan({list[text]}, {int}) -> plan")
    def restored_plan(self, commands: list[str] | None = None, cost: int = 0) -> Plan: ...

    @hosted(RESTORING)
    def agent_numbered(self, kind: int, number: int) -> int: ...

    @hosted(RESTORING, "restore_knowledge({text})")
    def restore_knowledge(self, table: str) -> None: ...

    @hosted(RESTORING, "restore_findings({bool}, {bool}, {bool}, {int}, {int}, {point})")
    def restore_findings(
        self, stable: bool, repeats: bool, highway: bool, period: int, onset: int, drift: Point
    ) -> None: ...

    @hosted(RESTORING)
    def restore_world(self, width: int, height: int, table: str) -> None: ...

    @hosted(RESTORING)
    def restored(self, type: str, data: str) -> Any: ...
