"""What a graph streams, as `token` and `progress` events."""

import threading
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from ._rows import Rows
from ._view import view


class Events:
    """A step has one stream of text. One model call at a time has the floor, and the others follow it whole."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._lock = rows, threading.Lock()
        self._waiting: dict[Voice, list[str]] = {}
        self._ended: set[Voice] = set()
        self._last: tuple[Any, Voice | None] = (None, None)

    def custom(self, value: Any, name: str | None = None) -> None:
        is_text = isinstance(value, str) and name is None
        self._tell("progress", {"message": value} if is_text else {"message": name or "custom", "data": value})

    def say(self, voice: "Voice", text: str, *, is_last: bool = False) -> None:
        with self._lock:
            if text:
                self._waiting.setdefault(voice, []).append(text)
            if is_last and voice in self._waiting:
                self._ended.add(voice)
            for speaker, pieces in list(self._waiting.items()):
                if pieces:
                    step, before = self._last
                    gap = "\n\n" if step is self._rows.step and before is not speaker else ""
                    self._tell("token", gap + "".join(pieces))
                    self._last = self._rows.step, speaker
                    pieces.clear()
                if speaker not in self._ended:
                    return
                self._ended.remove(speaker)
                del self._waiting[speaker]

    def _tell(self, method: str, value: Any) -> None:
        if self._rows.step is not None:
            self._rows.step.tell(method, view(value))


class Voice(BaseCallbackHandler):
    """One model call. With the two `tap` methods, LangChain takes it for a listener that wants a stream."""

    run_inline = True

    def __init__(self, events: Events | None) -> None:
        self._events, self._has_spoken = events, False

    def say(self, text: str) -> None:
        if self._events and text:
            self._has_spoken = True
            self._events.say(self, text)

    def end(self, whole: str = "") -> None:
        if self._events:
            self._events.say(self, "" if self._has_spoken else whole, is_last=True)

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        self.say(str(chunk.text) if chunk else token)

    def tap_output_iter(self, run_id: Any, output: Iterator[Any]) -> Iterator[Any]:
        return output

    def tap_output_aiter(self, run_id: Any, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
        return output
