"""flatlang from Python. Each name is imported when first used, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flatlang.api import Interpreter, run
    from flatlang.base.diagnostics import (
        CheckError,
        Diagnostic,
        FlatError,
        Interrupted,
        ParamError,
        ParseError,
        RunError,
    )
    from flatlang.session.exports import Agent
    from flatlang.sweeps.sweeping import sweep

__version__: str
__all__ = [
    "Agent",
    "CheckError",
    "Diagnostic",
    "FlatError",
    "Interpreter",
    "Interrupted",
    "ParamError",
    "ParseError",
    "RunError",
    "run",
    "sweep",
]

_HOMES = {"Interpreter": "api", "run": "api", "Agent": "session.exports", "sweep": "sweeps.sweeping"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("flatlang.base.version").VERSION
        if name not in __all__:
            raise AttributeError(f"module 'flatlang' has no attribute {name!r}")
        return getattr(import_module(f"flatlang.{_HOMES.get(name, 'base.diagnostics')}"), name)


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext flatlang`."""
    from flatlang.repl.magic import register

    register(shell)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
