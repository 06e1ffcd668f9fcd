import signal
import subprocess
from types import SimpleNamespace

import pytest
from support.running import FLATLANG


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A server on `model.flat`, in a folder of its own."""
    folder = tmp_path_factory.mktemp("studio")
    (file := folder / "model.flat").write_text("world 2 by 2\n")
    words = [*FLATLANG, "studio", file.name, "--port", "0", "--no-browser"]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        yield SimpleNamespace(address=server.stdout.readline().strip(), file=file, folder=folder, pid=server.pid)
        server.send_signal(signal.SIGINT)
        _, complaints = server.communicate(timeout=30)
    assert (server.returncode, complaints.splitlines()[1:]) == (0, [])
