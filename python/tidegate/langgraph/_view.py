"""Any value as JSON, for the API and the console. Checkpoints are not made from it."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json


def encoded(value: Any) -> bytes:
    try:
        return to_json(value, by_alias=False, bytes_mode="base64", inf_nan_mode="null", fallback=_unknown)
    except ValueError:
        return to_json(_in_parts(value))


def view(value: Any) -> Any:
    return from_json(encoded(value))


def _unknown(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _in_parts(value: Any) -> Any:
    """So that half a surrogate pair, or bytes in a model, spoil only their own place."""
    if isinstance(value, BaseModel):
        value = dict(value)
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {_in_parts(str(key)): view(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [view(inner) for inner in value]
    return (value if isinstance(value, str) else repr(value)).encode(errors="replace").decode()
