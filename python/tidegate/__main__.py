"""What the worker starts: `python -m tidegate APP…`, with a socket as its input."""

import asyncio
import gc
import os
import signal
import socket
import stat
import sys

from . import _folder
from ._errors import describe
from ._host import Host
from ._loading import hello, identity, load
from ._logs import forward_logs
from ._step import current_step
from ._wire import HELLO, Connection, frame

# With Python's own 700, the objects of a hundred steps in flight are looked at again and again.
_OBJECTS_PER_COLLECTION = 50_000


def main() -> None:
    if not stat.S_ISSOCK(os.fstat(0).st_mode):
        sys.exit("The worker starts this by itself. Run `tidegate worker --app app.py`.")
    # Moved aside, so that neither `input()` nor a node's subprocess reads it.
    connection = Connection(socket.socket(fileno=os.dup(0)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # A supervisor may signal every process of a service, and the worker then still has steps to finish.
    signal.signal(signal.SIGTERM, lambda *_: None)
    os.register_at_fork(after_in_child=_leave_the_step)
    names, sys.argv[1:] = sys.argv[1:], []
    _folder.put_back()
    # Before the app is loaded, which may set its own.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        workflows = load(names)
        greeting = frame(HELLO, 0, hello(workflows))
    except BaseException as error:
        connection.send(frame(HELLO, 0, {**identity(), "error": describe(error)}))
        sys.exit(1)
    connection.send(greeting)
    # What was imported stays for good, and each full collection would go through all of it.
    gc.freeze()
    forward_logs(connection)
    # Made only now, since the app may have chosen another kind, such as uvloop's.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    Host(connection, workflows, loop).serve()


def _leave_the_step() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    current_step.set(None)


if __name__ == "__main__":
    main()
