"""Calls through the worker's own door to models, with its roles, fallback, limits and budgets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar, overload

from pydantic import BaseModel
from pydantic_core import to_json
from typing_extensions import Unpack

from ._errors import Invalid, StepError
from ._pending import Pending, pending
from ._step import Step
from ._values import shape_of

T = TypeVar("T")

# A typed answer that cannot be used is asked for again this many times.
_CORRECTIONS = 2


class ToolCall(BaseModel):
    """A model's wish that a tool be called. It may make the name up."""

    id: str
    name: str
    arguments: Any

    def read(self, kind: type[T]) -> T:
        """Its arguments as a `kind`. `Invalid` names the field at fault, for the model to be told."""
        arguments: T = shape_of(kind).read("arguments", self.arguments)
        return arguments

    def result(self, output: Any) -> "Message":
        """The message that gives the model what the tool returned: text, or anything else as JSON."""
        text = output if isinstance(output, str) else to_json(output).decode()
        return Message(role="tool", content=text, tool_call_id=self.id)

    def error(self, reason: object) -> "Message":
        """The message that tells the model why the tool was not called, or failed."""
        return Message(role="tool", content=str(reason), tool_call_id=self.id, is_error=True)


class Message(BaseModel):
    """One message of a conversation. A state can hold a list of them."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[ToolCall] = []
    tool_call_id: str | None = None
    is_error: bool = False
    native: dict[str, str] | None = None
    """The signed reasoning that its provider wants back."""

    @staticmethod
    def system(text: str) -> "Message":
        return Message(role="system", content=text)

    @staticmethod
    def user(text: str) -> "Message":
        return Message(role="user", content=text)

    @staticmethod
    def assistant(text: str) -> "Message":
        return Message(role="assistant", content=text)


@dataclass(frozen=True)
class Tool:
    """A function that a model may call."""

    name: str
    schema: dict[str, Any]

    @staticmethod
    def of(arguments: type, name: str) -> "Tool":
        """The model reads the docstring of `arguments`, and the descriptions of its fields."""
        return Tool(name, shape_of(arguments).schema())


class ChatOptions(TypedDict, total=False):
    role: str
    """Whose model answers, if the config gives that role one."""
    system: str
    temperature: float
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
    max_tokens: int
    streamed: bool
    """Whether watchers of the run get the answer as it comes."""


class Chatting:
    """The part of `Ctx` that calls models. Each answer is recorded under its step, so a retry does not pay again."""

    def __init__(self, step: Step) -> None:
        self._step = step

    @overload
    def chat(self, prompt: str | Sequence[Message], **options: Unpack[ChatOptions]) -> Pending[str]: ...
    @overload
    def chat(
        self,
        prompt: str | Sequence[Message],
        answer: type[T],
        check: Callable[[T], str | None] | None = None,
        **options: Unpack[ChatOptions],
    ) -> Pending[T]: ...
    @pending
    async def chat(
        self, prompt: str | Sequence[Message], answer: Any = None, check: Any = None, **options: Unpack[ChatOptions]
    ) -> Any:
        """The answer as text, or as the type `answer`.

        One that does not fit, or in which `check` finds a fault, is asked for again twice, with the fault named.
        """
        messages = [Message.user(prompt)] if isinstance(prompt, str) else list(prompt)
        if answer is None:
            return (await self._ask(messages, options))["message"]["content"]
        shape, useless = shape_of(answer), []
        schema, is_wrapped = _as_object(shape.schema())
        while True:
            reply = await self._ask(messages, options, schema=schema)
            if not (fault := reply.get("fault")):
                try:
                    value = shape.read("answer", reply["object"].get("answer") if is_wrapped else reply["object"])
                except Invalid as refusal:
                    fault = str(refusal)
                else:
                    if not (fault := check and check(value)):
                        return value
            useless.append(reply["key"])
            if len(useless) > _CORRECTIONS:
                await self._step.call("spoil", useless)
                raise StepError.fatal(
                    f"{reply['model']} gave {len(useless)} answers that cannot be used (the last: {fault}); "
                    "retry the run, or use a more capable model"
                )
            correction = f"That answer cannot be used ({fault}). Answer again, with only JSON that fits the schema."
            messages += [Message.assistant(reply["message"]["content"]), Message.user(correction)]

    @pending
    async def turn(
        self, messages: Sequence[Message], tools: Sequence[Tool] = (), **options: Unpack[ChatOptions]
    ) -> Message:
        """The model's next message, which may call `tools`. Add it to the conversation as it is."""
        return Message.model_validate((await self._ask(messages, options, tools=tools, is_turn=True))["message"])

    async def _ask(self, messages: Sequence[Message], options: ChatOptions, **more: Any) -> Any:
        return (await self._step.call("chat", {"messages": messages, **options, **more})).value


def _as_object(schema: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Providers hold a model only to an object, so any other type becomes its one field."""
    if schema.get("type") == "object":
        return schema, False
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {"type": "object", "properties": {"answer": schema}, "required": ["answer"], **definitions}, True
