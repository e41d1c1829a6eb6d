"""How the stored runs of one version become runs of the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

Rewrite = Callable[[Any], Any]


@dataclass(frozen=True)
class Upgrade:
    """With it, the old `Workflow` can be deleted.

    A rewrite gets stored JSON, and changes it or returns a new value. It must leave alone what is in the new form already.
    """

    version: int
    nodes: Mapping[str, str] = field(default_factory=dict)
    rewrites: Mapping[tuple[str, str | None], Rewrite] = field(default_factory=dict)
    """By the part that they rewrite, and its branch."""

    @classmethod
    def from_version(cls, version: int) -> "Upgrade":
        """From `version` to the next. With nothing added it suits new nodes, and new fields with a default."""
        return cls(version)

    def state(self, rewrite: Rewrite) -> "Upgrade":
        return replace(self, rewrites={**self.rewrites, ("state", None): rewrite})

    def node(self, gone: str, node: str) -> "Upgrade":
        """A run that is due at the plain node `gone`, or failed in it, goes on at `node`."""
        return replace(self, nodes={**self.nodes, gone: node})

    def branches(self, branch: str, item: Rewrite, result: Rewrite) -> "Upgrade":
        """Rewrites each item and each result of a run that is in the middle of the fan-out to `branch`."""
        return replace(self, rewrites={**self.rewrites, ("item", branch): item, ("result", branch): result})


def described(upgrade: Upgrade) -> dict[str, Any]:
    branches = [branch for part, branch in upgrade.rewrites if part == "item"]
    has_state = ("state", None) in upgrade.rewrites
    return {"from": upgrade.version, "state": has_state, "nodes": upgrade.nodes, "branches": branches}


def rewritten(upgrade: Upgrade, part: str, branch: str | None, value: Any) -> Any:
    new = upgrade.rewrites[part, branch](value)
    return value if new is None else new
