"""Takes the worker's requests, and runs them."""

import asyncio
import contextvars
import inspect
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from pydantic_core import from_json

from ._errors import StepError, failure
from ._hosted import Hosted
from ._step import Step, current_step
from ._wire import CANCEL, CHECK, DONE, FAILED, PING, REPLY, STEP, Connection, Frame, frame

T = TypeVar("T")
P = ParamSpec("P")

# The worker's slots bound how many are used.
_MOST_THREADS = 4096


class _Threads(ThreadPoolExecutor):
    """Knows each step's threads, so that the worker learns of one that runs on after a cancel."""

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future = super().submit(fn, *args, **kwargs)
        if step := current_step.get():
            step.threads.append(future)
            future.add_done_callback(step.threads.remove)
        return future


class Host:
    def __init__(self, connection: Connection, workflows: Sequence[Hosted], loop: asyncio.AbstractEventLoop) -> None:
        self._connection, self._loop = connection, loop
        self._workflows = {(workflow.name, workflow.version): workflow for workflow in workflows}
        self._steps: dict[int, Step] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._for_the_loop: deque[Frame] = deque()
        self._unsent: list[bytes] = []
        self._threads = _Threads(_MOST_THREADS, "tidegate")
        loop.set_default_executor(self._threads)

    def serve(self) -> None:
        """Runs the loop on this thread until the worker has gone."""
        self._connection.listen(self._loop, self._take_all)
        self._loop.run_forever()
        self._threads.shutdown(wait=False)

    def new_step(self, request: Frame) -> Step:
        return Step(self._connection, request)

    def take_other(self, request: Frame) -> None:
        """A frame of a kind that this version does not know is passed over."""

    def _take_all(self, requests: list[Frame]) -> None:
        self._for_the_loop.extend(filter(self._take, requests))
        if not self._connection.is_open:
            for step in list(self._steps.values()):
                step.end()
            self._loop.call_soon_threadsafe(self._loop.stop)
        elif asyncio._get_running_loop() is self._loop:
            self._dispatch()
        elif self._for_the_loop:
            self._loop.call_soon_threadsafe(self._dispatch)

    def _take(self, request: Frame) -> bool:
        """Does what needs no loop, and returns whether more is to be done on it."""
        kind, job, parts = request
        if kind == STEP:
            self._steps[job] = self.new_step(request)
        elif kind == CHECK:
            self._threads.submit(self._check, job, from_json(parts[0]))
        elif kind not in (REPLY, CANCEL, PING):
            self.take_other(request)
        elif step := self._steps.get(job):
            step.take_reply(parts) if kind == REPLY else step.end()
        return kind in (STEP, CANCEL, PING)

    def _dispatch(self) -> None:
        while self._for_the_loop:
            kind, job, _ = self._for_the_loop.popleft()
            if kind == STEP:
                self._tasks[job] = self._loop.create_task(self._run(self._steps[job]))
            elif kind == PING:
                self._send_soon(frame(DONE, job, None))
            elif task := self._tasks.get(job):
                # After the task's first turn, or it would end without a word to the worker.
                self._loop.call_soon(task.cancel)

    async def _run(self, step: Step) -> None:
        current_step.set(step)
        try:
            if step.is_over:
                raise asyncio.CancelledError
            route, payloads, state, blobs = await self._workflow(step.given).step(step)
            message = {"route": route, "payloads": payloads, "blobs": list(blobs)}
            ending = frame(DONE, step.job, message, (state, *blobs.values()))
        except BaseException as error:
            ending = frame(FAILED, step.job, failure(error))
        del self._tasks[step.job]
        while step.is_over and (threads := list(step.threads)):
            with suppress(BaseException):
                await asyncio.wrap_future(threads[0])
        del self._steps[step.job]
        step.end()
        self._send_soon(ending)

    def _check(self, job: int, question: dict[str, Any]) -> None:
        try:
            answer = contextvars.Context().run(self._workflow(question).check, question)
            if inspect.isawaitable(answer):
                answer = asyncio.run_coroutine_threadsafe(_awaited(answer), self._loop).result()
            ending = frame(DONE, job, answer)
        except BaseException as error:
            ending = frame(FAILED, job, failure(error))
        self._connection.send(ending)

    def _workflow(self, request: dict[str, Any]) -> Hosted:
        if workflow := self._workflows.get((request["workflow"], request["version"])):
            return workflow
        raise StepError.fatal(f"the app no longer holds version {request['version']} of `{request['workflow']}`")

    def _send_soon(self, ending: bytes) -> None:
        """Steps that end in one turn of the loop share a system call, and the last waits for nobody."""
        self._unsent.append(ending)
        if not self._tasks:
            self._flush()
        elif len(self._unsent) == 1:
            self._loop.call_soon(self._flush)

    def _flush(self) -> None:
        endings, self._unsent = self._unsent, []
        if endings:
            self._connection.send(b"".join(endings))


async def _awaited(work: Awaitable[T]) -> T:
    return await work
