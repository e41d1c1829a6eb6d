"""LangGraph's store, on a table that all graphs of a tenant share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)
from langgraph.store.base.embed import ensure_embeddings, get_text_at_path

from .._errors import AppError
from .._pending import Pending
from ._rows import Rows
from ._view import view

_COMPARISONS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")
# An entry of an index has about 2,700 bytes.
_LONGEST_PLACE = 2000
Vectors = Sequence[Sequence[float]]


class StoreSettings:
    def __init__(self, index: IndexConfig | None = None, ttl: TTLConfig | None = None) -> None:
        try:
            self.embeddings = ensure_embeddings(index.get("embed")) if index else None
        except Exception as error:
            raise AppError(f"the embeddings of the store's index cannot be made: {error}") from None
        self.fields = (index or {}).get("fields") or ["$"]
        self.ttl = ttl


class Store(BaseStore):
    """A write takes effect at once, if the worker still holds the step."""

    supports_ttl = True

    def __init__(self, settings: StoreSettings, rows: Rows) -> None:
        self.settings, self._rows, self.ttl_config = settings, rows, settings.ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        results = []
        for op in ops:
            vectors: Vectors = []
            if (model := self.settings.embeddings) and (texts := self._texts(op)):
                vectors = model.embed_documents(texts) if isinstance(op, PutOp) else [model.embed_query(texts[0])]
            results.append(Pending(self._do(op, vectors)).result())
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        results = []
        for op in ops:
            vectors: Vectors = []
            if (model := self.settings.embeddings) and (texts := self._texts(op)):
                is_put = isinstance(op, PutOp)
                vectors = await model.aembed_documents(texts) if is_put else [await model.aembed_query(texts[0])]
            results.append(await self._do(op, vectors))
        return results

    def _texts(self, op: Op) -> list[str]:
        if isinstance(op, PutOp) and op.value is not None and op.index is not False:
            value = view(op.value)
            return [text for path in op.index or self.settings.fields for text in get_text_at_path(value, path)]
        return [op.query] if isinstance(op, SearchOp) and op.query else []

    async def _do(self, op: Op, vectors: Vectors) -> Result:
        numbers = [[float(number) for number in vector] for vector in vectors]
        match op:
            case PutOp():
                names = [*op.namespace, op.key]
                if any("\0" in name for name in names) or len("".join(names).encode()) > _LONGEST_PLACE:
                    raise ValueError(f"a namespace with its key has at most {_LONGEST_PLACE} bytes and no NUL")
                # Apps also store bare texts, which LangGraph's signature does not allow.
                value = view(dict(op.value) if isinstance(op.value, Mapping) else op.value)
                await self._call(
                    "put", namespace=op.namespace, key=op.key, value=value, vectors=numbers, minutes=op.ttl
                )
                return None
            case GetOp():
                one = {"key": op.key, "conditions": [], "limit": 1, "offset": 0}
                for item in await self._call("search", prefix=op.namespace, refresh=op.refresh_ttl, **one):
                    return Item(**{name: value for name, value in item.items() if name != "score"})
                return None
            case SearchOp():
                found = await self._call(
                    "search",
                    prefix=op.namespace_prefix,
                    conditions=list(_conditions([], view(op.filter or {}))),
                    vector=numbers[0] if numbers else None,
                    limit=op.limit,
                    offset=op.offset,
                    refresh=op.refresh_ttl,
                )
                return [SearchItem(**item) for item in found]
            case ListNamespacesOp():
                labels = [
                    {"place": place + 1 if match.match_type == "prefix" else place - len(match.path), "label": label}
                    for match in op.match_conditions or ()
                    for place, label in enumerate(match.path)
                ]
                found = await self._call(
                    "namespaces", labels=labels, depth=op.max_depth, limit=op.limit, offset=op.offset
                )
                return [tuple(namespace) for namespace in found]

    async def _call(self, op: str, **arguments: Any) -> Any:
        if self._rows.step is None:
            raise AppError("the store is not there before a run; use it in a node")
        return (await self._rows.step.call("langgraph.store", {"op": op, **arguments})).value


class Unwritten(BaseStore):
    """An app's own store, as a backtest sees it: writes are dropped, and reads renew no lifetime."""

    supports_ttl = True

    def __init__(self, own: BaseStore) -> None:
        self._own = own

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [None if isinstance(op, PutOp) else self._own.batch([_reading(op)])[0] for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return [None if isinstance(op, PutOp) else (await self._own.abatch([_reading(op)]))[0] for op in ops]


def _reading(op: Op) -> Op:
    return op._replace(refresh_ttl=False) if isinstance(op, GetOp | SearchOp) else op


def _conditions(path: list[str], wanted: Any) -> Iterator[dict[str, Any]]:
    if not isinstance(wanted, dict):
        yield {"path": path, "test": "$eq", "operand": wanted}
        return
    for name, operand in wanted.items():
        if not path or not name.startswith("$"):
            yield from _conditions([*path, name], operand)
        elif name in _COMPARISONS:
            yield {"path": path, "test": name, "operand": operand}
        else:
            raise ValueError(f"a store's filter has no operator {name}; use one of {', '.join(_COMPARISONS)}")
