"""A model that follows a script. It speaks Anthropic's Messages API to Claude Code, and OpenAI's Responses to Codex."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

# What every answer reports as used. INPUT leaves out what was read from the cache.
INPUT, CACHED, OUTPUT = 1000, 4000, 200
TOKENS = INPUT + CACHED + OUTPUT


@dataclass
class Say:
    text: str
    stop_reason: str = "end_turn"  # in the Messages API


@dataclass
class Shell:
    command: str
    # Asks to run outside the client's sandbox, which both clients prompt for.
    escalate: bool = False


@dataclass
class Use:
    """One of Orbit's tools, if the name starts with `orbit_`, and else one of the client's own."""

    tool: str
    arguments: dict | str
    stop_reason: str = "tool_use"


@dataclass
class Refuse:
    """Stays the answer until the script is replaced, since both clients try again."""

    status: int
    error: dict
    headers: dict = field(default_factory=dict)


class Model(ThreadingHTTPServer):
    """Each request takes the next step of `script`. A step may be a function that returns one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers = [], [], []

    def heard(self, request=-1):
        return json.dumps(self.requests[request], ensure_ascii=False)

    def next_step(self, request):
        if not (request.get("tools") or "additional_tools" in json.dumps(request)):
            return Say("A title")
        self.requests.append(request)
        if self.script and isinstance(self.script[0], Refuse):
            return self.script[0]
        step = self.script.pop(0) if self.script else Say("The script has ended.")
        return step() if callable(step) else step

    def handle_error(self, request, client_address):
        """A client that is stopped hangs up."""


@contextmanager
def scripted_model():
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.headers.append(self.headers)
        speak = {"/v1/messages": _as_messages, "/v1/responses": _as_responses}.get(self.path.partition("?")[0])
        step = self.server.next_step(request) if speak else Refuse(404, {"type": "not_found_error"})
        if isinstance(step, Refuse):
            status, headers = step.status, {"content-type": "application/json"} | step.headers
            body = json.dumps({"type": "error", "error": step.error})
        else:
            status, headers = 200, {"content-type": "text/event-stream"}
            body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in speak(step, request))
        self.send_response(status)
        for name, value in (headers | {"content-length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _as_messages(step, request):
    if isinstance(step, Shell):
        step = Use("Bash", {"command": step.command} | ({"dangerouslyDisableSandbox": True} if step.escalate else {}))
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        name = f"mcp__orbit__{step.tool}" if step.tool.startswith("orbit_") else step.tool
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": INPUT, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    stop = {"stop_reason": step.stop_reason}
    return [
        {"type": "message_start", "message": message | {"model": request["model"]}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT}},
        {"type": "message_stop"},
    ]


def _as_responses(step, _request):
    if isinstance(step, Shell):
        outside = {"sandbox_permissions": "require_escalated", "justification": "The task needs it."}
        step = Use("exec_command", {"cmd": step.command, "login": False} | (outside if step.escalate else {}))
    if isinstance(step, Say):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    elif step.tool.startswith("orbit_"):
        call = {"namespace": "mcp__orbit", "name": step.tool, "arguments": json.dumps(step.arguments)}
        item = {"type": "function_call", "call_id": uuid4().hex, **call}
    else:
        code = f"text(await tools.{step.tool}({json.dumps(step.arguments)}))"
        item = {"type": "custom_tool_call", "call_id": uuid4().hex, "name": "exec", "input": code}
    usage = {
        "input_tokens": INPUT + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "total_tokens": TOKENS,
    }
    return [
        {"type": "response.output_item.done", "item": item | {"id": f"item_{uuid4().hex}"}},
        {"type": "response.completed", "response": {"id": f"resp_{uuid4().hex}", "usage": usage}},
    ]
