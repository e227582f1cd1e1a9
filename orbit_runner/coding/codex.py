"""The kind `codex`: `codex app-server`, which speaks JSON-RPC. `codex exec` would refuse every permission prompt."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from orbit_coding.codex_output import CodexOutput
from orbit_coding.output import MISSHAPEN, Message
from orbit_coding.transcripts import codex_turn
from orbit_runner.adapter import CannotResume, Outcome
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
from orbit_runner.settings import Check, flag, one_of, text, texts
from orbit_runner.work import Stopped, Work

_PROFILE = "orbit-run"
_BASE_PROFILES = {"read-only": ":read-only", "workspace-write": ":workspace"}
# Any other setting in the user's own entry for Orbit would be merged into the run's, and might bring its key along.
_REPLACED = {"url", "http_headers", "enabled", "required", "default_tools_approval_mode", "environment_id"}
_HARMLESS = {"startup_timeout_sec", "tool_timeout_sec"}
_METHOD_NOT_FOUND = -32601


class Codex(Client):
    program = "codex"
    settings: ClassVar[Mapping[str, Check]] = {
        "program": program_name,
        "model": text,
        "approval_policy": one_of("untrusted", "on-request", "never"),
        "sandbox_mode": one_of(*_BASE_PROFILES, "danger-full-access"),
        "network": flag,
        "mcp_servers": texts,
    }

    def run(self, work: Work) -> Outcome:
        return _Session(work, [self.program_for(work.agent), "app-server"]).follow()


class _Refused(Exception):
    pass


class _Session:
    def __init__(self, work: Work, command: list[str]) -> None:
        self._work, self._asking, self._meter = work, Asking(work), Meter(work)
        self._output = CodexOutput(work.event)
        # A prompt about an edit names only its item.
        self._edits: dict[str, Any] = {}
        self._transcript: str | None = None
        self._turn_id: str | None = None
        # Codex copies its environment into files, so the token goes only into the request that starts the thread.
        self._process = work.start(command, {**without_a_parent_session(), "ORBIT_KEY": None})
        self._messages = self._process.messages()

    def follow(self) -> Outcome:
        try:
            self._begin()
            while not self._output.has_ended:
                self._next()
        except _Refused as refusal:
            self._output.error = str(refusal)
        except (EOFError, Stopped):
            pass
        outcome = outcome_of(self._output, self._process)
        # Codex reports an answer's tokens only after the tools that it called, which a stop may have cut short.
        if self._turn_id and not self._output.has_ended and (turn := codex_turn(self._transcript, self._turn_id)):
            self._meter.note(self._meter.baseline.plus(turn))
        return outcome

    def _begin(self) -> None:
        work, output, prompt = self._work, self._output, prompt_of(self._work)
        me = {"name": "orbit", "version": "1"}
        self._call("initialize", clientInfo=me, capabilities={"experimentalApi": True})
        self._process.send({"method": "initialized"})
        # First, because with a mistake in config.toml Codex would go on with its defaults.
        thread = _thread(work, self._call("config/read", cwd=str(work.folder))["config"].get("mcp_servers") or {})
        account = self._call("account/read")
        if account["requiresOpenaiAuth"] and not account["account"]:
            output.obstacle = "lapsed_sign_in"
            raise _Refused("Codex is not signed in. Run `codex login`")
        if work.session_id:
            output.session_id = work.session_id
            try:
                started = self._call("thread/resume", threadId=work.session_id, excludeTurns=True, **thread)
            except _Refused as refusal:
                if "MCP" in str(refusal):
                    raise
                raise CannotResume(refusal) from None
        else:
            started = self._call("thread/start", **thread)
        if "permissions" in thread and (started.get("activePermissionProfile") or {}).get("id") != _PROFILE:
            raise _Refused("Codex did not take the rules that keep it out of Orbit's home folder. Update Codex")
        output.session_id, output.model = started["thread"]["id"], started["model"]
        work.note_session(started["thread"]["id"])
        turn = self._call("turn/start", threadId=output.session_id, input=[{"type": "text", "text": prompt}])
        self._transcript, self._turn_id = started["thread"].get("path"), turn["turn"]["id"]
        # On a resume, Codex has by now repeated the session's totals.
        if output.usage.tokens:
            self._meter.baseline = output.usage

    def _call(self, method: str, **params: Any) -> Any:
        self._process.send({"id": method, "method": method, "params": params})
        while (message := self._next(is_metered=False)).get("id") != method or "method" in message:
            pass
        if "error" in message:
            raise _Refused(f"Codex could not start: {message['error']['message']}")
        return message["result"]

    def _next(self, *, is_metered: bool = True) -> Message:
        if (message := next(self._messages, None)) is None:
            raise EOFError
        match message:
            case {"id": request_id, "method": str(method)}:
                result = self._decide(method, message.get("params") or {})
                unknown = {"error": {"code": _METHOD_NOT_FOUND, "message": "Nobody is here to answer this."}}
                self._process.send({"id": request_id} | (unknown if result is None else {"result": result}))
            case {"method": "item/started", "params": {"item": {"type": "fileChange", "id": item, "changes": changes}}}:
                self._edits[item] = changes
            case {"method": str(), "params": dict(params)}:
                with suppress(*MISSHAPEN):
                    self._edits.pop(params.get("item", {}).get("id"), None)
        if "id" not in message:
            with suppress(*MISSHAPEN):
                self._output.read(message)
        if is_metered:
            self._meter.note(self._output.usage)
        return message

    def _decide(self, method: str, request: Message) -> dict[str, Any] | None:
        match method:
            case "item/commandExecution/requestApproval":
                more = [request.get(name) for name in ("networkApprovalContext", "additionalPermissions")]
                lines = [request.get("command"), f"In {request.get('cwd')}", *map(json.dumps, filter(None, more))]
                return {"decision": "accept" if self._may("May Codex run this command?", request, lines) else "decline"}
            case "item/fileChange/requestApproval":
                lines = [
                    f"{' '.join(filter(None, each['kind'].values()))} {each['path']}\n{each['diff']}"
                    for each in self._edits.get(request["itemId"], ())
                ]
                lines.append(request.get("grantRoot") and f"It may then write anywhere in {request['grantRoot']}")
                return {"decision": "accept" if self._may("May Codex make this edit?", request, lines) else "decline"}
            case "item/permissions/requestApproval":
                wanted = request["permissions"]
                is_allowed = self._may("May Codex have these permissions?", request, [json.dumps(wanted, indent=2)])
                return {"permissions": wanted if is_allowed else {}, "scope": "turn"}
            case "mcpServer/elicitation/request":
                # A form with fields, or a page to open, is more than a yes or no.
                is_a_prompt = request.get("mode") == "form" and not request["requestedSchema"].get("properties")
                lines = [request.get("message"), json.dumps((request.get("_meta") or {}).get("tool_params", {}))]
                is_allowed = is_a_prompt and self._may(f"May Codex use {request.get('serverName')}?", request, lines)
                return {"action": "accept", "content": {}} if is_allowed else {"action": "decline"}
            case "item/tool/requestUserInput":
                answers = {
                    each["id"]: {"answers": [self._asking.choice(each["question"], each.get("options") or ())]}
                    for each in request["questions"]
                }
                return {"answers": answers}
        return None

    def _may(self, asked: str, request: Message, lines: list[Any]) -> bool:
        reason = request.get("reason") and f"Its reason: {request['reason']}"
        verdict = self._asking.permission(asked, "\n\n".join(filter(None, [*lines, reason])))
        if not verdict.is_allowed and request.get("turnId"):
            # A decision has no room for the owner's words.
            turn = {"threadId": request["threadId"], "expectedTurnId": request["turnId"]}
            params = turn | {"input": [{"type": "text", "text": verdict.reason}]}
            self._process.send({"id": "steer", "method": "turn/steer", "params": params})
        return verdict.is_allowed


def _thread(work: Work, users_servers: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of the thread, which win over the user's and the repository's."""
    options = work.agent.options
    # The user's own servers may include Orbit under a wider key.
    servers: dict[str, Any] = {
        name: {"enabled": False} for name in users_servers if name not in options.get("mcp_servers", ())
    }
    own = {name: value for name, value in users_servers.get("orbit", {}).items() if value}
    in_the_way = own.keys() - _REPLACED - _HARMLESS or own.get("http_headers", {}).keys() - {"Authorization"}
    servers["orbit_run" if in_the_way else "orbit"] = {
        "url": f"{work.url}/mcp",
        "http_headers": {"Authorization": f"Bearer {work.token}"},
        "enabled": True,
        # Otherwise Codex goes on without Orbit's tools, and ends as if all were well.
        "required": True,
        "default_tools_approval_mode": "approve",
    }
    config: dict[str, Any] = {"mcp_servers": servers, "features.unbounded_connection_retries": False}
    thread = {
        "cwd": str(work.folder),
        "model": options.get("model"),
        "approvalPolicy": options.get("approval_policy", "on-request"),
        "approvalsReviewer": "user",
        "config": config,
    }
    if (mode := options.get("sandbox_mode", "workspace-write")) not in _BASE_PROFILES:
        return thread | {"sandbox": mode}
    profile = {
        "extends": _BASE_PROFILES[mode],
        "filesystem": dict.fromkeys(map(str, places_with_keys(work)), "deny"),
        "network": {"enabled": options.get("network", False)},
    }
    config |= {"default_permissions": _PROFILE, "permissions": {_PROFILE: profile}}
    return thread | {"permissions": _PROFILE}
