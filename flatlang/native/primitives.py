"""The instructions for each primitive of `flatlang.base.subset` and each built-in function. A new one is a row here."""

import ast
import struct
from collections.abc import Callable
from functools import partial

from flatlang.base import subset
from flatlang.native.containers import code_of, lists_of
from flatlang.native.emitter import FALSE, NOTHING, TRUE, Value, whole
from flatlang.native.operators import Operators
from flatlang.native.types import BOOL, FLOAT, INT, NONE, TEXT, NativeType, Untranslatable

Primitive = Callable[..., Value]


def instruction(result: NativeType, template: str, *parameters: NativeType) -> Primitive:
    def write(code: Operators, *arguments: Value) -> Value:
        pairs = zip(arguments, parameters, strict=True)
        operands = [
            code.real(value) if wanted == FLOAT else code.convert(value, wanted).only for value, wanted in pairs
        ]
        return code.compute(result, template.format(*operands))

    return write


def retyped(given: NativeType, result: NativeType) -> Primitive:
    return lambda code, value: Value(result, code.convert(value, given).parts)


def checked(name: str, code: Operators, a: Value, b: Value) -> Value:
    operands = f"i64 {code.integer(a)}, i64 {code.integer(b)}"
    outcome = code.emit(f"call {{i64, i1}} @llvm.{name}.with.overflow.i64({operands})")
    code.fault_if(code.compute(BOOL, f"extractvalue {{i64, i1}} {outcome}, 1"), subset.OVERFLOW)
    return code.compute(INT, f"extractvalue {{i64, i1}} {outcome}, 0")


def narrowed(code: Operators, value: Value, bits: Value) -> Value:
    lane = code.emit(f"trunc i64 {code.integer(value)} to i{bits.constant}")
    return code.compute(INT, f"sext i{bits.constant} {lane} to i64")


def narrow_comparison(test: str, code: Operators, a: Value, b: Value, bits: Value) -> Value:
    first, second = (code.emit(f"trunc i64 {code.integer(value)} to i{bits.constant}") for value in (a, b))
    return code.compute(BOOL, f"icmp {test} i{bits.constant} {first}, {second}")


def on_halves(name: str, code: Operators, a: Value, b: Value) -> Value:
    first, second = (code.emit(f"trunc i64 {code.integer(value)} to i32") for value in (a, b))
    return code.compute(INT, f"zext i32 {code.emit(f'{name} i32 {first}, {second}')} to i64")


def whole_real(name: str, code: Operators, value: Value) -> Value:
    rounded = code.emit(f"call double @llvm.{name}.f64(double {code.real(value)})")
    # Python goes by way of an int, which has no negative zero.
    return code.compute(FLOAT, f"fadd double {rounded}, 0.0")


def _bytes(code: Operators, buffer: Value, count: Value) -> str:
    return code.arithmetic(ast.Mult, count, whole(struct.calcsize(code.buffer_format(buffer)))).only


def copy_items(code: Operators, target: Value, at: Value, source: Value, start: Value, count: Value) -> Value:
    ends = f"ptr {code.buffer_address(target, at)[0]}, ptr {code.buffer_address(source, start)[0]}"
    code.lines.append(f"call void @llvm.memmove.p0.p0.i64({ends}, i64 {_bytes(code, target, count)}, i1 false)")
    code.complications += 1
    return NOTHING


def same_items(code: Operators, first: Value, at: Value, second: Value, start: Value, count: Value) -> Value:
    ends = f"ptr {code.buffer_address(first, at)[0]}, ptr {code.buffer_address(second, start)[0]}"
    order = code.emit(f"call i32 @memcmp({ends}, i64 {_bytes(code, first, count)})")
    code.complications += 1
    return code.compute(BOOL, f"icmp eq i32 {order}, 0")


def clear_items(code: Operators, target: Value, at: Value, count: Value) -> Value:
    address, tag = code.buffer_address(target, at)
    size = _bytes(code, target, count)
    code.lines.append(f"call void @llvm.memset.p0.i64(ptr {address}, i8 0, i64 {size}, i1 false), !tbaa !{tag}")
    code.complications += 1
    return NOTHING


def prefetch(code: Operators, buffer: Value, at: Value) -> Value:
    code.lines.append(f"call void @llvm.prefetch.p0(ptr {code.buffer_address(buffer, at)[0]}, i32 0, i32 3, i32 1)")
    return NOTHING


def optimise_fully(code: Operators) -> Value:
    code.instance.wants_vectors = True
    return NOTHING


def extreme(sign: type[ast.AST], code: Operators, best: Value, second: Value, *others: Value) -> Value:
    for other in (second, *others):
        best = code.select(code.compare(sign, other, best), other, best)
    return best


def absolute(code: Operators, value: Value) -> Value:
    if value.type == FLOAT:
        return code.compute(FLOAT, f"call double @llvm.fabs.f64(double {value.only})")
    return code.compute(INT, f"call i64 @llvm.abs.i64(i64 {code.integer(value)}, i1 false)")


def as_int(code: Operators, value: Value) -> Value:
    if value.type == TEXT:
        raise Untranslatable("it reads a number from a text")
    return code.compute(INT, f"fptosi double {value.only} to i64") if value.type == FLOAT else code.convert(value, INT)


def ordinal(code: Operators, text: Value) -> Value:
    return code_of(code.convert(text, TEXT))


def supported(name: str) -> Primitive:
    return lambda code, *values: code.call_support(name, *values)


def charge(code: Operators, items: Value) -> Value:
    """The namespace's own function of this name, if it has one, hears of the work that support.py does."""
    if code.unit.meaning("charge").kind == "function":
        code.call_instance(code.unit.instance("charge", (INT,)), [items])
    return NOTHING


def steadily(code: Operators, function: Value, *arguments: Value) -> Value:
    result = code.unit.meaning(function.type.name).type
    assert result
    return code.call_steady_host(function.type.name, arguments, result)


def shared_out(code: Operators, job: Value, count: Value, threads: Value) -> Value:
    function = code.unit.instance(job.type.name, (INT, INT))
    if function.refusal or function.fails or function.result != NONE:
        return FALSE
    code.unit.layout.uses_crew = True
    code.instance.callees.append(function)
    code.complications += 1
    code.lines.append(
        f"call void @share_out(ptr %context, ptr {function.symbol}, i64 {count.only}, i64 {threads.only})"
    )
    return TRUE


PRIMITIVES: dict[object, Primitive] = {
    subset.add: partial(checked, "sadd"),
    subset.subtract: partial(checked, "ssub"),
    subset.multiply: partial(checked, "smul"),
    subset.wrapping_add: instruction(INT, "add i64 {}, {}", INT, INT),
    subset.wrapping_subtract: instruction(INT, "sub i64 {}, {}", INT, INT),
    subset.wrapping_multiply: instruction(INT, "mul i64 {}, {}", INT, INT),
    subset.wrapping_shift: instruction(INT, "shl i64 {}, {}", INT, INT),
    subset.unsigned_shift: instruction(INT, "lshr i64 {}, {}", INT, INT),
    subset.narrowed: narrowed,
    subset.narrow_equal: partial(narrow_comparison, "eq"),
    subset.narrow_less: partial(narrow_comparison, "slt"),
    subset.half_add: partial(on_halves, "add"),
    subset.half_xor: partial(on_halves, "xor"),
    subset.half_multiply: partial(on_halves, "mul"),
    subset.half_shift: partial(on_halves, "lshr"),
    subset.bits_of_real: instruction(INT, "bitcast double {} to i64", FLOAT),
    subset.real_of_bits: instruction(FLOAT, "bitcast i64 {} to double", INT),
    subset.square_root: instruction(FLOAT, "call double @llvm.sqrt.f64(double {})", FLOAT),
    subset.truncated_remainder: instruction(FLOAT, "frem double {}, {}", FLOAT, FLOAT),
    # LLVM would turn some powers into products or roots, which may differ in the last bit.
    subset.library_power: instruction(FLOAT, "call double @pow(double {}, double {}) nobuiltin", FLOAT, FLOAT),
    subset.floor_real: partial(whole_real, "floor"),
    subset.nearest_real: partial(whole_real, "rint"),
    subset.copy_items: copy_items,
    subset.same_items: same_items,
    subset.clear_items: clear_items,
    subset.shared_out: shared_out,
    subset.append_if: Operators.append_if,
    subset.key_at: lambda code, table, rank: code.call_support("key_at", lists_of(table), rank),
    subset.steadily: steadily,
    subset.prefetch: prefetch,
    subset.optimise_fully: optimise_fully,
    subset.pinned: instruction(INT, 'call i64 asm sideeffect "", "=r,0"(i64 {}) nounwind memory(none)', INT),
    subset.picked: instruction(INT, "select i1 {}, i64 {}, i64 {}, !unpredictable !{{}}", BOOL, INT, INT),
    subset.Texts.code: ordinal,
    subset.Texts.text: retyped(INT, TEXT),
    "abs": absolute,
    "bool": Operators.truth,
    "charge": charge,
    "chr": retyped(INT, TEXT),
    "edited": lambda code, container: NOTHING,
    "edited_at": lambda code, container, key: NOTHING,
    "first_index": supported("first_index"),
    "float": lambda code, value: Value(FLOAT, (code.real(value),)),
    "hash": Operators.hash_of,
    "int": as_int,
    "len": Operators.length,
    "max": partial(extreme, ast.Gt),
    "min": partial(extreme, ast.Lt),
    "nested_equal": lambda code, a, b: code.compare(ast.Eq, a, b),
    "nested_in": lambda code, a, b: code.compare(ast.In, a, b),
    "nested_order": lambda code, a, b: code.call_support(
        "tuple_order" if a.type.kind == "tuple" else "list_order", a, b
    ),
    "ord": ordinal,
    "stable_sort": supported("stable_sort"),
}
