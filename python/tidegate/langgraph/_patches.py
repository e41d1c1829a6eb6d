"""All that is changed in LangChain and LangGraph themselves. Outside a step, each does what it did."""

import functools
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.callbacks import AsyncCallbackManager, CallbackManager
from langchain_core.language_models import BaseChatModel, fake_chat_models
from langchain_core.messages import AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.pregel._loop import PregelLoop

from .._clients import meter_clients
from ._calls import Call, current_calls


@functools.cache
def install() -> None:
    # For embeddings, text completions and a provider's own client. A chat model's call is not counted twice.
    meter_clients()
    for owner, name, wrap in (
        (BaseChatModel, "_generate_with_cache", _generate),
        (BaseChatModel, "_agenerate_with_cache", _agenerate),
        (BaseChatModel, "stream", _stream),
        (BaseChatModel, "astream", _astream),
        (CallbackManager, "on_custom_event", _on_custom_event),
        (AsyncCallbackManager, "on_custom_event", _on_custom_event),
    ):
        plain = getattr(owner, name)
        setattr(owner, name, functools.wraps(plain)(wrap(plain)))
    setattr(PregelLoop, "_put_checkpoint_fut", _NothingToSave())  # noqa: B010


class _NothingToSave:
    """With `durability="sync"`, a subgraph that has no checkpointer waits for a save that it never began."""

    def result(self) -> None:
        return None

    def __await__(self) -> Iterator[None]:
        return iter(())


def _generate(plain: Any) -> Any:
    def generate(model: Any, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any) -> Any:
        call = Call.of(model, messages, {"stop": stop, **options}, run_manager.tags if run_manager else ())
        if call is None:
            return plain(model, messages, stop, run_manager, **options)
        if result := call.recorded(is_async=False).result():
            return result
        try:
            with call.metering():
                try:
                    result = plain(_streaming(model, call, run_manager), messages, stop, run_manager, **options)
                except Exception as error:
                    _stop_streaming_or_raise(error, call, run_manager)
                    result = plain(model, messages, stop, run_manager, **options)
        except BaseException as error:
            call.failed(error).result()
            raise
        call.succeeded(result).result()
        return result

    return generate


def _agenerate(plain: Any) -> Any:
    async def generate(model: Any, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any) -> Any:
        call = Call.of(model, messages, {"stop": stop, **options}, run_manager.tags if run_manager else ())
        if call is None:
            return await plain(model, messages, stop, run_manager, **options)
        if result := await call.recorded(is_async=True):
            return result
        try:
            with call.metering():
                try:
                    result = await plain(_streaming(model, call, run_manager), messages, stop, run_manager, **options)
                except Exception as error:
                    _stop_streaming_or_raise(error, call, run_manager)
                    result = await plain(model, messages, stop, run_manager, **options)
        except BaseException as error:
            await call.failed(error)
            raise
        await call.succeeded(result)
        return result

    return generate


def _streaming(model: BaseChatModel, call: Call, run_manager: Any) -> BaseChatModel:
    """The model to call, with a listener added. LangChain's fakes lose their tool calls in a stream."""
    if not (call.wants_stream and run_manager) or type(model)._stream.__module__ == fake_chat_models.__name__:
        return model
    run_manager.handlers = [*run_manager.handlers, call.voice]
    return _counting(model)


def _counting(model: BaseChatModel) -> BaseChatModel:
    """At another address than OpenAI's, LangChain does not ask a stream to say what it used."""
    return model.model_copy(update={"stream_usage": True}) if getattr(model, "stream_usage", True) is None else model


def _stop_streaming_or_raise(error: Exception, call: Call, run_manager: Any) -> None:
    """The app asked for no stream, so a provider that refuses one must not fail it."""
    is_refusal = getattr(error, "status_code", None) in (400, 422) and "stream" in str(error).lower()
    if not (is_refusal and run_manager and call.voice in run_manager.handlers):
        raise error
    run_manager.handlers.remove(call.voice)


def _streamed_call(model: Any, given: Any, config: Any, options: dict[str, Any], *, is_async: bool) -> Call | None:
    """A model that does not stream falls back on the call that is metered above."""
    if current_calls.get() is None or not model._should_stream(async_api=is_async, **{**options, "stream": True}):
        return None
    tags = (*(model.tags or ()), *((config or {}).get("tags") or ()))
    return Call.of(model, model._convert_input(given).to_messages(), {**options, "stream": True}, tags)


def _whole(chunks: list[AIMessageChunk]) -> ChatResult:
    return ChatResult(generations=[ChatGeneration(message=add_ai_message_chunks(*chunks))])


def _stream(plain: Any) -> Any:
    def stream(model: Any, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        if (call := _streamed_call(model, input, config, options, is_async=False)) is None:
            yield from plain(model, input, config, **options)
            return
        if result := call.recorded(is_async=False, is_stream=True).result():
            yield result.generations[0].message
            return
        chunks, coming = [], plain(model, input, config, **options)
        try:
            while True:
                with call.metering():
                    if (chunk := next(coming, None)) is None:
                        break
                chunks.append(chunk)
                call.voice.say(str(chunk.text))
                yield chunk
        except BaseException as error:
            call.failed(error).result()
            coming.close()
            raise
        call.succeeded(_whole(chunks)).result()

    return stream


def _astream(plain: Any) -> Any:
    async def stream(model: Any, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        if (call := _streamed_call(model, input, config, options, is_async=True)) is None:
            async for chunk in plain(model, input, config, **options):
                yield chunk
            return
        if result := await call.recorded(is_async=True, is_stream=True):
            yield result.generations[0].message
            return
        chunks, coming = [], plain(model, input, config, **options)
        try:
            while True:
                with call.metering():
                    if (chunk := await anext(coming, None)) is None:
                        break
                chunks.append(chunk)
                call.voice.say(str(chunk.text))
                yield chunk
        except BaseException as error:
            await call.failed(error)
            await coming.aclose()
            raise
        await call.succeeded(_whole(chunks))

    return stream


def _on_custom_event(plain: Any) -> Any:
    def on_custom_event(manager: Any, name: str, data: Any, *others: Any, **options: Any) -> Any:
        if calls := current_calls.get():
            calls.events.custom(data, name)
        return plain(manager, name, data, *others, **options)

    return on_custom_event
