"""Takes commands and whom Python means them for, and leaves a call that sends them."""

from __future__ import annotations

from functools import partial

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.base.subset import Unwind
from flatlang.engine.world import World
from flatlang.kernel.shared import RECORDS, SERIAL
from flatlang.language import ir
from flatlang.language.values import agents_in
from flatlang.session.calls import HostEntry
from flatlang.session.exports import Agent, check_known
from flatlang.session.preparing import of_type
from flatlang.session.routines import Routine, Routines
from flatlang.session.state import Session


class Sender:
    def __init__(self, session: Session, routines: Routines) -> None:
        self._session, self._world, self._routines = session, session.world, routines
        self._records: dict[int, int] = {}  # by an agent's number; it may be out of date
        self._handlers: dict[str, tuple[Routine, str, str]] = {}

    def call(self, commands: str, to: Agent | str) -> HostEntry:
        world = self._world
        if isinstance(to, Agent):
            kind, records, who = to.kind, [self._record_of(to)], f"{to.kind} {to.number}"
        elif variable := self._session.script.program.declarations.variables.get(who := of_type("to", to, str, Agent)):
            type = variable.type
            if not (kind := type.kind or (type.items[0].kind if type.name == "list" else "")):
                raise RunError(Diagnostic(f"`{to}` holds `{type}`, and commands go to an agent or a list of them"))
            records = [world.names[variable.symbol]] if type.kind else [*agents_in(world.names[variable.symbol], type)]
        else:
            check_known(
                "variable or kind", to, [*self._session.script.program.declarations.variables, *world.outline.kinds]
            )
            kind, records = to, world.kernel.agents_of(world.outline.kinds[to].number)
        return HostEntry(
            f'send "{commands}" to {who}', partial(_send, world, records, commands, *self._handlers_of(kind))
        )

    def _handlers_of(self, kind: str) -> tuple[str, str]:
        """The symbols of what reads the kind's commands, and of what obeys one."""
        routine = self._routines.require_one(f'send "" to {kind}')
        if kind not in self._handlers or self._handlers[kind][0] is not routine:
            read, obey = next(
                piece.arguments[2:]
                for piece in ir.walk(routine.function.body)
                if isinstance(piece, ir.Primitive) and piece.name == "send_text"
            )
            assert isinstance(read, ir.Load) and isinstance(obey, ir.Reference)
            self._handlers[kind] = routine, read.variable.symbol, obey.function.symbol
        return self._handlers[kind][1:]

    def _record_of(self, agent: Agent) -> int:
        """0 for an agent that has been removed and forgotten. Like any removed one, it ignores commands."""
        kernel = self._world.kernel
        record, size, count = self._records.get(agent.number, 0), kernel.RECORD, kernel.roster[RECORDS]
        if (
            not 0 < record < count
            or kernel.agents[record * size + SERIAL] + 1 != agent.number
            or not kernel.is_alive(record)
        ):
            serials = kernel.agents[SERIAL : count * size : size].tolist()
            self._records = {serial + 1: at for at, serial in enumerate(serials) if at and kernel.is_alive(at)}
            record = self._records.get(agent.number, 0)
        kind = self._world.outline.kinds.get(agent.kind)
        if not kind or (record and kernel.kind_of(record) != kind.number):
            raise RunError(Diagnostic(f"this world has no {agent.kind} {agent.number}", help="ask `agents()` again"))
        return record


def _send(world: World, records: list[int], commands: str, read: str, obey: str) -> None:
    names = world.names
    for record in records:
        try:  # noqa: SIM105 (`suppress` would be a tenth of the call)
            names["send_from_script"](record, commands, names[read], names[obey])
        except Unwind:
            pass
