"""What any kind of workflow gives the host."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ._step import Step


class Produced(NamedTuple):
    """What a step ends with."""

    route: dict[str, Any]
    payloads: Sequence[Any] = ()
    state: bytes = b""
    """The whole new state as a JSON object, or nothing to leave it as it is."""
    blobs: Mapping[str, bytes] = {}
    """Stored in the step's commit, by key."""


class Hosted(ABC):
    """A workflow that an app serves."""

    name: str
    version: int

    @abstractmethod
    def manifest(self) -> dict[str, Any]:
        """Its graph and schemas. Raises `AppError` if it cannot be served."""

    def places(self) -> dict[str, str]:
        """`file:line` of each node, and under `""` of the workflow, for the worker's refusals."""
        return {}

    def upgrades(self) -> list[dict[str, Any]]:
        """What takes the runs of earlier versions to this one."""
        return []

    @abstractmethod
    async def step(self, step: Step) -> Produced:
        """Runs as a task on the app's event loop, which is cancelled when the attempt is over."""

    def check(self, question: dict[str, Any]) -> Any:
        """Answers a question about a value, on a thread, or raises `Invalid`. An awaitable is awaited on the loop."""
        return question["value"] if question["about"] == "first_state" else None
