"""What a running node can do beside returning its result."""

import inspect
import threading
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, get_type_hints, overload

from ._chat import Chatting
from ._collections import Collection
from ._errors import StepError, Time, seconds
from ._limits import Permit, Reservation, SharedLimit, Usage
from ._pending import Pending, outcome, pending, promise
from ._values import Shape, shape_of

T = TypeVar("T")


class Ctx(Chatting):
    """A node's first argument. A call that gives a `Pending` is awaited, or in a `def` finished with `.result()`."""

    @property
    def run_id(self) -> str:
        return str(self._step.given["run"])

    @property
    def step_id(self) -> int:
        """With the run's id, it makes an idempotency key for outside services."""
        return int(self._step.given["step"])

    @property
    def attempt(self) -> int:
        """How often this step has been started, this time included."""
        return int(self._step.given["attempt"])

    @property
    def failures(self) -> int:
        """How many earlier attempts have failed. Those that only waited, or whose process died, do not count."""
        return int(self._step.given["failures"])

    @property
    def tenant(self) -> str:
        return str(self._step.given["tenant"])

    @property
    def cancellation(self) -> threading.Event:
        """Set when the attempt is over. A `def` that takes long should watch it."""
        return self._step.cancellation

    @pending
    async def context(self) -> Any:
        """What was submitted beside the input."""
        return (await self._step.call("submission", None)).value["context"]

    @pending
    async def thread(self) -> str | None:
        """The thread that the run was submitted to."""
        thread: str | None = (await self._step.call("submission", None)).value["thread"]
        return thread

    def progress(self, message: str, data: Any = None) -> None:
        """Tells watchers what the step is doing, perhaps with a partial result."""
        self._step.tell("progress", {"message": message, "data": data})

    def token(self, text: str) -> None:
        """Streams a piece of text to watchers."""
        self._step.tell("token", text)

    def artifact(self, name: str, media_type: str, content: bytes | str) -> None:
        """Attaches a file to the run. It is stored when the step commits, and replaces any of that name."""
        blob = content.encode() if isinstance(content, str) else bytes(content)
        self._step.tell("artifact", {"name": name, "media_type": media_type}, [blob])

    def write(self, sql: str, *params: Any) -> None:
        """Runs a statement in the step's own transaction, so it commits with the step or not at all.

        `$1`, `$2`… are `params`: numbers, booleans, text, None, and anything else as `jsonb`.
        """
        self._step.tell("write", {"sql": sql, "params": params})

    @overload
    def once(self, key: str, work: Callable[[], Awaitable[T]], returns: type[T] | None = None) -> Pending[T]: ...
    @overload
    def once(self, key: str, work: Callable[[], T], returns: type[T] | None = None) -> Pending[T]: ...
    def once(self, key: str, work: Callable[[], Any], returns: Any = None) -> Pending[Any]:
        """Calls `work` and records its result. A later attempt at this step gets that, and does not call it.

        The result is read back as `returns`, or else as `work`'s annotation says, or else as plain JSON.
        """
        return Pending(self._once(key, False, work, returns))

    @overload
    def once_per_run(
        self, key: str, work: Callable[[], Awaitable[T]], returns: type[T] | None = None
    ) -> Pending[T]: ...
    @overload
    def once_per_run(self, key: str, work: Callable[[], T], returns: type[T] | None = None) -> Pending[T]: ...
    def once_per_run(self, key: str, work: Callable[[], Any], returns: Any = None) -> Pending[Any]:
        """Like `once`, but every later step of the run gets the result too."""
        return Pending(self._once(key, True, work, returns))

    async def _once(self, key: str, per_run: bool, work: Callable[[], Any], returns: Any) -> Any:
        if not callable(work):
            raise StepError.fatal(f"`once` takes a function, which it may not call; write `once({key!r}, lambda: …)`")
        shape, place, what = _shape_of_result(work, returns), {"key": key, "per_run": per_run}, f"once({key!r})"
        # Of two tasks with one key, the second waits for the first.
        mine, notes = promise(), self._step.notes
        while (first := notes.setdefault((key, per_run), mine)) is not mine:
            await outcome(first)
        try:
            if recorded := (await self._step.call("recall", place)).value:
                return shape.read(what, recorded[0])
            result = work()
            value = shape.write(what, await result if inspect.isawaitable(result) else result)
            return shape.read(what, (await self._step.call("record", {**place, "value": value})).value)
        finally:
            del notes[key, per_run]
            mine.set_result(None)

    @pending
    async def spoil(self, keys: Sequence[str]) -> None:
        """Marks records as useless, so that an operator's retry does that work afresh."""
        await self._step.call("spoil", keys)

    @pending
    async def acquire(self, limit: SharedLimit, amount: int = 0, patience: Time = 0) -> Permit:
        """Takes a place in `limit`, and `amount` of its volume, until the attempt ends.

        If there is none within `patience`, the step gives up its slot and starts again when its turn has come.
        """
        asked = {"limit": limit.bounds, "amount": amount, "patience": seconds(patience)}
        return Permit(self._step, (await self._step.call("acquire", asked)).value)

    @pending
    async def reserve(self, worst_case: Usage) -> Reservation:
        """Enters a paid call in the ledger, and sets its worst case aside in the budgets."""
        return Reservation(self._step, (await self._step.call("reserve", worst_case)).value)

    @pending
    async def record_usage(self, usage: Usage) -> None:
        """Adds to what the run has spent, whether or not the step commits."""
        await self._step.call("enter", {"usage": usage})

    @pending
    async def cached(self, key: str, lifetime: Time) -> Any:
        """The output of a run that asked for `key` and succeeded within `lifetime`, or None: this run computes it."""
        found = (await self._step.call("cached", {"key": key, "lifetime": seconds(lifetime)})).value
        return found[0] if found else None

    @pending
    async def withdraw_from_cache(self) -> None:
        """Keeps this run's output out of the cache."""
        await self._step.call("withdraw_from_cache", None)

    def replace_in_cache(self, key: str) -> None:
        """Makes this run's output the one that `key` gives. Call it in the step that ends the run."""
        self._step.tell("replace_in_cache", key)

    def collection(self, name: str, *, of_run: bool = False) -> Collection:
        """The tenant's collection `name`, or one that only this run sees."""
        return Collection(self._step, name, of_run)

    @pending
    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text, from the configured embedding model."""
        vectors: list[list[float]] = (await self._step.call("embed", texts)).value
        return vectors


def _shape_of_result(work: Callable[[], Any], returns: Any) -> Shape[Any]:
    if returns is None and inspect.isroutine(work) and "return" in getattr(work, "__annotations__", {}):
        returns = get_type_hints(work, include_extras=True)["return"]
    return shape_of(returns or Any)
