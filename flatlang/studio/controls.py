"""Takes a live script and leaves what the page's controls need: its params, its cell fields and its agents' keys."""

from __future__ import annotations

from typing import Any

from flatlang.analysis.streams import check_input
from flatlang.compile.compiler import Script
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS
from flatlang.language.types import BOOL, DIRECTION, DIRECTIONS, HEX_WAYS, Type
from flatlang.repl.driving import keys_for
from flatlang.session.state import Session
from flatlang.syntax import tree

Control = dict[str, Any]


def declared_params(script: Script) -> dict[str, tree.ParamDecl]:
    """Those of the files that it uses too."""
    program = script.program
    nodes = [*program.nodes, *program.declarations.script.declared()]
    found: dict[str, tree.ParamDecl] = {}
    for node in nodes:
        if isinstance(node, tree.ParamDecl) and node.name.value in program.params:
            found.setdefault(node.name.value, node)
    return found


def live_params(script: Script) -> set[str]:
    """Those that handlers read, and that have no say in how the world is made or in the script's own statements."""
    functions = {function.symbol: function for function in script.program.functions}
    handlers = [each for symbol, each in functions.items() if symbol.startswith((*TICK_HOOKS, "obey_", "draw_"))]
    setups = [each for symbol, each in functions.items() if symbol.startswith("setup_")]
    fixed = _variables_read([functions["main"], *ir.reachable(*setups)])
    live, variables = _variables_read(ir.reachable(*handlers)) - fixed, script.program.declarations.variables
    return {name for name in script.program.params if name in variables and variables[name].symbol in live}


def _variables_read(functions: list[ir.Function]) -> set[str]:
    loads = (piece.variable for piece in ir.walk_bodies(functions) if isinstance(piece, ir.Load))
    return {variable.symbol for variable in loads}


class ParamControls:
    """A control shows what its param was given or first came to, though the script may go on to assign it."""

    def __init__(self, script: Script) -> None:
        self._script, self.nodes, self.live = script, declared_params(script), live_params(script)
        self._defaults: dict[str, str] = {}

    def forget_defaults(self) -> None:
        """In another take they may come to something else."""
        self._defaults.clear()

    def described(self, session: Session, given: dict[str, str]) -> list[Control]:
        return [self._described(session, name, given.get(name)) for name in self.nodes]

    def _described(self, session: Session, name: str, given: str | None) -> Control:
        node, type, program = self.nodes[name], self._script.program.params[name], self._script.program
        variable, names = program.declarations.variables.get(name), session.world.names
        symbol = variable.symbol if variable else ""
        is_number = isinstance(node.value, tree.IntLiteral | tree.RealLiteral)
        if symbol in names and name not in session.params and not is_number:
            self._defaults.setdefault(name, session.console.text_of(names[symbol], type))
        written = node.value.value if isinstance(node.value, tree.TextLiteral) else node.value.text
        line = node.span.source.text[node.value.span.end :].partition("\n")[0]
        return {
            "name": name,
            **_choices(type, program.outline.hex),
            "range": [str(names[end + symbol]) for end in "ab"] if symbol and f"b{symbol}" in names else None,
            "default": self._defaults.get(name, written),
            "given": given,
            "hint": line.partition("#")[2].strip(),
            "isLive": name in self.live,
        }


def _choices(type: Type, is_hex: bool) -> Control:
    ways = [DIRECTIONS[way] for way in HEX_WAYS] if is_hex else DIRECTIONS
    return {
        "type": type.name,
        "choices": ("false", "true") if type == BOOL else ways if type == DIRECTION else type.values,
    }


def tools_of(session: Session, script: Script) -> Control:
    world = session.world
    fields = [field for field in world.outline.cells.values() if not field.is_list and not field.type.kind]
    brushes = [
        {"name": field.name, **_choices(field.type, world.outline.hex)}
        | {"range": [str(world.names[bound]) for bound in field.bound_names] if field.ranged else None}
        for field in (fields if world.shape else [])
    ]
    return {
        "brushes": brushes,
        "keys": {name: keys_for(kind.commands) for name, kind in world.outline.kinds.items() if kind.commands},
        "readsInput": check_input(script.program.functions, False),
    }
