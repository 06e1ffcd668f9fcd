"""Takes top-level statements and leaves what each file declares, following its `use` lines."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flatlang.base.diagnostics import Source, Span, did_you_mean, listing
from flatlang.check.bundles import unbundled
from flatlang.check.constants import implied_lets
from flatlang.check.mistakes import Mistake, declared_twice
from flatlang.language.ir import Variable, mangled
from flatlang.language.outline import Field
from flatlang.language.types import Type
from flatlang.syntax import tree
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source, standard_rules, standard_source

# Where `use` looks: a folder on the disk, or its files by the names that `use` gives them.
Folder = Path | Mapping[str, Source]


@dataclass(eq=False, repr=False)
class Module:
    """The script, or a file that it uses. A used file's `let` counts as a declaration; its other lines never run."""

    name: str = ""
    declarations: dict[str, tree.Declaration] = field(default_factory=dict)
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

    def declared(self) -> list[tree.Declaration]:
        """Here and in the files that it uses."""
        return [node for module in self.visible() for node in module.declarations.values()]

    def find(self, name: str) -> Iterator[tuple[Module, tree.Declaration]]:
        return ((module, module.declarations[name]) for module in self.visible() if name in module.declarations)


@dataclass
class Declarations:
    """What earlier entries of a live script have declared."""

    script: Module = field(default_factory=Module)
    world: tree.WorldDecl | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)  # in the order of their numbers
    cells: dict[str, Field] = field(default_factory=dict)
    forms: dict[int, list[str | Type]] = field(default_factory=dict)
    constants: dict[Span, Variable] = field(default_factory=dict)  # of used files, once worked out
    owned_constants: dict[str, Variable] = field(default_factory=dict)  # by the names that a saved script gives them

    def used_constants(self) -> dict[str, Variable]:
        return {
            f"{module.name}.flat {name}": self.constants[node.span]
            for module in self.script.visible()
            for name, node in module.declarations.items()
            if node.span in self.constants
        }


class Loader:
    def __init__(self, report: Callable[[Mistake], None], parse: Callable[[Source], list[tree.Stmt]] = parse) -> None:
        self._report, self._parse = report, parse
        self._loaded: dict[tuple[str, Source | None], Module] = {}
        self.kinds: list[str] = []  # in the order that a saved script gives them

    def declare(self, module: Module, statements: list[tree.Stmt], folder: Folder) -> None:
        fresh: dict[str, tree.Declaration] = {}
        for node in (each for statement in statements for each in (statement, *implied_lets(statement))):
            if isinstance(node, tree.UseDecl):
                self._use(module, node, folder)
            if not isinstance(node, tree.Declaration) or (module.is_script and isinstance(node, tree.Binding)):
                continue
            if (first := fresh.setdefault(node.name.value, node)) is not node:
                self._report(declared_twice(node.name, first.span))
        module.declarations.update(fresh)

    def _use(self, module: Module, node: tree.UseDecl, folder: Folder) -> None:
        if node.bundle:
            folder, self.kinds = unbundled(node.bundle.value)
        for name in node.names:
            try:
                module.uses[name.value] = self._load(name, folder)
            except Mistake as mistake:
                self._report(mistake)

    def _load(self, name: tree.Name, folder: Folder) -> Module:
        path = Path(f"{name.value}.flat")
        if isinstance(folder, Path):
            path = folder / path
            source = read_source(path) if os.path.isfile(path) else None
        else:
            source = folder.get(name.value)
        if (key := (name.value, source)) in self._loaded:
            return self._loaded[key]
        statements = self._parse(source) if source else None
        # A changed copy of a standard rule wins. A script that is merely named after one does not.
        rules = [node.name.value for node in statements or [] if isinstance(node, tree.RuleDecl)]
        if name.value in standard_rules() and name.value not in rules:
            statements = self._parse(source := standard_source(name.value))
        if statements is None:
            hint = did_you_mean(name.value, standard_rules()) or f"the standard rules are {listing(standard_rules())}"
            raise Mistake(f"there is no standard rule `{name.value}`, and no file {path}", name.span, hint)
        module = self._loaded[key] = Module(name.value, source=source)
        self.declare(module, statements, folder)
        return module
