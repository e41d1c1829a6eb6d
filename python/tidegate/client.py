"""The HTTP API, blocking and async."""

import asyncio
import math
import os
import time
import uuid
from collections.abc import AsyncIterator, Generator, Iterator
from datetime import datetime
from typing import Any, Literal, TypedDict, TypeVar
from urllib.parse import quote

import httpx
from pydantic_core import to_json
from typing_extensions import Self, Unpack

from ._errors import Time, seconds
from ._runs import Event, GateVisit, Run

__all__ = ["ApiError", "AsyncClient", "Client", "SubmitOptions"]

T = TypeVar("T")

_Plan = Generator[httpx.Request | float, httpx.Response, T]
"""Yields requests and pauses, and is sent responses. Both clients follow the same plans."""

# Under the idle limit of common proxies.
_LONGEST_POLL = 25
_PAUSES = (0.1, 0.4, 1.5, 3, 5)
_AWAY = (502, 503, 504)


class ApiError(Exception):
    """A refusal. `field` is the path of the value at fault."""

    def __init__(self, response: httpx.Response) -> None:
        is_problem = "problem+json" in response.headers.get("content-type", "")
        problem = response.json() if is_problem else {}
        super().__init__(problem.get("detail") or f"{response.url} answered {response.status_code}")
        self.status = response.status_code
        self.field: str | None = problem.get("field")


class SubmitOptions(TypedDict, total=False):
    version: int
    project: str
    priority: int
    thread: str
    if_busy: Literal["enqueue", "reject", "replace"]
    context: Any
    start_at: datetime
    deadline_seconds: float
    execution_seconds: float
    budget: dict[Literal["usd", "tokens"], float]
    idempotency_key: str


class _Api:
    def __init__(self, http: httpx.Client | httpx.AsyncClient, url: str | None, key: str | None) -> None:
        if not (key := key or os.environ.get("TIDEGATE_KEY")):
            raise ValueError("give `key=` or set TIDEGATE_KEY; `tidegate keys create --role admin --name me` makes one")
        http.base_url = httpx.URL(url or os.environ.get("TIDEGATE_URL") or "http://127.0.0.1:8080")
        http.headers["authorization"] = f"Bearer {key.strip()}"
        http.timeout = httpx.Timeout(_LONGEST_POLL + 35, connect=10)
        self._build = http.build_request

    def ask(self, method: str, *path: str, content: bytes | None = None, **more: Any) -> _Plan[httpx.Response]:
        """Every request here is safe to repeat, so one that meets a restart is."""
        request = self._build(method, _address(*path), content=content, **more)
        request.headers["content-type"] = "application/json"
        for pause in (*_PAUSES, None):
            try:
                response = yield request
                if response.status_code not in _AWAY:
                    break
            except httpx.TransportError:
                if pause is None:
                    raise
            if pause:
                yield pause
        if not response.is_success:
            raise ApiError(response)
        return response

    def run(self, method: str, *path: str, **more: Any) -> _Plan[Run]:
        return Run.model_validate_json((yield from self.ask(method, *path, **more)).content)

    def submit(self, workflow: str, input: Any, options: SubmitOptions) -> _Plan[Run]:
        body = {"workflow": workflow, "input": input, "idempotency_key": str(uuid.uuid4()), **options}
        return self.run("POST", "runs", content=_json(body))

    def wait(self, run: Run | str, timeout: Time | None) -> _Plan[Run]:
        end = math.inf if timeout is None else time.monotonic() + seconds(timeout)
        while True:
            left = max(0, min(end - time.monotonic(), _LONGEST_POLL))
            found = yield from self.run("GET", "runs", _id(run), params={"wait": f"{left:.3f}"})
            if not found.is_moving:
                return found
            if time.monotonic() >= end:
                raise TimeoutError(f"the run {found.id} is still {found.status}; wait again")

    def decide(self, gate: GateVisit | str, decision: Any) -> _Plan[Run]:
        return self.run("POST", "gates", _id(gate), "decision", content=_json(decision))

    def signal(self, run: Run | str, name: str, payload: Any) -> _Plan[Run]:
        once = {"idempotency-key": str(uuid.uuid4())}
        return self.run("POST", "runs", _id(run), "signals", name, content=_json(payload), headers=once)

    def gates(self) -> _Plan[list[GateVisit]]:
        gates: list[GateVisit] = []
        cursor: dict[str, str] = {}
        while True:
            page = (yield from self.ask("GET", "gates", params={"limit": 1000, **cursor})).json()
            gates += [GateVisit.model_validate(gate) for gate in page["items"]]
            if page["next"] is None:
                return gates
            cursor = {"cursor": page["next"]}


class _Following:
    """A place in a run's events, which outlasts a connection."""

    def __init__(self, run: Run | str, after: int) -> None:
        self.address, self.after, self.is_over = _address("runs", _id(run), "events"), after, False
        self._pauses, self._unread = iter(_PAUSES), b""

    def opened(self, response: httpx.Response) -> None:
        if response.status_code in _AWAY:
            raise httpx.RemoteProtocolError(str(ApiError(response)))
        if not response.is_success:
            raise ApiError(response)
        self.is_over, self._pauses, self._unread = response.status_code == 204, iter(_PAUSES), b""

    def read(self, chunk: bytes) -> Iterator[Event]:
        # As bytes, since a library's lines also end at the Unicode separators that a model may write.
        *lines, self._unread = (self._unread + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                event = Event.model_validate_json(line[5:])
                self.after = event.id
                yield event

    def pause_after(self, error: httpx.TransportError) -> float:
        if pause := next(self._pauses, None):
            return pause
        raise error


def _address(*path: str) -> str:
    return "/".join(["/v1", *(quote(part, safe="").replace(".", "%2E") for part in path)])


def _id(thing: Run | GateVisit | str) -> str:
    return thing.id if isinstance(thing, Run | GateVisit) else str(thing)


def _json(value: Any) -> bytes:
    return to_json(value, by_alias=True)


class Client:
    """`url` and `key` default to TIDEGATE_URL, or else the local server, and TIDEGATE_KEY."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        self.http = httpx.Client()
        """With the address and the key, for the routes that have no method here."""
        self._api = _Api(self.http, url, key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def submit(self, workflow: str, input: Any = None, **options: Unpack[SubmitOptions]) -> Run:
        return self._follow(self._api.submit(workflow, input, options))

    def run(self, run: Run | str) -> Run:
        return self._follow(self._api.run("GET", "runs", _id(run)))

    def wait(self, run: Run | str, timeout: Time | None = None) -> Run:
        """The run once it is parked or has ended. Raises `TimeoutError` if it is not by then."""
        return self._follow(self._api.wait(run, timeout))

    def gates(self) -> list[GateVisit]:
        """The open gates, oldest first."""
        return self._follow(self._api.gates())

    def decide(self, gate: GateVisit | str, decision: Any) -> Run:
        return self._follow(self._api.decide(gate, decision))

    def signal(self, run: Run | str, name: str, payload: Any = None) -> Run:
        return self._follow(self._api.signal(run, name, payload))

    def cancel(self, run: Run | str) -> Run:
        return self._follow(self._api.run("POST", "runs", _id(run), "cancel"))

    def artifact(self, run: Run | str, name: str) -> bytes:
        return self._follow(self._api.ask("GET", "runs", _id(run), "artifacts", name)).content

    def events(self, run: Run | str, after: int = 0) -> Iterator[Event]:
        """Each event once, across lost connections, until the run has ended. It stays open at a gate."""
        place = _Following(run, after)
        while not place.is_over:
            try:
                with self.http.stream("GET", place.address, params={"after": place.after}) as response:
                    if not response.is_success:
                        response.read()
                    place.opened(response)
                    for chunk in response.iter_bytes():
                        yield from place.read(chunk)
            except httpx.TransportError as error:
                time.sleep(place.pause_after(error))

    def _follow(self, plan: _Plan[T]) -> T:
        outcome: Any = None
        while True:
            try:
                wanted = plan.throw(outcome) if isinstance(outcome, Exception) else plan.send(outcome)
            except StopIteration as end:
                value: T = end.value
                return value
            try:
                if isinstance(wanted, httpx.Request):
                    outcome = self.http.send(wanted)
                else:
                    time.sleep(wanted)
                    outcome = None
            except httpx.TransportError as error:
                outcome = error


class AsyncClient:
    """Like `Client`."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        self.http = httpx.AsyncClient(limits=httpx.Limits(max_connections=None))
        self._api = _Api(self.http, url, key)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.http.aclose()

    async def submit(self, workflow: str, input: Any = None, **options: Unpack[SubmitOptions]) -> Run:
        return await self._follow(self._api.submit(workflow, input, options))

    async def run(self, run: Run | str) -> Run:
        return await self._follow(self._api.run("GET", "runs", _id(run)))

    async def wait(self, run: Run | str, timeout: Time | None = None) -> Run:
        return await self._follow(self._api.wait(run, timeout))

    async def gates(self) -> list[GateVisit]:
        return await self._follow(self._api.gates())

    async def decide(self, gate: GateVisit | str, decision: Any) -> Run:
        return await self._follow(self._api.decide(gate, decision))

    async def signal(self, run: Run | str, name: str, payload: Any = None) -> Run:
        return await self._follow(self._api.signal(run, name, payload))

    async def cancel(self, run: Run | str) -> Run:
        return await self._follow(self._api.run("POST", "runs", _id(run), "cancel"))

    async def artifact(self, run: Run | str, name: str) -> bytes:
        return (await self._follow(self._api.ask("GET", "runs", _id(run), "artifacts", name))).content

    async def events(self, run: Run | str, after: int = 0) -> AsyncIterator[Event]:
        place = _Following(run, after)
        while not place.is_over:
            try:
                async with self.http.stream("GET", place.address, params={"after": place.after}) as response:
                    if not response.is_success:
                        await response.aread()
                    place.opened(response)
                    async for chunk in response.aiter_bytes():
                        for event in place.read(chunk):
                            yield event
            except httpx.TransportError as error:
                await asyncio.sleep(place.pause_after(error))

    async def _follow(self, plan: _Plan[T]) -> T:
        outcome: Any = None
        while True:
            try:
                wanted = plan.throw(outcome) if isinstance(outcome, Exception) else plan.send(outcome)
            except StopIteration as end:
                value: T = end.value
                return value
            try:
                outcome = await (self.http.send(wanted) if isinstance(wanted, httpx.Request) else asyncio.sleep(wanted))
            except httpx.TransportError as error:
                outcome = error
