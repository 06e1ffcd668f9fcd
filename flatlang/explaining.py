"""Takes a compiled script and leaves, for each handler, the path it takes and what keeps it off a faster one.

The script does not run, so the sizes and ranges that only a run can tell are taken to be small.
"""

from collections.abc import Iterator
from typing import NamedTuple

from flatlang.api import Interpreter
from flatlang.base.diagnostics import Span
from flatlang.compile.compiler import Script
from flatlang.compile.outlining import is_asked_of_host
from flatlang.engine.world import Declared, Shape, World
from flatlang.language import ir
from flatlang.language.primitives import PRIMITIVES
from flatlang.language.values import family_of
from flatlang.pictures import easel
from flatlang.runtime.recursion import deep_recursion

NATIVE, CPYTHON = "machine code", "CPython"


class Path(NamedTuple):
    handler: ir.Function
    taken: str
    missed: dict[str, tuple[Span, str]]  # what keeps it off each faster one
    requests: list[Span]  # where its machine code may call on CPython


def paths(script: Script) -> Iterator[Path]:
    interpreter = Interpreter()
    world = interpreter.world
    interpreter.console.use(script.program.forms)
    world.load(script.code)
    _stand_in_for_making(world)
    explained = {path.title: path.explain() for path in reversed(interpreter.runner.paths)}
    for function in sorted((each for each in script.program.functions if each.event), key=lambda each: each.symbol):
        fast = {title: obstacles[function] for title, obstacles in explained.items() if function in obstacles}
        missed: dict[str, tuple[Span, str]] = {title: obstacle for title, obstacle in fast.items() if obstacle}
        taken = [title for title in fast if title not in missed]
        if not taken and (untranslated := _native_obstacle(script, world, function)):
            yield Path(function, CPYTHON, {NATIVE: untranslated}, [])
        else:
            yield Path(function, ", or ".join(taken) or NATIVE, missed, [] if taken else _requests(function))


def _requests(handler: ir.Function) -> list[Span]:
    """The first on each line. The words of an error do not count, since they come only once."""
    pieces = list(ir.walk_bodies(ir.reachable(handler)))
    errors = [each for each in pieces if isinstance(each, ir.Fail) or getattr(each, "name", "") in ("fail", "mistake")]
    in_errors, lines = set(ir.walk(errors)), dict[tuple[str, int], Span]()
    for piece in pieces:
        if piece not in in_errors and (is_asked_of_host(piece) or _may_ask_host(piece)):
            lines.setdefault((piece.span.source.name, piece.span.line), piece.span)
    return list(lines.values())


def _may_ask_host(piece: ir.Piece) -> bool:
    code = getattr(piece.entry.function, "__code__", None) if isinstance(piece, ir.Primitive) else None
    return bool(code and any(name in PRIMITIVES and PRIMITIVES[name].is_hosted for name in code.co_names))


def _stand_in_for_making(world: World) -> None:
    for field in world.outline.fields:
        world.declared[field.key] = Declared(0, 9, (0,) * field.words)
        world.set_bounds(field, 0, 9)
    world.set_layout(world.wanted_layout())
    world.allocate(Shape(100, 100))
    if any(kind.is_drawn for kind in world.outline.owners):
        easel.set_up(world)


def _native_obstacle(script: Script, world: World, handler: ir.Function) -> tuple[Span, str] | None:
    arguments = [family_of(parameter.type).usual for parameter in handler.parameters]
    with deep_recursion():
        obstacles = world.tiers.machine.obstacles(handler.symbol, *arguments)
    if not obstacles:
        return None
    pieces = ir.walk_bodies(ir.reachable(handler))
    in_kernel = {piece.name: piece.span for piece in pieces if isinstance(piece, ir.Primitive)}
    function, site, _ = obstacles[0]
    span = script.sites.spans()[site] if function in script.titles else in_kernel.get(function, handler.span)
    return span, "it does something that only CPython can"
