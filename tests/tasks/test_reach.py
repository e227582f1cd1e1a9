"""Tasks in the rest of Orbit: limited keys, search, purge, rename, export, webhooks and wakes."""

import io
import json
import zipfile

from tests.support.api import refusal
from tests.support.receiver import deliver


def test_a_limited_key_learns_nothing_of_other_projects(orbit, owner):
    spy, guest = orbit.agent("hushed-agent"), orbit.agent("guest", projects=["shop"])
    spy.start(project="hushed", run_id="hushed-run")
    guest.start(project="shop")
    top, blocker = (spy.task_add(title=f"hushed {name}")["id"] for name in ("top", "blocker"))
    mine = owner.post("/tasks", title="Mine", project="shop", parent=top, blocked_by=[blocker])["id"]
    child = spy.task_add(title="hushed child", parent=mine, project="hushed")["id"]
    own = guest.task_add(title="Own")["id"]
    owner.patch(f"/tasks/{blocker}", blocked_by=[own])
    owner.patch(f"/tasks/{own}", blocked_by=[spy.task_add(title="hushed first")["id"]])
    shared = owner.post("/tasks", title="Shared", project="shop", assignee="all")["id"]
    spy.task_claim(id=shared)

    for call in (guest.task_claim, guest.read, lambda id: guest.task_add(title="x", parent=id)):
        assert refusal(call, id=top).detail == refusal(call, id="tsk_none").detail.replace("tsk_none", top)
    seen = [
        guest.read(id=mine),
        guest.read(id=shared),
        guest.task_update(id=mine, note="Hello"),
        guest.task_add(title="Typo", assignee="hushed-agen")["warnings"][0].replace("hushed-agen,", ""),
        guest.search(query="hushed", project="*")["hits"],
        refusal(guest.task_claim, id=mine).detail,
        refusal(guest.task_claim, id=shared).detail,
        refusal(guest.task_update, id=own, blocked_by=[mine]).detail,
    ]
    assert "cycle" in seen[-1]
    assert [each for each in ("hushed", top, blocker, child) if each in json.dumps(seen)] == []
    assert not guest.task_update(id=own, blocked_by=[])["ready"]


def test_a_task_is_found_renamed_exported_and_purged(orbit, owner, scout):
    lead = orbit.agent("lead")
    scout.start(project="shop")
    task = lead.task_add(title="Rotate zebra", details="It is quokka.", ref="keys", assignee="scout", project="shop")
    after = lead.task_add(title="After", blocked_by=[task["id"]], project="shop")
    part = lead.task_add(title="Part", parent=after["id"])
    entry = scout.result(content="A result", ref="keys")
    scout.task_claim()
    scout.task_update(id=task["id"], note="Saw a wombat", entry_id=entry["id"])
    assert [(hit["id"], hit["kind"]) for hit in scout.search(query="wombat")["hits"]] == [(task["id"], "task")]
    assert scout.read(ref="keys")["id"] == entry["id"]

    owner.post("/agents/scout/move", to="finder")
    owner.post("/projects/shop/move", to="store")
    read = scout.read(ref="keys", kind="task")
    assert "quokka" in read["content"] and "wombat" in read["content"]
    assert (read["project"], read["task"]["assignee"], read["task"]["claimed_by"]) == (
        "store",
        "agent:finder",
        "finder",
    )
    assert owner.get(f"/tasks/{part['id']}")["assignee"] == "project:store"
    export = zipfile.ZipFile(io.BytesIO(owner.request("GET", "/export").content))
    exported = export.read("store/tasks/Rotate zebra.md").decode()
    assert "status: claimed" in exported and "wombat" in exported

    owner.delete(f"/entries/{entry['id']}", purge=True)
    assert scout.task_update(id=task["id"], status="failed", note="No wombat")["entry_id"] is None
    owner.delete(f"/tasks/{task['id']}", purge=True)
    assert [word for word in ("zebra", "quokka", "wombat") if word in orbit.stored_text()] == []
    assert owner.get(f"/tasks/{part['id']}")["ready"] and owner.inbox() == []


def test_webhooks_follow_a_task(orbit, owner, scout, receiver):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=["tasks"])
    task = owner.post("/tasks", title="Tidy")
    scout.start()
    scout.task_claim()
    scout.task_update(id=task["id"], status="done")
    for _ in range(3):
        deliver(orbit)
    told = [(body["type"], body["data"]["id"], body["data"]["status"]) for body in receiver.bodies]
    steps = [("task.added", "open"), ("task.claimed", "claimed"), ("task.finished", "done")]
    assert sorted(told) == [(kind, task["id"], status) for kind, status in steps]


def test_a_ready_task_wakes_the_agent_that_it_names_and_a_loop_is_stopped(orbit, owner, receiver, clock):
    agents = {name: orbit.agent(name) for name in ("ping", "pong")}
    for name, agent in agents.items():
        agent.declare(role="Player", project="general")
        owner.patch(f"/agents/{name}", wake_url=receiver.url)

    def play(work):
        """Runs each agent that is woken, and returns the hops of the wakes."""
        hops = []
        while deliver(orbit) or receiver.calls:
            wake, *_ = receiver.bodies
            receiver.calls.pop(0)
            agent = agents[wake["agent_id"]]
            agent.start(project=wake.get("project"))
            if wake["reason"] == "task":
                hops.append(wake["hops"])
                work(agent, agent.task_claim(id=wake["task_id"])["task"])
            agent.finish()
        return hops

    def finish(agent, task):
        agent.task_update(id=task["id"], status="done")

    owner.post("/tasks", title="For anyone", project="other")
    owner.post("/tasks", title="Later", assignee="ping", not_before="2030-03-04T10:05:00")
    assert play(finish) == []
    clock.advance(minutes=6)
    orbit.sweep("follow_task_times")
    owner.post("/tasks", title="Shares its wake", assignee="ping")
    last = []
    for step in range(7):
        last = [owner.post("/tasks", title=f"Step {step}", assignee=[*agents][step % 2], blocked_by=last)["id"]]
    assert play(finish) == [0] * 9

    owner.post("/tasks", title="Ball", assignee="ping")
    other = {"ping": "pong", "pong": "ping"}
    assert play(lambda agent, task: agent.task_update(id=task["id"], assignee=other[agent.id])) == [0, 1, 2, 3, 4, 5]
    assert [item["kind"] for item in owner.inbox()] == ["wake_loop"]
