"""Takes a script and a sweep's options, and leaves its settings, its jobs and what tells it from any other sweep."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from flatlang.analysis.streams import check_input, makes_reports
from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.formats.inputs import InputFiles
from flatlang.plots.curves import reported_as
from flatlang.session.preparing import is_pattern_file, prepare, read_script
from flatlang.sweeps.jobs import Job, RunSettings
from flatlang.sweeps.ledger import SERIES
from flatlang.sweeps.values import axis_of, value_of
from flatlang.syntax.sources import source_of


def _digest(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()


class SweepDesign:
    def __init__(
        self,
        file: Path,
        vary: Mapping[str, object],
        params: Mapping[str, object],
        seeds: range,
        input: bytes | None,
        timeout: float | None,
        max_memory: int | None,
        jit: bool,
        has_pictures: bool,
        has_series: bool = False,
        rules: Path | None = None,
    ) -> None:
        if not seeds or (timeout is not None and not timeout > 0):
            raise ParamError(Diagnostic(f"the {'timeout' if seeds else 'number of seeds'} must be more than 0"))
        for name in vary.keys() & params.keys():
            raise ParamError(Diagnostic(f"`{name}` is both set and varied", help="keep one of the two"))
        if "rule" in vary and is_pattern_file(file):
            # The first rule says which family the script follows.
            rule_axis = axis_of(prepare(source_of('param rule = ""'), file.parent), "rule", vary["rule"])
            source = read_script(file, {"rule": next(iter(rule_axis.values()))}, rules, is_rule_varied=True)
        else:
            source = read_script(file, params, rules)
        script = prepare(source, file.parent)
        self.reads_input = check_input(script.program.functions, input is not None)
        if (has_series or not has_pictures) and not makes_reports(script.program.functions):
            title = "the script runs no `report`, so the rows would hold no result"
            notes, hint = ["a sweep drops what is printed"], "write `report total = ...`, or give `--pictures DIR`"
            raise ParamError(Diagnostic(title, notes=notes, help=hint))
        used = script.program.declarations.script.sources()
        self.input_files = InputFiles()
        self.input_files.add_script(file, source)
        self.input_files.add_used(used.values())
        for name, given in vary.items():
            if isinstance(given, str) and given.startswith("@"):
                self.input_files.add(Path(given[1:]).expanduser(), f"the file of values for `{name}`")
        self.settings = RunSettings(source, used, input or b"", timeout, jit, has_pictures, has_series)
        self.axes = {name: axis_of(script, name, given) for name, given in vary.items()}
        self.fixed = {name: value_of(script, name, params[name]) for name in sorted(params)}
        self.seeds, self.max_memory = seeds, max_memory
        # The release from which this script's results have been what they are now.
        orders = [kind.order for kind in script.code.outline.kinds.values() if kind.is_active and kind.order != "spawn"]
        self._results_since = "0.1.0" if len(orders) == len(set(orders)) else "0.2.0"
        self.params, self.reports = script.program.params, script.program.reports
        self.numbers = reported_as(script.program, "int", "real", "bool")
        self.size = math.prod(axis.size for axis in self.axes.values()) * (seeds.stop - seeds.start)

    def identity(self) -> dict[str, str]:
        """A digest of each thing that decides the rows, under the words that name it to a user."""
        settings = self.settings
        parts = {
            "version of flatlang": self._results_since,
            "script": settings.source.text,
            "used file": sorted((name, source.text) for name, source in settings.used.items()),
            "--input": hashlib.sha256(settings.input).digest(),
            "--set": self.fixed,
            "--vary": {name: axis.identity for name, axis in self.axes.items()},
            "--seed or --seeds": self.seeds,
            "--timeout": settings.timeout and float(settings.timeout),
            "--max-memory": self.max_memory,
            **({SERIES: True} if settings.has_series else {}),
        }
        # The version speaks for the standard rules.
        if all(source.standard for source in settings.used.values()):
            del parts["used file"]
        return {words: _digest(part) for words, part in parts.items()}

    def jobs(self) -> Iterator[Job]:
        """The first axis changes slowest, and the seed fastest."""
        runs = ((params, seed) for params in self._combinations([*self.axes]) for seed in self.seeds)
        return (Job(number, params, seed) for number, (params, seed) in enumerate(runs))

    def _combinations(self, names: list[str]) -> Iterator[dict[str, object]]:
        # `itertools.product` would list each axis first.
        if not names:
            yield self.fixed
            return
        for value in self.axes[names[0]].values():
            for others in self._combinations(names[1:]):
                yield {names[0]: value, **others}
