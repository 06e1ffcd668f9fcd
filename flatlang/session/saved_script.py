"""Takes a live script and leaves the text of a script that is meant to give the same state.

It is written from the state, never from the entries, so it holds whatever led there.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path

from flatlang.check.bundles import bundled
from flatlang.check.modules import Module
from flatlang.engine.rays import Skip
from flatlang.engine.world import VERDICT_REGISTERS
from flatlang.kernel.shared import RANDOM, SERIALS
from flatlang.language import ir
from flatlang.language.type_names import type_name
from flatlang.language.types import kinds_in
from flatlang.language.values import agents_in, quoted
from flatlang.session import tables
from flatlang.session.literals import Literals
from flatlang.session.state import Session
from flatlang.syntax import tree

INDENT = "    "


def _raw_text(lines: Iterable[str]) -> str:
    return '"""\n' + "".join(f"{INDENT}{line}\n" for line in lines) + '"""'


def _written(node: tree.Node, start: int | None = None) -> str:
    """Without the comments at its end, which belong to whatever came next."""
    text, start = node.span.source.text, node.span.start if start is None else start
    after_texts = max([start, *(each.span.end for each in node.walk() if isinstance(each, tree.TextLiteral))])
    return text[start:after_texts] + re.sub(r"(\n(#.*)?)+\Z", "", text[after_texts : node.span.end].rstrip())


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, paragraphs)) + "\n"


class SaveWriter:
    def __init__(self, session: Session, path: Path) -> None:
        self._session, self._path = session, path
        self._world, self._names = session.world, session.world.names
        self._declared = declared = session.script.program.declarations
        self._variables, self._used_constants, self._owned_constants = (
            {name: each for name, each in variables.items() if each.symbol in self._names}
            for variables in (declared.variables, declared.used_constants(), declared.owned_constants)
        )
        every = [*self._variables.values(), *self._used_constants.values(), *self._owned_constants.values()]
        self._values = [(self._names[each.symbol], each.type) for each in every]
        nodes = [node for module in declared.script.visible() for node in module.declarations.values()]
        inner = (each for node in [*nodes, declared.world] if node for each in node.walk())
        self._functions = {each.name.value for each in inner if isinstance(each, tree.FunctionDecl)}

    def call(self, function: str, *arguments: object) -> str:
        """A built-in function that the script hides answers to its name with underscores after it."""
        while function in self._functions:
            function += "_"
        return f"{function}({', '.join(map(str, arguments))})"

    def parts(self, is_fixed: bool, is_plain: bool) -> tuple[str, str]:
        """The declarations, then the state. If `is_fixed`, the declarations run nothing, and the state has more."""
        world = self._world
        literals = Literals(world, self._values, self.call, is_plain)

        def let(name: str, variable: ir.Variable) -> str:
            ends = [self._names[f"{end}{variable.symbol}"] for end in "ab" if variable.bounds]
            ends = [literals.of(end, variable.type) if isinstance(end, float) else str(end) for end in ends]
            written = "..".join(ends) or literals.annotation(variable.type)
            value = literals.of(self._names[variable.symbol], variable.type)
            return f"let {name}{': ' * bool(written)}{written} = {value}"

        def constant(name: str, variable: ir.Variable) -> str:
            return self.call("restore_constant", quoted(name), literals.of(self._names[variable.symbol], variable.type))

        def lines(need_agents: bool) -> list[str]:
            return [
                write(name, each)
                for write, variables in ((let, self._variables), (constant, self._used_constants))
                for name, each in variables.items()
                if bool(kinds_in(each.type)) == need_agents
            ]

        declarations = [*self._uses(), "\n".join(lines(False)), *self._declarations(is_fixed)]
        state = [*(self._set_up() if is_fixed else ()), *self._contents] if world.shape else []
        state.append("\n".join(lines(True)))
        if is_fixed:
            state.append("\n".join(map(constant, self._owned_constants, self._owned_constants.values())))
        return _joined(declarations), _joined([*state, "\n".join(self._registers())])

    # ---- Declarations

    def _uses(self) -> Iterator[str]:
        """The user's own files travel with the script. A file beside it must not take a standard rule's place."""

        def is_found(module: Module) -> bool:
            beside = [self._path.with_name(f"{name}.flat") for name in module.sources()]
            is_standard = all(source.standard for source in module.sources().values())
            return is_standard and not any(path.exists() or path == self._path for path in beside)

        for are_found, modules in groupby(self._declared.script.uses.values(), is_found):
            if are_found:
                yield f"use {', '.join(module.name for module in modules)}"
            for module in () if are_found else modules:
                yield f"use {module.name} from {_raw_text(bundled(module.sources(), self._declared.kinds))}"

    def _declarations(self, is_fixed: bool) -> Iterator[str]:
        nodes, outline = self._declared.script.declarations, self._world.outline
        yield from (_written(node) for name, node in nodes.items() if name not in outline.kinds)
        if (line := self._declared.world) and (shape := self._world.shape):
            size = f"{shape.width} by {shape.height}" if outline.bounded else "unbounded"
            options = outline.options + ", saved" * is_fixed
            yield f"world {size}{options}{_written(line, [line.shape, *line.options][-1].span.end)}"
        yield from (_written(nodes[name]) for name in outline.kinds if name in nodes)

    # ---- State

    def _table(self, function: str, lines: Iterable[str], *before: object) -> str:
        return self.call(function, *before, _raw_text(lines)) if (lines := list(lines)) else ""

    def _set_up(self) -> Iterator[str]:
        for name, field in self._world.outline.cells.items():
            if not self._world.declared_by.get(field.key):
                type = "range" if field.ranged else type_name(field.type)
                looks = (look for pair in zip(field.glyphs, field.colors, strict=True) for look in pair)
                yield self.call("restore_field", *map(quoted, [name, type, *looks]))
        yield self.call("restore_world", _raw_text(tables.range_lines(self._world)))

    @cached_property
    def _contents(self) -> list[str]:
        world, skips = self._world, self._world.skips
        assert world.shape
        # Only the cells that are stored go into their tables.
        world.skips = ()
        try:
            held = [agent for value, type in self._values for agent in agents_in(value, type)]
            settings = list(tables.setting_lines(world, self._session.tracker.settings(), held.append))
            agents = list(tables.agent_lines(world, [*held, *tables.agents_in_cells(world)]))
            cells = [
                self._table("restore_cells", tables.cell_lines(world, field), quoted(name))
                for name, field in world.outline.cells.items()
            ]
        finally:
            world.skips = skips
        spawned, blank = world.kernel.roster[SERIALS], tables.blank_chunks(world, self._session.runner.skips)
        stored = self._session.runner.skips.chunk_places()
        return [
            self._table("restore_map", map(tables.spelled, world.shape.rows)),
            self.call("restore_agents", _raw_text(agents), spawned) if agents or spawned else "",
            *cells,
            *(
                self._table("restore_highway", [*blank, *tables.highway_lines(world, skip)], skip.drift, skip.periods)
                if isinstance(skip, Skip)
                else self._table("restore_tree", tables.tree_lines(world, skip.without(stored)))
                for skip in skips
            ),
            self._table("restore_knowledge", settings),
        ]

    def _registers(self) -> Iterator[str]:
        world = self._world
        *verdicts, period, onset, x, y = (world.registers[place] for place in VERDICT_REGISTERS)
        if world.shape and world.verdicts_sought:
            yield self.call("restore_findings", *(str(bool(each)).lower() for each in verdicts), period, onset, (x, y))
        if world.shape and world.tick:
            yield self.call("restore_tick", world.tick)
        yield self.call("restore_random", world.registers[RANDOM])
