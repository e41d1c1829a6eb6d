"""How a node fails, and how a value or an app is refused.

Exception
├─ StepError     raised by a node or by its context: retryable or fatal
├─ BranchError   what a join gets from a branch or a child that failed
├─ Invalid       raised by a check, to refuse an input or a decision
├─ AppError      the app cannot be served
└─ ApiError      the HTTP API refused a request (in `client`)
BaseException
└─ Wait          the step gives up its slot and starts again later; `except Exception` lets it pass
"""

import traceback
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

Time = float | timedelta
"""A length of time; a number is seconds."""

# The engine keeps 8 KiB of an error, from its beginning, and a traceback says most at its end.
_HEADLINE_BYTES, _TRACEBACK_BYTES = 1500, 6500
_OWN_FOLDER = str(Path(__file__).parent)


def seconds(time: Time) -> float:
    length = time.total_seconds() if isinstance(time, timedelta) else time
    if not isinstance(length, int | float) or not 0 <= length < 1e12:
        raise StepError.fatal(f"{time!r} is no length of time; give a timedelta or a number of seconds, from 0 up")
    return length


class Wait(BaseException):
    """Ends the attempt at no cost in attempts: the step waits for a limit, a budget or a time."""

    def __init__(self, message: str, how: dict[str, Any]) -> None:
        super().__init__(message)
        self.how = how


class StepError(Exception):
    """A node's failure. Any other exception counts as a retryable one."""

    def __init__(self, message: str, is_fatal: bool = False) -> None:
        super().__init__(message)
        self.is_fatal = is_fatal

    @staticmethod
    def retryable(message: str) -> "StepError":
        """Uses up an attempt. The step is tried again after a backoff, if it has attempts left."""
        return StepError(message)

    @staticmethod
    def fatal(message: str) -> "StepError":
        """Fails the step at once."""
        return StepError(message, is_fatal=True)

    @staticmethod
    def not_before(wait: Time, message: str) -> Wait:
        """Frees the slot and runs the step again after `wait`, without using up an attempt."""
        return Wait(message, {"wait_seconds": seconds(wait)})


class BranchError(Exception):
    """The last error of a branch or a child that failed for good. Raising it fails the step at once."""


class Invalid(Exception):
    """Refuses the value at `field`, such as `input.amount`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field}: {message}")
        self.field, self.message = field, message


class AppError(Exception):
    """Stops start-up. The message names the place and the remedy."""


def describe(error: BaseException) -> str:
    """The error on a line, and then its traceback from the user's first frame on."""
    frames = error.__traceback__
    while frames and _is_plumbing(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    is_own = isinstance(error, StepError | BranchError | Invalid | AppError)
    headline = str(error) if is_own else f"{type(error).__name__}: {error}".removesuffix(": ")
    headline = headline.encode(errors="replace")[: None if is_own else _HEADLINE_BYTES].decode(errors="ignore")
    if frames is None and (is_own or not isinstance(error, SyntaxError)):
        return headline
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip().encode(errors="replace")
    if len(text) > _TRACEBACK_BYTES:
        text = text[: _TRACEBACK_BYTES // 3] + "\n…\n".encode() + text[-_TRACEBACK_BYTES * 2 // 3 :]
    return f"{headline}\n\n{text.decode(errors='ignore')}"


def failure(error: BaseException) -> dict[str, Any]:
    """What the worker is told of `error`. One of ours counts even where a library has wrapped it in its own."""
    causes = list(_causes(error, set()))
    for cause in causes:
        if isinstance(cause, Wait):
            return {"message": str(cause), **cause.how}
    if isinstance(error, Invalid):
        return {"message": error.message, "field": error.field, "fatal": True}
    ours = next((cause for cause in causes if isinstance(cause, StepError | BranchError)), None)
    is_fatal = ours is not None and (isinstance(ours, BranchError) or ours.is_fatal)
    return {"message": describe(error) if ours in (None, error) else f"{ours}\n\n{describe(error)}", "fatal": is_fatal}


def _causes(error: BaseException, seen: set[int]) -> Iterator[BaseException]:
    seen.add(id(error))
    yield error
    group = getattr(error, "exceptions", ())
    for inner in (error.__cause__, *(group if isinstance(group, tuple) else ())):
        if isinstance(inner, BaseException) and id(inner) not in seen:
            yield from _causes(inner, seen)


def _is_plumbing(file: str) -> bool:
    return file.startswith((_OWN_FOLDER, "<frozen ")) or file.endswith(("futures/thread.py", "importlib/__init__.py"))
