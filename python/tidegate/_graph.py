"""A typed workflow as the host sees it: JSON in, JSON out."""

import asyncio
import inspect
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import from_json, to_json

from ._context import Ctx
from ._errors import AppError, BranchError, Invalid, StepError, Time, seconds
from ._hosted import Hosted, Produced
from ._next import Next
from ._node import Node, at, caller
from ._runs import RunError
from ._step import Step
from ._upgrade import Upgrade, described, rewritten
from ._values import Shape, subschemas


@dataclass(frozen=True)
class Check:
    """What a check of an input or a decision has at hand."""

    tenant: str


class Graph(Hosted):
    def __init__(
        self,
        name: str,
        version: int,
        types: tuple[Any, Any, Any],
        start: Callable[..., Any] | None,
        remembers: bool,
        deadlines: dict[str, Time | None],
    ) -> None:
        self.name, self.version = name, version
        self._input_type, self._state_type, self._output_type = types
        self._start, self._remembers, self._deadlines = start, remembers, deadlines
        self._place = caller()
        self._captions: dict[str, list[str]] = {}
        self._nodes: list[Node] = []
        self._upgrades: list[Upgrade] = []
        self._checks: dict[tuple[str, str | None], tuple[Callable[..., Any], str]] = {}

    # Made late, so that a type may name another that is defined after the workflow.
    @cached_property
    def _input(self) -> Shape[Any]:
        return Shape(self._input_type)

    @cached_property
    def _state(self) -> Shape[Any]:
        return Shape(self._state_type, by_alias=False)

    @cached_property
    def _output(self) -> Shape[Any]:
        return Shape(self._output_type)

    @cached_property
    def _named(self) -> dict[str, Node]:
        return {node.name: node for node in self._nodes}

    def places(self) -> dict[str, str]:
        return {"": self._place} | {node.name: node.place for node in self._nodes}

    def upgrades(self) -> list[dict[str, Any]]:
        for upgrade in self._upgrades:
            branches = [branch for _, branch in upgrade.rewrites if branch]
            if unknown := [name for name in (*upgrade.nodes.values(), *branches) if name not in self._named]:
                raise AppError(f"{self._place}: an upgrade names `{unknown[0]}`; name a node of this version")
        return [described(upgrade) for upgrade in self._upgrades]

    def manifest(self) -> dict[str, Any]:
        manifest: dict[str, Any] = {"name": self.name, "version": self.version, "remembers": self._remembers}
        manifest |= {key: templates for key, templates in self._captions.items() if templates}
        with at(self._place, f"the state of `{self.name}`"):
            manifest["state_schema"] = self._state_schema()
        with at(self._place, f"the input or the output of `{self.name}`"):
            manifest |= {"input_schema": self._input.schema(), "output_schema": self._output.schema("serialization")}
            manifest |= {name: seconds(time) for name, time in self._deadlines.items() if time is not None}
        if self._start is None and self._input_type != self._state_type:
            raise AppError(
                f"{self._place}: the input is not the state; give `start=`, a function from one to the other"
            )
        nodes = manifest["nodes"] = [node.manifest() for node in self._nodes]
        for (about, gate), (_, place) in self._checks.items():
            entry = next((entry for entry in nodes if (entry["name"], entry["kind"]) == (gate, "gate")), None)
            if gate is not None and entry is None:
                raise AppError(f"{place}: `{self.name}` has no gate `{gate}`; name one of its gates")
            if entry and about == "needs_person":
                entry["needs_person"] = True
        return manifest

    def _state_schema(self) -> dict[str, Any]:
        if self._state_type is None:
            return {"type": "object"}
        schema = self._state.schema()
        if schema.get("type") != "object" and "$ref" not in schema:
            raise StepError("the state is stored by field; make it a pydantic model, a dataclass or a TypedDict")
        if any(inner.get("writeOnly") is True for inner in subschemas(schema)):
            raise StepError("the state holds a secret, which would be stored as asterisks; read it in the node instead")
        return schema

    async def step(self, step: Step) -> Produced:
        given, node = step.given, self._named.get(step.given["node"])
        if node is None or node.function is None or node.kind != given["kind"]:
            raise StepError.fatal(f"`{self.name}` has no node `{given['node']}`; give a changed graph a new version")
        # Stored data that the code cannot read will not improve with a retry.
        try:
            arguments = self._arguments(node, step)
        except Invalid as refusal:
            raise StepError.fatal(str(refusal)) from None
        if node.is_async:
            result = await node.function(Ctx(step), *arguments)
        else:
            result = await asyncio.to_thread(_call, node.function, Ctx(step), *arguments)
            if inspect.isawaitable(result):
                result = await result
        try:
            return self._produced(node, arguments[0], result)
        except Invalid as refusal:
            raise StepError.fatal(f"{node.place}: `{node.name}` gave what cannot be stored: {refusal}") from None

    def _arguments(self, node: Node, step: Step) -> list[Any]:
        given = step.given
        if node.kind == "branch":
            return [node.takes.read("item", given["input"])]
        if "run_input" in given:
            state = self._first_state(given["run_input"], step.state)
        else:
            state = self.read_state(step.state)
        if node.kind == "node":
            return [state]
        if node.kind == "hook":
            return [state, RunError.model_validate(given["input"])]
        if node.kind != "join":
            return [state, node.takes.read("decision" if node.kind == "gate" else "payload", given["input"])]
        results = [self._result(node, result) for result in given["results"]]
        if node.is_of_one_child and len(results) != 1:
            raise StepError.fatal(f"`{node.name}` follows one child, and {len(results)} were started; use `Next.child`")
        return [state, results[0] if node.is_of_one_child else results]

    def _result(self, join: Node, result: dict[str, Any]) -> Any:
        if "error" not in result:
            return join.takes.read("result", result["value"])
        if join.takes_failures:
            return BranchError(result["error"])
        raise BranchError(result["error"])

    def _first_state(self, value: Any, remembered: bytes) -> Any:
        input = self._input.read("input", value)
        last = self._state.read_json("state", remembered) if self._remembers and remembered != b"{}" else None
        if self._start:
            return self._start(input, last) if self._remembers else self._start(input)
        if last is None:
            return input
        return self._state.read("state", from_json(remembered) | self._state.given_fields(input))

    def read_state(self, stored: bytes) -> Any:
        return None if self._state_type is None else self._state.read_json("state", stored)

    def write_state(self, state: Any) -> bytes:
        if self._state_type is None:
            return b"{}"
        text = self._state.write_json("state", state)
        if isinstance(state, dict) and self._state.fields and (unknown := state.keys() - self._state.fields):
            raise Invalid(f"state.{unknown.pop()}", "is not a field of the state's type; add it there")
        return text

    def _produced(self, node: Node, state: Any, result: Any) -> Produced:
        if node.kind == "hook":
            return Produced({"to": "return"}, [None])
        if node.kind == "branch":
            if isinstance(result, Next):
                raise Invalid("result", "is a `Next`, and a branch goes only to its join; return the result itself")
            return Produced({"to": "return"}, [node.gives.write("result", result)])
        if not isinstance(result, Next):
            raise StepError.fatal(
                f"{node.place}: `{node.name}` returned {reprlib.repr(result)}, of type {type(result).__name__}; "
                "return a `Next`, such as `Next.node(…)` or `Next.end(…)`"
            )
        route, payloads = result.route, result.payloads
        if route["to"] == "end":
            payloads = [self._output.write("output", payloads[0])]
        elif payloads and (target := self._named.get(route.get("node") or route["branch"])):
            what, shape = ("payload", target.gives) if route["to"] == "gate" else ("item", target.takes)
            payloads = [shape.write(what, payload) for payload in payloads]
        return Produced(route, payloads, self.write_state(state if result.state is None else result.state))

    def check(self, question: dict[str, Any]) -> Any:
        about, name, value = question["about"], question.get("name"), question["value"]
        own, _ = self._checks.get((about, name), (None, None))
        if about == "upgrade":
            version, part = question["payload"]
            return rewritten(next(found for found in self._upgrades if found.version == version), part, name, value)
        if about == "first_state":
            return from_json(self.write_state(self._first_state(value, to_json(question["payload"]))))
        if about == "state":
            self.read_state(to_json(value))
            return None
        if about == "input":
            input = self._input.read("input", value)
            return own and own(Check(question["tenant"]), input)
        node = self._named[question["name"]]
        if about == "needs_person":
            return own and own(node.gives.read("payload", question["payload"]))
        taken = node.takes.read("decision" if about == "decision" else "payload", value)
        return own and own(Check(question["tenant"]), node.gives.read("payload", question["payload"]), taken)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    """A future cannot carry `StopIteration`, and its step would never end."""
    try:
        return function(*arguments)
    except StopIteration as error:
        raise RuntimeError("the node raised StopIteration") from error
