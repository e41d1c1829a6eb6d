"""A model call that the app makes by itself: recorded under its step, entered in the ledger, held to the budget."""

import hashlib
import itertools
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ._pending import pending
from ._step import Step

is_metered: ContextVar[bool] = ContextVar("is_metered", default=False)
"""Set by whatever meters the call in hand, so that a client further down does not enter it again."""


@dataclass
class Tokens:
    """`cached` and `written` are parts of `input`, and `reasoning` is a part of `output`."""

    input: int
    output: int
    cached: int = 0
    written: int = 0
    reasoning: int = 0


@dataclass
class Recorded:
    """What an earlier attempt got."""

    answer: Any


@dataclass
class Reserved:
    """A call that may now be made. One that is never settled stays in the ledger as an estimate."""

    step: Step
    key: str

    @pending
    async def settle(
        self,
        *,
        answer: Any = None,
        tokens: Tokens | None = None,
        text: str = "",
        protocol: str | None = None,
        events: Sequence[Any] = (),
        error: str | None = None,
        is_free: bool = False,
    ) -> None:
        """Records `answer`, if there is one, and enters what was used.

        Give `tokens` and the answer's `text`, or the provider's own `events` in `protocol`. With neither, the figures
        are an estimate, unless the call `is_free` because it was turned away.
        """
        heard = {"tokens": tokens, "text": text, "protocol": protocol, "events": events, "error": error}
        try:
            await self.step.call("settle", {"key": self.key, "answer": answer, "is_free": is_free, **heard})
        finally:
            if answer is None:
                # A client's own retry then takes the same key, under which a later attempt looks first.
                del self.step.notes[self.key]


@pending
async def begin(
    step: Step,
    model: str,
    request: str,
    *,
    max_tokens: int | None = None,
    answers: int = 1,
    is_whole: bool = True,
    address: str | None = None,
    settings: str = "",
    scope: str = "",
) -> Recorded | Reserved:
    """Finds the answer on record, or else reserves the call's worst case. Past a budget it raises `Wait`.

    `model` is `provider/model`. `request` is all that is sent, and must be the same in each attempt. It is not
    `is_whole` if the provider adds input of its own, such as a stored conversation. An `address` that is a known provider's
    names the provider. Like requests of different `scope`s have records of their own, whichever comes first.
    A backtest tells requests apart by their `settings`, and not by their scopes.
    """
    digest, mine = hashlib.sha256(f"{settings}\n{model}\n{request}".encode()).hexdigest(), object()
    keys = (f"own:{digest}{scope and '/'}{scope}#{number}" for number in itertools.count(1))
    key = next(key for key in keys if step.notes.setdefault(key, mine) is mine)
    asked = {"model": model, "request": request, "max_tokens": max_tokens, "answers": answers, "is_whole": is_whole}
    answer = (await step.call("meter", {"key": key, "address": address, **asked})).value
    return Reserved(step, key) if answer is None else Recorded(answer)
