"""Where a graph has stopped, as gates."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from langgraph.constants import START
from langgraph.types import Interrupt, PregelTask, StateSnapshot

from ._source import Graph
from ._view import view

AS_NODE = "$as_node"
_LONGEST_NAME = 255


class Gate(NamedTuple):
    path: list[str]
    """The names of the nodes that lead to it, through subgraphs."""
    payload: Any
    schema: dict[str, Any] | None
    interrupt: str | None = None
    checkpoint: dict[str, str] | None = None
    """At a breakpoint, the checkpoint that an update applies to."""

    def note(self) -> dict[str, Any]:
        return {"path": self.path, "interrupt": self.interrupt, "checkpoint": self.checkpoint}


def step_name(nodes: Sequence[str]) -> str:
    name = nodes[0] if len(nodes) == 1 else "+".join(sorted(set(nodes)))
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")


def breakpoint_between(graph: Graph, ran: Sequence[str], coming: Sequence[str]) -> str | None:
    """The node after which or before which the graph stops."""
    for nodes, stops in ((ran, graph.interrupt_after_nodes), (coming, graph.interrupt_before_nodes)):
        for node in nodes if stops else ():
            if node != START and (stops == "*" or node in stops):
                return node
    return None


def at_breakpoint(snapshot: StateSnapshot, path: list[str], fields: Collection[str] | None = None) -> Gate:
    """It shows the state and takes an update. `fields` are those that may be updated, where they are known."""
    schema: dict[str, Any] = {
        "type": ["object", "null"],
        "description": f"Next is `{step_name(snapshot.next)}`. Give an update of the state, or none to go on as it is.",
        "x-tidegate": {"ask": "update"},
    }
    if fields is not None:
        schema["propertyNames"] = {"enum": [*fields, AS_NODE]}
    place = snapshot.config["configurable"]
    checkpoint = {"namespace": place["checkpoint_ns"], "id": place["checkpoint_id"]}
    return Gate(path, view(snapshot.values), schema, checkpoint=checkpoint)


def in_tasks(snapshot: StateSnapshot, asking: Collection[str] | None) -> Iterator[Gate]:
    """The gates of a superstep that has begun.

    A task keeps its last interrupt after that was answered, so only the tasks that are `asking` count, if given.
    Any other that is unfinished stands at a breakpoint in a subgraph.
    """
    for task in snapshot.tasks:
        is_asking = task.interrupts and (task.result is None if asking is None else task.id in asking)
        if is_asking:
            for interrupt in task.interrupts:
                payload = view(interrupt.value)
                schema = getattr(interrupt, "response_schema", None) or _schema_for(payload)
                yield Gate(_path_to(task, interrupt), payload, schema, interrupt.id)
        if is_asking or task not in _unfinished(snapshot):
            continue
        path, inner = [task.name], snapshot
        while isinstance(task.state, StateSnapshot) and (tasks := _unfinished(task.state)):
            inner, task = task.state, tasks[0]
            path.append(task.name)
        # A subgraph that LangGraph cannot find from outside cannot be updated either.
        yield at_breakpoint(inner, path, () if inner is snapshot else None)


def _unfinished(snapshot: StateSnapshot) -> list[PregelTask]:
    return [task for task in snapshot.tasks if task.result is None and task.name in snapshot.next]


def _path_to(task: PregelTask, interrupt: Interrupt) -> list[str]:
    for inner in task.state.tasks if isinstance(task.state, StateSnapshot) else ():
        if any(other.id == interrupt.id for other in inner.interrupts):
            return [task.name, *_path_to(inner, interrupt)]
    return [task.name]


def _schema_for(payload: Any) -> dict[str, Any] | None:
    """For the two common requests to approve tool calls. Their readers raise on any other answer."""
    match payload:
        case {"action_requests": [_, *_] as requests, "review_configs": [*configs]}:
            allowed = {_get(config, "action_name"): _get(config, "allowed_decisions") for config in configs}
            choices = [allowed.get(_get(request, "name")) for request in requests]
            if all(isinstance(choice, list) for choice in choices):
                decisions = _one_each([_decision(choice) for choice in choices])
                return {"type": "object", "required": ["decisions"], "properties": {"decisions": decisions}}
        case [_, *_] if all(_get(item, "action_request") and _get(item, "config") for item in payload):
            return _one_each([_response(item["config"]) for item in payload])
    return None


def _get(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _one_each(schemas: list[dict[str, Any]]) -> dict[str, Any]:
    return {"type": "array", "prefixItems": schemas, "minItems": len(schemas), "maxItems": len(schemas)}


def _by_type(types: Any, needs: dict[str, tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    rules = [
        {
            "if": {"required": ["type"], "properties": {"type": {"const": kind}}},
            "then": {"required": [name], "properties": {name: schema}},
        }
        for kind, (name, schema) in needs.items()
    ]
    return {"type": "object", "required": ["type"], "properties": {"type": {"enum": types}}, "allOf": rules}


def _decision(allowed: Any) -> dict[str, Any]:
    parts = {"name": {"type": "string"}, "args": {"type": "object"}}
    action = {"type": "object", "required": [*parts], "properties": parts}
    return _by_type(allowed, {"edit": ("edited_action", action), "respond": ("message", {"type": "string"})})


def _response(config: Any) -> dict[str, Any]:
    types = {"allow_accept": "accept", "allow_edit": "edit", "allow_respond": "response", "allow_ignore": "ignore"}
    allowed = [kind for flag, kind in types.items() if _get(config, flag)] or [*types.values()]
    return _by_type(allowed, {"edit": ("args", {"type": "object"}), "response": ("args", {})})
