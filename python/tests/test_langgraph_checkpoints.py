"""What is stored of a graph, and what can be done with it: hand-over, retry, fork, a changed app, an import."""

import json
import time
from pathlib import Path

import psycopg
import pytest
from corpus import CASES, GRAPHS, asking, line, reply, said
from corpus import Path as State
from langgraph.checkpoint.base import id as checkpoint_ids
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import MessagesState
from tidegate.langgraph import adopt


def context(name="log"):
    return {"log": str(Path(name).absolute())}


def path_of(*names):
    return [(name, lambda state, name=name: {"path": [name]}) for name in names]


@pytest.mark.parametrize("is_handed_over", [False, True])
def test_the_checkpointer_conforms(tidegate_kit, is_handed_over):
    run = tidegate_kit(f"{GRAPHS}/conformance.py:conformance").start("conformance", is_handed_over)
    assert run.error is None
    assert run.output["failures"] == [] and run.output["has_passed"] and run.output["passed"] > 50


def test_each_superstep_is_a_step_named_for_its_nodes(tidegate_kit):
    kit = tidegate_kit(adopt("diamond", CASES["diamond"].graph))
    run = kit.start("diamond", {}, context=context())
    assert [step["node"] for step in kit.trace(run)["steps"]] == ["__start__", "left+middle+right", "join"]
    assert kit.state(run)["path"] == run.output["path"] == ["left", "middle", "right", "join"]


def test_a_conversation_is_stored_by_what_was_added(tidegate_kit):
    talk = line(("reply", reply), state=MessagesState)
    talk.add_conditional_edges("reply", lambda state: "reply" if len(state["messages"]) % 30 else "__end__")
    kit = tidegate_kit(adopt("talk", talk))
    for turn in said("one", "two"):
        run = kit.start("talk", turn, thread="long")
    assert len(run.output["messages"]) == 60
    with psycopg.connect(kit.database_url) as database:
        [(stored,)] = database.execute("SELECT sum(length(content)) FROM tidegate.blobs WHERE key LIKE 'v/%'")
    assert stored < 2 * len(json.dumps(run.output))


def test_a_worker_whose_clock_is_behind_still_adds_to_the_end_of_a_thread(tidegate_kit, monkeypatch):
    kit = tidegate_kit(adopt("g", line(*path_of("a"))))
    with monkeypatch.context() as ahead:
        now = time.time_ns
        ahead.setattr(time, "time_ns", lambda: now() + 3600 * 10**9)
        kit.start("g", {}, thread="t")
    monkeypatch.setattr(checkpoint_ids, "_last_v6_timestamp", None)
    kit.start("g", {}, thread="t")
    assert kit.start("g", {}, thread="t").output == {"path": ["a", "a", "a"]}


def test_an_exception_fails_the_run_and_a_retry_runs_only_what_had_not_finished(tidegate_kit):
    ran, faults = [], [KeyError("a bug"), ConnectionResetError()]

    def shaky(state):
        return {"path": ["shaky"]}

    def route(state):
        if faults:
            raise faults.pop()
        return "last"

    graph = line(("first", lambda state: ran.append("first")), ("last", lambda state: {"path": ["last"]}))
    graph.add_node(shaky).add_edge("__start__", "shaky").add_conditional_edges("shaky", route)
    kit = tidegate_kit(adopt("g", graph.compile().with_config(max_concurrency=1)))
    run = kit.start("g", {})
    assert run.status != "failed", "a lost connection may pass, so the step is tried again"
    kit.advance(10)
    run = kit.drive(run)
    assert run.status == "failed" and run.error.message.startswith("KeyError: 'a bug'")
    assert "in route" in run.error.message
    assert kit.retry(run).output == {"path": ["shaky", "last"]}
    assert ran == ["first"]


APP = """
    import operator
    from typing import Annotated, TypedDict
    from langgraph.graph import StateGraph
    from langgraph.types import interrupt

    class State(TypedDict, total=False):
        path: Annotated[list, operator.add]
        topic: str

    def draft(state):
        return {"path": [f"draft on {state['topic']}"]}

    def review(state):
        return {"path": [interrupt(state["path"][-1])]}

    def send(state):
        return {"path": ["sent"]}

    graph = StateGraph(State).add_sequence([draft, review]).set_entry_point("draft")
"""


def test_a_fork_goes_on_from_a_checkpoint_and_leaves_the_thread_alone(shell):
    shell.write("app.py", APP)
    _, client = shell.serve("--app", "app.py:graph")

    def finish(run, answer):
        return client.wait(client.decide(client.wait(run).gates[0], answer)).output["path"]

    def fork(run, step, patch=None):
        return client.http.post(f"/v1/runs/{run.id}/fork", json={"step": step, "patch": patch}).json()["id"]

    past = finish(client.submit("graph", {"topic": "moons"}, thread="t"), "yes")
    run = client.submit("graph", {"topic": "tides"}, thread="t")
    whole = finish(run, "fine")
    assert finish(fork(run, 4), "other") == [*past, "draft on tides", "other"]
    assert finish(fork(run, 2, {"topic": "waves", "path": ["new"]}), "ok") == ["new", "draft on waves", "ok"]
    assert finish(fork(run, 1, {"topic": "foam"}), "ok") == [*past, "draft on foam", "ok"]
    assert finish(client.submit("graph", {}, thread="t"), "last") == [*whole, "draft on tides", "last"]


def test_parked_runs_go_on_in_a_changed_app_or_are_stuck_until_their_node_is_back(shell):
    def deploy(nodes):
        shell.write("app.py", APP.replace("[draft, review]", nodes))
        return shell.serve("--app", "app.py:graph")

    server, client = deploy("[draft, review]")
    lost, kept = (client.wait(client.submit("graph", {"topic": "tides"})) for _ in range(2))
    server.kill()

    server, client = deploy('[draft, ("check", review), send]')
    assert client.wait(client.decide(lost.gates[0], "yes")).status == "failed"
    [stuck] = [each for each in client.http.get("/v1/stuck").json()["items"] if each["reason"] == "failed"]
    assert stuck["run_id"] == lost.id and "`review`, which the graph no longer has" in stuck["detail"]
    server.kill()

    _, client = deploy("[draft, review, send]")
    client.http.post(f"/v1/runs/{lost.id}/retry")
    assert client.wait(lost).output["path"] == ["draft on tides", "yes", "sent"]
    assert client.wait(client.decide(kept.gates[0], "too")).output["path"] == ["draft on tides", "too", "sent"]


def test_the_threads_of_a_postgres_saver_go_on_here(shell, tidegate_database):
    names = ["conversation", "delta_channel", "subgraph_in_a_function", "breakpoints", "functional"]
    shell.write("langgraph.json", json.dumps({"graphs": {name: f"{GRAPHS}/corpus.py:{name}" for name in names}}))
    source = tidegate_database()
    with PostgresSaver.from_conn_string(source) as saver:
        saver.setup()
        for name in names:
            config = {"configurable": {"thread_id": name, **context(name)}, "metadata": {"graph_id": name}}
            CASES[name].graph.copy({"checkpointer": saver}).invoke(CASES[name].turns[0], config)
        stray = line(("unknown", asking("unknown")), state=State).compile(saver)
        stray.invoke({}, {"configurable": {"thread_id": "stray", **context()}})

    shell.write("random.py", "raise SystemExit('a file of the user stood in for a module of Python')")
    command = ["import-threads", "--app", "langgraph.json", "--from", source, "--json"]
    report = json.loads(shell.run(*command, code=1).stdout)
    assert (report["imported"], report["waiting"], list(report["refused"])) == (5, 3, ["stray"])
    assert json.loads(shell.run(*command, code=1).stdout)["present"] == 5

    _, client = shell.serve("--app", "langgraph.json")

    def turn(name):
        return client.wait(client.submit(name, CASES[name].turns[1], thread=name, context=context(name))).output

    assert [each["content"][:15] for each in turn("conversation")["messages"]][::2] == ["one", "two"]
    assert turn("delta_channel") == {"path": ["one", "a", "b", "c", "two", "a", "b", "c"]}
    runs = [client.wait(run["id"]) for run in client.http.get("/v1/runs").json()["items"]]
    parked = {run.workflow: run for run in runs if run.gates}
    assert [parked[name].gates[0].payload for name in names[2:]] == ["ask 0?", {"path": []}, 6]
    outputs = {}
    for name, answers in zip(names[2:], (["x", "y"], [{}, {}], [1, 2]), strict=True):
        run = parked[name]
        for answer in answers:
            run = client.wait(client.decide(run.gates[0], answer))
        outputs[name] = run.output
    assert list(outputs.values()) == [{"path": ["first", "x", "y", "last", "after"]}, {"path": [*"abcd"]}, [2, None]]
    assert Path("subgraph_in_a_function").read_text().count("first") == 1
