"""The elementary functions and the distributions, on terms. Each calls the code that the plain engine runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flatlang.builtins.chance import SMALL_MEAN
from flatlang.builtins.numbers import LARGEST_REAL
from flatlang.kernel.elementary import NEAR_ANGLES
from flatlang.stencils.checking import Checks
from flatlang.stencils.terms import Term, Terms

LARGEST_SMALL_COUNT = 1000


def _tame(terms: Terms, checks: Checks, real: Term, test: str = f"abs({{}}) <= {LARGEST_REAL}") -> Term:
    """The plain engine takes a tick in which the test fails. A cell that never comes here may hold anything."""
    holds = terms.code(test, bool, real)
    checks.doubt(terms.negated(holds))
    return terms.select(holds, real, terms.constant(1.0))


def _called(python: str, terms: Terms, checks: Checks, *reals: Term) -> Term:
    return checks.finite(terms.code(python, float, *(_tame(terms, checks, real) for real in reals)))


def _of_angle(python: str, terms: Terms, checks: Checks, angle: Term) -> Term:
    return terms.code(python, float, _tame(terms, checks, angle, f"abs({{}}) <= {NEAR_ANGLES}"))


def _logarithm(terms: Terms, checks: Checks, real: Term) -> Term:
    checks.fail_unless(terms.binary("<", 0.0, real))
    return _called("log_of({})", terms, checks, _tame(terms, checks, real, "{} > 0.0"))


def _divided(python: str, terms: Terms, checks: Checks, a: Term, b: Term) -> Term:
    checks.divided("/", a, b)
    return _called(python, terms, checks, a, _tame(terms, checks, b, "{} != 0.0"))


def _spread(python: str, terms: Terms, checks: Checks, *reals: Term) -> Term:
    checks.fail_unless(terms.negated(terms.binary("<", reals[-1], 0.0)))
    return checks.finite(terms.code(python, float, *reals))


def _poisson(terms: Terms, checks: Checks, share: Term, mean: Term) -> Term:
    mean = _tame(terms, checks, mean, f"0.0 <= {{}} < {SMALL_MEAN}")
    return terms.code("poisson_of({}, {})", int, share, mean, ends=(0, LARGEST_SMALL_COUNT))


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
    "random_uniform": (1, partial(_called, "uniform_of({}, {}, {})")),
    "random_normal": (2, partial(_spread, "normal_of({}, {}, {}, {})")),
    "random_exponential": (1, partial(_spread, "exponential_of({}, {})")),
    "random_poisson": (1, _poisson),
}
