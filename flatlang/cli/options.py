"""The arguments and options that several commands share."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import click

from flatlang.base.diagnostics import did_you_mean

SIZE_UNITS = {"K": 10, "M": 20, "G": 30, "T": 40}


class ScriptPath(click.Path):
    def convert(self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not os.path.exists(value) and (hint := _instead_of(Path(value))):
            self.fail(f"there is no file `{value}`; {hint}", param, ctx)
        return super().convert(value, param, ctx)


def _instead_of(missing: Path) -> str:
    from flatlang.base.examples import shipped
    from flatlang.cli.main import COMMANDS

    if str(missing) in COMMANDS:
        return f"the command comes before its options, as in `flatlang {missing} --seed 1`"
    name, beside = f"{missing.stem}.flat", [file.name for file in missing.parent.glob("*.flat")]
    if name not in beside and name in shipped():
        return f"`flatlang examples {missing.stem}` prints the example of that name, for you to save"
    return did_you_mean(name, beside)


SCRIPT = ScriptPath(exists=True, dir_okay=False, path_type=Path)


def _scripts(context: click.Context, argument: click.Parameter, paths: tuple[Path, ...]) -> list[Path]:
    from flatlang.testing import scripts_in

    if not (found := scripts_in(paths)):
        context.fail("there are no .flat files there")
    return found


def _refuse_extra(context: click.Context, argument: click.Parameter, written: tuple[str, ...]) -> None:
    for word in written:
        hint = "a param is given as `--set NAME=VALUE`, and input as `--input FILE`"
        if "=" in word or os.path.exists(word):
            hint = f"did you mean `{'--set' if '=' in word else '--input'} {word}`?"
        context.fail(f"did not expect `{word}` after the script; {hint}")


def named_values(context: click.Context, option: click.Parameter, written: tuple[str, ...]) -> dict[str, str]:
    for setting in written:
        if "=" not in setting:
            raise click.BadParameter(f"write NAME=VALUE, not `{setting}`")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in written)}


def _size(context: click.Context, option: click.Parameter, written: str | None) -> int | None:
    if written is None:
        return None
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([KMGT]?)I?B?", written.upper())
    if not found or (size := int(float(found[1]) * 2 ** SIZE_UNITS.get(found[2], 0))) < 2**20:
        raise click.BadParameter("write a size of 1M or more, such as 500M or 4G")
    return size


def _seconds(context: click.Context, option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise click.BadParameter("it must be more than 0")
    return seconds


scripts = click.argument(
    "scripts",
    nargs=-1,
    required=True,
    type=ScriptPath(exists=True, path_type=Path),
    metavar="PATH...",
    callback=_scripts,
)
extra_arguments = click.argument("extra_arguments", nargs=-1, metavar="", callback=_refuse_extra, expose_value=False)
settings = click.option(
    "--set", "params", multiple=True, metavar="NAME=VALUE", callback=named_values, help="Give a `param` a value."
)
seed = click.option("--seed", type=int, default=0, metavar="N", help="Start the random stream here (default 0).")
input_file = click.option("--input", type=click.File("rb"), metavar="FILE", help="What the script reads.")
rules = click.option(
    "--rules",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Look here for a pattern's rule table, if it is not beside the pattern.",
)
timeout = click.option(
    "--timeout", type=float, metavar="SECONDS", callback=_seconds, help="Stop a run after this long."
)
jit = click.option("--no-jit", "jit", flag_value=False, default=True, help="Run on CPython, with no machine code.")
max_memory = click.option(
    "--max-memory", metavar="SIZE", callback=_size, help="Stop at this much, such as 4G (default: half the machine's)."
)
threads = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="For a large `on cell` (default: one for each core)."
)
plot = partial(click.option, "--plot", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE")
