"""Reading `langgraph.json`. Its paths count from its own folder."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dotenv import load_dotenv
from langgraph.store.base import IndexConfig, TTLConfig
from pydantic import BaseModel, Field

from .._errors import AppError, Invalid
from .._loading import import_app, watched
from .._values import Shape
from ._store import StoreSettings


class _Described(BaseModel):
    path: str


class _Index(BaseModel):
    embed: str
    dims: int | None = None
    fields: list[str] | None = None


class _Lifetimes(BaseModel):
    default_ttl: float | None = None
    refresh_on_read: bool = True


class _Store(BaseModel):
    index: _Index | None = None
    ttl: _Lifetimes = _Lifetimes()


class _File(BaseModel):
    graphs: dict[str, str | _Described] = Field(min_length=1)
    dependencies: list[str] = []
    env: str | dict[str, str | int | float] | None = None
    store: _Store | None = None


class Project:
    def __init__(self, path: Path, file: _File) -> None:
        self._path, self._folder, self._file = path, path.absolute().parent, file

    @staticmethod
    def read(path: Path) -> "Project":
        """Also sets its variables and puts its local packages on the path, as its modules expect when imported."""
        try:
            file = Shape[_File](_File).read_json("", path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise AppError(f"{path} cannot be read ({error}); give its path from {Path.cwd()}") from None
        except Invalid as fault:
            place = f"`{fault.field.lstrip('.')}` in {path}" if fault.field else path
            example = '{"graphs": {"agent": "./agent.py:graph"}}'
            raise AppError(f"{place}: {fault.message}; the least that it holds is {example}") from None
        project = Project(path, file)
        watched.add(path.absolute())
        project._set_variables()
        project._widen_path()
        return project

    def graphs(self) -> Iterator[tuple[str, Any]]:
        for name, entry in self._file.graphs.items():
            yield name, self._value_at(entry if isinstance(entry, str) else entry.path, f"the graph `{name}`")

    def store(self) -> StoreSettings:
        store = self._file.store or _Store()
        ttl = TTLConfig(default_ttl=store.ttl.default_ttl, refresh_on_read=store.ttl.refresh_on_read)
        if store.index is None:
            return StoreSettings(None, ttl)
        embed = store.index.embed
        is_own = embed.rpartition(":")[0].endswith(".py")
        index = IndexConfig(embed=self._value_at(embed, "`store.index.embed`") if is_own else embed)
        index["fields"] = store.index.fields
        return StoreSettings(index, ttl)

    def _set_variables(self) -> None:
        """One that is set already stays, so that a deployment's secret is not replaced by a developer's."""
        if isinstance(self._file.env, str):
            watched.add(self._folder / self._file.env)
            load_dotenv(self._folder / self._file.env, encoding="utf-8-sig")
        elif self._file.env:
            for name, value in self._file.env.items():
                os.environ.setdefault(name, str(value))

    def _widen_path(self) -> None:
        local = [self._folder / name for name in self._file.dependencies if name.startswith(".")]
        for folder in [self._folder, *local]:
            for root in (folder, folder / "src"):
                if root.is_dir() and str(root.resolve()) not in sys.path:
                    sys.path.insert(0, str(root.resolve()))

    def _value_at(self, place: str, what: str) -> Any:
        source, _, attribute = place.rpartition(":")
        if not source or not attribute:
            raise AppError(f'{what} in {self._path} is "{place}"; write a file and a name in it, as "./agent.py:graph"')
        if source.endswith(".py") or "/" in source:
            if not (self._folder / source).is_file():
                raise AppError(f"{what} in {self._path} names {source}; there is no such file in {self._folder}")
            source = os.path.normpath(self._folder / source)
        module = import_app(source)
        if not hasattr(module, attribute):
            raise AppError(f"{what} in {self._path}: {source} has no `{attribute}`; name one of its top-level values")
        return getattr(module, attribute)
