"""What a node returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Final

from ._errors import StepError, Time, seconds

END: Final = "$end"
"""The edge that ends a run."""


def _duration(time: Time) -> dict[str, int]:
    secs, nanos = divmod(round(seconds(time) * 1e9), 10**9)
    return {"secs": secs, "nanos": nanos}


@dataclass(frozen=True)
class GateTerms:
    """Who may decide one visit to a gate, and what happens while nobody does. Times count from its opening."""

    terms: dict[str, Any] = field(default_factory=dict)

    def group(self, group: str) -> "GateTerms":
        """Only reviewers in `group` may decide, beside admins."""
        return self._with(group=group)

    def quorum(self, people: int) -> "GateTerms":
        """An approval takes effect once so many different `people` have given the same one, notes aside.

        Every decision is an approval but for `False` and the actions `reject` and `abandon`.
        """
        return self._with_four_eyes(quorum=people)

    def not_by_submitter(self) -> "GateTerms":
        """Whoever submitted the run may not approve, even as an admin."""
        return self._with_four_eyes(not_by_submitter=True)

    def one_may(self, action: str) -> "GateTerms":
        """Like `reject`, `action` is no approval: one person may take it, and so may the submitter."""
        return self._with_four_eyes(one_may=[*self.terms.get("four_eyes", {}).get("one_may", []), action])

    def remind_every(self, interval: Time) -> "GateTerms":
        """Sends a `gate_reminder` event this often."""
        return self._with(remind_every=_duration(interval))

    def escalate_after(self, wait: Time, group: str) -> "GateTerms":
        """After `wait`, sends a `gate_escalated` event and lets `group` decide too."""
        return self._with(escalation=[_duration(wait), group])

    def decide_after(self, wait: Time, decision: Any) -> "GateTerms":
        """After `wait`, takes `decision` in the name of `deadline`. It replaces any other deadline."""
        return self._with(deadline=[_duration(wait), {"decide": decision}])

    def reroute_after(self, wait: Time, node: str) -> "GateTerms":
        """After `wait`, closes the gate and goes on to `node`, one of its edges. It replaces any other deadline."""
        return self._with(deadline=[_duration(wait), {"go_to": node}])

    def then_execute_within(self, time: Time) -> "GateTerms":
        """After the decision, a run with a limit on its executing time has `time` left, or at most its whole limit."""
        return self._with(then_execute_within=_duration(time))

    def _with_four_eyes(self, **rule: Any) -> "GateTerms":
        return self._with(four_eyes=self.terms.get("four_eyes", {}) | rule)

    def _with(self, **terms: Any) -> "GateTerms":
        return GateTerms(self.terms | terms)


@dataclass(slots=True)
class Next:
    """Where the run goes from here. The state that the node was given is stored as it left it."""

    route: dict[str, Any]
    payloads: Sequence[Any] = ()
    state: Any = None

    def with_state(self, state: Any) -> "Next":
        """Stores `state` in place of the one that the node was given, as a frozen type needs."""
        return replace(self, state=state)

    @staticmethod
    def node(node: str) -> "Next":
        """Goes on to `node`."""
        return Next({"to": "node", "node": node})

    @staticmethod
    def gate(gate: str, payload: Any = None, terms: GateTerms | None = None) -> "Next":
        """Parks the run at `gate`, showing `payload`, until somebody decides."""
        return Next({"to": "gate", "node": gate, "terms": terms.terms if terms else {}}, [payload])

    @staticmethod
    def fan_out(branch: str, items: Iterable[Any]) -> "Next":
        """Runs `branch` for each of `items`, side by side, and then its join."""
        if isinstance(items, str):
            raise StepError.fatal("`Next.fan_out` would start a branch for each letter of a text; give it a list")
        return Next({"to": "fan_out", "branch": branch}, list(items))

    @staticmethod
    def child(child: str, input: Any) -> "Next":
        """Starts a run of `child`'s workflow on `input`, and waits for it to end."""
        return Next.fan_out(child, [input])

    @staticmethod
    def sleep(length: Time, node: str) -> "Next":
        """Goes on to `node` after `length`, by the database's clock. Meanwhile the run holds nothing."""
        return Next({"to": "sleep", "node": node, "length": _duration(length)})

    @staticmethod
    def sleep_until(time: datetime, node: str) -> "Next":
        """Goes on to `node` at `time`, or at once if that has passed."""
        if time.utcoffset() is None:
            raise StepError.fatal(f"{time} has no time zone, and workers may be in any; give it a `tzinfo`")
        return Next({"to": "sleep", "node": node, "length": _duration(0), "until": time})

    @staticmethod
    def signal(signal: str) -> "Next":
        """Parks the run until `signal` comes. One that came earlier is taken at once."""
        return Next({"to": "signal", "node": signal})

    @staticmethod
    def signal_or(signal: str, timeout: Time, otherwise: str) -> "Next":
        """Like `signal`, but after `timeout` it goes on to `otherwise`, which must be an edge of the signal."""
        return Next({"to": "signal", "node": signal, "timeout": [_duration(timeout), otherwise]})

    @staticmethod
    def end(output: Any = None) -> "Next":
        """Ends the run with `output`."""
        return Next({"to": "end"}, [output])
