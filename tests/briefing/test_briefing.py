from datetime import UTC, datetime

from app.briefing.edition import morning_edition
from tests.support.api import refusal


def titles(briefing):
    return [item["title"] for item in briefing["shipped"]]


def edition(orbit):
    with orbit.runtime.database.write() as session:
        return morning_edition(session)


def test_a_day_in_full(orbit, owner, scout, clock):
    scout.ready(schedule="0 7 * * *")
    scout.start()
    scout.result(content="# Rivals\n\nOne of them **cut** its price.")
    scout.result(content="Pro costs $49", trust="authoritative")
    scout.decide(text="Check prices daily")
    scout.finish(cost_usd=0.25)
    orbit.agent("writer").start()
    orbit.agent("writer").finish("failed", summary="No access", cost_usd=0.5)
    orbit.agent("chat").start()
    clock.advance(hours=1)

    briefing = owner.get("/briefing")
    assert [item["kind"] for item in briefing["needs_you"]] == ["failed_run", "ratification"]
    assert [(item["title"], item["lead"]) for item in briefing["shipped"]] == [
        ("Pro costs $49", ""),
        ("Rivals", "One of them cut its price."),
    ]
    assert [(run["agent_id"], run["status"]) for run in briefing["runs"]] == [
        ("chat", "incomplete"),
        ("writer", "failed"),
    ]
    assert [decision["text"] for decision in briefing["decisions"]] == ["Check prices daily"]
    assert briefing["upcoming"] == [
        {"agent_id": "scout", "schedule": "0 7 * * *", "next_run_at": "2030-03-05T06:00:00Z"}
    ]
    counted = {"shipped": 2, "runs": 3, "failed": 1, "incomplete": 1, "cost_usd": 0.75, "needs_you": 2, "decisions": 1}
    assert briefing["totals"] == counted | {"ready_to_file": 2, "runs_without_cost": 1}


def test_a_day_is_the_workspaces_even_when_the_clocks_change(owner, scout, clock):
    for title, moment in (
        ("Before", (30, 22, 59)),
        ("First", (30, 23, 0)),
        ("Last", (31, 21, 59)),
        ("After", (31, 22, 0)),
    ):
        clock.now = datetime(2030, 3, *moment, tzinfo=UTC)
        scout.result(content=title)
    assert titles(owner.get("/briefing", date="2030-03-31")) == ["Last", "First"]
    assert titles(owner.get("/briefing", since="2030-03-31")) == ["After", "Last", "First"]


def test_an_earlier_day_shows_the_version_of_that_day(owner, scout, clock):
    scout.result(content="Status\nMonday was fine.", ref="status")
    clock.advance(days=1)
    scout.result(content="Status\nTuesday was not.", ref="status")
    assert [item["lead"] for item in owner.get("/briefing", date="2030-03-04")["shipped"]] == ["Monday was fine."]


def test_a_busy_agent_crowds_out_no_other(orbit, owner, scout):
    orbit.agent("writer").result(content="The one draft")
    for number in (*range(8), 7):
        scout.result(content=f"Check {number}")
    briefing = owner.get("/briefing")
    assert titles(briefing) == ["Check 7", "Check 6", "Check 5", "Check 4", "Check 3", "The one draft"]
    assert [agent["shipped"] for agent in briefing["agents"]] == [8, 1]


def test_many_agents_are_paged(orbit, owner):
    for number in range(23):
        orbit.agent(f"agent-{number}").result(content=f"From {number}")
    first = owner.get("/briefing")
    second = owner.get("/briefing", cursor=first["next_cursor"])
    assert sorted(titles(first) + titles(second)) == sorted(f"From {number}" for number in range(23))
    assert second["next_cursor"] is None


def test_a_bad_date_is_refused_with_an_example(owner):
    assert "2031-01-31" in refusal(owner.get, "/briefing", date="31/1/31").detail


def test_each_edition_covers_everything_since_the_previous_one(orbit, scout, clock):
    scout.result(content="Before the first edition")
    assert "Before the first edition" in edition(orbit).text
    scout.result(content="Just after it")
    clock.advance(days=9)
    second = edition(orbit)
    assert "Just after it" in second.text and "Before the first" not in second.text
    assert second.title == "Orbit: Nothing needs you, 1 shipped"


def test_agents_words_stay_text_in_markdown(orbit, scout):
    scout.message(text="![x](https://example.com/p.png) <b>@channel</b>\n# Heading", needs_reply=True)
    assert r"[!\[x\](https://example.com/p.png) \<b\>\@channel\</b\> # Heading](http" in edition(orbit).markdown
