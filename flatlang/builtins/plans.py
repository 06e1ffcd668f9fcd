"""What a script can ask of a plan."""

from dataclasses import dataclass

from flatlang.base.subset import Fault
from flatlang.language.primitives import FALLIBLE, PURE, hosted


@dataclass(frozen=True)
class Plan:
    commands: tuple[str, ...] = ()
    cost: int = 0
    found: bool = False


@hosted(PURE, "{plan}.found -> bool")
def is_found(plan: Plan) -> bool:
    return plan.found


@hosted(FALLIBLE, "{plan}.cost -> int")
def cost_of(plan: Plan) -> int:
    return _usable(plan).cost


@hosted(FALLIBLE)
def commands_of(plan: Plan) -> list[str]:
    return list(_usable(plan).commands)


def _usable(plan: Plan) -> Plan:
    if not plan.found:
        raise Fault("no plan was found\nask whether it was `.found` before using it")
    return plan
