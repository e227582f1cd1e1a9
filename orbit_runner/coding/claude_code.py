"""The kind `claude-code`: `claude -p`, with JSON lines in both directions."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from orbit_coding.claude_output import ClaudeOutput
from orbit_coding.output import MISSHAPEN, Message
from orbit_runner.adapter import CannotResume, Ending, Outcome
from orbit_runner.coding.asking import Asking
from orbit_runner.coding.client import (
    Client,
    Meter,
    outcome_of,
    places_with_keys,
    program_name,
    prompt_of,
    without_a_parent_session,
)
from orbit_runner.process import find_program, without_orbits_variables
from orbit_runner.settings import AgentSettings, Check, flag, one_of, path, text, texts
from orbit_runner.work import Stopped, Work

# With a subscription, each question about usage is also a call to Anthropic.
_SECONDS_BETWEEN_READINGS = 15
# The first may only mean that its token is due to be renewed. It would go on trying for three minutes.
_MOST_REFUSED_SIGN_INS = 3
_NO_SANDBOX = (
    "Claude Code's sandbox needs {missing}. Without it, a command that you allow could read your key and answer its "
    "own asks. Install the packages bubblewrap and socat, or accept that risk with sandbox = false in runner.toml."
)


class ClaudeCode(Client):
    program = "claude"
    settings: ClassVar[Mapping[str, Check]] = {
        "program": program_name,
        "model": text,
        "permission_mode": one_of("default", "acceptEdits", "auto", "dontAsk", "bypassPermissions"),
        "allowed_tools": texts,
        "sandbox": flag,
        "mcp_config": path,
    }
    first_settings: ClassVar[Mapping[str, Any]] = {"permission_mode": "acceptEdits"}

    def mistakes(self, agent: AgentSettings) -> Mapping[str, str]:
        problem = _why_no_sandbox(agent)
        return {**super().mistakes(agent), **({"sandbox": problem} if problem else {})}

    def diagnose(self, agent: AgentSettings) -> list[str]:
        command, variables = [self.program_for(agent), "auth", "status"], without_orbits_variables() | agent.env
        with suppress(OSError, subprocess.TimeoutExpired, *MISSHAPEN):
            done = subprocess.run(command, cwd=agent.folder, env=variables, input=b"", capture_output=True, timeout=30)
            if not json.loads(done.stdout)["loggedIn"]:
                return ["Claude Code is not signed in. Run `claude auth login`."]
        return []

    def run(self, work: Work) -> Outcome:
        # They may have been removed since the runner started.
        if problem := _why_no_sandbox(work.agent):
            return Outcome("failed", problem)
        return _Session(work, [self.program_for(work.agent), *_arguments(work)]).follow()


def _why_no_sandbox(agent: AgentSettings) -> str | None:
    needed = ("bwrap", "socat") if agent.options.get("sandbox", True) and sys.platform == "linux" else ()
    missing = [name for name in needed if not find_program(name, agent)]
    return _NO_SANDBOX.format(missing=" and ".join(missing)) if missing else None


def _arguments(work: Work) -> list[str]:
    options = work.agent.options
    # Claude Code fills the variable in, so that the token is not in the list of processes.
    orbit = {"type": "http", "url": f"{work.url}/mcp", "headers": {"Authorization": "Bearer ${ORBIT_KEY}"}}
    values = {
        "model": options.get("model"),
        "permission-mode": options.get("permission_mode"),
        "max-budget-usd": work.agent.max_usd,
        "resume": work.session_id,
        "settings": json.dumps(_settings(work)),
    }
    return [
        *("-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"),
        "--permission-prompt-tool=stdio",
        *(f"--{name}={value}" for name, value in values.items() if value not in (None, "default")),
        # The user's own servers may include Orbit under a wider key.
        *("--strict-mcp-config", "--mcp-config", *filter(None, [options.get("mcp_config")])),
        json.dumps({"mcpServers": {"orbit": orbit}}),
    ]


def _settings(work: Work) -> dict[str, Any]:
    options, places = work.agent.options, places_with_keys(work)
    patterns = ["".join(f"\\{char}" if char in "\\*?[]" else char for char in str(place)) for place in places]
    settings: dict[str, Any] = {
        "permissions": {
            # Whatever the user's or the repository's settings say.
            "defaultMode": "default",
            "allow": ["mcp__orbit", *options.get("allowed_tools", ())],
            "deny": [
                f"{tool}(/{pattern}{'/**' * place.is_dir()})"
                for place, pattern in zip(places, patterns, strict=True)
                for tool in ("Read", "Edit")
            ],
        }
    }
    if options.get("sandbox", True):
        settings["sandbox"] = {
            "enabled": True,
            "failIfUnavailable": True,
            # The sandbox is one more check, and replaces none.
            "autoAllowBashIfSandboxed": False,
            "allowUnsandboxedCommands": False,
            "filesystem": {"denyRead": list(map(str, places)), "denyWrite": list(map(str, places))},
        }
    return settings


class _Session:
    def __init__(self, work: Work, command: list[str]) -> None:
        self._work, self._asking, self._meter = work, Asking(work), Meter(work)
        self._output, self._prompt = ClaudeOutput(work.event), prompt_of(work)
        self._is_resumed, self._has_begun = work.session_id is not None, False
        self._read_at = float("-inf")
        self._given_up: Outcome | None = None
        # After SIGINT it still prints its result, with the cost.
        self._process = work.start(command, without_a_parent_session(), stop_signal=signal.SIGINT)

    def follow(self) -> Outcome:
        output = self._output
        if self._is_resumed:
            self._read_meter("baseline")
        else:
            self._send_prompt()
        for message in self._process.messages():
            with suppress(*MISSHAPEN):
                output.read(message)
            self._react(message)
        outcome = outcome_of(output, self._process)
        if self._is_resumed and not (self._has_begun or output.obstacle or self._work.stopping.is_set()):
            raise CannotResume(outcome.summary)
        if output.is_over_budget and self._work.agent.max_usd:
            return Outcome("over_max_usd", f"The run passed its max_usd of ${self._work.agent.max_usd:g}")
        return self._given_up or outcome

    def _react(self, message: Message) -> None:
        output = self._output
        match message:
            case {"type": "control_response", "response": {"request_id": "baseline", "subtype": subtype}}:
                if subtype == "success":
                    self._meter.baseline = output.usage
                self._send_prompt()
            case {"type": "system", "subtype": "init", "session_id": str(session_id)}:
                self._has_begun = True
                self._work.note_session(session_id)
                if output.orbit_problem:
                    self._give_up("failed", output.orbit_problem)
            case {"subtype": "api_retry", "attempt": int(attempt)} if output.obstacle == "lapsed_sign_in":
                if attempt >= _MOST_REFUSED_SIGN_INS:
                    self._give_up("lapsed_sign_in", "Claude Code's sign-in was refused. Run `claude auth login`")
            case {"type": "control_request", "request_id": request_id, "request": dict(request)}:
                try:
                    self._process.send({"type": "control_response", "response": self._reply(request_id, request)})
                except Stopped:
                    # Its result is still to come, with the cost.
                    self._process.close_input()
            case {"type": "assistant" | "user"} if time.monotonic() - self._read_at > _SECONDS_BETWEEN_READINGS:
                self._read_meter("usage")
            case {"type": "result"}:
                self._process.close_input()
        self._meter.note(output.usage)

    def _give_up(self, ending: Ending, reason: str) -> None:
        self._given_up = Outcome(ending, reason)
        self._process.close_input()
        self._process.end()

    def _send_prompt(self) -> None:
        self._process.send({"type": "user", "message": {"role": "user", "content": self._prompt}})

    def _read_meter(self, request_id: str) -> None:
        """The stream has no cost before its end, and a budget must be able to stop the run."""
        self._read_at = time.monotonic()
        request = {"subtype": "get_usage", "skip_behaviors": True}
        self._process.send({"type": "control_request", "request_id": request_id, "request": request})

    def _reply(self, request_id: str, request: Message) -> dict[str, Any]:
        if request.get("subtype") != "can_use_tool":
            return {"subtype": "error", "request_id": request_id, "error": "Nobody is here to answer this."}
        return {"subtype": "success", "request_id": request_id, "response": self._decide(request)}

    def _decide(self, request: Message) -> dict[str, Any]:
        tool, given = request["tool_name"], request["input"]
        if tool == "AskUserQuestion":
            answers = {
                each["question"]: self._asking.choice(each["question"], each.get("options", ()))
                for each in given["questions"]
            }
            return {"behavior": "allow", "updatedInput": given | {"answers": answers}}
        if tool == "Bash":
            asked, details = "May Claude Code run this command?", given["command"]
        else:
            asked = f"May Claude Code use {tool}?"
            details = "\n".join(
                f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
                for name, value in given.items()
            )
        verdict = self._asking.permission(asked, details)
        if verdict.is_allowed:
            return {"behavior": "allow", "updatedInput": given}
        return {"behavior": "deny", "message": verdict.reason}
