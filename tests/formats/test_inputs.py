"""No output replaces a file that was read, whatever it is called."""

import os
import subprocess
from pathlib import Path

import pytest
from support.living import piped
from support.running import FLATLANG

import flatlang

FILES = {
    "main.flat": "use lib\nparam n = 1\nworld from read_block(): cell wall: bool\nreport size = twice(n)\n",
    "lib.flat": "def twice(n): return 2 * n\n",
    "map.txt": ".#\n#.\n",
    "values.txt": "1\n2\n",
}
SWEEP = ["sweep", "main.flat", "--input", "map.txt", "--vary", "n=@values.txt", "-j", "1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    yield
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


def refusal(*arguments, **how):
    done = subprocess.run([*FLATLANG, *arguments], capture_output=True, text=True, **how)
    assert done.returncode
    return done.stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("read", ["main.flat", "lib.flat", "map.txt"])
def test_python(read, link):
    with open("map.txt", "rb") as input:
        script = flatlang.run("main.flat", input=input)
    link(read, "other.txt")
    link(read, "other.flat")
    os.mkdir("inner")
    os.chdir("inner")
    with pytest.raises(flatlang.RunError, match="it is .* script"):
        script.picture("../other.txt")
    with pytest.raises(flatlang.RunError, match="it is .* script"):
        script.save("../inner/../other.flat", replace=True)


def test_the_repl_remembers_every_file():
    entries = ":input map.txt\n:load main.flat\n:input values.txt\n:undo\n:save! lib.flat\n:save! ./main.flat"
    errors = piped(entries + "\nworld 1 by 1\n:picture map.txt\n:picture values.txt\n:picture new.txt")[1]
    roles = ["a file that the script uses", "the script", "the script's input", "the script's input"]
    assert [error.partition(": it is ")[2] for error in errors] == roles


def test_a_script_that_an_editor_has_replaced_is_still_the_script():
    script = flatlang.run("main.flat", input="#")
    Path("draft").write_text(FILES["main.flat"])
    os.replace("draft", "main.flat")
    with pytest.raises(flatlang.RunError, match="it is the script"):
        script.save("main.flat", replace=True)


def test_a_loaded_save_may_be_saved_again():
    assert piped("let n = 1\n:save a.flat\n:load a.flat\nn = 2\n:save a.flat") == ("", [])
    assert flatlang.run("a.flat").evaluate("n") == 2


def test_the_repl_with_files_from_the_command_line():
    assert "the script's input" in refusal("repl", "--input", "map.txt", input="world 1 by 1\n:picture map.txt\n")
    Path("piped.flat").write_text(":save! piped.flat\n")
    with open("piped.flat") as entries:
        assert "it is the script" in refusal("repl", stdin=entries)


def test_run():
    os.symlink("lib.flat", "out.txt")
    assert "that the script uses" in refusal("run", "main.flat", "--input", "map.txt", "-o", "out.txt")
    with open("map.txt") as input:
        assert "the script's input" in refusal("run", "main.flat", "-o", "./map.txt", stdin=input)


@pytest.mark.parametrize(
    ("read", "written"),
    [
        ("values.txt", "rows.csv"),
        ("map.txt", "rows.csv.sweep"),
        ("main.flat", "all/1-1.png"),
        ("lib.flat", "all/index.html"),
    ],
)
def test_sweep(read, written):
    subprocess.run([*FLATLANG, *SWEEP, "--pictures", "all"], check=True, capture_output=True)
    Path(written).unlink(missing_ok=True)
    os.symlink(Path(read).absolute(), written)
    assert f"cannot write `{written}`: it is" in refusal(*SWEEP, "-o", "rows.csv", "--pictures", "all")
