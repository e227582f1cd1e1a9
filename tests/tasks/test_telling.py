"""What the owner and agents are told of a task is true, and is said once."""

from datetime import timedelta

from tests.support.receiver import deliver


def test_an_overdue_task_has_one_card_whoever_it_is_for(orbit, owner, scout, receiver, clock):
    def cards(**change):
        owner.patch(f"/tasks/{task}", **change)
        return [(item["kind"], item["title"]) for item in owner.inbox()]

    scout.ready(), owner.post("/destinations", kind="webhook", url=receiver.url, topics=["needs_you"])
    task = owner.post("/tasks", title="Pay", assignee="owner", due=(clock() + timedelta(hours=1)).isoformat())["id"]
    [first] = owner.inbox()
    deliver(orbit), clock.advance(hours=2), orbit.sweep("follow_task_times"), deliver(orbit)
    assert [(item["id"], item["title"]) for item in owner.inbox()] == [(first["id"], "Overdue: Pay")]
    assert [body["data"]["title"] for body in receiver.bodies] == [
        "A task for you: Pay",
        "A task for you: Overdue: Pay",
    ]
    assert cards(title="Pay: rent") == [("task", "Overdue: Pay: rent")]
    assert cards(assignee="scout") == [("stalled_task", "Overdue: Pay: rent")]
    assert cards(title="Pay up") == [("stalled_task", "Overdue: Pay up")]
    dismissed = owner.post("/inbox/resolve", ids=[owner.inbox()[0]["id"]], resolution="dismiss")
    assert dismissed["summary"] == "Dismissed 1 task warning."
    assert cards(assignee="owner") == [("task", "Overdue: Pay up")]
    assert cards(due=None) == [("task", "Pay up")]


def test_a_run_is_not_led_to_call_unfinished_work_done(owner, scout):
    task = owner.post("/tasks", title="Mail Ada", review=True)["id"]
    scout.start(), scout.task_claim(), scout.ask(question="Send it?")
    assert scout.finish()["warnings"] == []
    owner.resolve(owner.inbox()[0], "answer", text="Yes")
    scout.start(), scout.task_claim(), scout.task_update(id=task, status="done")
    owner.resolve(owner.inbox()[0], "reject")
    assert "Sent back" in scout.task_claim()["task"]["notes"][-1]["text"]


def test_arguments_that_cannot_mean_what_was_intended_get_a_warning(orbit, owner, scout):
    scout.start(project="shop")
    task = scout.task_add(title="Late", due="2040-01-01", not_before="2041-01-01")
    assert "overdue before" in task["warnings"][0]
    assert "overdue before" in scout.task_update(id=task["id"], due="2040-06-01")["warnings"][0]
    assert "only at expires_at" in scout.ask(question="Go?", options=["y", "n"], default="n")["warnings"][0]
    assert scout.list(what="runs", agent="scuot", project="shopp")["warnings"] == [
        "There is no project 'shopp'. Did you mean 'shop'?",
        "There is no agent 'scuot'. Did you mean 'scout'?",
    ]
    assert scout.list(what="runs", agent="scout", project="shop", status="failed")["warnings"] == []
    spy = orbit.agent("spy", projects=["other"])
    for name in ("scout", "scuot"):
        assert spy.list(what="runs", agent=name)["warnings"] == [f"There is no agent '{name}' in this key's projects."]
