"""Every script under language/ carries its own answers, and runs as `flatlang test` runs it."""

import pytest
from support.running import ROOT

from flatlang.stencils.driver import Stencils
from flatlang.testing import failures, scripts_in

FOLDER = ROOT / "tests" / "language"


@pytest.mark.parametrize("path", scripts_in([FOLDER]), ids=lambda path: str(path.relative_to(FOLDER)))
def test_script(path, jit, fast_on_cpython, monkeypatch):
    monkeypatch.setattr(Stencils, "worth", Stencils.worth | {True: 0})
    assert "\n\n".join(diagnostic.render() for diagnostic in failures(path, jit)) == ""
