"""Serves LangGraph apps as they are. `--app` imports this by itself, and an app never does."""

import logging
from importlib import metadata
from pathlib import Path
from typing import Any

from .._errors import AppError
from .._hosted import Hosted


def load(path: Path) -> list[Hosted]:
    """The graphs of a `langgraph.json`."""
    _require_langgraph()
    from ._project import Project
    from ._settings import Settings
    from ._workflow import GraphWorkflow

    project = Project.read(path)
    store = project.store()
    workflows: list[Hosted] = [GraphWorkflow(name, value, store) for name, value in project.graphs()]
    names = [workflow.name for workflow in workflows]
    # Only a warning, since workers with other apps may share the config.
    for name in Settings.by_workflow().keys() - names:
        logging.getLogger("tidegate").warning("`[langgraph.%s]` names none of %s: %s", name, path, ", ".join(names))
    return workflows


def adopt(name: str, value: Any) -> Hosted:
    """A compiled graph, a builder, or a function that returns one."""
    _require_langgraph()
    from ._store import StoreSettings
    from ._workflow import GraphWorkflow

    return GraphWorkflow(name, value, StoreSettings())


def _require_langgraph() -> None:
    remedy = "run `pip install 'tidegate[langgraph]'`"
    try:
        version = metadata.version("langgraph")
    except metadata.PackageNotFoundError:
        raise AppError(f"LangGraph is not installed; {remedy}") from None
    if not version.startswith("1."):
        raise AppError(f"LangGraph {version} is installed, and Tidegate is tested with 1.x; {remedy}")
