"""Frames on the socket to the worker. `docs/protocol.md` describes them."""

import socket
import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_core import to_json

PROTOCOL = 1
VERSION = "0.1.0"

HELLO, STEP, CHECK, CANCEL, PING, DONE, FAILED, CALL, REPLY, KIT = b"HSQXPDFCRK"

_LENGTH = struct.Struct(">I")
_HEAD = struct.Struct(">IBQ")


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
    """Any thread may send. One reads."""

    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(True)
        self._peer = peer
        self._sending = threading.RLock()

    def send(self, frames: bytes) -> None:
        # A worker that has gone is noticed by the reader.
        with self._sending, suppress(OSError):
            self._peer.sendall(frames)

    def batches(self) -> Iterator[list[Frame]]:
        """The frames that have arrived together, until the worker has gone."""
        unread = bytearray()
        with suppress(OSError):
            while more := self._peer.recv(1 << 16):
                unread += more
                batch, start = [], 0
                while len(unread) - start >= _HEAD.size:
                    length, kind, job = _HEAD.unpack_from(unread, start)
                    end = start + _HEAD.size + length
                    if end > len(unread):
                        break
                    batch.append(Frame(kind, job, _parts(bytes(unread[start + _HEAD.size : end]))))
                    start = end
                del unread[:start]
                yield batch


def _parts(body: bytes) -> list[bytes]:
    parts, start = [], 0
    while start < len(body):
        end = start + _LENGTH.size + _LENGTH.unpack_from(body, start)[0]
        parts.append(body[start + _LENGTH.size : end])
        start = end
    return parts
