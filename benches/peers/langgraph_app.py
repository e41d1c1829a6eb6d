"""One LangGraph chain, in one Python process: on `AsyncPostgresSaver`, and as an app of Tidegate's."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import uvloop

from compare import HERE, TARGET, scratch_database
from on_langgraph import count_up, line
from on_tidegate import chains, serving
from workloads import STEPS, database_bytes

WARM_UP, RUNS = 16, 500
chain = line(*[count_up] * STEPS)
# The same kind of event loop as on the other side.
asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())

Figures = dict[str, float]


def on_tidegate(url: str) -> Figures:
    os.environ["DATABASE_URL"], given = url, {"run": "any", "number": 0}
    with serving(f"{Path(__file__).resolve()}:chain", []) as client:
        chains(client, WARM_UP, "chain", **given)
        size, began = database_bytes(url), time.perf_counter()
        runs = chains(client, RUNS, "chain", **given)
        wall, stored = time.perf_counter() - began, database_bytes(url) - size
        if any((client.run(run).output or {}).get("number") != STEPS for run in runs):
            raise RuntimeError("a run did not take all its steps")
    return {"steps_per_s": RUNS * STEPS / wall, "bytes_per_run": stored / RUNS}


def on_postgres_saver(url: str, lanes: int) -> Figures:
    command = [sys.executable, "-B", str(HERE / "on_langgraph.py"), "chain", str(lanes)]
    figures: Figures = json.loads(subprocess.check_output(command, env=os.environ | {"DATABASE_URL": url}))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tidegate", default=str(TARGET / "release/tidegate"), help="the program to measure")
    arguments = parser.parse_args()
    server = os.environ.get("DATABASE_URL") or subprocess.check_output([arguments.tidegate, "db", "url"], text=True)
    os.environ.update(TIDEGATE_BINARY=arguments.tidegate, TIDEGATE_PYTHON=sys.executable)
    rounds: dict[str, list[Figures]] = {}
    for _ in range(arguments.rounds):
        for lanes in (0, 8, 16):
            with scratch_database(server.strip()) as url:
                figures = on_postgres_saver(url, lanes) if lanes else on_tidegate(url)
            rounds.setdefault(f"AsyncPostgresSaver, {lanes} at a time" if lanes else "Tidegate", []).append(figures)
    for figure in ("steps_per_s", "bytes_per_run"):
        print(f"\n{figure:40}{'median':>10}{'range':>20}   Tidegate has")
        ours = median(each[figure] for each in rounds["Tidegate"])
        for name, measured in rounds.items():
            values = [each[figure] for each in measured]
            spread = f"{min(values):,.0f} to {max(values):,.0f}"
            print(f"  {name:38}{median(values):>10,.0f}{spread:>20}   {ours / median(values):.2f} times that")


if __name__ == "__main__":
    main()
