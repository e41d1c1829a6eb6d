"""The pytest fixture `tidegate_kit`: the real engine on a real Postgres, with no worker and no waiting.

Nodes run in the tests' own process, so `monkeypatch`, breakpoints and coverage reach them.
"""

import asyncio
import os
import queue
import shutil
import socket
import subprocess
import sysconfig
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pytest
from pydantic_core import from_json, to_json
from typing_extensions import Unpack

from ._chat import Message
from ._errors import AppError, Invalid, StepError, Time, seconds
from ._host import Host
from ._hosted import Hosted
from ._loading import hello, load
from ._pending import pending
from ._runs import GateVisit, Run
from ._step import Reply, Step
from ._wire import HELLO, KIT, Connection, Frame, frame
from ._workflow import Workflow

if TYPE_CHECKING:
    from .client import SubmitOptions

__all__ = ["KitError", "NodeRun", "TestKit", "tidegate_database", "tidegate_kit"]

S = TypeVar("S")


class KitError(Exception):
    """The engine refused a request."""


@dataclass
class NodeRun(Generic[S]):
    """What one attempt at one node came to. `run.current_stages` says where it led."""

    state: S
    error: str | None
    run: Run


class _ScriptedStep(Step):
    script: deque[Any]

    @pending
    async def call(self, method: str, args: Any, blobs: Sequence[bytes] = ()) -> Reply:
        if method != "chat":
            return await super().call(method, args, blobs)
        if not self.script:
            raise StepError.fatal("the model is asked once more than `model_says` has answers; give it another")
        said = self.script.popleft()
        text = said if isinstance(said, str) else to_json(said, by_alias=True).decode()
        message, value = said if isinstance(said, Message) else Message.assistant(text), from_json(to_json(said))
        is_wrapped = list(args.get("schema", {}).get("properties", ())) == ["answer"] and "title" not in args["schema"]
        answer = {"answer": value} if is_wrapped else value
        return Reply({"message": message.model_dump(), "model": "the script", "key": "", "object": answer}, [])


class _TestHost(Host):
    replies: queue.SimpleQueue[Frame | None]
    script: deque[Any] | None = None

    def new_step(self, request: Frame) -> Step:
        if self.script is None:
            return super().new_step(request)
        step = _ScriptedStep(self._connection, request)
        step.script = self.script
        return step

    def take_other(self, request: Frame) -> None:
        self.replies.put(request)

    def serve(self) -> None:
        super().serve()
        if left := asyncio.all_tasks(self._loop):
            for task in left:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(left, timeout=1))
        self._loop.close()
        self.replies.put(None)


class TestKit:
    """Runs workflows for one test. The built-in pipelines are there too, as children."""

    __test__ = False

    def __init__(self, workflows: Sequence[Hosted], database_url: str) -> None:
        greeting = frame(HELLO, 0, hello(workflows))
        self.database_url = database_url
        self._socket, theirs = socket.socketpair()
        with theirs:
            environment = os.environ | {"DATABASE_URL": database_url}
            self._engine = subprocess.Popen([_binary(), "test-kit"], stdin=theirs.fileno(), env=environment)
        self._connection = Connection(self._socket)
        self._host = _TestHost(self._connection, workflows, asyncio.new_event_loop())
        self._host.replies = queue.SimpleQueue()
        self._serving = threading.Thread(target=self._host.serve, daemon=True)
        self._serving.start()
        try:
            self._exchange(greeting)
        except KitError as refusal:
            self.close()
            raise AppError(str(refusal)) from None

    def close(self) -> None:
        self._engine.kill()
        self._engine.wait()
        self._serving.join(timeout=5)
        self._socket.close()

    def model_says(self, *answers: Any) -> None:
        """From now on `ctx.chat` and `ctx.turn` reach no model, and give these in order: texts, values or messages."""
        self._host.script = deque([*(self._host.script or ()), *answers])

    def run_node(self, workflow: Workflow[S], node: str, state: S) -> NodeRun[S]:
        """Makes one attempt at `node` on `state`, and nothing after it."""
        stored = from_json(workflow.write_state(state))
        ran = self._ask("run_node", {"workflow": workflow.name, "node": node, "state": stored})
        return NodeRun(workflow.read_state(to_json(ran["state"])), ran["error"], Run.model_validate(ran["run"]))

    def start(self, workflow: Hosted | str, input: Any = None, **options: Unpack["SubmitOptions"]) -> Run:
        """Submits a run, and drives it."""
        name = workflow if isinstance(workflow, str) else workflow.name
        return Run.model_validate(self._ask("start", {"workflow": name, "input": input, **options}))

    def drive(self, run: Run) -> Run:
        """Does all that is due, in every run. Then `run` is at its next gate, asleep, in a backoff, or at its end."""
        return Run.model_validate(self._ask("drive", run.id))

    def answer(self, gate: GateVisit, decision: Any) -> Run:
        """Decides `gate`, and drives its run. A decision that is refused raises `Invalid`."""
        return Run.model_validate(self._ask("answer", {"gate": gate.id, "decision": decision}))

    def signal(self, run: Run, name: str, payload: Any = None) -> Run:
        return Run.model_validate(self._ask("signal", {"run": run.id, "name": name, "payload": payload}))

    def retry(self, run: Run) -> Run:
        """Retries a failed run as an operator would, and drives it."""
        return Run.model_validate(self._ask("retry", run.id))

    def advance(self, time: Time) -> None:
        """Moves the clock forward. It stops at every timer and backoff on the way, and does what is then due."""
        self._ask("advance", seconds(time))

    def state(self, run: Run) -> Any:
        """Its latest state, as JSON."""
        return self._ask("state", run.id)

    def trace(self, run: Run) -> Any:
        """Its `steps`, `calls`, `gates` and `events`, as `GET /v1/runs/{id}/trace` gives them."""
        return self._ask("trace", run.id)

    def artifact(self, run: Run, name: str) -> bytes:
        return self._exchange(frame(KIT, 0, {"artifact": {"run": run.id, "name": name}})).blobs[0]

    def _ask(self, request: str, args: Any) -> Any:
        return self._exchange(frame(KIT, 0, {request: args})).value

    def _exchange(self, request: bytes) -> Reply:
        self._connection.send(request)
        if (reply := self._host.replies.get()) is None:
            self._host.replies.put(None)
            raise KitError("the engine has ended; see what it printed")
        message = from_json(reply.parts[0])
        if "error" in message:
            raise Invalid(message["field"], message["error"]) if "field" in message else KitError(message["error"])
        return Reply(message["value"], reply.parts[1:])


def _binary() -> str:
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if found := os.environ.get("TIDEGATE_BINARY") or shutil.which("tidegate", path=folders):
        return found
    raise AppError("the `tidegate` command is not on the path; install its wheel, or name it in TIDEGATE_BINARY")


@pytest.fixture(scope="session")
def tidegate_database() -> Iterator[Callable[[], str]]:
    """Gives the URL of a new, empty database at each call. Their server goes when the tests end."""
    with subprocess.Popen([_binary(), "test-databases"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def fresh() -> str:
            assert server.stdin and server.stdout
            os.write(server.stdin.fileno(), b"\n")
            if url := server.stdout.readline().decode().strip():
                return str(url)
            raise KitError("Postgres did not start; see what `tidegate` printed")

        yield fresh


@pytest.fixture
def tidegate_kit(tidegate_database: Callable[[], str]) -> Iterator[Callable[..., TestKit]]:
    """Makes a kit on a database of its own, for workflows or for names that `--app` takes."""
    with ExitStack() as kits:

        def make(*apps: Hosted | str) -> TestKit:
            workflows = [found for app in apps for found in (load([app]) if isinstance(app, str) else [app])]
            return kits.enter_context(closing(TestKit(workflows, tidegate_database())))

        yield make
