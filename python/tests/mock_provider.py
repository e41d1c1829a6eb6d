"""OpenAI's chat completions, responses and embeddings and Anthropic's messages, in the shapes of their SDKs' types."""

import gzip
import json

from loopback import QuietHandler, Server

INPUT, OUTPUT = 1000, 200


class Provider(Server):
    def __init__(self):
        super().__init__(Handler)
        self.requests = []
        self.script = []
        """For each request: a text, a tool call as a dict, a status, "break", or a function of it. Then `Answer N`."""


class Handler(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        said = self.server.script.pop(0) if self.server.script else f"Answer {len(self.server.requests)}"
        said = said(body) if callable(said) else said
        if isinstance(said, int):
            refusal = {"error": {"message": "Extra inputs are not permitted: stream_options" if said == 422 else "No"}}
            return self.reply(said, "application/json", json.dumps(refusal))
        whole, events = ROUTES[self.path.split("?")[0].rsplit("/", 1)[1]](body, said)
        if not body.get("stream"):
            return self.reply(200, "application/json", json.dumps(whole))
        frames = [
            (f"event: {event['type']}\r\n" if "type" in event else "") + f"data: {json.dumps(event)}\r\n\r\n"
            for event in events
        ]
        frames += ["data: [DONE]\n\n"] if "chat" in self.path else []
        self.reply(200, "text/event-stream", "".join([": waiting\n\n", *(frames[:1] if said == "break" else frames)]))

    def reply(self, status, media_type, text):
        content = gzip.compress(text.encode())
        self.send_response(status)
        headers = {"content-type": media_type, "content-encoding": "gzip", "retry-after-ms": 1}
        for name, value in {**headers, "content-length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def completions(body, said):
    head = {"id": "chatcmpl-1", "created": 1, "model": body["model"]}
    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    if isinstance(said, dict):
        call = {"index": 0, "id": "call_1", "type": "function", "function": said}
        message, deltas, reason = {"tool_calls": [call]}, [{"tool_calls": [call]}], "tool_calls"
    else:
        message, deltas, reason = {"content": said}, [{"content": said[:3]}, {"content": said[3:]}], "stop"
    deltas[0]["role"] = "assistant"
    choices = [[{"index": 0, "delta": delta}] for delta in deltas] + [
        [{"index": 0, "delta": {}, "finish_reason": reason}]
    ]
    events = [{**head, "object": "chat.completion.chunk", "choices": choice} for choice in choices]
    if body.get("stream_options", {}).get("include_usage"):
        events.append({**events[0], "choices": [], "usage": usage})
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events


def responses(body, said):
    part = {"type": "output_text", "text": said, "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    usage = {
        "input_tokens": INPUT,
        "output_tokens": OUTPUT,
        "total_tokens": INPUT + OUTPUT,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    whole = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "status": "completed"}
    whole |= {"output": [item], "usage": usage, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    place = {"output_index": 0, "content_index": 0, "item_id": "msg_1"}
    events = [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": [], "usage": None}},
        {"type": "response.output_item.added", "output_index": 0, "item": {**item, "content": []}},
        {"type": "response.content_part.added", **place, "part": {**part, "text": ""}},
        {"type": "response.output_text.delta", **place, "delta": said, "logprobs": []},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def messages(body, said):
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT}
    events = [
        {
            "type": "message_start",
            "message": {**head, "content": [], "usage": {"input_tokens": INPUT, "output_tokens": 1}},
        },
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": said}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return {**head, "content": [{"type": "text", "text": said}], "stop_reason": "end_turn", "usage": usage}, events


def embeddings(body, said):
    data = [{"object": "embedding", "index": 0, "embedding": [0.5, 0.25]}]
    usage = {"prompt_tokens": INPUT, "total_tokens": INPUT}
    return {"object": "list", "model": body["model"], "data": data, "usage": usage}, []


ROUTES = {route.__name__: route for route in (completions, responses, messages, embeddings)}
