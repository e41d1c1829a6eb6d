"""Putting a workflow together."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from typing_extensions import Unpack

from ._context import Ctx
from ._errors import AppError, Time
from ._graph import Check, Graph
from ._next import Next
from ._node import Node, Options, caller
from ._runs import RunError
from ._upgrade import Upgrade

S = TypeVar("S")
F = TypeVar("F", bound=Callable[..., Any])
Plain = TypeVar("Plain", bound=Callable[[Ctx, Any], Next | Awaitable[Next]])
Taking = TypeVar("Taking", bound=Callable[[Ctx, Any, Any], Next | Awaitable[Next]])
Hook = TypeVar("Hook", bound=Callable[[Ctx, Any, RunError], None | Awaitable[None]])
InputCheck = TypeVar("InputCheck", bound=Callable[[Check, Any], None | Awaitable[None]])
DecisionCheck = TypeVar("DecisionCheck", bound=Callable[[Check, Any, Any], None | Awaitable[None]])
Objection = TypeVar("Objection", bound=Callable[[Any], str | None | Awaitable[str | None]])


class Workflow(Graph, Generic[S]):
    """A graph of functions. A run begins at the first node, and a step may take only the edges in its `to`."""

    def __init__(
        self,
        name: str,
        *,
        version: int = 1,
        state: type[S] | None = None,
        input: Any = ...,
        start: Callable[..., S] | None = None,
        output: Any = Any,
        remembers: bool = False,
        title: str | Sequence[str] = (),
        outcome: str | Sequence[str] = (),
        deadline: Time | None = None,
        execution_deadline: Time | None = None,
    ) -> None:
        """The input is the state, unless `input` is another type and `start` makes the state from it.

        With `remembers`, a run begins from its thread's last state, with the input's fields over it; a `start` gets
        that state, or None, as its second argument.

        `title` and `outcome` are templates such as `"Refund of {order.amount}"`, filled in from the output, the state
        or, before that, the input. Of several, the first whose fields all have a value holds.
        """
        deadlines = {"deadline_seconds": deadline, "execution_seconds": execution_deadline}
        super().__init__(name, version, (state if input is ... else input, state, output), start, remembers, deadlines)
        for key, templates in ("titles", title), ("outcomes", outcome):
            self._captions[key] = [templates] if isinstance(templates, str) else list(templates)

    def node(self, *, to: Sequence[str], **options: Unpack[Options]) -> Callable[[Plain], Plain]:
        """Adds `function(ctx, state)`."""
        return self._adding("node", to, options)

    def gate(self, *, to: Sequence[str], payload: Any = Any, **options: Unpack[Options]) -> Callable[[Taking], Taking]:
        """Adds `function(ctx, state, decision)`, which runs once somebody has decided.

        The last annotation is the form to fill in, and `payload` the type of what the gate shows.
        """
        return self._adding("gate", to, options, payload=payload)

    def signal(self, *, to: Sequence[str], **options: Unpack[Options]) -> Callable[[Taking], Taking]:
        """Adds `function(ctx, state, payload)`, which runs once the signal of its name has come."""
        return self._adding("signal", to, options)

    def fan_out(
        self,
        branch: Callable[[Ctx, Any], Any],
        *,
        to: Sequence[str],
        at_once: int | None = None,
        fail_fast: bool = False,
        **options: Unpack[Options],
    ) -> Callable[[Taking], Taking]:
        """Adds `branch(ctx, item)`, and `function(ctx, state, results)` as its join.

        With `results: list[T | BranchError]` the join gets failures too. With `list[T]` one fails the run.
        """
        extras = {"at_once": at_once, "fail_fast": fail_fast}
        return self._joining(Node(branch.__name__, "branch", branch, [], options, extras), to)

    def fan_out_to(
        self,
        name: str,
        workflow: str,
        /,
        *,
        to: Sequence[str],
        at_once: int | None = None,
        fail_fast: bool = False,
        **options: Unpack[Options],
    ) -> Callable[[Taking], Taking]:
        """Like `fan_out`, where each branch is a run of `workflow`, in any language."""
        extras = {"workflow": workflow, "at_once": at_once, "fail_fast": fail_fast}
        return self._joining(Node(name, "child", None, [], options, extras), to)

    def child(
        self, name: str, workflow: str, /, *, to: Sequence[str], **options: Unpack[Options]
    ) -> Callable[[Taking], Taking]:
        """Adds a run of `workflow`, and `function(ctx, state, result)` to follow it."""
        return self._joining(Node(name, "child", None, [], options, {"workflow": workflow}), to, is_of_one_child=True)

    def on_failure(self, **options: Unpack[Options]) -> Callable[[Hook], Hook]:
        """Adds `function(ctx, state, error)`, which runs once the run has failed and its other steps are stopped."""
        return self._adding("hook", [], options)

    def check_input(self) -> Callable[[InputCheck], InputCheck]:
        """Adds `function(check, input)`, which may refuse a run by raising `Invalid`."""
        return self._checking("input", None)

    def check_decision(self, gate: str) -> Callable[[DecisionCheck], DecisionCheck]:
        """Adds `function(check, payload, decision)`. Raising `Invalid` leaves the gate open."""
        return self._checking("decision", gate)

    def needs_person(self, gate: str) -> Callable[[Objection], Objection]:
        """Adds `function(payload)`. A reason that it returns keeps the visit from `--yes`."""
        return self._checking("needs_person", gate)

    def upgrade(self, upgrade: Upgrade) -> None:
        """Takes up the runs of an earlier version. Give one for each version since, the oldest first."""
        self._upgrades.append(upgrade)

    def _adding(self, kind: str, to: Sequence[str], options: Options, **more: Any) -> Callable[[F], F]:
        def add(function: F) -> F:
            self._nodes.append(Node(options.get("name") or function.__name__, kind, function, to, options, **more))
            return function

        return add

    def _joining(self, branch: Node, to: Sequence[str], **more: Any) -> Callable[[F], F]:
        def add(function: F) -> F:
            self._adding("join", to, branch.options, **more)(function)
            branch.edges = [self._nodes[-1].name]
            self._nodes.insert(-1, branch)
            return function

        return add

    def _checking(self, about: str, gate: str | None) -> Callable[[F], F]:
        def add(function: F) -> F:
            if (about, gate) in self._checks:
                raise AppError(f"{caller()}: this would replace the check at {self._checks[about, gate][1]}; join them")
            self._checks[about, gate] = function, caller()
            return function

        return add
