"""Each graph of the corpus does on Tidegate what it does on `InMemorySaver`, also across a kill of the worker."""

import asyncio
import copy
import dataclasses
import json
from collections import Counter
from pathlib import Path

import pytest
from corpus import CASES, GRAPHS, embed
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic_core import to_jsonable_python
from shell import until
from tracing import finished


def comparable(value):
    """As JSON, without the ids of messages, which are random."""
    if isinstance(value, dict):
        return {key: comparable(inner) for key, inner in value.items() if key != "id" or "content" not in value}
    return [comparable(inner) for inner in value] if isinstance(value, list) else value


def as_json(value):
    return comparable(to_jsonable_python(value, bytes_mode="base64"))


def context_of(case, run):
    return {**case.context, "log": str(Path(run).absolute()), "user": run}


async def on_langgraph(name):
    """What the thread came to: each round of interrupts, each breakpoint, and each output or error."""
    case, story = CASES[name], []
    graph, updates = copy.copy(case.graph), iter(case.updates)
    graph.checkpointer, graph.store = InMemorySaver(), InMemoryStore(index={"embed": embed, "fields": ["text"]})
    config = {"configurable": {"thread_id": name}, **context_of(case, f"{name}-reference")}
    context = case.context if graph.context_schema else None
    for given in copy.deepcopy(case.turns):
        while True:
            try:
                output = await graph.ainvoke(given, config, context=context, version="v2")
            except Exception as error:
                return [*story, ("error", type(error).__name__)]
            if output.interrupts:
                story.append(("asks", sorted((as_json(each.value) for each in output.interrupts), key=str)))
                given = Command(resume={each.id: case.answer(each.value) for each in output.interrupts})
            elif (await graph.aget_state(config)).next:
                story.append(("stops", None))
                if update := next(updates, {}):
                    await graph.aupdate_state(config, update)
                given = None
            else:
                value = output.value
                if dataclasses.is_dataclass(value) or hasattr(value, "model_fields_set"):
                    value = (await graph.aget_state(config)).values
                story.append(("output", as_json(value)))
                break
    return story


class Thread:
    """The same, through the API."""

    def __init__(self, name, trap=None):
        self.name, self.case, self.story, self.run = name, CASES[name], [], None
        self.key = f"{name}-{trap[0]}-{trap[1]}" if trap else name
        self.context = context_of(self.case, self.key) | {"trap": trap}
        self.turns, self.updates = list(self.case.turns), iter(self.case.updates)

    @property
    def is_trapped(self):
        return Path(f"{self.key}.trapped").exists()

    def go_on(self, client):
        """Does what is due, and returns whether the thread is over."""
        run = self.run = self.run and client.run(self.run)
        if run and run.status == "waiting":
            is_breakpoint = "x-tidegate" in (run.gates[0].decision_schema or {})
            asked = sorted((comparable(gate.payload) for gate in run.gates), key=str)
            self.story.append(("stops", None) if is_breakpoint else ("asks", asked))
            for gate in reversed(run.gates):
                client.decide(gate, next(self.updates, {}) if is_breakpoint else self.case.answer(gate.payload))
        elif run and run.status == "failed":
            self.story.append(("error", run.error.message.partition(":")[0]))
            self.run, self.turns = None, []
        elif run and run.status == "succeeded":
            self.story.append(("output", comparable(run.output)))
            self.run = None
        if self.run is None and self.turns:
            self.run = client.submit(self.name, self.turns.pop(0), thread=self.key, context=self.context)
        return self.run is None


def drive(threads, client, is_held=lambda thread: False):
    moving = list(threads)
    while moving:
        before = sum(len(thread.story) for thread in threads), len(moving)

        def something_happens(before=before):
            moving[:] = [thread for thread in moving if not is_held(thread) and not thread.go_on(client)]
            return (sum(len(thread.story) for thread in threads), len(moving)) != before

        until(something_happens)


@pytest.fixture
def app(shell):
    graphs = {name: f"{GRAPHS}/corpus.py:{name}" for name in CASES}
    index = {"embed": f"{GRAPHS}/corpus.py:embed", "dims": 6, "fields": ["text"]}
    shell.write("langgraph.json", json.dumps({"graphs": graphs, "store": {"index": index}}))
    return ["--app", "langgraph.json", "--workers", "400"]


def test_each_graph_does_as_in_langgraph_also_when_the_worker_is_killed_at_each_node(shell, app, monkeypatch):
    """One run of a graph is held at each of its nodes, subgraphs' and tasks' too, so a single kill strikes them all."""
    expected = {name: asyncio.run(on_langgraph(name)) for name in CASES}
    nodes = {name: finished(f"{name}-reference") for name in CASES}
    assert len(CASES) >= 25 and all(nodes.values())
    assert [name for name, story in expected.items() if story[-1][0] == "error"] == ["failing", "endless"]

    def differences(threads):
        told = {thread.key: (thread.story, finished(thread.key)) for thread in threads}
        wanted = {thread.key: (expected[thread.name], nodes[thread.name]) for thread in threads}
        wrong = [key for key in told if told[key] != wanted[key]]
        return {key: told[key] for key in wrong}, {key: wanted[key] for key in wrong}

    monkeypatch.setenv("TIDEGATE__WORKER__LEASE_SECONDS", "4")
    server, client = shell.serve(*app)
    undisturbed = [Thread(name) for name in CASES]
    drive(undisturbed, client)
    told, wanted = differences(undisturbed)
    assert told == wanted

    struck = [
        Thread(name, [node, turn])
        for name, case in CASES.items()
        for node, times in Counter(nodes[name]).items()
        for turn in range(times if case.is_killed else 0)
    ]
    drive(struck, client, lambda thread: thread.is_trapped)
    assert all(thread.is_trapped for thread in struck)
    # By the time that a whole run has passed, the nodes beside those that are held have been recorded.
    assert client.wait(client.submit("chain", {}, context=context_of(CASES["chain"], "last"))).status == "succeeded"
    server.kill()

    _, client = shell.serve(*app)
    drive(struck, client)
    told, wanted = differences(struck)
    assert told == wanted
