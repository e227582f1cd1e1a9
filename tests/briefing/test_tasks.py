from app.briefing.edition import morning_edition
from tests.support.api import refusal


def test_what_got_done_is_stuck_and_is_due_by_day_and_by_week(orbit, owner, scout, clock):
    def add(title, **fields):
        return owner.post("/tasks", title=title, **fields)["id"]

    def work(title, status, note):
        scout.start()
        task_id = scout.task_claim(id=add(title))["task"]["id"]
        scout.task_update(id=task_id, status=status, note=note)
        scout.finish(cost_usd=0.25)
        return task_id

    def titles(**query):
        tasks = owner.get("/briefing", **query)["tasks"]
        assert all(each["count"] == len(each["items"]) for each in tasks.values())
        return {name: [task["title"] for task in each["items"]] for name, each in tasks.items()}

    work("Monday's", "done", None)
    clock.advance(days=2)
    work("Prices [x]", "done", "Up **4%**.")
    add("Report", blocked_by=[work("Stock", "failed", "No access")])
    for title, day in (("Late", 5), ("Tomorrow's", 7), ("Next week's", 13), ("Far off", 14)):
        add(title, due=f"2030-03-{day:02}", assignee="scout")
    clock.advance(minutes=1)

    now = {"stuck": ["Stock", "Report"], "due": ["Late", "Tomorrow's"]}
    assert titles() == now | {"done": ["Prices [x]"]}
    assert titles(date="2030-03-04") == now | {"done": ["Monday's"]}
    assert titles(week=True) == now | {"done": ["Prices [x]", "Monday's"], "due": [*now["due"], "Next week's"]}
    days = owner.get("/briefing", week=True, date="2030-03-10")["days"]
    assert [(day["date"][-2:], day["tasks_done"], day["cost_usd"]) for day in days] == [
        *[("04", 1, 0.25), ("05", 0, 0), ("06", 1, 0.5)],
        *[(day, 0, 0) for day in ("07", "08", "09", "10")],
    ]
    assert "either since or week" in refusal(owner.get, "/briefing", week=True, since="2030-03-01").detail

    edition = orbit.runtime.write(morning_edition)
    assert edition.title.endswith("0 shipped, 1 task done, 2 stuck, 2 due")
    assert "STUCK\n- Stock: it failed\n- Report: a blocker failed or was cancelled" in edition.text
    assert "DUE\n- Late: overdue since Tue 5 Mar, for scout\n- Tomorrow's: Thu 7 Mar, for scout" in edition.text
    assert "GOT DONE\n- Prices [x]: done by scout. Up 4%." in edition.text
    assert f"- [Prices \\[x\\]]({orbit.runtime.settings.base_url}/tasks/tsk_" in edition.markdown
