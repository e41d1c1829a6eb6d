"""Graphs that use all of LangGraph's model between them. None knows of Tidegate."""

import operator
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.channels.transcript import TranscriptChannel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.managed import RemainingSteps
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from langgraph.types import Command, Overwrite, RetryPolicy, Send, interrupt
from pydantic import BaseModel
from tracing import note, traced
from typing_extensions import TypedDict


@dataclass
class Case:
    graph: Any
    turns: list
    """The inputs of one thread."""
    answer: Any = None
    """From an interrupt's value to its answer."""
    updates: list = field(default_factory=list)
    """One for each breakpoint. After those, none."""
    context: dict = field(default_factory=dict)
    is_killed: bool = True


CASES = {}
GRAPHS = os.path.dirname(__file__)


def case(*turns, **options):
    def register(build):
        CASES[build.__name__] = Case(build(), list(turns) or [{"path": []}], **options)
        return CASES[build.__name__].graph

    return register


def embed(texts):
    return [[text.count(letter) + 0.1 for letter in "aeiost"] for text in texts]


class Path(TypedDict, total=False):
    path: Annotated[list[str], operator.add]
    n: int


def step(name):
    return traced(lambda state: {"path": [name]}, name)


def async_step(name):
    async def node(state):
        return {"path": [name]}

    return traced(node, name)


def asking(name, times=1):
    return traced(lambda state: {"path": [interrupt(f"{name} {turn}?") for turn in range(times)]}, name)


def line(*nodes, state=Path, **options):
    """Of names, or of names with their nodes."""
    pairs = [(node, step(node)) if isinstance(node, str) else node for node in nodes]
    return StateGraph(state, **options).add_sequence(pairs).set_entry_point(pairs[0][0])


def side_by_side(*pairs):
    builder = StateGraph(Path).add_node("join", step("join"))
    for name, node in pairs:
        builder.add_node(name, node).add_edge(START, name)
    return builder.add_edge([name for name, _ in pairs], "join")


def echo(question):
    return f"<{question}>"


@case()
def chain():
    return line("a", ("b", async_step("b")), "c").compile()


@case({"n": 0})
def loop():
    builder = line(("up", traced(lambda state: {"n": state["n"] + 1}, "up")))
    return builder.add_conditional_edges("up", lambda state: "up" if state["n"] < 4 else END).compile()


@case()
def diamond():
    return side_by_side(("left", step("left")), ("middle", async_step("middle")), ("right", step("right"))).compile()


@case()
def deferred():
    builder = line("a", "long", "longer").add_node("last", step("last"), defer=True)
    return builder.add_edge("a", "last").add_edge("longer", "last").compile()


@case({"n": 4})
def map_reduce():
    builder = StateGraph(Path).add_sequence([("square", traced(lambda n: {"path": [str(n * n)]}, "square"))])
    builder.add_conditional_edges(START, lambda state: [Send("square", n) for n in range(state["n"])])
    return builder.add_node("sum", step("sum")).add_edge("square", "sum").compile()


@case()
def commands():
    builder = line(("route", traced(lambda state: Command(update={"n": 1}, goto=["x", Send("y", {})]), "route")))
    builder.add_node("x", traced(lambda state: Command(update={"path": ["x"]}, goto="reset"), "x"))
    builder.add_node("reset", traced(lambda state: {"path": Overwrite(state["path"][::-1])}, "reset"))
    return builder.add_node("y", step("y")).compile()


@case({"question": "why"})
def own_schemas():
    class Question(TypedDict):
        question: str

    class Answer(TypedDict):
        answer: str

    class All(Question, Answer):
        seen: Annotated[set[int], lambda old, new: old | {new}]

    first = traced(lambda state: {"seen": 7}, "first")
    second = traced(lambda state: {"answer": f"{state['question']} {state['seen']!r}"}, "second")
    return line(("first", first), ("second", second), state=All, input_schema=Question, output_schema=Answer).compile()


class Item(BaseModel):
    price: Decimal
    due: datetime


class Order(BaseModel):
    customer: str
    items: list[Item] = []
    raw: bytes = b""
    summary: str = ""


@case({"customer": "Zoë"}, {"summary": "again"})
def pydantic_state():
    item = Item(price=Decimal("1.10"), due=datetime(2030, 1, 2, tzinfo=UTC))
    add = traced(lambda order: {"items": [*order.items, item], "raw": b"\0\xff"}, "add")
    total = traced(lambda order: {"summary": ascii((order.customer, order.items[-1].price * 3, order.raw))}, "total")
    return line(("add", add), ("total", total), state=Order).compile()


@dataclass
class Chat:
    messages: Annotated[list[AnyMessage], add_messages]


def reply(state):
    messages = state.messages if isinstance(state, Chat) else state["messages"]
    return {"messages": [AIMessage(f"You have said {len(messages)} things. " * 12)]}


def said(*texts):
    return [{"messages": [{"role": "user", "content": text}]} for text in texts]


@case(*said("one", "two", "three"))
def conversation():
    forget = traced(lambda chat: {"messages": [RemoveMessage(old.id) for old in chat.messages[:-4]]}, "forget")
    return line(("reply", traced(reply)), ("forget", forget), state=Chat).compile(InMemorySaver())


@case(*said("one", "two"))
def transcript():
    class State(TypedDict):
        messages: Annotated[list[AnyMessage], TranscriptChannel(list)]

    return line(("reply", traced(reply)), ("again", traced(reply, "again")), state=State).compile()


@case({"path": ["one"]}, {"path": ["two"]})
def delta_channel():
    class State(TypedDict):
        path: Annotated[list[str], DeltaChannel(lambda old, new: sum(new, old), list, snapshot_frequency=5)]

    return line("a", "b", "c", state=State).compile()


@case(answer=echo)
def one_interrupt():
    return line("before", ("ask", asking("ask")), "after").compile()


@case(answer=echo)
def interrupts_in_one_node():
    return line(("ask", asking("ask", 3)), "after").compile()


@case(answer=echo)
def parallel_interrupts():
    return side_by_side(("one", asking("one")), ("two", asking("two", 2)), ("plain", step("plain"))).compile()


@case({"n": 3}, answer=lambda n: [None, False, {"0" * 32: ""}][n])
def sent_interrupts():
    builder = StateGraph(Path).add_node("ask", traced(lambda n: {"path": [repr(interrupt(n))]}, "ask"))
    return builder.add_conditional_edges(START, lambda state: [Send("ask", n) for n in range(state["n"])]).compile()


class Verdict(BaseModel):
    pay: bool
    amount: Decimal


@case(answer=lambda _: {"pay": True, "amount": "2.50"})
def typed_interrupt():
    ask = traced(lambda state: {"path": [repr(interrupt({"sum": 3}, response_schema=Verdict))]}, "ask")
    return line(("ask", ask)).compile()


@case(updates=[{}, {"path": ["by hand"]}])
def breakpoints():
    return line("a", "b", "c", "d").compile(interrupt_before=["a"], interrupt_after=["b"])


@case(updates=[{"n": 1}])
def rerouting_update():
    builder = line("draft").add_node("send", step("send")).add_node("drop", step("drop"))
    builder.add_conditional_edges("draft", lambda state: "drop" if state.get("n") else "send")
    return builder.compile(interrupt_before=["send"])


@case()
def stepping():
    return side_by_side(("left", step("left")), ("right", step("right"))).compile(interrupt_before="*")


@case()
def subgraphs():
    inner = line("deep", ("deeper", async_step("deeper"))).compile()
    middle = line("in", ("inner", inner), "out").compile()
    return side_by_side(("middle", middle), ("beside", line("p", "q").compile())).compile()


@case(answer=echo)
def subgraph_in_a_function():
    inner = line("first", ("ask", asking("ask", 2)), "last").compile()
    return line(("call", traced(lambda state: inner.invoke({}), "call")), "after").compile()


@case(answer=echo)
def subgraph_with_breakpoint():
    inner = line(("ask", asking("ask")), "checked", "sent").compile(interrupt_before=["checked", "sent"])
    return line(("inner", inner), "after").compile()


@case({}, {})
def subgraph_that_remembers():
    inner = line("x", "y").compile(checkpointer=True)
    return line(("count", traced(lambda state: {"n": len(inner.invoke({"path": []})["path"])}, "count"))).compile()


@case()
def subgraph_without_checkpoints():
    inner = line(("x", lambda state: {"path": ["x"]}), ("y", lambda state: {"path": ["y"]})).compile(checkpointer=False)

    async def call(state):
        return await inner.ainvoke(inner.invoke({}))

    return line(("call", traced(call)), "after").compile()


@case()
def hand_off():
    leave = traced(lambda state: Command(graph=Command.PARENT, goto="other", update={"n": 5}), "leave")
    return line(("inner", line("in", ("leave", leave)).compile())).add_node("other", step("other")).compile()


@case()
def retry_policy():
    def flaky(state):
        if note("flaky") < 3:
            raise KeyError("not yet")
        return {"path": ["flaky"]}

    policy = RetryPolicy(initial_interval=0.001, jitter=False, retry_on=KeyError)
    return line("a").add_node("flaky", traced(flaky), retry_policy=policy).add_edge("a", "flaky").compile()


@case()
def error_handler():
    def charge(state):
        raise ValueError("declined")

    undo = traced(lambda state: Command(update={"path": ["undone"]}, goto="tell"), "undo")
    builder = StateGraph(Path).add_node(charge, error_handler=undo).add_node("tell", step("tell"))
    return builder.set_entry_point("charge").compile()


@case()
def failing():
    return line("a", ("fail", lambda state: {}["nothing"])).compile()


@case(context={"recursion_limit": 4})
def endless():
    return line("again").add_edge("again", "again").compile()


@case()
def remaining_steps():
    class State(Path):
        left: RemainingSteps

    builder = line(("count", traced(lambda state: {"path": [str(state["left"])]}, "count")), state=State)
    builder.add_conditional_edges("count", lambda state: END if state["left"] <= 2 else "count")
    return builder.compile().with_config(recursion_limit=6)


@dataclass
class Customer:
    name: str
    tone: Literal["warm", "dry"] = "warm"


@case(context={"name": "Ada"})
def runtime_context():
    def greet(state, runtime: Runtime[Customer], config: RunnableConfig):
        return {"path": [repr(runtime.context), config["configurable"]["name"]]}

    return line("a", ("greet", traced(greet)), context_schema=Customer).compile()


@case()
def store():
    def keep(state, config: RunnableConfig, store: BaseStore):
        user = config["configurable"]["user"]
        for size, text in enumerate(["tea", "toast", "sissies", "oolite", "gone"]):
            store.put((user, "likes", "food" if size < 2 else "other"), text, {"text": text, "of": {"size": size}})
        store.put((user, "likes"), "plain", {"text": "unindexed"}, index=False)
        store.put((f"{user}x",), "neighbour", {"text": "toast"})
        store.delete((user, "likes", "other"), "gone")

    async def recall(state, config: RunnableConfig, runtime: Runtime):
        user, store = config["configurable"]["user"], runtime.store
        near = await store.asearch((user,), query="toasts")
        found = [
            [(item.key, item.score and round(item.score, 4)) for item in near],
            [item.key for item in await store.asearch((user,), query="sis", limit=2, offset=1)],
            sorted(item.key for item in store.search((user, "likes", "other"), filter={"of": {"size": {"$gte": 3}}})),
            [item.key for item in store.search((user,), filter={"text": "tea"})],
            (store.get((user, "likes", "food"), "tea").value, await store.aget((user, "likes", "other"), "gone")),
            [space[1:] for space in store.list_namespaces(prefix=(user, "*"), suffix=("food",))],
            [space[1:] for space in store.list_namespaces(prefix=(user,), max_depth=2)],
        ]
        return {"path": [repr(each) for each in found]}

    return line(("keep", traced(keep)), ("recall", traced(recall))).compile()


@case(3, 4, answer=lambda total: total + 1)
def functional():
    @task
    @traced
    def double(n):
        return 2 * n

    @entrypoint()
    def workflow(n: int, *, previous: int | None = None):
        total = sum(future.result() for future in [double(each) for each in range(n)])
        total = double(interrupt(total)).result()
        return entrypoint.final(value=[total, previous], save=double(interrupt(total)).result())

    return workflow


@case({"topic": "tides"}, answer=echo)
def functional_async():
    inner = line("outline", "polish").compile()

    @task
    @traced
    async def write(topic):
        return (await inner.ainvoke({"path": [topic]}))["path"]

    @task
    @traced
    async def review(draft):
        return interrupt(draft)

    @entrypoint()
    async def workflow(given: dict):
        return {"review": await review(await write(given["topic"]))}

    return workflow


class Planner(BaseChatModel):
    """Calls both tools so many times, and then says what they gave."""

    rounds: int = 1

    @property
    def _llm_type(self):
        return "planner"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=traced(self.plan)(messages))])

    def plan(self, messages):
        results = [str(message.content) for message in messages if message.type == "tool"]
        if len(results) >= 2 * self.rounds:
            return AIMessage(" / ".join(results))
        calls = [("look_up", {"order": 7}), ("refund", {"order": 7, "reason": "late"})]
        return AIMessage("", tool_calls=[{"name": n, "args": a, "id": f"{n}{len(results)}"} for n, a in calls])


@tool
@traced
def look_up(order: int) -> str:
    """Finds an order."""
    return f"order {order} is late"


@tool
@traced
async def refund(order: int, reason: str) -> str:
    """Pays an order back."""
    return f"refunded {order}: {reason}"


EDIT = {"type": "edit", "edited_action": {"name": "refund", "args": {"order": 7, "reason": "lost"}}}


@case(*said("Where is order 7?", "Thanks"))
def agent():
    return create_agent(Planner(), [look_up, refund])


@case(*said("Refund 7"), answer=lambda _: {"decisions": [{"type": "reject", "message": "No need"}, EDIT]})
def agent_with_approval():
    approval = HumanInTheLoopMiddleware({"look_up": {"allowed_decisions": ["approve", "reject"]}, "refund": True})
    return create_agent(Planner(), [look_up, refund], middleware=[approval])


@case(*said("Refund 7"), answer=lambda asked: EDIT if asked["name"] == "refund" else {"type": "approve"})
def agent_with_approval_of_each_call():
    approval = HumanInTheLoopMiddleware({"look_up": True, "refund": True}, interrupt_mode="per_call")
    return create_agent(Planner(), [look_up, refund], middleware=[approval])


# Its count is an untracked value, which a crash loses in LangGraph too.
@case(*said("Refund 7"), is_killed=False)
def agent_with_a_limit():
    return create_agent(Planner(rounds=9), [look_up, refund], middleware=[ModelCallLimitMiddleware(run_limit=2)])


@case(*said("hello"), answer=lambda _: [{"type": "response", "args": "Say less"}])
def inbox_request():
    request = {"action_request": {"action": "send", "args": {"to": "a"}}, "config": {"allow_respond": True}}
    ask = traced(lambda state: {"messages": [("user", interrupt([request])[0]["args"])]}, "ask")
    return line(("ask", ask), state=MessagesState).compile()
