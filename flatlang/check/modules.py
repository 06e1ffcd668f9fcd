"""Takes top-level statements and leaves what each file declares, following its `use` lines."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flatlang.base.diagnostics import Source, Span, did_you_mean, listing
from flatlang.check.mistakes import Mistake
from flatlang.language.ir import Variable, mangled
from flatlang.language.outline import Field
from flatlang.language.types import Type
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source, standard_rules, standard_source
from flatlang.syntax.tree import Node

DECLARATIONS = ("function", "agent", "rule")

# Where `use` looks: a folder on the disk, or its files by the names that `use` gives them.
Folder = Path | Mapping[str, Source]


@dataclass(eq=False)
class Module:
    """The script, or a file that it uses. A used file's `let` counts as a declaration; its other lines never run."""

    name: str = ""
    declarations: dict[str, Node] = field(default_factory=dict)
    uses: dict[str, Module] = field(default_factory=dict)
    source: Source | None = None  # of a used file

    @property
    def is_script(self) -> bool:
        return not self.name

    @property
    def prefix(self) -> str:
        """Keeps the Python names of different files apart."""
        return f"{len(mangled(self.name))}{mangled(self.name)}" if self.name else ""

    def visible(self) -> list[Module]:
        found = [self]
        for module in found:
            found += [used for used in module.uses.values() if used not in found]
        return found

    def sources(self) -> dict[str, Source]:
        return {module.name: module.source for module in self.visible() if module.source}

    def find(self, name: str) -> Iterator[tuple[Module, Node]]:
        return ((module, module.declarations[name]) for module in self.visible() if name in module.declarations)


@dataclass
class Declarations:
    """What earlier entries of a live script have declared."""

    script: Module = field(default_factory=Module)
    world: Node | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)  # in the order of their numbers
    cells: dict[str, Field] = field(default_factory=dict)
    forms: dict[int, list[str | Type]] = field(default_factory=dict)
    constants: dict[Span, Variable] = field(default_factory=dict)  # of used files, once worked out


class Loader:
    def __init__(self, folder: Folder, report: Callable[[Mistake], None]) -> None:
        self._folder, self._report = folder, report
        self._loaded: dict[str, Module] = {}

    def declare(self, module: Module, statements: list[Node]) -> None:
        kinds = DECLARATIONS if module.is_script else (*DECLARATIONS, "let", "param")
        fresh: dict[str, Node] = {}
        for node in statements:
            if node.kind == "use":
                self._use(module, node)
            elif node.kind in kinds:
                name = node.children[0]
                if fresh.setdefault(name.value, node) is not node:
                    self._report(declared_twice(name, fresh[name.value].span.line))
        module.declarations.update(fresh)

    def _use(self, module: Module, node: Node) -> None:
        for name in node.children:
            try:
                module.uses[name.value] = self._loaded.get(name.value) or self._load(name)
            except Mistake as mistake:
                self._report(mistake)

    def _load(self, name: Node) -> Module:
        path = Path(f"{name.value}.flat")
        if isinstance(self._folder, Path):
            path = self._folder / path
            source = read_source(path) if os.path.isfile(path) else None
        else:
            source = self._folder.get(name.value)
        statements = parse(source) if source else None
        # A changed copy of a standard rule wins. A script that is merely named after one does not.
        if name.value in standard_rules() and not any(_is_rule(node, name.value) for node in statements or []):
            statements = parse(source := standard_source(name.value))
        if statements is None:
            hint = did_you_mean(name.value, standard_rules()) or f"the standard rules are {listing(standard_rules())}"
            raise Mistake(f"there is no standard rule `{name.value}`, and no file {path}", name.span, hint)
        module = self._loaded[name.value] = Module(name.value, source=source)
        self.declare(module, statements)
        return module


def _is_rule(node: Node, name: str) -> bool:
    return node.kind == "rule" and node.children[0].value == name


def declared_twice(name: Node, first_line: int) -> Mistake:
    notes = [f"it is first declared on line {first_line}"]
    return Mistake(f"`{name.value}` is declared twice", name.span, "give one of them another name", notes=notes)
