"""Fails on an import circle in any crate, and on an import in the engine that runs against its layers.

An import is a `use`, or a path from `crate::` or `super::`, followed through re-exports to the file that defines the name.
A module and those inside it are one whole, so a circle is among siblings: files, or folders with all that they hold.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ENGINE = Path("crates/engine/src")
LAYERS = ["model", "machine", "store", "catalog", "step", "workflow", "queue", "client", "engine", "testing"]

Name = tuple[str, ...]

NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|\br(#*)".*?"\1|\'(?:\\.|[^\\\'])\'|"(?:\\.|[^\\"])*"', re.DOTALL)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])(\w+(?:::\w+)+)")


@dataclass
class Module:
    file: Path
    uses: list[Name] = field(default_factory=list)
    # What each name that a `use` brings in stands for.
    aliases: dict[str, Name] = field(default_factory=dict)


def leaves(tree: str) -> Iterator[tuple[Name, str]]:
    """Each path of a `use` tree, with the name that it brings in."""
    stack: list[Name] = [()]
    path: Name = ()
    for token in re.findall(r"\w+(?: as \w+)?|[{},*]", tree + ","):
        if token == "{":
            stack.append(stack[-1] + path)
        elif token not in ",}":
            path += (token,)
            continue
        elif path:
            last, _, alias = path[-1].partition(" as ")
            whole = stack[-1] + path[:-1] + ((last,) if last != "self" else ())
            yield whole, alias or whole[-1]
        if token == "}":
            stack.pop()
        path = ()


def read(source: Path) -> dict[Name, Module]:
    def name_of(file: Path) -> Name:
        parts = file.relative_to(source).with_suffix("").parts
        return parts[:-1] if parts[-1] in ("mod", "lib") else parts

    files = [file for file in sorted(source.rglob("*.rs")) if file.name != "main.rs"]
    modules = {name_of(file): Module(file) for file in files}
    for name, module in modules.items():

        def absolute(path: Name, here: Name = name) -> Name | None:
            if path[0] == "crate":
                return path[1:]
            if path[0] not in ("super", "self") and (*here, path[0]) not in modules:
                return None
            while path and path[0] in ("super", "self"):
                here, path = here[:-1] if path[0] == "super" else here, path[1:]
            return here + path

        code = INLINE_TESTS.sub("", NOT_CODE.sub("", module.file.read_text(encoding="utf-8")))
        for is_export, tree in USE.findall(code):
            for path, alias in leaves(tree):
                if (target := absolute(path)) is not None:
                    module.aliases[alias] = target
                    module.uses += [] if is_export else [target]
        paths = (absolute(tuple(path.split("::"))) for path in PATH.findall(USE.sub("", code)))
        module.uses += [path for path in paths if path is not None]
    return modules


def definer(modules: dict[Name, Module], path: Name) -> Name:
    length = max(length for length in range(len(path) + 1) if path[:length] in modules)
    module, rest = path[:length], path[length:]
    target = modules[module].aliases.get(rest[0]) if rest else None
    return definer(modules, target + rest[1:]) if target and target != path[: length + 1] else module


def upward(modules: dict[Name, Module]) -> Iterator[str]:
    for name, module in modules.items():
        if name and name[0] not in LAYERS:
            yield f"{module.file} is in no layer; move it to one of {', '.join(LAYERS)}"
        elif name:
            allowed = LAYERS[: LAYERS.index(name[0]) + 1]
            for path in module.uses:
                if not path or path[0] not in allowed:
                    yield f"{module.file} imports `crate::{'::'.join(path)}`; it may use only {', '.join(allowed)}"


def circles(modules: dict[Name, Module]) -> Iterator[str]:
    # From sibling to sibling, with one import that joins them.
    imports: dict[Name, dict[Name, str]] = {}
    for name, module in modules.items():
        for target in (definer(modules, path) for path in module.uses):
            fork = next((depth for depth, (a, b) in enumerate(zip(name, target, strict=False), 1) if a != b), None)
            if fork is not None:
                imports.setdefault(name[:fork], {})[target[:fork]] = f"{module.file} imports {modules[target].file}"
    while True:
        try:
            TopologicalSorter(imports).prepare()
            return
        except CycleError as error:
            circle: list[Name] = error.args[1][::-1]
            yield "a circle: " + "; ".join(imports[a][b] for a, b in pairwise(circle))
            del imports[circle[0]][circle[1]]


def main() -> int:
    sources = sorted(lib.parent for pattern in ("src/lib.rs", "*/*/src/lib.rs") for lib in Path().glob(pattern))
    found = [*upward(read(ENGINE)), *(circle for source in sources for circle in circles(read(source)))]
    print("\n".join(found) or f"{len(sources)} crates have no circle, and the engine keeps to its layers")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
