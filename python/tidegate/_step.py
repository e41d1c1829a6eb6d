"""One attempt at one step, and its calls to the worker."""

import asyncio
import itertools
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NamedTuple

from pydantic_core import from_json

from ._errors import StepError, Wait
from ._pending import blocks, outcome, pending, promise
from ._wire import CALL, Connection, Frame, frame


class Reply(NamedTuple):
    value: Any
    blobs: list[bytes]


class Step:
    """Its methods work on any thread and any event loop."""

    def __init__(self, connection: Connection, request: Frame) -> None:
        self.job = request.job
        self.given: dict[str, Any] = from_json(request.parts[0])
        """The worker's message."""
        self.state = request.parts[1]
        """As JSON."""
        self.is_over = False
        self.threads: list[Future[Any]] = []
        """Work on other threads, which a cancel cannot stop."""
        self.notes: dict[Any, Any] = {}
        """For whatever else lasts as long as the attempt."""
        self._connection = connection
        self._numbers = itertools.count()
        self._calls: dict[int, Future[Reply | None]] = {}

    def tell(self, method: str, args: Any, blobs: Sequence[bytes] = ()) -> None:
        """Makes a call that has no reply. If the worker refuses it, the step fails."""
        self._connection.send(frame(CALL, self.job, {"method": method, "args": args}, blobs))

    @pending
    async def call(self, method: str, args: Any, blobs: Sequence[bytes] = ()) -> Reply:
        number = next(self._numbers)
        request = frame(CALL, self.job, {"call": number, "method": method, "args": args}, blobs)
        future = self._calls[number] = promise()
        reply: Reply | None = None
        if not self.is_over:
            self._connection.send(request)
            if blocks.get():
                self._connection.read_until(future)
            reply = await outcome(future)
        if reply is None:
            raise asyncio.CancelledError("the attempt is over")
        if error := reply.value.get("error"):
            if "wait" in error:
                raise Wait(error["message"], {"wait": error["wait"]})
            raise StepError(error["message"], error["fatal"])
        return Reply(reply.value["value"], reply.blobs)

    def take_reply(self, parts: list[bytes]) -> None:
        message = from_json(parts[0])
        if future := self._calls.pop(message["call"], None):
            future.set_result(Reply(message, parts[1:]))

    @property
    def cancellation(self) -> threading.Event:
        event: threading.Event = self.notes.setdefault(threading.Event, threading.Event())
        if self.is_over:
            event.set()
        return event

    def end(self) -> None:
        self.is_over = True
        if event := self.notes.get(threading.Event):
            event.set()
        for number in list(self._calls):
            if future := self._calls.pop(number, None):
                future.set_result(None)


current_step: ContextVar[Step | None] = ContextVar("current_step", default=None)
