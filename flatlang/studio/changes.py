"""The changes that a user makes to a take: entries, edits, params and paint."""

from __future__ import annotations

from typing import Any

from flatlang.base.diagnostics import Diagnostic, FlatError, Interrupted, RunError, Source
from flatlang.compile.compiler import Script
from flatlang.language.types import NOTHING, Point
from flatlang.language.values import imported
from flatlang.session.exports import cell_field
from flatlang.session.history import History
from flatlang.session.interludes import aside, can_go_on, redeclaration, redeclare, rejoin
from flatlang.session.preparing import given_params
from flatlang.session.stages import EntryStage, stages_of
from flatlang.studio.takes import Change, Take
from flatlang.studio.transcript import ENTRY
from flatlang.syntax.sources import source_of


class StartAgain(Exception):
    """The live world cannot take an edit. It holds the reason."""


def enter(take: Take, text: str, is_typed: bool = True) -> None:
    """An entry that only reads, or is a mistake, leaves the take as it is."""
    source = source_of(text, "<entry>")
    try:
        stages = stages_of(source, None, take.session.script, take.setup.folder)
    except FlatError:
        take.printed.write(f"{text}\n", ENTRY)
        raise
    if all(stage.only_reads for stage in stages):
        take.printed.write(f"{text}\n", ENTRY)
        with aside(take.session):
            _perform(take, source, stages)
    else:
        take.change(Change(lambda take: _enter(take, source, is_typed)))


def _enter(take: Take, source: Source, is_typed: bool) -> None:
    session, held, folder = take.session, take.session.script, take.setup.folder
    if is_typed:
        take.printed.write(f"{source.text}\n", ENTRY)
    try:
        _perform(take, source, stages_of(source, None, held, folder))
    except FlatError as error:
        take.printed.complain(error)
    if not take.is_after_script and not rejoin(session, held, folder):
        take.cut()


def _perform(take: Take, source: Source, stages: list[EntryStage]) -> None:
    session, history = take.session, History(take.session)
    try:
        value = history.perform(source.text, stages)
    except Interrupted:
        # A stop anywhere but at a moment could not be played again.
        if not take.has_halted and history.can_undo:
            history.undo()
        take.printed.note("stopped" if take.has_halted else "stopped, and taken back")
        if not take.has_halted:
            take.forget_change()
        return
    if (type := stages[-1].script.program.functions[0].result) != NOTHING and not source.text.startswith("spawn"):
        with session.explaining():
            take.printed.write(session.console.text_of(value, type) + "\n")


def edit(take: Take, script: Script) -> None:
    def act(take: Take) -> None:
        held = take.session.script
        if not (stage := redeclaration(take.session, take.edited, script, take.setup.folder)):
            raise StartAgain("")
        try:
            redeclare(take.session, stage)
        except RunError as error:
            raise StartAgain(error.diagnostic.title) from None
        take.edited = script
        if not take.is_after_script and not can_go_on(held, stage.script):
            take.cut()

    take.change(Change(act, is_lasting=True))


def set_param(take: Take, name: str, text: str) -> None:
    def act(take: Take) -> None:
        session, names = take.session, take.world.names
        symbol = session.script.program.declarations.variables[name].symbol
        value = given_params(session.script, {name: text})[name]
        if symbol not in names or f"a{symbol}" in names and not names[f"a{symbol}"] <= value <= names[f"b{symbol}"]:
            raise StartAgain("")
        session.params[name], names[symbol] = text, value

    take.change(Change(act, is_lasting=True, runs_code=False))


def paint(take: Take, name: str, text: str, places: list[Point], starts: bool) -> None:
    world = take.world
    value = _field_value(take, name, text)

    def act(take: Take) -> None:
        field, kernel = cell_field(take.world, name), take.world.kernel
        for place in filter(kernel.inside, places):
            take.world.write(field, kernel.cell_to_write(place), value)

    if world.shape:
        take.change(Change(act, runs_code=False, starts=starts))


def _field_value(take: Take, name: str, text: str) -> Any:
    try:
        return imported(text, cell_field(take.world, name).type, take.world.outline.hex)
    except ValueError as error:
        raise RunError(Diagnostic(f"`{name}` takes {error}, not `{text}`")) from None
