"""Takes the design of a sweep, and runs it: from jobs, through a pool, to the places where results are kept."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from numbers import Integral
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

from flatlang.base import cgroups
from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.session.preparing import of_type
from flatlang.sweeps.cluster import ClusterPool
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.dispatch import Dispatcher, Finished, Pool
from flatlang.sweeps.gallery import Gallery, gallery_files
from flatlang.sweeps.ledger import ledger_of
from flatlang.sweeps.local import LocalPool
from flatlang.sweeps.progress import progress_bar
from flatlang.sweeps.rows import RowLayout
from flatlang.sweeps.stores import InOrder, RowFile, Store


class RunCounts(NamedTuple):
    earlier: int
    made: int
    failed: int


def _pool(design: SweepDesign, workers: int | None, cluster: str | None) -> Pool:
    if cluster is not None:
        return ClusterPool(design.settings, cluster, design.max_memory)
    return LocalPool(design.settings, min(workers or cgroups.cores(), design.size), design.max_memory)


def run_sweep(
    design: SweepDesign,
    rows: Path | Callable[[Finished], object],
    pictures: Path | None,
    workers: int | None,
    cluster: str | None,
    progress: bool,
    plot: Path | None = None,
) -> RunCounts:
    figure = None
    if plot:
        from flatlang.sweeps.plotting import SweepPlot

        figure = SweepPlot(plot, design)
    row_files = [rows, ledger_of(rows)] if isinstance(rows, Path) else []
    for path in [*row_files, *(gallery_files(pictures) if pictures else ())]:
        if problem := design.input_files.problem(path):
            raise ParamError(Diagnostic(f"cannot write `{path}`: {problem}"))
    with ExitStack() as stack:
        pool = stack.enter_context(closing(_pool(design, workers, cluster)))
        stores: list[Store] = []
        stores.append(stack.enter_context(closing(RowFile(rows, design) if isinstance(rows, Path) else InOrder(rows))))
        if figure and not isinstance(rows, Path):
            stores.append(stack.enter_context(closing(InOrder(figure.add))))
        if pictures:
            stores.append(stack.enter_context(closing(Gallery(pictures, design))))
        done, made, failed = set.intersection(*(store.done for store in stores)), 0, 0
        show = stack.enter_context(progress_bar(design.size, len(done))) if progress else None
        for finished in Dispatcher(pool, (job for job in design.jobs() if job.number not in done)):
            for store in stores:
                store.add([(job, result) for job, result in finished if job.number not in store.done])
            made += len(finished)
            failed += sum(result.error is not None for _, result in finished)
            if show:
                show(made)
    if figure:
        if isinstance(rows, Path):
            figure.read(rows)
        figure.write()
    return RunCounts(len(done), made, failed)


def sweep(
    file: str | os.PathLike[str],
    vary: Mapping[str, object] | None = None,
    *,
    params: Mapping[str, object] | None = None,
    seeds: int = 1,
    seed: int = 0,
    input: str | bytes = b"",
    timeout: float | None = None,
    workers: int | None = None,
    output: str | os.PathLike[str] | None = None,
    pictures: str | os.PathLike[str] | None = None,
    series: bool = False,
    plot: str | os.PathLike[str] | None = None,
    rules: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    max_memory: int | None = None,
    jit: bool = True,
    progress: bool = False,
) -> list[dict[str, Any]] | None:
    """Runs a script once for each seed and each combination of the values in `vary`, as `flatlang sweep` does.

    Values are a list, a range, or a text as `--vary` takes it. The rows are returned as dicts, unless `output` names
    a .csv or .jsonl file: then they are written there, and the same call resumes a sweep that was stopped.
    """
    of_type("vary", vary, Mapping, NoneType)
    of_type("params", params, Mapping, NoneType)
    of_type("seeds", seeds, Integral)
    of_type("seed", seed, Integral)
    of_type("input", input, str, bytes)
    of_type("timeout", timeout, float, int, NoneType)
    of_type("workers", workers, Integral, NoneType)
    of_type("cluster", cluster, str, NoneType)
    of_type("max_memory", max_memory, int, NoneType)
    if workers is not None and workers < 1:
        raise ParamError(Diagnostic("a sweep needs at least one worker"))
    given = (input.encode() if isinstance(input, str) else input) or None
    all_seeds = range(seed, seed + seeds)
    design = SweepDesign(
        Path(file),
        vary or {},
        params or {},
        all_seeds,
        given,
        timeout,
        max_memory,
        jit,
        pictures is not None,
        bool(series),
        None if rules is None else Path(rules),
    )
    layout = RowLayout(design)
    rows: list[dict[str, Any]] = []

    def keep(finished: Finished) -> None:
        rows.extend(row for job, result in finished for row in layout.rows(job, result))

    folder, figure = (None if path is None else Path(path) for path in (pictures, plot))
    run_sweep(design, keep if output is None else Path(output), folder, workers, cluster, progress, figure)
    return rows if output is None else None
