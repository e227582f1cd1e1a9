import socket
from functools import partial

import pytest

from tests.support.transports import ToolError, over_mcp, over_rest


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(params=[over_rest, over_mcp])
def call(request, scout):
    return partial(request.param, scout)


def test_what_is_at_a_limit_is_taken_and_one_more_is_refused_with_the_limit(call):
    for tool, argument, limit, others in [
        ("result", "content", 2_000_000, {}),
        ("decide", "text", 2_000, {}),
        ("message", "text", 4_000, {}),
        ("update_self", "instructions", 8_000, {}),
        ("result", "ref", 200, {"content": "x"}),
        ("result", "project", 200, {"content": "x"}),
        ("result", "tags", 200, {"content": "x"}),
        ("event", "request_id", 200, {"message": "x"}),
        ("heartbeat", "run_id", 200, {"status": "running"}),
        ("result", "title", 2_000, {"content": "x"}),
        ("result", "reasoning", 200_000, {"content": "x"}),
        ("event", "message", 200_000, {}),
        ("search", "query", 200_000, {}),
        ("heartbeat", "summary", 200_000, {"status": "idle"}),
        ("heartbeat", "task", 200_000, {"status": "running"}),
        ("decide", "rationale", 200_000, {"text": "x"}),
        ("update_self", "reason", 200_000, {"instructions": "y", "mode": "replace"}),
    ]:
        call(tool, **others | {argument: "x" * limit})
        with pytest.raises(ToolError, match=f"{argument}.*({limit:,}|{limit})"):
            call(tool, **others | {argument: "x" * (limit + 1)})


def test_counts_have_limits(call):
    for tool, arguments, stated in [
        ("result", {"content": "x", "tags": [str(number) for number in range(51)]}, "tags.*50"),
        ("search", {"query": "x", "limit": 51}, "limit.*50"),
        ("heartbeat", {"status": "running", "max_chars": 1_999}, "max_chars.*2000"),
        ("heartbeat", {"status": "running", "max_chars": 200_001}, "max_chars.*200000"),
    ]:
        with pytest.raises(ToolError, match=stated):
            call(tool, **arguments)


def test_deep_nesting_is_refused(call):
    nested = "x"
    for _ in range(32):
        nested = [nested]
    with pytest.raises(ToolError, match="32 levels"):
        call("result", content=nested)


@pytest.mark.parametrize("path", ["/api/v1/tools/result", "/api/v1/entries", "/mcp"])
def test_an_oversized_body_is_refused_before_it_is_sent(orbit, path):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {orbit.owner.key}\r\n"
    with socket.create_connection(("127.0.0.1", orbit.runtime.settings.listen_port)) as connection:
        connection.sendall(f"{head}Content-Length: {8 * 1024**2 + 1}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("body", [b"{", b"[]", b'"text"', b"\xff\xfe\xfd", b'{"message": NaN}', b"[" * 100_000])
def test_a_body_that_is_not_an_object_is_a_422(scout, owner, body):
    assert scout.api.request("POST", "/tools/event", content=body).status_code == 422
    assert owner.request("POST", "/decisions", content=body).status_code == 422
