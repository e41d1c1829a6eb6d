"""A LangGraph graph as a workflow."""

import asyncio
import json
import logging
import re
from contextlib import AsyncExitStack, suppress
from typing import Any

from langchain_core.exceptions import OutputParserException
from langgraph.constants import END, START
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from pydantic import ValidationError
from pydantic_core import from_json

from .._errors import Invalid, StepError, describe
from .._hosted import Hosted, Produced
from .._step import Step
from . import _patches
from ._calls import current_calls
from ._context import Context
from ._gates import step_name
from ._inputs import Inputs
from ._invocation import CHECKPOINT, Invocation
from ._rows import Rows
from ._settings import ABANDON, Settings
from ._source import Graph, Source
from ._store import Store, StoreSettings, Unwritten
from ._taking_up import take_up

# An invocation that is let go costs its run one read, should its next step come here after all.
_MOST_IDLE, _IDLE_SECONDS = 1000, 30
_MOST_SEEDS = 100_000
_UNREADABLE = (OutputParserException, ValidationError, json.JSONDecodeError)


class GraphWorkflow(Hosted):
    version = 1

    def __init__(self, name: str, value: Any, store: StoreSettings) -> None:
        _patches.install()
        self.name = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else re.sub(r"[^a-z0-9]+", "_", name.lower())
        self._source, self._store = Source(name, value), store
        self._settings = Settings.by_workflow().get(self.name, Settings())
        self.graph = asyncio.run(self._first_graph())
        self._inputs = Inputs(self.graph)
        own = self.graph.store
        if isinstance(own, InMemoryStore) and own.index_config and not store.embeddings:
            self._store = StoreSettings(own.index_config, store.ttl)
        self._seeded: set[str] = set()
        self._idle: dict[str, tuple[Invocation, float]] = {}
        self._sweeper: asyncio.Task[None] | None = None

    def manifest(self) -> dict[str, Any]:
        edges: dict[str, list[str]] = {name: [] for name in sorted(self.graph.nodes, key=lambda name: name != START)}
        try:
            for edge in self.graph.get_graph().edges:
                if edge.source in edges and (edge.target in edges or edge.target == END):
                    edges[edge.source].append("$end" if edge.target == END else step_name([edge.target]))
        except Exception as error:
            logging.getLogger("tidegate").warning("LangGraph cannot draw the edges of `%s`: %s", self.name, error)
        common = {"kind": "node", "queue": self._settings.queue, "timeout_seconds": self._settings.timeout_minutes * 60}
        return {
            "name": self.name,
            "version": self.version,
            "dynamic": True,
            "input_schema": self._inputs.schema(),
            "output_schema": {},
            "nodes": [{"name": step_name([name]), "edges": targets, **common} for name, targets in edges.items()],
        }

    def check(self, question: dict[str, Any]) -> Any:
        if question["about"] == "input":
            self._inputs.check(question["value"], has_thread=bool(question.get("thread")))
            Context(question.get("context")).typed(self.graph.context_schema)
        return super().check(question)

    async def step(self, step: Step) -> Produced:
        if step.given["node"] == ABANDON:
            raise StepError.fatal("Nobody decided in time.")
        run = None
        if (call := await self._alive(step)) is None:
            run = (await step.call("langgraph.run", None)).value
            call = Invocation(step, run["thread"], self._settings)
        current_calls.set(call.calls)
        try:
            produced = (run and await self._take_up(call, step, run)) or await call.advance()
        except BaseException as error:
            await call.closing.aclose()
            if isinstance(error, _UNREADABLE):
                await step.call("spoil", [key for key in step.notes if str(key).startswith("own:")])
            if not isinstance(error, Exception) or isinstance(error, StepError | Invalid) or _may_pass(error):
                raise
            raise StepError.fatal(describe(error)) from None
        if produced.route["to"] == "node":
            self._keep(call)
        else:
            await call.closing.aclose()
        return produced

    async def _alive(self, step: Step) -> Invocation | None:
        """The run's invocation, if the last step was committed as it left it and no other has tried this one."""
        if idle := self._idle.pop(step.given["run"], None):
            call = idle[0]
            if step.given["attempt"] == 1 and from_json(step.state or b"{}").get(CHECKPOINT) == call.checkpoint:
                call.rows.step = step
                return call
            await call.closing.aclose()
        return None

    async def _take_up(self, call: Invocation, step: Step, run: dict[str, Any]) -> Produced | None:
        context, store = Context(run["context"]), Store(self._store, call.rows)
        graph = await self._source.open(context.config(call.thread), store, call.closing)
        is_sandboxed = "safe" in step.given
        if isinstance(graph.store, InMemoryStore) and step.given["tenant"] not in self._seeded and not is_sandboxed:
            await _seed(store, graph.store)
            self._seeded.add(step.given["tenant"])
        if isinstance(graph.store, InMemoryStore | None):
            call.use(graph, context, store)
        else:
            call.use(graph, context, Unwritten(graph.store) if is_sandboxed else graph.store)
        return await take_up(call, step, run, self._inputs)

    async def _first_graph(self) -> Graph:
        async with AsyncExitStack() as closing:
            return await self._source.open(Context(None).config(""), Store(self._store, Rows(None)), closing)

    def _keep(self, call: Invocation) -> None:
        self._idle[call.run] = call, asyncio.get_running_loop().time()
        if self._sweeper is None:
            self._sweeper = asyncio.create_task(self._sweep())

    async def _sweep(self) -> None:
        """Lets go of the invocations whose runs were paused, cancelled or taken up elsewhere."""
        while self._idle:
            run, (call, since) = next(iter(self._idle.items()))
            if len(self._idle) <= _MOST_IDLE and asyncio.get_running_loop().time() - since < _IDLE_SECONDS:
                await asyncio.sleep(1)
                continue
            del self._idle[run]
            with suppress(Exception):
                await call.closing.aclose()
        self._sweeper = None


async def _seed(store: Store, own: BaseStore) -> None:
    """What the app put in its own store as it was imported."""
    for item in own.search((), limit=_MOST_SEEDS):
        if await store.aget(item.namespace, item.key, refresh_ttl=False) is None:
            await store.aput(item.namespace, item.key, item.value)


def _may_pass(error: BaseException | None) -> bool:
    """Whether a service was unreachable or overloaded. Any other exception fails the run, as it does in LangGraph."""
    if error is None:
        return False
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(status, int):
        return status in (408, 429) or status >= 500
    names = {kind.__name__ for kind in type(error).__mro__}
    return bool(names & {"ConnectionError", "TransportError"}) or _may_pass(error.__cause__)
