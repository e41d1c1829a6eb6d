"""What is stored before a superstep has ended, so that a crash or a retry runs no finished node again.

- The writes of a finished task are stored at once, but for the last task, whose result the commit itself holds.
- Interrupts, resume values and errors go only with a commit. So each attempt finds the graph as it was parked, and
  a resume value that is sent again cannot answer a later interrupt.
- A checkpoint waits until a task has begun on it. LangGraph passes a breakpoint at which it finds itself, so a
  checkpoint that stands before one must not be stored before its gate is.
"""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._constants import CONFIG_KEY_RESUMING
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.serde.types import ERROR, INTERRUPT

from ._history import ROOT, History
from ._saver import Saver, Writes, address

_NO_TASK = "00000000-0000-0000-0000-000000000000"
_HANDLED_ERROR = "__error_source_node__"
_TRIGGERS = ("branch:", "join:", "__")


@dataclass
class Progress:
    note: dict[str, Any] = field(default_factory=dict)
    """Goes with each checkpoint of the run's own graph."""
    keeps_writes: bool = False
    """A delta channel is rebuilt from the writes of past supersteps. Nothing else reads them."""
    is_withheld: bool = False
    """While it is set, nothing is stored before the commit."""
    is_handed_over: bool = False
    loaded: list[CheckpointTuple | None] = field(default_factory=list)
    """The answer to LangGraph's first question, which has been read already."""
    running: set[str] = field(default_factory=set)
    finished: set[str] = field(default_factory=set)
    interrupted: set[str] = field(default_factory=set)
    checkpoint_keys: dict[str, str] = field(default_factory=dict)
    written_on: set[str] = field(default_factory=set)


class StepSaver(Saver):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.progress = Progress()

    def begin_superstep(self, tasks: Iterable[str]) -> None:
        progress = self.progress
        progress.running, progress.finished, progress.interrupted = set(tasks), set(), set()

    async def secure(self, checkpoints: Iterable[str], *, is_async: bool) -> None:
        """Stores what is ready, with these checkpoints, on which tasks have begun."""
        self._release(checkpoints)
        if not self.progress.is_withheld:
            await self.history.rows.flush(shares=is_async)

    async def take(self) -> dict[str, bytes]:
        """The rows for the commit. What was kept about subgraphs is then let go."""
        if len(self.tips) > 1:
            for space in self.tips.keys() - {ROOT}:
                del self.tips[space]
        self.progress.checkpoint_keys.clear()
        self.progress.written_on.clear()
        return await self.history.rows.take()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        if self.progress.loaded and self.history.space(config) == ROOT:
            return self.progress.loaded.pop()
        saved, place = await super().aget_tuple(config), config["configurable"]
        # After a hand-over LangGraph takes every subgraph to be resuming. One that remembers its earlier calls
        # would then pass over its input, unless it is told that this call had not begun.
        is_from_before = saved and saved.metadata.get("parents") != place.get("checkpoint_map")
        if self.progress.is_handed_over and is_from_before and place.get(CONFIG_KEY_RESUMING):
            place[CONFIG_KEY_RESUMING] = False
        return saved

    async def _put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        changed: ChannelVersions,
        *,
        is_async: bool,
    ) -> RunnableConfig:
        history, progress = self.history, self.progress
        space, row = history.space(config), self.checkpoint_row(config, checkpoint, metadata, changed)
        parent = row["parent"]
        if is_root := space == ROOT:
            row["note"] = progress.note
            if parent in progress.written_on and not progress.keeps_writes:
                history.rows.drop(f"c/{ROOT}{parent}/", but=progress.checkpoint_keys.get(parent, ""))
        self._release((parent, *metadata.get("parents", {}).values()))
        leads_on = is_root or any(name.startswith(_TRIGGERS) for name in checkpoint.get("updated_channels") or ())
        is_held = leads_on and checkpoint["id"] not in progress.written_on
        progress.checkpoint_keys[checkpoint["id"]] = history.add(space, checkpoint["id"], row, is_held=is_held)
        if leads_on and not is_root and metadata.get("step", 0) > 0:
            await self.secure((), is_async=is_async)
        return address(row, checkpoint)

    async def _put_writes(
        self, config: RunnableConfig, writes: Writes, task: str, path: str, *, is_async: bool
    ) -> None:
        history, progress, checkpoint = self.history, self.progress, config["configurable"]["checkpoint_id"]
        channels = {channel for channel, _ in writes}
        has_failed = ERROR in channels and _HANDLED_ERROR not in channels
        is_finished = not (has_failed or INTERRUPT in channels or task == _NO_TASK)
        if INTERRUPT in channels:
            progress.interrupted.add(task)
        if is_finished:
            progress.finished.add(task)
        is_last = is_finished and progress.running == {task} and ERROR not in channels
        if is_finished and ERROR not in channels:
            progress.running.discard(task)
        if is_last and not progress.keeps_writes:
            return
        history.add(history.space(config), checkpoint, self.writes_row(writes, task, path), is_held=not is_finished)
        progress.written_on.add(checkpoint)
        if not is_finished:
            return
        self._release([checkpoint])
        if is_last or path.endswith("__start__"):
            return
        if is_async:
            # Tasks that end together share a flush, or need none.
            await asyncio.sleep(0)
        if progress.running:
            await self.secure((), is_async=is_async)

    def _release(self, checkpoints: Iterable[str]) -> None:
        for checkpoint in checkpoints:
            self.history.rows.release(self.progress.checkpoint_keys.get(checkpoint, ""))
