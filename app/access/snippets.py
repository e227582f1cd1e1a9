"""How each kind of client is set up, for `orbit connect` and the dashboard's Settings."""

import json
import shlex
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

MCP_CLIENTS = {"claude-code": "Claude Code", "claude-desktop": "Claude Desktop", "cursor": "Cursor", "codex": "Codex"}


@dataclass(frozen=True)
class Connection:
    url: str
    key: str
    # What the client will call the server.
    name: str = "orbit"
    # Desktop apps start with a bare PATH, so this is a full path wherever one is known.
    program: str = "orbit"
    # The agent that the key is bound to.
    agent_id: str | None = None

    @property
    def mcp_url(self) -> str:
        return f"{self.url}/mcp"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}

    @property
    def header_line(self) -> str:
        return f"Authorization: Bearer {self.key}"

    @property
    def variables(self) -> dict[str, str]:
        return {"ORBIT_URL": self.url, "ORBIT_KEY": self.key}


@dataclass(frozen=True)
class Snippet:
    client: str
    title: str
    # One sentence that says where the text goes.
    where: str
    text: str


def server_entry(client: str, connection: Connection) -> dict[str, Any]:
    """Orbit's entry among the MCP servers in this client's configuration."""
    entries: dict[str, dict[str, Any]] = {
        "claude-code": {"type": "http", "url": connection.mcp_url, "headers": connection.headers},
        # Its configuration file takes only programs; remote servers go through its maker's cloud.
        "claude-desktop": {"command": connection.program, "args": ["mcp"], "env": connection.variables},
        "cursor": {"url": connection.mcp_url, "headers": connection.headers},
        "codex": {"url": connection.mcp_url, "http_headers": connection.headers},
    }
    return entries[client]


def mcp_snippet(client: str, connection: Connection, *, this_folder: bool = False) -> Snippet:
    servers = {connection.name: server_entry(client, connection)}
    folder = "" if this_folder else "~/"
    if client == "claude-code":
        options = ["--transport", "http", "--scope", "local" if this_folder else "user"]
        words = [*options, connection.name, connection.mcp_url, "--header", connection.header_line]
        where, text = "Run this in a terminal.", f"claude mcp add {shlex.join(words)}"
    elif client == "codex":
        # Here, so that a start of the server does not load it.
        import tomlkit

        where, text = f"Add this to {folder}.codex/config.toml.", tomlkit.dumps({"mcp_servers": servers}).strip()
    else:
        file = f"{folder}.cursor/mcp.json" if client == "cursor" else "claude_desktop_config.json (Settings, Developer)"
        where, text = f"Add this to {file}.", json.dumps({"mcpServers": servers}, indent=2)
    return Snippet(client, MCP_CLIENTS[client], where, text)


def all_snippets(connection: Connection) -> list[Snippet]:
    # On lines of their own, the variables stay out of the process list. To cron, a bare % ends the command.
    variables = "".join(f"{name}={value}\n" for name, value in connection.variables.items())
    program = shlex.quote(connection.program).replace("%", "\\%")
    cron = (
        f"{variables}0 7 * * * {program} run --agent {connection.agent_id or 'my-job'} --schedule '0 7 * * *' -- ./job"
    )
    curl = ["curl", f"{connection.url}/api/v1/tools/search", "-H", connection.header_line, "-d", '{"query": "*"}']
    agent = json.dumps(connection.agent_id or "scout", ensure_ascii=False)
    python = (
        "from orbit_client import Orbit\n\n"
        f"with Orbit({json.dumps(connection.url)}, {json.dumps(connection.key)}) as orbit, orbit.run({agent}) as run:\n"
        '    run.result("Hello from Python")'
    )
    n8n = f"Endpoint: {connection.mcp_url}\nTransport: HTTP Streamable\nBearer token: {connection.key}"
    return [
        *(mcp_snippet(client, connection) for client in MCP_CLIENTS),
        Snippet("n8n", "n8n", "Enter these in an MCP Client node.", n8n),
        Snippet("cron", "cron", "Add this with crontab -e, with your command in place of ./job.", cron),
        Snippet("python", "Python", "Run this where Orbit is installed.", python),
        Snippet("curl", "curl", "Every tool is a POST like this one.", shlex.join(curl)),
    ]


def skill() -> str:
    """The text of SKILL.md, which teaches a model the lifecycle of a run."""
    return files("app.access").joinpath("SKILL.md").read_text(encoding="utf-8")
