"""Between Python's types and JSON, through pydantic."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from ._errors import Invalid

T = TypeVar("T")


class Shape(Generic[T]):
    """A type: a pydantic model, a dataclass, a `TypedDict`, or anything else that pydantic takes."""

    def __init__(self, kind: Any, *, by_alias: bool = True) -> None:
        self._adapter: TypeAdapter[T] = TypeAdapter(kind)
        self._by_alias = by_alias

    def schema(self, mode: Literal["validation", "serialization"] = "validation") -> dict[str, Any]:
        return self._adapter.json_schema(by_alias=self._by_alias, mode=mode)

    def read(self, root: str, value: Any) -> T:
        """By way of its text, since a strict model takes a date or a tuple only from JSON."""
        return self.read_json(root, to_json(value))

    def read_json(self, root: str, text: bytes | str) -> T:
        try:
            return self._adapter.validate_json(text, by_alias=self._by_alias, by_name=not self._by_alias or None)
        except ValidationError as refusal:
            first = refusal.errors()[0]
            path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
            raise Invalid(root + path, first["msg"].removeprefix("Value error, ")) from None

    def write_json(self, root: str, value: T) -> bytes:
        """Refuses what could not be read back, while the step that made it can still be mended and retried."""
        try:
            text = self._adapter.dump_json(value, by_alias=self._by_alias, round_trip=True, warnings=False)
        except ValueError as error:
            raise Invalid(root, f"is not JSON ({error})") from None
        self.read_json(root, text)
        return text

    def write(self, root: str, value: T) -> Any:
        return from_json(self.write_json(root, value))

    def given_fields(self, value: T) -> dict[str, Any]:
        """Of a pydantic model, those that were set; of any other type, all."""
        fields: dict[str, Any] = self._adapter.dump_python(value, mode="json", by_alias=False, exclude_unset=True)
        return fields

    @functools.cached_property
    def fields(self) -> set[str]:
        """The only fields that it keeps, or none if it keeps any."""
        schema = self.schema()
        return set() if schema.get("additionalProperties") else set(schema.get("properties", ()))


shape_of: Callable[[Any], Shape[Any]] = functools.lru_cache(maxsize=1024)(Shape)


def subschemas(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, dict):
        yield schema
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from subschemas(inner)


def hint(*, media_type: str | None = None, **hints: Any) -> Any:
    """Tells the console how to show a field: `Annotated[float, hint(show="score")]`."""
    extra: dict[str, Any] = {"x-tidegate": hints} if hints else {}
    return Field(json_schema_extra=extra | ({"contentMediaType": media_type} if media_type else {}))
