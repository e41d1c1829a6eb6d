"""From the names given to `--app` to workflows."""

import importlib
import importlib.util
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ._errors import AppError
from ._hosted import Hosted
from ._wire import PROTOCOL, VERSION

watched: set[Path] = set()
"""Files beside the imported ones whose change `--reload` acts on."""


def load(names: Sequence[str]) -> list[Hosted]:
    found = {id(workflow): workflow for name in names for workflow in _load(name)}
    return list(found.values())


def _load(name: str) -> list[Hosted]:
    if name.endswith(".json"):
        return list(importlib.import_module("tidegate.langgraph").load(Path(name)))
    source, _, attribute = name.partition(":")
    module = import_app(source)
    if not attribute:
        if found := [value for value in vars(module).values() if isinstance(value, Hosted)]:
            return found
        raise AppError(
            f'{source} holds no workflow; make one at its top level with `Workflow("name", version=1, state=…)`, '
            f"or name a LangGraph graph as {source}:NAME"
        )
    if not hasattr(module, attribute):
        raise AppError(f"{source} has no `{attribute}`; name one of its top-level workflows or graphs")
    value = getattr(module, attribute)
    if isinstance(value, Hosted):
        return [value]
    if importlib.util.find_spec("langgraph") is None:
        raise AppError(f"`{attribute}` in {source} is a {type(value).__name__}; name a `Workflow` or a LangGraph graph")
    return [importlib.import_module("tidegate.langgraph").adopt(attribute, value)]


def import_app(source: str) -> ModuleType:
    """Imports a file or a dotted name. A file in a package is imported as a part of it, so relative imports work."""
    if not source.endswith(".py") and "/" not in source:
        return importlib.import_module(source)
    path = Path(source).absolute()
    if path.suffix != ".py" or not path.is_file():
        raise AppError(f"there is no Python file {source}; give its path from {Path.cwd()}, or a module's name")
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").is_file():
        root, parts = root.parent, [root.name, *parts]
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    name = ".".join(parts)
    spec = None if "." in path.stem else importlib.util.find_spec(name)
    if spec is None or not spec.origin or Path(spec.origin).resolve() != path.resolve():
        other = f"is also the module {spec.origin}" if spec else "is no name for a module"
        raise AppError(f"{source} cannot be imported, since `{name}` {other}; rename the file")
    return importlib.import_module(name)


def hello(workflows: Sequence[Hosted]) -> dict[str, Any]:
    held = [{"manifest": each.manifest(), "places": each.places(), "upgrades": each.upgrades()} for each in workflows]
    return {**identity(), "workflows": held, "files": _own_files()}


def identity() -> dict[str, Any]:
    return {"protocol": PROTOCOL, "version": VERSION, "package": str(Path(__file__).parent)}


def _own_files() -> list[str]:
    libraries = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    # Through `__dict__`, since a lazy module imports whatever it is asked for.
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return [file for file in [*files, *map(str, watched)] if isinstance(file, str) and not file.startswith(libraries)]
