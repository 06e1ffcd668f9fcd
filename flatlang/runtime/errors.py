"""Takes what went wrong as a script ran, and leaves a diagnostic: the place, the tick, the agent and the chain."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Callable
from itertools import groupby

from flatlang.base.diagnostics import Diagnostic, Interrupted, RunError, Span, printable
from flatlang.base.subset import Fault
from flatlang.compile.compiler import Script
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.kernel.shared import TICKING
from flatlang.native.frames import frames_of
from flatlang.syntax.sources import library_source

LONGEST_QUOTE = 60
LONGEST_CHAIN = 8
# A dispatcher stands at the `follows` that brought a handler in, or else at the owner's own member.
OWN_MEMBERS = ("on ", "var ", "hidden ")


class _Words(string.Formatter):
    def convert_field(self, value: object, conversion: str | None) -> object:
        if isinstance(value, bool):
            return str(value).lower()
        if conversion and isinstance(value, str):
            quoted = value[:LONGEST_QUOTE]
            hidden = next((each for each in quoted if not each.isprintable()), " ")
            name = unicodedata.name(hidden, "") if hidden != " " else ""
            named = f" (with the character {name})" if name else ""
            return f'"{printable(quoted)}{"..." * (len(value) > LONGEST_QUOTE)}"{named}'
        return value


def run_error(error: BaseException, script: Script, world: World, name_of: Callable[[int], str], read: str) -> RunError:
    frames = frames_of(error)
    spans = script.sites.spans()
    places = [(script.titles.get(frame.function, ""), spans.get(frame.line)) for frame in frames]
    places = [
        place for place in places if not (place[1] and place[1].source.standard and place[1].source is library_source())
    ]
    while len(places) > 1 and places[-1][0] is None:
        places.pop()
    span = places[-1][1] if places else None
    title, hint = _words(error, span, world)
    notes: list[str] = []
    if not isinstance(error, Stopped):
        when = f"at tick {world.tick}" if world.shape and (world.tick or world.registers[TICKING]) else ""
        agent = next((frame.agent for frame in reversed(frames) if frame.agent), 0)
        who = f"for {name_of(agent)} at {world.kernel.place_of(agent)}" if agent else ""
        circumstances = [f"this happened {', '.join(filter(None, [when, who]))}"] if when or who else []
        notes += getattr(error, "__notes__", circumstances)
        notes += _chain(places)
    elif world.shape:
        notes += getattr(error, "__notes__", [])
        notes.append(f"the world is at tick {world.tick}")
    diagnostic = Diagnostic(title, span, "", notes + ([read] if read else []), hint)
    return Interrupted(diagnostic) if isinstance(error, Stopped) else RunError(diagnostic)


def _words(error: BaseException, span: Span | None, world: World) -> tuple[str, str]:
    if isinstance(error, Fault):
        title, _, hint = error.template.partition("\n")
        words = _Words().format(f"{title}\0{hint}", *error.values)
        title, _, hint = words.rpartition("\0")
        return title, hint
    if isinstance(error, MemoryError):
        return "the machine has no more memory for this", ""
    if isinstance(error, RecursionError):
        return "this is nested too deeply", ""
    assert isinstance(error, NameError)
    if (error.name or "").lstrip("v").startswith("_") and span:
        hint = "rule arguments and ranges are fixed at the `world` line, so put it above that"
        return f"`{span.text}` is used before it is given a value", "move its `let` up" if world.shape else hint
    if world.shape is None:
        return "there is no world yet", "make one first, as in `world 10 by 10`"
    return f"`{span.text if span else error.name}` has no value yet", "declare it above its first use"


def _chain(places: list[tuple[str | None, Span | None]]) -> list[str]:
    """Innermost first. Each names a handler or a function, where the user follows its rule, and what called it."""
    links: list[tuple[str, Span | None, Span | None]] = []
    caller: Span | None = None
    dispatcher: Span | None = None
    for title, span in places:
        if title:
            links.append(
                (title, dispatcher if dispatcher and not dispatcher.text.startswith(OWN_MEMBERS) else None, caller)
            )
        caller, dispatcher = (caller, span) if title is None else (span, None)
    lines: list[str] = []
    for (title, followed, caller), same in groupby(reversed(links)):
        if len(lines) == LONGEST_CHAIN:
            return [*lines, "and so on"]
        times = f" ({count:,} times)" if (count := len([*same])) > 1 else ""
        lines.append(
            f"in {title}{f' (followed at {followed})' if followed else ''}{f', from {caller}' if caller else ''}{times}"
        )
    return lines
