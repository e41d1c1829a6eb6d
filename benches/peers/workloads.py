"""The workloads of `tidegate bench`, for an engine in Python."""

import asyncio
import json
import os
import random
import secrets
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from itertools import pairwise
from statistics import median

import psycopg
import uvloop

STEPS = 10
_starts: dict[str, list[float]] = {}


def note_start(run: str) -> None:
    """Every step begins with this."""
    _starts.setdefault(run, []).append(time.perf_counter())


def large_text() -> str:
    return secrets.token_urlsafe(75_000)


class Engine(ABC):
    """Each method returns once its run has ended, or has parked."""

    @abstractmethod
    async def chain(self, run: str, lane: int, with_payload: bool = False) -> None: ...

    @abstractmethod
    async def fan_out(self, run: str, width: int) -> None: ...

    @abstractmethod
    async def park(self, run: str) -> None: ...

    @abstractmethod
    async def decide(self, run: str) -> None: ...


def _new_runs(count: int) -> list[str]:
    return [secrets.token_hex(16) for _ in range(count)]


def starts_of(run: str, steps: int) -> list[float]:
    if len(_starts[run]) != steps:
        raise RuntimeError(f"run {run} began {len(_starts[run])} steps, and should have begun {steps}")
    return _starts[run]


async def _chains(engine: Engine, count: int, lanes: int, with_payload: bool = False) -> list[list[float]]:
    runs = _new_runs(count)
    unstarted = iter(runs)

    async def work(lane: int) -> None:
        for run in unstarted:
            await engine.chain(run, lane, with_payload)

    await asyncio.gather(*map(work, range(lanes)))
    return [starts_of(run, STEPS) for run in runs]


def database_bytes(url: str) -> int:
    with psycopg.connect(url) as connection:
        return int(connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0])


async def _resume_seconds(engine: Engine, run: str) -> float:
    await engine.park(run)
    await asyncio.sleep(random.uniform(0.06, 0.1))
    starts_of(run, 1)
    decided = time.perf_counter()
    await engine.decide(run)
    return starts_of(run, 2)[1] - decided


async def _measure(engine: Engine, workload: str, lanes: int, url: str) -> dict[str, float]:
    await _chains(engine, lanes, lanes)
    size, began = database_bytes(url), time.perf_counter()
    match workload:
        case "chain":
            await _chains(engine, 500, lanes)
            rate = 500 * STEPS / (time.perf_counter() - began)
            return {"steps_per_s": rate, "bytes_per_run": (database_bytes(url) - size) / 500}
        case "latency":
            gaps = [later - start for run in await _chains(engine, 100, 1) for start, later in pairwise(run)]
            return {"step_p50_ms": median(gaps) * 1000}
        case "fanout":
            await engine.fan_out("wide", 1000)
            starts_of("wide", 1001)
            return {"wall_s": time.perf_counter() - began}
        case "resume":
            return {"resume_p50_ms": median([await _resume_seconds(engine, run) for run in _new_runs(50)]) * 1000}
        case "payload":
            await _chains(engine, 20, 1, with_payload=True)
            return {"bytes_per_run": (database_bytes(url) - size) / 20}
    raise ValueError(f"there is no workload {workload!r}")


def main(connect: Callable[[str, int], AbstractAsyncContextManager[Engine]]) -> None:
    """Takes the workload and the number of runs at a time from the command line, and prints JSON."""
    workload, lanes, url = sys.argv[1], int(sys.argv[2]), os.environ["DATABASE_URL"]

    async def run() -> None:
        async with connect(url, lanes) as engine:
            print(json.dumps(await _measure(engine, workload, lanes, url)))

    uvloop.run(run())
