from itertools import product

import pytest

OLD, NEW = "The Team plan costs $99 a month.", "The Team plan costs $129 a month."
LEVELS = ("exploratory", "conclusion", "authoritative")


def marked(agent, **where):
    return {hit["id"] for hit in agent.search(query="Team plan", **where)["hits"] if hit["disputed"]}


def test_two_agents_are_disputed_at_every_pair_of_trust_levels(orbit, scout, conflicts):
    for project, (first, second) in enumerate(product(LEVELS, repeat=2)):
        where = {"project": f"p{project}"}
        old = orbit.agent(f"analyst{project}").result(content=OLD, trust=first, **where)
        orbit.work()
        new = scout.result(content=NEW, trust=second, **where)
        subjects = [item["subject_id"] for item in conflicts() if item["project"] == where["project"]]
        weaker = old if first == "exploratory" else new
        assert subjects == ([] if first == second == "exploratory" else [weaker["id"]]), (first, second)
        assert marked(scout, **where) == {old["id"], new["id"]}


def test_a_rise_in_trust_checks_again(orbit, owner, scout, conflicts):
    old, new = orbit.agent("analyst").result(content=OLD), scout.result(content=NEW)
    assert conflicts() == [] and marked(scout) == {old["id"], new["id"]}
    owner.patch(f"/entries/{new['id']}", trust="conclusion")
    assert [item["subject_id"] for item in conflicts()] == [old["id"]]
    owner.patch(f"/entries/{old['id']}", archived=True)
    assert conflicts() == [] and marked(scout) == set()


def test_ratifying_disputes_even_its_authors_own_older_conclusion(owner, scout, conflicts):
    old, new = scout.result(content=OLD, trust="conclusion"), scout.result(content=NEW, trust="authoritative")
    assert conflicts() == []
    owner.resolve(owner.inbox(kind="ratification")[0], "approve")
    (item,) = conflicts()
    assert (item["subject_id"], marked(scout)) == (old["id"], {old["id"], new["id"]})
    owner.resolve(item, "keep_existing")
    assert conflicts() == [] and [hit["id"] for hit in scout.search(query="Team plan")["hits"]] == [new["id"]]


def test_what_the_owner_overrules_is_marked_without_filling_the_inbox(orbit, know, owner, scout, conflicts):
    known, old = know(OLD), scout.result(content=OLD, trust="conclusion")
    orbit.work()
    for price in (NEW, NEW.replace("129", "139")):
        owner.patch(f"/entries/{known['id']}", content=price)
        assert conflicts() == [] and marked(scout) == {old["id"]}
    owner.patch(f"/entries/{known['id']}", content=OLD)
    owner.post("/decisions", text="Never deploy on Fridays.")
    assert conflicts() == [] and marked(scout) == set()


@pytest.mark.parametrize(
    ("title", "hours", "expected"), [("Report 4 May", 0, 0), ("Report 3 May", 24, 0), ("Report 3 May", 1, 1)]
)
def test_another_days_figure_is_no_conflict(orbit, scout, conflicts, title, hours, expected):
    orbit.agent("analyst").result(title="Report 3 May", content="Open tickets: 14", trust="conclusion")
    orbit.clock.advance(hours=hours)
    scout.result(title=title, content="Open tickets: 22", trust="conclusion")
    assert len(conflicts()) == expected
