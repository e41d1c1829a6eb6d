"""Real workers, and nodes that misbehave."""

import json
import os
import signal
from pathlib import Path

import pytest
from shell import until

APP = """
import asyncio, ctypes, logging, os, subprocess, time
from pathlib import Path
from tidegate import END, Next, RetryPolicy, Workflow

logging.basicConfig(level=logging.INFO)

def flow(**options):
    def add(function):
        globals()[f"{function.__name__}_flow"] = workflow = Workflow(function.__name__)
        workflow.node(to=[END], **options)(function)
    return add

def announce(ctx):
    logging.getLogger("shop").info("%s is in %d", ctx.run_id, os.getpid())

@flow()
async def bystander(ctx, state):
    announce(ctx)
    while not Path("go").exists() and ctx.attempt < 3:  # a worker runs one suspect at a time
        await asyncio.sleep(0.01)
    return Next.end({"failures": ctx.failures, "attempt": ctx.attempt, "process": os.getpid()})

@flow()
async def hog(ctx, state):
    ctypes.PyDLL(None).sleep(5)  # holds the GIL
    return Next.end(ctx.attempt)

@flow()
async def blunt(ctx, state):
    thread = ctx.thread().result()
    announce(ctx)
    while not Path("go").exists():
        time.sleep(0.01)
    return Next.end([thread, "x" * 900_000])

@flow()
async def crash(ctx, state):
    ctypes.string_at(0)

@flow(timeout=0.5, retry=RetryPolicy(attempts=1))
async def spin(ctx, state):
    announce(ctx)
    while True:
        pass

@flow(timeout=0.5, retry=RetryPolicy(attempts=1))
def doze(ctx, state):
    announce(ctx)
    time.sleep(1000)

@flow()
def polite(ctx, state):
    announce(ctx)
    ctx.cancellation.wait()
    print("told to stop")

@flow()
async def parent(ctx, state):
    print("helper", subprocess.Popen(["sleep", "1000"]).pid)
    announce(ctx)
    ctypes.PyDLL(None).sleep(1000)
"""


@pytest.fixture
def serve(shell, monkeypatch):
    monkeypatch.setenv("TIDEGATE__WORKER__LEASE_SECONDS", "2")
    shell.write("app.py", APP)
    return lambda *flags: shell.serve("--app", "app.py", *flags)


def process_of(server, run, times=1):
    return int(server.logged(f"{run.id} is in ", times).split(" is in ")[1].split()[0])


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def outcomes(client, run):
    return [
        attempt["outcome"] for attempt in client.http.get(f"/v1/runs/{run.id}/steps").json()["items"][0]["attempts"]
    ]


def test_a_node_that_holds_the_gil_for_two_leases_keeps_its_step(serve, shell):
    _, client = serve()
    shell.spawn("worker", "--app", "app.py").logged("the worker is ready")
    assert client.wait(client.submit("hog")).output == 1


@pytest.mark.parametrize("loop", ["", "import uvloop; asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())"])
def test_replies_and_checks_get_through_while_a_node_blocks_the_loop(shell, loop):
    shell.write("app.py", APP + loop)
    server, client = shell.serve("--app", "app.py")
    blocking = client.submit("blunt", thread="ticket")
    process_of(server, blocking)
    checked_meanwhile = client.submit("bystander")
    Path("go").touch()
    assert client.wait(blocking).output == ["ticket", "x" * 900_000]
    assert client.wait(checked_meanwhile).output["attempt"] == 1


def test_a_crash_fails_only_the_step_that_causes_it(serve):
    server, client = serve()
    innocent = client.submit("bystander")
    process_of(server, innocent)
    guilty = client.wait(client.submit("crash"))
    Path("go").touch()
    assert guilty.status == "failed" and "SIGSEGV" in json.dumps(client.http.get(f"/v1/runs/{guilty.id}/steps").json())
    assert outcomes(client, guilty) == ["crashed"] * 5
    assert client.wait(innocent).output["failures"] == 0


def test_a_node_that_blocks_the_loop_past_its_timeout_is_killed(serve):
    server, client = serve()
    innocent = client.submit("bystander")
    process = process_of(server, innocent)
    assert "timeout" in client.wait(client.submit("spin")).error.message
    assert process_of(server, innocent, times=2) != process
    Path("go").touch()
    assert client.wait(innocent).output["failures"] == 0
    assert "crashed" not in outcomes(client, innocent) and not is_alive(process)


def test_a_thread_past_its_timeout_is_killed_once_its_neighbours_have_finished(serve):
    server, client = serve()
    innocent = client.submit("bystander")
    process = process_of(server, innocent)
    assert "timeout" in client.wait(client.submit("doze")).error.message
    server.logged("has not stopped")
    assert process_of(server, client.submit("polite")) != process
    Path("go").touch()
    assert client.wait(innocent).output == {"failures": 0, "attempt": 1, "process": process}
    until(lambda: not is_alive(process))


def test_a_cancel_reaches_the_node_and_its_logs_name_the_step(serve, monkeypatch):
    monkeypatch.setenv("TIDEGATE_LOG_FORMAT", "json")
    server, client = serve()
    run = client.submit("polite")
    record = json.loads(server.logged(f"{run.id} is in "))
    assert (record["run"], record["step"], record["node"], record["logger"]) == (run.id, 1, "polite", "shop")
    client.cancel(run)
    server.logged("told to stop")


def test_processes_share_the_steps_and_finish_them_when_the_worker_stops(serve):
    server, client = serve("--processes", "2")
    processes = [process_of(server, client.submit("bystander")) for _ in range(2)]
    assert len(set(processes)) == 2
    for process in (server.child.pid, *processes):
        os.kill(process, signal.SIGTERM)
    server.logged("finishing the running steps")
    Path("go").touch()
    assert server.child.wait() == 0
    server.logged("the node has done its work", times=2)


def test_nothing_outlives_a_worker_that_is_killed(serve):
    server, client = serve()
    processes = [process_of(server, client.submit("parent")), int(server.logged("helper").split()[1])]
    assert all(map(is_alive, processes))
    server.kill()
    until(lambda: not any(map(is_alive, processes)))


def test_reload_takes_up_a_change_and_passes_over_a_broken_one(shell):
    app = 'from tidegate import *\nimport words\nw = Workflow("w")\nw.node(to=[END], name="n")(lambda c, s: Next.end(words.word))\n'
    shell.write("app.py", app)
    shell.write("words.py", "word = 'one'")
    worker = shell.spawn("worker", "--app", "app.py", "--reload")
    worker.logged("the worker is ready")

    def word():
        return json.loads(shell.run("submit", "w", "--input", "null", "--wait", "--json").stdout)["output"]

    shell.write("words.py", "word = (")
    worker.logged("SyntaxError")
    assert word() == "one"
    shell.write("words.py", "word = 'two'")
    worker.logged("the worker is ready", times=2)
    assert word() == "two"
