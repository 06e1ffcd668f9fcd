"""The mathematical functions against Python's, and the distributions against their textbook chances."""

import math
import random
from collections import Counter
from statistics import NormalDist

import pytest
from support.running import finished, printed

from flatlang.base.diagnostics import FlatError
from flatlang.engine.world import World
from flatlang.stencils.driver import Stencils

DRAW = random.Random(1)
NEAR = [DRAW.uniform(-10, 10) for _ in range(1500)] + [0.0, 1.0, 0.5, math.pi, math.pi / 2, math.pi / 4, 1e-300]
ANY = [DRAW.choice([-1, 1]) * 2 ** DRAW.uniform(-1074, 1023.9) for _ in range(700)]
PAIRS = [*zip(NEAR, NEAR[1:], strict=False), *zip(ANY, ANY[1:], strict=False), (0.0, -1.0), (0.0, 0.0), (-2.0, 0.0)]
WHOLE = [0, 1, -1, 12, -18, 97, 2**31 - 1, 3_037_000_501, 2**61 - 1, 2**63 - 1]


def on_both_tiers(name, cases):
    world = World()
    results = [world.names[name](*case) for case in cases]
    entry = world.tiers.machine.entry(name)
    assert repr([entry(*case) for case in cases]) == repr(results)
    return results


@pytest.mark.parametrize(
    ("name", "oracle", "cases"),
    [
        ("natural_power", math.exp, [(x * scale,) for x in NEAR for scale in (1, 70)] + [(-745.0,), (-1e300,)]),
        ("logarithm", math.log, [(abs(x),) for x in NEAR + ANY if x]),
        ("sine", math.sin, [(x,) for x in NEAR + ANY]),
        ("cosine", math.cos, [(x,) for x in NEAR + ANY]),
        ("tangent", math.tan, [(x,) for x in NEAR + ANY]),
        ("arctangent", math.atan2, PAIRS),
    ],
)
def test_elementary_functions_are_within_the_last_bit(name, oracle, cases):
    for case, result in zip(cases, on_both_tiers(name, cases), strict=True):
        assert abs(result - oracle(*case)) <= math.ulp(result), case


@pytest.mark.parametrize(
    ("name", "oracle", "cases"),
    [
        ("real_power", math.pow, [(abs(a) + 0.1, b) for a, b in PAIRS[:500]] + [(-2.0, 3.0), (0.0, 0.0)]),
        ("real_remainder", float.__mod__, [(a, b) for a, b in [*PAIRS, (6.0, -3.0)] if b]),
        ("real_quotient", float.__floordiv__, [(a, b) for a, b in PAIRS if b and abs(a / b) < 1e308]),
        ("rounded_to", round, [(x, n) for x in [*NEAR[-99:], *(k / 200 for k in range(-99, 600))] for n in (0, 2, 15)]),
        ("common_divisor", math.gcd, [(a, b) for a in WHOLE for b in WHOLE]),
        ("common_multiple", math.lcm, [(a, b) for a in WHOLE[:7] for b in WHOLE[:8]]),
        (
            "modular_power",
            pow,
            [
                (a, b, m)
                for a in WHOLE
                for b in (0, 5, -3, -(2**63))
                for m in WHOLE
                if m > 0 and (b >= 0 or math.gcd(a, m) == 1)
            ],
        ),
    ],
)
def test_exact_functions(name, oracle, cases):
    assert repr(on_both_tiers(name, cases)) == repr([oracle(*case) for case in cases])


def test_the_real_nearest_to_a_right_angle():
    """From Muller's "Elementary Functions". Some C libraries miss it."""
    assert on_both_tiers("cosine", [(6381956970095103 * 2.0**797,)]) == [-4.687165924254627611e-19]


def test_familiar_values():
    script = "print exp(1), log(exp(2)), sin(pi / 2), cos(pi), atan2(1, 1) * 4, mean(1..4), mean(x / 2 for x in [1, 2])"
    assert printed(script) == "2.718281828459045 2.0 1.0 -1.0 3.141592653589793 2.5 0.75\n"


def poisson_below(mean):
    return lambda n: sum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(int(n) + 1))


@pytest.mark.parametrize(
    ("call", "share_up_to"),
    [
        ("uniform(2, 6)", lambda x: (x - 2) / 4),
        ("normal(5, 2)", NormalDist(5, 2).cdf),
        ("exponential(3)", lambda x: 1 - math.exp(-x / 3)),
        ("poisson(2.5)", poisson_below(2.5)),
        ("poisson(40)", poisson_below(40)),
    ],
)
def test_distributions(call, share_up_to):
    drawn, seen = Counter(map(float, printed(f'print join([{call} for _ in 1..4000], " ")', jit=False).split())), 0
    for value in sorted(drawn):
        seen += drawn[value]
        assert abs(seen / 4000 - share_up_to(value)) < 0.03


def test_vector_rows_give_the_plain_engines_bits(monkeypatch):
    monkeypatch.setattr(Stencils, "worth", {True: 0, False: 0})
    script = """world 19 by 3:
    cell v: real
    on cell:
        let m = mean(p.v for p in here.around) + uniform(0, 1) + normal(0, 1) + exponential(1) + poisson(2)
        here.v = sin(m) + cos(m) * exp(-abs(m)) + atan2(tan(m), 2) + (log(m) + m ** 0.3 if m > 0 else m // 0.3) + m % 2
run 4
print [p.v for p in cells]
"""
    fast = finished(script)
    assert fast.world.kernel.STENCILLED
    assert fast.console.output.getvalue() == printed(script, jit=False)


def test_a_param_with_a_range_of_reals():
    script = "param density: 0.0..1 = 0.6\nprint density"
    assert [printed(script, params=given) for given in ({}, {"density": 1})] == ["0.6\n", "1.0\n"]
    with pytest.raises(FlatError, match=r"holds 0.0..1.0, so it cannot be 1.5"):
        printed(script, params={"density": 1.5})


@pytest.mark.parametrize(("call", "words"), [("exp(710)", "too large"), ("mean(1..0)", "at least one item")])
def test_no_result(call, words):
    with pytest.raises(FlatError, match=words):
        printed(f"print {call}")


@pytest.mark.parametrize("call", ["exp(-here.h)", "log(here.h)", "sin(here.h)", "here.h ** 0.9", "poisson(here.h)"])
def test_a_costly_call_in_a_branch_gives_the_plain_engines_bits(call, monkeypatch, eager):
    monkeypatch.setattr(Stencils, "worth", {True: 0, False: 0})
    script = f"""
world 9 by 7:
    cell h: real = 1.5
    on cell:
        if chance(0.3): return
        if here.h < 2: here.h = 0.5 + abs({call})
        else: here.h = mean(sqrt(p.h) + normal(0, 0.01) for p in here.around if p.h > 0.6 or p.x != here.x)
run 6
print [p.h for p in cells]
"""
    fast = finished(script)
    assert fast.world.kernel.STENCILLED and fast.console.output.getvalue() == printed(script, jit=False)
