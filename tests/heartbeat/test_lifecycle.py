from tests.support.api import refusal


def test_the_next_agent_finds_what_a_run_filed(orbit, owner, scout):
    run = scout.start(task="Find dental leads", project="Q3 Launch")
    event = scout.event(message="Searching")
    filed = scout.result(content="# Dental leads\n\nThree clinics in Leeds want a demo.", trust="conclusion")
    closed = scout.finish(summary="Three leads", cost_usd=0.12, tokens=900)

    assert (run["project"], event["run_id"], closed["status"]) == ("q3-launch", run["run_id"], "completed")
    assert [(item["id"], item["title"]) for item in closed["shipped"]] == [(filed["id"], "Dental leads")]

    writer = orbit.agent("writer")
    context = writer.start(task="Write to the clinics", project="q3_launch")
    assert [hit["id"] for hit in context["related"]] == [filed["id"]]
    assert context["known_projects"] == ["q3-launch"]
    read = writer.read(id=writer.search(query="clinics")["hits"][0]["id"])
    assert (read["author"], read["run_id"], read["trust"]) == ("scout", run["run_id"], "conclusion")

    detail = owner.get(f"/runs/{run['run_id']}")
    assert ([event["message"] for event in detail["events"]], detail["cost_usd"]) == (["Searching"], 0.12)
    assert [item["id"] for item in owner.get(f"/runs/{context['run_id']}")["read"]] == [filed["id"]]


def test_a_run_is_told_how_the_previous_one_in_its_project_ended(scout):
    scout.start(project="a"), scout.finish("failed", summary="Site was down")
    scout.start(project="b"), scout.finish(summary="Fine")
    last = scout.start(project="a")["last_run"]
    assert (last["status"], last["summary"]) == ("failed", "Site was down")


def test_a_chosen_run_id_is_safe_to_repeat_until_the_run_closes(owner, scout):
    assert scout.start(run_id="n8n-1")["run_id"] == scout.start(run_id="n8n-1")["run_id"] == "n8n-1"
    assert len(owner.get("/runs")["items"]) == 1
    assert scout.finish(run_id="n8n-1")["status"] == scout.finish("failed", run_id="n8n-1")["status"] == "completed"
    assert refusal(scout.start, run_id="n8n-1").status == 409


def test_a_call_goes_to_the_newest_run_while_the_older_may_have_crashed(scout):
    scout.start()
    newest = scout.start()["run_id"]
    event = scout.event(message="x")
    assert event["run_id"] == newest
    assert "2 open runs" in event["warnings"][0]


def test_open_runs_in_different_projects_need_settling(scout):
    scout.start(run_id="one", project="a"), scout.start(run_id="two", project="b")
    scout.event(message="Still at work", run_id="one")
    refused = refusal(scout.result, content="x")
    assert (refused.status, "one, two" in refused.detail) == (409, True)
    scout.result(content="x", project="a")
    assert len(scout.finish(run_id="one")["shipped"]) == 1


def test_a_silent_run_turns_incomplete_and_a_later_call_reopens_it(orbit, owner, scout, clock):
    scout.start(run_id="slow")
    clock.advance(seconds=1799)
    scout.event(message="Still here")
    clock.advance(seconds=1799)
    assert owner.get("/runs/slow")["status"] == "running"
    clock.advance(seconds=2)
    assert owner.get("/runs/slow")["status"] == "incomplete"
    orbit.sweep("mark_silent_runs")
    assert [item["kind"] for item in owner.inbox()] == ["incomplete_run"]

    scout.event(message="Back", run_id="slow")
    assert (owner.get("/runs/slow")["status"], owner.inbox()) == ("running", [])


def test_a_late_close_with_no_run_id_goes_to_the_newest_run(orbit, owner, scout, clock):
    run = scout.start()
    clock.advance(hours=1)
    orbit.sweep("mark_silent_runs")
    closed = scout.finish(summary="Late")
    assert (closed["run_id"], closed["status"], owner.inbox()) == (run["run_id"], "completed", [])


def test_reading_keeps_a_run_alive(orbit, owner, scout, clock):
    scout.start(run_id="r")
    clock.advance(minutes=20)
    scout.search(query="anything")
    orbit.runtime.settle()
    clock.advance(minutes=20)
    assert owner.get("/runs/r")["status"] == "running"


def test_repeated_failures_are_one_item_that_clears_on_recovery(owner, scout):
    for _ in range(3):
        run = scout.start()
        scout.finish("failed", summary="No login")
    [item] = owner.inbox()
    assert (item["kind"], item["count"], item["subject_id"]) == ("failed_run", 3, run["run_id"])
    scout.start(), scout.finish()
    assert owner.inbox() == []


def test_a_paused_agent_opens_no_run_and_gets_no_context(owner, scout):
    scout.start(run_id="open")
    owner.post("/decisions", text="Be brief"), owner.post("/messages", to="agent:scout", text="Hello")
    owner.patch("/agents/scout", paused=True)
    for context, run_id in ((scout.start(), None), (scout.start(run_id="open"), "open")):
        assert (context["paused"], context["run_id"]) == (True, run_id)
        assert context["active_decisions"] == context["pending_messages"] == []
    scout.finish("failed")
    assert (len(owner.get("/runs")["items"]), owner.inbox()) == (1, [])


def test_a_misspelled_project_or_agent_is_created_with_a_warning(orbit, scout):
    scout.start(project="marketing")
    warnings = " ".join(orbit.agent("scoutt").start(project="marketting")["warnings"])
    assert "Did you mean 'scout'" in warnings
    assert "Did you mean 'marketing'" in warnings


def test_a_refused_call_creates_neither_its_agent_nor_its_project(owner, scout):
    assert refusal(scout.result, content="x", project="new", run_id="unknown").status == 404
    assert owner.get("/agents")["items"] == owner.get("/projects")["items"] == []


def test_a_heartbeat_that_names_another_project_moves_its_run_until_that_has_filed_work(owner, scout):
    owner.post("/decisions", text="Quote euros", scope="project:acme")
    scout.start(run_id="r")
    assert scout.start(run_id="r", project="acme", task="Quote")["active_decisions"][0]["text"] == "Quote euros"
    assert scout.start(run_id="r", project="general", deliver="none")["project"] == "acme"
    assert scout.result(content="Offer")["project"] == "acme"
    assert refusal(scout.start, run_id="r", project="hr").status == 409
