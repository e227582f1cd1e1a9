from app.core.feed.reading import number_new_rows
from app.supervision.sweeps import prune_old_events
from tests.support.api import mentioned, refusal
from tests.support.transports import over_mcp


def every(agent, what, /, **filters):
    """One item to a page, which tries every cursor."""
    items, cursor = [], None
    while (page := agent.list(what=what, limit=1, cursor=cursor, **filters))["items"]:
        items += page["items"]
        if not (cursor := page["next_cursor"]):
            break
    return items


def titles(items):
    return [each["title"] for each in items]


def test_runs_and_agents_with_filters_and_a_limited_key(orbit, owner, scout, clock):
    scout.declare(role="Finds leads", project="secret")
    scout.finish(project="acme", cost_usd=0.1, summary="x" * 5_000)
    clock.advance(days=1)
    scout.finish("failed", project="acme", cost_usd=0.2)
    orbit.agent("spy").finish(project="secret", cost_usd=5)
    scout.start(project="secret")
    guest = orbit.agent("guest", projects=["acme"])
    guest.declare(role="Visits")

    page = over_mcp(scout, "list", what="runs", limit=1, project="", status="", since=0)
    assert (page["totals"], len(page["items"])) == ({"count": 4, "cost_usd": 5.3, "runs_without_cost": 1}, 1)
    assert [len(run["summary"]) for run in every(scout, "runs", agent="scout", until="2030-03-04")] == [1_000]
    assert scout.list(what="runs", project="acme", status="Failed", since="2030-03-05")["totals"]["cost_usd"] == 0.2
    assert [(each["agent_id"], each["role"], each["status"]) for each in every(scout, "agents", project="secret")] == [
        ("scout", "Finds leads", "on_shift"),
        ("spy", None, "seen"),
    ]
    assert [each["agent_id"] for each in every(scout, "agents", status="seen")] == ["spy"]

    seen = {what: guest.list(what=what, project="*") for what in ("runs", "agents")}
    assert seen["runs"]["totals"] == {"count": 2, "cost_usd": 0.3, "runs_without_cost": 0}
    assert [each["agent_id"] for each in seen["agents"]["items"]] == ["guest", "scout"]
    assert mentioned(seen, "secret", "spy", "on_shift", "scout") == ["scout"]
    assert refusal(guest.list, what="runs", project="secret").status == 404
    for bad in ({"status": "done"}, {"cursor": "x"}, {"what": "changes", "cursor": "x"}, {"what": "entries"}):
        assert refusal(scout.list, **{"what": "runs"} | bad).status == 422


def test_a_kept_cursor_misses_no_change(orbit, owner, scout, clock):
    cursor = scout.list(what="changes")["next_cursor"]
    entry = scout.result(content="Report")
    scout.event(message="Not a change")
    owner.post("/decisions", text="Rule")
    scout.table_write(table_ref="leads", title="Leads", rows=[{"id": 1}], project="acme")
    scout.file_put_text(ref="a.txt", content="Text")
    page = scout.list(what="changes", cursor=cursor)
    assert page["items"] == every(scout, "changes")
    assert [(each["kind"], each["title"], each["author"]) for each in page["items"]] == [
        ("entry", "Report", "scout"),
        ("decision", "Rule", "owner"),
        ("table", "Leads", "scout"),
        ("file", "a.txt", "scout"),
    ]
    assert titles(every(scout, "changes", project="acme")) == ["Rule", "Leads"]
    assert titles(every(scout, "changes", agent="owner")) == ["Rule"]
    assert scout.list(what="changes", cursor=cursor, until="2030-03-03")["next_cursor"] == cursor

    # A purge takes the newest rows out of the feed, and their positions must not be given out again.
    doomed = scout.result(content="Doomed")
    cursor = scout.list(what="changes", cursor=page["next_cursor"])["next_cursor"]
    owner.delete(f"/entries/{doomed['id']}", purge=True)
    owner.delete(f"/entries/{entry['id']}")
    page = scout.list(what="changes", cursor=cursor)
    assert ([(each["id"], each["status"]) for each in page["items"]], page["reset"]) == (
        [(entry["id"], "archived")],
        False,
    )
    assert "Doomed" not in titles(every(scout, "changes"))

    vars(orbit.runtime.settings)["event_retention_days"] = 90
    clock.advance(days=91)
    scout.result(content="Fresh")
    number_new_rows(orbit.runtime)
    prune_old_events.function(orbit.runtime)
    late = scout.list(what="changes", cursor=cursor)
    assert (titles(late["items"]), late["reset"]) == (["Fresh"], True)
    assert not scout.list(what="changes", cursor=late["next_cursor"])["reset"]


def test_a_limited_key_sees_only_the_changes_that_it_could_read(orbit, owner):
    spy, guest = orbit.agent("spy"), orbit.agent("guest", projects=["acme"])
    moved = spy.result(content="Moved away", project="acme")
    owner.patch(f"/entries/{moved['id']}", project="secret")
    spy.result(content="Hidden", project="secret")
    owner.post("/decisions", text="For the spy alone", scope="agent:spy")
    spy.decide(text="Only proposed", scope="all", project="acme")
    spy.result(content="Draft", ref="fact", project="secret")
    fact = spy.result(content="Fact", ref="fact", project="secret")
    owner.patch(f"/entries/{fact['id']}", trust="authoritative", project="*")
    spy.result(content="Waiting", ref="fact", project="secret")
    guest.result(content="Ours")
    items = every(guest, "changes")
    assert [(each["title"], each["project"], each["author"]) for each in items] == [
        ("Fact", None, "owner"),
        ("Ours", "acme", "guest"),
    ]
    assert mentioned(items, "secret", "spy") == []
    assert every(guest, "changes", agent="spy") == []
