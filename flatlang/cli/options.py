"""The arguments and options that several commands share."""

import re
from pathlib import Path

import click

SIZE_UNITS = {"K": 10, "M": 20, "G": 30, "T": 40}

SCRIPT = click.Path(exists=True, dir_okay=False, path_type=Path)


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


settings = click.option(
    "--set", "params", multiple=True, metavar="NAME=VALUE", callback=named_values, help="Give a `param` a value."
)
seed = click.option("--seed", type=int, default=0, metavar="N", help="Start the random stream here (default 0).")
input_file = click.option("--input", type=click.File("rb"), metavar="FILE", help="What the script reads.")
jit = click.option("--no-jit", "jit", flag_value=False, default=True, help="Run on CPython, with no machine code.")
max_memory = click.option(
    "--max-memory", metavar="SIZE", callback=_size, help="Stop at this much, such as 4G (default: half the machine's)."
)
