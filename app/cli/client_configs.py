"""The configuration files of MCP clients: where they are, and adding a server without disturbing the rest."""

import os
import re
import sys
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from app.cli import version_control
from app.cli.client_files import SettingsFile
from app.cli.client_keys import Earlier
from orbit_coding import CLIENTS

# What says how to reach a server. An entry's other settings, such as its time-outs, are the user's and stay.
_TRANSPORT = ("type", "url", "headers", "http_headers", "bearer_token_env_var", "command", "args", "env", "cwd")


def config_path(client: str, *, this_folder: bool) -> Path:
    home = Path.home()
    if client == "claude-code":
        # Its settings for one folder are in this file too, which keeps the key out of the repository.
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
    if client == "cursor":
        return (Path.cwd() if this_folder else home) / ".cursor" / "mcp.json"
    if client == "codex":
        folder = Path.cwd() / ".codex" if this_folder else Path(os.environ.get("CODEX_HOME") or home / ".codex")
        return folder / "config.toml"
    settings = "Library/Application Support" if sys.platform == "darwin" else os.environ.get("XDG_CONFIG_HOME")
    return home / (settings or ".config") / "Claude" / "claude_desktop_config.json"


def _settings(value: object) -> dict[str, Any]:
    return dict(value) if isinstance(value, MutableMapping) else {}


class ClientConfig:
    """Reads the file at once, so that one which cannot be edited is refused before a key is made for it."""

    def __init__(self, client: str, path: Path, *, this_folder: bool) -> None:
        self.path, self._in_a_project = path, this_folder and client != "claude-code"
        version_control.refuse_if_tracked(path)
        advice = "Fix it, or run this without --write and paste the text."
        self.file = SettingsFile(path, is_toml=client == "codex", advice=advice)
        if client not in CLIENTS:
            # The desktop apps are not known to read a file that starts with one.
            self.file.byte_order_mark = b""
        within = ["projects", str(Path.cwd())] if this_folder and client == "claude-code" else []
        self.place = [*within, "mcp_servers" if client == "codex" else "mcpServers"]
        self._servers = self.file.section(self.place)

    def earlier(self, name: str) -> Earlier | None:
        """The server and key that the entry `name` has now, in any of the forms that the clients take."""
        entry = _settings(self._servers.get(name))
        variables = _settings(entry.get("env"))
        headers = _settings(entry.get("headers")) | _settings(entry.get("http_headers"))
        header = next((str(value) for field, value in headers.items() if field.lower() == "authorization"), "")
        # A bridge such as mcp-remote takes the header among its arguments.
        in_arguments = re.search(r"orbit_[\w-]{43}", str(entry.get("args")))
        by_variable = entry.get("bearer_token_env_var")
        key = (
            re.sub(r"(?i)^\s*bearer\s*", "", header)
            or variables.get("ORBIT_KEY")
            or (in_arguments and in_arguments[0])
            or (by_variable and f"${by_variable}")
        )
        url = entry.get("url") or variables.get("ORBIT_URL")
        return Earlier(str(url) if url else None, str(key).strip()) if key else None

    def keep_out_of_git(self) -> bool:
        """True if the file is, or may come to be, in a repository."""
        return version_control.ignore(self.path, even_outside=self._in_a_project)

    def add(self, name: str, entry: dict[str, Any]) -> None:
        kept = _settings(self._servers.get(name))
        entry = {key: value for key, value in kept.items() if key not in _TRANSPORT} | entry
        if entry != kept:
            self.file.put([*self.place, name], entry)
        self.file.save(holds_a_key=True)
