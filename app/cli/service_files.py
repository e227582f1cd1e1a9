"""Keeping the server, the runner or a sync running: a launchd agent on macOS, and a systemd user unit on Linux."""

import os
import plistlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from app.cli.output import CommandError
from orbit_client.launchd import LaunchAgent


def _run(*command: str) -> tuple[int, str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise CommandError(
            f"{command[0]} is not installed. Have this machine's own supervisor start the command that --print shows."
        ) from None
    return done.returncode, done.stderr or done.stdout


def _control(*command: str) -> None:
    status, complaint = _run(*command)
    if status:
        raise CommandError(f"`{' '.join(command)}` failed: {complaint.strip()}")


class Launchd:
    def __init__(self, part: str | None = None) -> None:
        self.label = f"local.orbit.{part or 'server'}"
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{self.label}.plist"
        self._log = Path.home() / "Library" / "Logs" / (f"orbit-{part}.log" if part else "orbit.log")
        self._agent = LaunchAgent(self.label, partial(_run, "launchctl"))
        self.advice = f"It starts at login. Its log is {self._log}."

    def definition(self, command: Sequence[str], variables: Mapping[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.label,
                "ProgramArguments": list(command),
                "EnvironmentVariables": dict(variables),
                "RunAtLoad": True,
                "KeepAlive": True,
                # launchd throttles the CPU and disk of any other type, and agents wait for these answers.
                "ProcessType": "Interactive",
                "StandardOutPath": str(self._log),
                "StandardErrorPath": str(self._log),
            }
        )

    def start(self) -> None:
        self._agent.load(self.path)

    def stop(self) -> None:
        self._agent.unload()


class Systemd:
    def __init__(self, part: str | None = None) -> None:
        name = f"orbit-{part}" if part else "orbit"
        self._part, self.unit = part, f"{name}.service"
        self.advice = (
            "It starts at login; `loginctl enable-linger` makes that at boot. "
            f"Its log is `journalctl --user-unit {name}`."
        )
        self.path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / self.unit

    def definition(self, command: Sequence[str], variables: Mapping[str, str]) -> bytes:
        program, *arguments = map(_quoted, command)
        lines = [
            "[Unit]",
            f"Description=Orbit {self._part}" if self._part else "Description=Orbit",
            "StartLimitIntervalSec=0",
            "",
            "[Service]",
            # systemd expands variables in arguments, but not in the program's path or in Environment.
            f"ExecStart={' '.join([program, *(argument.replace('$', '$$') for argument in arguments)])}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
            "Restart=always",
            "RestartSec=5",
            # The runner ends its agents itself. A signal to them all at once would look like their failure.
            *(["KillMode=mixed"] if self._part == "runner" else []),
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("\n".join(lines) + "\n")

    def start(self) -> None:
        _control("systemctl", "--user", "daemon-reload")
        _control("systemctl", "--user", "enable", "--now", self.unit)

    def stop(self) -> None:
        _control("systemctl", "--user", "disable", "--now", self.unit)


def _quoted(word: str) -> str:
    escapes: dict[str, str | int | None] = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"}
    return f'"{word.translate(str.maketrans(escapes))}"'


def service_manager(part: str | None = None) -> Launchd | Systemd:
    """`part` is `runner`, or the name of a folder's sync. Without one, it is the server's."""
    return Launchd(part) if sys.platform == "darwin" else Systemd(part)
