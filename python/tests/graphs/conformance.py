"""Runs LangGraph's conformance suite in a step, against the worker and its database."""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.func import entrypoint
from tidegate._step import current_step
from tidegate.langgraph._history import History
from tidegate.langgraph._progress import StepSaver
from tidegate.langgraph._rows import Rows


def new_saver():
    saver = StepSaver(History(Rows(current_step.get()), "its own"))
    saver.begin_superstep(["a task that is under way"])
    return saver


class HandedOver(BaseCheckpointSaver):
    """Each call meets a new saver, which knows only what is in Postgres."""

    async def aget_tuple(self, config):
        return await new_saver().aget_tuple(config)

    def alist(self, *arguments, **options):
        return new_saver().alist(*arguments, **options)

    async def aput(self, *arguments):
        return await self._stored("aput", *arguments)

    async def aput_writes(self, *arguments, **options):
        return await self._stored("aput_writes", *arguments, **options)

    async def adelete_thread(self, thread_id):
        return await self._stored("adelete_thread", thread_id)

    async def _stored(self, method, *arguments, **options):
        saver = new_saver()
        result = await getattr(saver, method)(*arguments, **options)
        rows = await saver.take()
        await current_step.get().call("langgraph.write", list(rows), list(rows.values()))
        return result


@entrypoint()
async def conformance(is_handed_over: bool):
    @checkpointer_test("tidegate")
    async def saver():
        yield HandedOver() if is_handed_over else new_saver()

    report = await validate(saver)
    results = report.results.values()
    return {
        "has_passed": report.passed_all_base() and report.passed_all(),
        "passed": sum(result.tests_passed for result in results),
        "failures": [failure for result in results for failure in result.failures],
    }
