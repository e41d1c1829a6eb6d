"""Meters the providers' own packages, where they hand a request to their HTTP library."""

import contextvars
import functools
import importlib
import importlib.util
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ._exchange import Asked, Hearing, replay
from ._meter import Recorded, begin, is_metered
from ._pending import pending
from ._step import Step, current_step


def meter_clients() -> None:
    """Meters each call that a node makes through `openai` or `anthropic`, and so through what is built on them.

    It is recorded under its step, entered in the ledger and held to the budget. Calls outside a step are left alone.
    """
    # Newer releases of both are built on httpx2, and older ones on httpx.
    for library in ("httpx", "httpx2"):
        if importlib.util.find_spec(library):
            _patch(importlib.import_module(library))
    _patch_thread_pools()


@functools.cache
def _patch_thread_pools() -> None:
    """A pool's threads do not inherit the step, so calls that a node spreads over one would pass the budget unseen."""
    plain_submit: Any = ThreadPoolExecutor.submit

    @functools.wraps(plain_submit)
    def submit(pool: ThreadPoolExecutor, work: Any, /, *args: Any, **kwargs: Any) -> Any:
        if current_step.get():
            work, args = contextvars.copy_context().run, (work, *args)
        return plain_submit(pool, work, *args, **kwargs)

    ThreadPoolExecutor.submit = submit  # type: ignore[assignment]


class _Call:
    """What the blocking and the async way share."""

    def __init__(self, http: Any, step: Step, asked: Asked, request: Any) -> None:
        self.http, self.step, self.asked, self.request = http, step, asked, request
        self.hearing: Hearing

    @staticmethod
    def of(http: Any, request: Any) -> "_Call | None":
        step = current_step.get()
        if step is None or is_metered.get() or not isinstance(request.stream, http.ByteStream):
            return None
        asked = Asked.parse(request.url.path, request.read()) if request.method == "POST" else None
        return _Call(http, step, asked, request) if asked else None

    @pending
    async def recorded(self) -> Any:
        """The response on record, or None once the call is reserved."""
        address = str(self.request.url.copy_with(query=None, userinfo=b""))
        found = await begin(self.step, self.asked.model, self.asked.text, address=address, **self.asked.size)
        if isinstance(found, Recorded):
            media_type, body = replay(found.answer)
            stream = self.http.ByteStream(body)
            return self.http.Response(200, headers={"content-type": media_type}, stream=stream, request=self.request)
        self.hearing = Hearing(found, self.asked.protocol)
        return None

    def first_request(self) -> Any:
        if (content := self.asked.with_usage()) is None:
            return self.request
        self.hearing.hides_usage = True
        headers = _without(self.request.headers, "content-length")
        return self.http.Request(
            "POST", self.request.url, headers=headers, content=content, extensions=self.request.extensions
        )

    def may_have_refused_usage(self, response: Any) -> bool:
        return self.hearing.hides_usage and response.status_code in (400, 422)

    @pending
    async def failed(self, error: BaseException) -> None:
        is_unsent = isinstance(error, self.http.ConnectError | self.http.ConnectTimeout | self.http.PoolTimeout)
        await self.hearing.give_up(type(error).__name__, is_free=is_unsent)

    @pending
    async def heard(self, response: Any, stream: Any) -> Any:
        """The response to give the client."""
        if not response.is_success:
            await self.hearing.give_up(f"the provider answered {response.status_code}", is_free=True)
            return response
        self.hearing.media_type = response.headers.get("content-type", "")
        headers = _without(response.headers, "content-length", "content-encoding")
        return self.http.Response(
            response.status_code, headers=headers, stream=stream, request=self.request, extensions=response.extensions
        )


def _without(headers: Any, *names: str) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers.raw if name.decode().lower() not in names]


@functools.cache
def _patch(http: Any) -> None:
    _patch_blocking(http, http.Client.send)
    _patch_async(http, http.AsyncClient.send)


def _patch_blocking(http: Any, plain_send: Any) -> None:
    class Body(http.SyncByteStream):  # type: ignore[misc]
        def __init__(self, response: Any, hearing: Hearing) -> None:
            self.response, self.hearing = response, hearing

        def __iter__(self) -> Iterator[bytes]:
            for chunk in self.response.iter_bytes():
                yield self.hearing.take(chunk).result()
            yield self.hearing.finish().result()

        def close(self) -> None:
            self.response.close()
            self.hearing.give_up("the answer was not read to its end").result()

    @functools.wraps(plain_send)
    def send(client: Any, request: Any, *, stream: bool = False, **options: Any) -> Any:
        if (call := _Call.of(http, request)) is None:
            return plain_send(client, request, stream=stream, **options)
        if (response := call.recorded().result()) is None:
            try:
                response = plain_send(client, call.first_request(), stream=True, **options)
                if call.may_have_refused_usage(response) and b"stream_options" in response.read():
                    response = plain_send(client, request, stream=True, **options)
            except BaseException as error:
                call.failed(error).result()
                raise
            response = call.heard(response, Body(response, call.hearing)).result()
        if not stream:
            try:
                response.read()
            finally:
                response.close()
        return response

    http.Client.send = send


def _patch_async(http: Any, plain_send: Any) -> None:
    class Body(http.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, response: Any, hearing: Hearing) -> None:
            self.response, self.hearing = response, hearing

        async def __aiter__(self) -> AsyncIterator[bytes]:
            async for chunk in self.response.aiter_bytes():
                yield await self.hearing.take(chunk)
            yield await self.hearing.finish()

        async def aclose(self) -> None:
            await self.response.aclose()
            await self.hearing.give_up("the answer was not read to its end")

    @functools.wraps(plain_send)
    async def send(client: Any, request: Any, *, stream: bool = False, **options: Any) -> Any:
        if (call := _Call.of(http, request)) is None:
            return await plain_send(client, request, stream=stream, **options)
        if (response := await call.recorded()) is None:
            try:
                response = await plain_send(client, call.first_request(), stream=True, **options)
                if call.may_have_refused_usage(response) and b"stream_options" in await response.aread():
                    response = await plain_send(client, request, stream=True, **options)
            except BaseException as error:
                await call.failed(error)
                raise
            response = await call.heard(response, Body(response, call.hearing))
        if not stream:
            try:
                await response.aread()
            finally:
                await response.aclose()
        return response

    http.AsyncClient.send = send
