"""Takes one function of the typed tree and leaves its Python `ast`. A node's line number is its site in the script."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from itertools import count

from flatlang.analysis import effects
from flatlang.analysis.aliases import is_edit
from flatlang.base.diagnostics import Span
from flatlang.base.subset import parse_annotation
from flatlang.compile import loops, shortcuts
from flatlang.compile.glue import python_object
from flatlang.language import ir
from flatlang.language.code import Code
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import NOTHING, RANGE, TEXT, Type, kinds_in
from flatlang.language.values import family_of, python_type

BINARY = {
    "+": ast.Add, "-": ast.Sub, "*": ast.Mult, "//": ast.FloorDiv, "%": ast.Mod,
    "&": ast.BitAnd, "|": ast.BitOr, "^": ast.BitXor,
}  # fmt: skip
COMPARISONS = {"==": ast.Eq, "!=": ast.NotEq, "<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "in": ast.In}

SHORTEST_TABLE = 9

# These change cells in ways that the journal of a `suppose` would miss.
IN_BULK = set(effects.SCRIPT_ONLY) - {Changes.VARIABLE, Reads.INPUT, Changes.RUN, Changes.SUPPOSE, Changes.STAMP}

# The name of each constant list and dict of a function. They are made once.
Tables = dict[ir.Expression, str]


def name(identifier: str) -> ast.expr:
    return ast.Name(identifier, ast.Load())


def call(function: str | ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(name(function) if isinstance(function, str) else function, list(arguments), [])


def assign(identifier: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(identifier, ast.Store())], value)


def constant(value: object) -> ast.expr:
    return ast.Tuple([*map(constant, value)], ast.Load()) if isinstance(value, tuple) else ast.Constant(value)  # type: ignore[arg-type]


@cache
def annotation(written: str) -> ast.expr:
    return parse_annotation(written)


def catching_removal(body: list[ast.stmt]) -> ast.stmt:
    return ast.Try(body, [ast.ExceptHandler(name("Unwind"), None, [ast.Pass()])], [], [])


def _may_repeat_items(type: Type) -> bool:
    if type.name == "tuple":
        return any(map(_may_repeat_items, type.items))
    return type.is_container and any(each.is_container or each.name == "text" for each in type.items[-1].parts())


def _may_compare_for_long(comparison: ir.Operation) -> bool:
    """Whether it may go over the same items many times. It never goes further than a side that is written out."""
    type = comparison.operands[1].type
    if comparison.operator == "in" and type.name != "list":
        return False
    return _may_repeat_items(type) and not any(map(_is_literal, comparison.operands))


def _is_row_of_constants(items: ir.Operation) -> bool:
    """Machine code keeps these in a table."""
    is_whole = items.type.items[0].name in ("int", "direction", "enum", "point")
    return is_whole and bool(items.operands) and all(isinstance(each, ir.Constant) for each in items.operands)


def _is_literal(value: ir.Expression) -> bool:
    if isinstance(value, ir.Operation) and value.operator in ("list", "dict", "pair"):
        return all(map(_is_literal, value.operands))
    return isinstance(value, ir.Constant) or not any(each.is_container or each == TEXT for each in value.type.parts())


def is_steady(primitive: ir.Primitive) -> bool:
    """The host gives the same for the same words, for as long as machine code runs. An agent's word is used again."""
    types = [each.type for each in (primitive, *primitive.arguments)]
    is_plain = not any(
        each.holds_containers or each == NOTHING or each.name == "plan" or kinds_in(each) for each in types
    )
    return primitive.entry.is_hosted and is_plain and {*primitive.entry.effects} <= {Reads.MAP, Reads.IDENTITY}


class Writer:
    """Writes one function in the subset, for either path."""

    def __init__(self, function: ir.Function, site: Callable[[Span], int], code: Code, tables: Tables) -> None:
        self._function, self._site, self._code, self._tables = function, site, code, tables
        self._globals: dict[str, None] = {}
        self._serials = count()
        self._agent = function.agent or next((each for each in function.parameters if each.name == "self"), None)

    def definition(self, symbol: str) -> ast.FunctionDef:
        function = self._function
        body = self._block(function.body)
        if function.is_method and function.agent and Changes.AGENTS in function.effects:
            body.insert(0, ast.Expr(call("still", name(function.agent.symbol), constant(0))))
        if function.agent and (
            Changes.LIFE in function.effects or Changes.AGENTS in function.effects and function.is_method
        ):
            body = [catching_removal(body), ast.Return(self._stand_in(function.result))]
        if self._agent or any(isinstance(piece, ir.Ask) for piece in ir.walk(function.body)):
            body.insert(0, self._own_agent())
        parameters = [variable.symbol for variable in function.parameters]
        if shared := [identifier for identifier in self._globals if identifier not in parameters]:
            body.insert(0, ast.Global(shared))
        arguments = ast.arguments([], [ast.arg(parameter) for parameter in parameters], None, [], [], None, [])
        definition = ast.FunctionDef(
            name=symbol, args=arguments, body=body, decorator_list=[], returns=annotation(self._result())
        )
        self._place(definition, function.span)
        return ast.fix_missing_locations(definition)

    def _result(self) -> str:
        return python_type(self._function.result)

    def _own_agent(self) -> ast.stmt:
        """An error finds its agent in the local called `self`."""
        return assign("self", name(self._agent.symbol) if self._agent else constant(0))

    def _stand_in(self, type: Type) -> ast.expr:
        """What a function gives once its agent is removed."""
        if type.is_container:
            return call(annotation(python_type(type)))
        return (
            ast.Tuple([*map(self._stand_in, type.items)], ast.Load())
            if type.name == "tuple"
            else constant(family_of(type).usual)
        )

    def _place(self, node: ast.expr | ast.stmt, span: Span) -> None:
        if not hasattr(node, "lineno"):
            node.lineno = node.end_lineno = self._site(span)
            node.col_offset = node.end_col_offset = 0

    # ---- Statements

    def _block(self, statements: list[ir.Statement]) -> list[ast.stmt]:
        written: list[ast.stmt] = []
        for statement in statements:
            for node in self._statement(statement):
                self._place(node, statement.span)
                written.append(node)
        return written or [ast.Pass()]

    def _statement(self, statement: ir.Statement) -> list[ast.stmt]:
        if direct := self._direct(statement):
            return [ast.Expr(direct)]
        match statement:
            case ir.Assign(variable=variable, value=value):
                return [assign(self._stored(variable), self._value(value))]
            case ir.EditField(field=field, operation=operation) if operation:
                given = map(self._value, [statement.holder, statement.value, *statement.arguments])
                return [ast.Expr(call(f"{operation}_{field.symbol}", *given))]
            case ir.WriteField(
                field=field, holder=holder, value=ir.Primitive(name="joined") as value, drafted=False
            ) if not field.is_list:
                return [ast.Expr(call(f"write_code_{field.symbol}", self._value(holder), self._text_code(value)))]
            case ir.WriteField(field=field, holder=holder, value=value, drafted=drafted):
                accessor = f"{'draft' if drafted else 'write'}_{field.symbol}"
                return [ast.Expr(call(accessor, self._value(holder), self._value(value)))]
            case ir.Evaluate(value=value):
                return self._evaluate(value)
            case ir.If(condition=condition, then=then, otherwise=otherwise):
                return [ast.If(self._value(condition), self._block(then), self._block(otherwise) if otherwise else [])]
            case ir.While() | ir.For():
                return self._loop(statement)
            case ir.Break() | ir.Continue():
                return [ast.Break() if isinstance(statement, ir.Break) else ast.Continue()]
            case ir.Return(value=value):
                return [ast.Return(self._value(value) if value else None)]
            case ir.Fail(template=template, values=values):
                return [ast.Raise(call("Fault", constant(template), *map(self._value, values)))]
            case ir.Ask():
                return self._ask(statement)
            case ir.Survive(agent=agent, body=body):
                return self._block(body) + self._survival(agent, body)
            case ir.Suppose(body=body):
                is_noted = constant(IN_BULK.isdisjoint(effects.effects_of(body)))
                return [ast.With([ast.withitem(call("supposing", is_noted))], self._block(body))]
        raise AssertionError(statement)

    def _stored(self, variable: ir.Variable) -> str:
        if variable.shared:
            self._globals[variable.symbol] = None
        return variable.symbol

    def _evaluate(self, value: ir.Expression) -> list[ast.stmt]:
        if isinstance(value, ir.Still):
            return self._evaluate(value.value) + self._survival(value.agent, [value.value])
        return [ast.Expr(self._value(value))]

    def _survival(self, agent: ir.Expression, pieces: list[ir.Statement] | list[ir.Expression]) -> list[ast.stmt]:
        if Changes.LIFE not in effects.effects_of(pieces):
            return []
        return [ast.Expr(call("still", self._value(agent), constant(0)))]

    def _ask(self, ask: ir.Ask) -> list[ast.stmt]:
        start = assign(ask.variable.symbol, self._value(ask.who))
        asker, self._agent = self._agent, ask.variable
        body = [self._own_agent(), *self._block(ask.body)]
        self._agent = asker
        if Changes.LIFE in effects.effects_of(ask.body):
            body = [catching_removal(body)]
        return [start, ast.If(call("is_alive", name(ask.variable.symbol)), [*body, self._own_agent()], [])]

    def _loop(self, loop: ir.For | ir.While) -> list[ast.stmt]:
        polling: list[ast.stmt] = [ast.Expr(call("poll"))]
        if isinstance(loop, ir.While):
            return [ast.While(self._value(loop.condition), polling + self._block(loop.body), [])]
        loop = loops.cell_by_cell(loop, spare := f"t{next(self._serials)}")
        source, item, body = loop.source, loop.variable.symbol, self._block(loop.body)

        def walking(variable: str, items: ast.expr, inner: list[ast.stmt]) -> ast.stmt:
            return ast.For(ast.Name(variable, ast.Store()), items, inner, [])

        if listless := loops.without_list(loop, self._code.outline.hex, spare, self._value, body):
            return listless
        if isinstance(source, ir.Operation) and source.operator == "list" and _is_row_of_constants(source):
            return [walking(item, ast.Tuple([*map(self._value, source.operands)], ast.Load()), polling + body)]
        if source.type == RANGE:
            low, high = (ast.Subscript(name(spare), constant(end), ast.Load()) for end in (0, 1))
            numbers = call("range", low, call("add", high, constant(1)))
            return [assign(spare, self._value(source)), walking(item, numbers, polling + body)]
        return [walking(item, self._read_only(source), polling + body)]

    # ---- Expressions

    def _value(self, value: ir.Expression) -> ast.expr:
        node = self._direct(value) or self._expression(value)
        self._place(node, value.span)
        return node

    def _direct(self, piece: ir.Piece) -> ast.expr | None:
        found = shortcuts.direct_call(piece)
        return found and call(found[0], *map(self._value, found[1]))

    def _expression(self, expression: ir.Expression) -> ast.expr:
        match expression:
            case ir.Constant(value=value):
                return constant(value)
            case ir.Load(variable=variable):
                return name(variable.symbol)
            case ir.Bind(variable=variable, value=value):
                return ast.NamedExpr(ast.Name(self._stored(variable), ast.Store()), self._value(value))
            case ir.Primitive(name="len" | "item_at" as query, arguments=[ir.ReadField() as read, *others]) if (
                read.field.is_list
            ):
                return call(f"{query}_{read.field.symbol}", *map(self._value, [read.holder, *others]))
            case ir.Operation(operator="in", operands=[item, ir.ReadField() as read]) if read.field.is_list:
                return call(f"in_{read.field.symbol}", self._value(item), self._value(read.holder))
            case ir.Operation():
                return self._operation(expression)
            case ir.Primitive():
                return self._primitive(expression)
            case ir.Call(arguments=arguments):
                return call(self._callee(expression), *map(self._value, arguments))
            case ir.Reference(function=function):
                return name(function.symbol)
            case ir.ReadField(field=field, holder=holder):
                return call(f"read_{field.symbol}", self._value(holder))
            case ir.Still(agent=agent, value=value):
                if value.type != NOTHING and Changes.LIFE in effects.effects_of([value]):
                    return call("still", self._value(agent), self._value(value))
                return self._value(value)
        raise AssertionError(expression)

    def _text_code(self, text: ir.Expression) -> ast.expr:
        match text:
            case ir.Primitive(name="joined", arguments=parts):
                node = call("steadily", name("joined_codes"), *map(self._text_code, parts))
            case ir.ReadField(field=field, holder=holder):
                node = call(f"read_code_{field.symbol}", self._value(holder))
            case _:
                node = call("text_code", self._value(text))
        self._place(node, text.span)
        return node

    def _callee(self, calling: ir.Call) -> ast.expr:
        return name(calling.function.symbol)

    def _primitive(self, primitive: ir.Primitive) -> ast.expr:
        if is_steady(primitive):
            return call("steadily", name(primitive.name), *self._arguments(primitive))
        return call(primitive.name, *self._arguments(primitive))

    def _arguments(self, primitive: ir.Primitive) -> list[ast.expr]:
        first = self._value if is_edit(primitive) or primitive.entry.is_hosted else self._read_only
        return [*map(first, primitive.arguments[:1]), *map(self._value, primitive.arguments[1:])]

    def _read_only(self, value: ir.Expression) -> ast.expr:
        return self._table(value) or self._value(value)

    def _table(self, value: ir.Expression) -> ast.expr | None:
        if not isinstance(value, ir.Operation) or value.operator not in ("list", "dict"):
            return None
        items = [operand.value for operand in value.operands if isinstance(operand, ir.Constant)]
        if len(items) < max(len(value.operands), SHORTEST_TABLE if value.operator == "list" else 1):
            return None
        if value not in self._tables:
            symbol = self._tables[value] = f"table{len(self._tables)}_{self._function.symbol}"
            table = items if value.operator == "list" else dict(zip(items[::2], items[1::2], strict=True))
            self._code.constants[symbol], self._code.annotations[symbol] = table, python_object(value.type)
        return name(self._tables[value])

    def _operation(self, operation: ir.Operation) -> ast.expr:
        operator = operation.operator
        if operator == "list" and (table := self._table(operation)):
            return call("copied", table)
        last = self._read_only if operator == "in" else self._value
        operands = [*map(self._value, operation.operands[:-1]), *map(last, operation.operands[-1:])]
        if operator in BINARY:
            return ast.BinOp(operands[0], BINARY[operator](), operands[1])
        if operator in COMPARISONS and _may_compare_for_long(operation):
            if operator == "in":
                return call("nested_in", *operands)
            if operator in ("==", "!="):
                equal = call("nested_equal", *operands)
                return equal if operator == "==" else ast.UnaryOp(ast.Not(), equal)
            operands = [call("nested_order", *operands), constant(0)]
        if operator in COMPARISONS:
            return ast.Compare(operands[0], [COMPARISONS[operator]()], operands[1:])
        match operator:
            case "and" | "or":
                return ast.BoolOp(ast.And() if operator == "and" else ast.Or(), operands)
            case "not":
                return ast.UnaryOp(ast.Not(), operands[0])
            case "if":
                return ast.IfExp(*operands)
            case "pair":
                return ast.Tuple(operands, ast.Load())
            case "item":
                return ast.Subscript(operands[0], operands[1], ast.Load())
        if not operands:
            return self._stand_in(operation.type)
        return ast.List(operands, ast.Load()) if operator == "list" else ast.Dict([*operands[::2]], operands[1::2])
