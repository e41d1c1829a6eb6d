"""What `tidegate import-threads` starts. It reads a `PostgresSaver`, and prints each thread as a line of JSON.

The app is loaded so that its classes can be read, and its graphs can say which threads wait for a person.
"""

import asyncio
import copy
import itertools
import json
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.constants import START

from .. import _folder
from .._errors import AppError, describe
from .._loading import load
from ._context import Context
from ._gates import breakpoint_between
from ._history import ROOT, History
from ._rows import Rows
from ._saver import Saver
from ._source import Graph
from ._view import view
from ._workflow import GraphWorkflow

if TYPE_CHECKING:
    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg import Connection

_OF_THE_CHECKPOINT = {"source", "step", "parents", "writes", "run_id", "counters_since_delta_snapshot"}


class Importer:
    def __init__(self, connection: "Connection[Any]", source: "PostgresSaver", graphs: dict[str, Graph]) -> None:
        self._connection, self._source, self._graphs = connection, source, graphs

    def threads(self) -> Iterator[dict[str, Any]]:
        for row in self._connection.execute("SELECT DISTINCT thread_id FROM checkpoints ORDER BY 1").fetchall():
            try:
                yield {"thread": row["thread_id"], **asyncio.run(self._converted(row["thread_id"]))}
            except Exception as error:
                yield {"thread": row["thread_id"], "fault": describe(error).partition("\n")[0]}

    async def _converted(self, thread: str) -> dict[str, Any]:
        saver, last = Saver(History(Rows(None), thread)), None
        listing = "SELECT checkpoint_ns, checkpoint_id FROM checkpoints WHERE thread_id = %s ORDER BY checkpoint_id"
        for place in self._connection.execute(listing, [thread]).fetchall():
            if saved := self._source.get_tuple(RunnableConfig(configurable={"thread_id": thread, **place})):
                await self._copy(saved, saver)
                last = last if place["checkpoint_ns"] else saved
        waiting = await self._waiting(last, saver) if last else {}
        return {"rows": {key: row.hex() for key, row in (await saver.history.rows.take()).items()}, **waiting}

    async def _copy(self, saved: CheckpointTuple, saver: Saver) -> None:
        checkpoint, place = saved.checkpoint, saved.config["configurable"]
        for versions in (checkpoint["channel_versions"], *checkpoint["versions_seen"].values()):
            versions.update({name: int(str(version).partition(".")[0]) for name, version in versions.items()})
        parent = saved.parent_config or RunnableConfig(configurable={**place, "checkpoint_id": None})
        await saver.aput(parent, checkpoint, saved.metadata, {})
        tasks: dict[str, list[tuple[str, Any]]] = {}
        for task, channel, value in saved.pending_writes or ():
            tasks.setdefault(task, []).append((channel, value))
        for order, (task, writes) in enumerate(tasks.items()):
            await saver.aput_writes(saved.config, writes, task, f"{order:08}")

    async def _waiting(self, last: CheckpointTuple, saver: Saver) -> dict[str, Any]:
        """The run that is to hold the thread's gates, if it has any."""
        thread = RunnableConfig(configurable={"thread_id": last.config["configurable"]["thread_id"]})
        seen = {node for node in last.checkpoint["versions_seen"] if not node.startswith("__")}
        graphs = {name: graph for name, graph in self._graphs.items() if seen <= graph.nodes.keys()}
        if (named := str(last.metadata.get("graph_id"))) in graphs or len(self._graphs) == 1:
            graphs = {named: graphs[named]} if named in graphs else self._graphs
        found: dict[str, str | None] = {}
        is_unfinished = False
        for name, graph in graphs.items():
            graph = copy.copy(graph)
            graph.checkpointer = saver
            now = await graph.aget_state(thread, subgraphs=True)
            ran = (await graph.aget_state(now.parent_config)).next if now.next and now.parent_config else ()
            stop = None if now.interrupts else breakpoint_between(graph, ran, now.next)
            has_failed = any(task.error for task in now.tasks)
            is_inside = not has_failed and any(getattr(task.state, "next", None) for task in now.tasks)
            is_unfinished |= bool(now.next)
            if now.next and (now.interrupts or stop or is_inside):
                found[name] = stop
        asks = any(channel == "__interrupt__" for _, channel, _ in last.pending_writes or ())
        if len(found) > 1 or (asks and not found):
            which = f"fits {' and '.join(found)}" if found else "fits no graph of the app"
            raise AppError(f"it waits for a person and {which}; name its graph with --app FILE:NAME or --workflow")
        if not found:
            return {"is_unfinished": is_unfinished}
        [(workflow, stop)] = found.items()
        saver.history.add(ROOT, last.checkpoint["id"], {"note": {"imported": {"stop": stop}}})
        names = itertools.filterfalse(_OF_THE_CHECKPOINT.__contains__, filter(Context.takes, last.metadata))
        context = {name: view(last.metadata.get(name)) for name in names}
        # The run reads no input, but it must have one that its graph takes.
        given = {} if hasattr(graphs[workflow], "builder") else view(last.checkpoint["channel_values"].get(START))
        return {"run": {"workflow": workflow, "input": given, "context": context}}


def main() -> None:
    lines = os.fdopen(os.dup(1), "w")
    # What the app prints must not stand among the threads.
    os.dup2(2, 1)
    asked = json.load(sys.stdin)
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
    except ImportError:
        sys.exit("reading a PostgresSaver needs `pip install langgraph-checkpoint-postgres 'psycopg[binary]'`")
    _folder.put_back()
    try:
        held = {found.name: found.graph for found in load(asked["apps"]) if isinstance(found, GraphWorkflow)}
        graphs = {name: graph for name, graph in held.items() if asked["workflow"] in (None, name)}
        if not graphs:
            raise AppError(f"the app holds no such LangGraph graph; it has {', '.join(held) or 'none'}")
        serde = getattr(next(iter(graphs.values())).checkpointer, "serde", None)
        with psycopg.connect(asked["source"], autocommit=True, row_factory=psycopg.rows.dict_row) as connection:
            for thread in Importer(connection, PostgresSaver(connection, serde=serde), graphs).threads():
                print(json.dumps(thread), file=lines, flush=True)
    except psycopg.Error as error:
        sys.exit(f"the PostgresSaver's tables cannot be read: {str(error).splitlines()[0]}; check --from")
    except AppError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
