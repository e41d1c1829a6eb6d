"""Frames on the socket to the worker. `docs/protocol.md` describes them."""

import asyncio
import socket
import struct
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context
from typing import Any, NamedTuple

from pydantic_core import to_json

PROTOCOL = 1
VERSION = "0.1.0"

HELLO, STEP, CHECK, CANCEL, PING, DONE, FAILED, CALL, REPLY, KIT = b"HSQXPDFCRK"

_LENGTH = struct.Struct(">I")
_HEAD = struct.Struct(">IBQ")
_STAND_IN_AFTER = 0.05


class Frame(NamedTuple):
    kind: int
    job: int
    parts: list[bytes]


def frame(kind: int, job: int, message: Any, blobs: Sequence[bytes] = ()) -> bytes:
    pieces = []
    for part in (to_json(message, by_alias=True, inf_nan_mode="null"), *blobs):
        pieces += [_LENGTH.pack(len(part)), part]
    body = b"".join(pieces)
    return _HEAD.pack(len(body), kind, job) + body


class Connection:
    """Any thread may send. The host's loop reads, which spares a step a change of threads."""

    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(True)
        self.is_open = True
        self._peer, self._unread = peer, bytearray()
        self._sending, self._reading = threading.RLock(), threading.RLock()
        self._loop_thread: int | None = None

    def send(self, frames: bytes) -> None:
        # A worker that has gone is noticed by the reader.
        with self._sending, suppress(OSError):
            self._peer.sendall(frames)

    def listen(self, loop: asyncio.AbstractEventLoop, take: Callable[[list[Frame]], None]) -> None:
        """Call it on the loop's thread. `take` gets the frames in their order, and a last call once it is closed."""
        self._take, self._loop_thread = take, threading.get_ident()
        loop.add_reader(self._peer.fileno(), self._read)
        # uvloop has turned that off.
        self._peer.setblocking(True)
        threading.Thread(target=self._stand_in, name="tidegate-reader", daemon=True).start()

    def read_until(self, reply: Future[Any]) -> None:
        """For a caller that is about to block on `reply`. On the loop's thread, it has to read for itself."""
        if threading.get_ident() == self._loop_thread:
            with self._reading:
                while self.is_open and not reply.done():
                    self._read(flags=0)

    def _stand_in(self) -> None:
        """So that replies and checks get through while a node blocks the loop."""
        while self.is_open:
            time.sleep(_STAND_IN_AFTER)
            while self._read():
                pass

    def _read(self, flags: int = socket.MSG_DONTWAIT) -> bool:
        """Whether anything had arrived."""
        with self._reading:
            try:
                more = self._peer.recv(1 << 16, flags)
            except BlockingIOError:
                return False
            except OSError:
                more = b""
            was_open, self.is_open = self.is_open, bool(more)
            self._unread += more
            if was_open:
                # The steps that this begins must inherit nothing from a node that reads for itself.
                Context().run(self._take, self._whole_frames())
            return self.is_open

    def _whole_frames(self) -> list[Frame]:
        unread, frames, start = self._unread, [], 0
        while len(unread) - start >= _HEAD.size:
            length, kind, job = _HEAD.unpack_from(unread, start)
            end = start + _HEAD.size + length
            if end > len(unread):
                break
            frames.append(Frame(kind, job, _parts(bytes(unread[start + _HEAD.size : end]))))
            start = end
        del unread[:start]
        return frames


def _parts(body: bytes) -> list[bytes]:
    parts, start = [], 0
    while start < len(body):
        end = start + _LENGTH.size + _LENGTH.unpack_from(body, start)[0]
        parts.append(body[start + _LENGTH.size : end])
        start = end
    return parts
