"""The process that holds the world. It takes the page's requests, and plays, changes and rewinds a take."""

from __future__ import annotations

import gc
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic

from flatlang.base.diagnostics import Diagnostic, FlatError, RunError, Source, did_you_mean, listing, own_fault
from flatlang.base.subset import LARGEST
from flatlang.language.given import whole_in
from flatlang.language.values import quoted
from flatlang.recording.pace import Pace
from flatlang.repl.topics import explained
from flatlang.session.preparing import given_params, prepare
from flatlang.studio import changes, exports
from flatlang.studio.controls import ParamControls, tools_of
from flatlang.studio.inbox import Inbox
from flatlang.studio.messages import Request, Setup
from flatlang.studio.monitor import Monitor
from flatlang.studio.takes import Take
from flatlang.studio.transcript import ENTRY
from flatlang.syntax.sources import source_of

IDLE_SECONDS = 0.1
# The speed that is chosen for the user, in moments a second, would end a run in about USUAL_SECONDS.
USUAL_SECONDS = 25
SMALL_WORLD, FEW_AGENTS = 1000, 10
SLOW, SMOOTH, BRISK, FAST = 8, 40, 100, 2000
COMMANDS = (":help", ":back", ":undo")


class Switch(BaseException):
    """Unwinds the take that is playing, for another."""

    def __init__(self, take: Take) -> None:
        self.take = take


def serve(connection: Connection) -> None:
    # Ctrl-C is for the server, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import_module("flatlang.native.machine")  # while the browser starts, rather than at the first Run
    gc.freeze()
    gc.set_threshold(50_000)
    TakePlayer(connection).play()


class TakePlayer:
    def __init__(self, connection: Connection) -> None:
        self._monitor, self._pace = Monitor(connection.send_bytes), Pace()
        self._pace.set_paused(True, 0)
        self._speed: float | None = None  # the user's
        self._setup = Setup(source_of(""), Path())  # what Reset starts from
        self._empty = self._script = prepare(self._setup.source, Path())
        self._controls = ParamControls(self._script)
        self._mistake: FlatError | None = None  # for which there is no script to run
        self._take = self._running = self._monitor.take = Take(self._setup, self._script)
        self._last_moment: int | None = None  # of the script, once that is seen
        self._wanted_moment = LARGEST  # of the latest step back
        self._inbox = Inbox(connection, self._monitor, lambda: self._running)

    def play(self) -> None:
        while True:
            try:
                self._take.play(self)
            except Switch as switch:
                take = switch.take
            except changes.StartAgain as refusal:
                take = self._fresh_take()
                if str(refusal):
                    take.printed.note(f"started again, because {refusal}")
            except Exception as error:
                take = self._broken_take(own_fault(error, "script"))
            ended, self._take = self._take, take
            self._running = self._monitor.take = take
            ended.release()
            self._tell_setup()
            self._last_moment = None
            self._pace.set_paused(self._pace.is_paused, 0)

    # ---- Directing

    def attend(self, take: Take) -> int:
        inbox, pace = self._inbox, self._pace
        inbox.attended = monotonic()
        inbox.has_news.clear()
        # Where nothing steps, a run passes all its ticks at once.
        wanted, self._wanted_moment = self._wanted_moment, LARGEST
        if take.moments > wanted > take.held_at >= 0:
            raise Switch(take.earlier(take.held_at))
        while inbox.requests:
            self._obey(inbox.next_request())
            if take.coming or take.goal:
                return 0
        if take.is_after_script:
            if not take.can_tick or (take.moments and not take.is_cut and self._last_moment is None):
                pace.set_paused(True, take.moments)
            self._last_moment = take.moments if self._last_moment is None else self._last_moment
        pace.speed = self._speed or self._fitting_speed()
        allowed = pace.allowance(take.moments)
        self._show(pace.is_paused and allowed < 1)
        inbox.attended = now = monotonic()
        if allowed >= 1:
            return min(int(allowed), LARGEST)
        wait = IDLE_SECONDS if pace.is_paused else max((1 - allowed) / pace.speed, self._monitor.frame_due - now)
        inbox.has_news.wait(min(wait, IDLE_SECONDS))
        return 0

    def glance(self, take: Take) -> bool:
        self._inbox.glanced = monotonic()
        if take.goal:
            return False
        self._monitor.show(is_still=False)
        return self._inbox.is_urgent

    def _fitting_speed(self) -> float:
        take, world = self._take, self._take.world
        is_small = world.shape and world.outline.bounded and world.shape.width * world.shape.height < SMALL_WORLD
        is_busy = world.outline.world.events or world.population > FEW_AGENTS
        slowest = SLOW if is_small else SMOOTH
        return min(max(max(take.planned, 4 * take.moments) / USUAL_SECONDS, slowest), BRISK if is_busy else FAST)

    def _show(self, is_still: bool) -> None:
        take, monitor, setup = self._take, self._monitor, self._setup
        monitor.tell("busy", isBusy=False)
        monitor.show(is_still)
        monitor.tell(
            "state",
            isPlaying=not self._pace.is_paused,
            isFinished=take.is_after_script
            and not take.is_cut
            and (not take.can_tick or 0 < take.moments == self._last_moment),
            canTick=not take.is_after_script or take.can_tick,
            canGoBack=take.moments > 0,
            speed=self._speed,
        )
        self._tell_setup()
        if is_still or monitor.controls_due < monotonic():
            monitor.controls_due = monotonic() + 0.5
            monitor.tell("params", params=self._controls.described(take.session, setup.params))
            monitor.tell("tools", **tools_of(take.session, self._script))

    def _tell_setup(self) -> None:
        monitor, setup = self._monitor, self._setup
        monitor.tell("applied", text=setup.source.text)
        monitor.tell("failure", **self._described_failure())
        if setup is not monitor.setup:  # its input may be long
            monitor.setup = setup
            monitor.tell("setup", seed=str(setup.seed), input=setup.input.decode(errors="replace"))

    def _described_failure(self) -> Request:
        if not (failure := self._take.failure):
            return {}
        diagnostic = failure.diagnostic
        span = diagnostic.span if diagnostic.span and diagnostic.span.source.text == self._setup.source.text else None
        return {"title": diagnostic.title, "span": span and [span.start, span.end]}

    # ---- Takes

    def _fresh_take(self) -> Take:
        self._monitor.forget_world()
        self._controls.forget_defaults()
        return self._broken_take(self._mistake) if self._mistake else Take(self._setup, self._script)

    def _broken_take(self, error: FlatError) -> Take:
        take = Take(replace(self._setup, params={}), self._empty)
        take.failure = error
        take.printed.complain(error)
        return take

    def _set_up(self, setup: Setup) -> None:
        self._setup = setup
        self._monitor.entrust(setup)

    def _start_again(self) -> None:
        raise Switch(self._fresh_take())

    @property
    def _is_live(self) -> bool:
        """Whether a change of the rules should keep the world."""
        take = self._take
        return bool(take.moments or take.changes) and not take.failure and (take.is_in_run or take.is_after_script)

    def _take_on(self, source: Source) -> None:
        """A value that the user gave a param goes when its line is edited."""
        script = prepare(source, self._setup.folder)
        before, after = self._controls.nodes, (controls := ParamControls(script)).nodes
        params = {
            name: text
            for name, text in self._setup.params.items()
            if name in after and before.get(name, after[name]).text == after[name].text
        }
        self._script, self._controls, self._mistake = script, controls, None
        self._set_up(replace(self._setup, source=source, params=params))

    # ---- Requests

    def _obey(self, request: Request) -> None:
        action: Callable[..., None] = getattr(self, f"_on_{request.pop('do')}")
        try:
            with self._take.session.guarding():
                action(**request)
        except FlatError as error:
            self._take.printed.complain(error)
        except Exception as error:
            self._take.printed.complain(own_fault(error, "script"))
        self._monitor.controls_due = 0

    def _on_greet(self) -> None:
        self._monitor.start_afresh()

    def _on_open(self, setup: Setup, change: Request | None = None) -> None:
        """A change of the set-up comes before it is run, since running it may be what ended the last process."""
        self._setup, self._script, self._controls = setup, self._empty, ParamControls(self._empty)
        self._pace.set_paused(True, 0)
        self._monitor.forget_script()
        try:
            self._take_on(setup.source)
        except FlatError as error:
            self._mistake = error
        if change:
            self._obey(change)
        self._start_again()

    def _on_apply(self, text: str, then: str = "") -> None:
        self._take_on(source_of(text, self._setup.source.name))
        self._inbox.requests.extendleft([{"do": then}] * bool(then))
        if not self._is_live:
            self._start_again()
        changes.edit(self._take, self._script)

    def _on_param(self, name: str, text: str | None) -> None:
        others = {each: value for each, value in self._setup.params.items() if each != name}
        given = {} if text is None else {name: text}
        given_params(self._script, given)
        self._set_up(replace(self._setup, params=others | given))
        take = self._take
        if text is None or name not in self._controls.live or not take.moments or take.failure:
            self._start_again()
        changes.set_param(take, name, text or "")

    def _on_seed(self, text: str) -> None:
        try:
            self._set_up(replace(self._setup, seed=whole_in(text.strip())))
        except ValueError as error:
            raise RunError(Diagnostic(f"the seed is {error}, not `{text}`")) from None
        self._start_again()

    def _on_input(self, text: str) -> None:
        self._set_up(replace(self._setup, input=text.encode(errors="replace")))
        self._start_again()

    def _on_reset(self, text: str) -> None:
        """A script with mistakes leaves the last that had none."""
        self._pace.set_paused(True, 0)
        with suppress(FlatError):
            self._take_on(source_of(text, self._setup.source.name))
        self._start_again()

    def _on_run(self) -> None:
        take = self._take
        self._pace.set_paused(False, take.moments)
        if take.is_after_script and not take.can_tick:
            self._start_again()

    def _on_pause(self) -> None:
        self._pace.set_paused(True, self._take.moments)

    _on_stop = _on_pause

    def _on_step(self) -> None:
        self._pace.step(self._take.moments)

    def _on_speed(self, speed: float | None) -> None:
        self._speed = speed

    def _on_back(self, count: int = 1) -> None:
        take, moment = self._take, max(self._take.moments - count, 0)
        self._pace.set_paused(True, moment)
        if take.moments and not take.go_back_in_run(moment):
            self._wanted_moment = moment
            raise Switch(take.earlier(moment))

    def _on_undo(self) -> None:
        take = self._take
        if not (undone := next((each for each in reversed(take.changes) if each.starts and not each.is_lasting), None)):
            raise RunError(Diagnostic("there is nothing to undo"))
        at = take.changes.index(undone)
        kept = [*take.changes[:at], *(each for each in take.changes[at:] if each.is_lasting)]
        self._pace.set_paused(True, 0)
        raise Switch(
            Take(take.setup, take.script, (replace(each, at=min(each.at, undone.at)) for each in kept), undone.at)
        )

    def _on_enter(self, text: str) -> None:
        if not text.startswith(":"):
            return changes.enter(self._take, text)
        self._take.printed.write(f"{text}\n", ENTRY)
        match text.split(None, 1):
            case [":help", *topic]:
                self._take.printed.write(explained("".join(topic), self._take.session) + "\n")
            case [":undo"]:
                self._on_undo()
            case [":back", *count] if "".join(count or "1").isdecimal():
                self._on_back(int("".join(count or "1")))
            case [command, *_]:
                hint = did_you_mean(command, COMMANDS) if command not in COMMANDS else ""
                raise RunError(Diagnostic(f"the studio has no `{text}`", help=hint or f"it has {listing(COMMANDS)}"))

    def _on_paint(self, field: str, text: str, places: list[list[str]], starts: bool) -> None:
        changes.paint(self._take, field, text, [(int(x), int(y)) for x, y in places], starts)

    def _on_drive(self, kind: str, number: int, command: str) -> None:
        changes.enter(self._take, f"send {quoted(command)} to numbered_({kind}, {number})", is_typed=False)

    def _on_export(self, format: str) -> None:
        try:
            if format == "png":
                contents = exports.picture_of(self._take)
            else:
                self._running = exports.replica(self._take)
                contents = exports.recording_of(self._running, format, self._take)
        finally:
            ended, self._running = self._running, self._take
            if ended is not self._take:
                ended.release()
        self._monitor.send("file", contents, format=format)
