"""Holds Tidegate's requests and its mock of the providers to their official SDKs.

Usage: witness.py URL KEY REQUESTS.json

Each request is checked against its SDK's types and then sent again through that SDK, which parses the mock's answer
strictly. What each SDK read is printed as a JSON list.
"""

import collections.abc
import json
import sys
import types
import typing

import anthropic
import openai
import openai.lib.streaming.chat
import typing_extensions
from google import genai
from google.genai import types as google
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params

URL, KEY = sys.argv[1:3]
STRICT = {"max_retries": 0, "_strict_response_validation": True}


def misfit(value, kind, path="body"):
    """Why `value` is no `kind`, or None. pydantic would let unknown keys pass, and checks an Iterable only lazily."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        faults = [misfit(value, choice, path) for choice in arguments]
        return max(faults, key=lambda fault: fault.count(".") + fault.count("[")) if all(faults) else None
    if origin in (typing.Literal, typing_extensions.Literal):
        return None if value in arguments else f"{path} is none of {arguments}"
    if typing_extensions.is_typeddict(kind) and isinstance(value, dict):
        marked = typing_extensions.get_type_hints(kind, include_extras=True)
        required = {name for name, hint in marked.items() if typing.get_origin(hint) is typing_extensions.Required}
        if wrong := (required - value.keys()) | (value.keys() - marked.keys()):
            return f"{path} lacks or must not have {sorted(wrong)}"
        hints = typing_extensions.get_type_hints(kind)
        return next(filter(None, (misfit(item, hints[name], f"{path}.{name}") for name, item in value.items())), None)
    if origin is dict and isinstance(value, dict):
        return next(filter(None, (misfit(item, arguments[1], f"{path}.{name}") for name, item in value.items())), None)
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence) and isinstance(value, list):
        return next(filter(None, (misfit(item, arguments[0], f"{path}[{at}]") for at, item in enumerate(value))), None)
    if kind is object or kind is type(value) or (kind is float and type(value) is int):
        return None
    return f"{path} is no {kind}"


def checked(body, kind):
    if fault := misfit(body, kind):
        raise AssertionError(f"{fault}: {json.dumps(body)}")
    if not misfit({**body, "no_such_field": 1}, kind):
        raise AssertionError("the check lets anything pass")
    return {name: value for name, value in body.items() if name != "stream"}


def reading(text, calls, input_tokens, output_tokens):
    return {"text": text, "calls": calls, "input": input_tokens, "output": output_tokens}


def openai_client(request):
    return openai.OpenAI(base_url=URL + request["path"].rsplit("/v1/", 1)[0] + "/v1", api_key=KEY, **STRICT)


def responses(request):
    body = checked(request["body"], response_create_params.ResponseCreateParamsStreaming)
    response = list(openai_client(request).responses.create(stream=True, **body))[-1].response
    if response.error:
        return {"error": response.error.message}
    final = [item for item in response.output if item.type == "message" and item.phase == "final_answer"]
    calls = [[item.name, json.loads(item.arguments)] for item in response.output if item.type == "function_call"]
    text = "".join(part.text for item in final for part in item.content)
    return reading(text, calls, response.usage.input_tokens, response.usage.output_tokens)


def chat(request):
    body = checked(request["body"], completion_create_params.CompletionCreateParamsStreaming)
    state = openai.lib.streaming.chat.ChatCompletionStreamState()
    for chunk in openai_client(request).chat.completions.create(stream=True, **body):
        state.handle_chunk(chunk)
    whole = state.current_completion_snapshot
    message = whole.choices[0].message
    calls = [[call.function.name, json.loads(call.function.arguments)] for call in message.tool_calls or []]
    return reading(message.content, calls, whole.usage.prompt_tokens, whole.usage.completion_tokens)


def messages(request):
    body, path = dict(request["body"]), request["path"]
    if "/publishers/" in path:
        body["model"] = path.rsplit("/", 1)[1].split(":")[0]
        del body["anthropic_version"]
        client = anthropic.AnthropicVertex(
            base_url=f"{URL}/v1", project_id="p", region="global", access_token=KEY, **STRICT
        )
    elif path.startswith("/anthropic/"):
        client = anthropic.AnthropicBedrockMantle(base_url=f"{URL}/anthropic", api_key=KEY, **STRICT)
    else:
        client = anthropic.Anthropic(base_url=URL, api_key=KEY, **STRICT)
    body = checked(body, anthropic.types.message_create_params.MessageCreateParamsStreaming)
    schemas = [tool["input_schema"] for tool in body.get("tools", []) if tool.get("strict")]
    schemas += [body["output_config"]["format"]["schema"]] if "format" in body.get("output_config", {}) else []
    for schema in schemas:
        # The SDK's own way to a schema that the API takes must find nothing left to remove.
        assert keywords(anthropic.transform_schema(schema)) - {"type"} == keywords(schema) - {"type"}, schema
    with client.messages.stream(**body) as stream:
        message = stream.get_final_message()
    text = "".join(block.text for block in message.content if block.type == "text")
    calls = [[block.name, block.input] for block in message.content if block.type == "tool_use"]
    usage = message.usage
    sent = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    return reading(text, calls, sent, usage.output_tokens)


def keywords(schema):
    if isinstance(schema, dict):
        return set(schema).union(*map(keywords, schema.values()))
    return set().union(*map(keywords, schema)) if isinstance(schema, list) else set()


def gemini(request):
    body, path = dict(request["body"]), request["path"]
    contents = [google.Content.model_validate_json(json.dumps(content)) for content in body.pop("contents")]
    settings = body.pop("generationConfig")
    google.GenerationConfig.model_validate(settings)
    config = google.GenerateContentConfig.model_validate_json(json.dumps(settings | body))
    config.automatic_function_calling = google.AutomaticFunctionCallingConfig(disable=True)
    is_vertex = "/publishers/" in path
    options = google.HttpOptions(base_url=URL, api_version="v1" if is_vertex else "v1beta")
    client = genai.Client(api_key=KEY, vertexai=is_vertex, http_options=options)
    model = path.rsplit("/", 1)[1].split(":")[0]
    chunks = list(client.models.generate_content_stream(model=model, contents=contents, config=config))
    parts = [part for chunk in chunks for part in chunk.parts]
    text = "".join(part.text or "" for part in parts if not part.thought)
    calls = [[part.function_call.name, part.function_call.args] for part in parts if part.function_call]
    usage = chunks[-1].usage_metadata
    return reading(text, calls, usage.prompt_token_count, usage.candidates_token_count + usage.thoughts_token_count)


def read(request):
    protocols = {"responses": responses, "chat": chat, "messages": messages, "gemini": gemini}
    try:
        return protocols[request["protocol"]](request)
    except (openai.APIResponseValidationError, anthropic.APIResponseValidationError):
        raise
    except openai.APIError as error:
        return {"error": openai.types.ErrorObject.model_validate(error.body).message}
    except anthropic.APIStatusError as error:
        return {"error": anthropic.types.ErrorResponse.model_validate(error.body).error.message}
    except genai.errors.APIError as error:
        return {"error": error.message}


with open(sys.argv[3], encoding="utf-8") as file:
    print(json.dumps([read(request) for request in json.load(file)]))
