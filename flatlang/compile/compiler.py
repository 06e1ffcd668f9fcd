"""Takes a typed program and leaves its code: Python modules for a world's namespace, and the way back to the script."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from flatlang.analysis import effects
from flatlang.base.diagnostics import CheckError, Diagnostic, Source, Span
from flatlang.base.subset import functions_in, parse_python
from flatlang.check.checker import Program
from flatlang.compile.glue import glue, python_object
from flatlang.compile.growing import grown_in_place
from flatlang.compile.outlining import HOST_ONLY, called_in_loops, script_functions
from flatlang.compile.python import Tables, Writer
from flatlang.compile.scripts import ScriptWriter
from flatlang.compile.shortcuts import fused
from flatlang.language import ir
from flatlang.language.code import Code, Until
from flatlang.language.primitives import Reads
from flatlang.language.values import python_type

SCRIPT_FILE = "<flatlang>"

# What stays as it is for as long as agents only walk.
STEADY = {Reads.SHAPE, Reads.MAP, Reads.SCRIPT_LIST, Reads.POPULATION, Reads.FINDINGS, *effects.VERDICTS}

# Not under SCRIPT_FILE, so that an error points at the call that went too deep.
COUNTING_DEPTH = """
def {symbol}({parameters}) -> {type}:
    descend()
    {keep}{body}({parameters})
    ascend()
    {give}
"""
# The same for CPython alone, which polls only now and then.
COUNTING_DEPTH_INLINE = """
def {symbol}({parameters}) -> {type}:
    global turns
    if (turns := turns + 1) & 15 and (depth := registers[DEPTH]) < CALL_DEPTH:
        registers[DEPTH] = depth + 1
    else:
        descend()
    {keep}{body}({parameters})
    registers[DEPTH] -= 1
    {give}
"""


@dataclass
class Sites:
    """Numbers the places in a script. A place keeps its number from entry to entry, so that machine code is reused."""

    earlier: dict[Span, int] = field(default_factory=dict)
    numbers: dict[Span, int] = field(default_factory=dict)
    last: int = 0

    def number(self, span: Span) -> int:
        if span not in self.numbers:
            self.last += span not in self.earlier
            self.numbers[span] = self.earlier.get(span, self.last)
        return self.numbers[span]

    def spans(self) -> dict[int, Span]:
        return {number: span for span, number in self.numbers.items()}


@dataclass
class Script:
    """Ready to run, any number of times."""

    program: Program
    code: Code
    sites: Sites
    titles: dict[str, str | None]  # how an error's chain names each function; None for a dispatcher

    @property
    def source(self) -> Source:
        return self.program.functions[0].span.source


def compile_program(program: Program, earlier: Sites | None = None) -> Script:
    sites = Sites(earlier.numbers, last=earlier.last) if earlier else Sites()
    outline = program.outline
    code = Code(outline, {function.symbol: function for function in program.functions}, [], {}, {}, {}, set(), {})
    code.forms = program.forms
    glue_source, definitions, titles = glue(outline, code.constants), [], {}
    own, for_machine = script_functions(program.functions), {}
    inner = called_in_loops([*own])
    for function in program.functions:
        symbol = function.body_symbol
        tables: Tables = {}
        written = grown_in_place(function, program.functions)
        if function not in own:
            writer = Writer(fused(written), sites.number, code, tables)
        else:
            if function is not program.functions[0] and HOST_ONLY.isdisjoint(function.effects):
                for_machine[symbol] = Writer(fused(written), sites.number, code, tables).definition(symbol)
            writer = ScriptWriter(written, sites.number, code, tables, own, function in inner)
        definitions.append(writer.definition(symbol))
        titles[symbol] = None if function.is_dispatcher else function.title
        if function.recursive:
            glue_source += _counting_depth(function, COUNTING_DEPTH_INLINE if function in own else COUNTING_DEPTH)
            for_machine |= functions_in(parse_python(_counting_depth(function, COUNTING_DEPTH)))
        _describe(function, code)
    for filename, tree in (("<glue>", parse_python(glue_source)), (SCRIPT_FILE, ast.Module([*definitions], []))):
        code.definitions |= functions_in(tree)
        try:
            code.modules.append(compile(tree, filename, "exec", dont_inherit=True))
        except SyntaxError as error:
            title = "loops, `ask` and `suppose` are nested deeper here than the limit of 20"
            hint = "move the inner ones into a function"
            raise CheckError(Diagnostic(title, sites.spans().get(error.lineno or 0), help=hint)) from None
    code.definitions |= for_machine
    sites.earlier = {}
    return Script(program, code, sites, titles)


def _counting_depth(function: ir.Function, template: str) -> str:
    type = python_type(function.result)
    keep, give = ("", "pass") if type == "None" else ("result = ", "return result")
    parameters = ", ".join(variable.symbol for variable in function.parameters)
    return template.format(
        symbol=function.symbol, body=function.body_symbol, parameters=parameters, type=type, keep=keep, give=give
    )


def _describe(function: ir.Function, code: Code) -> None:
    if effects.LOOP in function.effects:
        code.heavy.add(function.symbol)
    for piece in ir.walk(function.body):
        match piece:
            case ir.Load(variable=variable) if variable.shared and variable.name:
                code.annotations[variable.symbol] = python_object(variable.type)
            case ir.Primitive(name="run", arguments=[_, ir.Reference(function=condition), *_]):
                code.conditions[condition.symbol] = _until(condition)


def _until(condition: ir.Function) -> Until:
    done = condition.effects.keys()
    verdicts, quiet = (
        frozenset(word for each, word in effects.VERDICTS.items() if each in done),
        done <= effects.LOOKING,
    )
    meddles, timeless = not done <= effects.BESIDE_THE_WORLD, quiet and Reads.TICK not in done
    return Until(verdicts, timeless, effects.LOOP in done, done <= STEADY, quiet, meddles)
