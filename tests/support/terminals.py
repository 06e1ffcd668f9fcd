"""A command in a pseudo-terminal, with the screen that it draws."""

import os
import re
import time

import pexpect
import pyte


class Terminal:
    def __init__(self, line, folder):
        self.screen = pyte.Screen(90, 20)
        self._stream = pyte.Stream(self.screen)
        settings = {"env": os.environ | {"TERM": "xterm-256color"}, "encoding": "utf-8", "dimensions": (20, 90)}
        self.child = pexpect.spawn("sh", ["-c", line], cwd=folder, **settings)

    def sees(self, pattern):
        deadline = time.monotonic() + 30
        while not (found := re.search(pattern, text := "\n".join(self.screen.display))):
            assert time.monotonic() < deadline, text
            if self.child.expect([r"(?s).+", pexpect.TIMEOUT, pexpect.EOF], timeout=0.1) == 0:
                self._stream.feed(self.child.after)
        return found

    def exit_status(self):
        self.child.expect(pexpect.EOF)
        self._stream.feed(self.child.before)
        self.child.close()
        return self.child.exitstatus
