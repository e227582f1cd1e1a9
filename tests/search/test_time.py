from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from app.core.times import moment
from app.search.time_words import read_time

ZONE = ZoneInfo("Europe/Berlin")
# A Thursday.
NOW = datetime(2026, 9, 17, 11, tzinfo=ZONE)


def short(at):
    return at and f"{at.astimezone(ZONE):%m-%d %H}"


def titles(found):
    return [hit["title"] for hit in found["hits"]]


def test_periods_and_wishes_are_read_out_of_a_query():
    for query, expected in {
        "Latest pricing report": ("pricing report", None, None, "newest"),
        "what is the price now?": ("what is the price ?", None, None, "newest"),
        "the last backup": ("the backup", None, None, "newest"),
        "our first hire": ("our hire", None, None, "oldest"),
        "what failed yesterday": ("what failed", "09-16 00", "09-16 23", None),
        "what happened last night": ("*", "09-16 18", "09-17 06", None),
        "leads from last week": ("leads", "09-07 00", "09-13 23", None),
        "last week’s newest leads": ("leads", "09-07 00", "09-13 23", "newest"),
        "leads in the last 3 days": ("leads", "09-14 00", "09-17 11", None),
        "leads two weeks ago": ("leads", "08-31 00", "09-06 23", None),
        "outage over the weekend": ("outage", "09-12 00", "09-13 23", None),
        "standup last Thursday": ("standup", "09-10 00", "09-10 23", None),
        "standup on Monday last week": ("standup", "09-07 00", "09-07 23", None),
        "churn in mid-July": ("churn", "07-12 00", "07-22 23", None),
        "churn between June and July": ("churn", "06-01 00", "07-31 23", None),
        "churn before August": ("churn", None, "07-31 23", "newest"),
        "churn in the last week of July": ("churn", "07-25 00", "07-31 23", None),
        "churn at the start of the month": ("churn", "09-01 00", "09-10 23", None),
        "what is churn today": ("what is churn", "09-17 00", "09-17 23", "newest"),
        "when did we deploy last?": ("when did we deploy ?", None, None, "newest"),
        "churn since Monday": ("churn", "09-14 00", None, None),
        "churn last quarter": ("churn", "04-01 00", "06-30 23", None),
        "standup on 7 Sept": ("standup on 7 Sept", "09-07 00", "09-07 23", None),
    }.items():
        asked = read_time(query, NOW)
        assert (asked.topic, short(asked.timing.since), short(asked.timing.until), asked.timing.order) == expected


def test_other_uses_of_those_words_are_no_time():
    for query in (
        "the last mile|last-mile costs|monday.com|Black Friday plan|current account fees|the first aid kit|we may win|"
        "how long does the battery last|image:latest|report_may|what is due on Friday|can we deploy on Friday|*|"
        "the last day of the month|leads next week|Jan wrote this"
    ).split("|"):
        assert (read_time(query, NOW).topic, read_time(query, NOW).timing) == (query, None)


def test_a_relative_time_looks_back_or_ahead():
    for text, back, ahead in (
        ("7d", "09-10 11", "09-24 11"),
        ("36H", "09-15 23", "09-18 23"),
        ("monday", "09-14 00", "09-21 00"),
        ("last week", "09-07 00", "09-07 00"),
        ("yesterday 3pm", "09-16 15", "09-16 15"),
        ("in 2w", "10-01 11", "10-01 11"),
    ):
        assert [short(moment(text, ZONE, now=NOW, ahead=each)) for each in (False, True)] == [back, ahead]
    assert short(moment("last week", ZONE, now=NOW, end_of_day=True)) == "09-13 23"
    for bad in ("7", "soon", "999999y", "999999w"):
        with pytest.raises(ValueError, match="is not a time; use"):
            moment(bad, ZONE, now=NOW)


def test_search_favours_the_time_asked_for(owner, scout, clock):
    for number, days in enumerate((0, 20, 6, 3)):
        clock.advance(days=days)
        scout.result(title=f"Pricing report {number}", content="The pricing of seats. " * (4 - number))
    scout.result(title="Lunch", content="Soup")
    assert titles(plain := scout.search(query="pricing report"))[0] != "Pricing report 3"
    assert plain["period"] is None
    assert titles(scout.search(query="latest pricing report"))[0] == "Pricing report 3"
    assert titles(scout.search(query="pricing", sort="newest")) == [f"Pricing report {n}" for n in (3, 2, 1, 0)]
    found = scout.search(query="pricing report from last week")
    assert titles(found)[0] == "Pricing report 2"
    assert found["period"] == {
        "words": "from last week",
        "since": "2030-03-25T00:00:00+01:00",
        "until": "2030-03-31T23:59:59.999999+02:00",
        "order": None,
    }
    assert titles(scout.search(query="what happened today")) == ["Lunch", "Pricing report 3"]
    assert "from other times" in scout.search(query="pricing yesterday")["warnings"][0]
    assert titles(scout.search(query="pricing", since="7d", until="yesterday")) == ["Pricing report 2"]
    assert len(owner.get("/entries", since="36h")["items"]) == 2
    assert scout.task_add(title="Check", due="36h")["due"].startswith("2030-04-03T21:00")


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_newest_of_many_daily_reports_is_found(scout, clock):
    for day in range(45):
        clock.advance(days=1)
        scout.result(title=f"Backup {day}", content="Backup done. " + "Checked the disks. " * (day // 8))
    assert titles(scout.search(query="last backup"))[0] == "Backup 44"
    assert titles(scout.search(query="backup two days ago"))[0] == "Backup 42"


def test_an_entry_expires(owner, scout, clock):
    offer = scout.result(content="Walrus offer", trust="conclusion", ref="offer", expires_at="2d")["id"]
    scout.result(content="Walrus offer, corrected", trust="conclusion", ref="offer")
    rule = owner.post("/entries", content="Walrus rule", trust="authoritative", expires_at="tomorrow")["id"]
    assert len(scout.search(query="walrus")["hits"]) == 2
    clock.advance(days=2)
    opened = scout.start()
    assert (opened["active_knowledge"], opened["own_results"], scout.search(query="walrus")["hits"]) == ([], [], [])
    assert (scout.get(id=offer)["status"], owner.get("/entries")["items"]) == ("expired", [])
    assert len(owner.get("/entries", status="expired")["items"]) == 2
    assert owner.patch(f"/entries/{rule}", expires_at=None)["status"] == "active"
    scout.result(content="Walrus offer, again", ref="offer")
    assert len(scout.search(query="walrus")["hits"]) == 2


def test_saying_the_same_again_renews_an_expiry_but_cannot_end_the_owners_knowledge(owner, scout, clock):
    first = scout.result(content="Walrus is in stock", expires_at="1h")["id"]
    clock.advance(hours=2)
    assert scout.result(content="Walrus is in stock", expires_at="1h")["id"] == first
    owner.post("/entries", content="Walrus rule", trust="authoritative", ref="rule")
    assert scout.result(content="Walrus rule", ref="rule", expires_at="yesterday")["pending_review"]
    assert len(scout.search(query="walrus")["hits"]) == 2


def test_a_conclusion_names_the_one_it_may_outdate_and_that_points_to_its_successor(orbit, owner, scout):
    def conclude(title, content, agent=scout, **more):
        return agent.result(title=title, content=content, trust="conclusion", **more)

    old = conclude("Harbour pricing", "Harbour Pro costs $40 per seat.", orbit.agent("writer"))["id"]
    assert conclude("Lantern pricing", "Lantern Pro costs $40 per seat.")["similar"] == []
    assert conclude("Harbour pricing", "Harbour Pro costs $45 per seat.", project="other")["similar"] == []
    update = ("Harbour price change", "Harbour Pro now costs $45 per seat.")
    new = conclude(*update)
    assert [each["id"] for each in new["similar"]] == [old]
    assert "supersedes" in new["similar"][0]["hint"]
    for _ in range(2):
        again = conclude(*update, supersedes=old)
        assert (again["id"], again["version"], again["similar"]) == (new["id"], 2, [])
    last = conclude("Harbour pricing", "Harbour Pro costs $50 per seat.", supersedes=new["id"])
    assert last["similar"] == []
    read = scout.get(id=old)
    assert (read["superseded_by"], read["successor"]["id"]) == (new["id"], last["id"])
    assert last["id"] in read["note"]


def test_elsewhere_names_only_visible_projects_with_better_hits(orbit, owner, scout):
    for project, text in (
        ("a", "Tusk polish"),
        ("b", "Walrus tusk length"),
        ("c", "Walrus tusk length"),
        ("d", "Tusk"),
    ):
        scout.result(content=text, project=project)
    assert sorted(scout.search(query="walrus tusk length", project="a")["elsewhere"]) == ["b", "c"]
    assert scout.search(query="walrus tusk length", project="b")["elsewhere"] == []
    found = orbit.agent("writer", projects=["a", "b"]).search(query="walrus", project="a")
    assert (found["hits"], found["elsewhere"]) == ([], ["b"])
    assert found["warnings"] == ["Nothing relevant was found. Search again with project b."]
