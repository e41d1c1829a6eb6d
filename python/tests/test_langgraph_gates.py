"""Inputs, interrupts and their terms, as people and programs meet them."""

import json
import sys
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated

import pytest
from corpus import CASES, EDIT, Customer, line, said
from langchain_core.callbacks import dispatch_custom_event
from langgraph.config import get_store, get_stream_writer
from langgraph.graph import MessagesState
from langgraph.store.memory import InMemoryStore
from langgraph.types import interrupt
from pydantic import AfterValidator, BaseModel, Field
from tidegate import Invalid
from tidegate.langgraph import adopt
from tidegate.langgraph._settings import VARIABLE
from typing_extensions import TypedDict


@pytest.fixture
def start(tidegate_kit):
    """Gives a kit for a graph, and its first run."""

    def start(graph, given=None, **options):
        graph = CASES[graph].graph if isinstance(graph, str) else graph
        kit = tidegate_kit(adopt("g", graph))
        return kit, kit.start("g", given or {}, **{"context": {"log": str(Path("log").absolute())}, **options})

    return start


def refused(action, *arguments, **options):
    with pytest.raises(Invalid) as refusal:
        action(*arguments, **options)
    return refusal.value.field


def test_an_input_is_checked_and_read_by_the_graphs_own_types(start):
    @dataclass
    class Trip:
        day: date

    class State(MessagesState):
        trip: Trip
        count: int
        weekday: int

    kit, run = start(
        line(("a", lambda s: {"weekday": s["trip"].day.weekday()}), state=State), {"trip": {"day": "2030-01-02"}}
    )
    assert run.output["weekday"] == 2
    assert refused(kit.start, "g", {"count": "many"}) == "input.count"
    assert refused(kit.start, "g", {"trip": {"day": "2030-13-02"}}).startswith("input.trip")
    assert refused(kit.start, "g", {"messages": [{"text": "hello"}]}) == "input.messages"
    assert refused(kit.start, "g", {"mesages": "hello"}) == "input.mesages"
    assert refused(kit.start, "g", ["hello"]) == "input"


def test_a_required_field_may_come_from_the_thread(start):
    class State(BaseModel):
        name: str = Field(min_length=2)

    kit, _ = start(line(("a", lambda state: {}), state=State), {"name": "Ada"}, thread="t")
    assert refused(kit.start, "g", {}) == refused(kit.start, "g", {"name": "A"}) == "input.name"
    assert kit.start("g", {}, thread="t").output == {"name": "Ada"}


def test_a_context_cannot_reach_into_langgraph(start):
    graph = line(("a", lambda state, runtime: {"path": [repr(runtime.context)]}), context_schema=Customer)
    kit, run = start(graph, context={"configurable": {"name": "Ada"}})
    assert run.output == {"path": ["Customer(name='Ada', tone='warm')"]}
    for name, value in {"tone": "loud", "__pregel_resuming": True, "checkpoint_id": "1", "thread_id": "t"}.items():
        assert refused(kit.start, "g", {}, context={"name": "Ada", name: value}) == f"context.{name}"


def test_what_looks_like_a_stored_class_stays_data(start):
    class State(MessagesState):
        data: object

    Path("planted.py").write_text("class Thing: ...")
    sys.path.insert(0, str(Path.cwd()))
    shapes = [{"lc": version, "type": "constructor", "id": ["planted", "Thing"], "kwargs": {}} for version in (1, 2)]

    def keep(state):
        get_store().put(("kept",), "it", {"shapes": [state["data"], interrupt("?")]})

    graph = line(("keep", keep), ("read", lambda state: {"data": get_store().get(("kept",), "it").value}), state=State)
    kit, run = start(graph, {"data": shapes})
    assert kit.answer(run.gates[0], shapes).output["data"] == {"shapes": [shapes, shapes]}
    assert refused(kit.start, "g", {"messages": shapes}) == "input.messages"
    sys.path.pop(0)
    assert "planted" not in sys.modules


def test_a_resume_value_that_is_refused_leaves_a_gate_open(start):
    def even(number):
        assert number % 2 == 0, "it must be even"
        return number

    class Split(BaseModel):
        parts: Annotated[int, AfterValidator(even)]

    kit, run = start(line(("ask", lambda state: {"n": interrupt("How many?", response_schema=Split).parts})))
    assert refused(kit.answer, run.gates[0], {"parts": "two"}) == "decision.parts"
    [again] = kit.answer(run.gates[0], {"parts": 3}).gates
    assert again.payload == "How many?" and "it must be even" in again.decision_schema["description"]
    assert kit.answer(again, {"parts": 4}).output["n"] == 4


def test_an_approval_takes_only_what_its_request_allows(start):
    kit, run = start("agent_with_approval", said("Refund 7")[0])
    [gate] = run.gates
    for wrong in (
        "yes",
        {"decisions": [EDIT]},
        {"decisions": [EDIT, EDIT]},
        {"decisions": [{"type": "approve"}, {"type": "edit"}]},
    ):
        assert refused(kit.answer, gate, wrong).startswith("decision")
    assert "lost" in kit.answer(gate, {"decisions": [{"type": "approve"}, EDIT]}).output["messages"][-1]["content"]


def test_a_breakpoint_shows_the_state_and_takes_an_update(start):
    kit, run = start("stepping")
    assert refused(kit.answer, run.gates[0], {"pth": []}).startswith("decision")
    [gate] = kit.answer(run.gates[0], None).gates
    assert (gate.name, gate.payload) == ("join", {"path": ["left", "right"]})
    [gate] = kit.answer(gate, {"path": ["x"], "$as_node": "nobody"}).gates
    assert "nobody" in gate.decision_schema["description"]
    assert kit.answer(gate, {"path": ["by hand"]}).output == {"path": ["left", "right", "by hand", "join"]}


def test_a_breakpoint_in_a_subgraph_updates_the_subgraph(start):
    kit, run = start("subgraph_with_breakpoint")
    [gate] = kit.answer(run.gates[0], "yes").gates
    assert (gate.name, gate.payload) == ("checked", {"path": ["yes"]})
    [gate] = kit.answer(gate, {"path": ["by hand"]}).gates
    assert kit.answer(gate, {}).output == {"path": ["yes", "by hand", "checked", "sent", "after"]}


def test_terms_come_from_the_config(start, monkeypatch):
    gates = {"group": "support", "remind_hours": 10, "abandon_hours": 100}
    at = {"one": {"group": "finance", "decide_hours": 24, "decision": "no"}}
    monkeypatch.setenv(VARIABLE, json.dumps({"g": {"gates": gates, "gates_at": at}}))
    kit, run = start("parallel_interrupts")
    assert [(gate.name, gate.groups) for gate in run.gates] == [("one", ["finance"]), ("two", ["support"])]
    kit.advance(timedelta(hours=25))
    trace = kit.trace(run)
    assert [gate["decision"] for gate in trace["gates"]] == ["no", None]
    assert "gate_reminder" in [event["type"] for event in trace["events"]]
    kit.advance(timedelta(hours=80))
    assert kit.drive(run).error.message == "Nobody decided in time."


def test_custom_events_are_progress(start):
    def tell(state):
        get_stream_writer()("Halfway")
        get_stream_writer()({"done": date(2030, 1, 2)})
        dispatch_custom_event("found", [1])

    kit, run = start(line(("inner", line(("tell", tell)).compile())))
    told = [(event["message"], event.get("data")) for event in kit.trace(run)["events"] if event["type"] == "progress"]
    assert told == [("Halfway", None), ("custom", {"done": "2030-01-02"}), ("found", [1])]


def test_the_store_keeps_what_the_app_began_with_and_forgets_what_has_expired(start):
    class State(TypedDict, total=False):
        keep: bool
        found: dict

    def visit(state):
        if state.get("keep"):
            get_store().put(("notes",), "brief", "a\0b", ttl=60)
        return {"found": {item.key: ascii(item.value) for item in get_store().search(("notes",), filter={"no": None})}}

    own = InMemoryStore()
    own.put(("notes",), "seed", {"z": 1, "a": 2})
    kit, run = start(line(("visit", visit), state=State).compile(store=own), {"keep": True})
    assert run.output["found"] == {"brief": "'a\\x00b'", "seed": "{'z': 1, 'a': 2}"}
    for minutes, keys in ((45, 2), (45, 2), (61, 1)):
        kit.advance(timedelta(minutes=minutes))
        assert len(kit.start("g", {}).output["found"]) == keys


@pytest.mark.parametrize(
    ("project", "told"),
    [
        ("{", "langgraph.json: Invalid JSON"),
        ('{"graphs": {}}', "`graphs` in langgraph.json"),
        ('{"graphs": {"a": "./gone.py:graph"}}', "names ./gone.py; there is no such file"),
        ('{"graphs": {"a": "./flawed.py"}}', "write a file and a name in it"),
        ('{"graphs": {"a": "./flawed.py:graph"}}', "has no `graph`"),
        ('{"graphs": {"a": "./flawed.py:number"}}', "`a` is a int; name a compiled graph"),
        ('{"graphs": {"a": "./flawed.py:build"}}', "`a` needs `model`"),
    ],
)
def test_a_project_that_leads_to_no_graph_does_not_start(tidegate_kit, project, told):
    Path("langgraph.json").write_text(project)
    Path("flawed.py").write_text("number = 3\ndef build(model): ...")
    sys.modules.pop("flawed", None)
    with pytest.raises(Exception, match=told):
        tidegate_kit("langgraph.json")


def test_an_untested_version_does_not_start(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "2.0.0")
    with pytest.raises(Exception, match=r"LangGraph 2\.0\.0 is installed.*pip install"):
        adopt("g", None)


def test_a_project_has_its_variables_its_packages_its_factories_and_its_tenants_apart(shell):
    project = {"dependencies": ["."], "graphs": {"My Agent": {"path": "./src/agent/graph.py:make"}}, "env": ".env"}
    shell.write("project/langgraph.json", "\ufeff" + json.dumps(project))
    shell.write("project/.env", 'GREETING="Hello there"\n')
    shell.write("project/src/agent/words.py", "import os\nGREETING = os.environ['GREETING']")
    shell.write(
        "project/src/agent/graph.py",
        """
        from contextlib import asynccontextmanager
        import anyio
        from langgraph.graph import MessagesState, StateGraph
        from langgraph.types import interrupt
        from agent.words import GREETING

        @asynccontextmanager
        async def make(config):
            def greet(state, store):
                store.put(("seen",), config["configurable"]["user"], {})
                return {"messages": [f"{GREETING}, {[item.key for item in store.search(('seen',))]}"]}

            async with anyio.create_task_group():
                yield StateGraph(MessagesState).add_sequence([greet, ("ask", interrupt)]).set_entry_point("greet")
        """,
    )
    shell.write("tidegate.toml", '[langgraph.my_agent.gates]\ngroup = "editors"')
    _, client = shell.serve("--app", "project/langgraph.json")
    other = type(client)(shell.url, shell.run("keys", "create", "--role=admin", "--name=b", "--tenant=b").stdout)
    for each, user in ((client, "ada"), (other, "bob")):
        [gate] = each.wait(each.submit("my_agent", {"messages": []}, thread="t", context={"user": user})).gates
        assert [message["content"] for message in gate.payload["messages"]] == [f"Hello there, ['{user}']"]
        assert gate.groups == ["editors"]
