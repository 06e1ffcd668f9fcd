"""Takes an expression's tree and leaves its instructions and its typed value."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from flatlang.base.subset import LARGEST
from flatlang.native.containers import lists_of
from flatlang.native.emitter import FALSE, NOTHING, TRUE, Value, packed, typed_parts, whole
from flatlang.native.operators import Operators
from flatlang.native.primitives import PRIMITIVES
from flatlang.native.scope import SUPPORT, Meaning
from flatlang.native.types import (
    NONE,
    NativeType,
    Untranslatable,
    holds_lists,
    registers,
    static,
    type_of_annotation,
)
from flatlang.native.unit import Instance, Unit


class Local(NamedTuple):
    type: NativeType
    addresses: tuple[str, ...]


class Blocked(Untranslatable):
    """By a callee, whose own obstacle is on record."""


def declared_result(definition: ast.FunctionDef) -> NativeType | None:
    return type_of_annotation(definition.returns) if definition.returns else None


class Expressions(Operators):
    def __init__(self, unit: Unit, name: str, instance: Instance) -> None:
        super().__init__(unit, instance, unit.meaning(name).label)
        self.prefix = SUPPORT if name.startswith(SUPPORT) else ""
        self.locals: dict[str, Local] = {}
        self.globals: set[str] = set()
        self.declared_global: set[str] = set()
        self.doubtful: set[str] = set()  # locals read where they may hold a value from an earlier turn of a loop
        self.list_assignments: list[str] = []

    # ---- Names

    def new_local(self, of: NativeType) -> Local:
        return Local(of, tuple(map(self.variable, registers(of))))

    def fetch(self, local: Local) -> Value:
        pairs = zip(registers(local.type), local.addresses, strict=True)
        return Value(local.type, tuple(self.emit(f"load {register}, ptr {address}") for register, address in pairs))

    def keep(self, local: Local, value: Value) -> None:
        for (register, part), address in zip(
            typed_parts(self.convert(value, local.type)), local.addresses, strict=True
        ):
            self.lines.append(f"store {register} {part}, ptr {address}")

    def assign_name(self, name: str, value: Value) -> None:
        if name in self.declared_global:
            if holds_lists(value.type) or self.unit.meaning(name).kind != "data":
                raise Untranslatable(f"it assigns {value.type} to the global `{name}`")
            converted = self.convert(value, self._name(name).type)
            self.unit.layout.assigned.add(name)
            self.write(self.unit.layout.data[name].slot, converted)
            return
        if name in self.globals:
            raise Untranslatable(f"it reads `{name}` before giving it a value")
        if name == "_" and name in self.locals and self.locals[name].type != value.type:
            del self.locals[name]
        if name not in self.locals:
            self.locals[name] = self.new_local(value.type)
        self.keep(self.locals[name], value)
        if name not in self.assigned:
            self.assigned |= {name}
        if holds_lists(value.type):
            self.list_assignments.append(name)

    def global_meaning(self, node: ast.expr | None) -> Meaning:
        if not isinstance(node, ast.Name) or node.id in self.locals:
            return Meaning("local")
        return self.unit.meaning(self.prefix + node.id)

    def _name(self, name: str) -> Value:
        if name in self.locals:
            if name not in self.assigned:
                self.doubtful.add(name)
            return self.fetch(self.locals[name])
        self.globals.add(name)
        meaning = self.unit.meaning(self.prefix + name)
        if meaning.kind == "constant":
            return self.constant(meaning.detail)
        if meaning.kind == "data" and meaning.type:
            data = self.unit.layout.data
            if name not in data:
                data[name] = self.unit.layout.place(meaning.type)
            return self.read(data[name])
        if meaning.kind in ("missing", "unusable"):
            raise Untranslatable(f"it uses `{name}`, which has no value of a known type")
        return Value(static(self.prefix + name))

    # ---- Expressions

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name():
                return self._name(node.id)
            case ast.Constant():
                return self.constant(node.value)
            case ast.BinOp():
                return self.arithmetic(type(node.op), *self.operands(node, [node.left, node.right]))
            case ast.Subscript(slice=ast.Slice(step=None) as bounds):
                container = self.value(node.value)
                start = self.value(bounds.lower) if bounds.lower else whole(0)
                stop = self.value(bounds.upper) if bounds.upper else whole(LARGEST)
                self.line = node.lineno
                return self.stretch(container, start, stop)
            case ast.Subscript():
                return self.item(*self.operands(node, [node.value, node.slice]))
            case ast.Call(keywords=[]):
                return self.call(node)
            case ast.Compare():
                return self._chain(self.value(node.left), node.ops, node.comparators)
            case ast.Tuple():
                return packed(self.operands(node, node.elts))
            case ast.BoolOp():
                return self._shortcut(node.op, node.values, as_condition=False)
            case ast.UnaryOp(op=ast.Not()):
                return self.negation(self.condition(node.operand))
            case ast.UnaryOp():
                return self.unary(type(node.op), self.value(node.operand))
            case ast.IfExp():
                chosen = self.condition(node.test)
                return self.either(chosen, lambda: self.value(node.body), lambda: self.value(node.orelse))
            case ast.NamedExpr():
                value = self.value(node.value)
                self.assign_name(node.target.id, value)
                return value
            case ast.List(elts=[_, *_]):
                return self.list_holding(self.operands(node, node.elts))
            case ast.Dict(keys=[_, *_]) if None not in node.keys:
                return self._dict(node)
        self.line = node.lineno
        raise Untranslatable(f"it uses a kind of expression ({type(node).__name__}) that has no native form")

    def operands(self, node: ast.expr | ast.stmt, operands: Sequence[ast.expr]) -> list[Value]:
        """Afterwards, what fails is the node itself."""
        values = [self.value(operand) for operand in operands]
        self.line = node.lineno
        return values

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return self._shortcut(node.op, node.values, as_condition=True)
        return self.truth(self.value(node))

    def _shortcut(self, sign: ast.boolop, nodes: list[ast.expr], *, as_condition: bool) -> Value:
        first = self.condition(nodes[0]) if as_condition else self.value(nodes[0])
        if len(nodes) == 1:
            return first
        is_and = isinstance(sign, ast.And)
        settled = (FALSE if is_and else TRUE) if first.type == TRUE.type else first
        sides = [lambda: self._shortcut(sign, nodes[1:], as_condition=as_condition), lambda: settled]
        return self.either(self.truth(first), *(sides if is_and else sides[::-1]))

    def _chain(self, left: Value, signs: list[ast.cmpop], nodes: list[ast.expr]) -> Value:
        right = self.value(nodes[0])
        holds = self.compare(type(signs[0]), left, right)
        if len(signs) == 1:
            return holds
        return self.either(holds, lambda: self._chain(right, signs[1:], nodes[1:]), lambda: FALSE)

    def _dict(self, node: ast.Dict) -> Value:
        items = self.operands(
            node, [part for pair in zip(node.keys, node.values, strict=True) for part in pair if part]
        )
        table = self.new_dict(NativeType("dict", (items[0].type, items[1].type)))
        for key, item in zip(items[::2], items[1::2], strict=True):
            self.set_item(table, key, item)
        return table

    # ---- Calls

    def call(self, node: ast.Call, *, discarded: bool = False) -> Value:
        if isinstance(node.func, ast.Attribute):
            return self._method(node.func.attr, *self.operands(node, [node.func.value, *node.args]))
        if isinstance(node.func, ast.Subscript) and not node.args and (made := type_of_annotation(node.func)):
            self.line = node.lineno
            return self.empty(made)
        function, *arguments = self.operands(node, [node.func, *node.args])
        if function.type.kind != "static":
            raise Untranslatable(f"it calls {function.type}")
        name = function.type.name
        meaning = self.unit.meaning(name)
        if meaning.kind == "function":
            return self._call_function(name, meaning.detail, arguments)
        if meaning.kind == "host" and (result := NONE if discarded else meaning.type):
            return self.call_host(name, arguments, result)
        if meaning.kind == "primitive" and meaning.detail in PRIMITIVES:
            try:
                return PRIMITIVES[meaning.detail](self, *arguments)
            except (TypeError, ValueError) as error:
                raise Untranslatable(f"it calls `{name}` with {len(arguments)} arguments") from error
        raise Untranslatable(f"it calls `{name}`, whose result has no known type")

    def empty(self, of: NativeType) -> Value:
        if of.kind not in ("list", "dict"):
            raise Untranslatable(f"it makes an empty {of}")
        return self.new_list(of.items[0]) if of.kind == "list" else self.new_dict(of)

    def _method(self, name: str, owner: Value, *arguments: Value) -> Value:
        match owner.type.kind, name, arguments:
            case "list", "append", [item]:
                self.append(owner, item)
                return NOTHING
            case "list", "pop", []:
                return self.pop(owner)
            case "list", "pop", [index]:
                return self.pop_at(owner, index)
            case "dict", "pop", [key]:
                item = self.item(owner, key)
                self.call_support("remove", lists_of(owner), self.convert(key, owner.type.items[0]))
                return item
        raise Untranslatable(f"it calls the method `{name}` of {owner.type}")

    def _call_function(self, name: str, definition: ast.FunctionDef, arguments: list[Value]) -> Value:
        types = tuple(argument.type for argument in arguments)
        callee = self.unit.instance(name, types)
        if not callee.refusal:
            return self.call_instance(callee, arguments)
        # CPython would work on copies of the lists.
        if (result := declared_result(definition)) and not any(map(holds_lists, types)):
            return self.call_host(name, arguments, result)
        raise Blocked(callee.refusal)
