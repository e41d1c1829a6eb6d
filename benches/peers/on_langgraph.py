"""LangGraph at its fastest with every step durable."""

import operator
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import StateGraph
from langgraph.types import Command, Send, interrupt

import workloads
from workloads import STEPS, large_text, note_start


class State(TypedDict, total=False):
    run: str
    number: int
    with_payload: bool
    #: In a list it is stored once; a bare string would be in every checkpoint.
    payload: list[str]
    results: Annotated[list[int], operator.add]


async def count_up(state: State) -> State:
    note_start(state["run"])
    if state["number"] == 0 and state.get("with_payload"):
        return {"number": 1, "payload": [large_text()]}
    return {"number": state["number"] + 1}


async def review(state: State) -> State:
    interrupt(None)
    return {}


async def split(state: State) -> list[Send]:
    return [Send("branch", State(run=state["run"], number=item)) for item in range(state["number"])]


async def branch(state: State) -> State:
    note_start(state["run"])
    return {"results": [state["number"]]}


def line(*nodes: Any) -> Any:
    return StateGraph(State).add_sequence([(str(place), node) for place, node in enumerate(nodes)]).set_entry_point("0")


class LangGraph(workloads.Engine):
    def __init__(self, savers: list[AsyncPostgresSaver]) -> None:
        self.lanes = [line(*[count_up] * STEPS).compile(saver) for saver in savers]
        self.gated = line(count_up, review, count_up).compile(savers[0])
        wide = StateGraph(State).add_sequence([branch, count_up])
        self.wide = wide.set_conditional_entry_point(split, ["branch"]).compile(savers[0])

    @staticmethod
    async def invoke(graph: Any, run: str, given: object) -> None:
        await graph.ainvoke(given, {"configurable": {"thread_id": run}}, durability="sync")

    async def chain(self, run: str, lane: int, with_payload: bool = False) -> None:
        await self.invoke(self.lanes[lane], run, State(run=run, number=0, with_payload=with_payload))

    async def fan_out(self, run: str, width: int) -> None:
        await self.invoke(self.wide, run, State(run=run, number=width))

    async def park(self, run: str) -> None:
        await self.invoke(self.gated, run, State(run=run, number=0))

    async def decide(self, run: str) -> None:
        await self.invoke(self.gated, run, Command(resume=True))


@asynccontextmanager
async def connect(url: str, lanes: int) -> AsyncIterator[workloads.Engine]:
    """A saver does one query at a time, so each lane has its own, with its own prepared statements."""
    async with AsyncExitStack() as stack:
        savers = [await stack.enter_async_context(AsyncPostgresSaver.from_conn_string(url)) for _ in range(lanes)]
        await savers[0].setup()
        yield LangGraph(savers)


if __name__ == "__main__":
    workloads.main(connect)
