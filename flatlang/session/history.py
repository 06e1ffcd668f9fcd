"""Takes stages and runs them on a live world, whole or not at all. It remembers them, for `undo` and `back`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, Interrupted, RunError
from flatlang.base.subset import Fault
from flatlang.engine.migration import forget_agents, migrate
from flatlang.engine.views import living
from flatlang.kernel.shared import RECORDS, SERIAL, TICK
from flatlang.language.code import Until
from flatlang.language.ir import Variable, mangled
from flatlang.language.outline import WORLD, Field
from flatlang.language.types import kinds_in
from flatlang.language.values import agents_in
from flatlang.session.checkpoints import VARIABLE, Checkpoint, Checkpoints
from flatlang.session.stages import EntryStage
from flatlang.session.state import Session
from flatlang.session.timeline import Arrived, Mark, Timeline


@dataclass
class Record:
    """An entry that changed something."""

    title: str
    before: Checkpoint
    timeline: Timeline
    stages: list[EntryStage] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.before.size + sum(mark.checkpoint.size for mark in self.timeline.marks)


class History:
    def __init__(self, session: Session) -> None:
        self._session, self._world, self._names = session, session.world, session.world.names
        self._checkpoints = Checkpoints(session)
        self._records: list[Record] = []
        self._is_taking_on = False

    # ---- Entries

    def perform(self, title: str, stages: list[EntryStage]) -> Any:
        """Gives the value of a last bare expression."""
        if all(stage.only_reads for stage in stages):
            return self._play(stages, Timeline(self._world, False))
        before = self._checkpoint(any(stage.changes_world for stage in stages))
        timeline = Timeline(self._world, stages[0].script.program.makes_world, partial(self._mark, stages))
        record = Record(title, before, timeline, stages)
        try:
            value = self._play(stages, timeline)
        except Interrupted as stop:
            if self._is_taking_on or (self._world.shape is None and self._session.script.program.declarations.world):
                self._checkpoints.put_back(before)
            else:
                self._take_back_half_tick(record, stop)
                self._keep(record)
            raise
        except BaseException:
            self._checkpoints.put_back(before)
            raise
        self._keep(record)
        return value

    def _checkpoint(self, with_world: bool) -> Checkpoint:
        with self._session.explaining():
            try:
                return self._checkpoints.take(with_world)
            except (Fault, MemoryError):
                self._records.clear()
                return self._checkpoints.take(with_world)

    def _mark(self, stages: list[EntryStage]) -> Mark | None:
        world, condition = self._world, self._session.runner.condition
        if all(stage.has_idle_conditions for stage in stages):
            condition = None
        elif condition and world.code.conditions.get(condition.__name__, Until()).verdicts:
            return None  # a checkpoint does not hold the states that verdicts remember
        is_kept = condition is None and self._world_bytes() <= limits.UNDO_BYTES // 4
        checkpoint = self._spare_checkpoint(stages)
        return Mark(checkpoint, world.tick, world.tick, condition, is_kept) if checkpoint else None

    def _world_bytes(self) -> int:
        return sum(map(len, self._world.buffers.blocks.values()))

    def _spare_checkpoint(self, stages: list[EntryStage]) -> Checkpoint | None:
        """None, rather than take memory that the script may need."""
        if any(stage.edits_lists for stage in stages):
            self._checkpoints.lists_changed()
        with suppress(Fault, MemoryError):
            self._world.budget.reserve(2 * self._world_bytes())
            return self._checkpoints.take(with_world=True)
        return None

    def _keep(self, record: Record) -> None:
        record.timeline.catch_up()
        record.timeline.open_mark = None
        # After Ctrl-C a `let` may not have been reached.
        declared, earlier = self._session.script.program.declarations, record.before.script.program.declarations
        every = [*earlier.variables.values(), *declared.variables.values()]
        valued = {each.name: each for each in every if each.name in declared.variables and each.symbol in self._names}
        self._declare(valued)
        self._records.append(record)
        del self._records[: -limits.UNDO_ENTRIES]
        while len(self._records) > 1 and sum(each.size for each in self._records) > limits.UNDO_BYTES:
            del self._records[0]

    def _declare(self, variables: dict[str, Variable]) -> None:
        """Leaves just these variables."""
        script = self._session.script
        declarations = replace(script.program.declarations, variables=variables)
        self._session.adopt(replace(script, program=replace(script.program, declarations=declarations)))
        symbols = {each.symbol for each in variables.values()}
        for name in [name for name in self._names if name[0] == "v" and VARIABLE.match(name)]:
            if name not in symbols:
                del self._names[name]

    def _play(self, stages: list[EntryStage], timeline: Timeline) -> Any:
        value = None
        with self._following(timeline):
            for stage in stages:
                with self._session.explaining():
                    self._take_on(stage)
                    try:
                        value = self._world.kernel.main()
                    finally:
                        if stage.edits_lists:
                            self._checkpoints.lists_changed()
        return value

    @contextmanager
    def _following(self, timeline: Timeline) -> Iterator[None]:
        self._world.kernel.supposing = timeline.supposing
        self._session.runner.observers.append(timeline)
        try:
            yield
        finally:
            self._session.runner.observers.remove(timeline)

    def _take_on(self, stage: EntryStage) -> None:
        world, program = self._world, stage.script.program
        self._is_taking_on = True
        if program.makes_world:
            world.discard()
            world.declared_by = {}
        if stage.afresh:
            forget_agents(world)
        self._session.adopt(stage.script)
        # A field's type can change with a variable's, though its owner is not declared again.
        owners = program.redeclared or (program.outline.owners if stage.reshapes else [])
        self._give_first_values(migrate(world, stage.script.code, partial(world.set_up, owners) if owners else None))
        self._is_taking_on = False

    def _give_first_values(self, fields: list[Field]) -> None:
        world = self._world
        for each in fields:
            if each.owner == WORLD:
                world.generated(f"first_0_{mangled(each.name)}")()
        for agent in list(living(world)) if any(each.owner != WORLD for each in fields) else ():
            for each in fields:
                if each.owner == agent.kind.name and self._world.kernel.is_alive(agent.record):
                    world.generated(f"first_{agent.kind.number}_{mangled(each.name)}")(agent.record)
                    self._world.kernel.poll()

    def _take_back_half_tick(self, record: Record, stop: Interrupted) -> None:
        """By replaying up to it. A second stop settles for the last mark or, where there is none, the half tick."""
        timeline, world, mark = record.timeline, self._world, record.timeline.open_mark
        if not (timeline.is_running and self._session.runner.is_mid_slice):
            return
        timeline.catch_up()
        fallback = mark.checkpoint if mark else self._spare_checkpoint(record.stages) or record.before
        try:
            with world.watchdog.guarding():
                self._replay(record, timeline.last, mark)
        except RunError:
            self._checkpoints.put_back(fallback)
            is_half_done = not mark and fallback is not record.before
            stop.diagnostic.notes[:1] = [
                f"the world is at tick {world.tick}" + ", and the next is half done" * is_half_done
            ]

    # ---- Going back

    @property
    def can_undo(self) -> bool:
        return bool(self._records)

    def undo(self) -> str:
        """Gives the title of the entry that it took back."""
        if not self.can_undo:
            raise RunError(Diagnostic("there is nothing to undo"))
        record, input = self._records.pop(), self._session.input
        self._checkpoints.put_back(record.before)
        self._session.read_from(input)
        return record.title

    def back(self, count: int) -> list[str]:
        """Gives the variables that it forgot, because they hold agents that are not yet spawned."""
        world, target = self._world, self._world.tick - count
        record = self._record_of(target)
        present = self._checkpoint(with_world=True)
        assert present.world
        variables = present.script.program.declarations.variables
        held = {name: self._serials(each) for name, each in variables.items()}

        def set_up(saved: Any = present.world) -> None:
            self._names.update(saved.fixed)
            world.declared, world.declared_by = dict(saved.declared), dict(saved.declared_by)

        try:
            self._replay(record, target, record.timeline.mark_before(target))
            self._checkpoints.put_back_script(present)
            with self._session.explaining():
                self._give_first_values(migrate(world, present.script.code, set_up))
        except BaseException:
            self._checkpoints.put_back(present)
            raise
        kept = {name: each for name, each in variables.items() if self._has_all(held[name])}
        self._declare(kept)
        self._keep(Record(f":back {count}", present, Timeline(world, False)))
        return [name for name in variables if name not in kept]

    def _record_of(self, tick: int) -> Record:
        earliest = self._world.tick
        for record in reversed(self._records):
            if record.timeline.first <= tick < record.timeline.last:
                return record
            earliest = min(earliest, record.timeline.first)
            if record.timeline.breaks:
                break
        hint = f"it can go back {self._world.tick - earliest} at most" if earliest < self._world.tick else ""
        title = f"the world is at tick {self._world.tick}, and remembers nothing before tick {earliest}"
        raise RunError(Diagnostic(title, help=hint))

    def _replay(self, record: Record, tick: int, mark: Mark | None = None) -> None:
        """From this mark, or else from the start of the entry."""
        session = self._session
        self._checkpoints.put_back(mark.checkpoint if mark else record.before)
        with session.runner.unobserved(), session.console.replaying():
            if mark:
                with session.explaining():
                    session.runner.run(tick - mark.first, mark.condition and self._names[mark.condition.__name__])
            else:
                timeline = Timeline(self._world, record.stages[0].script.program.makes_world)
                timeline.target = record.timeline.breaks, tick, record.timeline.early_ends[tick]
                with suppress(Arrived):
                    self._play(record.stages, timeline)
        self._world.clear_tick_flags()
        # Where nothing steps, a run passes all its ticks at once.
        self._world.registers[TICK] = tick

    def _serials(self, variable: Variable) -> dict[int, int]:
        """For the record of each agent that it holds."""
        kernel = self._world.kernel
        held = agents_in(self._names[variable.symbol], variable.type) if kinds_in(variable.type) else ()
        return {record: kernel.agents[record * kernel.RECORD + SERIAL] for record in held}

    def _has_all(self, serials: dict[int, int]) -> bool:
        kernel = self._world.kernel
        for record, serial in serials.items():
            if record >= kernel.roster[RECORDS] or kernel.agents[record * kernel.RECORD + SERIAL] != serial:
                return False
            kernel.pin(record)
        return True
