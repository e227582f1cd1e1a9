"""The kind `command`: any program, which gets what `orbit run` gives."""

import json
import os
from collections.abc import Mapping
from typing import Any, ClassVar

from orbit_coding.recognising import Sessions
from orbit_runner.adapter import Adapter, Outcome
from orbit_runner.process import find_program
from orbit_runner.settings import AgentSettings, Check, texts
from orbit_runner.work import Work
from orbit_wrapper.capture import Stdout
from orbit_wrapper.process import describe_exit
from orbit_wrapper.state_file import BadState, StateFile

_EXAMPLE = 'such as ["python", "job.py"]'


def _words(value: Any) -> list[str]:
    if not isinstance(value, list) or not texts(value) or not value[0].strip():
        raise ValueError(f"must be a list of the program and its arguments, {_EXAMPLE}")
    return [os.path.expanduser(value[0]), *value[1:]]


class Command(Adapter):
    settings: ClassVar[Mapping[str, Check]] = {"command": _words}

    def mistakes(self, agent: AgentSettings) -> Mapping[str, str]:
        if "command" not in agent.options:
            return {"kind": f"The kind command needs a line with command, {_EXAMPLE}."}
        if not find_program(program := agent.options["command"][0], agent):
            return {"command": f"There is no program {program!r} that can be run. Give its full path."}
        return {}

    def run(self, work: Work) -> Outcome:
        context = work.scratch / "context.json"
        context.write_text(json.dumps(work.context))
        state, stdout = StateFile(work.scratch, work.context["state"]), Stdout(work.recording("stdout"))
        process = work.start(
            work.agent.options["command"], {"ORBIT_CONTEXT": str(context), "ORBIT_STATE": str(state.path)}
        )
        process.close_input()
        sessions = Sessions()
        for chunk in process.chunks():
            stdout.feed(chunk)
            sessions.feed(chunk)
        stdout.feed(b"")
        status = process.wait()
        sessions.finish()
        if sessions:
            work.note_usage(work.spent_before.plus(sessions.usage))
        has_answer = bool(sessions) and sessions.is_whole
        answer = sessions.text if has_answer else stdout.result()
        if stdout.needs_file and not has_answer:
            work.attach(stdout.recording)
        if failure := sessions.outcome().get("summary"):
            return Outcome("failed", failure, answer)
        if status:
            return Outcome("failed", ": ".join(filter(None, [describe_exit(status), process.last_error])), answer)
        try:
            work.state = state.changes()
        except BadState as error:
            return Outcome("failed", f"The state was not saved. {error}", answer)
        return Outcome("finished", answer=answer)
