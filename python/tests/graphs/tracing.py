"""Lets a test see which nodes have finished, in any process, and hold a run just before one does."""

import asyncio
import functools
import inspect
import threading
from pathlib import Path

from langgraph.config import get_config

_lock = threading.Lock()


def finished(log):
    return sorted(Path(log).read_text().split()) if Path(log).exists() else []


def note(label):
    """Returns how often it has been noted in this run."""
    log = get_config()["configurable"]["log"] + ".notes"
    with _lock, open(log, "a") as file:
        file.write(f"{label}\n")
    return finished(log).count(label)


def _is_trapped(label):
    settings = get_config()["configurable"]
    log, sprung = settings["log"], Path(settings["log"] + ".trapped")
    with _lock:
        if settings.get("trap") == [label, finished(log).count(label)] and not sprung.exists():
            sprung.touch()
            return True
        with open(log, "a") as file:
            file.write(f"{label}\n")
    return False


def traced(function, label=None):
    label = label or function.__name__

    @functools.wraps(function)
    def blocking(*args, **kwargs):
        result = function(*args, **kwargs)
        if _is_trapped(label):
            threading.Event().wait()
        return result

    @functools.wraps(function)
    async def awaiting(*args, **kwargs):
        result = await function(*args, **kwargs)
        if _is_trapped(label):
            await asyncio.Event().wait()
        return result

    return awaiting if inspect.iscoroutinefunction(function) else blocking
