"""From what an app names to a compiled graph."""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack, asynccontextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from .._errors import AppError

Graph = Pregel[Any, Any, Any, Any]


class Source:
    """A function is called anew for each invocation, since it may build the graph from the run's context."""

    def __init__(self, name: str, value: Any) -> None:
        self._name = name
        self._value: Any = value if inspect.isroutine(value) else self._compiled(value, "is")

    async def open(self, config: RunnableConfig, store: BaseStore, closing: AsyncExitStack) -> Graph:
        if isinstance(self._value, Pregel):
            return self._value
        arguments = self._arguments(config, store)
        made = await asyncio.to_thread(self._value, **arguments)
        if inspect.isawaitable(made):
            made = await made
        if isinstance(made, AbstractAsyncContextManager):
            made = await closing.enter_async_context(_on_one_task(made))
        elif isinstance(made, AbstractContextManager):
            made = closing.enter_context(made)
        return self._compiled(made, "returns")

    def _compiled(self, value: Any, verb: str) -> Graph:
        if isinstance(value, StateGraph):
            return value.compile()
        if isinstance(value, Pregel):
            return value
        raise AppError(
            f"`{self._name}` {verb} a {type(value).__name__}; "
            "name a compiled graph, a `StateGraph`, an `@entrypoint`, or a function that returns one"
        )

    def _arguments(self, config: RunnableConfig, store: BaseStore) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for name, parameter in inspect.signature(self._value).parameters.items():
            is_needed = parameter.default is parameter.empty and "VAR" not in parameter.kind.name
            if name == "runtime" or "ServerRuntime" in str(parameter.annotation):
                from langgraph_sdk.runtime import _ExecutionRuntime

                arguments[name] = _ExecutionRuntime(access_context="threads.create_run", store=store)
            elif name == "config" or "RunnableConfig" in str(parameter.annotation):
                arguments[name] = config
            elif is_needed and name in ("store", "checkpointer"):
                arguments[name] = store if name == "store" else None
            elif is_needed:
                raise AppError(f"`{self._name}` needs `{name}`; name a function that takes nothing, or a `config`")
        return arguments


@asynccontextmanager
async def _on_one_task(manager: AbstractAsyncContextManager[Any]) -> AsyncIterator[Any]:
    """Each step is a task of its own, and what is built on anyio must be left by the task that entered it."""
    entered: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    is_done = asyncio.Event()

    async def hold() -> None:
        async with manager as value:
            entered.set_result(value)
            await is_done.wait()

    holder = asyncio.create_task(hold())
    try:
        await asyncio.wait([entered, holder], return_when=asyncio.FIRST_COMPLETED)
        yield entered.result() if entered.done() else holder.result()
    finally:
        is_done.set()
        await holder
