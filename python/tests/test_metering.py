"""The providers' own clients, and what is built on them."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import agents
import anthropic
import openai
import pydantic_ai
import pytest
from mock_provider import INPUT, OUTPUT
from single import single
from tidegate import Next, meter_clients

GPT, CLAUDE = "gpt-6.1-terra", "claude-sonnet-5-5"
COSTS = {f"openai/{GPT}": (INPUT * 1 + OUTPUT * 5) / 1e6, f"anthropic/{CLAUDE}": (INPUT * 2 + OUTPUT * 10) / 1e6}
ASKED = [{"role": "user", "content": "Hello"}]

meter_clients()
agents.set_tracing_disabled(True)


def chat(**more):
    return openai.OpenAI().chat.completions.create(model=GPT, messages=ASKED, **more).choices[0].message.content


def chat_streamed():
    stream = openai.OpenAI().chat.completions.create(model=GPT, messages=ASKED, stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream)


async def chat_blocking_the_loop():
    return chat()


def chat_in_a_pool():
    with ThreadPoolExecutor() as pool:
        return pool.submit(chat).result()


async def responses():
    return (await openai.AsyncOpenAI().responses.create(model=GPT, input="Hello")).output_text


async def responses_streamed():
    async with openai.AsyncOpenAI().responses.stream(model=GPT, input="Hello") as stream:
        return (await stream.get_final_response()).output_text


def messages():
    return anthropic.Anthropic().messages.create(model=CLAUDE, max_tokens=500, messages=ASKED).content[0].text


async def messages_streamed():
    async with anthropic.AsyncAnthropic().messages.stream(model=CLAUDE, max_tokens=500, messages=ASKED) as stream:
        return await stream.get_final_text()


async def pydantic_agent():
    return (await pydantic_ai.Agent(f"openai:{GPT}").run("Hello")).output


def pydantic_agent_on_its_own_loop():
    return pydantic_ai.Agent(f"anthropic:{CLAUDE}").run_sync("Hello").output


async def openai_agent():
    model = agents.OpenAIResponsesModel(GPT, openai.AsyncOpenAI())
    return (await agents.Runner.run(agents.Agent(name="helper", model=model), "Hello")).final_output


WAYS = [
    chat,
    chat_streamed,
    chat_blocking_the_loop,
    chat_in_a_pool,
    responses,
    responses_streamed,
    messages,
    messages_streamed,
    pydantic_agent,
    pydantic_agent_on_its_own_loop,
    openai_agent,
]


def twice_and_then_a_failure(ask):
    def ending(ctx, answers):
        if ctx.failures == 0:
            raise ConnectionError
        return Next.end(answers)

    async def awaiting(ctx, state):
        return ending(ctx, [await ask(), await ask()])

    return single(
        awaiting if inspect.iscoroutinefunction(ask) else lambda ctx, state: ending(ctx, [ask(), ask()]), ask.__name__
    )


@pytest.mark.parametrize("ask", WAYS)
def test_a_call_is_held_to_the_budget_entered_and_not_paid_for_twice(ask, provider, tidegate_kit):
    kit = tidegate_kit(twice_and_then_a_failure(ask))
    run = kit.start(ask.__name__, budget={"usd": 0.001})
    assert ([gate.name for gate in run.gates], provider.requests) == (["over_budget"], [])
    kit.answer(run.gates[0], {"action": "raise", "usd": 10})
    kit.advance(2)
    assert (kit.drive(run).output, len(provider.requests)) == (["Answer 1", "Answer 2"], 2)
    first, second = kit.trace(run)["calls"]
    for call in (first, second):
        assert (call["state"], call["input_tokens"], call["output_tokens"]) == ("reported", INPUT, OUTPUT)
        assert call["cost_usd"] == pytest.approx(COSTS[call["service"]])


def test_refusals_are_free_and_the_clients_own_retry_is_what_is_recorded(provider, tidegate_kit):
    provider.script = [500, "One", 429, "Two"]
    kit = tidegate_kit(twice_and_then_a_failure(chat))
    run = kit.start("chat")
    kit.advance(2)
    assert (kit.drive(run).output, len(provider.requests)) == (["One", "Two"], 4)
    assert [call["output_tokens"] for call in kit.trace(run)["calls"]] == [0, OUTPUT, 0, OUTPUT]


def test_a_stream_that_broke_off_is_an_estimate_and_is_asked_for_again(provider, tidegate_kit):
    provider.script = ["break", 422, "Whole", "Again"]
    kit = tidegate_kit(twice_and_then_a_failure(chat_streamed))
    run = kit.start("chat_streamed")
    kit.advance(2)
    assert kit.drive(run).output == ["Whole", "Again"]
    assert ["stream_options" in request for request in provider.requests] == [True, True, False, True]
    assert [call["state"] for call in kit.trace(run)["calls"]] == ["estimated", "estimated", "reported"]


def test_embeddings_unknown_prices_and_calls_outside_a_step(provider, tidegate_kit):
    def embed(ctx, state):
        return Next.end(openai.OpenAI().embeddings.create(model="text-embedding-3-small", input="a").data[0].embedding)

    def unpriced(ctx, state):
        return Next.end(anthropic.Anthropic(max_retries=0).messages.create(model="mine", max_tokens=9, messages=ASKED))

    kit = tidegate_kit(single(embed, "embed"), single(unpriced, "unpriced"))
    run = kit.start("embed", budget={"usd": 0.01})
    assert (run.output, run.usage.cost_usd) == ([0.5, 0.25], pytest.approx(INPUT * 0.02 / 1e6))
    assert "anthropic/mine has no known price" in kit.start("unpriced", budget={"usd": 1}).error.message
    assert chat() == "Answer 2"
