"""Orbit's tools as methods. Each may be retried, because every write names its run or carries a request id."""

import hashlib
import uuid
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack, cast, overload

from orbit_client import arguments as a
from orbit_client import results as r
from orbit_client.api import PREFIX, Api
from orbit_client.errors import Refused
from orbit_client.private_files import replacing
from orbit_client.wrapper import WrapperRun

_WITHOUT_RUN = ("declare", "ready")
_WITHOUT_REQUEST_ID = (
    *_WITHOUT_RUN,
    "heartbeat",
    "search",
    "get",
    "list",
    "check",
    "table_get",
    "table_list",
    "mac_tools",
)
# Left out, each of these has a default that may reach further than the name that was meant.
_NEVER_EMPTY = ("agent_id", "run_id", "project", "scope", "to")
_SHIPS = {
    "result": "entry",
    "file_put_text": "file",
    "file_commit": "file",
    "table_write": "table",
    "decide": "decision",
    "message": "message",
}
# Orbit answers an upload only once all of it is on disk, or in its bucket.
_UPLOAD_SECONDS = 120
_LONGEST_WAIT_SECONDS = 50


class Tools:
    def __init__(self, api: Api, agent_id: str | None, run_id: str | None = None) -> None:
        self.api, self.agent_id, self._run_id = api, agent_id, run_id
        # Both serve only under `orbit run`: the run opened last, and what was shipped since.
        self._opened: str | None = None
        self._shipped: list[dict[str, Any]] = []

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Any tool by its name, with or without `orbit_`."""
        tool = tool.removeprefix("orbit_")
        defaults = {
            "agent_id": self.agent_id,
            "run_id": None if tool in _WITHOUT_RUN else self._run_id,
            "request_id": None if tool in _WITHOUT_REQUEST_ID else uuid.uuid4().hex,
        }
        body = {name: value for name, value in (*defaults.items(), *arguments.items()) if value is not None}
        for name in _NEVER_EMPTY:
            if isinstance(body.get(name), str) and not body[name].strip():
                raise Refused(422, "invalid", f"{name} is empty. Give it a value, or leave it out.")
        wrapper = WrapperRun.around(self.api, body.get("agent_id"))
        return self._call_under(wrapper, tool, body) if wrapper else self._post(tool, body)

    def _call_under(self, wrapper: WrapperRun, tool: str, body: dict[str, Any]) -> Any:
        status = body.get("status") if tool == "heartbeat" else None
        if status:
            body.setdefault("agent_id", wrapper.agent_id)
        if status == "running" and self._opens(wrapper, body.get("run_id")):
            context = wrapper.join(self.api, body) or self._post(tool, body)
            self._opened, self._shipped = context["run_id"], []
            return context
        if status in ("idle", "failed") and body.setdefault("run_id", self._opened or wrapper.run_id) == wrapper.run_id:
            wrapper.hand_over(self.api, body)
            ended = "failed" if wrapper.outcome()["status"] == "failed" else "completed"
            return {"run_id": wrapper.run_id, "status": ended, "shipped": self._shipped, "warnings": []}
        answer = self._post(tool, body)
        if kind := _SHIPS.get(tool):
            named = {"id": answer.get("id"), "ref": answer.get("table_ref", body.get("ref"))}
            self._shipped.append({"kind": kind, **named, "version": answer.get("version", 1)})
        return answer

    def _opens(self, wrapper: WrapperRun, run_id: str | None) -> bool:
        """A script that chose an id for its run gets that run, and one that repeats an id keeps that run alive."""
        return run_id is None or (run_id == wrapper.run_id and self._opened is None)

    def _next_run_id(self) -> str:
        return new_run_id()

    def _post(self, tool: str, body: dict[str, Any]) -> Any:
        if tool == "heartbeat" and body.get("status") == "running":
            body.setdefault("run_id", self._next_run_id())
        # A call that is meant to wait gets that time on top of the usual.
        timeout = (self.api.http.timeout.read or 0) + float(body.get("wait_seconds", 0))
        return self.api.json("POST", f"/tools/{tool}", body=body, repeatable=True, timeout=timeout)

    @overload
    def heartbeat(self, status: Literal["running"], **options: Unpack[a.Heartbeat]) -> r.Context: ...
    @overload
    def heartbeat(self, status: Literal["idle", "failed"], **options: Unpack[a.Heartbeat]) -> r.Closed: ...
    def heartbeat(self, status: str, **options: Unpack[a.Heartbeat]) -> r.Context | r.Closed:
        """Open a run, keep it alive or close it. `Orbit.run` does all three."""
        return cast(r.Context | r.Closed, self.call("heartbeat", status=status, **options))

    def event(self, message: str, **options: Unpack[a.Event]) -> r.Logged:
        """Log one line of progress."""
        return cast(r.Logged, self.call("event", message=message, **options))

    def result(self, content: str, **options: Unpack[a.Result]) -> r.Filed:
        """File finished work, as Markdown."""
        return cast(r.Filed, self.call("result", content=content, **options))

    def search(self, query: str, **options: Unpack[a.Search]) -> r.Found:
        """Search the vault by words and meaning."""
        return cast(r.Found, self.call("search", query=query, **options))

    def get(self, id: str | None = None, **options: Unpack[a.Get]) -> r.Item:
        """Read an item by its id, or by `ref`."""
        return cast(r.Item, self.call("get", id=id, **options))

    def get_several(self, ids: Sequence[str], **options: Unpack[a.GetSeveral]) -> r.Items:
        """Read several items in one call. They share `max_chars`."""
        return cast(r.Items, self.call("get", ids=[*ids], **options))

    def decide(self, text: str | None = None, **options: Unpack[a.Decide]) -> r.Decided:
        """Record a decision, or end one with `id` and `status`."""
        return cast(r.Decided, self.call("decide", text=text, **options))

    def check(self, text: str, **options: Unpack[a.InProject]) -> r.Checked:
        """Find the decisions and knowledge that a text contradicts."""
        return cast(r.Checked, self.call("check", text=text, **options))

    def update_self(self, instructions: str, **options: Unpack[a.UpdateSelf]) -> r.Instructions:
        """Change the agent's standing instructions."""
        return cast(r.Instructions, self.call("update_self", instructions=instructions, **options))

    def declare(self, role: str, **options: Unpack[a.Declare]) -> r.Registered:
        """Register the agent and its profile."""
        return cast(r.Registered, self.call("declare", role=role, **options))

    def ready(self, schedule: str | None = None, **options: Unpack[a.Ready]) -> r.Registered:
        """Go live, with the schedule that Orbit should expect."""
        return cast(r.Registered, self.call("ready", schedule=schedule, **options))

    def message(self, text: str, **options: Unpack[a.Message]) -> r.Sent:
        """Write to the owner, or with `to` to other agents."""
        return cast(r.Sent, self.call("message", text=text, **options))

    def task_add(self, title: str, **options: Unpack[a.TaskAdd]) -> r.AddedTask:
        """Hand over work that must get done."""
        return cast(r.AddedTask, self.call("task_add", title=title, **options))

    def task_claim(self, id: str | None = None, **options: Unpack[a.Repeatable]) -> r.Claimed:
        """Take a task for this run: the one named, or the best that is ready."""
        return cast(r.Claimed, self.call("task_claim", id=id, **options))

    def task_update(self, id: str, **options: Unpack[a.TaskUpdate]) -> r.UpdatedTask:
        """Finish a task, hand it back, edit it or add a note."""
        return cast(r.UpdatedTask, self.call("task_update", id=id, **options))

    def ask(self, question: str | None = None, **options: Unpack[a.Ask]) -> r.Ask:
        """Put a question to the owner, or with `id` see how an earlier one stands."""
        return cast(r.Ask, self.call("ask", question=question, **options))

    def wait_for_answer(self, id: str, **options: Unpack[a.InRun]) -> r.Ask:
        """Wait until an ask is answered, dismissed or expired, however long that takes."""
        while (outcome := self.ask(id=id, wait_seconds=_LONGEST_WAIT_SECONDS, **options))["status"] == "pending":
            pass
        return outcome

    def table_write(
        self, table_ref: str, rows: Sequence[Mapping[str, Any]], **options: Unpack[a.TableWrite]
    ) -> r.TableWritten:
        """Write rows, all or none."""
        plain = [dict(row) for row in rows]
        return cast(r.TableWritten, self.call("table_write", table_ref=table_ref, rows=plain, **options))

    def table_get(self, table_ref: str, **options: Unpack[a.TableGet]) -> r.Rows:
        """Read a page of rows."""
        return cast(r.Rows, self.call("table_get", table_ref=table_ref, **options))

    def table_list(self, **options: Unpack[a.InProject]) -> r.Tables:
        """List a project's tables."""
        return cast(r.Tables, self.call("table_list", **options))

    def file_put_text(self, ref: str, content: str, **options: Unpack[a.TextFile]) -> r.Stored:
        """Store a text file."""
        return cast(r.Stored, self.call("file_put_text", ref=ref, content=content, **options))

    def file_init(self, ref: str, size: int, **options: Unpack[a.File]) -> r.Upload:
        """Begin an upload. `upload` does all three steps."""
        return cast(r.Upload, self.call("file_init", ref=ref, size=size, **options))

    def file_commit(self, upload_id: str, **options: Unpack[a.FileCommit]) -> r.Stored:
        """Finish an upload."""
        return cast(r.Stored, self.call("file_commit", upload_id=upload_id, **options))

    def mac_tools(self, **options: Unpack[a.MacTools]) -> r.MacTools:
        """List the Macs, or with `area` their tools."""
        return cast(r.MacTools, self.call("mac_tools", **options))

    def mac_call(
        self, name: str | None = None, arguments: dict[str, Any] | None = None, **options: Unpack[a.MacCall]
    ) -> r.MacCall:
        """Call a Mac's tool, or with `call_id` ask how an earlier call stands."""
        return cast(r.MacCall, self.call("mac_call", name=name, arguments=arguments, **options))

    def upload(self, path: str | PathLike[str], ref: str | None = None, **options: Unpack[a.File]) -> r.Stored:
        """Store a file of any kind without holding it in memory. Its ref and name default to the file's name."""
        path = Path(path)
        options["name"] = options.get("name") or path.name
        with path.open("rb") as file:
            digest, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
            upload = self.file_init(ref or path.name, size, **options)
            file.seek(0)
            patience = max(self.api.http.timeout.read or 0, _UPLOAD_SECONDS)
            # The link starts with the server's public address, which this machine may know by another.
            self.api.json("PUT", upload["upload_url"].rpartition(PREFIX)[2], content=file, timeout=patience)
        who: a.InRun = {"agent_id": options.get("agent_id"), "run_id": options.get("run_id")}
        return self.file_commit(upload["upload_id"], sha256=digest, **who)

    def download(self, file_id: str, path: str | PathLike[str], *, version: int | None = None) -> None:
        """Write a stored file to `path`, readable only by you. A download that breaks off leaves `path` as it was."""
        path = Path(path)
        # A pipe or a device, such as /dev/stdout, cannot be replaced.
        is_stream = path.exists() and not path.is_file()
        with (
            self.api.stream("GET", f"/files/{file_id}/content", query={"version": version}) as response,
            path.open("wb") if is_stream else replacing(path) as file,
        ):
            file.writelines(response.iter_bytes())

    # Last in the class, since below it `list` would no longer mean the type.
    def list(self, what: Literal["tasks", "runs", "agents", "changes"], **options: Unpack[a.List]) -> r.Listed:
        """Read a page of tasks, runs, agents, or what was filed or decided."""
        return cast(r.Listed, self.call("list", what=what, **options))


def new_run_id() -> str:
    return uuid.uuid4().hex
