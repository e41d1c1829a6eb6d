"""Documents in pgvector, found by meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._pending import pending
from ._step import Step


@dataclass
class Document:
    """A text to store and to find. Storing its key again replaces it."""

    key: str
    title: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class Hit:
    """A chunk that was found, with its document's key, title and metadata. A score of 1 is the same meaning."""

    key: str
    title: str
    text: str
    score: float
    metadata: dict[str, Any]


class Collection:
    """A set of documents. It exists once something is stored in it."""

    def __init__(self, step: Step, name: str, of_run: bool) -> None:
        self._step, self._which = step, {"name": name, "of_run": of_run}

    @pending
    async def store(self, documents: Sequence[Document]) -> None:
        """Splits and embeds `documents`. They are stored when the step commits, so a later step finds them."""
        await self._call("store", documents=documents)

    @pending
    async def remove(self, keys: Sequence[str]) -> None:
        """Removes the documents `keys` when the step commits."""
        await self._call("remove", keys=keys)

    @pending
    async def get(self, keys: Sequence[str]) -> list[Document]:
        """Those of the documents `keys` that it holds, in that order."""
        return [Document(**found) for found in await self._call("documents", keys=keys)]

    @pending
    async def search(
        self,
        query: str,
        limit: int = 5,
        *,
        where: Mapping[str, str] | None = None,
        among: Sequence[str] | None = None,
        per_document: int | None = None,
        at_least: float | None = None,
    ) -> list[Hit]:
        """The chunks nearest to `query`, of documents whose metadata has `where` and whose key is `among` those."""
        bounds = {"where": dict(where or {}), "among": among, "per_document": per_document, "at_least": at_least}
        return [Hit(**found) for found in await self._call("search", query=query, limit=limit, **bounds)]

    async def _call(self, method: str, **args: Any) -> Any:
        return (await self._step.call(method, {"collection": self._which, **args})).value
