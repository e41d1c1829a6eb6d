"""From JSON that came through the API to a graph's values. Only the app's own annotations name a class."""

import dataclasses
import operator
from collections.abc import Iterator, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.channels import BaseChannel
from langgraph.constants import START
from langgraph.graph import add_messages
from pydantic import BaseModel, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from typing_extensions import is_typeddict

from .._errors import Invalid
from .._values import Shape
from ._source import Graph

_MESSAGES = {"type": ["array", "object", "string"], "x-tidegate": {"show": "messages"}}
_JSON = (str, int, float, bool, type(None), list, dict, Any, object)


@dataclasses.dataclass
class _Field:
    annotation: Any
    is_messages: bool = False
    is_reduced: bool = False
    shape: Shape[Any] | None = None
    """Set where the annotation names a class that JSON does not have."""

    @staticmethod
    def of(annotation: Any, channel: object = None) -> "_Field":
        reducer = getattr(channel, "operator", None) or getattr(channel, "reducer", None)
        classes = list(_classes(annotation))
        holds_messages = any(issubclass(kind, BaseMessage) for kind in classes)
        if reducer is add_messages or (holds_messages and get_origin(annotation) not in (None, Union, UnionType, dict)):
            return _Field(Any, True, reducer is not None)
        # What another reducer takes need not be what it holds.
        if reducer not in (None, operator.add) or not _has_schema(annotation):
            return _Field(Any, False, reducer is not None)
        is_plain = all(kind in _JSON or is_typeddict(kind) for kind in classes)
        return _Field(annotation, False, reducer is not None, None if is_plain else Shape(annotation))

    def read(self, path: str, value: Any) -> Any:
        if self.is_messages:
            try:
                return convert_to_messages(value if isinstance(value, list) else [value])
            except (ValueError, TypeError, KeyError, AttributeError, NotImplementedError):
                example = '[{"role": "user", "content": "Hello"}]'
                raise Invalid(path, f"holds something that is no message; write messages like {example}") from None
        return self.shape.read(path, value) if self.shape and value is not None else value


class Inputs:
    def __init__(self, graph: Graph) -> None:
        builder = getattr(graph, "builder", None)
        self._schema: Any = builder.input_schema if builder else None
        self._is_model = isinstance(self._schema, type) and issubclass(self._schema, BaseModel)
        self._fields: dict[str, _Field] = {}
        for schema in builder.schemas if builder else ():
            for name, annotation in get_type_hints(schema).items():
                if isinstance(channel := graph.channels.get(name), BaseChannel):
                    self._fields.setdefault(name, _Field.of(annotation, channel))
        self._names = [name for name in builder.schemas[self._schema] if name in self._fields] if builder else []
        start = graph.channels.get(START)
        self._whole = _Field.of(start.ValueType if isinstance(start, BaseChannel) and not builder else Any)

    def schema(self) -> dict[str, Any]:
        """No field is required, since the thread may hold it."""
        if not self._names:
            return Shape(self._whole.annotation).schema()
        fields: dict[str, Any] = {}
        for name in self._names:
            annotation = self._fields[name].annotation
            if self._is_model and annotation is not Any:
                own = self._schema.model_fields[name]
                limits = Annotated[(annotation, *own.metadata)] if own.metadata else annotation
                fields[f"field_{name}"] = (limits, Field(alias=name, title=own.title, description=own.description))
            else:
                fields[f"field_{name}"] = (Union[annotation, None], Field(alias=name))  # noqa: UP007
        schema: dict[str, Any] = create_model("Input", **fields).model_json_schema()
        for name, field in schema["properties"].items():
            field |= _MESSAGES if self._fields[name].is_messages else {}
        return {key: value for key, value in schema.items() if key not in ("required", "title")}

    def check(self, value: Any, *, has_thread: bool) -> None:
        read = self.read(value)
        if not self._names:
            return
        if value and value.keys().isdisjoint(self._names):
            raise Invalid(f"input.{next(iter(value))}", f"is not read; the graph takes {', '.join(self._names)}")
        if not self._is_model:
            return
        try:
            self._schema.model_validate(read, by_name=True)
        except ValidationError as refusal:
            for fault in refusal.errors():
                field = self._fields.get(str(fault["loc"][0])) if fault["loc"] else None
                is_absent = fault["type"] == "missing" and len(fault["loc"]) == 1
                is_reduced = field is not None and field.is_reduced and (is_absent or field.annotation is Any)
                if not (is_reduced or (has_thread and (is_absent or not fault["loc"]))):
                    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
                    raise Invalid(f"input{path}", fault["msg"].removeprefix("Value error, ")) from None

    def read(self, value: Any) -> Any:
        return self.read_fields("input", value) if self._names else self._whole.read("input", value)

    def read_fields(self, root: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """LangGraph itself builds the fields of a pydantic state, for each node."""
        read = dict(values)
        for name in values.keys() & self._fields.keys():
            if self._fields[name].is_messages or not self._is_model:
                read[name] = self._fields[name].read(f"{root}.{name}", values[name])
        return read


def _classes(annotation: Any) -> Iterator[type]:
    origin = get_origin(annotation)
    if origin is None and isinstance(annotation, type):
        yield annotation
    elif origin in (set, frozenset, tuple):
        yield origin
    for inner in () if origin is Literal else get_args(annotation):
        yield from _classes(inner)


def _has_schema(annotation: Any) -> bool:
    try:
        TypeAdapter(annotation).json_schema()
    except (PydanticUserError, NameError):
        return False
    return True
