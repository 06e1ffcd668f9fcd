"""Small namespaces that can be run both as machine code and on CPython."""

import ast
import textwrap
from functools import cache

import pytest

from flatlang.base import subset
from flatlang.base.subset import Fault, Texts, Unwind
from flatlang.native.frames import frames_of
from flatlang.native.machine import Machine


@cache
def parsed(source):
    tree = ast.parse(textwrap.dedent(source))
    return compile(tree, "<flatlang>", "exec"), {
        node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)
    }


def buffer(code, length):
    return memoryview(bytearray(length * memoryview(bytes(8)).cast(code).itemsize)).cast(code)


class World:
    def __init__(self, source, **names):
        texts = Texts()
        self.names = {name: value for name, value in vars(subset).items() if not name.startswith("_")}
        self.names.update(text_code=texts.code, text_of=texts.text, grow=self.grow)
        code, self.definitions = parsed(source)
        exec(code, self.names)
        self.machine = Machine(self.names, self.definitions.get, texts, {})
        self.names.update(names, edited=self.machine.edited)

    def grow(self, name: str, length: int) -> None:
        old = self.names[name]
        self.names[name] = buffer(old.format, max(length, 2 * len(old)))
        self.names[name][: len(old)] = old
        old[:] = buffer(old.format, len(old))
        self.machine.rebind()

    def native(self, name, *arguments):
        """Fails if the call falls back to CPython."""
        function = self.names[name]
        entry = self.machine.entry(name)
        self.names[name] = lambda *_: pytest.fail(str(self.machine.obstacles(name, *arguments)))
        self.names[name].__code__ = self.names[name].__code__.replace(
            co_name=name, co_filename=function.__code__.co_filename
        )
        try:
            return entry(*arguments)
        finally:
            self.names[name] = function


def outcome(function, *arguments):
    """As text, which tells 1 from True and 1.0."""
    try:
        return repr(function(*arguments))
    except (Fault, Unwind, KeyError) as error:
        return repr(error), frames_of(error)
