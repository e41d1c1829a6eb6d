"""The real `tidegate` command."""

import os
import re
import subprocess
import textwrap
import threading
import time
from pathlib import Path

from tidegate.client import Client

PATIENCE = 90


def until(condition):
    """For what gives no signal, such as the end of a process that is not our child."""
    end = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < end, "it never came about"
        time.sleep(0.02)
    return found


class Process:
    def __init__(self, arguments):
        command = [os.environ["TIDEGATE_BINARY"], *arguments]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.child = subprocess.Popen(command, text=True, **pipes)
        self.lines, self._more = [], threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.child.stdout as output:
            for line in output:
                with self._more:
                    self.lines.append(line.rstrip())
                    self._more.notify_all()

    def logged(self, mark, times=1):
        """Waits until `mark` has come so many times, and returns its last line."""
        with self._more:
            self._more.wait_for(lambda: sum(mark in line for line in self.lines) >= times, PATIENCE)
            found = [line for line in self.lines if mark in line]
        assert len(found) >= times, f"no {mark!r} in:\n" + "\n".join(self.lines)
        return found[times - 1]

    def kill(self):
        self.child.kill()
        self.child.wait()


class Shell:
    def __init__(self, cleanup):
        self._cleanup = cleanup

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text).lstrip("\n"))

    def run(self, *arguments, code=0):
        command = [os.environ["TIDEGATE_BINARY"], *arguments]
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        assert ended.returncode == code, ended.stdout + ended.stderr
        return ended

    def spawn(self, *arguments):
        process = Process(arguments)
        self._cleanup.callback(process.kill)
        return process

    def serve(self, *arguments):
        """The server, and a client of it."""
        self.key = self.run("keys", "create", "--role", "admin", "--name", "test").stdout.strip()
        server = self.spawn("serve", "--listen", "127.0.0.1:0", *arguments)
        self.url = re.search(r"http://[\d.:]+", server.logged("listening on "))[0]
        return server, self._cleanup.enter_context(Client(self.url, self.key))
