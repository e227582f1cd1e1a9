"""One wrapped command, from opening its run to its report. Nothing that is wrong with Orbit stops the command."""

import json
import tempfile
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from datetime import datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any

from orbit_client import Orbit, OrbitError, Paused, Refused
from orbit_client import wrapper as joining
from orbit_client.names import fingerprint, name_words
from orbit_client.runs import MAX_CAUSE_CHARS
from orbit_client.tools import new_run_id
from orbit_coding.recognising import Sessions
from orbit_wrapper import spool
from orbit_wrapper.capture import Recording, Stderr, Stdout
from orbit_wrapper.destination import Destination
from orbit_wrapper.process import describe_exit, occupy_closed_streams, run_command
from orbit_wrapper.report import LiveReporter, Report
from orbit_wrapper.state_file import BadState, LocalCopy, StateFile
from orbit_wrapper.terminal import complain
from orbit_wrapper.time_limit import TimeLimit

# Leaves room in a file's ref for the run's id.
_AGENT_CHARS_IN_REF = 40
_MISTAKES = (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


@dataclass(frozen=True)
class Job:
    command: list[str]
    agent_id: str
    project: str | None
    task: str | None
    surface: str
    schedule: str | None
    timezone: str | None
    title: str | None
    ref: str | None
    messages: bool
    files_result: bool
    timeout_seconds: float | None


def run_job(job: Job) -> int:
    occupy_closed_streams()
    report = Report(
        job.agent_id, new_run_id(), _now(), {"project": job.project, "task": job.task, "surface": job.surface}
    )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="orbit-")))
        orbit = None
        try:
            orbit = stack.enter_context(Orbit(timeout=10, retry_seconds=2))
            context = _open(orbit, job, report)
        except Paused as paused:
            complain(f"{paused} The command was skipped.")
            return 0
        except OrbitError as error:
            # A mistake in this command line, which no later attempt would get past.
            if isinstance(error, Refused) and error.status in _MISTAKES:
                raise
            complain(f"{error} The command runs without its context.")
            if job.messages:
                # The run may have opened with only its reply lost. Closing it would acknowledge unseen messages.
                report.run_id = new_run_id()
            report.opening["started_at"] = report.started_at
            context = _empty_context(report)
        destination = Destination.of(orbit)
        report.destination = asdict(destination)
        copy = LocalCopy(destination, job.agent_id, job.project)
        if context["offline"]:
            context["state"] = copy.read()
        # A server of release 1.0 has no state.
        context.setdefault("state", {})
        status = _execute(orbit, job, report, context, folder)
        report.ended_at = _now()
        _deliver(orbit, report, destination, was_offline=context["offline"])
        copy.write(context["state"] | report.state)
    return status


def _now() -> str:
    return datetime.now().astimezone().isoformat()


def _open(orbit: Orbit, job: Job, report: Report) -> dict[str, Any]:
    spool.send_waiting(orbit, job.agent_id)
    if job.schedule is not None:
        orbit.ready(job.schedule, agent_id=job.agent_id, timezone=job.timezone)
    return report.heartbeat(orbit, "all" if job.messages else "context") | {"offline": False}


def _empty_context(report: Report) -> dict[str, Any]:
    """The usual keys, so that a script which reads its context works during an outage too."""
    lists = ("active_decisions", "active_knowledge", "pending_messages", "known_projects", "related", "warnings")
    return {name: [] for name in (*lists, "own_results", "tasks", "answers", "unanswered")} | {
        "offline": True,
        "status": "running",
        "run_id": report.run_id,
        "project": report.opening["project"],
        "now": report.started_at,
        "timezone": None,
        "paused": False,
        "instructions": "",
        "instructions_version": 0,
        "last_run": None,
        "last_success": None,
        "omitted": {"decisions": 0, "knowledge": 0, "messages": 0},
    }


def _execute(orbit: Orbit | None, job: Job, report: Report, context: dict[str, Any], folder: Path) -> int:
    (folder / "context.json").write_text(json.dumps(context))
    state, limit = StateFile(folder, context["state"]), TimeLimit(job.timeout_seconds)
    variables = {
        "ORBIT_CONTEXT": str(folder / "context.json"),
        "ORBIT_STATE": str(state.path),
        "ORBIT_RUN_ID": report.run_id,
        "ORBIT_AGENT_ID": job.agent_id,
        joining.VARIABLE: str(folder),
    }
    offered = None
    if orbit:
        key = fingerprint(orbit.api.key)
        offered = joining.WrapperRun(str(folder), orbit.api.url, key, job.agent_id, report.run_id, job.project)
        offered.offer()
    with LiveReporter(orbit, report) as live:
        stdout = Stdout(_recording(report, folder, "stdout"))
        stderr = Stderr(_recording(report, folder, "stderr"), live.event)
        sessions = Sessions()

        def read_stdout(chunk: bytes) -> None:
            stdout.feed(chunk)
            sessions.feed(chunk)

        status = run_command(job.command, variables, read_stdout, stderr.feed, limit)
        sessions.finish()
        stderr.finish()
    ending = f"Timed out after {limit.seconds:g} s" if limit.expired else describe_exit(status)
    if limit.expired:
        complain(f"{ending}, so the command was ended.")
    # What a script says of its run counts for more than what its coding agent printed.
    _conclude(report, status, ending, stderr.last_line, sessions.outcome() | (offered.outcome() if offered else {}))
    report.usage = sessions.usage.as_arguments() | report.usage
    has_answer = bool(sessions) and sessions.is_whole
    streams: list[Stdout | Stderr] = [stdout, stderr] if job.files_result and not has_answer else [stderr]
    for stream in streams:
        if stream.needs_file:
            report.files[stream.recording.ref] = str(stream.recording.path)
            if stream.recording.shortfall:
                complain(stream.recording.note())
    if job.files_result and (content := sessions.text if has_answer else stdout.result()):
        # What a failed command printed is kept, but must not replace the last good version.
        filing = {"tags": ["failed"]} if report.failed else {"ref": job.ref}
        report.result = {"content": content, "title": job.title, **filing}
    if not report.failed:
        try:
            report.state |= state.changes()
        except BadState as error:
            report.lose_state(str(error), complain)
    return status


def _recording(report: Report, folder: Path, stream: str) -> Recording:
    agent = "-".join(name_words(report.agent_id))[:_AGENT_CHARS_IN_REF].rstrip("-")
    return Recording(folder / stream, f"{agent}-{report.run_id}-{stream}")


def _conclude(report: Report, status: int, ending: str, last_error: str, scripts: dict[str, Any]) -> None:
    """`scripts` is how a script that joined the run closed it. The run has failed if that or the status says so."""
    report.failed = status != 0 or scripts.get("status") == "failed"
    report.usage = {name: scripts[name] for name in joining.USAGE if name in scripts}
    report.state = scripts["state"] if isinstance(scripts.get("state"), dict) else {}
    said = str(scripts.get("summary", ""))
    if len(said) > MAX_CAUSE_CHARS:
        report.events.append(said)
        said = f"{said[:MAX_CAUSE_CHARS]} [continued in the last event]"
    if status == 0:
        report.summary = said or ("The script closed its run as failed" if report.failed else ending)
    elif said and scripts["status"] == "failed":
        report.summary = f"{ending}: {said}"
    else:
        report.summary = ending + (f": {last_error}" if last_error else "")
        report.summary += f". Before that: {said}" if said else ""


def _deliver(orbit: Orbit | None, report: Report, destination: Destination, *, was_offline: bool) -> None:
    reason = ""
    if orbit:
        try:
            if was_offline:
                # Orbit may be back, and earlier reports come first.
                spool.send_waiting(orbit, report.agent_id)
            report.send_rest(orbit, complain)
            return
        except (OrbitError, OSError) as error:
            reason = f"{error} " if report.opened else ""
    try:
        if destination.is_known:
            path = spool.keep(report)
            complain(f"{reason}The report is spooled in {path} and goes out with the next run that has this key.")
        else:
            complain(f"The report has no server or key to go to, and is kept as {spool.keep(report, '.refused')}.")
    except OSError as error:
        complain(f"{reason}The report is lost, because it could not be spooled: {error}.")
