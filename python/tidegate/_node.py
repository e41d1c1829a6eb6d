"""One place in a graph: its function, and the types that its annotations give."""

import inspect
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict, Union, get_args, get_origin, get_type_hints

from pydantic import PydanticUndefinedAnnotation, PydanticUserError

from ._errors import AppError, BranchError, StepError, Time, seconds
from ._values import Shape

_PARAMETERS = {
    "node": ("ctx", "state"),
    "gate": ("ctx", "state", "decision"),
    "signal": ("ctx", "state", "payload"),
    "branch": ("ctx", "item"),
    "join": ("ctx", "state", "results"),
    "hook": ("ctx", "state", "error"),
}


@dataclass(frozen=True)
class RetryPolicy:
    """The wait doubles with each failure, up to the longest, less a random part of up to half."""

    attempts: int = 5
    first_wait: Time = 1
    longest_wait: Time = 300


class Options(TypedDict, total=False):
    """What any node takes. On a fan-out, all but `name` hold for its branches too."""

    name: str
    """In place of its function's."""
    retry: RetryPolicy
    timeout: Time
    """For one attempt; 15 minutes by default."""
    queue: str


def caller() -> str:
    """`file:line` of the user's code that has called into this package."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


@contextmanager
def at(place: str, what: str) -> Iterator[None]:
    """Turns a type or a time that will not do into a refusal of the app."""
    try:
        yield
    except (NameError, PydanticUndefinedAnnotation) as error:
        raise AppError(f"{place}: {what} names an unknown type ({error}); define it at the top level") from None
    except PydanticUserError as error:
        cause = error.message.split(". Set `arbitrary_types_allowed")[0].rstrip(".")
        remedy = "build it from pydantic models, dataclasses, TypedDicts, lists, dicts, text and numbers"
        raise AppError(f"{place}: {what} is not JSON ({cause}); {remedy}") from None
    except StepError as error:
        raise AppError(f"{place}: {error}") from None


@dataclass
class Node:
    name: str
    kind: str
    function: Callable[..., Any] | None
    edges: Sequence[str]
    options: Options
    extras: dict[str, Any] = field(default_factory=dict)
    """More of its manifest."""
    payload: Any = Any
    """The type of what a gate shows."""
    is_of_one_child: bool = False
    place: str = field(default_factory=caller)

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @cached_property
    def _annotations(self) -> tuple[Any, Any]:
        """Of its last argument, and of its result."""
        if self.function is None or self.kind in ("node", "hook"):
            return Any, Any
        last = list(inspect.signature(self.function).parameters)[: len(_PARAMETERS[self.kind])][-1]
        hints = get_type_hints(self.function, include_extras=True)
        return hints.get(last, Any), hints.get("return", Any)

    @cached_property
    def _taken(self) -> tuple[Any, bool]:
        """The type of a decision, a payload, an item or one result, and whether a failure may stand in its place."""
        kind = self._annotations[0]
        if self.kind != "join":
            return kind, False
        if not self.is_of_one_child:
            kind = next(iter(get_args(kind)), Any)
        members = get_args(kind) if get_origin(kind) in (Union, types.UnionType) else (kind,)
        others = tuple(member for member in members if member is not BranchError)
        return Union[others or Any], kind is Any or BranchError in members  # noqa: UP007

    @property
    def takes_failures(self) -> bool:
        return self._taken[1]

    @cached_property
    def takes(self) -> Shape[Any]:
        return Shape(self._taken[0])

    @cached_property
    def gives(self) -> Shape[Any]:
        """What a gate shows, or a branch returns."""
        return Shape(self._annotations[1] if self.kind == "branch" else self.payload)

    def manifest(self) -> dict[str, Any]:
        self._check_use()
        entry = {"name": self.name, "kind": self.kind, "edges": list(self.edges), **self.extras}
        with at(self.place, f"what `{self.name}` takes or gives"):
            takes, gives = self.takes.schema(), self.gives.schema("serialization")
            if self.kind == "gate":
                entry |= {"payload_schema": gives, "decision_schema": takes}
            if self.kind == "signal":
                entry["payload_schema"] = takes
            if "queue" in self.options:
                entry["queue"] = self.options["queue"]
            if "timeout" in self.options:
                entry["timeout_seconds"] = seconds(self.options["timeout"])
            if retry := self.options.get("retry"):
                entry["retry"] = {
                    "attempts": retry.attempts,
                    "first_wait_seconds": seconds(retry.first_wait),
                    "longest_wait_seconds": seconds(retry.longest_wait),
                }
        return entry

    def _check_use(self) -> None:
        if unknown := self.options.keys() - Options.__optional_keys__:
            raise AppError(f"{self.place}: a node has no option `{unknown.pop()}`; it has name, retry, timeout, queue")
        if not isinstance(self.options.get("retry", RetryPolicy()), RetryPolicy):
            raise AppError(f"{self.place}: `retry` takes a policy; write `retry=RetryPolicy(attempts=3)`")
        if isinstance(self.edges, str) or not all(isinstance(edge, str) for edge in self.edges):
            raise AppError(f'{self.place}: `to` takes a list of names; write it like `to=["review", END]`')
        if self.function is not None:
            try:
                inspect.signature(self.function).bind(*_PARAMETERS[self.kind])
            except TypeError:
                wanted = ", ".join(_PARAMETERS[self.kind])
                raise AppError(f"{self.place}: the {self.kind} `{self.name}` must take ({wanted})") from None
