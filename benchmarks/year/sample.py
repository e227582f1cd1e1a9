"""Fifty agents' work for a few hours, through the real tools, so that it leaves the rows that real work leaves."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update

from app.access.service import authenticate
from app.agents.schemas import AgentUpdate
from app.core.background.jobs import JobKind, work_once
from app.costs.prices import set_price
from app.costs.schemas import Rates
from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.entries.editing import create_entry
from app.entries.schemas import EntryCreate
from app.inbox.models import InboxItem
from app.inbox.resolving import resolve_item
from app.inbox.schemas import Resolve
from app.macs.sweeps import expire_mac_calls
from app.messages.models import Delivery
from app.messages.schemas import MessageCreate
from app.messages.sending import send_message
from app.pings.recording import Ping, record_ping
from app.pings.urls import PingUrlRequest, issue_url
from app.roster.service import update_agent
from app.runners import ending, registry, starting
from app.runners.schemas import Hello, Offering, Report
from app.runs.acting import as_owner
from app.tasks.adding import add_task
from app.tasks.schemas import TaskCreate
from benchmarks.busy_month import Writer
from web.demo import Demo, mac

# With the runner's agent they are 50. The pinging ones are cron jobs, which call no tools.
WORKERS, PINGERS, PROJECTS, ROUNDS = 30, 19, 5, 4
RUNS = (WORKERS + PINGERS + 1) * ROUNDS
FACTS, RULES = 20, 15
_RUNNER = {"runner_id": "rnr_benchmark", "instance": "benchmark"}
_UNHEARD = update(Delivery).filter_by(agent_id="bookkeeper")
_RESOLUTIONS = {"ask": {"resolution": "answer", "option": "Yes"}, "question": {"resolution": "reply", "text": "Yes."}}


class Team:
    def __init__(self, demo: Demo) -> None:
        self._demo, self._write, self._owner, self.writer = demo, demo.runtime.write, demo.owner, Writer()
        self._runner = demo.runtime.read(authenticate, (demo.runtime.settings.home / "runner.key").read_text())
        self._ping_secrets: list[str] = []
        self._decision = ""

    def set_up(self) -> None:
        """What is there from the first day on."""
        call, write, owner = self._demo.call, self._write, self._owner
        write(set_price, owner, "priced-model", Rates.parse({"blended_usd": 3}))
        for number in range(WORKERS):
            call(f"agent-{number}", "declare", role="Works", project=f"project-{number % PROJECTS}", surface="n8n")
            change: dict[str, Any] = {
                "instructions": self.writer.report(1),
                "monthly_budget_usd": None if number % 3 else 10_000,
            }
            # These file in the first round only, and each copy would leave a standing problem.
            change |= {"alert_on_empty": number % 7 != 0}
            write(update_agent, owner, f"agent-{number}", AgentUpdate.parse(change))
        for number in range(PINGERS):
            issued = write(issue_url, owner, f"job-{number}", PingUrlRequest(create=True))
            self._ping_secrets.append(issued.url.rpartition("/")[2])
        for number in range(FACTS):
            fact = EntryCreate(content=self.writer.report(1), ref=f"fact-{number}", trust="authoritative")
            write(create_entry, owner, fact)
        for number in range(RULES):
            scope = f"project:project-{number}" if number < PROJECTS else "all"
            write(file_decision, as_owner(owner), DecisionCreate(text=self.writer.sentence(), scope=scope))
        call("agent-0", "table_write", table_ref="tracker", key="name", rows=[{"name": str(n)} for n in range(50)])
        self._finish_jobs()

    def work(self, length: timedelta) -> None:
        """Every agent runs `ROUNDS` times, up to now. Nothing is left waiting, or each copy would add to a backlog."""
        for turn in range(ROUNDS):
            self._demo.ago(seconds=length.total_seconds() * (1 - turn / ROUNDS))
            self._start_coder()
            for number in range(WORKERS):
                with self._run(number, turn) as call:
                    self._do(call, number, turn)
            for number, secret in enumerate(self._ping_secrets):
                self._write(record_ping, Ping(secret, "start", None, "", ""))
                end = Ping(secret, "fail" if (number, turn) == (0, 1) else "success", None, "", "Backed up.")
                self._write(record_ping, end)
            self._finish_jobs()
            self._clear_inbox()
        mac.fill(self._demo)
        # By then its card has expired.
        self._demo.ago(hours=-24)
        expire_mac_calls.function(self._demo.runtime)
        self._demo.ago()
        self._write(lambda session: session.execute(_UNHEARD.values(acknowledged_at=session.now)))
        self._clear_inbox()

    def leave_work_waiting(self) -> None:
        """The present: a correction, and a few things that wait for agents and for the owner."""
        fact = EntryCreate(content=self.writer.report(1), ref="fact-0", trust="authoritative")
        self._write(create_entry, self._owner, fact)
        for number in range(PROJECTS):
            call = self._demo.call
            call(f"agent-{number}", "task_add", title=self.writer.sentence(5), due="3d")
            call(f"agent-{number}", "result", content=self.writer.report(1), trust="authoritative")
            call(f"agent-{number}", "ask", question=self.writer.sentence(), options=["Yes", "No"])
        self._finish_jobs()

    @contextmanager
    def _run(self, number: int, turn: int) -> Iterator[Any]:
        def call(tool: str, /, **arguments: Any) -> dict[str, Any]:
            return self._demo.call(f"agent-{number}", tool, **arguments)

        call("heartbeat", status="running")
        for level in ("info", "warning" if number == turn else "info"):
            call("event", message=self.writer.sentence(6), level=level)
        yield call
        costs: list[dict[str, Any]] = [
            {"cost_usd": 0.05},
            {"tokens": 9_000, "model": "priced-model"},
            {"tokens": 9_000, "model": "new-model"},
        ]
        cost = costs[2 if number == 7 else number % 2]
        status = "failed" if (number, turn) == (9, 1) else "idle"
        call("heartbeat", status=status, summary=self.writer.sentence(8), state={"turn": turn}, **cost)

    def _do(self, call: Any, number: int, turn: int) -> None:
        text = self.writer
        if number % 7 == turn:
            hits = call("search", query=text.sentence(3), limit=3)["hits"]
            sources = [call("get", id=hit["id"])["id"] for hit in hits[:1] if hit["kind"] == "report"]
            sources += [call("get", ref=f"fact-{number % FACTS}", project="general")["id"]]
            trust = "conclusion" if number % 2 else "exploratory"
            call("result", content=text.report(), trust=trust, tags=[f"topic-{turn}"], sources=sources)
        if number < 3 and turn < 2:
            call("task_add", title=text.sentence(5), assignee=f"agent-{number + PROJECTS}")
        if 0 <= number - PROJECTS < 3 and turn < 2:
            call("task_update", id=call("task_claim")["task"]["id"], status="done", note=text.sentence())
        match number, turn:
            case 1, 0:
                call("message", text=text.sentence(), needs_reply=True)
                call("ask", question=text.sentence(), options=["Yes", "No"])
                self._decision = call("decide", text=text.sentence())["id"]
            case 1, 1:
                call("decide", id=self._decision, status="done")
                call("message", to="project:project-1", text=text.sentence())
                message = MessageCreate(to="agent:agent-2", text=text.sentence())
                self._write(send_message, as_owner(self._owner), message)
            case 0, 2:
                call("table_write", table_ref="tracker", rows=[{"name": "0", "note": text.sentence()}])
                call("file_put_text", ref="export", name="export.txt", content=text.report())

    def _start_coder(self) -> None:
        coder = {"name": "coder", "kind": "claude-code", "project": "project-0"}
        self._write(registry.greet, self._runner, Hello.parse(_RUNNER | {"name": "laptop", "agents": [coder]}))
        task = TaskCreate(title=self.writer.sentence(5), assignee="coder", project="project-0")
        self._write(add_task, as_owner(self._owner), task, None)
        start = self._write(starting.start_next, self._runner, Offering.parse(_RUNNER | {"free": ["coder"]})).start
        assert start
        said = {"ending": "finished", "summary": "Done", "answer": self.writer.report(1), "cost_usd": 0.4}
        report = Report.parse({"runner_id": _RUNNER["runner_id"]} | said)
        self._write(ending.end_run, self._runner, start.run_id, report, ending.draft_of(report))

    def _clear_inbox(self) -> None:
        with self._demo.runtime.database.read() as session:
            waiting = session.execute(select(InboxItem.id, InboxItem.kind).filter_by(group="needs_action")).all()
        for item_id, kind in waiting:
            how = Resolve.parse(_RESOLUTIONS.get(kind, {"resolution": "dismiss"}))
            self._write(resolve_item, self._owner, item_id, how)

    def _finish_jobs(self) -> None:
        runtime = self._demo.runtime
        runtime.settle()
        while [kind for kind in runtime.wiring.of(JobKind).values() if work_once(runtime, kind)]:
            pass
