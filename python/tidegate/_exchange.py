"""One request of a provider's own client, as the meter sees it. Nothing here does I/O but with the worker."""

import base64
import json
import re
import zlib
from dataclasses import dataclass, field
from typing import Any

from ._meter import Reserved, Tokens
from ._pending import pending

_PATHS = {
    "/completions": "chat",
    "/embeddings": "embeddings",
    "/responses": "responses",
    "/messages": "messages",
    ":rawPredict": "messages",
    ":streamRawPredict": "messages",
}
_END_OF_EVENT = re.compile(rb"\r?\n\r?\n")
_LAST_EVENTS = ("response.completed", "response.incomplete", "message_stop")
# The provider adds the input that these stand for.
_STORED_INPUT = re.compile(r'"(previous_response_id|conversation|prompt|file_id|file_url)": ["{]|url": "http')


@dataclass
class Asked:
    protocol: str
    model: str
    body: dict[str, Any]

    @staticmethod
    def parse(path: str, content: bytes) -> "Asked | None":
        """None for a request that asks no model."""
        protocol = next((protocol for end, protocol in _PATHS.items() if path.endswith(end)), None)
        try:
            body = json.loads(content) if protocol else None
        except ValueError:
            return None
        if protocol is None or not isinstance(body, dict):
            return None
        model = path.rpartition("/")[2].partition(":")[0] if path.endswith("Predict") else body.get("model")
        provider = "anthropic" if protocol == "messages" else "openai"
        return Asked(protocol, f"{provider}/{model}", body) if isinstance(model, str) else None

    @property
    def text(self) -> str:
        return json.dumps(self.body, ensure_ascii=False).encode(errors="replace").decode()

    @property
    def size(self) -> dict[str, Any]:
        caps = (self.body.get(name) for name in ("max_output_tokens", "max_completion_tokens", "max_tokens"))
        cap = 0 if self.protocol == "embeddings" else next((cap for cap in caps if isinstance(cap, int)), None)
        tools = (tool.get("type", "custom") for tool in self.body.get("tools") or () if isinstance(tool, dict))
        is_whole = set(tools) <= {"function", "custom"} and not _STORED_INPUT.search(self.text)
        return {"max_tokens": cap, "answers": self.body.get("n") or 1, "is_whole": is_whole}

    def with_usage(self) -> bytes | None:
        """A stream of chat completions counts its tokens only if it is asked to."""
        options = self.body.get("stream_options") or {}
        if self.protocol != "chat" or not self.body.get("stream") or "include_usage" in options:
            return None
        return json.dumps({**self.body, "stream_options": {**options, "include_usage": True}}).encode()


def replay(answer: dict[str, str]) -> tuple[str, bytes]:
    """The media type and the body that were recorded."""
    return answer["media_type"], zlib.decompress(base64.b64decode(answer["body"]))


@dataclass
class Hearing:
    """Reads an answer on its way to the client, and records it before the client has seen its end."""

    reserved: Reserved
    protocol: str
    media_type: str = ""
    hides_usage: bool = False
    """The caller did not ask for the count, and may not expect a chunk without choices."""
    _unread: bytes = b""
    _passed: list[bytes] = field(default_factory=list)
    _events: list[dict[str, Any]] = field(default_factory=list)
    _is_settled: bool = False

    @pending
    async def take(self, chunk: bytes) -> bytes:
        """What the client may now have."""
        self._unread += chunk
        before = len(self._passed)
        while "event-stream" in self.media_type and (end := _END_OF_EVENT.search(self._unread)):
            whole, self._unread = self._unread[: end.end()], self._unread[end.end() :]
            await self._take_event(whole)
        return b"".join(self._passed[before:])

    @pending
    async def finish(self) -> bytes:
        """The rest, once the body has ended."""
        rest, self._unread = self._unread, b""
        if "event-stream" in self.media_type:
            await self._take_event(rest)
            choices = (choice for event in self._events for choice in event.get("choices") or ())
            is_whole = any(choice.get("finish_reason") for choice in choices)
        else:
            self._passed.append(rest)
            is_whole = self._hear(rest) is not None
        await (self._record() if is_whole else self.give_up("the answer broke off"))
        return rest

    @pending
    async def give_up(self, error: str, *, is_free: bool = False) -> None:
        await self._settle(error=error, is_free=is_free)

    async def _take_event(self, whole: bytes) -> None:
        data = b"\n".join(line[5:].strip() for line in whole.splitlines() if line.startswith(b"data:"))
        event = self._hear(data) or {}
        if not (self.hides_usage and event.get("usage") and not event.get("choices")):
            self._passed.append(whole)
        if data == b"[DONE]" or event.get("type") in _LAST_EVENTS:
            await self._record()

    def _hear(self, data: bytes) -> dict[str, Any] | None:
        try:
            event = json.loads(data)
        except ValueError:
            return None
        if not isinstance(event, dict):
            return None
        self._events.append(event)
        return event

    async def _record(self) -> None:
        if any(event.get("error") or event.get("type") in ("error", "response.failed") for event in self._events):
            return await self.give_up("the provider sent an error in place of an answer")
        body = base64.b64encode(zlib.compress(b"".join(self._passed))).decode()
        await self._settle(answer={"media_type": self.media_type, "body": body})

    async def _settle(self, **outcome: Any) -> None:
        if self._is_settled or self.reserved.step.is_over:
            return
        self._is_settled = True
        if self.protocol != "embeddings":
            outcome |= {"protocol": self.protocol, "events": self._events}
        elif self._events and (used := (self._events[0].get("usage") or {}).get("prompt_tokens")) is not None:
            outcome["tokens"] = Tokens(used, 0)
        await self.reserved.settle(**outcome)
