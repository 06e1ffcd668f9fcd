import os
import tempfile

import pytest

from flatlang.engine import tiers
from flatlang.engine.running import Runner
from flatlang.session.state import Session


def pytest_configure(config):
    # Workers and child processes inherit it, so they share one cache and leave the user's alone.
    if "FLATLANG_CACHE" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="flatlang-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ["FLATLANG_CACHE"] = folder.name


@pytest.fixture(autouse=True)
def early_paths(monkeypatch):
    """Tests keep their runs short, and would otherwise try no fast path without saying so."""
    monkeypatch.setattr(Runner, "turns_without_paths", 0)


@pytest.fixture
def eager(monkeypatch):
    """Small jobs go to machine code too, where they would otherwise stay on CPython."""
    monkeypatch.setattr(tiers.Tiers, "warm_up", 0)


@pytest.fixture
def fast_on_cpython(monkeypatch):
    """`jit=False` is otherwise the plain engine."""
    monkeypatch.setattr(Session, "is_fast_without_jit", True)


@pytest.fixture(params=[True, False], ids=["native", "cpython"])
def jit(request, eager):
    return request.param
