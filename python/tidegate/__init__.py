"""Durable workflows that wait for people. `tidegate.client` has the HTTP API, and `tidegate.testing` the test kit."""

from . import _folder  # noqa: F401 - before any module that the working folder could shadow
from ._chat import Message, Tool, ToolCall
from ._clients import meter_clients
from ._collections import Collection, Document, Hit
from ._context import Ctx
from ._errors import BranchError, Invalid, StepError, Wait
from ._graph import Check
from ._limits import Permit, Reservation, SharedLimit, Usage
from ._next import END, GateTerms, Next
from ._node import RetryPolicy
from ._pending import Pending
from ._runs import Event, GateVisit, Run, RunError
from ._upgrade import Upgrade
from ._values import hint
from ._wire import VERSION
from ._workflow import Workflow

__version__ = VERSION
__all__ = [
    "END",
    "BranchError",
    "Check",
    "Collection",
    "Ctx",
    "Document",
    "Event",
    "GateTerms",
    "GateVisit",
    "Hit",
    "Invalid",
    "Message",
    "Next",
    "Pending",
    "Permit",
    "Reservation",
    "RetryPolicy",
    "Run",
    "RunError",
    "SharedLimit",
    "StepError",
    "Tool",
    "ToolCall",
    "Upgrade",
    "Usage",
    "Wait",
    "Workflow",
    "hint",
    "meter_clients",
]
