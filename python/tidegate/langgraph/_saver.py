"""LangGraph's checkpointer, on a thread's history. What it is given is stored with the commit of the step."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    PendingWrite,
    get_checkpoint_id,
    get_checkpoint_metadata,
)

from .._pending import Pending
from . import _channels
from ._channels import Stored
from ._history import ROOT, Entry, History

Writes = Sequence[tuple[str, Any]]
Tuples = list[CheckpointTuple]
_ANCESTORS_AT_ONCE = 100


class Tip(NamedTuple):
    """The last checkpoint of a namespace, whose values the next one shares or extends."""

    id: str
    versions: ChannelVersions
    values: dict[str, Stored]


class Saver(BaseCheckpointSaver[int]):
    """LangGraph may make shallow copies of it, so all that changes is inside its attributes."""

    def __init__(self, history: History) -> None:
        super().__init__()
        self.history = history
        self.tips: dict[str, Tip] = {}

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        space, wanted = self.history.space(config), get_checkpoint_id(config)
        entries = await self.history.entries(f"c/{space}{wanted}/" if wanted else f"c/{space}", at_least=1)
        return await self.read(entries[0], config, is_tip=not wanted) if entries else None

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        for found in await self._list(config, filter or {}, before, limit):
            yield found

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._put(config, checkpoint, metadata, new_versions, is_async=True)

    async def aput_writes(self, config: RunnableConfig, writes: Writes, task_id: str, task_path: str = "") -> None:
        await self._put_writes(config, writes, task_id, task_path, is_async=True)

    async def adelete_thread(self, thread_id: str) -> None:
        prefix = self.history.thread_prefix(thread_id)
        self.tips.clear()
        await self.history.rows.delete([f"c/{prefix}", f"v/{prefix}"])

    async def aget_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        """Reads ancestors by the page, where the default takes a query for each."""
        found: dict[str, Any] = {channel: {"writes": []} for channel in channels}
        prefix, wanted, open_channels = f"c/{self.history.space(config)}", get_checkpoint_id(config), set(channels)
        before, is_target = f"{prefix}{wanted}0" if wanted else "~", True
        while open_channels and (page := await self.history.entries(prefix, before, _ANCESTORS_AT_ONCE)):
            before = page[-1].prefix
            for entry in page:
                if entry.record is None or entry.id != (wanted or entry.id):
                    continue
                if not is_target:
                    for write in reversed(self._writes(entry, open_channels)):
                        found[write[1]]["writes"].insert(0, write)
                    seeds = {name: place for name, place in entry.record["values"].items() if name in open_channels}
                    for name, seed in (await _channels.load(self.history.rows, seeds)).items():
                        found[name]["seed"] = self._value(seed)
                        open_channels.remove(name)
                wanted, is_target = entry.record["parent"], False
                if wanted is None:
                    return found
        return found

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return Pending(self.aget_tuple(config)).result()

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        return iter(Pending(self._list(config, filter or {}, before, limit)).result())

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return Pending(self._put(config, checkpoint, metadata, new_versions, is_async=False)).result()

    def put_writes(self, config: RunnableConfig, writes: Writes, task_id: str, task_path: str = "") -> None:
        Pending(self._put_writes(config, writes, task_id, task_path, is_async=False)).result()

    def delete_thread(self, thread_id: str) -> None:
        Pending(self.adelete_thread(thread_id)).result()

    def get_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Mapping[str, Any]:
        return Pending(self.aget_delta_channel_history(config=config, channels=channels)).result()

    async def read(self, entry: Entry, config: RunnableConfig | None, *, is_tip: bool = False) -> CheckpointTuple:
        record = entry.record or {}
        checkpoint, metadata = self.serde.loads_typed(record["checkpoint"])
        stored = await _channels.load(self.history.rows, record["values"])
        checkpoint["channel_values"] = {name: self._value(value) for name, value in stored.items()}
        thread = config["configurable"]["thread_id"] if config else record["thread"]
        place = {"thread_id": thread, "checkpoint_ns": record["namespace"]}
        here = RunnableConfig(configurable={**place, "checkpoint_id": entry.id})
        if is_tip:
            self.tips[self.history.space(here)] = Tip(entry.id, dict(checkpoint["channel_versions"]), stored)
        parent = RunnableConfig(configurable={**place, "checkpoint_id": record["parent"]}) if record["parent"] else None
        return CheckpointTuple(here, checkpoint, metadata, parent, [*self._writes(entry)])

    def checkpoint_row(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata, changed: ChannelVersions
    ) -> dict[str, Any]:
        """Also adds the rows of its large values."""
        history, place, versions = self.history, config["configurable"], checkpoint["channel_versions"]
        space, parent = history.space(config), place.get("checkpoint_id")
        tip = self.tips.get(space) or Tip("", {}, {})
        values: dict[str, Stored] = {}
        for name, value in checkpoint["channel_values"].items():
            before = tip.values.get(name)
            if before and tip.id == parent and name not in changed and tip.versions.get(name) == versions.get(name):
                values[name] = before
                continue
            if type(value).__name__ == "_TranscriptWrite":
                # Its channel also takes a plain list, which is stored by what was appended as well.
                earlier = self._value(before)[: value.base] if before else []
                value = [*earlier, *(entry.value for entry in value.entries)]
            typed = self.serde.dumps_typed(value)
            values[name] = _channels.store(history.rows, f"v/{space}", history.new_name(), typed, before)
        self.tips[space] = Tip(checkpoint["id"], versions, values)
        rest = {**checkpoint, "channel_values": None}
        # The run's own config is stored with the run.
        about = metadata if space == ROOT else get_checkpoint_metadata(config, metadata)
        return {
            "checkpoint": self.serde.dumps_typed([rest, about]),
            "values": {name: value.reference() for name, value in values.items()},
            "thread": str(place["thread_id"]),
            "namespace": place.get("checkpoint_ns", ""),
            "parent": parent,
        }

    def writes_row(self, writes: Writes, task: str, path: str) -> dict[str, Any]:
        return {
            "writes": [
                [path, task, WRITES_IDX_MAP.get(channel, index), channel, self.serde.dumps_typed(value)]
                for index, (channel, value) in enumerate(writes)
            ]
        }

    async def _put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        changed: ChannelVersions,
        *,
        is_async: bool,
    ) -> RunnableConfig:
        row = self.checkpoint_row(config, checkpoint, metadata, changed)
        self.history.add(self.history.space(config), checkpoint["id"], row)
        return address(row, checkpoint)

    async def _put_writes(
        self, config: RunnableConfig, writes: Writes, task: str, path: str, *, is_async: bool
    ) -> None:
        checkpoint = config["configurable"]["checkpoint_id"]
        self.history.add(self.history.space(config), checkpoint, self.writes_row(writes, task, path))

    async def _list(
        self, config: RunnableConfig | None, having: dict[str, Any], before: RunnableConfig | None, limit: int | None
    ) -> Tuples:
        place = config["configurable"] if config else {}
        wanted, bound = place.get("checkpoint_id"), get_checkpoint_id(before) if before else None
        if config and place.get("checkpoint_ns") is not None:
            prefix = f"c/{self.history.space(config)}"
            enough = None if having or wanted else limit
            entries = await self.history.entries(prefix, f"{prefix}{bound}" if bound else "~", enough)
        else:
            entries = await self.history.entries(f"c/{self.history.thread_prefix(place['thread_id']) if place else ''}")
        found: Tuples = []
        for entry in sorted(entries, key=lambda entry: entry.id, reverse=True):
            if len(found) == limit:
                break
            if entry.record and entry.id == (wanted or entry.id) and not (bound and entry.id >= bound):
                metadata = self.serde.loads_typed(entry.record["checkpoint"])[1]
                if all(metadata.get(name) == value for name, value in having.items()):
                    found.append(await self.read(entry, config))
        return found

    def _writes(self, entry: Entry, channels: set[str] | None = None) -> Sequence[PendingWrite]:
        return [
            (task, channel, self.serde.loads_typed(typed))
            for _, task, _, channel, typed in sorted(entry.writes.values(), key=lambda write: write[:3])
            if channels is None or channel in channels
        ]

    def _value(self, stored: Stored) -> Any:
        return self.serde.loads_typed((stored.kind, stored.data))


def address(row: dict[str, Any], checkpoint: Checkpoint) -> RunnableConfig:
    place = {"thread_id": row["thread"], "checkpoint_ns": row["namespace"], "checkpoint_id": checkpoint["id"]}
    return cast(RunnableConfig, {"configurable": place})
