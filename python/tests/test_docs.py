"""Each Python block of the docs, as it stands there."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from tidegate import Invalid, Workflow

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "docs/python.md", "docs/protocol.md"]
BLOCKS = {
    f"{page}:{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL), 1)
}
STARTER = {name: (ROOT / "python/starter" / name).read_text() for name in ("app.py", "test_app.py")}


def refund(kit, provider):
    assert kit.answer(kit.start("refund", {"amount": 40}).gates[0], {"pay": False}).output == {"paid": False}


def release(kit, provider):
    run = kit.start("release", {"pages": ["a", "b"]})
    assert sorted(run.gates[0].payload["done"]) == ["Answer 1", "Answer 2"]
    assert kit.signal(kit.answer(run.gates[0], True), "published", "/fr").output == "/fr"
    provider.script = [401]
    with pytest.raises(Invalid, match="a page is missing"):
        kit.answer(kit.start("release", {"pages": ["a"]}).gates[0], True)


def inbox(kit, provider):
    provider.script = ['{"is_spam": true}'] * 2
    assert kit.start("inbox", {"text": "Buy now"}).output == {"spam": True, "like": []}
    assert len(kit.start("inbox", {"text": "Buy today"}).output["like"]) == 1


def poem(kit, provider):
    run = kit.start("poem")
    assert (run.output, run.usage.cost_usd) == ("Answer 1", pytest.approx(0.002))


@pytest.mark.parametrize("place", BLOCKS)
def test_a_block_runs(place, provider, shell, tidegate_kit, monkeypatch):
    shell.write("app.py", STARTER["app.py"])
    shell.write("block.py", BLOCKS[place])
    monkeypatch.syspath_prepend(Path.cwd())
    if "tidegate.client" in BLOCKS[place]:
        shell.serve("--app", "app.py")
        monkeypatch.setenv("TIDEGATE_URL", shell.url)
        monkeypatch.setenv("TIDEGATE_KEY", shell.key)
    names = runpy.run_path("block.py")
    is_imported = sys.modules.pop("app", None) is not None
    for name, value in names.items():
        if name.startswith("test_"):
            value(tidegate_kit)
        elif isinstance(value, Workflow) and not is_imported:
            globals()[value.name](tidegate_kit(value), provider)


def test_the_guide_shows_what_init_writes():
    assert set(STARTER.values()) <= set(BLOCKS.values())
