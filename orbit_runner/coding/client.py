"""What the two coding agents' adapters have in common."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from orbit_coding.output import Output
from orbit_coding.usage import Usage
from orbit_runner.adapter import Adapter, Outcome
from orbit_runner.process import Process, find_program
from orbit_runner.settings import AgentSettings, text
from orbit_runner.work import Work
from orbit_wrapper.process import describe_exit

# A runner that was started from inside a session must not make its agents take themselves for a part of that.
_OF_A_PARENT_SESSION = re.compile(
    r"CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|CHILD_SESSION|SSE_PORT|SESSION_.*|MESSAGING_.*)|CODEX_(THREAD_ID|SANDBOX.*)"
)
_KEY = re.compile(rb"orbit_[\w-]{43}")
_SUMMARY_CHARS = 300
_AFTER_A_DENIAL = (
    "If you are denied a tool, your run counts as failed, unless you then settle the task yourself: call "
    "orbit_task_update with status done if you managed without it, and otherwise with status failed."
)


def program_name(value: Any) -> str:
    return os.path.expanduser(text(value))


class Client(Adapter):
    def program_for(self, agent: AgentSettings) -> str:
        return str(agent.options.get("program", self.program))

    def mistakes(self, agent: AgentSettings) -> Mapping[str, str]:
        if find_program(program := self.program_for(agent), agent):
            return {}
        return {"program": f"There is no program {program!r} that can be run. Install it, or set program to its path."}


class Meter:
    """Charges the run what the session has used since this process began.

    The client's own totals at that moment are the baseline. They differ from those of the last run if that was
    killed before it could save them, or if the owner has continued the session by hand.
    """

    def __init__(self, work: Work) -> None:
        self._work, self.baseline = work, work.spent_before
        self._last = Usage()

    def note(self, total: Usage) -> None:
        if total.tokens and total not in (self._last, self.baseline):
            self._last = total
            self._work.note_usage(self._work.spent_before.plus(total.minus(self.baseline)))


def prompt_of(work: Work) -> str:
    return f"{work.prompt}\n\n{_AFTER_A_DENIAL}" if work.context["task"] else work.prompt


def without_a_parent_session() -> dict[str, str | None]:
    return dict.fromkeys(filter(_OF_A_PARENT_SESSION.fullmatch, os.environ))


def places_with_keys(work: Work) -> list[Path]:
    """Orbit's home, and the clients' files into which `orbit connect` or Orbit's service has put a key."""
    variables = {**os.environ, **work.agent.env}
    user, folder = Path(variables.get("HOME") or Path.home()), Path(work.agent.folder)
    claude, settings = variables.get("CLAUDE_CONFIG_DIR"), Path(variables.get("XDG_CONFIG_HOME") or user / ".config")
    files = [
        *Path(claude or user).glob(".claude.json*"),
        Path(variables.get("CODEX_HOME") or user / ".codex", "config.toml"),
        *(
            each / name
            for each in (folder, *folder.parents, user)
            for name in (".codex/config.toml", ".cursor/mcp.json")
        ),
        *(each / "Claude/claude_desktop_config.json" for each in (settings, user / "Library/Application Support")),
        *settings.glob("systemd/user/*orbit*"),
        *user.glob("Library/LaunchAgents/*orbit*"),
    ]
    # Claude Code keeps copies of .claude.json there, and makes new ones while it runs.
    backups = Path(claude or user / ".claude", "backups")
    places = [work.home, *filter(_holds_a_key, files), *[backups] * backups.is_dir()]
    return list(dict.fromkeys(place.resolve() for place in places))


def _holds_a_key(path: Path) -> bool:
    with suppress(OSError):
        return _KEY.search(path.read_bytes()) is not None
    return False


def outcome_of(output: Output, process: Process) -> Outcome:
    status, failure = process.wait(), output.failure
    if not (output.has_ended or output.error):
        failure = ": ".join(filter(None, [f"{failure} ({describe_exit(status)})", process.last_error]))
    if failure is None:
        first_line = (output.answer or "").strip().partition("\n")[0].lstrip("# ")
        return Outcome("finished", first_line[:_SUMMARY_CHARS], output.answer)
    if output.obstacle:
        resets_at = datetime.fromtimestamp(output.resets_at, UTC) if output.resets_at else None
        return Outcome(output.obstacle, failure, resets_at=resets_at if output.obstacle == "usage_limit" else None)
    return Outcome("failed", failure, output.answer)
