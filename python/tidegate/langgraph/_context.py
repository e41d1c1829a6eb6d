"""A submission's context, as the graph's `config["configurable"]` and as its runtime context."""

import dataclasses
from typing import Any

from langchain_core.runnables import RunnableConfig
from pydantic import BaseModel

from .._errors import Invalid
from .._values import shape_of

_LIMITS = ("recursion_limit", "max_concurrency")
# With these, LangGraph finds its checkpoints, its own objects and who has signed in.
_RESERVED = ("__", "checkpoint_", "langgraph_")


class Context:
    def __init__(self, given: Any) -> None:
        if not isinstance(given, dict | None) or not isinstance((given or {}).get("configurable", {}), dict):
            raise Invalid("context", 'must be a JSON object, such as {"user_id": "42"}')
        values = dict(given or {})
        self._values: dict[str, Any] = values.pop("configurable", {}) | values
        self._limits: dict[str, Any] = {name: self._values.pop(name) for name in _LIMITS if name in self._values}
        for name, limit in self._limits.items():
            if type(limit) is not int or limit < 1:
                raise Invalid(f"context.{name}", "must be a whole number from 1 up")
        for name in self._values:
            if name == "thread_id":
                raise Invalid("context.thread_id", "is not read; give it as `thread`, beside the input")
            if not Context.takes(name):
                raise Invalid(f"context.{name}", "is a name that LangGraph keeps for itself; leave it out")

    @staticmethod
    def takes(name: str) -> bool:
        return name != "thread_id" and not name.startswith(_RESERVED)

    def config(self, thread: str) -> RunnableConfig:
        config = RunnableConfig(configurable={**self._values, "thread_id": thread})
        config.update(self._limits)  # type: ignore[typeddict-item]
        return config

    def typed(self, schema: Any) -> Any:
        """With its defaults, even if nothing was given. A class that needs a value and gets none at all is None."""
        if not isinstance(schema, type) or not (issubclass(schema, BaseModel) or dataclasses.is_dataclass(schema)):
            return dict(self._values) if self._values or schema else None
        try:
            return shape_of(schema).read("context", self._values)
        except Invalid:
            if self._values:
                raise
        except TypeError:
            # Pydantic does not know the type of some field, which can then only have its default.
            names = getattr(schema, "__dataclass_fields__", ())
            return schema(**{name: value for name, value in self._values.items() if name in names})
        return None
