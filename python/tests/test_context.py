"""What a node can do beside returning."""

import asyncio
from dataclasses import dataclass
from datetime import date

import psycopg
from pydantic import BaseModel
from single import single
from tidegate import END, Document, Message, Next, RetryPolicy, SharedLimit, StepError, Tool, Usage, Workflow


def test_once_does_its_work_once_and_keeps_its_type(tidegate_kit):
    flow, done = Workflow("flow"), []

    async def today() -> date:
        done.append("today")
        await asyncio.sleep(0)
        return date(2027, 1, len(done))

    @flow.node(to=["second"])
    async def first(ctx, state):
        days = await asyncio.gather(ctx.once("day", today), asyncio.create_task(ctx.once("day", today)))
        assert days == [date(2027, 1, 1)] * 2
        assert await ctx.once("nothing", lambda: done.append("nothing")) is None
        await ctx.once_per_run("pair", lambda: (1, 2))
        if ctx.attempt == 1:
            raise ConnectionError
        return Next.node("second")

    @flow.node(to=[END])
    def second(ctx, state):
        return Next.end(repr(ctx.once_per_run("pair", lambda: (3, 4), tuple[int, int]).result()))

    kit = tidegate_kit(flow)
    run = kit.start(flow)
    kit.advance(2)
    assert (kit.drive(run).output, done) == ("(1, 2)", ["today", "nothing"])


def test_events_artifacts_and_own_writes_go_with_the_step(tidegate_kit):
    def node(ctx, state):
        ctx.progress("half", {"done": 1})
        ctx.token("a\0b")
        ctx.artifact("blob.bin", "application/octet-stream", bytes(range(256)) * 8192)
        ctx.write("INSERT INTO mine VALUES ($1, $2, $3, $4::date)", ctx.attempt, "'; --", {"a": [1]}, date(2027, 1, 1))
        ctx.write("INSERT INTO mine VALUES ($1, $2, $3, $4::date)", None, None, None, None)
        if ctx.attempt == 1:
            ctx.write("INSERT INTO missing VALUES (1)")
        return Next.end()

    kit = tidegate_kit(single(node))
    with psycopg.connect(kit.database_url, autocommit=True) as database:
        database.execute("CREATE TABLE mine (number int, text text, data jsonb, day date)")
        run = kit.start("single")
        kit.advance(2)
        rows = database.execute("SELECT * FROM mine").fetchall()
    assert rows == [(2, "'; --", {"a": [1]}, date(2027, 1, 1)), (None,) * 4]
    assert kit.artifact(run, "blob.bin") == bytes(range(256)) * 8192
    assert {"message": "half", "data": {"done": 1}}.items() <= kit.trace(run)["events"][2].items()


def test_a_wait_for_a_limit_passes_handlers_and_costs_no_attempt(tidegate_kit):
    limit = SharedLimit("crm").at_once(1).rate(1, 60).for_key("acme")

    async def node(ctx, state):
        try:
            permit = await ctx.acquire(limit)
        except Exception:
            return Next.end("swallowed")
        await permit.release()
        return Next.end(ctx.failures)

    kit = tidegate_kit(single(node))
    first, second = kit.start("single"), kit.start("single")
    assert (first.output, second.status) == (0, "running")
    kit.advance(61)
    assert kit.drive(second).output == 0


def test_paid_calls_and_the_cache(tidegate_kit):
    async def node(ctx, state):
        if (known := await ctx.cached("key", 3600)) is not None:
            return Next.end(f"again {known}")
        await (await ctx.reserve(Usage("search", cost_usd=0.5))).withdraw()
        await (await ctx.reserve(Usage("search", cost_usd=0.5))).settle(Usage("search", cost_usd=0.25))
        await ctx.record_usage(Usage("ocr", input_tokens=3, cost_usd=0.125))
        return Next.end("found")

    kit = tidegate_kit(single(node))
    poor = kit.start("single", budget={"usd": 0.1})
    assert poor.gates[0].name == "over_budget"
    run = kit.answer(poor.gates[0], {"action": "raise", "usd": 1})
    assert (run.output, run.usage.cost_usd, run.usage.input_tokens) == ("found", 0.375, 3)
    assert kit.start("single").output == "again found"


class Part(BaseModel):
    count: int


@dataclass
class Parcel:
    parts: list[Part]


def test_a_typed_answer_is_corrected_recorded_and_streamed(provider, tidegate_kit):
    provider.script = [
        "I cannot count.",
        '{"parts": [{"count": "few"}]}',
        'Sure!\n```json\n{"parts": [{"count": 2}]}\n```',
        '{"answer": [1, 1]}',
        '{"answer": [1, 2]}',
        "Plain",
    ]

    async def node(ctx, state):
        parcel = await ctx.chat("Count", Parcel, system="Be exact")
        numbers = await ctx.chat("List", list[int], lambda found: "repeats" if len(set(found)) < len(found) else None)
        # Blocking on the loop's own thread, as a careless node does.
        text = ctx.chat([Message.user("Say")], streamed=True, max_tokens=50).result()
        if ctx.attempt == 1:
            raise ConnectionError
        return Next.end([parcel.parts[0].count, numbers, text])

    kit = tidegate_kit(single(node))
    run = kit.start("single")
    kit.advance(2)
    assert (kit.drive(run).output, len(provider.requests)) == ([2, [1, 2], "Plain"], 6)
    assert provider.requests[0]["response_format"]["json_schema"]["strict"] is True
    assert "answer.parts[0].count" in provider.requests[2]["messages"][-1]["content"]


def test_an_operators_retry_asks_afresh_after_useless_answers(provider, tidegate_kit):
    provider.script = ["no", "no", "no", '{"count": 1}']
    kit = tidegate_kit(single(lambda ctx, state: Next.end(ctx.chat("Count", Part).result())))
    run = kit.start("single")
    assert "gave 3 answers that cannot be used" in run.error.message
    assert kit.retry(run).output == {"count": 1}


class Weather(BaseModel):
    """Gives the weather in a city."""

    city: str


class Agent(BaseModel):
    messages: list[Message]


def test_a_conversation_with_tools_lives_in_the_state(provider, tidegate_kit):
    provider.script = [{"name": "weather", "arguments": '{"city": "Łódź"}'}, "Take a coat."]
    agent = Workflow("agent", state=Agent)

    @agent.node(to=["turn", END])
    async def turn(ctx, state):
        said = await ctx.turn(state.messages, [Tool.of(Weather, "weather")])
        state.messages += [said, *(call.result({"rain": call.read(Weather).city}) for call in said.tool_calls)]
        return Next.node("turn") if said.tool_calls else Next.end(said.content)

    assert tidegate_kit(agent).start(agent, Agent(messages=[Message.user("Coat?")])).output == "Take a coat."
    assert provider.requests[0]["tools"][0]["function"]["description"] == "Gives the weather in a city."
    assert provider.requests[1]["messages"][-1] == {
        "role": "tool",
        "content": '{"rain":"Łódź"}',
        "tool_call_id": "call_1",
    }


def test_the_kits_script_stands_in_for_the_model(tidegate_kit):
    async def node(ctx, state):
        return Next.end([await ctx.chat("a"), await ctx.chat("b", Part), await ctx.chat("c", list[int])])

    kit = tidegate_kit(single(node))
    kit.model_says("text", Part(count=1), [2])
    assert kit.start("single").output == ["text", {"count": 1}, [2]]
    assert "once more than `model_says`" in kit.start("single").error.message


def test_documents_are_stored_with_the_step_and_found_by_meaning(tidegate_kit):
    flow = Workflow("flow")

    @flow.node(to=["find"], retry=RetryPolicy(attempts=2))
    async def store(ctx, state):
        notes = ctx.collection("notes")
        if ctx.attempt == 1:
            await notes.store([Document("lost", "Lost", "A kitten drinks milk.")])
            raise StepError.retryable("not yet")
        texts = {"cat": "The cat sleeps on the sofa.", "tax": "Taxes are due in April.", "old": "Cats purr."}
        await notes.store([Document(key, key.title(), text, {"kind": key}) for key, text in texts.items()])
        await notes.remove(["old"])
        return Next.node("find")

    @flow.node(to=[END])
    async def find(ctx, state):
        notes = ctx.collection("notes")
        hits = await notes.search("a resting pet") + await notes.search("a resting pet", where={"kind": "tax"})
        own = await ctx.collection("notes", of_run=True).search("pet")
        return Next.end([[hit.key for hit in hits], own, await notes.get(["tax"]), len(await ctx.embed(["a", "b"]))])

    kit = tidegate_kit(flow)
    run = kit.start(flow)
    kit.advance(2)
    tax = {"key": "tax", "title": "Tax", "text": "Taxes are due in April.", "metadata": {"kind": "tax"}}
    assert kit.drive(run).output == [["cat", "tax", "tax"], [], [tax], 2]
