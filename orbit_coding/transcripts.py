"""The usage in the files where the clients keep their sessions. Nothing else in them is read."""

import glob
import json
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from orbit_coding.output import MISSHAPEN
from orbit_coding.usage import Usage

_CLAUDES_TOTALS = b'"type":"cost-state"'


def session_usage(client: str, path: str | None) -> Usage:
    """The totals of the whole session. Claude Code writes them down only when a session ends."""
    with suppress(*MISSHAPEN):
        if client == "claude-code":
            return Usage.of_claude(_last_line(path, _CLAUDES_TOTALS)["modelUsage"])
        counts = _last_line(path, b'"total_token_usage":')["payload"]["info"]["total_token_usage"]
        return Usage.of_codex(counts, _codex_model(path))
    return Usage()


def claudes_totals_after(path: str, size: int) -> Usage | None:
    """The first that were written once the file had this size."""
    with suppress(IndexError, *MISSHAPEN):
        return Usage.of_claude(list(_lines_from_the_end(path, _CLAUDES_TOTALS, size))[-1]["modelUsage"])
    return None


def before_claude_resumed(session_id: str, total: Usage) -> Usage:
    """After a resume, `--output-format json` has only `total`, which includes what earlier processes used."""
    projects = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")
    for path in glob.glob(f"{glob.escape(projects)}/*/{glob.escape(session_id)}.jsonl"):
        with suppress(*MISSHAPEN):
            for line in _lines_from_the_end(path, _CLAUDES_TOTALS):
                if ((usage := Usage.of_claude(line["modelUsage"])).tokens or 0) < (total.tokens or 0):
                    return usage
    return Usage()


def last_codex_turn(thread_id: str) -> Usage | None:
    """`codex exec` names no model, and after a resume it prints only the totals of the whole session."""
    sessions = os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "sessions")
    for path in glob.glob(f"{glob.escape(sessions)}/*/*/*/rollout-*-{glob.escape(thread_id)}.jsonl"):
        return codex_turn(path)
    return None


def codex_turn(path: str | None, turn_id: str | None = None) -> Usage | None:
    """What the last turn has used, provided that it is this one."""
    with suppress(*MISSHAPEN):
        record = _last_line(path, b'"turn_token_usage":')["payload"]
        if turn_id in (None, record["turn_id"]):
            return Usage.of_codex(record["turn_token_usage"], _codex_model(path))
    return None


def _codex_model(path: str | None) -> str | None:
    model: str | None = _last_line(path, b'"type":"turn_context"').get("payload", {}).get("model")
    return model


def _last_line(path: str | None, mark: bytes) -> Any:
    return next(_lines_from_the_end(path, mark), {})


def _lines_from_the_end(path: str | None, mark: bytes, start: int = 0) -> Iterator[Any]:
    """The whole lines with `mark`. A text that quotes the mark has its quotes escaped, and does not count."""
    with (
        suppress(OSError, ValueError),
        open(path or "", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        end = max(content.rfind(b"\n"), 0)
        while (found := content.rfind(mark, start, end)) >= 0:
            end = content.rfind(b"\n", 0, found) + 1
            yield json.loads(content[end : content.find(b"\n", found)])
