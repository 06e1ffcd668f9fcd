"""Instructions for arithmetic and comparison, with Python's meaning. Constants are worked out at once."""

import ast
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from flatlang.base.subset import Texts
from flatlang.native.containers import Containers, code_of, lists_of
from flatlang.native.emitter import FALSE, TRUE, Value, packed, unpacked, whole
from flatlang.native.types import BOOL, FLOAT, INT, NUMBERS, TEXT, WHOLE, Untranslatable


class Operator(NamedTuple):
    python: Callable[[Any, Any], Any]
    whole: str = ""
    real: str = ""


ARITHMETIC: dict[type[ast.AST], Operator] = {
    ast.Add: Operator(operator.add, "add nsw", "fadd"),
    ast.Sub: Operator(operator.sub, "sub nsw", "fsub"),
    ast.Mult: Operator(operator.mul, "mul nsw", "fmul"),
    ast.Div: Operator(operator.truediv, real="fdiv"),
    ast.FloorDiv: Operator(operator.floordiv),
    ast.Mod: Operator(operator.mod),
    ast.Pow: Operator(operator.pow),
    ast.LShift: Operator(operator.lshift, "shl"),
    ast.RShift: Operator(operator.rshift, "ashr"),
    ast.BitAnd: Operator(operator.and_, "and"),
    ast.BitOr: Operator(operator.or_, "or"),
    ast.BitXor: Operator(operator.xor, "xor"),
}
COMPARISONS: dict[type[ast.AST], Operator] = {
    ast.Eq: Operator(operator.eq, "eq", "oeq"),
    ast.Lt: Operator(operator.lt, "slt", "olt"),
    ast.LtE: Operator(operator.le, "sle", "ole"),
    ast.Gt: Operator(operator.gt, "sgt", "ogt"),
    ast.GtE: Operator(operator.ge, "sge", "oge"),
}

# Whole numbers up to this size are exact as reals.
EXACT_REALS = 2**53


class Operators(Containers):
    def truth(self, value: Value) -> Value:
        if value.is_known:
            return TRUE if value.constant else FALSE
        if value.type == BOOL:
            return value
        return self.compare(ast.NotEq, value if value.type in NUMBERS else self.length(value), whole(0))

    def negation(self, value: Value) -> Value:
        return self.arithmetic(ast.BitXor, self.truth(value), TRUE)

    def unary(self, sign: type[ast.AST], value: Value) -> Value:
        if sign is ast.Not:
            return self.negation(value)
        if sign is ast.Invert:
            return self.arithmetic(ast.BitXor, value, whole(-1))
        return self.arithmetic(ast.Mult, value, whole(-1 if sign is ast.USub else 1))

    def arithmetic(self, sign: type[ast.AST], a: Value, b: Value) -> Value:
        if sign not in ARITHMETIC:
            raise Untranslatable(f"it uses the operator {sign.__name__}")
        operation = ARITHMETIC[sign]
        if a.type in NUMBERS and b.type in NUMBERS:
            if a.is_known and b.is_known:
                # What has no answer may lie behind a check, and so never be run.
                with suppress(ArithmeticError, ValueError, Untranslatable):
                    return self.constant(operation.python(a.constant, b.constant))
            if FLOAT not in (a.type, b.type):
                return self._whole_arithmetic(sign, a, b)
            if operation.real:
                return self.compute(FLOAT, f"{operation.real} double {self.real(a)}, {self.real(b)}")
            return self.call_host(operation.python, [a, b], FLOAT)
        if sign is ast.Add and a.type.kind == b.type.kind == "tuple":
            return packed(unpacked(a) + unpacked(b))
        if sign is ast.Add and a.type.kind == b.type.kind == "list":
            return self.joined_lists(a, b)
        if sign is ast.Mult and a.type.kind == "list" and b.type == INT:
            return self.call_support("repeated", self.new_list(a.type.items[0]), a, b)
        if sign is ast.Add and a.type == b.type == TEXT:
            return Value(TEXT, self.call_steady_host(Texts.joined, [code_of(a), code_of(b)], INT).parts)
        if (sign, a.type, b.type) in ((ast.Mult, TEXT, INT), (ast.Mult, INT, TEXT)):
            return self.call_host(operation.python, [a, b], TEXT)
        raise Untranslatable(f"it uses the operator {sign.__name__} on {a.type} and {b.type}")

    def _whole_arithmetic(self, sign: type[ast.AST], a: Value, b: Value) -> Value:
        if a.type == b.type == BOOL and sign in (ast.BitAnd, ast.BitOr, ast.BitXor):
            return self.compute(BOOL, f"{ARITHMETIC[sign].whole} i1 {a.only}, {b.only}")
        a, b = self.convert(a, INT), self.convert(b, INT)
        if sign in (ast.FloorDiv, ast.Mod):
            return self._floor_division(a, b, wants_remainder=sign is ast.Mod)
        if sign is ast.Div:
            return self.either(
                self.arithmetic(ast.BitAnd, self._is_exact(a), self._is_exact(b)),
                lambda: self.compute(FLOAT, f"fdiv double {self.real(a)}, {self.real(b)}"),
                lambda: self.call_host(operator.truediv, [a, b], FLOAT),
            )
        if sign is ast.Pow:
            raise Untranslatable("it uses `**` on whole numbers")
        if sign in (ast.LShift, ast.RShift) and not (b.is_known and 0 <= b.constant < 64):
            b = self.compute(INT, f"call i64 @llvm.umin.i64(i64 {b.only}, i64 63)")
        return self.compute(INT, f"{ARITHMETIC[sign].whole} i64 {a.only}, {b.only}")

    def _is_exact(self, value: Value) -> Value:
        low = self.compare(ast.GtE, value, whole(-EXACT_REALS))
        return self.arithmetic(ast.BitAnd, low, self.compare(ast.LtE, value, whole(EXACT_REALS)))

    def _floor_division(self, a: Value, b: Value, *, wants_remainder: bool) -> Value:
        if b.is_known and b.constant > 0 and b.constant.bit_count() == 1:
            if wants_remainder:
                return self.arithmetic(ast.BitAnd, a, whole(b.constant - 1))
            return self.arithmetic(ast.RShift, a, whole(b.constant.bit_length() - 1))
        remainder = self.compute(INT, f"srem i64 {a.only}, {b.only}")
        # The machine rounds towards zero, which is one too high if the remainder's sign is not the divisor's.
        negative, positive = self.compare(ast.Lt, remainder, whole(0)), self.compare(ast.Gt, remainder, whole(0))
        too_high = self.select(self.compare(ast.Gt, b, whole(0)), negative, positive)
        if wants_remainder:
            return self.arithmetic(ast.Add, remainder, self.select(too_high, b, whole(0)))
        return self.arithmetic(ast.Sub, self.compute(INT, f"sdiv i64 {a.only}, {b.only}"), too_high)

    def compare(self, sign: type[ast.AST], a: Value, b: Value) -> Value:
        if sign in (ast.NotEq, ast.NotIn):
            return self.negation(self.compare(ast.Eq if sign is ast.NotEq else ast.In, a, b))
        if sign is ast.In:
            return self._contains(b, a)
        if sign not in COMPARISONS:
            raise Untranslatable("it uses `is`")
        if a.is_known and b.is_known:
            with suppress(TypeError):
                return self.constant(COMPARISONS[sign].python(a.constant, b.constant))
        if a.type in NUMBERS and b.type in NUMBERS:
            return self._compare_numbers(sign, a, b)
        kind = a.type.kind if a.type.kind == b.type.kind else None
        if kind == "tuple":
            return self._compare_tuples(sign, unpacked(a), unpacked(b))
        if kind == "str" and sign is ast.Eq:
            return self.compare(sign, code_of(a), code_of(b))
        if kind == "str":
            return self.compare(sign, self.call_support("text_order", code_of(a), code_of(b)), whole(0))
        if kind == "list" and sign is ast.Eq:
            return self.call_support("lists_equal", a, b)
        if kind == "list":
            return self.compare(sign, self.call_support("list_order", a, b), whole(0))
        if kind == "dict" and sign is ast.Eq:
            return self.call_support("dicts_equal", lists_of(a), lists_of(self.convert(b, a.type)))
        raise Untranslatable(f"it compares {a.type} with {b.type}")

    def _compare_numbers(self, sign: type[ast.AST], a: Value, b: Value) -> Value:
        comparison = COMPARISONS[sign]
        if a.type in WHOLE and b.type in WHOLE:
            return self.compute(BOOL, f"icmp {comparison.whole} i64 {self.integer(a)}, {self.integer(b)}")
        if a.type == INT and not (a.is_known and abs(a.constant) <= EXACT_REALS):
            a, b = self.call_support("excess", a, b), whole(0)
        elif b.type == INT and not (b.is_known and abs(b.constant) <= EXACT_REALS):
            a, b = whole(0), self.call_support("excess", b, a)
        return self.compute(BOOL, f"fcmp {comparison.real} double {self.real(a)}, {self.real(b)}")

    def _compare_tuples(self, sign: type[ast.AST], first: list[Value], second: list[Value]) -> Value:
        outcome = self.constant(COMPARISONS[sign].python(len(first), len(second)))
        for a, b in reversed(list(zip(first, second, strict=False))):
            decided = FALSE if sign is ast.Eq else self.compare(sign, a, b)
            outcome = self.select(self.compare(ast.Eq, a, b), outcome, decided)
        return outcome

    def _contains(self, container: Value, wanted: Value) -> Value:
        if container.type.kind == "dict":
            return self.compare(ast.GtE, self.position_of(container, wanted), whole(0))
        if container.type == wanted.type == TEXT:
            return self.call_support("text_contains", code_of(container), code_of(wanted))
        if container.type.kind != "tuple":
            return self.compare(ast.GtE, self.call_support("first_index", container, wanted), whole(0))
        found = FALSE
        for item in unpacked(container):
            found = self.arithmetic(ast.BitOr, found, self.compare(ast.Eq, item, wanted))
        return found
