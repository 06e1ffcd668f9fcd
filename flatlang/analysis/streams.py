"""Whether a script reads input and makes reports. A function that nothing calls does not count."""

from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.language import ir
from flatlang.language.primitives import Reads


def makes_reports(functions: list[ir.Function]) -> bool:
    return any(isinstance(piece, ir.Primitive) and piece.name == "report" for piece in ir.walk_bodies(functions))


def check_input(functions: list[ir.Function], is_given: bool) -> bool:
    """Whether the script reads input. Input that it would ignore is refused."""
    reads = any(Reads.INPUT in function.effects for function in functions)
    if is_given and not reads:
        hint = "read it with `read_int()`, `read_lines()` or `read_pattern()`, or leave out `--input`"
        raise ParamError(Diagnostic("the script is given input, but never reads any", help=hint))
    return reads
