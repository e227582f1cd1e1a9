"""A language model on loopback that follows a script, in Anthropic's wire format or one of OpenAI's two.

Like the real services, it refuses a conversation in which a tool call has no result.
"""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count


@dataclass
class Turn:
    text: str = ""
    calls: list = field(default_factory=list)  # pairs of a name and its arguments
    ending: str = ""  # "too_long", "filtered", "refused", or "dropped" for a stream that just stops


def calls(*pairs):
    return Turn(calls=list(pairs))


@dataclass
class Raw:
    status: int
    body: object
    kind: str = "application/json"


@dataclass
class Heard:
    """A request in either format."""

    path: str
    headers: dict
    body: dict
    system: str = ""
    said: list = field(default_factory=list)  # pairs of a role and its text
    results: list = field(default_factory=list)
    images: list = field(default_factory=list)
    unanswered: set = field(default_factory=set)

    def __post_init__(self):
        self.system = "".join(block["text"] for block in self.body.get("system", ()))
        self.system += self.body.get("instructions") or ""
        for item in self.body.get("input", ()):
            if item.get("type") == "function_call":
                self.unanswered.add(item["call_id"])
            elif item.get("type") == "function_call_output":
                self.unanswered.remove(item["call_id"])
                self._read("tool", item["output"])
            elif "role" in item:
                self._read(item["role"], item["content"])
        for message in self.body.get("messages", ()):
            self.unanswered |= {call["id"] for call in message.get("tool_calls", ())}
            self.unanswered.discard(message.get("tool_call_id"))
            self._read(message["role"], message.get("content") or ())

    def _read(self, role, content):
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_use":
                self.unanswered.add(block["id"])
            elif block["type"] == "tool_result":
                self.unanswered.remove(block["tool_use_id"])
                self._read("tool", block["content"])
            elif not block["type"].endswith("text"):
                self.images.append(json.dumps(block))
            elif role == "system":
                self.system += block["text"]
            elif role == "tool":
                self.results.append(block["text"])
            else:
                self.said.append((role, block["text"]))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]


def _anthropic(turn, ids):
    reasons = {"too_long": "max_tokens", "filtered": "refusal", "refused": "refusal"}
    content = [{"type": "text", "text": turn.text}] if turn.text else []
    content += [{"type": "tool_use", "id": next(ids), "name": name, "input": given} for name, given in turn.calls]
    return {
        "id": next(ids),
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": content,
        "stop_reason": reasons.get(turn.ending, "tool_use" if turn.calls else "end_turn"),
        "usage": {"input_tokens": 90, "output_tokens": 10},
    }


def _openai(turn, ids):
    functions = (
        {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)}
        for name, given in turn.calls
    )
    tool_calls = [{"id": next(ids), "type": "function", "function": function} for function in functions]
    message = {"role": "assistant", "content": turn.text or None, "tool_calls": tool_calls or None}
    if turn.ending == "refused":
        message |= {"content": None, "refusal": turn.text}
    reason = {"too_long": "length", "filtered": "content_filter"}.get(
        turn.ending, "tool_calls" if turn.calls else "stop"
    )
    return {
        "id": next(ids),
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100},
    }


def _responses(turn, ids):
    """With a reasoning item, which is gone unless it is stored or sent back whole."""
    said = {"type": "output_text", "text": turn.text, "annotations": []}
    said = {"type": "refusal", "refusal": turn.text} if turn.ending == "refused" else said
    output = [{"type": "reasoning", "summary": [], "encrypted_content": "sealed"}]
    output += [{"type": "message", "role": "assistant", "status": "completed", "content": [said]}] * bool(turn.text)
    for call in _openai(turn, ids)["choices"][0]["message"]["tool_calls"] or ():
        output.append({"type": "function_call", "call_id": call["id"], "status": "completed", **call["function"]})
    reason = {"too_long": "max_output_tokens", "filtered": "content_filter"}.get(turn.ending)
    return {
        "id": next(ids),
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": [item | {"id": next(ids)} for item in output],
        "usage": {"input_tokens": 90, "output_tokens": 10, "total_tokens": 100},
    }


def _words(text):
    return re.findall(r"\S+\s*", text or "")


def _anthropic_events(whole):
    """Like the other two, gives the stream's body and then its closing events."""
    events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty, deltas = {"text": ""}, [{"type": "text_delta", "text": word} for word in _words(block["text"])]
        else:
            empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    last = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
    return events, [last, {"type": "message_stop"}]


def _openai_events(whole):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return whole | {"object": "chat.completion.chunk", "choices": [choice], "usage": None}

    (choice,) = whole["choices"]
    deltas = [{part: word} for part in ("content", "refusal") for word in _words(choice["message"].get(part))]
    deltas += [{"tool_calls": [call | {"index": at}]} for at, call in enumerate(choice["message"]["tool_calls"] or ())]
    usage = chunk({}) | {"choices": [], "usage": whole["usage"]}
    return list(map(chunk, [{"role": "assistant"}, *deltas])), [chunk({}, choice["finish_reason"]), usage]


def _responses_events(whole):
    begun = whole | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    events = [{"type": "response.created", "response": begun}]
    for index, item in enumerate(whole["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        if "arguments" in item:
            events.append({"type": "response.function_call_arguments.delta", "delta": item["arguments"], **place})
        for part in item.get("content", ()):
            for word in _words(part.get("text") or part["refusal"]):
                events.append({"type": f"response.{part['type']}.delta", "delta": word, "content_index": 0, **place})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return events, [{"type": f"response.{whole['status']}", "response": whole}]


_WIRES = {
    "/v1/messages": (_anthropic, _anthropic_events),
    "/v1/chat/completions": (_openai, _openai_events),
    "/v1/responses": (_responses, _responses_events),
}


def _stream(events):
    named = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
    return "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(named, events, strict=True)).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = self.server.answer(
            Heard(self.path.partition("?")[0], {k.lower(): v for k, v in self.headers.items()}, body)
        )
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):  # The caller may have been stopped.
            self.send_response(answer.status)
            self.send_header("content-type", answer.kind)
            self.send_header("content-length", str(len(data)))
            self.send_header("x-should-retry", "false")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.heard, self.ids = [], [], (f"id_{number}" for number in count())
        self.streams = True
        provider, _, api = provider.partition("-")
        self.env = {
            "ORBIT_MAC_MODEL": f"{provider}:scripted",
            "ORBIT_MAC_MODEL_URL": f"http://127.0.0.1:{self.server_port}",
        } | ({"ORBIT_MAC_MODEL_API": api} if api else {})

    def will(self, *steps):
        """Each step is a text, a `Turn`, a `Raw`, or a function from what was `Heard` to one of those."""
        self.script += steps

    def answer(self, heard):
        self.heard.append(heard)
        wire = _WIRES.get(heard.path)
        if not wire or heard.unanswered or not self.script:
            return Raw(
                400, {"error": {"message": f"unexpected request to {heard.path}; open calls: {heard.unanswered}"}}
            )
        step = self.script.pop(0)
        step = step(heard) if callable(step) else step
        if isinstance(step, Raw):
            return step
        turn = Turn(step) if isinstance(step, str) else step
        whole = wire[0](turn, self.ids)
        if not (heard.body.get("stream") and self.streams):
            return Raw(200, whole)
        events, closing = wire[1](whole)
        return Raw(200, _stream(events if turn.ending == "dropped" else events + closing), "text/event-stream")


@contextmanager
def model_server(provider):
    with ModelServer(provider) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
