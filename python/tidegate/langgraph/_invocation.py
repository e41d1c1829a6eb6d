"""One call of LangGraph's own loop, which stays alive from one step to the next.

The loop announces each checkpoint, with the nodes that come next, before it runs them. That is where a step ends.
"""

import copy
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph import errors
from langgraph._internal._config import ensure_config
from langgraph._internal._constants import CONFIG_KEY_RUNTIME, CONFIG_KEY_STREAM
from langgraph.constants import START
from langgraph.pregel.protocol import StreamProtocol
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore

from .._errors import StepError
from .._hosted import Produced
from .._step import Step
from . import _gates
from ._calls import Calls
from ._context import Context
from ._events import Events
from ._history import ROOT, History
from ._progress import StepSaver
from ._rows import Rows
from ._settings import Settings
from ._source import Graph
from ._view import encoded, view

CHECKPOINT = "__checkpoint__"
"""The field of a run's state that names the checkpoint of which it is a view."""
VALUE = "value"
"""The field that shows a state which has no fields."""
# Before 1.3, an interrupt has no schema.
_is_invalid_resume = getattr(errors, "is_invalid_resume", lambda error: False)


class Invocation:
    graph: Graph
    config: RunnableConfig

    def __init__(self, step: Step, thread: str | None, settings: Settings) -> None:
        self.run: str = step.given["run"]
        self.thread = thread or self.run
        self.rows = Rows(step)
        self.saver = StepSaver(History(self.rows, self.thread))
        self.calls = Calls(self.saver, Events(self.rows), streams=settings.stream)
        self.closing = AsyncExitStack()
        self.checkpoint = ""
        self.must_go_on: str | None = None
        """The step's name, where it would be a fault if the graph had nothing left to run."""
        self._settings = settings
        self._last: dict[str, Any] | None = None
        self._shown: dict[str, tuple[Any, bytes]] = {}

    def use(self, graph: Graph, context: Context, store: BaseStore) -> None:
        self.graph = graph = copy.copy(graph)
        graph.checkpointer, graph.store = self.saver, store
        kinds = {name: type(channel).__name__ for name, channel in graph.channels.items()}
        self._untracked = {name for name, kind in kinds.items() if kind == "UntrackedValue"}
        self.saver.progress.keeps_writes = "DeltaChannel" in kinds.values()
        self._context = context.typed(graph.context_schema)
        # As the stream of an outer graph, custom events reach us from any depth, and at no cost to other steps.
        runtime = Runtime(context=self._context, store=store, stream_writer=self.calls.events.custom)
        self.config = context.config(self.thread)
        self.config["configurable"] |= {CONFIG_KEY_RUNTIME: runtime, CONFIG_KEY_STREAM: StreamProtocol(id, set())}  # type: ignore[arg-type]

    def start(self, given: Any, began: int, *, is_handed_over: bool = False) -> None:
        """`began` is the superstep from which the limit on recursion counts."""
        config = self.config.copy()
        if is_handed_over:
            limit = config["recursion_limit"] = _Limit(ensure_config(self.graph.config, config)["recursion_limit"])
            limit.began = began
        self.saver.progress.note = {"run": self.run, "began": began}
        self.saver.progress.is_handed_over = is_handed_over
        stream = self.graph.astream(given, config, stream_mode="checkpoints", durability="sync")
        self._stream = cast(AsyncGenerator[dict[str, Any], None], stream)
        self.closing.push_async_callback(self._stream.aclose)

    async def advance(self) -> Produced:
        """Runs one superstep."""
        stop = None
        try:
            async for event in self._stream:
                before, self._last = self._last, event
                self.checkpoint = event["config"]["configurable"]["checkpoint_id"]
                if before is None and self.must_go_on and not event["next"]:
                    raise changed_app(self.must_go_on)
                if self.calls.refusal:
                    break
                self.calls.answered.clear()
                self.saver.begin_superstep(task["id"] for task in event["tasks"] if "result" not in task)
                if before is None:
                    self._require_safe(event["next"])
                if before is None or not event["next"]:
                    continue
                self.calls.earlier = {}
                if stop := _gates.breakpoint_between(self.graph, before["next"], event["next"]):
                    continue
                if self._untracked and not self._untracked.isdisjoint(event["values"]):
                    # Another process could not take that value over, so the step goes on.
                    self._require_safe(event["next"])
                    await self.saver.secure([self.checkpoint], is_async=True)
                    continue
                return await self._produced({"to": "node", "node": _gates.step_name(event["next"])})
        except Exception as error:
            if not (self.calls.refusal or _is_invalid_resume(error)):
                raise
            if not self.calls.refusal:
                return await self.park(None, refusal=str(error))
        if self.calls.refusal:
            raise self.calls.refusal
        assert self._last is not None
        if self._last["next"]:
            return await self.park(stop, asking=self.saver.progress.interrupted)
        return await self._produced({"to": "end"}, [view(self._output(self._last["values"]))])

    def _require_safe(self, nodes: Sequence[str]) -> None:
        """A step may run other nodes than it is named for, which the worker cannot know."""
        safe = self.rows.step.given.get("safe") if self.rows.step else None
        if safe is not None and "all" not in safe and (others := set(nodes) - {START, *safe}):
            raise StepError.fatal(
                f"the backtest stops here: `{min(others)}` would have to run, and is not named as safe"
            )

    async def park(self, stop: str | None, *, asking: set[str] | None = None, refusal: str = "") -> Produced:
        """Opens the gates of the last checkpoint. `stop` is the node whose breakpoint it stands at, if any."""
        snapshot = await self.graph.aget_state(self.config, subgraphs=True)
        self.checkpoint = snapshot.config["configurable"]["checkpoint_id"]
        if self._last is None:
            self._last = {"values": snapshot.values}
        if stop and not asking:
            gates = [_gates.at_breakpoint(snapshot, [stop], self._fields(snapshot.values, is_all=True))]
        else:
            gates = list(_gates.in_tasks(snapshot, asking))
        note = {"run": self.run, "stop": stop, "gates": [gate.note() for gate in gates]}
        self.saver.history.add(ROOT, self.checkpoint, {"note": note | {"answers": self.calls.to_carry()}}, is_held=True)
        told = {"description": f"The last answer was refused: {refusal}"} if refusal else {}
        each = [
            {
                "name": _gates.step_name(gate.path[-1:]),
                "terms": self._settings.terms(gate.path),
                "decision_schema": (gate.schema or {}) | told,
            }
            for gate in gates
        ]
        if refusal:
            self.calls.events.custom(told["description"])
        coming = snapshot.next if stop and not asking else [gate.path[0] for gate in gates]
        route = {"to": "gates", "node": _gates.step_name(coming), "each": each}
        return await self._produced(route, [gate.payload for gate in gates])

    async def _produced(self, route: dict[str, Any], payloads: list[Any] | None = None) -> Produced:
        assert self._last is not None
        versions, values = self.saver.tips[ROOT].versions, self._last["values"]
        is_single = isinstance(self.graph.stream_channels_asis, str)
        parts = []
        for name in self._fields(values):
            version = self.checkpoint if is_single else versions.get(name)
            if name not in self._shown or self._shown[name][0] != version:
                self._shown[name] = version, encoded({name: values if is_single else values[name]})[1:-1]
            parts.append(self._shown[name][1])
        parts.append(f'"{CHECKPOINT}":"{self.checkpoint}"'.encode())
        return Produced(route, payloads or (), b"{" + b",".join(parts) + b"}", await self.saver.take())

    def _fields(self, values: Any, *, is_all: bool = False) -> list[str]:
        names = self.graph.stream_channels_asis
        if isinstance(names, str):
            return [VALUE]
        return [name for name in (names if is_all else values) if name not in self._untracked]

    def _output(self, values: Any) -> Any:
        wanted = self.graph.output_channels
        if isinstance(self.graph.stream_channels_asis, str):
            return values
        return values.get(wanted) if isinstance(wanted, str) else {key: values[key] for key in wanted if key in values}


class _Limit(int):
    """A limit on recursion that counts from where the invocation began, in whatever process that was.

    The loop adds it to its first superstep, once. Subgraphs and error messages get the plain number.
    """

    began: int | None = None

    def __radd__(self, step: int) -> int:
        began, self.began = self.began, None
        return int(self) + (step if began is None else began)


def changed_app(node: str) -> StepError:
    return StepError.fatal(
        f"the run stands at `{node}`, which the graph no longer has or leads to; "
        "bring that back and retry the run, or fork it from an earlier step"
    )
