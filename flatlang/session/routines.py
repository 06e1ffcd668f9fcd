"""Takes the texts that Python enters again and again, and leaves one script that has a function for each.

While a world has that script, a call neither compiles nor loads anything, and machine code stays tied to the world.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from flatlang.analysis import effects
from flatlang.analysis.streams import makes_reports
from flatlang.base.diagnostics import CheckError, Diagnostic, Source
from flatlang.check.checker import check
from flatlang.compile.compiler import Script
from flatlang.compile.outlining import edits_anything
from flatlang.language import ir
from flatlang.session.calls import HostEntry
from flatlang.session.history import History
from flatlang.session.stages import READING, EntryStage, next_stage
from flatlang.session.state import Session
from flatlang.syntax import tree
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import source_of

MOST_TEXTS = 200
# Compiling an entry costs about as much as compiling this many more routines beside it.
ROUTINES_FOR_AN_ENTRY = 12


class Routine(NamedTuple):
    function: ir.Function
    call: HostEntry
    is_expression: bool


def _declared(script: Script) -> object:
    """All that the meaning of an entry depends on."""
    declared = script.program.declarations
    variables = {
        name: (each.symbol, repr(each.type), each.fixed, not each.bounds) for name, each in declared.variables.items()
    }
    return declared.script.declarations, declared.script.uses, declared.world, variables, declared.constants.keys()


class Routines:
    def __init__(self, session: Session, history: History) -> None:
        self._session, self._history = session, history
        self._seen: dict[str, tuple[Source, list[tree.Stmt]]] = {}
        self._compiled: dict[str, Routine] = {}
        self._stage: EntryStage | None = None
        self._texts: list[str] = []  # of that
        self._missed = 0  # entries that were seen before, and compiled by themselves all the same

    def note(self, text: str, source: Source, earlier: Script) -> None:
        """Of an entry that has just run. It can become a routine if it declared nothing new."""
        if text not in self._seen and _declared(earlier) == _declared(self._session.script):
            nodes = parse(source)
            if not any(isinstance(node, tree.ParamDecl) for node in nodes):
                self._remember(text, source, nodes)
            while len(self._seen) > MOST_TEXTS:
                del self._seen[next(iter(self._seen))]

    def _remember(self, text: str, source: Source, nodes: list[tree.Stmt]) -> None:
        self._seen.pop(text, None)
        self._seen[text] = source, nodes

    def find(self, text: str) -> Routine | None:
        """Ready to be called, if the text has been seen before."""
        if self._is_ready(text):
            return self._compiled[text]
        if text not in self._seen:
            return None
        self._missed += 1
        if self._missed * ROUTINES_FOR_AN_ENTRY < len(self._compiled):
            return None
        try:
            self._compile([text])
        except CheckError:
            del self._seen[text]
        return self._compiled.get(text)

    def require(self, texts: list[str], name: str) -> list[Routine]:
        """For texts that declare nothing."""
        if not all(map(self._is_ready, texts)):
            for text in texts:
                source = source_of(text, name)
                self._remember(text, source, parse(source))
            self._compile(texts)
        return [self._compiled[text] for text in texts]

    def require_one(self, text: str) -> Routine:
        return self._compiled[text] if self._is_ready(text) else self.require([text], "<send>")[0]

    def _is_ready(self, text: str) -> bool:
        if text not in self._compiled or not self._stage:
            return False
        if self._session.world.code is not self._stage.script.code:
            if _declared(self._session.script) != _declared(self._stage.script):
                self._compiled = {}
                return False
            self._history.take_on(self._stage)
        return True

    def _compile(self, wanted: list[str]) -> None:
        """With every other text that has come twice, unless one of those no longer suits the script."""
        self._compiled, self._missed = {}, 0
        texts = [*dict.fromkeys([*filter(self._seen.get, self._texts), *wanted])]
        try:
            stage = self._stage_of(texts)
        except CheckError:
            stage = self._stage_of(texts := [*dict.fromkeys(wanted)])
        if stage.script.program.functions[0].body:
            # It works out a used file's constants, which must happen only once.
            self._history.perform(wanted[0], [stage])
            stage = self._stage_of(texts)
        self._history.take_on(stage)
        self._stage, self._texts = stage, texts
        self._compiled = dict(zip(texts, map(self._routine, texts, stage.script.program.routines), strict=True))

    def _stage_of(self, texts: list[str]) -> EntryStage:
        earlier, routines = self._session.script, [self._seen[text][1] for text in texts]
        declared = earlier.program.declarations
        stage = next_stage(check(source_of(""), [], declared, Path(), live=True, routines=routines), earlier)
        symbols = [
            {each.symbol for each in side.variables.values()} for side in (declared, stage.script.program.declarations)
        ]
        if symbols[0] != symbols[1]:
            raise CheckError(Diagnostic("a routine cannot declare a variable"))
        return stage

    def _routine(self, text: str, function: ir.Function) -> Routine:
        (source, nodes), done = self._seen[text], function.effects.keys()
        conditions = (each for each in ir.reachable(function) if each.symbol in self._session.world.code.conditions)
        reports = makes_reports(ir.reachable(function))
        call = HostEntry(
            source.text.strip(),
            partial(_call, self._session.world.names, function.symbol),
            only_reads=done <= READING and not reports,
            changes_world=not done <= effects.BESIDE_THE_WORLD,
            edits_lists=edits_anything(function.body),
            has_idle_conditions=all(each.effects.keys() <= READING for each in conditions),
        )
        return Routine(function, call, [*map(type, nodes)] == [tree.EvaluateStmt])


def _call(names: dict[str, Any], symbol: str) -> Any:
    return names[symbol]()
