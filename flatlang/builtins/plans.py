"""What a script can ask of a plan."""

from dataclasses import dataclass, field
from typing import Any

from flatlang.base.subset import Fault
from flatlang.language.primitives import FALLIBLE, PURE, hosted


@dataclass(frozen=True)
class Plan:
    commands: tuple[Any, ...] = ()  # for several agents, each is paired with its agent
    cost: Any = 0  # an int or a real
    found: bool = False
    states: int = field(default=0, compare=False)


@hosted(PURE, "{plan}.found -> bool")
def is_found(plan: Plan) -> bool:
    return plan.found


@hosted(PURE, "{plan}.states -> int")
def states_of(plan: Plan) -> int:
    return plan.states


@hosted(FALLIBLE, "{plan}.cost -> int")
def cost_of(plan: Plan) -> Any:
    return _usable(plan).cost


@hosted(FALLIBLE)
def commands_of(plan: Plan) -> list[Any]:
    return list(_usable(plan).commands)


def _usable(plan: Plan) -> Plan:
    if not plan.found:
        raise Fault("no plan was found\nask whether it was `.found` before using it")
    return plan
