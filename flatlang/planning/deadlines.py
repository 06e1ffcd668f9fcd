"""Takes a goal, and leaves the last tick at which it can hold, as far as that is plain to see."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.language import ir
from flatlang.language.types import INT
from flatlang.planning.reach import upper_bound

ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}


def last_tick(test: ir.Piece, names: Mapping[str, Any]) -> int:
    match test:
        case ir.Return(value=ir.Expression() as value):
            return last_tick(value, names)
        case ir.Operation(operator="and" | "or" as symbol, operands=operands):
            return (min if symbol == "and" else max)(last_tick(operand, names) for operand in operands)
    match upper_bound(test):
        case (ir.Primitive(name="current_tick"), bound, is_strict) if (limit := _fixed_value(bound, names)) is not None:
            return max(min(limit - is_strict, LARGEST), SMALLEST)
    return LARGEST


def _fixed_value(number: ir.Expression, names: Mapping[str, Any]) -> int | None:
    """No trial can change a script's variable."""
    match number:
        case ir.Constant(value=int(value)):
            return value
        case ir.Load(variable=variable) if variable.shared and variable.type == INT:
            return names.get(variable.symbol)
        case ir.Primitive(name=name, arguments=arguments) if name in ARITHMETIC:
            first, second = (_fixed_value(each, names) for each in arguments)
            return None if first is None or second is None else int(ARITHMETIC[name](first, second))
    return None
