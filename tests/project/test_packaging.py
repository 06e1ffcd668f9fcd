"""The sub-packages are listed by hand, and one left out would be missing only from a wheel."""

import tomllib

from support.running import ROOT


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "flatlang").rglob("__init__.py")}
    assert set(listed) == found | {"flatlang.grammar", "flatlang.examples"}
