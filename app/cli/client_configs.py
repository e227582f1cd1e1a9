"""The configuration files of MCP clients: where they are, and adding a server without disturbing the rest."""

import json
import os
import re
import sys
import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from app.cli import version_control
from app.cli.client_keys import Earlier
from app.cli.local_files import write_private
from app.cli.output import CommandError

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
        self.path, self._is_toml = path, client == "codex"
        self._in_a_project = this_folder and client != "claude-code"
        version_control.refuse_if_tracked(path)
        try:
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            self._document: Any = tomlkit.parse(text) if self._is_toml else json.loads(text.strip() or "{}")
        except (ValueError, TOMLKitError) as error:
            raise self._cannot_edit(f"it is not valid {'TOML' if self._is_toml else 'JSON'} ({error})") from None
        within = ["projects", str(Path.cwd())] if this_folder and client == "claude-code" else []
        self._servers = self._section(self._document, "its top level")
        for name in (*within, "mcp_servers" if self._is_toml else "mcpServers"):
            if self._servers.get(name) is None:
                self._servers[name] = tomlkit.table(is_super_table=True) if self._is_toml else {}
            self._servers = self._section(self._servers[name], name)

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
        self._servers[name] = entry
        if self._is_toml:
            text = self._as_toml(name, entry)
        else:
            text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        # Half an emoji, as in a chat history that the client cut short, goes back as the JSON escape it came from.
        write_private(self.path, text.encode(errors="backslashreplace"))

    def _as_toml(self, name: str, entry: dict[str, Any]) -> str:
        if tomllib.loads(tomlkit.dumps(self._document)) != self._document.unwrap():
            # Among dotted keys, a table's header would take in the settings that follow it.
            inline = tomlkit.inline_table()
            inline.update(entry)
            del self._servers[name]
            self._servers[name] = inline
        return tomlkit.dumps(self._document)

    def _section(self, value: object, name: str) -> MutableMapping[str, Any]:
        if not isinstance(value, MutableMapping):
            raise self._cannot_edit(f"{name} is not a set of named settings")
        return value

    def _cannot_edit(self, reason: str) -> CommandError:
        return CommandError(
            f"{self.path} was left as it is, because {reason}. Fix it, or run this without --write and paste the text."
        )
