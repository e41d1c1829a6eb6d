"""The thread's blobs, with those that the step in hand has not yet stored. A key is written once."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future

from .._pending import outcome, promise
from .._step import Step


class Rows:
    """Nodes that are plain functions use it from their threads."""

    def __init__(self, step: Step | None) -> None:
        self.step = step
        """None for a thread that is being imported, which has nothing stored."""
        self._ready: dict[str, bytes] = {}
        self._held: dict[str, bytes] = {}
        self._lock = threading.Lock()
        self._flight: Future[None] | None = None

    def add(self, key: str, content: bytes, *, is_held: bool = False) -> None:
        """A row that is held goes only with the step's commit, unless it is released."""
        with self._lock:
            (self._held if is_held else self._ready)[key] = content

    def release(self, key: str) -> None:
        with self._lock:
            if key in self._held:
                self._ready[key] = self._held.pop(key)

    def drop(self, prefix: str, *, but: str = "") -> None:
        with self._lock:
            for rows in (self._ready, self._held):
                for key in [key for key in rows if key.startswith(prefix) and key != but]:
                    del rows[key]

    async def flush(self, *, shares: bool) -> None:
        """Stores what is ready, behind the step's fence.

        Each flush carries all that is not yet confirmed, so no row is stored without those that came before it.
        One that `shares` waits for a flush under way. One that blocks the event loop cannot.
        """
        if shares:
            await self._await_flight()
        with self._lock:
            rows = dict(sorted(self._ready.items()))
        if not rows or self.step is None:
            return
        flight = self._flight = promise()
        try:
            await self.step.call("langgraph.write", list(rows), list(rows.values()))
            with self._lock:
                for key in rows:
                    self._ready.pop(key, None)
        finally:
            flight.set_result(None)

    async def take(self) -> dict[str, bytes]:
        """All that goes with the commit."""
        await self._await_flight()
        with self._lock:
            rows, self._ready, self._held = self._ready | self._held, {}, {}
        return rows

    async def read(self, prefixes: Sequence[str], before: str = "~", limit: int | None = None) -> dict[str, bytes]:
        """The last rows under `prefixes` that come before the key `before`, last first."""
        with self._lock:
            own = self._ready | self._held
        found = {key: content for key, content in own.items() if key < before and key.startswith(tuple(prefixes))}
        if self.step is not None:
            stored = await self.step.call("langgraph.read", {"prefixes": prefixes, "before": before, "limit": limit})
            found.update(zip(stored.value, stored.blobs, strict=True))
        return dict(sorted(found.items(), reverse=True)[:limit])

    async def delete(self, prefixes: Sequence[str]) -> None:
        await self._await_flight()
        for prefix in prefixes:
            self.drop(prefix)
        if self.step is not None:
            await self.step.call("langgraph.delete", prefixes)

    async def _await_flight(self) -> None:
        while (flight := self._flight) and not flight.done():
            await outcome(flight)
