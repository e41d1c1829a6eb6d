"""DBOS for Python at its fastest: workflows run in the caller, and go through no queue."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from dbos import DBOS, SetWorkflowID

import workloads
from workloads import STEPS, large_text, note_start


@DBOS.step()
def link(run: str, with_payload: bool = False) -> str:
    note_start(run)
    return large_text() if with_payload else ""


@DBOS.step()
async def branch(run: str, item: int) -> int:
    note_start(run)
    return item


@DBOS.workflow()
def line(run: str, with_payload: bool) -> None:
    for place in range(STEPS):
        link(run, with_payload and place == 0)


@DBOS.workflow()
async def wide(run: str, width: int) -> None:
    await branch(run, len(await asyncio.gather(*[branch(run, item) for item in range(width)])))


@DBOS.workflow()
def gated(run: str) -> None:
    link(run)
    DBOS.recv(timeout_seconds=60)
    link(run)


class Dbos(workloads.Engine):
    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self.threads = threads

    async def chain(self, run: str, lane: int, with_payload: bool = False) -> None:
        await asyncio.wrap_future(self.threads.submit(line, run, with_payload))

    async def fan_out(self, run: str, width: int) -> None:
        await wide(run, width)

    async def park(self, run: str) -> None:
        def start() -> None:
            with SetWorkflowID(run):
                DBOS.start_workflow(gated, run)

        await asyncio.wrap_future(self.threads.submit(start))

    async def decide(self, run: str) -> None:
        def send() -> None:
            DBOS.send(run, True)
            DBOS.retrieve_workflow(run).get_result(polling_interval_sec=0.01)

        await asyncio.wrap_future(self.threads.submit(send))


@asynccontextmanager
async def connect(url: str, lanes: int) -> AsyncIterator[workloads.Engine]:
    DBOS(
        config={
            "name": "peer",
            "system_database_url": url,
            "sys_db_pool_size": max(20, 2 * lanes),
            "db_engine_kwargs": {"pool_pre_ping": False},
            "enable_otlp": False,
            "log_level": "ERROR",
        }
    )
    await asyncio.to_thread(DBOS.launch)
    try:
        with ThreadPoolExecutor(lanes) as threads:
            yield Dbos(threads)
    finally:
        DBOS.destroy()


if __name__ == "__main__":
    workloads.main(connect)
