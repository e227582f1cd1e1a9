"""The rules of a task's life, through the tools and routes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import Refused, refusal


def status(owner, task):
    return owner.get(f"/tasks/{task['id']}")["status"]


def inbox(owner):
    return sorted((item["kind"], item["subject_id"]) for item in owner.inbox())


def test_work_goes_from_its_creator_through_blockers_and_review_and_back(orbit, owner, scout):
    lead = orbit.agent("lead")
    scout.start(project="shop")
    lead.start(project="shop")
    launch = lead.task_add(title="Launch", review=True, assignee="Scout", due="2030-03-09")
    prices = lead.task_add(title="Find prices", priority="low")
    copy = lead.task_add(title="Write copy", parent=launch["id"], blocked_by=prices["id"], priority="high")
    assert (launch["assignee"], launch["project"], launch["due"]) == (
        "agent:scout",
        "shop",
        "2030-03-09T22:59:59.999999Z",
    )
    assert (copy["assignee"], copy["ready"], copy["blocked_by"]) == ("project:shop", False, [prices["id"]])
    assert prices["id"] in refusal(scout.task_claim, id=copy["id"]).detail
    assert refusal(lead.task_claim, id=launch["id"]).status == 403

    assert scout.task_claim()["task"]["id"] == prices["id"]
    assert scout.task_claim()["task"] is None
    entry = scout.result(content="Prices are up.")
    scout.task_update(id=prices["id"], status="done", note="Up 4%", entry_id=entry["id"])
    claimed = scout.task_claim()["task"]
    assert [(each["outcome"], each["entry_id"]) for each in claimed["blockers"]] == [("Up 4%", entry["id"])]
    scout.task_update(id=copy["id"], status="done", note="Written")
    scout.finish(cost_usd=3)

    scout.start(project="shop")
    assert [each["outcome"] for each in scout.task_claim()["task"]["children"]] == ["Written"]
    assert scout.task_update(id=launch["id"], status="done", note="Ready to go")["status"] == "in_review"
    [review] = owner.inbox(kind="task_review")
    assert "Ready to go" in page(orbit, f"/inbox/{review['id']}")
    owner.resolve(review, "reject", text="Add a picture")
    assert [note["text"] for note in scout.task_claim()["task"]["notes"]] == ["Ready to go", "Add a picture"]
    scout.task_update(id=launch["id"], status="done", note="With a picture")
    scout.finish(cost_usd=1)
    owner.resolve(owner.inbox(kind="task_review")[0], "approve")

    done = owner.get(f"/tasks/{launch['id']}")
    assert (done["status"], done["claimed_by"], done["attempts"], done["cost_usd"]) == ("done", "scout", 0, 2.5)
    heard = [each["text"] for each in lead.start(project="shop")["pending_messages"]]
    assert len(heard) == 3
    assert any(launch["id"] in text and "is done" in text and "With a picture" in text for text in heard)
    assert inbox(owner) == []


def page(orbit, path):
    orbit.http.post("/sign-in", data={"key": orbit.owner.key})
    return orbit.http.get(path).raise_for_status().text


def test_best_is_priority_then_due_then_age_and_not_before_needs_no_sweep(owner, scout, clock):
    scout.declare(role="Scout", department="sales")
    wanted = [
        {"priority": "low"},
        {"assignee": "department:sales"},
        {"assignee": "all"},
        {"due": "2031-01-02", "assignee": "scout"},
        {"due": "2031-01-01"},
        {"priority": "high", "not_before": "2030-03-04T10:05:00"},
        {"priority": "high", "project": "other", "assignee": "scout"},
        {"priority": "high", "assignee": "owner"},
    ]
    for number, fields in enumerate(wanted):
        owner.post("/tasks", title=str(number), **fields)
    assert refusal(scout.task_claim).status == 409
    scout.start()
    assert scout.api.get("/agents/scout/pending") | {"tasks": 6, "pending": False} == scout.api.get(
        "/agents/scout/pending"
    )
    assert scout.task_claim()["task"]["title"] == "4"
    clock.advance(minutes=6)
    assert [task["title"] for task in owner.get("/tasks", status="ready", sort="best", limit=2)["items"]] == ["5", "6"]
    assert [scout.task_claim()["task"]["title"] for _ in range(5)] == ["5", "3", "1", "2", "0"]
    assert "other" in scout.task_claim()["warnings"][0]


def test_exactly_one_claimant_wins(orbit, owner):
    agents = [orbit.agent(f"agent-{number}") for number in range(8)]
    for agent in agents:
        agent.start()
    one = owner.post("/tasks", title="One")

    def claim(agent):
        try:
            return agent.task_claim(id=one["id"])["task"]["claimed_by"]
        except Refused as refused:
            return refused

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(claim, agents))
        [winner] = [each for each in answers if isinstance(each, str)]
        assert all(each.status == 409 and winner in each.detail for each in answers if each != winner)
        added = list(pool.map(lambda agent: agent.task_add(title="Daily", ref="daily"), agents))
        assert sorted(each["duplicate"] for each in added) == [False] + [True] * 7
        ids = {added[0]["id"], *(owner.post("/tasks", title=f"More {number}")["id"] for number in range(15))}
        taken = list(pool.map(lambda agent: agent.task_claim()["task"]["id"], agents * 2))
    assert sorted(taken) == sorted(ids)


def test_the_run_is_the_lease(orbit, owner, scout, clock):
    other, task = orbit.agent("other"), owner.post("/tasks", title="Hard")
    dependant = owner.post("/tasks", title="After", blocked_by=[task["id"]])
    first = scout.start()["run_id"]
    scout.task_claim()
    scout.finish("failed", summary="Out of memory")
    other.start()
    again = other.task_claim()["task"]
    assert (again["attempts"], again["earlier_claims"][0]["summary"]) == (1, "Out of memory")
    assert "other" in refusal(scout.task_update, id=task["id"], status="done", run_id=first).detail
    clock.advance(hours=1)
    orbit.sweep("mark_silent_runs")
    assert refusal(scout.task_update, id=task["id"], status="done", run_id=first).status == 409
    scout.start()
    scout.task_claim()
    assert scout.task_update(id=task["id"], status="open")["status"] == "failed"
    assert {("failed_task", task["id"]), ("stalled_task", dependant["id"])} <= set(inbox(owner))
    assert "Its blocker has failed" in page(orbit, "/inbox")

    owner.resolve(owner.inbox(kind="failed_task")[0], "retry")
    assert owner.inbox(kind="stalled_task") == []
    assert scout.task_claim()["task"]["attempts"] == 0
    clock.advance(hours=1)
    orbit.sweep("mark_silent_runs")
    assert status(owner, task) == "open"
    assert scout.task_update(id=task["id"], status="done")["status"] == "done"
    assert "already done" in scout.task_update(id=task["id"], status="done")["warnings"][0]
    assert [each["text"] for each in owner.get("/messages")["items"]] == [f'The task "Hard" ({task["id"]}) is done.']


class TestOnOneDatabase:
    @pytest.fixture
    def database(self):
        return "sqlite"

    def test_which_ways_of_handing_back_count_as_an_attempt(self, owner, scout):
        scout.start()
        blocker = owner.post("/tasks", title="Blocker", assignee="owner")["id"]
        ways = [
            ({}, 1),
            ({"assignee": "scout"}, 1),
            ({"not_before": "2020-01-01"}, 1),
            ({"assignee": "owner"}, 0),
            ({"not_before": "2031-01-01"}, 0),
            ({"blocked_by": [blocker]}, 0),
            ({"note": "Split"}, 0),
        ]
        for number, (how, attempts) in enumerate(ways):
            task_id = owner.post("/tasks", title=f"Task {number}")["id"]
            scout.task_claim(id=task_id)
            if "note" in how:
                scout.task_add(title="Part", parent=task_id)
            back = scout.task_update(id=task_id, status="open", **how)
            assert (back["status"], back["attempts"], back["claimed_by"]) == ("open", attempts, None), how

    def test_who_may_do_what_and_a_refusal_changes_nothing(self, orbit, owner, scout):
        lead, stranger = orbit.agent("lead"), orbit.agent("stranger")
        scout.start()
        stranger.event(message="Here")
        parent = lead.task_add(title="Parent")["id"]
        child = lead.task_add(title="Child", parent=parent)["id"]
        after = lead.task_add(title="After", blocked_by=[parent])["id"]
        scout.task_claim()
        before = orbit.stored_text()
        refusals = [
            (stranger.task_update, {"id": child, "status": "done", "note": "x"}, 409, "held by scout"),
            (lead.task_update, {"id": child, "status": "done"}, 409, "held by scout"),
            (lead.task_update, {"id": after, "status": "done"}, 409, "Claim it first"),
            (stranger.task_update, {"id": child, "status": "cancelled"}, 403, "creator"),
            (stranger.task_update, {"id": after, "priority": "high"}, 403, "creator"),
            (lead.task_update, {"id": "tsk_x", "note": "x"}, 404, "tsk_x"),
            (lead.task_update, {"id": after, "entry_id": "ent_x"}, 404, "ent_x"),
            (lead.task_add, {"title": "x", "blocked_by": ["tsk_x"]}, 404, "blocked_by"),
            (lead.task_add, {"title": " "}, 422, "title"),
            (lead.task_add, {"title": "x", "assignee": "team:x"}, 422, "assignee"),
            (lead.task_add, {"title": "x", "details": "x" * 50_001}, 413, "50,000"),
            (lead.task_add, {"title": "x", "parent": parent, "blocked_by": parent}, 422, "waits for its child"),
            (lead.task_update, {"id": after, "blocked_by": [after]}, 422, "cycle"),
            (lead.task_update, {"id": parent, "blocked_by": [child]}, 422, "is part of"),
            (lead.task_update, {"id": child, "blocked_by": [after]}, 422, f'({after}) is blocked by "Parent"'),
            (lambda **body: owner.patch(f"/tasks/{parent}", **body), {"parent": child}, 422, "cycle"),
        ]
        for call, arguments, code, words in refusals:
            refused = refusal(call, **arguments)
            assert refused.status == code and words in refused.detail, arguments
        assert orbit.stored_text() == before
        assert stranger.task_update(id=child, note="Try X")["notes"][0]["author"] == "stranger"
        assert lead.task_update(id=child, priority="high", due=None)["claimed_by"] == "scout"
        assert lead.task_update(id=child, assignee="stranger")["status"] == "open"
        assert refusal(scout.task_update, id=child, status="done").status == 409
        assert child in lead.task_update(id=parent, status="cancelled")["warnings"][0]
        assert refusal(lead.task_update, id=parent, status="open").status == 409
        assert "Did you mean 'scout'?" in lead.task_add(title="x", assignee="scuot")["warnings"][0]

    def test_duplicates_and_repeats(self, orbit, owner, scout, clock):
        first = scout.task_add(title="Check", details="All")
        variants = [
            {},
            {"details": "Some"},
            {"assignee": "owner"},
            {"parent": first["id"]},
            {"project": "b"},
            {"ref": "r"},
        ]
        added = [scout.task_add(**{"title": "Check", "details": "All"} | each) for each in variants]
        assert [each["duplicate"] for each in added] == [True, *[False] * 5]

        daily = owner.post(
            "/tasks", title="Water", ref="water", repeat="0 7 * * *", assignee="owner", due="2030-03-04T12:00"
        )
        clock.advance(days=3)
        orbit.sweep()
        assert len(owner.get("/tasks", ref="water")["items"]) == 1
        owner.resolve(owner.inbox(kind="task", subject_id=daily["id"])[0], "done")
        for wanted in ("open", "done"):
            owner.patch(f"/tasks/{daily['id']}", status=wanted)
        following, _ = owner.get("/tasks", ref="water")["items"]
        assert (following["not_before"], following["due"][:15]) == ("2030-03-08T06:00:00Z", "2030-03-08T07:5")
        assert owner.inbox(subject_id=following["id"]) == []
        clock.advance(hours=21, minutes=1)
        orbit.sweep()
        owner.resolve(owner.inbox(subject_id=following["id"])[0], "cancel")
        assert owner.get("/tasks", ref="water", status="unfinished")["items"] == []

    def test_runaway_agents_are_refused_and_the_owner_is_told_once(self, owner, scout, monkeypatch):
        scout.start()
        task = scout.task_add(title="Step 0")
        for step in range(1, 11):
            scout.task_claim(id=task["id"])
            held, task = task, scout.task_add(title=f"Step {step}")
            scout.task_update(id=held["id"], status="done")
        scout.task_claim()
        assert [refusal(scout.task_add, title="Step 11").code for _ in range(2)] == ["task_limit"] * 2
        scout.finish()
        monkeypatch.setattr("app.tasks.adding.MOST_UNFINISHED", 2)
        scout.task_add(title="Second")
        assert scout.task_add(title="Second")["duplicate"]
        assert "unfinished" in refusal(scout.task_add, title="Third").detail
        told = [(item["detail"]["reason"], item["count"]) for item in owner.inbox(kind="stalled_task")]
        assert told == [("too_many", 1), ("too_deep", 2)]


def test_the_owner_hears_once_of_a_task_that_stalls(orbit, owner, scout, clock):
    def stalled():
        orbit.sweep("follow_task_times", "flag_untaken_tasks")
        return sorted(item["title"] for item in owner.inbox(kind="stalled_task"))

    scout.start()
    late = owner.post("/tasks", title="Late", due="2030-03-04T10:30:00", not_before="2040-01-01")
    owner.post("/tasks", title="Orphan", assignee="writer")
    owner.post("/tasks", title="Ignored", assignee="scout")
    assert stalled() == []
    clock.advance(hours=1)
    assert stalled() == ["No agent matches agent:writer: Orphan", "Overdue: Late"]
    owner.resolve(owner.inbox(kind="stalled_task", subject_id=late["id"])[0], "dismiss")
    writer = orbit.agent("writer")
    writer.event(message="Here")
    assert stalled() == []
    writer.start()
    writer.task_claim()
    clock.advance(days=3)
    assert stalled() == ["No run in general has taken it for 3 days: Ignored"]
    scout.start()
    scout.task_claim()
    assert owner.inbox(kind="stalled_task") == []


def test_cancelling_a_task_dismisses_its_asks(owner, scout):
    task = owner.post("/tasks", title="Send the mail")
    scout.start()
    scout.task_claim()
    ask = scout.ask(question="May I?")
    scout.finish()
    assert status(owner, task) == "waiting"
    owner.patch(f"/tasks/{task['id']}", status="cancelled")
    ended = scout.ask(id=ask["id"])
    assert (ended["status"], ended["text"], owner.inbox()) == ("dismissed", "Its task was cancelled.", [])
    assert status(owner, task) == "cancelled"
