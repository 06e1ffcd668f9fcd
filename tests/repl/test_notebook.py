"""The example notebook, in a real kernel."""

import nbformat
from nbclient import NotebookClient
from support.running import ROOT

LONG_RUN = """
import flatlang.recording.notebook as displays
displays.QUIET_SECONDS, shown = 0, []
publisher = get_ipython().display_pub
publisher.register_hook(lambda message: shown.append(message["content"]["data"]["text/html"]) or message)
live.execute("run 1")
print(shown)
"""


def test_the_example_runs_and_a_mistake_has_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs" / "epidemic.ipynb", 4)
    mistake = nbformat.v4.new_code_cell("%%flat\nrun 5\nprint tikc", metadata={"tags": ["raises-exception"]})
    notebook.cells += [mistake, *map(nbformat.v4.new_code_cell, ['tick = 7\n%flat "{tick}"', LONG_RUN])]
    NotebookClient(notebook, timeout=120).execute()
    _, (world,), (replay,), (people,), _, (error,), (tick,), (*_, progress) = (
        cell.outputs for cell in notebook.cells if cell.cell_type == "code"
    )
    assert "image/png" in world.data and replay.data["text/html"].startswith("<iframe sandbox=")
    assert (people.text, tick.text) == ("408\n", "100\n")
    assert error.traceback[0] == "error: `tikc` is not declared" and "File" not in "".join(error.traceback)
    assert progress.text == """['<progress value="0.000"></progress> tick 100', '']\n"""
