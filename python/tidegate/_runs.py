"""What the API and the test kit say of runs. `docs/api.md` describes the fields."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class _Answer(BaseModel):
    """Fields that are not declared here are attributes too."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class RunError(_Answer):
    step: int
    node: str
    message: str
    past_deadline: bool = False


class GateVisit(_Answer):
    id: str
    name: str
    run_id: str
    title: str | None = None
    payload: Any
    decision_schema: Any = None
    status: Literal["open", "decided", "expired", "cancelled"]
    groups: list[str]
    opened_at: datetime
    deadline_at: datetime | None = None
    decision: Any = None
    decided_by: str | None = None
    decided_by_key: str | None = None
    approvals: list[dict[str, Any]] = []


class RunUsage(_Answer):
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


class ArtifactInfo(_Answer):
    name: str
    media_type: str
    size: int


class ResultDelivery(_Answer):
    destination: str
    status: Literal["pending", "delivered", "failed"]
    address: str | None = None
    error: str | None = None


class Run(_Answer):
    id: str
    workflow: str
    version: int
    title: str | None = None
    outcome: str | None = None
    status: Literal["queued", "running", "waiting", "paused", "succeeded", "failed", "cancelled"]
    current_stages: list[str]
    waiting_for: dict[str, Any] | None = None
    parent_id: str | None = None
    input: Any
    output: Any = None
    error: RunError | None = None
    gates: list[GateVisit]
    usage: RunUsage
    artifacts: list[ArtifactInfo]
    deliveries: list[ResultDelivery] = []
    created_at: datetime
    finished_at: datetime | None = None

    @property
    def is_moving(self) -> bool:
        return self.status in ("queued", "running")


class Event(_Answer):
    """Its other fields depend on its type: `event["text"]`."""

    id: int
    type: str
    at: datetime

    def __getitem__(self, field: str) -> Any:
        return getattr(self, field)
