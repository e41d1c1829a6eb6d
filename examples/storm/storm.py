"""The fault harness's workflow again, in Python. Its children are the Rust one's runs."""

import os
import urllib.request

from openai import AsyncOpenAI
from pydantic import BaseModel
from tidegate import END, Ctx, Next, RetryPolicy, StepError, Workflow, meter_clients


class Storm(BaseModel):
    name: str
    shape: str = ""
    answers: list[str] = []
    paused_in: int = 0
    laps: int = 0
    results: list[str] = []
    decision: int | None = None


meter_clients()
client = AsyncOpenAI(max_retries=0, timeout=3)
storm = Workflow("storm-python", version=1, state=Storm)
PATIENT = RetryPolicy(attempts=20, first_wait=0.05, longest_wait=0.5)
# What ends the steps of a frozen interpreter.
TIMEOUT = 10


@storm.node(to=["pause"], retry=PATIENT, timeout=TIMEOUT)
async def ask(ctx: Ctx, state: Storm) -> Next:
    """The provider's seeing the second call proves that the first, by the node's own client, was recorded."""
    stream = await client.chat.completions.create(
        model="m", messages=[{"role": "user", "content": f"first {state.name}"}], stream=True
    )
    choices = [choice async for chunk in stream for choice in chunk.choices]
    if not any(choice.finish_reason for choice in choices):
        raise StepError.retryable("the answer broke off")
    state.answers = ["".join(choice.delta.content or "" for choice in choices), await ctx.chat(f"second {state.name}")]
    return Next.node("pause")


@storm.node(to=["lap"], retry=PATIENT, timeout=TIMEOUT)
def pause(ctx: Ctx, state: Storm) -> Next:
    state.paused_in = os.getppid()
    urllib.request.urlopen(f"{os.environ['OPENAI_BASE_URL']}/pause/{state.paused_in}/{state.name}", b"").close()
    return Next.node("lap")


@storm.node(to=["lap", "branch", "child", "review", "book"], retry=PATIENT, timeout=TIMEOUT)
async def lap(ctx: Ctx, state: Storm) -> Next:
    state.laps += 1
    parts = [f"{state.name}.{place}" for place in range(3)]
    last = {
        "branches": Next.fan_out("branch", parts),
        "children": Next.fan_out("child", [Storm(name=part) for part in parts]),
        "gate": Next.gate("review"),
        "sleep": Next.sleep(0.2, "book"),
    }
    return Next.node("lap") if state.laps < 5 else last.get(state.shape, Next.node("book"))


async def branch(ctx: Ctx, name: str) -> str:
    return name


@storm.fan_out(branch, to=["book"], retry=PATIENT, timeout=TIMEOUT)
async def join(ctx: Ctx, state: Storm, names: list[str]) -> Next:
    state.results = names
    return Next.node("book")


@storm.fan_out_to("child", "storm", to=["book"], retry=PATIENT, timeout=TIMEOUT)
async def collect(ctx: Ctx, state: Storm, children: list[Storm]) -> Next:
    state.results = [child.name for child in children]
    return Next.node("book")


@storm.gate(to=["book"], retry=PATIENT, timeout=TIMEOUT)
async def review(ctx: Ctx, state: Storm, decision: int) -> Next:
    state.decision = decision
    return Next.node("book")


@storm.node(to=[END], retry=PATIENT, timeout=TIMEOUT)
async def book(ctx: Ctx, state: Storm) -> Next:
    ctx.write("INSERT INTO bookings VALUES ($1)", state.name)
    return Next.end(state)
