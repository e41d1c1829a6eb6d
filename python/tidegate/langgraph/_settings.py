"""The table `langgraph` of Tidegate's config, which the worker hands over as JSON."""

import os
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from .._errors import AppError, Invalid
from .._values import Shape

VARIABLE = "LANGGRAPH_ON_TIDEGATE"
ABANDON = "__abandoned__"
"""The step at which a run goes on, and fails, once nobody has decided in time."""

_Hours = Annotated[float, Field(ge=0.001, le=876_000)]
_Group = Annotated[str, Field(pattern=r"\S")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Terms(_Table):
    group: _Group | None = None
    quorum: int = Field(default=1, ge=1)
    not_by_submitter: bool = False
    remind_hours: _Hours | None = None
    escalate_hours: _Hours | None = None
    escalate_to: _Group | None = None
    abandon_hours: _Hours | None = None
    decide_hours: _Hours | None = None
    decision: Any = None

    @model_validator(mode="after")
    def _is_whole(self) -> "Terms":
        for pair in (("escalate_hours", "escalate_to"), ("decide_hours", "decision")):
            if len(self.model_fields_set.intersection(pair)) == 1:
                raise ValueError(f"give both `{pair[0]}` and `{pair[1]}`")
        if self.abandon_hours and self.decide_hours:
            raise ValueError("a gate has one deadline; give `abandon_hours` or `decide_hours`")
        return self


class Settings(_Table):
    queue: str = "default"
    timeout_minutes: float = Field(default=60, gt=0)
    stream: bool = True
    gates: Terms = Terms()
    gates_at: dict[str, Terms] = {}

    @staticmethod
    def by_workflow() -> dict[str, "Settings"]:
        try:
            return Shape[dict[str, Settings]](dict[str, Settings]).read_json(
                "langgraph", os.environ.get(VARIABLE, "{}")
            )
        except Invalid as fault:
            raise AppError(f"`{fault.field}` in Tidegate's config: {fault.message}") from None

    def terms(self, path: list[str]) -> dict[str, Any]:
        """As the engine takes them. What is set for the innermost node of `path` adds to what is set for all."""
        own = next((self.gates_at[node] for node in reversed(path) if node in self.gates_at), Terms())
        terms = self.gates.model_copy(update=own.model_dump(exclude_unset=True))
        deadline = own if own.abandon_hours or own.decide_hours else self.gates
        expiry = {"decide": deadline.decision} if deadline.decide_hours else {"go_to": ABANDON}
        hours = deadline.decide_hours or deadline.abandon_hours
        return {
            "group": terms.group,
            "four_eyes": {"quorum": terms.quorum, "not_by_submitter": terms.not_by_submitter},
            "remind_every": terms.remind_hours and _time(terms.remind_hours),
            "escalation": terms.escalate_hours and [_time(terms.escalate_hours), terms.escalate_to],
            "deadline": hours and [_time(hours), expiry],
        }


def _time(hours: float) -> dict[str, int]:
    return {"secs": round(hours * 3600), "nanos": 0}
