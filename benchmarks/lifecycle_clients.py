"""Agents and dashboards as thin asyncio clients, so that the time measured is the server's."""

import asyncio
import json
import re
import time
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlencode

from benchmarks.lifecycle_data import PROJECT, agent_state, prose


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, key: str) -> None:
        self.reader, self.writer = reader, writer
        self.headers = {"Host": "localhost", "Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self.seconds: list[float] = []
        self.errors = 0
        self.head = b""

    @classmethod
    async def open(cls, port: int, key: str = "none") -> Self:
        return cls(*await asyncio.open_connection("127.0.0.1", port), key)

    def send(self, method: str, path: str, body: bytes = b"") -> None:
        headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        self.writer.write(f"{method} {path} HTTP/1.1\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body)

    async def request(self, method: str, path: str, body: bytes = b"") -> bytes:
        began = time.perf_counter()
        self.send(method, path, body)
        self.head = await self.reader.readuntil(b"\r\n\r\n")
        length = self.head.lower().partition(b"content-length:")[2].split()[0]
        answer = await self.reader.readexactly(int(length))
        self.seconds.append(time.perf_counter() - began)
        self.errors += int(self.head[9:12]) >= 400 or b'"isError":true' in answer
        return answer

    async def post(self, path: str, **body: Any) -> bytes:
        return await self.request("POST", path, json.dumps(body).encode())

    async def tool(self, name: str, **arguments: Any) -> bytes:
        return await self.post(f"/api/v1/tools/{name}", **arguments)

    async def mcp(self, name: str, **arguments: Any) -> bytes:
        self.headers |= {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
        params = {"name": f"orbit_{name}", "arguments": arguments}
        return await self.post("/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params)


async def loop_through_runs(connection: Connection, agent_id: str, until: float) -> None:
    while time.perf_counter() < until:
        await connection.tool("heartbeat", agent_id=agent_id, status="running", project=PROJECT)
        await connection.tool("search", agent_id=agent_id, query=prose(40))
        await connection.tool("event", agent_id=agent_id, message=prose(60))
        await connection.tool("result", agent_id=agent_id, content=prose(2000), title=prose(40))
        await connection.tool("heartbeat", agent_id=agent_id, status="idle", summary=prose(60), state=agent_state())


async def loop_on_floor(connection: Connection, until: float) -> None:
    while time.perf_counter() < until:
        await connection.post("/rows", message="A row")


async def signed_in(port: int, owner_key: str) -> Connection:
    browser = await Connection.open(port)
    browser.headers["Content-Type"] = "application/x-www-form-urlencoded"
    await browser.request("POST", "/sign-in", urlencode({"key": owner_key}).encode())
    browser.headers["Cookie"] = re.findall(r"set-cookie: (orbit_sign_in[^;]*)", browser.head.decode())[0]
    return browser


async def keep_dashboard_open(port: int, browser: Connection, page: str, until: float) -> None:
    """As the dashboard's script does: follow the stream and render the page again, less often when that is slow."""
    stream = await Connection.open(port)
    stream.headers = browser.headers
    stream.send("GET", "/live?rows=true" if page == "/activity" else "/live")

    async def follow() -> None:
        while await stream.reader.read(1 << 16):
            pass
        browser.errors += 1

    with suppress(TimeoutError):
        async with asyncio.timeout(until - time.perf_counter()), asyncio.TaskGroup() as group:
            group.create_task(follow())
            while True:
                await browser.request("GET", page)
                await asyncio.sleep(min(15, max(1, 20 * browser.seconds[-1])))
    stream.writer.close()
