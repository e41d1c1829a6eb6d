"""Runs that a deleted version left behind."""

from shell import until

OLD = """
from pydantic import BaseModel
from tidegate import END, Next, StepError, Workflow

class Guest(BaseModel):
    name: str

w = Workflow("party", state=Guest, remembers=True)

@w.node(to=["greet", "seat", END])
def arrive(ctx, state):
    return {"fan": Next.fan_out("seat", [1, 2]), "end": Next.end(None)}.get(state.name, Next.node("greet"))

@w.node(to=[END])
def greet(ctx, state):
    raise StepError.fatal("not written yet")

def seat(ctx, item: int) -> int:
    if item == 2:
        raise StepError.not_before(0.2, "not written yet")
    return item * 10

@w.fan_out(seat, to=[END])
def toast(ctx, state, results: list[int]):
    return Next.end(results)
"""

NEW = """
from pydantic import BaseModel
from tidegate import END, Next, Upgrade, Workflow

class Guests(BaseModel):
    names: list[str]

def to_list(state):
    if state.get("name") == "nobody":
        raise ValueError("no such guest")
    if "name" in state:
        state["names"] = [state.pop("name")]

def start(name, last):
    return Guests(names=[*(last.names if last else []), name])

w = Workflow("party", version=2, state=Guests, input=str, start=start, remembers=True)
w.upgrade(Upgrade.from_version(1).state(to_list).node("greet", "welcome").branches("seat", str, str))

@w.node(to=["welcome", "seat"])
def arrive(ctx, state):
    return Next.node("welcome")

@w.node(to=[END])
def welcome(ctx, state):
    return Next.end(state.names)

def seat(ctx, item: str) -> str:
    return item + "!"

@w.fan_out(seat, to=[END])
def toast(ctx, state, results: list[str]):
    return Next.end(state.names + results)
"""


def test_an_upgrade_moves_failed_runs_fan_outs_and_threads(shell):
    shell.write("app.py", OLD)
    server, client = shell.serve("--app", "app.py")
    failed, refused = (client.wait(client.submit("party", {"name": name})) for name in ("Ada", "nobody"))
    client.wait(client.submit("party", {"name": "end"}, thread="table"))
    fanning = client.submit("party", {"name": "fan"})
    steps = f"/v1/runs/{fanning.id}/steps"
    until(lambda: [step["status"] for step in client.http.get(steps).json()["items"]].count("succeeded") == 2)
    server.child.terminate()
    server.child.wait()

    shell.write("app.py", NEW.replace('"greet", "welcome"', '"greet", "welcom"'))
    assert "an upgrade names `welcom`" in shell.run("graph", "party", "--app", "app.py", code=2).stderr
    shell.write("app.py", NEW)
    _, client = shell.serve("--app", "app.py")
    assert client.wait(fanning).output == ["fan", "10", "2!"]
    assert client.wait(client.submit("party", "Bo", thread="table")).output == ["end", "Bo"]
    client.http.post(f"/v1/runs/{failed.id}/retry").raise_for_status()
    assert client.wait(failed).output == ["Ada"]
    refusal = client.http.post(f"/v1/runs/{refused.id}/retry")
    assert refusal.status_code == 422 and "no such guest" in refusal.text
    assert client.http.get(f"/v1/runs/{refused.id}").json()["version"] == 1
