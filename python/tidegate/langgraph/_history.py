"""A thread's checkpoints as rows. This is a stored format.

The rows of a checkpoint are `c/THREAD/NAMESPACE/ID/TIME`. Each is a MessagePack map with some of: the checkpoint
itself, the writes of a task on it, and a note of Tidegate's. A later row overrides an earlier one, so a fork can take
the rows as they stood at any step.
"""

import hashlib
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import ormsgpack
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import id as checkpoint_ids

from ._rows import Rows

ROOT = "//"
"""The thread and the namespace of the run's own graph."""
_ROWS_AT_FIRST, _MOST_ROWS = 8, 512


@dataclass
class Entry:
    """All that is known of one checkpoint."""

    prefix: str
    record: dict[str, Any] | None = None
    """None if only writes on it were stored."""
    writes: dict[tuple[str, int], list[Any]] = field(default_factory=dict)
    note: dict[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.prefix.split("/")[3]

    def take(self, row: dict[str, Any]) -> None:
        if "checkpoint" in row:
            self.record = row
        for write in row.get("writes", ()):
            _, task, index, *_ = write
            # An interrupt, a resume value and an error have negative places, at which the last one holds.
            if index < 0 or (task, index) not in self.writes:
                self.writes[task, index] = write
        self.note |= row.get("note", {})


class History:
    def __init__(self, rows: Rows, thread: str) -> None:
        self.rows, self._thread = rows, thread
        self._last_time = 0

    def thread_prefix(self, thread: Any) -> str:
        """The run's own thread has no name here, so that a fork reads the same rows under its own."""
        return "/" if str(thread) == self._thread else f"{_short(str(thread))}/"

    def space(self, config: RunnableConfig) -> str:
        place = config["configurable"]
        namespace = place.get("checkpoint_ns")
        return f"{self.thread_prefix(place['thread_id'])}{_short(namespace) if namespace else ''}/"

    def new_name(self) -> str:
        self._last_time = now = max(self._last_time + 1, time.time_ns() // 1000)
        return f"{now:014x}"

    def add(self, space: str, checkpoint: str, row: dict[str, Any], *, is_held: bool = False) -> str:
        key = f"c/{space}{checkpoint}/{self.new_name()}"
        self.rows.add(key, ormsgpack.packb(row), is_held=is_held)
        return key

    async def entries(self, prefix: str, before: str = "~", at_least: int | None = None) -> list[Entry]:
        """Whole checkpoints under `prefix`, last first: all, or at least so many if there are."""
        rows: dict[str, bytes] = {}
        limit = max(_ROWS_AT_FIRST, 3 * at_least) if at_least else None
        while True:
            page = await self.rows.read([prefix], before, limit)
            rows |= page
            is_all = limit is None or len(page) < limit
            gathered = self._gathered(list(rows.items()))
            found = [entry for entry in (gathered if is_all else gathered[:-1]) if entry.record]
            if is_all or len(found) >= (at_least or 0):
                return found
            before, limit = min(page), max(_MOST_ROWS, len(rows))

    def _gathered(self, rows: Sequence[tuple[str, bytes]]) -> list[Entry]:
        entries: dict[str, Entry] = {}
        for key, content in reversed(rows):
            prefix, _, name = key.rpartition("/")
            entries.setdefault(prefix, Entry(f"{prefix}/")).take(ormsgpack.unpackb(content))
            self._last_time = max(self._last_time, int(name, 16))
        return list(reversed(entries.values()))


def keep_ids_after(checkpoint: str) -> None:
    """The last checkpoint is the one with the highest id, which is a time. Another worker's clock may be ahead."""
    made = checkpoint_ids.UUID(int=uuid.UUID(checkpoint).int).time
    clock: Any = checkpoint_ids
    clock._last_v6_timestamp = max(clock._last_v6_timestamp or 0, made)


def _short(name: str) -> str:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=12).hexdigest()
