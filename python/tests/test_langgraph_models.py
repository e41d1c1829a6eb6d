"""Calls through LangChain's own clients, to a mock provider."""

import asyncio

import psycopg
import pytest
from corpus import Path as State
from corpus import line
from langchain_anthropic import ChatAnthropic
from langchain_core.output_parsers import JsonOutputParser
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt
from mock_provider import INPUT, OUTPUT
from pydantic import BaseModel
from tidegate.langgraph import adopt


def openai(**options):
    return ChatOpenAI(model="gpt-6.1-terra", max_retries=0, **{"use_responses_api": False, **options})


def tokens(kit, run):
    query = "SELECT data ->> 'text' FROM tidegate.events WHERE (run_id, kind) = (%s, 'token') ORDER BY id"
    with psycopg.connect(kit.database_url) as database:
        return "".join(text for (text,) in database.execute(query, [run.id]))


async def collect(chunks):
    return "".join([chunk.text async for chunk in chunks])


WAYS = {
    "invoke": lambda: openai().invoke("Hi").text,
    "ainvoke": lambda: asyncio.run(openai().ainvoke("Hi")).text,
    "stream": lambda: "".join(chunk.text for chunk in openai(stream_usage=True).stream("Hi")),
    "astream": lambda: asyncio.run(collect(openai(stream_usage=True).astream("Hi"))),
    "no stream": lambda: "".join(chunk.text for chunk in openai(disable_streaming=True).stream("Hi")),
    "responses": lambda: openai(use_responses_api=True).invoke("Hi").text,
    "anthropic": lambda: ChatAnthropic(model="claude-sonnet-5-5").invoke("Hi").text,
}


def test_a_call_is_entered_and_streamed_and_not_paid_for_again_after_an_interrupt(tidegate_kit, provider):
    async def ask(state):
        way = WAYS[state["path"][0]]
        first = way() if state["path"][0] == "invoke" else await asyncio.to_thread(way)
        interrupt(first)
        second = await asyncio.to_thread(way)
        interrupt(second)
        return {"path": [first, second]}

    kit = tidegate_kit(adopt("g", line(("inner", line(("ask", ask)).compile()))))
    for way in WAYS:
        provider.requests.clear()
        run = kit.start("g", {"path": [way]})
        assert tokens(kit, run) == "Answer 1", way
        run = kit.answer(kit.answer(run.gates[0], 1).gates[0], 2)
        assert run.output["path"][-2:] == ["Answer 1", "Answer 2"] and len(provider.requests) == 2, way
        assert (run.usage.input_tokens, run.usage.output_tokens) == (2 * INPUT, 2 * OUTPUT), way
        assert run.usage.cost_usd > 0 and {call["state"] for call in kit.trace(run)["calls"]} == {"reported"}, way


def test_a_retry_gets_the_recorded_answer_unless_that_could_not_be_read(tidegate_kit, provider):
    class Verdict(BaseModel):
        pay: bool

    def judge(state):
        verdict = openai().with_structured_output(Verdict).invoke("Pay?")
        return {"path": [repr(verdict), bugs.pop()()]}

    bugs = [lambda: "mended", lambda: 1 / 0]
    provider.script = ['{"pay": true}', 503, "Sure!", "[1]"]
    count = line(("judge", judge), ("count", lambda state: {"n": (openai() | JsonOutputParser()).invoke("Count")[0]}))
    kit = tidegate_kit(adopt("g", count))
    run = kit.retry(kit.start("g", {}))
    kit.advance(10)
    assert kit.drive(run).error.message.startswith("OutputParserException")
    assert kit.retry(run).output == {"path": ["Verdict(pay=True)", "mended"], "n": 1}
    assert len(provider.requests) == 4


def test_a_run_parks_at_its_budget_even_if_its_node_swallows_errors(tidegate_kit, provider):
    async def sample(_):
        [answer] = await asyncio.gather(openai(max_tokens=OUTPUT).ainvoke("Guess"), return_exceptions=True)
        return {"path": [getattr(answer, "text", "nothing")]}

    graph = StateGraph(State).add_node(sample).add_conditional_edges(START, lambda _: [Send("sample", 0)] * 2)
    graph.add_node("again", sample).add_edge("sample", "again")
    kit = tidegate_kit(adopt("g", graph))
    run = kit.start("g", {}, budget={"tokens": 2 * (INPUT + OUTPUT) + 100})
    kit.advance(10)
    [gate] = kit.drive(run).gates
    assert gate.name == "over_budget" and len(provider.requests) == 2
    run = kit.answer(gate, {"action": "raise", "tokens": 100_000})
    assert sorted(run.output["path"]) == ["Answer 1", "Answer 2", "Answer 3"]
    assert sorted(tokens(kit, run).replace("\n\n", "").split("Answer ")) == ["", "1", "2", "3"]


@pytest.mark.parametrize("is_async", [False, True])
def test_embeddings_are_entered_and_held_to_the_budget(tidegate_kit, provider, is_async):
    embedder = OpenAIEmbeddings(model="text-embedding-3-small", check_embedding_ctx_length=False)

    def embed(state):
        return {"path": embedder.embed_query("tides")}

    async def aembed(state):
        return {"path": await embedder.aembed_query("tides")}

    kit = tidegate_kit(adopt("g", line(("first", lambda _: {}), ("embed", aembed if is_async else embed))))
    [gate] = kit.start("g", {}, budget={"tokens": 1}).gates
    assert gate.name == "over_budget" and not provider.requests
    run = kit.answer(gate, {"action": "raise", "tokens": 100_000})
    assert run.output["path"][-2:] == [0.5, 0.25] and run.usage.input_tokens == INPUT


@pytest.mark.parametrize("tags", [[], ["nostream"]])
def test_a_provider_that_refuses_a_stream_is_asked_as_the_app_would_ask(tidegate_kit, provider, tags):
    provider.script = [] if tags else [422]
    kit = tidegate_kit(adopt("g", line(("ask", lambda state: {"path": [openai(tags=tags).invoke("Hi").text]}))))
    run = kit.start("g", {})
    assert [request["stream"] for request in provider.requests] == ([False] if tags else [True, False])
    assert tokens(kit, run) == ("" if tags else run.output["path"][0]) and run.usage.input_tokens == INPUT
