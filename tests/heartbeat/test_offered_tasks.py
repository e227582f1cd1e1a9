import json

from tests.support.api import refusal


def test_a_run_is_offered_the_ready_tasks_of_its_project_and_lists_the_rest(orbit, owner, scout):
    guest = orbit.agent("guest", projects=["general"])
    first = owner.post("/tasks", title="First")
    urgent = owner.post("/tasks", title="Urgent", priority="high")
    owner.post("/tasks", title="Blocked", blocked_by=[first["id"]])
    owner.post("/tasks", title="The owner's", assignee="owner")
    for name in ("scout", "guest"):
        owner.post("/tasks", title="Elsewhere", assignee=name, project="secret")

    run = scout.start(deliver="context")
    assert [task["title"] for task in run["tasks"]] == ["Urgent", "First"]
    assert run["tasks"][0] == {"id": urgent["id"], "title": "Urgent", "priority": "high", "due": None}
    assert "ready in secret" in run["warnings"][0]
    scout.task_claim()
    assert [task["title"] for task in scout.list(what="tasks", status="claimed")["items"]] == ["Urgent"]
    assert [task["title"] for task in scout.list(what="tasks", agent="scout", project="secret")["items"]] == [
        "Elsewhere"
    ]
    assert urgent["id"] in scout.finish()["warnings"][0]
    assert "ready" in refusal(scout.list, what="tasks", status="running").detail

    seen = [guest.start(), guest.list(what="tasks")]
    assert (len(seen[1]["items"]), "secret" in json.dumps(seen)) == (4, False)

    owner.post("/decisions", text="Be brief")
    for number in range(12):
        owner.post("/tasks", title=f"{number} " + "long " * 100)
    small = scout.start(max_chars=2_000)
    assert len(json.dumps(small, ensure_ascii=False)) <= 2_000
    assert (len(small["active_decisions"]), small["tasks"][0]["title"], len(scout.start()["tasks"])) == (
        1,
        "Urgent",
        10,
    )
