"""The benchmarks are never timed here, but they must load."""

import subprocess
import sys

import pytest
from support.running import ROOT


def test_every_module_loads_and_lists_its_rows():
    pytest.importorskip("resource")
    listing = subprocess.check_output([sys.executable, "-m", "benchmarks", "--help"], cwd=ROOT, text=True)
    assert "harder_tasks" in "".join(listing.split())
