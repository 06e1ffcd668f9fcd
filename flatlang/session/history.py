"""Takes stages and runs them on a live world, whole or not at all. It remembers them, for `undo` and `back`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, Interrupted, RunError
from flatlang.base.subset import Fault
from flatlang.engine.migration import forget_agents, migrate
from flatlang.engine.views import living
from flatlang.kernel.shared import RECORDS, SERIAL, TICK
from flatlang.language.code import Code, Until
from flatlang.language.ir import Variable, mangled
from flatlang.language.outline import WORLD, Field
from flatlang.language.primitives import Changes
from flatlang.language.types import kinds_in
from flatlang.language.values import agents_in
from flatlang.session.calls import HostEntry
from flatlang.session.checkpoints import VARIABLE, Checkpoint, Checkpoints
from flatlang.session.stages import EntryStage
from flatlang.session.state import FAILURES, Session
from flatlang.session.timeline import Arrived, Mark, Timeline

# Calls share a checkpoint until they have taken this long, and this many times what the checkpoint took.
SHARING_SECONDS, SHARING_FACTOR = 0.02, 10


Stage = EntryStage | HostEntry


@dataclass
class Record:
    """An entry that changed something, or several calls. The state between two of those is found by replaying."""

    title: str
    before: Checkpoint
    timeline: Timeline
    stages: list[Stage] = field(default_factory=list)
    spare_seconds: float = 0  # for which further calls may join it
    calls_size: int = 0

    @property
    def makes_world(self) -> bool:
        return any(isinstance(stage, EntryStage) and stage.script.program.makes_world for stage in self.stages[:1])

    @property
    def size(self) -> int:
        return self.before.size + self.calls_size + sum(mark.checkpoint.size for mark in self.timeline.marks)


def _prints(code: Code) -> bool:
    return any(Changes.OUTPUT in function.effects for function in code.functions.values())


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
        record = Record(title, before, timeline, [*stages])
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

    def take_on(self, stage: EntryStage) -> None:
        """One that declares nothing, and has no code of its own to run."""
        with self._session.explaining():
            self._take_on(stage)

    def call(self, call: HostEntry) -> Any:
        """As `perform`, but most calls take no checkpoint."""
        if call.only_reads:
            return self._act(call)
        record = self._record_for(call)
        timeline, observers, started = record.timeline, self._session.runner.observers, perf_counter()
        record.stages.append(call)
        self._world.kernel.supposing = timeline.supposing
        observers.append(timeline)
        try:
            try:
                value = self._act(call)
            finally:
                observers.remove(timeline)
        except Interrupted as stop:
            record.spare_seconds, record.calls_size = 0, record.calls_size + call.size
            self._take_back_half_tick(record, stop)
            timeline.catch_up()
            raise
        except BaseException:
            self._take_back_last()
            raise
        timeline.catch_up()
        record.calls_size += call.size
        record.spare_seconds -= perf_counter() - started
        return value

    def _act(self, call: HostEntry) -> Any:
        session = self._session
        try:
            return call.act()
        except FAILURES as error:
            raise session.explained(error) from None
        finally:
            if call.edits_lists:
                self._checkpoints.lists_changed()
            # A notebook's flush waits for another thread.
            if self._world.code.analysed(_prints):
                session.console.output.flush()

    def _record_for(self, call: HostEntry) -> Record:
        session, record = self._session, self._records[-1] if self._records else None
        if record and record.spare_seconds > 0 and (record.before.world or not call.changes_world):
            if record.before.script.code is self._world.code and record.before.input is session.input:
                return record
            record.spare_seconds = 0
        started = perf_counter()
        session.input.rewindable = True
        before = self._checkpoint(call.changes_world)
        calls: list[Stage] = []
        record = Record("", before, Timeline(self._world, False, lambda: self._mark(calls[-1:])), calls)
        record.spare_seconds = max(SHARING_SECONDS, SHARING_FACTOR * (perf_counter() - started))
        self._add(record)
        return record

    def _take_back_last(self) -> str:
        """Gives the title of that entry."""
        record, session = self._records[-1], self._session
        last, record.spare_seconds = record.stages.pop() if record.stages else None, 0
        title = last.title if isinstance(last, HostEntry) else record.title
        if not (isinstance(last, HostEntry) and record.stages):
            self._checkpoints.put_back(self._records.pop().before)
            return title
        # It is short, and to stop it would lose calls that have succeeded.
        while True:
            self._checkpoints.put_back(record.before)
            record.timeline = Timeline(self._world, False)
            with suppress(Interrupted), self._world.watchdog.guarding():
                with session.runner.unobserved(), session.console.replaying():
                    self._play(record.stages, record.timeline)
                record.timeline.catch_up()
                return title

    def _checkpoint(self, with_world: bool) -> Checkpoint:
        with self._session.explaining():
            try:
                return self._checkpoints.take(with_world)
            except (Fault, MemoryError):
                self._records.clear()
                return self._checkpoints.take(with_world)

    def _mark(self, stages: Sequence[Stage]) -> Mark | None:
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

    def _spare_checkpoint(self, stages: Sequence[Stage]) -> Checkpoint | None:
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
        self._add(record)

    def _add(self, record: Record) -> None:
        if self._records:
            self._records[-1].spare_seconds = 0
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

    def _play(self, stages: Sequence[Stage], timeline: Timeline) -> Any:
        value = None
        with self._following(timeline):
            for stage in stages:
                if isinstance(stage, HostEntry):
                    value = self._act(stage)
                    continue
                with self._session.explaining():
                    self._take_on(stage)
                    try:
                        value = self._world.kernel.main() if stage.runs else None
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
        input = self._session.input
        title = self._take_back_last()
        self._session.read_from(input)
        return title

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
            self._checkpoints.put_back_script(replace(present, reports=self._session.console.reports))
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
                timeline = Timeline(self._world, record.makes_world)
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
