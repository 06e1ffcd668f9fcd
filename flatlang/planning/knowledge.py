"""What the planner knows of hidden fields: the settings that fit all that has been seen, kept up as things happen.

A hidden field that a setting does not give may hold anything. It is split into its values only once some code reads it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

from flatlang.base import limits
from flatlang.base.subset import Fault
from flatlang.builtins.script import Observing
from flatlang.engine.tiers import WARM_UP
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.kernel.shared import COUNT, KIND, KNOWING, RECORDS, ROSTER_ROW, SERIAL, SERIALS, TRYING, UNSEEN
from flatlang.language.outline import Field, code_range
from flatlang.language.types import DIRECTION, Point
from flatlang.planning.kernel.trials import POSE_CELL, POSE_KIND, pose_kind
from flatlang.planning.reach import Reach, reaches
from flatlang.planning.settings import Address, Knowledge, Setting
from flatlang.planning.stage import Stage, word_at

# The bits of a pose that say whether it is alive, its heading, and its cell.
POSE_PARTS = (1, (1 << POSE_KIND) - 2, -1 << POSE_CELL)

Sighting = tuple[Point, bool]


class Mutable(Protocol):
    muted: bool


class Unseen(Exception):
    """Code on trial has read a hidden field that its setting does not give."""


class TooManySettings(Fault):
    pass


class Result(NamedTuple):
    before: Setting
    after: Setting  # all that differs from the true world as it was
    hidden: Setting
    sighting: Sighting


@dataclass
class KnowledgeTracker(Observing):
    world: World
    console: Mutable

    # ---- Called by the kernel

    def read_unseen(self, holder: int, slot: int) -> None:
        raise Unseen(holder, 1 + slot)

    def obey_observed(self, agent: int, key: str, obey: Callable[[int, str], None]) -> None:
        self._follow_if_possible(obey.__name__, self._action(obey, obey, agent, key), agent)

    def tick_observed(self) -> None:
        self._follow_if_possible("run_tick", self._tick, 0)

    def _tick(self) -> None:
        if self.world.kernel.STENCILLED:
            self.world.kernel.lose_track()
        self.world.call(self.world.kernel.run_tick, self.world.population + 1)

    def send_seen(self, text: str, agent: int, seen: Point, read: Callable[..., Any], obey: Callable[..., Any]) -> None:
        self.world.kernel.tell_commands(0)
        self._follow(
            obey.__name__, self._action(self.world.kernel.send_text, obey, agent, text, read, obey), agent, seen
        )
        self.world.kernel.tell_commands(1)

    def _action(self, function: Callable[..., Any], obey: Callable[..., Any], *arguments: object) -> Callable[[], None]:
        return partial(self.world.call, function, WARM_UP if obey.__name__ in self.world.code.heavy else 0, *arguments)

    # ---- Settings

    @contextmanager
    def muted(self) -> Iterator[None]:
        before, self.console.muted = self.console.muted, True
        try:
            yield
        finally:
            self.console.muted = before

    def settings(self) -> list[Setting]:
        """What the script itself has changed since they were kept is changed in all, or if hidden is unknown again."""
        world = self.world
        known: Knowledge | None = world.knowledge
        if known is None or not (known.outline is world.outline or self._still_applies(known)):
            return [{}]
        now = {address: word_at(world, address) for address in known.truth}
        if now == known.truth:
            return known.settings
        settings = [dict(setting) for setting in known.settings]
        for address in [address for address in now if now[address] != known.truth[address]]:
            is_pose = address[0] >= 0 and address[1] == 0
            changed = sum(part for part in POSE_PARTS if part & (now[address] ^ known.truth[address]))
            for setting in settings:
                if (word := setting.pop(address, None)) is not None and is_pose:
                    setting[address] = word & ~changed | now[address] & changed
        return self.keep(settings)

    def _still_applies(self, known: Knowledge) -> bool:
        """Declarations have been entered since."""
        old, new = ({(f.key, f.slot, str(f.type)) for f in each.fields} for each in (known.outline, self.world.outline))
        return old <= new and (known.layout == self.world.layout or all(holder >= 0 for holder, _ in known.truth))

    def keep(self, settings: Iterable[Setting]) -> list[Setting]:
        world = self.world
        distinct = list({frozenset(setting.items()): setting for setting in settings}.values())
        truth = {address: word_at(world, address) for setting in distinct for address in setting}
        for holder in {holder for holder, _ in truth if holder > 0}:
            world.kernel.pin(holder)
        world.knowledge = Knowledge(distinct, truth, world.outline, world.layout) if truth else None
        world.registers[KNOWING] = bool(truth)
        return distinct or [{}]

    def _hidden_field(self, address: Address) -> Field | None:
        holder, part = address
        fields = self.world.outline.owners[self.world.kernel.kind_of(holder)].fields.values() if holder >= 0 else ()
        return next((field for field in fields if field.hidden and 1 + field.slot == part), None)

    def field_of(self, unseen: Unseen) -> Field:
        """To be asked while the trial that read it is still on."""
        field = self._hidden_field(unseen.args)
        assert field
        return field

    def values_of(self, field: Field) -> range | tuple[int, ...]:
        if field.type == DIRECTION:
            return tuple(self.world.kernel.AROUND)
        declared = self.world.declared.get(field.key)
        low, high = code_range(field, (declared.low, declared.high) if declared else (0, 0))
        return range(low, high + 1)

    def split(self, settings: list[Setting], address: Address, field: Field, others: int = 0) -> list[Setting]:
        values, found = self.values_of(field), list[Setting]()
        for setting in settings:
            found += (
                [setting]
                if address in setting
                else [setting | {address: each} for each in values[: limits.HIDDEN_SETTINGS + 1]]
            )
            if others + len(found) > limits.HIDDEN_SETTINGS:
                title = "with `{}`, the hidden fields have more than the limit of {:,} settings\ngive them fewer values"
                raise TooManySettings(title, field.name, limits.HIDDEN_SETTINGS)
        return found

    def stage_for(self, reach: Reach, settings: list[Setting], agent: int, *kinds: int) -> Stage:
        words = [(*address, word) for setting in settings for address, word in setting.items() if address[0] > 0]
        posed = {pose_kind(word) for _, part, word in words if part == 0}
        return Stage(self.world, reach, {agent, *(holder for holder, _, _ in words)}, {*kinds, *posed})

    # ---- Following what happens

    def _follow_if_possible(self, name: str, action: Callable[[], None], agent: int) -> None:
        try:
            self._follow(name, action, agent, None)
        except TooManySettings:
            # Nobody has asked for a plan yet, and to know nothing is always safe.
            self.keep([])
            self._act(action)

    def _act(self, action: Callable[[], None]) -> None:
        self.world.registers[TRYING] = 1
        try:
            action()
        finally:
            self.world.registers[TRYING] = 0

    def _follow(self, name: str, action: Callable[[], None], agent: int, seen: Point | None) -> None:
        """Does it in every setting, then in the true world, and keeps those in which the agent ends up the same."""
        reach, settings = self.world.code.analysed(reaches)[name], self.settings()
        if self._is_foregone(reach, settings):
            self._act(action)
            if seen:
                self._sighting_that_fits([self._sighting(agent)], seen)
            return
        stage = self.stage_for(reach, settings, agent)
        with stage.watching():
            results, faults = self._try_each(stage, settings, action, agent)
            if seen and results:
                sighting = self._sighting_that_fits([result.sighting for result in results], seen)
                self._adopt(stage, [result.before for result in results if result.sighting == sighting])
            elif seen:
                raise faults[0]
            action()
            sighting = self._sighting(agent)
            fitting = [result for result in results if result.sighting == sighting]
            start = stage.at_start(stage.differences())
            self._add_absentees(fitting)
            self.keep(self._against_truth(result, start, reach) for result in fitting)

    def _is_foregone(self, reach: Reach, settings: list[Setting]) -> bool:
        """Whether it must do the same in every setting, and leave them as they are."""
        known, roster = self.world.knowledge, self.world.kernel.roster
        fields = {address: self._hidden_field(address) for address in (known.truth if known else ())}
        if reach.hidden_written or None in fields.values():
            return False
        for field in reach.hidden_read:
            kind = self.world.outline.kinds.get(field.owner)
            if kind and (field.owner in reach.named or reach.holders):
                return False
            addresses = [address for address in fields if fields[address] is field and self._is_present(address[0])]
            if len(addresses) < (roster[kind.number * ROSTER_ROW + COUNT] if kind else 1):
                return False
            if any(setting.get(at) != word_at(self.world, at) for at in addresses for setting in settings):
                return False
        return True

    def _is_present(self, holder: int) -> bool:
        return holder == 0 or bool(self.world.kernel.is_alive(holder))

    def _sighting(self, agent: int) -> Sighting:
        return self.world.kernel.place_of(agent), self.world.kernel.is_alive(agent)

    def _try_each(
        self, stage: Stage, settings: list[Setting], action: Callable[[], None], agent: int
    ) -> tuple[list[Result], list[Fault]]:
        """A setting in which it fails has no result: if the true world gets through, that setting is not the one."""
        results, faults, waiting = list[Result](), list[Fault](), settings[::-1]
        while waiting:
            setting = waiting.pop()
            with self.muted(), stage.trying():
                stage.hide(setting)
                try:
                    action()
                except Unseen as unseen:
                    waiting += self.split([setting], unseen.args, self.field_of(unseen), len(results) + len(waiting))[
                        ::-1
                    ]
                except Stopped:
                    raise
                except Fault as fault:
                    faults.append(fault)
                else:
                    results.append(Result(setting, stage.differences(), stage.hidden_words(), self._sighting(agent)))
        return results, faults

    def _sighting_that_fits(self, sightings: list[Sighting], seen: Point) -> Sighting:
        """A place off the world means that the agent is lost. On a cell, it is taken to be alive if it can be."""
        kernel = self.world.kernel
        is_inside, place = kernel.inside(seen), kernel.wrapped(seen)
        for where, is_alive in sorted(sightings, key=lambda sighting: not sighting[1]):
            if where == place if is_inside else not is_alive:
                return where, is_alive
        possible = dict.fromkeys(f"at {where}" if is_alive else "lost" for where, is_alive in sightings)
        title = "the agent is seen {}, and no setting of the hidden fields fits that\nit can only be {}"
        raise Fault(title, f"at {seen}" if is_inside else "off the world", " or ".join([*possible][:8]))

    def _adopt(self, stage: Stage, settings: list[Setting]) -> None:
        """The true world stays as it is if it is one of them."""

        def distance(setting: Setting) -> int:
            return sum(word != word_at(self.world, address) for address, word in setting.items())

        stage.put(min(settings, key=distance))

    def _add_absentees(self, results: list[Result]) -> None:
        """An agent that was spawned only in other settings gets a record here too, as a removed one."""
        kernel = self.world.kernel
        poses = {holder: word for result in results for (holder, part), word in result.after.items() if part == 0}
        while kernel.roster[RECORDS] in poses:
            agent = kernel.blank_record()
            kernel.agents[agent * kernel.RECORD + KIND] = pose_kind(poses[agent])
            kernel.agents[agent * kernel.RECORD + SERIAL] = kernel.roster[SERIALS]
            kernel.roster[SERIALS] += 1

    def _against_truth(self, result: Result, start: Setting, reach: Reach) -> Setting:
        words = (start | result.after).items()
        visible = {at: word for at, word in words if at not in result.hidden and word != word_at(self.world, at)}
        # Every setting is given the true random numbers, so what they decide must not count as known.
        drawn = reach.hidden_written if reach.is_random else set()
        hidden = {
            at: word for at, word in result.hidden.items() if word != UNSEEN and self._hidden_field(at) not in drawn
        }
        return visible | hidden
