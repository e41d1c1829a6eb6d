"""`--app`, and apps that cannot be served."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tidegate

HEAD = "from dataclasses import dataclass\nfrom pydantic import BaseModel, SecretStr\nfrom tidegate import *\n"
NODE = "@w.node(to=[END])\ndef only(ctx, state): ...\n"

BROKEN = {
    "import": ("import no_such_thing\n", 'app.py", line 4', "No module named 'no_such_thing'", "install it"),
    "syntax": ("def (:\n", 'app.py", line 4', "SyntaxError", "mend the line"),
    "exit": ("raise SystemExit(0)\n", 'app.py", line 4', "SystemExit"),
    "empty": ("", "app.py holds no workflow", "Workflow("),
    "edge": (
        'w = Workflow("w")\n@w.node(to=["aproval"])\ndef a(ctx, state): ...\n@w.gate(to=[END])\ndef approval(c, s, d): ...\n',
        "app.py:5: ",
        "did you mean `approval`?",
    ),
    "unreached": (f'w = Workflow("w")\n{NODE}@w.node(to=[END])\ndef lost(c, s): ...\n', "app.py:7: ", "`lost`", "`to="),
    "state": (
        f'import socket\n@dataclass\nclass S:\n    line: socket.socket\nw = Workflow("w", state=S)\n{NODE}',
        "app.py:8: the state of `w` is not JSON",
        "socket.socket",
        "build it from",
    ),
    "list": (f'w = Workflow("w", state=list[int])\n{NODE}', "app.py:4: ", "stored by field"),
    "secret": (
        f'class S(BaseModel):\n    key: SecretStr\nw = Workflow("w", state=S)\n{NODE}',
        "app.py:6: ",
        "asterisks",
    ),
    "arguments": (
        'w = Workflow("w")\n@w.node(to=[END])\ndef only(state): ...\n',
        "app.py:5: ",
        "must take (ctx, state)",
    ),
    "to": ('w = Workflow("w")\n@w.node(to=END)\ndef only(c, s): ...\n', "app.py:5: ", "a list of names"),
    "option": ('w = Workflow("w")\n@w.node(to=[END], retries=3)\ndef only(c, s): ...\n', "app.py:5: ", "`retries`"),
    "twice": (
        f'w = Workflow("w")\n{NODE}v = w\nw = Workflow("w")\n{NODE}',
        "app.py:8: ",
        "app.py:4",
        "name and version",
    ),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_app_stops_start_up_with_its_place_and_a_remedy(case, shell):
    source, *expected = BROKEN[case]
    shell.write("app.py", HEAD + source)
    said = shell.run("worker", "--app", "app.py", "--processes", "2", code=2).stderr
    assert said.count("error: ") == 1 and all(part in said for part in expected), said


def test_a_wrong_file_interpreter_or_package_is_named(shell, monkeypatch):
    def refusal(app):
        return shell.run("graph", "w", "--app", app, code=2).stderr

    shell.write("app.py", f'{HEAD}w = Workflow("w")\n{NODE}')
    shutil.copy("app.py", "random.py")
    assert "there is no Python file gone.py" in refusal("gone.py")
    assert "app.py has no `v`" in refusal("app.py:v")
    assert "rename the file" in refusal("random.py")

    wire = Path(shutil.copytree(Path(tidegate.__file__).parent, "old/tidegate"), "_wire.py")
    wire.write_text(wire.read_text().replace(f'"{tidegate.__version__}"', '"0.0.1"'))
    monkeypatch.setenv("PYTHONPATH", "old")
    assert f"old/tidegate is 0.0.1; run `pip install tidegate=={tidegate.__version__}`" in refusal("app.py")
    monkeypatch.delenv("PYTHONPATH")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    monkeypatch.setenv("TIDEGATE_PYTHON", "bare/bin/python")
    assert "pip install tidegate" in refusal("app.py")
    monkeypatch.setenv("TIDEGATE_PYTHON", "no-such-python")
    assert "cannot start no-such-python" in refusal("app.py")


def test_the_first_app_passes_its_test_and_runs_to_a_decided_gate(shell, provider):
    shell.run("init", "--python")
    assert "app.py" in shell.run("init", "--python", code=2).stderr
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "tidegate.testing"], check=True)
    assert '{{"approval"}}' in shell.run("graph", "refund", "--app", "app.py").stdout
    assert (
        "input.amount" in shell.run("submit", "refund", "--app", "app.py", "--input", '{"amount": []}', code=2).stderr
    )

    run = json.loads(shell.run("run", "refund", "--app", "app.py", "--input", '{"amount": 4}', "--json", code=3).stdout)
    assert run["gates"][0]["payload"] == {"amount": 4, "advice": "Answer 1"}
    shell.run("decide", run["gates"][0]["id"], '{"pay": true}')
    assert json.loads(shell.run("resume", run["id"], "--app", "app.py", "--json").stdout)["output"] == {"paid": True}


def test_the_config_names_apps_in_packages_and_what_they_print_stays_out_of_a_result(shell):
    shell.write("shop/__init__.py", "")
    shell.write("shop/words.py", "word = 'tide'")
    source = "from tidegate import *\nfrom .words import word\nprint('loading')\nw = Workflow('w')\n"
    shell.write("shop/flows.py", source + "w.node(to=[END], name='n')(lambda c, s: Next.end(word))")
    shell.write("tidegate.toml", 'apps = ["shop/flows.py", "shop.flows:w"]')
    ran = shell.run("run", "w", "--input", "null", "--json")
    assert json.loads(ran.stdout)["output"] == "tide" and "loading" in ran.stderr


def test_a_gate_that_needs_a_person_is_kept_from_yes(shell):
    app = """
        from typing import Literal
        from pydantic import BaseModel
        from tidegate import *
        class Sum(BaseModel):
            amount: int
        class Verdict(BaseModel):
            action: Literal["approve", "reject"]
        w = Workflow("w", state=Sum)
        w.node(to=["review"], name="n")(lambda c, s: Next.gate("review", s))
        @w.gate(to=[END], payload=Sum)
        def review(ctx, state, verdict: Verdict): return Next.end(verdict.action)
        w.needs_person("review")(lambda shown: "it is a lot" if shown.amount > 9 else None)
    """
    shell.write("app.py", app)
    assert "approve" in shell.run("run", "w", "--app", "app.py", "--input", '{"amount": 1}', "--yes").stdout
    assert (
        "it is a lot" in shell.run("run", "w", "--app", "app.py", "--input", '{"amount": 10}', "--yes", code=3).stderr
    )
