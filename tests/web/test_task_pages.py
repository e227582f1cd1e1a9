"""The board, a task's page and quick add."""

import html
import re

import pytest
from playwright.sync_api import expect

from tests.web.browser import accessibility_faults, overflows, text_of

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def lanes(site, **query):
    parts = re.split(r'id="lane-(\w+)"', site.get("/tasks", **query).text)[1:]
    titles = (re.findall(r'href="/tasks/tsk_\w+"[^>]*>(?:<span[^>]*>)?([^<]*)', part) for part in parts[1::2])
    return {name: found for name, found in zip(parts[::2], titles, strict=True) if found}


def what_was(site, task_id):
    fields = re.findall(r'name="(_was\.\w+)" value="([^"]*)"', site.get(f"/tasks/{task_id}").text)
    return {name: html.unescape(value) for name, value in fields}


def test_each_task_is_in_one_lane_and_filters_narrow_them(site, owner, scout, clock):
    def add(title, **fields):
        return owner.post("/tasks", title=title, **fields)["id"]

    owner.patch(f"/tasks/{add('Old')}", status="done")
    clock.advance(days=8)
    scout.start()
    for title, status in (("Held", None), ("Handed in", "done"), ("Broken", "failed")):
        task_id = scout.task_claim(id=add(title, review=True))["task"]["id"]
        scout.task_update(id=task_id, status=status)
    add("Blocked", blocked_by=[task_id])
    add("Put off", not_before="2030-03-13")
    add("Mine", assignee="owner", due="2030-03-01")
    add("100% plain")
    add("Urgent", priority="high", project="shop", due="2030-03-15")

    board = {
        "later": ["Blocked", "Put off"],
        "ready": ["Urgent", "100% plain"],
        "claimed": ["Held"],
        "yours": ["Mine", "Handed in", "Broken"],
    }
    assert lanes(site) == lanes(site, view="list") == board
    assert lanes(site, q="old") == lanes(site, show="finished") == {"finished": ["Old"]}
    assert lanes(site, q="%") == {"ready": ["100% plain"]}
    assert lanes(site, project="shop") == lanes(site, priority="high") == {"ready": ["Urgent"]}
    assert lanes(site, agent_id="owner") == lanes(site, due="overdue") == {"yours": ["Mine"]}
    assert lanes(site, due="week") == {"ready": ["Urgent"], "yours": ["Mine"]}
    assert lanes(site, show="stuck") == {"stuck": ["Broken", "Blocked"]}
    assert 'rel="next"' in site.get("/tasks", show="ready", limit=1).text
    assert "No task matches" in site.read("/tasks", q="nothing")
    clock.advance(days=1)
    assert "Put off" in lanes(site)["ready"]
    assert "Handed in" in site.read("/agents/scout")
    assert "Broken Gave up" in site.read(f"/runs/{owner.get(f'/tasks/{task_id}')['run_key']}")
    assert f'href="/tasks/{task_id}"' in site.get("/vault", q="broken", kind="task").text
    assert f'href="/tasks/{task_id}"' in site.get("/activity").text


def test_an_edit_writes_only_what_changed_and_nothing_acts_on_a_stale_page(site, owner, scout):
    task = scout.task_add(title="Count <b>stock</b>", details="a\r\nb", due="2030-04-01T10:00:30")
    other, path = owner.post("/tasks", title="Open the shop")["id"], f"/tasks/{task['id']}"
    was = what_was(site, task["id"])
    form = was | {name.removeprefix("_was."): value for name, value in was.items()}
    scout.task_update(id=task["id"], priority="high")

    site.post(path, **form | {"assignee": "agent:scout", "repeat": "every 2h", "not_before": "2030-03-01"})
    saved = owner.get(path)
    assert [saved[name] for name in ("assignee", "repeat", "priority", "due", "details")] == [
        *("agent:scout", "every 2h", "high", task["due"], task["details"])
    ]
    assert site.post(path, **form | {"priority": "low"}).status_code == 409
    assert "needs a day" in text_of(site.post(path, due="", due_time="10:00"))
    site.post(path, due="", due_time="", repeat="")
    assert (owner.get(path)["due"], owner.get(path)["repeat"]) == (None, None)

    site.post(f"{path}/blockers", add=f"http://orbit.example/tasks/{other}")
    assert "Blocked by 0 of 1 done" in site.read(path) and "Count <b>stock</b>" in site.read(f"/tasks/{other}")
    assert "would make a cycle" in text_of(site.post(f"/tasks/{other}/blockers", add=task["id"]))
    assert "names no task" in text_of(site.post(f"{path}/blockers", add="the shop"))
    site.post(f"{path}/blockers", remove=other)

    scout.start()
    scout.task_claim(id=task["id"])
    assert "it is claimed now" in text_of(site.post(f"{path}/status", status="done", seen="open.0"))
    for seen, status, said in (
        ("claimed", "open", "Taken back"),
        ("open", "cancelled", "Cancelled"),
        ("cancelled", "open", "Reopened"),
    ):
        assert f"{said}: Count" in site.do(f"{path}/status", status=status, seen=f"{seen}.1")
        assert owner.get(path)["status"] == status
    site.post("/tasks", title="A part", parent=task["id"])
    assert "Subtasks A part" in site.read(path)
    scout.message(text=f"<b>See</b> {other}.")
    assert f'&lt;b&gt;See&lt;/b&gt; <a href="/tasks/{other}">{other}</a>.' in site.get("/agents/scout").text
    assert "Purged the task" in site.do(f"{path}/purge")
    assert site.get(path).status_code == 404


@only_sqlite
def test_quick_add_works_over_any_page_and_the_board_follows(page, owner, scout):
    scout.ready()
    page.goto("/agents/scout")
    page.get_by_label("Message").fill("Half a thought")
    page.keyboard.press("Escape")
    page.keyboard.type("cCheck a <i>price</i>")
    dialog = page.get_by_role("dialog", name="New task")
    dialog.locator("[name=assignee]").select_option("agent:scout")
    dialog.get_by_label("Repeat").fill("sometimes")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("repeat")
    assert accessibility_faults(page) == []
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    dialog.get_by_label("Repeat").fill("")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("Added: Check a <i>price</i>")
    expect(page.locator("#agent-tasks")).to_contain_text("Check a <i>price</i>")
    expect(page.get_by_label("Message")).to_have_value("Half a thought")

    page.keyboard.type("gt")
    expect(page.locator("#lane-ready")).to_contain_text("Check a")
    scout.start()
    assert scout.task_claim()["task"]["assignee"] == "agent:scout"
    expect(page.locator("#lane-claimed")).to_contain_text("Check a")
    page.set_viewport_size({"width": 390, "height": 844})
    page.get_by_role("radio", name="List").check()
    page.wait_for_url("**/tasks?view=list")
    assert not overflows(page)
    page.get_by_label("Filter by title").fill("teapot")
    expect(page.get_by_role("heading", name="No task matches")).to_be_visible()


@only_sqlite
def test_a_message_a_result_and_a_failed_run_become_tasks(page, owner, scout):
    scout.start(task="Fetch the statement", project="books")
    entry = scout.result(content="# Rivals\n\nOne cut its price.")
    scout.message(text="The token has expired.\nPlease renew it.", needs_reply=True)
    scout.finish("failed", summary="The bank answered 401")
    message, run = (owner.inbox(kind=kind)[0] for kind in ("question", "failed_run"))

    for address, title, assignee, detail in (
        (f"/inbox/{message['id']}", "The token has expired. Please renew it.", "owner", "> Please renew it."),
        (f"/vault/{entry['id']}", "Follow up: Rivals", "agent:scout", entry["id"]),
        (f"/runs/{run['subject_id']}", "Fetch the statement", "agent:scout", "> The bank answered 401"),
    ):
        page.goto(address)
        page.get_by_role("link", name="Make a task").click()
        page.get_by_role("dialog").get_by_label("Title").press("Enter")
        expect(page.locator("#notices")).to_contain_text(f"Added: {title}")
        task = owner.get("/tasks")["items"][0]
        assert (task["title"], task["assignee"], task["project"]) == (title, assignee, "books")
        assert detail in task["details"]
