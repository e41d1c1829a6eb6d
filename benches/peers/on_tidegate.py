"""Tidegate with its nodes in Python, as `tidegate serve --app` runs them. Runs are submitted and read over HTTP."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile

from tidegate import END, Ctx, Next, Workflow
from tidegate.client import Client

from workloads import STEPS, note_start, starts_of


@dataclass
class Line:
    place: int = 0


line = Workflow("line", state=Line)


@line.node(to=["link", END])
async def link(ctx: Ctx, state: Line) -> Next:
    note_start(ctx.run_id)
    state.place += 1
    return Next.node("link") if state.place < STEPS else Next.end(starts_of(ctx.run_id, STEPS))


@contextmanager
def serving(app: str, flags: list[str]) -> Iterator[Client]:
    program = os.environ["TIDEGATE_BINARY"]
    key = subprocess.check_output([program, "keys", "create", "--role", "admin", "--name", "bench"], text=True)
    command = [program, "serve", "--app", app, "--listen", "127.0.0.1:0", *flags]
    with NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as server:
        try:
            while "listening on " not in (logged := Path(log.name).read_text()):
                if server.poll() is not None:
                    sys.exit(logged)
                time.sleep(0.05)
            with Client(logged.split("listening on ")[1].split()[0], key) as client:
                yield client
        finally:
            server.terminate()


def chains(client: Client, count: int, workflow: str = "line", **given: object) -> list[str]:
    """Returns once all have ended."""
    batch = client.http.post("/v1/runs/batch", json={"items": [{"workflow": workflow, "input": given}] * count})
    runs = [run["id"] for run in batch.raise_for_status().json()["items"]]
    client.wait(runs[-1])
    for status in ("queued", "running"):
        for run in client.http.get("/v1/runs", params={"status": status, "limit": 1000}).json()["items"]:
            client.wait(run["id"])
    return runs


def starts(client: Client, run: str) -> list[float]:
    if (ended := client.wait(run)).status != "succeeded":
        raise RuntimeError(f"run {run} is {ended.status}: {ended.error}")
    return list(ended.output)


def measure(client: Client, workload: str) -> dict[str, float]:
    chains(client, 256)
    if workload == "latency":
        runs = [starts(client, client.submit("line", {}).id) for _ in range(100)]
        return {"step_p50_ms": median(later - start for run in runs for start, later in pairwise(run)) * 1000}
    began = time.perf_counter()
    ended = chains(client, 500)
    wall = time.perf_counter() - began
    times = [start for run in ended for start in starts(client, run)]
    if max(times) > began + wall:
        raise RuntimeError("a step began after the clock was stopped")
    return {"steps_per_s": len(times) / wall}


if __name__ == "__main__":
    with serving(__file__, sys.argv[2:]) as client:
        print(json.dumps(measure(client, sys.argv[1])))
