"""Sends the app's log records to the worker, which adds the run and the step."""

import logging
import os
import sys

from ._step import current_step
from ._wire import CALL, Connection, frame


class _Forwarder(logging.Handler):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        try:
            text, step = self.format(record).encode(errors="replace").decode(), current_step.get()
            call = {"method": "log", "args": {"level": record.levelno, "logger": record.name, "message": text}}
            self._connection.send(frame(CALL, step.job if step else 0, call))
        except Exception:
            self.handleError(record)


def forward_logs(connection: Connection) -> None:
    """Called once the app is imported. It takes the place of what `basicConfig` prints, and keeps its level."""
    root = logging.getLogger()
    if not root.handlers and root.level == logging.WARNING:
        root.setLevel(logging.INFO)
    for handler in list(root.handlers):
        if type(handler) is logging.StreamHandler and handler.stream is sys.stderr:
            root.removeHandler(handler)
    root.addHandler(forwarder := _Forwarder(connection))
    # Two processes cannot share the socket.
    os.register_at_fork(after_in_child=lambda: root.removeHandler(forwarder))
