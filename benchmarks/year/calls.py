"""One round of every page, tool and sweep. They are taken from the wiring, so a new one cannot be left out."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any

from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from app.access.schemas import KeyCreate
from app.access.service import create_key
from app.core.background.sweeps import Sweep, run_sweep
from app.core.principal import Owner
from app.decisions.models import Decision
from app.entries.models import Entry
from app.features import TOOLS
from app.files.models import File
from app.inbox.models import InboxItem
from app.macs.models import MacCall
from app.runs.models import Run
from app.tables.models import Table
from app.tasks.models import Task
from benchmarks.busy_month import common_words
from benchmarks.year.workspace import Workspace

# Takes a call's name, and measures what happens in its block.
Meter = Callable[[str], AbstractContextManager[object]]

_NOT_PAGES = ("/api/", "/.well-known/", "/mcp", "/oauth/", "/openapi.json", "/static/", "/sign-in", "/live", "/ping/")
# These need a secret, or a Mac that is connected.
_OUT_OF_REACH = ("/answer/", "/share/", "/images/", "/browser")
# Filters and views of those pages, and what programs ask the REST API for again and again.
_FURTHER = """/?date={middle} /?since={month_ago} /?week=true /activity?agent_id={agent_id}&level=error
    /decisions?status=open /decisions/{project_rule} /inbox?group=ready_to_file /inbox?group=recently_actioned
    /inbox?group=ready_to_file&agent_id={agent_id} /runs?status=failed /runs?status=incomplete /runs?status=running
    /runs?project=project-1 /runs?agent_id={agent_id} /tasks?view=list /tasks?show=done /tasks?show=stuck
    /tasks?agent_id=coder /vault?q={words} /vault?kind=note /vault?kind=knowledge /vault?tag=topic-1 /vault?browse=tags
    /vault?trust=conclusion&project=project-2&until={middle} /vault/{entry_id}/history?version=1 /vault/{cited}
    /why?topic=fact-1 /agents/job-1 /api/v1/agents/{agent_id}/pending /api/v1/asks?status=pending /api/v1/messages
    /api/v1/status /api/v1/tasks?sort=changed""".split()


class Calls:
    def __init__(self, workspace: Workspace) -> None:
        self._runtime, self._client, self._writer = workspace.runtime, workspace.client, workspace.writer
        routes = iter_route_contexts(workspace.app.routes)
        paths = {route.path for route in routes if route.path and "GET" in (route.methods or ())}
        pages = [path for path in paths if not (path.startswith(_NOT_PAGES) or any(p in path for p in _OUT_OF_REACH))]
        self._names = self._look_up_names()
        self._pages = sorted([*pages, *_FURTHER])
        self._mac_key = self._key(KeyCreate(name="Mac access", agent_id="bookkeeper", mac_access=True))
        self._limited_key = self._key(KeyCreate(name="One project", projects=["project-1"]))

    def make_all(self, meter: Meter) -> None:
        for page in self._pages:
            with meter(page):
                self._client.get(page.format_map(self._names)).raise_for_status()
                self._runtime.settle()
        if missing := set(TOOLS) - self._call_tools(meter):
            raise NotImplementedError(f"The benchmark does not call {', '.join(missing)}.")
        with meter("Correcting knowledge"):
            change = {"content": self._writer.report(1), "ref": "fact-2", "trust": "authoritative"}
            self._client.post("/api/v1/entries", json=change).raise_for_status()
        for name in self._runtime.wiring.of(Sweep):
            with meter(f"Sweep {name}"):
                run_sweep(self._runtime, name)

    def _call_tools(self, meter: Meter) -> set[str]:
        called, names, sentence = set(), self._names, self._writer.sentence

        def call(label: str, /, key: str = "", **arguments: Any) -> Any:
            tool = label.partition(",")[0]
            called.add(tool)
            headers, body = {"Authorization": f"Bearer {key}"} if key else {}, {"agent_id": "agent-6"} | arguments
            with meter(f"orbit_{label}"):
                answer = self._client.post(f"/api/v1/tools/{tool}", json=body, headers=headers)
                self._runtime.settle()
            if answer.is_error:
                raise RuntimeError(f"{label}: {answer.text}")
            return answer.json()

        call("declare", role=sentence(3))
        call("ready")
        call("heartbeat, opening", status="running")
        call("heartbeat, with a task", status="running", task=common_words(), agent_id="agent-11")
        call("heartbeat, failing", status="failed", agent_id="agent-11")
        call("event", message=sentence())
        call("search", query=common_words())
        call("search, the newest", query="*")
        call("get", id=names["cited"])
        call("get, a task", id=names["task_id"])
        call("check", text=sentence())
        call("result", content=self._writer.report(), trust="conclusion", sources=[names["cited"]])
        call("result, by ref", content=self._writer.report(), ref="status")
        call("decide, ending", id=call("decide", text=sentence())["id"], status="done")
        call("message", text=sentence(), to="project:project-1")
        call("message, with a limited key", self._limited_key, text=sentence(), to="project:project-1")
        call("ask", question=sentence(), options=["Yes", "No"])
        call("update_self", instructions=sentence(), mode="replace")
        call("task_add", title=sentence(), assignee="agent-6")
        call("task_update", id=call("task_claim")["task"]["id"], status="done", note=sentence())
        call("file_put_text", ref="notes.txt", content=sentence())
        upload = call("file_init", ref="upload.txt", size=len(content := sentence()))
        self._client.put(upload["upload_url"], content=content).raise_for_status()
        call("file_commit", upload_id=upload["upload_id"])
        tracker = {"table_ref": "tracker", "project": "project-0"}
        call("table_write", rows=[{"name": "1", "note": sentence()}], **tracker)
        call("table_get", order_by="note", **tracker)
        call("table_list", project="*")
        for what in ("tasks", "runs", "agents", "changes"):
            call(f"list, {what}", what=what)
            call(f"list, {what} of a project", what=what, project="project-1")
            call(f"list, {what} with a limited key", self._limited_key, what=what)
        call("list, ready tasks", what="tasks", status="ready")
        call("list, failed runs", what="runs", status="failed")
        call("list, a day's runs", what="runs", since="1d")
        call("list, a day's changes", what="changes", since="1d")
        call("mac_tools", self._mac_key, agent_id="bookkeeper")
        call("mac_call", self._mac_key, agent_id="bookkeeper", name="search_files", wait_seconds=0)
        call("heartbeat, closing", status="idle", summary=sentence(), cost_usd=0.05)
        return called

    def _key(self, wanted: KeyCreate) -> str:
        return self._runtime.write(create_key, Owner("benchmark"), wanted).key

    def _look_up_names(self) -> dict[str, Any]:
        wanted: dict[str, Any] = {
            "entry_id": select(Entry.id).filter_by(ref="fact-0"),
            "cited": select(Entry.id).filter_by(ref="fact-1"),
            "decision_id": select(Decision.id).filter_by(scope="all"),
            "project_rule": select(Decision.id).filter_by(scope="project:project-2"),
            "item_id": select(InboxItem.id).filter_by(kind="ratification"),
            "run_key": select(Run.id).filter_by(agent_id="agent-1"),
            "task_id": select(Task.id).filter_by(status="done"),
            "file_id": select(File.id),
            "table_id": select(Table.id),
            "call_id": select(MacCall.id),
        }
        with self._runtime.database.read() as session:
            ids = {name: session.scalar(ids.order_by(ids.selected_columns[0].desc())) for name, ids in wanted.items()}
            middle, month_ago = ((session.now - timedelta(days=days)).date() for days in (15, 30))
        fixed = {"agent_id": "agent-1", "mac_id": "studio-mac", "name": "read_file", "number": 2}
        return ids | fixed | {"middle": middle, "month_ago": month_ago, "words": common_words()}
