"""Takes a live script and leaves the text of a script that gives the same world, variables and random stream.

It is written from the state, never from the entries, so it holds whatever led there.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from flatlang.analysis import effects
from flatlang.base.diagnostics import Diagnostic, ParseError, Span
from flatlang.kernel.shared import RANDOM, SERIALS
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.planning.stage import agents_in
from flatlang.session import tables
from flatlang.session.history import History
from flatlang.session.literals import Literals, text_literal
from flatlang.session.state import Session
from flatlang.syntax import tree
from flatlang.syntax.sources import read_source

INDENT = "    "
# What makes a rule's argument, a range or a default come out differently when it is worked out again.
FICKLE_EFFECTS = {effects.RANDOM, effects.TICK, effects.PRINT, effects.OCCUPANCY, *effects.SCRIPT_ONLY}
FICKLE_PRIMITIVES = ("world_width", "world_height", "find", "rowcol", "count_of", "agents_of")


def saved_script(interpreter: Session, history: History) -> tuple[str, Diagnostic | None]:
    """With the first thing, if any, that the script cannot give again."""
    world = interpreter.world
    heading, random = f"# Saved at tick {world.tick}", world.registers[RANDOM]
    with history.before_skipping() as ticks:
        saver = _Saver(interpreter)
        text = "\n" + saver.text() + (f"run {ticks}\nrestore_random({random})\n" if ticks else "")
        return f"{heading}{_seal(text)}\n{text}", next(saver.doubts(), None)


def _seal(text: str) -> str:
    return f", with the checksum {zlib.crc32(text.encode(errors='replace')):08x}."


def holds_work(path: Path) -> bool:
    """Whether a person wrote any of the file: it is there, and neither empty nor just as it was saved."""
    if not path.is_file():
        return False
    with suppress(ParseError):
        heading, _, text = read_source(path).text.partition("\n")
        return bool(heading or text) and not heading.endswith(_seal(text))
    return True


def _table(opening: str, lines: Iterable[str], closing: str = "") -> str:
    body = "".join(f"{INDENT}{line}\n" for line in lines)
    return f'{opening}"""\n{body}"""{closing})' if body else ""


def _is_fickle(value: ir.Expression) -> bool:
    callees = ir.reachable(*(piece.function for piece in ir.walk([value]) if isinstance(piece, ir.Call)))
    for piece in ir.walk([value, *(statement for callee in callees for statement in callee.body)]):
        match piece:
            case ir.Load(variable=variable) if variable.shared and not variable.fixed and variable.symbol[0] == "v":
                return True
            case ir.ReadField():
                return True
            case ir.Primitive(name=name) if name in FICKLE_PRIMITIVES:
                return True
    return not FICKLE_EFFECTS.isdisjoint(effects.effects_of([value]))


class _Saver:
    def __init__(self, interpreter: Session) -> None:
        self._world, self._names = interpreter.world, interpreter.world.names
        self._program, self._skips = interpreter.script.program, interpreter.runner.walkers.skips
        self._declared = declared = self._program.declarations
        self._modules = declared.script.visible()
        self._variables = [each for each in declared.variables.values() if each.symbol in self._names]
        self._taken = {*declared.variables, *(name for module in self._modules for name in module.declarations)}
        self._values = [(self._names[each.symbol], each.type) for each in self._variables]
        self._literals = Literals(self._world, self._taken, self._values)
        # The values that expressions in declarations came to. A rule that is followed twice may have two.
        self._settled: dict[Span, set[str]] = {}

    def text(self) -> str:
        world = self._world
        self._declare_variables()
        if world.shape:
            self._settle()
        standard = [module.name for module in self._modules if module.source and module.source.standard]
        declarations = list(self._declarations())
        paragraphs = [
            f"use {', '.join(standard)}" if standard else "",
            "\n".join(self._literals.lines[False]),
            *declarations,
            *(self._state() if world.shape else ()),
            "\n".join(self._literals.lines[True]),
            f"restore_tick({world.tick})\n" * bool(world.tick) + f"restore_random({world.registers[RANDOM]})",
        ]
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def doubts(self) -> Iterator[Diagnostic]:
        for span, literals in self._settled.items():
            if len(literals) > 1:
                title = f"`{span.text}` came to a different value for each follower of its rule"
                yield Diagnostic(title, span, help="make it an argument of the rule")
        seen = {*self._declared.variables}
        for module in self._modules:
            nodes = () if module.source and module.source.standard else module.declarations.values()
            for node in nodes if not module.is_script else ():
                for name in (each for each in node.walk() if isinstance(each, tree.Name) and each is not node.name):
                    if name.value in seen and name.value in module.declarations:
                        yield Diagnostic(f"`{name.value}` has two meanings", name.span, help="rename one of them")
            seen |= {node.name.value for node in nodes if not isinstance(node, tree.AgentDecl)}

    def _declare_variables(self) -> None:
        for variable in self._variables:
            ends = [str(self._names[f"{end}{variable.symbol}"]) for end in "ab" if variable.bounds]
            self._literals.declare(variable.name, self._names[variable.symbol], variable.type, "..".join(ends))

    # ---- Declarations

    def _settle(self) -> None:
        def settle(value: ir.Expression, literal: str, span: Span | None = None) -> None:
            if _is_fickle(value):
                self._settled.setdefault(span or value.span, set()).add(literal)

        fields = {field.key: field for field in self._world.outline.fields}
        setups = [function for function in self._program.functions if function.symbol.startswith("setup_")]
        for piece in ir.walk_bodies(setups):
            match piece:
                case ir.Assign(variable=variable, value=value) if variable.shared and variable.symbol in self._names:
                    settle(value, self._literals.of(self._names[variable.symbol], variable.type), piece.span)
                case ir.Primitive(name="set_range", arguments=[ir.Constant(value=key), low, high]):
                    settle(low, str(self._world.declared[key].low))
                    settle(high, str(self._world.declared[key].high))
                case ir.Primitive(name="set_default", arguments=[ir.Constant(value=key), value]):
                    settle(value, self._default(fields[key]) if fields[key].type.name != "agent" else "")

    def _default(self, field: Field) -> str:
        blank_cell = self._names["cell_total"]() if self._world.outline.bounded else 0
        return self._literals.of(self._world.read(field, blank_cell), field.type)

    def _source(self, node: tree.Node, *replaced: tuple[Span, str]) -> str:
        """A declaration as it was written, with what it came to in place of anything fickle."""
        whole, pieces = node.span, []
        settled = [(span, min(literals)) for span, literals in self._settled.items() if len(literals) == 1]
        inside = [each for each in (*replaced, *settled) if each[0].source is whole.source]
        at = whole.start
        for span, literal in sorted(inside, key=lambda each: each[0].start):
            if at <= span.start and span.end <= whole.end:
                pieces += [whole.source.text[at : span.start], literal]
                at = span.end
        text = "".join([*pieces, whole.source.text[at : whole.end]])
        # The comments at its end belong to whatever came next.
        return re.sub(r"(\n(#.*)?)+\Z", "", text.rstrip()) if not text.rstrip().endswith('"""') else text.rstrip()

    def _declarations(self) -> Iterator[str]:
        """What the user's own files declare is written out, so that the script stands alone."""
        nodes: dict[str, tree.Declaration] = {}
        for module in self._modules:
            if not (module.source and module.source.standard):
                nodes = module.declarations | nodes
        for name, node in nodes.items():
            constant = self._declared.constants.get(node.span)
            if constant and constant.symbol in self._names and name not in self._declared.variables:
                self._literals.declare(name, self._names[constant.symbol], constant.type)
            elif not isinstance(node, tree.AgentDecl) and name not in self._declared.variables:
                yield self._source(node)
        if (line := self._declared.world) and (shape := self._world.shape):
            size = f"{shape.width} by {shape.height}" if self._world.outline.bounded else "unbounded"
            yield self._source(line, (line.shape.span, size))
        yield from (self._source(nodes[name]) for name in self._declared.kinds)
        yield self._leftovers() if self._world.shape else ""

    def _leftovers(self) -> str:
        lines = []
        for field in self._world.outline.cells.values():
            if not self._world.declared_by.get(field.key):
                declared, type = self._world.declared[field.key], str(field.type)
                if field.glyphs:
                    looks = zip(field.type.values, field.glyphs, field.colors, strict=True)
                    type = " | ".join(
                        " ".join([name, *(f'"{each}"' for each in look if each)]) for name, *look in looks
                    )
                default = "" if field.type.name == "agent" else f" = {self._default(field)}"
                lines.append(
                    f"cell {field.name}: {f'{declared.low}..{declared.high}' if field.ranged else type}{default}"
                )
        name = "Leftover"
        while name in self._taken:
            name += "_"
        heading = f"# Cell fields that no rule declares any more.\nagent {name}:"
        return f"\n{INDENT}".join([heading, *lines]) if lines else ""

    # ---- State

    def _state(self) -> Iterator[str]:
        world = self._world
        assert world.shape
        # Only the cells that are stored go into their tables.
        skips, world.skips = world.skips, ()
        try:
            held = [agent for value, type in self._values for agent in agents_in(value, type)]
            agents = list(tables.agent_lines(world, [*held, *tables.agents_in_cells(world)]))
            cells = {name: list(tables.cell_lines(world, field)) for name, field in world.outline.cells.items()}
        finally:
            world.skips = skips
        spawned = self._names["roster"][SERIALS]
        yield _table("restore_map(", map(tables.spelled, world.shape.rows))
        yield _table("restore_agents(", agents, f", {spawned}") or f'restore_agents("", {spawned})' * bool(spawned)
        yield from (_table(f"restore_cells({text_literal(name)}, ", lines) for name, lines in cells.items())
        for skip in skips:
            blank = tables.blank_chunks(world, self._skips) if skip is skips[0] else ()
            yield _table(
                f"restore_highway({skip.drift}, {skip.periods}, ", [*blank, *tables.highway_lines(world, skip)]
            )
