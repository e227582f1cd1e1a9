"""`orbit connect --hooks`: the hooks, the skill and the permission to use Orbit's tools, and taking them back."""

import json
import os
import shlex
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.access.snippets import Connection, server_entry, skill
from app.cli.client_changes import Changes
from app.cli.client_configs import ClientConfig, config_path
from app.cli.client_files import SettingsFile
from app.cli.client_keys import limits_of
from app.cli.local_files import write_private
from app.cli.output import CommandError
from orbit_client.local import home
from orbit_coding import CLIENTS
from orbit_coding.hook import EVENTS, EVERYWHERE, TIMEOUT_SECONDS

_CODEX_SECONDS = 30


class Hooks:
    """The client has one set of hooks for all folders, so that a session never gets two runs. Which folders they
    record, and with which key, is kept in Orbit's home."""

    def __init__(self, client: str, *, this_folder: bool) -> None:
        if client not in CLIENTS:
            raise CommandError(f"Hooks are for {' and '.join(CLIENTS)}. For {client}, use --write.")
        self._client, self._folder = client, str(Path.cwd()) if this_folder else EVERYWHERE
        self._record = home() / "hooks" / f"{client}.json"
        stored = SettingsFile(self._record, is_toml=False).document
        self._connections: dict[str, Any] = stored.get("connections", {})
        self._changes = Changes(stored.get("changes", []))
        if client == "codex":
            self._client_home, name = config_path(client, this_folder=False).parent, "hooks.json"
        else:
            self._client_home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
            name = "settings.json"
        # Read at once, so that a file which cannot be edited is refused before a key is made.
        self._settings = SettingsFile(self._client_home.absolute() / name, is_toml=False)
        # -P keeps the session's folder off the import path. To a client, Python's exit status 2 for a missing
        # program would mean "block this prompt".
        words = [sys.executable, "-P", "-m", "orbit_coding.hook", client, str(self._record.parent)]
        self._command = f"{shlex.join(words)} || true"

    def install(self, config: ClientConfig, connection: Connection, *, transcripts: bool) -> list[str]:
        """Returns what to tell the user."""
        agent_id, projects = limits_of(connection.url, connection.key)
        hook = {"hooks": [{"type": "command", "command": self._command, "timeout": TIMEOUT_SECONDS}]}
        for event in EVENTS:
            self._changes.drop_other_hooks(self._settings, ["hooks", event], hook)
            self._changes.add(self._settings, ["hooks", event], hook)
        entry, place = server_entry(self._client, connection), [*config.place, connection.name]
        as_it_was = SettingsFile(config.path.absolute(), is_toml=config.file.is_toml)
        # An entry that was there before stays, with its new key: the old one may have had wider rights.
        if as_it_was.find(place) is None:
            self._changes.will_set(as_it_was, place, self._folder)
        if self._client == "codex":
            self._changes.will_set(as_it_was, [*place, "default_tools_approval_mode"], self._folder)
        else:
            self._changes.add(self._settings, ["permissions", "allow"], f"mcp__{connection.name}")
        self._connections[self._folder] = {
            "url": connection.url,
            "key": connection.key,
            "agent_id": agent_id or self._client,
            "projects": projects,
            "transcripts": transcripts,
        }
        self._changes.write(self._client_home.absolute() / "skills/orbit/SKILL.md", skill().encode())
        self._store()
        config.add(connection.name, entry)
        if self._client == "codex":
            config.file.put([*place, "default_tools_approval_mode"], "approve")
            config.file.save(holds_a_key=True)
        self._settings.save()
        here = "" if self._folder == EVERYWHERE else " --here"
        notes = [
            f"Added hooks to {self._settings.path} and the skill beside it, and allowed Orbit's tools.",
            f"Each session{' in this folder' if here else ''} is now a run of {agent_id or self._client}. "
            + ("Its prompts and answers are filed." if transcripts else "Its prompts and answers are not stored."),
        ]
        if self._client == "codex" and not self._trust():
            notes.append("Codex runs hooks only once they are trusted. Say yes when it asks at its next start.")
        return [*notes, f"To take this back: orbit connect {self._client} --undo{here}"]

    def remove(self) -> str:
        if self._folder not in self._connections:
            others = [
                "without --here" if each == EVERYWHERE else f"with --here in {each}" for each in self._connections
            ]
            if others:
                raise CommandError(f"Nothing was changed. The hooks were set up {', and '.join(others)}.")
            return f"{CLIENTS[self._client]} has no hooks of Orbit's. Nothing was changed."
        del self._connections[self._folder]
        self._changes.take_back(self._folder, is_last=not self._connections)
        if self._connections:
            self._store()
            return "Took back this set-up. The hooks stay, because another one uses them."
        self._record.unlink()
        return f"Took back all that --hooks added. Restart {CLIENTS[self._client]}."

    def _store(self) -> None:
        stored = {"connections": self._connections, "changes": [asdict(each) for each in self._changes.every]}
        write_private(self._record, json.dumps(stored, indent=2).encode())

    def _trust(self) -> bool:
        """Only Orbit's own hooks, which the user has just asked for."""
        ours = [each for each in _hooks_known_to_codex() if each.get("command") == self._command]
        ours = [each for each in ours if Path(each["sourcePath"]).resolve() == self._settings.path.resolve()]
        config = SettingsFile(config_path("codex", this_folder=False).absolute(), is_toml=True)
        for each in ours:
            place = ["hooks", "state", each["key"]]
            self._changes.will_set(config, [*place, "trusted_hash"])
            if config.find(place) is None:
                config.put(place, {"trusted_hash": each["currentHash"]})
            else:
                config.put([*place, "trusted_hash"], each["currentHash"])
        if ours:
            self._store()
            config.save()
        return len(ours) == len(EVENTS)


def _hooks_known_to_codex() -> list[dict[str, Any]]:
    """Only Codex knows the hash by which it trusts a hook. Empty if it is not installed, or does not say."""
    asking = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "orbit", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {}},
    ]
    pipe = subprocess.PIPE
    with (
        suppress(OSError, ValueError, KeyError),
        subprocess.Popen(["codex", "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as codex,
    ):
        assert codex.stdin and codex.stdout
        timer = threading.Timer(_CODEX_SECONDS, codex.terminate)
        timer.daemon = True
        timer.start()
        codex.stdin.write("".join(f"{json.dumps(each)}\n" for each in asking).encode())
        codex.stdin.flush()
        for answer in map(json.loads, codex.stdout):
            if answer.get("id") == 2:
                return [hook for folder in answer["result"]["data"] for hook in folder["hooks"]]
    return []
