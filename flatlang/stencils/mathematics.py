"""The elementary functions and the distributions, on terms. Each calls the code that the plain engine runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flatlang.builtins.chance import SMALL_MEAN
from flatlang.builtins.numbers import LARGEST_REAL
from flatlang.kernel.elementary import NEAR_ANGLES
from flatlang.stencils.checking import Checks
from flatlang.stencils.terms import Interval, Term, Terms

LARGEST_SMALL_COUNT = 1000
# The pin keeps LLVM from making the call in every lane.
IF_REACHED = {float: "real_of_bits(pinned(bits_of_real(CALL))) if {} else 1.0", int: "pinned(CALL) if {} else 0"}


def _tame(terms: Terms, checks: Checks, real: Term, test: str = f"abs({{}}) <= {LARGEST_REAL}") -> Term:
    """The plain engine takes a tick in which the test fails. A cell that never comes here may hold anything."""
    holds = terms.code(test, bool, real)
    checks.doubt(terms.negated(holds))
    return terms.select(holds, real, terms.constant(1.0))


def _costly(
    python: str, terms: Terms, checks: Checks, *operands: Term, kind: type = float, ends: Interval = (0, 1)
) -> Term:
    """Only the cells that come here work it out. That a neighbour is on the world spares too few to count."""
    reached = terms.replaced(checks.reached, dict.fromkeys(terms.unless, terms.true))
    if reached.varies and any(operand.varies for operand in operands):
        python, operands = IF_REACHED[kind].replace("CALL", python), (*operands, reached)
    return terms.code(python, kind, *operands, ends=ends)


def _called(python: str, terms: Terms, checks: Checks, *reals: Term) -> Term:
    return checks.finite(_costly(python, terms, checks, *(_tame(terms, checks, real) for real in reals)))


def _plain(python: str, terms: Terms, checks: Checks, *reals: Term) -> Term:
    return checks.finite(terms.code(python, float, *(_tame(terms, checks, real) for real in reals)))


def _of_angle(python: str, terms: Terms, checks: Checks, angle: Term) -> Term:
    return _costly(python, terms, checks, _tame(terms, checks, angle, f"abs({{}}) <= {NEAR_ANGLES}"))


def _logarithm(terms: Terms, checks: Checks, real: Term) -> Term:
    checks.fail_unless(terms.binary("<", 0.0, real))
    return _called("log_of({})", terms, checks, _tame(terms, checks, real, "{} > 0.0"))


def _divided(python: str, terms: Terms, checks: Checks, a: Term, b: Term) -> Term:
    checks.divided("/", a, b)
    return _plain(python, terms, checks, a, _tame(terms, checks, b, "{} != 0.0"))


def _spread(python: str, terms: Terms, checks: Checks, *reals: Term) -> Term:
    checks.fail_unless(terms.negated(terms.binary("<", reals[-1], 0.0)))
    return checks.finite(_costly(python, terms, checks, *reals))


def _poisson(terms: Terms, checks: Checks, share: Term, mean: Term) -> Term:
    mean = _tame(terms, checks, mean, f"0.0 <= {{}} < {SMALL_MEAN}")
    return _costly("poisson_of({}, {})", terms, checks, share, mean, kind=int, ends=(0, LARGEST_SMALL_COUNT))


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "natural_power": partial(_called, "exp_of({})"),
    "logarithm": _logarithm,
    "sine": partial(_of_angle, "sine_of(near_angle({}), 0)"),
    "cosine": partial(_of_angle, "sine_of(near_angle({}), 1)"),
    "tangent": partial(_of_angle, "tangent_of(near_angle({}))"),
    "arctangent": partial(_called, "arctangent_of({}, {})"),
    "real_power": partial(_called, "library_power({}, {})"),
    "real_quotient": partial(_divided, "floored_quotient({}, {})"),
    "real_remainder": partial(_divided, "floored_remainder({}, {})"),
}
# Each with the number of random reals that it takes before its arguments.
DISTRIBUTIONS: dict[str, tuple[int, Callable[..., Term]]] = {
    "random_uniform": (1, partial(_plain, "uniform_of({}, {}, {})")),
    "random_normal": (2, partial(_spread, "normal_of({}, {}, {}, {})")),
    "random_exponential": (1, partial(_spread, "exponential_of({}, {})")),
    "random_poisson": (1, _poisson),
}
