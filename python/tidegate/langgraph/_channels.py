"""How a channel's value is stored. This is a stored format.

A small value stands in each checkpoint. A large one has a row that checkpoints share until it changes. If it then
begins as before, as a list of messages does, the next row holds only the difference. The rows of such a chain have
one prefix, so one query reads them.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import ormsgpack

from ._rows import Rows

_LARGEST_INLINE = 200
# The head of a MessagePack list or map holds its length, and so changes as it grows.
_HEAD_BYTES = {b"\xdc": 3, b"\xdd": 5, b"\xde": 3, b"\xdf": 5}


class Stored(NamedTuple):
    kind: str
    """The serializer's name for the encoding."""
    data: bytes
    key: str | None = None
    weight: int = 0
    """The bytes in the rows of its chain."""

    def reference(self) -> list[Any]:
        return [self.kind, self.key or self.data]


def store(rows: Rows, prefix: str, name: str, typed: tuple[str, bytes], before: Stored | None) -> Stored:
    """`name` must be new under `prefix`."""
    kind, data = typed
    if len(data) <= _LARGEST_INLINE:
        return Stored(kind, data)
    head, body = _split(data)
    if before and before.key:
        shared = _common_length(_split(before.data)[1], body)
        weight = before.weight + len(body) - shared
        if shared > _LARGEST_INLINE and weight < 2 * len(data):
            key = _chain(before.key) + name
            rows.add(key, ormsgpack.packb([before.key, shared, head, body[shared:]]))
            return Stored(kind, data, key, weight)
    key = f"{prefix}{name}/{name}"
    rows.add(key, ormsgpack.packb([None, 0, head, body]))
    return Stored(kind, data, key, len(data))


async def load(rows: Rows, references: Mapping[str, list[Any]]) -> dict[str, Stored]:
    chains = [_chain(place) for _, place in references.values() if isinstance(place, str)]
    found = await rows.read(chains) if chains else {}
    return {
        channel: _assembled(kind, place, found) if isinstance(place, str) else Stored(kind, place)
        for channel, (kind, place) in references.items()
    }


def _assembled(kind: str, key: str, found: Mapping[str, bytes]) -> Stored:
    pieces = [ormsgpack.unpackb(found[key])]
    while earlier := pieces[-1][0]:
        pieces.append(ormsgpack.unpackb(found[earlier]))
    body = bytearray()
    for _, shared, _, rest in reversed(pieces):
        body[shared:] = rest
    return Stored(kind, pieces[0][2] + body, key, sum(len(rest) for *_, rest in pieces))


def _chain(key: str) -> str:
    return key[: key.rindex("/") + 1]


def _split(data: bytes) -> tuple[bytes, bytes]:
    length = _HEAD_BYTES.get(data[:1], 1)
    return data[:length], data[length:]


def _common_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    if one[:high] == other[:high]:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle)
    return low
