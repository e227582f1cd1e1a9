"""The `runner.toml` that `orbit runner init` writes."""

import shutil
from contextlib import suppress
from pathlib import Path

import tomlkit

from orbit_client.names import name_words
from orbit_runner.kinds import KINDS
from orbit_runner.worktrees import GitError, repository_of

_HEAD = """# The agents that `orbit runner` may start on this machine. Check changes with `orbit runner check`.
max_parallel = 2
"""
_ADVICE = """accept_from = ["owner"]  # Work from anyone else waits for your approval.
timeout_seconds = 1800
# max_usd = 2.0
# schedule = "0 7 * * 1-5"
# prompt = "What to do in a scheduled run."
"""
# Prints the task that it is given, so that the runner can be tried with no coding agent installed.
_EXAMPLE = {"kind": "command", "command": ["sh", "-c", 'cat "$ORBIT_CONTEXT"']}


def first_config(folder: Path, project: str | None) -> tuple[str, list[str]]:
    """The file's text, and the coding agents that were found."""
    repository = None
    with suppress(GitError):
        repository = repository_of(str(folder))
    project = project or "-".join(name_words(Path(repository or folder).name)) or "general"
    shared = {"folder": str(folder), "project": project, "worktree": repository is not None}
    found = [kind for kind, adapter in KINDS.items() if adapter.program and shutil.which(adapter.program)]
    # Not named after their kinds, which are the ids of the owner's own sessions in those programs.
    agents = {
        f"coder-{kind}" if number else "coder": {"kind": kind, **KINDS[kind].first_settings}
        for number, kind in enumerate(found)
    }
    tables = [
        f"\n[agents.{name}]\n{tomlkit.dumps({**own, **shared})}{_ADVICE}"
        for name, own in (agents or {"example": _EXAMPLE}).items()
    ]
    return _HEAD + "".join(tables), found
