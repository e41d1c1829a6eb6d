"""The HTTP client, against a real server that does not hold the app."""

import asyncio

import pytest
from tidegate.client import ApiError, AsyncClient, Client

APP = """
from tidegate import END, Next, Workflow

flow = Workflow("flow")

@flow.node(to=["review"])
def begin(ctx, state):
    ctx.token("one\\u2028two\\n\\ndata: three")
    ctx.artifact("word.txt", "text/plain", "żółć")
    return Next.gate("review", "Go?")

@flow.gate(to=["paid"])
def review(ctx, state, go: bool):
    return Next.signal("paid")

@flow.signal(to=[END])
def paid(ctx, state, amount: int):
    return Next.end(amount)
"""


@pytest.fixture
def served(shell):
    shell.write("app.py", APP)
    shell.spawn("worker", "--app", "app.py").logged("the worker is ready")
    return shell.serve("--workers", "0")


def test_a_run_is_followed_across_a_restart_of_the_server(served, shell):
    server, client = served
    run = client.wait(client.submit("flow", project="p"))
    events = client.events(run)
    seen = [next(events)]
    assert [gate.id for gate in client.gates()] == [run.gates[0].id]
    assert client.artifact(run, "word.txt").decode() == "żółć"
    with pytest.raises(ApiError) as refusal:
        client.decide(run.gates[0], "perhaps")
    assert (refusal.value.status, refusal.value.field) == (422, "decision")

    server.kill()
    shell.spawn("serve", "--workers", "0", "--listen", shell.url.removeprefix("http://"))
    client.decide(run.gates[0], True)
    client.signal(run, "paid", 7)
    seen += events
    assert [event.id for event in seen] == list(range(1, len(seen) + 1)) and seen[-1].type == "run_finished"
    assert [event["text"] for event in seen if event.type == "token"] == ["one\u2028two\n\ndata: three"]
    assert client.run(run.id).output == 7
    with Client(shell.url, "wrong") as stranger, pytest.raises(ApiError, match="key"):
        next(stranger.events(run))


def test_the_async_client_does_the_same(served, shell):
    async def drive():
        async with AsyncClient(shell.url, shell.key) as client:
            run = await client.wait(await client.submit("flow"))
            await client.decide((await client.gates())[0], True)
            await client.signal(run, "paid", 8)
            assert [event async for event in client.events(run)][-1]["status"] == "succeeded"
            assert ((await client.run(run)).output, await client.artifact(run, "word.txt")) == (8, "żółć".encode())
            later = await client.submit("flow", start_at="2999-01-01T00:00:00Z")
            with pytest.raises(TimeoutError):
                await client.wait(later, timeout=0.05)
            assert (await client.cancel(later)).status == "cancelled"

    asyncio.run(drive())
