"""One implementation of each call serves `async def` and `def` alike."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")

blocks: ContextVar[bool] = ContextVar("blocks", default=False)


class Pending(Coroutine[Any, Any, T]):
    """A call that has not begun. `await` it, or in a `def` take its `result()`."""

    def __init__(self, work: Coroutine[Any, Any, T]) -> None:
        self._work = work

    def result(self) -> T:
        """Makes the call, and blocks this thread until it has ended."""
        before = blocks.set(True)
        try:
            self._work.send(None)
        except StopIteration as end:
            value: T = end.value
            return value
        finally:
            blocks.reset(before)
        self._work.close()
        raise TypeError("`result()` cannot wait for async work; `await` this call in an `async def`")

    def __await__(self) -> Generator[Any, None, T]:
        return self._work.__await__()

    def send(self, value: Any, /) -> Any:
        return self._work.send(value)

    def throw(self, *error: Any) -> Any:
        return self._work.throw(*error)

    def close(self) -> None:
        self._work.close()


def pending(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Pending[T]]:
    """For a function that awaits nothing but `outcome`."""

    @functools.wraps(function)
    def begin(*args: P.args, **kwargs: P.kwargs) -> Pending[T]:
        return Pending(function(*args, **kwargs))

    return begin


async def outcome(future: Future[T]) -> T:
    return future.result() if blocks.get() else await asyncio.wrap_future(future)


def promise() -> Future[Any]:
    """A future that a waiter's cancellation leaves alone."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
