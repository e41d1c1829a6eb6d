"""A call to a LangChain chat model: recorded, entered in the ledger, and held to the budget."""

import asyncio
import base64
import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import ensure_config
from langgraph.constants import TAG_NOSTREAM

from .._errors import Wait
from .._meter import Recorded, Reserved, Tokens, begin, is_metered
from .._pending import outcome, pending, promise
from .._step import Step
from ._events import Events, Voice
from ._progress import StepSaver
from ._view import encoded, view

_PROVIDERS = {
    "amazon_bedrock": "bedrock",
    "anthropic-bedrock": "bedrock",
    "google_genai": "gemini",
    "google_vertexai": "vertex",
}
_SAID = {"type", "name", "content", "tool_calls", "tool_call_id"}


class Calls:
    """Those of one invocation. The worker records an answer under its step; this carries it past a gate."""

    def __init__(self, saver: StepSaver, events: Events, *, streams: bool) -> None:
        self.saver, self.events, self.streams = saver, events, streams
        self.earlier: dict[str, list[str]] = {}
        """By request, the answers that tasks had got before they were interrupted."""
        self.answered: list[tuple[str, str, str]] = []
        """The task, the request and the answer."""
        self.in_flight: dict[Future[None], str | None] = {}
        """For a stream, the task that reads it."""
        self.refusal: Wait | None = None

    def to_carry(self) -> dict[str, list[str]]:
        carried: dict[str, list[str]] = {}
        for task, key, answer in self.answered:
            if task not in self.saver.progress.finished:
                carried.setdefault(key, []).append(answer)
        return self.earlier | {key: answers + self.earlier.get(key, []) for key, answers in carried.items()}


current_calls: ContextVar[Calls | None] = ContextVar("current_calls", default=None)


class Call:
    def __init__(
        self,
        calls: Calls,
        step: Step,
        model: BaseChatModel,
        messages: Sequence[BaseMessage],
        options: dict[str, Any],
        tags: Sequence[str],
    ) -> None:
        config = ensure_config()
        metadata = config["metadata"]
        self._calls, self._step, self._ancestors = calls, step, config["configurable"].get("checkpoint_map", {})
        place, _, self._task = metadata.get("langgraph_checkpoint_ns", "").rpartition(":")
        self._about: dict[str, Any] = dict(model._get_ls_params(**options))
        self._address = getattr(model, "openai_api_base", None) or getattr(model, "anthropic_api_url", None)
        said = [message.model_dump(include=_SAID, exclude_none=True) for message in messages]
        self._request = encoded({"messages": said, "tools": options.get("tools", [])}).decode()
        self._settings = model._get_invocation_params(**options)
        # The task's own id is left out, as it changes where a subgraph has no checkpoints.
        where = [place, metadata.get("langgraph_step"), metadata.get("langgraph_path")]
        self._key = hashlib.sha256(encoded([where, self._settings, self._request])).hexdigest()
        self._reserved: Reserved | None = None
        self._flight = promise()
        is_heard = TAG_NOSTREAM not in (*tags, *config["tags"])
        self.wants_stream = is_heard and calls.streams
        self.voice = Voice(calls.events if is_heard else None)

    @staticmethod
    def of(
        model: BaseChatModel, messages: Sequence[BaseMessage], options: dict[str, Any], tags: Sequence[str]
    ) -> "Call | None":
        calls = current_calls.get()
        step = calls.saver.history.rows.step if calls else None
        return Call(calls, step, model, messages, options, tags) if calls and step and not is_metered.get() else None

    @contextmanager
    def metering(self) -> Iterator[None]:
        before = is_metered.set(True)
        try:
            yield
        finally:
            is_metered.reset(before)

    @pending
    async def recorded(self, *, is_async: bool, is_stream: bool = False) -> ChatResult | None:
        """The answer on record, or None once the call is reserved."""
        calls = self._calls
        if earlier := calls.earlier.get(self._key):
            return self._heard(earlier.pop(0))
        await calls.saver.secure(self._ancestors.values(), is_async=is_async)
        provider = self._about.get("ls_provider") or "langchain"
        try:
            found = await begin(
                self._step,
                f"{_PROVIDERS.get(provider, provider)}/{self._about.get('ls_model_name') or 'unnamed'}",
                self._request,
                max_tokens=self._about.get("ls_max_tokens"),
                answers=self._settings.get("n") or 1,
                is_whole=not self._settings.get("previous_response_id"),
                address=self._address,
                settings=encoded(self._settings).decode(),
                scope=self._key,
            )
        except Wait as refusal:
            await self._stop(refusal, can_wait=is_async or not _is_on_a_loop())
            raise
        if isinstance(found, Recorded):
            return self._heard(found.answer)
        self._reserved, calls.in_flight[self._flight] = found, self._task if is_stream else None
        return None

    @pending
    async def succeeded(self, result: ChatResult) -> None:
        generations = [[each.message, view(each.generation_info)] for each in result.generations]
        kind, data = self._calls.saver.serde.dumps_typed([generations, view(result.llm_output)])
        answer, first = f"{kind} {base64.b64encode(data).decode()}", result.generations[0].message
        self._calls.answered.append((self._task, self._key, answer))
        self.voice.end(str(first.text))
        tools = getattr(first, "tool_calls", None)
        text = str(first.text) + (f"\n{encoded(tools).decode()}" if tools else "")
        usage = getattr(first, "usage_metadata", None) or {}
        # LangChain marks an answer from its own cache with a cost of nothing.
        is_free = usage.get("total_cost") == 0
        await self._settle(answer=answer, tokens=None if is_free else _tokens(usage), text=view(text), is_free=is_free)

    @pending
    async def failed(self, error: BaseException) -> None:
        self.voice.end()
        # The provider's own words may quote the key.
        status = getattr(error, "status_code", None)
        is_refused = isinstance(status, int) and status >= 400
        cause = f"the provider answered {status}" if is_refused else type(error).__name__
        await self._settle(error=cause, is_free=is_refused)

    async def _settle(self, **heard: Any) -> None:
        try:
            if self._reserved:
                await self._reserved.settle(**heard)
        finally:
            self._calls.in_flight.pop(self._flight, None)
            self._flight.set_result(None)

    async def _stop(self, refusal: Wait, *, can_wait: bool) -> None:
        """LangGraph cancels the other tasks when this one raises, so their paid calls are first heard out.

        Nothing more is stored, in case a node swallows the refusal and goes on without its answer.
        """
        self._calls.refusal, self._calls.saver.progress.is_withheld = refusal, True
        for flight, reader in list(self._calls.in_flight.items()):
            if can_wait and reader != self._task:
                await outcome(flight)

    def _heard(self, answer: str) -> ChatResult:
        kind, _, data = answer.partition(" ")
        generations, output = self._calls.saver.serde.loads_typed((kind, base64.b64decode(data)))
        self._calls.answered.append((self._task, self._key, answer))
        self.voice.end(str(generations[0][0].text))
        made = [ChatGeneration(message=message, generation_info=info) for message, info in generations]
        return ChatResult(generations=made, llm_output=output)


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    # No request is empty, so a count of nothing is no count.
    if not usage.get("input_tokens"):
        return None
    read, made = usage.get("input_token_details") or {}, usage.get("output_token_details") or {}
    # Anthropic's writes to its cache may be counted by their lifetimes instead.
    written = read.get("cache_creation") or sum(n or 0 for name, n in read.items() if name.startswith("ephemeral_"))
    cached, reasoning = read.get("cache_read") or 0, made.get("reasoning") or 0
    return Tokens(usage["input_tokens"], usage["output_tokens"], cached, written, reasoning)


def _is_on_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
