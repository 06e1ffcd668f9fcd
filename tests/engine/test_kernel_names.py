"""The kernel's files share one namespace, so a name that two of them define would silently replace the other."""

from typing import TypeVar

from flatlang.engine.namespace import CORE
from flatlang.planning.kernel import MODULES as PLANNING
from flatlang.stencils.kernel import MODULES as STENCILS
from flatlang.walkers.kernel import MODULES as WALKERS


def test_each_name_means_one_thing():
    meanings = {}
    for module in (*CORE, *PLANNING, *STENCILS, *WALKERS):
        for name, value in vars(module).items():
            if not name.startswith("__") and not isinstance(value, TypeVar):
                assert meanings.setdefault(name, value) == value, (module.__name__, name)
