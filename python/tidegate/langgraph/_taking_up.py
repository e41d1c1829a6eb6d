"""Beginning an invocation from what is stored: at a run's start, after a gate, or where another one left off."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.errors import InvalidUpdateError
from langgraph.types import Command
from pydantic_core import from_json

from .._errors import Invalid, StepError
from .._hosted import Produced
from .._step import Step
from ._gates import AS_NODE
from ._history import ROOT, Entry, keep_ids_after
from ._inputs import Inputs
from ._invocation import CHECKPOINT, Invocation, changed_app

# The superstep of an empty thread's input.
_FIRST = -1


async def take_up(call: Invocation, step: Step, run: dict[str, Any], inputs: Inputs) -> Produced | None:
    """Starts the invocation, or returns the gates that must open first."""
    given, saver, state = step.given, call.saver, from_json(step.state or b"{}")
    entries = [] if run["is_empty"] else await saver.history.entries(f"c/{ROOT}", at_least=1)
    saved = await saver.read(entries[0], call.config, is_tip=True) if entries else None
    note = entries[0].note if entries else {}
    is_own, began = note.get("run") == call.run, saved.metadata["step"] + 1 if saved else _FIRST
    if saved:
        keep_ids_after(saved.checkpoint["id"])

    if CHECKPOINT not in state and not is_own:
        if "imported" in note and run["is_first_of_thread"]:
            return await call.park(note["imported"]["stop"])
        saver.progress.loaded = [saved]
        # A fork's patch to the first step has made a state of the input.
        call.start(inputs.read(given.get("run_input", state)), began)
        return None
    if saved is None or not (is_own or entries[0].id == state.get(CHECKPOINT)):
        raise StepError.fatal("the state names another checkpoint than the thread's last; fork the run from this step")
    if run["patch"] and not is_own:
        _patch(call, entries[0], saved, inputs.read_fields("patch", {name: state.get(name) for name in run["patch"]}))
    if given["kind"] == "gates" and entries[0].id == state[CHECKPOINT]:
        return await _resume(call, note, given["input"], began, inputs)
    saver.progress.loaded, call.must_go_on = [saved], given["node"]
    call.start(None, note.get("began", began), is_handed_over=True)
    return None


async def _resume(
    call: Invocation, note: dict[str, Any], decisions: list[Any], began: int, inputs: Inputs
) -> Produced | None:
    progress, answers, update = call.saver.progress, {}, None
    call.calls.earlier, call.must_go_on = note["answers"], note["gates"][0]["path"][0]
    for gate, decision in zip(note["gates"], decisions, strict=True):
        if gate["interrupt"]:
            _require_nodes(call.graph, gate["path"])
            answers[gate["interrupt"]] = decision
        elif decision:
            is_root = not gate["checkpoint"]["namespace"]
            progress.note, progress.is_withheld = {"run": call.run, "began": began + 1}, True
            try:
                left = await _update(call, gate["checkpoint"], decision, inputs if is_root else None)
            except (Invalid, InvalidUpdateError, ValueError, TypeError) as refusal:
                await call.saver.take()
                return await call.park(note["stop"], refusal=str(refusal).replace("as_node", AS_NODE))
            progress.is_withheld = False
            if left:
                update = left
            elif is_root:
                began, call.must_go_on = began + 1, None
    call.start(Command(resume=answers or None, update=update) if answers or update else None, began)
    return None


async def _update(
    call: Invocation, checkpoint: dict[str, str], decision: dict[str, Any], inputs: Inputs | None
) -> dict[str, Any] | None:
    """As `update_state`. After several nodes none can stand as the writer, and it returns what is left to apply."""
    values = {name: value for name, value in decision.items() if name != AS_NODE}
    values = inputs.read_fields("decision", values) if inputs else values
    config = RunnableConfig(configurable={**call.config["configurable"], "checkpoint_ns": checkpoint["namespace"]})
    last = await call.saver.aget_tuple(config)
    if last is None or last.checkpoint["id"] != checkpoint["id"]:
        return None  # An earlier attempt has applied it.
    try:
        await call.graph.aupdate_state(config, values, decision.get(AS_NODE))
    except InvalidUpdateError as error:
        if inputs and "Ambiguous" in str(error):
            return values
        raise
    return None


def _patch(call: Invocation, entry: Entry, saved: CheckpointTuple, values: dict[str, Any]) -> None:
    """A fork's patch replaces values, past their reducers. The checkpoint keeps its id, and so its tasks."""
    checkpoint, saver = saved.checkpoint, call.saver
    for name, value in values.items():
        if name not in call.graph.stream_channels_list:
            fields = ", ".join(call.graph.stream_channels_list)
            raise StepError.fatal(f"the fork's patch has `{name}`; fork again with some of {fields}")
        checkpoint["channel_values"][name] = value
        checkpoint["channel_versions"].setdefault(name, 1)
    config = saved.parent_config or RunnableConfig(configurable={"thread_id": call.thread})
    row = saver.checkpoint_row(config, checkpoint, saved.metadata, checkpoint["channel_versions"])
    saver.progress.checkpoint_keys[entry.id] = saver.history.add(ROOT, entry.id, row | {"note": {"run": call.run}})


def _require_nodes(graph: Any, path: list[str]) -> None:
    """LangGraph would drop an answer to a node that is gone, and end as if all were well."""
    for depth, name in enumerate(path, 1):
        if name not in getattr(graph, "nodes", ()):
            raise changed_app("/".join(path[:depth]))
        graph = next(iter(graph.nodes[name].subgraphs), None)
