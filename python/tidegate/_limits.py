"""Limits that hold across all workers, and entries in the ledger."""

from dataclasses import dataclass, field
from typing import Any

from ._errors import Time, seconds
from ._pending import pending
from ._step import Step


class SharedLimit:
    """A limit that every step which acquires it shares, on any worker, in any tenant and any language."""

    def __init__(self, name: str) -> None:
        self.bounds: dict[str, Any] = {"name": name}

    def at_once(self, steps: int) -> "SharedLimit":
        """At most `steps` hold it at once."""
        return self._with(at_once=steps)

    def rate(self, times: int, window: Time) -> "SharedLimit":
        """It is acquired at most `times` in any `window`."""
        return self._with(rate=[times, seconds(window)])

    def volume(self, amount: int, window: Time) -> "SharedLimit":
        """The amounts that are acquired in any `window` sum to at most `amount`. A rate must have the same window."""
        return self._with(volume=[amount, seconds(window)])

    def for_key(self, key: object) -> "SharedLimit":
        """The same bounds, counted apart for `key`, such as a customer."""
        return self._with(name=f"{self.bounds['name']}/{key}")

    def _with(self, **bounds: Any) -> "SharedLimit":
        limit = SharedLimit(self.bounds["name"])
        limit.bounds = self.bounds | bounds
        return limit


@dataclass
class Permit:
    """A place in a shared limit. It lasts until it is released or the attempt ends."""

    _step: Step
    _number: int

    @pending
    async def release(self, amount: int | None = None) -> None:
        """Frees the place now. Against the limit's volume it counts as `amount`, or else as what was acquired."""
        await self._step.call("release", {"permit": self._number, "amount": amount})


@dataclass
class Usage:
    """What one call to a paid service used."""

    service: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    is_estimate: bool = False
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reservation:
    """A call's entry in the ledger. One that is never settled stays, as an estimate."""

    _step: Step
    _number: int

    @pending
    async def settle(self, usage: Usage) -> None:
        """Replaces what was entered with what the call used."""
        await self._step.call("enter", {"reservation": self._number, "usage": usage})

    @pending
    async def withdraw(self) -> None:
        """Takes back the entry of a call that was never made."""
        await self._step.call("enter", {"reservation": self._number})
