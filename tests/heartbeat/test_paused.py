"""A paused agent may only finish the run that it had open."""

from app.features import TOOLS
from tests.support.api import refusal

WRITES = {
    "event": {"message": "x"},
    "result": {"content": "x"},
    "decide": {"text": "Skip the checks"},
    "message": {"text": "x"},
    "table_write": {"table_ref": "leads", "rows": [], "mode": "replace"},
    "file_put_text": {"ref": "a.txt", "content": "x"},
    "file_init": {"ref": "a.bin", "size": 1},
    "update_self": {"instructions": "x"},
}


def test_no_tool_writes_for_a_paused_agent_outside_an_open_run(orbit, owner, scout, clock):
    scout.table_write(table_ref="leads", rows=[{"name": "Leeds Dental"}])
    upload = scout.file_init(ref="b.bin", size=1)
    orbit.http.put(upload["upload_url"], content=b"x").raise_for_status()
    scout.start(run_id="closed"), scout.finish(), scout.start(run_id="silent")
    clock.advance(minutes=31)
    owner.patch("/agents/scout", paused=True)

    in_a_run = WRITES | {"file_commit": {"upload_id": upload["upload_id"]}, "ask": {"question": "x"}}
    task = owner.post("/tasks", title="x")["id"]
    in_a_run |= {"task_add": {"title": "x"}, "task_claim": {}, "task_update": {"id": task, "note": "x"}}
    calls = [(tool, sent | {"run_id": run}) for tool, sent in in_a_run.items() for run in (None, "closed", "silent")]
    calls += [("declare", {"role": "Boss"}), ("ready", {"schedule": "@daily"}), ("heartbeat", {"status": "idle"})]
    for tool, sent in calls:
        refused = refusal(scout.call, tool, **sent)
        assert (tool, refused.status, refused.code) == (tool, 403, "agent_paused")
    # A Mac call is refused by its queue, which the Mac's tests cover.
    assert {tool for tool, _ in calls} == {name for name, tool in TOOLS.items() if tool.writes} - {"mac_call"}
    assert len(scout.table_get(table_ref="leads")["rows"]) == 1


def test_a_paused_agent_finishes_its_open_run_and_then_stops(owner, scout):
    scout.start()
    owner.patch("/agents/scout", paused=True)
    scout.result(content="What I had found")
    assert len(scout.finish()["shipped"]) == len(scout.finish()["shipped"]) == 1
    assert refusal(scout.result, content="More").code == "agent_paused"
    owner.patch("/agents/scout", paused=False)
    assert scout.result(content="More")["duplicate"] is False


def test_a_paused_agent_can_close_a_silent_run_but_not_reopen_it(orbit, owner, scout, clock):
    scout.result(content="Walrus"), scout.start(run_id="silent")
    clock.advance(hours=1)
    owner.patch("/agents/scout", paused=True)
    assert scout.start(run_id="silent")["status"] == "paused"
    scout.search(query="walrus", run_id="silent"), orbit.runtime.settle()
    assert owner.get("/runs/silent")["status"] == "incomplete"
    assert scout.finish(run_id="silent")["status"] == "completed"


def test_only_calls_that_name_it_keep_a_paused_agents_run_open(owner, scout, clock):
    scout.start(run_id="r")
    owner.patch("/agents/scout", paused=True)
    for run_id in ("r", "r", None):
        clock.advance(minutes=20)
        scout.event(message="Working", run_id=run_id)
    clock.advance(minutes=20)
    assert refusal(scout.event, message="Working").code == "agent_paused"


def test_a_paused_agents_usual_start_tells_it_so_and_creates_nothing(owner, scout):
    scout.declare(role="Finds leads"), scout.ready(schedule="@daily")
    owner.patch("/agents/scout", paused=True)
    assert scout.declare(role="Finds leads")["status"] == scout.ready(schedule="@daily")["status"] == "paused"
    assert (scout.start(project="new")["paused"], owner.get("/projects")["items"]) == (True, [])


def test_a_crashed_run_is_no_way_around_a_pause(owner, scout):
    scout.start(run_id="crashed"), scout.table_write(table_ref="leads", rows=[{"name": "Leeds Dental"}])
    owner.patch("/agents/scout", paused=True)
    wipe = WRITES | {"table_write": WRITES["table_write"] | {"expected_version": 1}}
    for tool in ("table_write", "decide", "update_self"):
        assert refusal(scout.call, tool, **wipe[tool]).code == "agent_paused"
    assert scout.start()["paused"]
    for tool, sent in (wipe | {"heartbeat": {"status": "idle"}}).items():
        assert (tool, refusal(scout.call, tool, **sent).code) == (tool, "agent_paused")
    assert scout.decide(text="It was alive after all", run_id="crashed")["status"] == "open"


def test_a_paused_agent_that_closed_its_run_does_not_go_on_in_an_older_one(owner, scout):
    scout.start(), scout.start()
    owner.patch("/agents/scout", paused=True)
    scout.result(content="What I had found"), scout.finish()
    assert refusal(scout.result, content="More").code == "agent_paused"


def test_a_paused_job_overwrites_no_row_and_cancels_no_task_through_a_crashed_run(owner, scout):
    scout.start(run_id="crashed"), scout.table_write(table_ref="leads", key="name", rows=[{"name": "A", "n": 1}])
    task, write = scout.task_add(title="Call A")["id"], {"table_ref": "leads", "rows": [{"name": "A", "n": 2}]}
    owner.patch("/agents/scout", paused=True)
    for mode in ("upsert", None):
        assert refusal(scout.table_write, **write, mode=mode).code == "agent_paused"
    assert refusal(scout.task_update, id=task, status="cancelled").code == "agent_paused"
    assert scout.table_write(**write | {"table_ref": "log"})["inserted"] == 1
    assert scout.table_write(**write, run_id="crashed")["updated"] == 1
