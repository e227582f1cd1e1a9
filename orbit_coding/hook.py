"""The command behind every hook: `python -m orbit_coding.hook CLIENT FOLDER`, with the event on stdin.

FOLDER is `hooks` in Orbit's home. `orbit connect --hooks` leaves the server and key there, in `CLIENT.json`.
"""

import fcntl
import json
import os
import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from orbit_coding import CLIENTS
from orbit_coding.briefing import briefing
from orbit_coding.repository import main_checkout, project_of
from orbit_coding.session import ENDED, Refused, Session, new_run_id, now, orbit_is_up
from orbit_coding.transcripts import claudes_totals_after, session_usage
from orbit_coding.usage import Usage

EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd")
# The connection in `CLIENT.json` that is for no folder in particular.
EVERYWHERE = "*"
# Codex allows no more at the end of a session.
TIMEOUT_SECONDS = 3

_SECONDS_TO_ANSWER, _SECONDS_IF_UP = 0.7, 1.5
# An agent may call many tools in a second.
_SECONDS_BETWEEN_CHECKS = 5
_SECONDS_FOR_BACKLOG = 0.05
_SECONDS_FOR_TOTALS = 10
# A session that was killed may still be resumed.
_DAYS_KEPT = 30
_NEVER_ACCEPTED = (401, 403, 404, 409, 413, 422)


class Hook:
    def __init__(self, client: str, folder: Path, event: dict[str, Any]) -> None:
        self._client, self._folder, self._event, self._name = client, folder, event, event["hook_event_name"]
        self._sessions = folder / "sessions"
        self._path = self._sessions / f"{client}-{re.sub(r'[^A-Za-z0-9]', '', event['session_id'])[:64]}.json"
        self.output: dict[str, Any] = {}

    def run(self) -> None:
        if os.environ.get("ORBIT_RUN_ID"):
            return self._inside_a_run()
        self._sessions.mkdir(mode=0o700, exist_ok=True)
        if not (self._path.exists() or (self._name != "SessionEnd" and self._connection())):
            return None
        with self._path.with_suffix(".lock").open("w") as lock:
            # Tools run side by side, and one check is enough for them all.
            fcntl.flock(lock, fcntl.LOCK_EX | (fcntl.LOCK_NB if self._name == "PostToolUse" else 0))
            session = Session.read(self._path) or self._new_session()
            if self._name == "SessionEnd":
                self._end(session)
            else:
                self._go_on(session)
        if orbit_is_up.is_set():
            self._send_backlog()
        return None

    def _inside_a_run(self) -> None:
        """The runner or `orbit run` has opened the run. Only the second leaves it to the hook to tell the model."""
        if self._name == "SessionStart" and (path := os.environ.get("ORBIT_CONTEXT")):
            context = json.loads(Path(path).read_bytes())
            if not context["offline"]:
                self._tell(briefing(context, os.environ["ORBIT_AGENT_ID"], [])[0])

    def _connection(self) -> Any:
        """The one for the innermost folder around the session, or else around its main checkout."""
        connections = json.loads((self._folder / f"{self._client}.json").read_bytes())["connections"]
        folder = Path(self._event["cwd"]).resolve()
        places = [folder, *folder.parents]
        if checkout := main_checkout(folder):
            inside = [place for place in places if place not in checkout.parents]
            places = [*inside, checkout, *checkout.parents]
        return next((connections[name] for name in [*map(str, places), EVERYWHERE] if name in connections), None)

    def _new_session(self) -> Session:
        connection, project = self._connection(), project_of(Path(self._event["cwd"]).resolve())
        task = f"{CLIENTS[self._client]} session" + (f" in {project}" if project else "")
        if allowed := connection["projects"]:
            slug = "-".join(re.findall(r"[^\W_]+", (project or "").lower()))
            project = slug if slug in allowed else allowed[0]
        return Session(
            url=connection["url"],
            key=connection["key"],
            client=self._client,
            agent_id=connection["agent_id"],
            project=project,
            task=task,
            run_id=new_run_id(),
            started_at=now(),
            used_before=asdict(self._usage()),
            conversation="" if connection["transcripts"] else None,
        )

    def _usage(self) -> Usage:
        return session_usage(self._client, self._event.get("transcript_path"))

    def _go_on(self, session: Session) -> None:
        if self._name == "PostToolUse" and abs(time.time() - session.checked_at) < _SECONDS_BETWEEN_CHECKS:
            return
        if self._name == "SessionStart":
            # After compaction, the model has forgotten.
            session.told = []
        elif self._name == "UserPromptSubmit":
            session.prompts += 1
            session.note("User", self._event.get("prompt"))
        elif self._name == "Stop":
            session.note(CLIENTS[self._client], self._event.get("last_assistant_message"))
        if self._client == "codex":
            session.count(self._usage())
        session.checked_at = time.time()
        session.save(self._path)
        # At Stop the model is not listening, and what a subagent is told never reaches the session.
        is_listening = self._name != "Stop" and "agent_id" not in self._event
        try:
            # First without messages, so that an Orbit which is down cannot have handed any out.
            self._tell(session.keep_alive())
            if is_listening and not session.is_turned_away:
                session.may_have_missed = True
                session.save(self._path)
                self._tell(session.news())
        except Refused as refusal:
            if self._name == "SessionStart":
                advice = f"`orbit connect {self._client} --hooks` sets it up again."
                self.output = {"systemMessage": f"Orbit does not record this session. {refusal} {advice}"}
        session.save(self._path)

    def _end(self, session: Session) -> None:
        session.count(self._usage())
        session.ended_at = now()
        # After /clear and /resume, the totals are written only when this hook has ended. The next session sends them.
        if self._client == "claude-code" and self._event.get("reason") in ("clear", "resume"):
            with suppress(OSError, KeyError):
                session.totals_due = (path := self._event["transcript_path"]), os.path.getsize(path)
        report = self._sessions / f"{time.time_ns()}-{session.run_id}{ENDED}"
        if is_recorded := session.is_open or not session.is_turned_away:
            session.save(report)
        for each in (self._path, self._path.with_suffix(".lock")):
            each.unlink(missing_ok=True)
        if is_recorded:
            _send(report, late=False)

    def _send_backlog(self) -> None:
        """A long one goes out over several hooks."""
        began = time.monotonic()
        for path in sorted(self._sessions.iterdir()):
            with suppress(OSError):
                if path.suffix == ENDED and time.monotonic() - began < _SECONDS_FOR_BACKLOG:
                    _send(path, late=True)
                elif path.suffix in (".json", ".lock") and time.time() - path.stat().st_mtime > _DAYS_KEPT * 86_400:
                    path.unlink()

    def _tell(self, text: str) -> None:
        if text and self._name != "Stop":
            self.output = {"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": text}}


def _send(path: Path, *, late: bool) -> None:
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        session = Session.read(path)
        if session and session.totals_due:
            if totals := claudes_totals_after(*session.totals_due):
                session.count(totals)
            elif time.time() - path.stat().st_mtime < _SECONDS_FOR_TOTALS:
                return
        try:
            if session is None:
                path.rename(path.with_suffix(".refused"))
            elif session.close(late=late):
                path.unlink()
        except Refused as refusal:
            if refusal.status in _NEVER_ACCEPTED and refusal.code != "agent_paused":
                path.rename(path.with_suffix(".refused"))


def main() -> None:
    """Whatever happens, the session goes on. An error's traceback goes to stderr, which both clients only log."""
    hook = Hook(sys.argv[1], Path(sys.argv[2]), json.load(sys.stdin.buffer))
    # In a thread, because nothing else can put an end to the wait for a name server.
    worker = threading.Thread(target=_quietly, args=(hook,), daemon=True)
    worker.start()
    worker.join(_SECONDS_TO_ANSWER)
    if orbit_is_up.is_set():
        worker.join(_SECONDS_IF_UP)
    if hook.output:
        print(json.dumps(hook.output), flush=True)
    os._exit(0)


def _quietly(hook: Hook) -> None:
    # Orbit is down, or another hook is at work.
    with suppress(OSError):
        hook.run()


if __name__ == "__main__":
    main()
