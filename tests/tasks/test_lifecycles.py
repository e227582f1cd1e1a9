"""Seeded walks through the lives of tasks and asks. After each step, Orbit must agree with a plain model of the rules.

`ORBIT_TEST_WALKS=50` makes a long run.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support.api import refusal

STEPS = 250
FINISHED = ("done", "failed", "cancelled")
PRIORITIES = ("high", "normal", "low")
AGENTS = ("ann", "bob")


@dataclass(eq=False)
class Run:
    agent: str
    id: str
    # open, closed or silent.
    state: str = "open"


@dataclass(eq=False)
class Task:
    creator: str
    assignee: str | None
    priority: str
    review: bool
    parent: "Task | None"
    blockers: list["Task"]
    not_before: datetime | None
    id: str = ""
    status: str = "open"
    attempts: int = 0
    # The run that holds it, or may still finish it.
    run: Run | None = None
    failure_waits: bool = False

    def lineage(self):
        return [self, *(self.parent.lineage() if self.parent else [])]


@dataclass
class Ask:
    id: str
    task: Task | None
    expires_at: datetime | None
    status: str = "pending"
    option: str | None = None


@dataclass
class Model:
    tasks: list[Task] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)

    def is_held_up(self, task):
        blocked = any(blocker.status != "done" for each in task.lineage() for blocker in each.blockers)
        return blocked or any(each.parent is task and each.status not in FINISHED for each in self.tasks)

    def is_ready(self, task, now):
        return task.status == "open" and (task.not_before or now) <= now and not self.is_held_up(task)

    def is_asked_about(self, task):
        return any(ask.task is task and ask.status == "pending" for ask in self.asks)

    def has_cycle(self, *more):
        every = [*self.tasks, *more]
        waits = {
            task: [blocker for each in task.lineage() for blocker in each.blockers]
            + [each for each in every if each.parent is task]
            for task in every
        }
        try:
            TopologicalSorter(waits).prepare()
        except CycleError:
            return True
        return False

    def let_go(self, task, counts):
        if self.is_asked_about(task):
            task.status = "waiting"
        else:
            task.attempts += counts
            task.status = "failed" if counts and task.attempts == 3 else "open"
            task.failure_waits = task.status == "failed"

    def end_run(self, run, state):
        run.state = state
        for task in self.tasks:
            if task.status == "claimed" and task.run is run:
                self.let_go(task, counts=True)

    def end_ask(self, ask, status, option):
        ask.status, ask.option = status, option
        if ask.task and ask.task.status == "waiting" and not self.is_asked_about(ask.task):
            ask.task.status = "open"

    def follow_end(self, task):
        for ask in self.asks:
            if ask.task is task and (task.status, ask.status) == ("cancelled", "pending"):
                self.end_ask(ask, "dismissed", None)

    def inbox(self, now):
        for task in self.tasks:
            if task.status == "in_review":
                yield "task_review", task.id
            if task.status == "failed" and task.failure_waits:
                yield "failed_task", task.id
            if task.assignee == "owner" and self.is_ready(task, now):
                yield "task", task.id
            if task.status in ("open", "waiting") and any(each.status in FINISHED[1:] for each in task.blockers):
                yield "stalled_task", task.id
        yield from (("ask", ask.id) for ask in self.asks if ask.status == "pending")


class Walk:
    def __init__(self, orbit, seed):
        self.orbit, self.owner, self.chance = orbit, orbit.owner, random.Random(seed)
        self.model, self.runs, self.seen = Model(), [], Counter()
        self.open_run()

    def step(self):
        weights = {
            self.add: 4, self.open_run: 3, self.claim: 9, self.settle: 6, self.close_run: 3, self.ask: 2,
            self.answer: 2, self.intervene: 3, self.resolve: 3, self.block: 2, self.wait: 1,
        }  # fmt: skip
        self.chance.choices([*weights], weights.values())[0]()
        self.compare()

    @property
    def now(self):
        return self.orbit.clock.now

    def call(self, run, tool, **arguments):
        return self.orbit.agent(run.agent).call(tool, run_id=run.id, **arguments)

    def expect(self, allowed, call, *arguments, **named):
        if allowed:
            return call(*arguments, **named)
        assert refusal(call, *arguments, **named).status in (403, 409, 422)
        return None

    def some(self, things, otherwise=()):
        """Mostly one of `things`, so that most steps are allowed."""
        things = things if things and self.chance.random() < 0.85 else otherwise or things
        return self.chance.choice(things) if things else None

    def open_runs(self):
        return [run for run in self.runs if run.state == "open"]

    def in_an_hour(self, how_often):
        return self.now + timedelta(minutes=59) if self.chance.random() < how_often else None

    def add(self):
        chance, recent = self.chance, self.model.tasks[-6:]
        run = self.some(self.open_runs()) if chance.random() < 0.4 else None
        task = Task(
            run.agent if run else "owner",
            chance.choice([None, None, None, "owner", *AGENTS]),
            chance.choice(PRIORITIES),
            chance.random() < 0.4,
            self.some(recent) if chance.random() < 0.25 else None,
            chance.sample(recent, min(len(recent), chance.choice([0, 0, 0, 1, 2]))),
            self.in_an_hour(0.1),
        )
        fields = {name: getattr(task, name) for name in ("assignee", "priority", "review")} | {
            "title": f"Task {len(self.model.tasks)}",
            "parent": task.parent and task.parent.id,
            "blocked_by": [each.id for each in task.blockers],
            "not_before": task.not_before and task.not_before.isoformat(),
        }
        call = (self.call, run, "task_add") if run else (self.owner.post, "/tasks")
        if added := self.expect(not self.model.has_cycle(task), *call, **fields):
            task.id = added["id"]
            self.model.tasks.append(task)

    def open_run(self):
        self.runs.append(run := Run(self.chance.choice(AGENTS), f"run-{len(self.runs)}"))
        self.call(run, "heartbeat", status="running")

    def claim(self):
        if not (run := self.some(self.open_runs())):
            self.open_run()
            return
        ready = [t for t in self.model.tasks if self.model.is_ready(t, self.now) and t.assignee in (None, run.agent)]
        if self.chance.random() < 0.5 or not self.model.tasks:
            task = min(ready, key=lambda task: PRIORITIES.index(task.priority), default=None)
            claimed = self.call(run, "task_claim")["task"]
            assert (claimed and claimed["id"]) == (task and task.id)
        else:
            task = self.some([each for each in ready if each.attempts] or ready, self.model.tasks)
            allowed = task in ready or (task.status, task.run) == ("claimed", run)
            claimed = (self.expect(allowed, self.call, run, "task_claim", id=task.id) or {}).get("task")
        if claimed:
            task.status, task.run = "claimed", run
            asks = {(ask.id, ask.status, ask.option) for ask in self.model.asks if ask.task is task}
            assert {(ask["id"], ask["status"], ask["option"]) for ask in claimed["asks"]} == asks

    def settle(self):
        held = [task for task in self.model.tasks if task.run and task.status in ("claimed", "open")]
        if not (task := self.some(held, self.model.tasks)):
            return
        run = task.run if task.run and self.chance.random() < 0.85 else self.some(self.runs)
        holds = task.run is run and task.status in ("claimed", "open")
        status = self.chance.choice(["done", "done", "done", "failed", "cancelled", "open", "open"])
        repeats = task.run is run and (task.status, status) in ((status, status), ("in_review", "done"))
        as_creator = run.agent == task.creator and (
            (status == "cancelled" and task.status not in FINISHED[:2]) or status == task.status == "open"
        )
        later = self.in_an_hour(0.3) if (status, task.status) == ("open", "claimed") else None
        change = {"id": task.id, "status": status, "not_before": later and later.isoformat()}
        answer = self.expect(holds or repeats or as_creator, self.call, run, "task_update", **change)
        # Any call brings a run back that had only fallen silent.
        if answer and run.state == "silent":
            run.state = "open"
        if not answer or repeats or status == task.status:
            return
        if status == "open":
            task.not_before = later or task.not_before
            self.model.let_go(task, counts=not (later or self.model.is_held_up(task)))
            task.run = task.run if task.status == "failed" else None
        else:
            task.run = task.run if holds or task.status == "in_review" else None
            task.status = "in_review" if status == "done" and task.review else status
            task.failure_waits = status == "failed"
            self.model.follow_end(task)

    def close_run(self):
        if run := self.some([task.run for task in self.model.tasks if task.status == "claimed"], self.open_runs()):
            self.call(run, "heartbeat", status=self.chance.choice(["idle", "failed"]))
            self.model.end_run(run, "closed")

    def wait(self):
        self.orbit.clock.advance(hours=1)
        self.orbit.sweep("mark_silent_runs", "expire_asks", "follow_task_times")
        for run in self.open_runs():
            self.model.end_run(run, "silent")
        for ask in self.model.asks:
            if ask.status == "pending" and ask.expires_at:
                self.model.end_ask(ask, "expired", "no")

    def ask(self):
        if run := self.some([task.run for task in self.model.tasks if task.status == "claimed"], self.open_runs()):
            held = [task for task in self.model.tasks if (task.status, task.run) == ("claimed", run)]
            named, expires_at = self.some(held) if self.chance.random() < 0.7 else None, self.in_an_hour(0.5)
            question = {"question": f"Ask {len(self.model.asks)}?", "options": ["yes", "no"]}
            expiry = {"expires_at": expires_at.isoformat(), "default": "no"} if expires_at else {}
            asked = self.call(run, "ask", task_id=named and named.id, **question, **expiry)
            self.model.asks.append(Ask(asked["id"], named or (held[0] if len(held) == 1 else None), expires_at))

    def answer(self):
        if ask := self.some([ask for ask in self.model.asks if ask.status == "pending"], self.model.asks):
            group = "needs_action" if ask.status == "pending" else "recently_actioned"
            [item], option = (
                self.owner.inbox(group, subject_id=ask.id),
                self.chance.choice(["yes", "no", "maybe", None]),
            )
            allowed = ask.status == "pending" and option != "maybe"
            if self.expect(allowed, self.owner.resolve, item, "answer" if option else "dismiss", option=option):
                self.model.end_ask(ask, "answered" if option else "dismissed", option)

    def intervene(self):
        if task := self.some(self.model.tasks[-12:]):
            status = self.chance.choice(["open", "open", "open", "done", "failed", "cancelled"])
            self.owner.patch(f"/tasks/{task.id}", status=status)
            self.follow_owner(task, status)

    def resolve(self):
        choices = {"task": ("done", "cancel"), "task_review": ("approve", "reject"), "failed_task": ("retry", "cancel")}
        if shown := self.some([each for each in self.model.inbox(self.now) if each[0] in choices]):
            resolution = self.chance.choice(choices[shown[0]])
            self.owner.resolve(self.owner.inbox(kind=shown[0], subject_id=shown[1])[0], resolution)
            status = {"done": "done", "approve": "done", "cancel": "cancelled"}.get(resolution, "open")
            self.follow_owner(next(task for task in self.model.tasks if task.id == shown[1]), status)

    def follow_owner(self, task, status):
        if status == task.status:
            return
        if status == "open" or task.status not in ("in_review", *FINISHED):
            task.run = None
        if (status, task.status) == ("open", "claimed"):
            self.model.let_go(task, counts=False)
            return
        task.attempts = 0 if status == "open" and task.status in FINISHED else task.attempts
        task.status, task.failure_waits = status, False
        self.model.follow_end(task)

    def block(self):
        if task := self.some(self.model.tasks[-8:]):
            before, others = task.blockers, self.model.tasks[-8:]
            task.blockers = self.chance.sample(others, min(len(others), self.chance.randint(0, 2)))
            change = {"blocked_by": [each.id for each in task.blockers]}
            if not self.expect(not self.model.has_cycle(), self.owner.patch, f"/tasks/{task.id}", **change):
                task.blockers = before
                self.seen["cycle"] += 1

    def compare(self):
        tasks, asks, items = (self.owner.get(path, limit=500)["items"] for path in ("/tasks", "/asks", "/inbox"))
        shown = {each["id"]: (each["status"], each["ready"], each["attempts"], each["claimed_by"]) for each in tasks}
        assert shown == {
            task.id: (
                task.status,
                self.model.is_ready(task, self.now),
                task.attempts,
                task.run.agent if task.run and task.status not in ("open", "waiting") else None,
            )
            for task in self.model.tasks
        }
        assert {each["id"]: (each["status"], each["option"]) for each in asks} == {
            ask.id: (ask.status, ask.option) for ask in self.model.asks
        }
        waiting = [
            (item["kind"], item["subject_id"]) for item in items if "task" in item["kind"] or item["kind"] == "ask"
        ]
        assert sorted(waiting) == sorted(self.model.inbox(self.now))
        self.seen.update(each["status"] for each in tasks + asks)


@pytest.mark.parametrize("walk", range(int(os.environ.get("ORBIT_TEST_WALKS", 1))))
def test_orbit_agrees_with_the_model_at_every_step(orbit, database, walk):
    walker = Walk(orbit, f"{database} {walk}")
    for _ in range(STEPS):
        walker.step()
    if walk == 0:
        statuses = {"open", "claimed", "waiting", "in_review", *FINISHED, "pending", "answered", "dismissed", "expired"}
        assert set(walker.seen) == statuses | {"cycle"}
