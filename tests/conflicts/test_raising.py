from datetime import timedelta

import pytest
from sqlalchemy import event

from app.conflicts.candidates import READ_WHOLE
from app.conflicts.detector.claims import claims_in
from app.core.background.jobs import JobKind, work_once
from app.features import WIRING
from tests.support.api import refusal

PRICE, QUOTE = "The Pro plan costs $49 a month.", "We quoted Pro at $59 a month."


def marks(agent, query="Pro"):
    return {hit["id"]: hit["disputed"] for hit in agent.search(query=query)["hits"]}


def test_a_result_against_knowledge_shows_both_sentences_and_where_they_are_from(know, scout, conflicts):
    known = know(f"# Prices\n\n{PRICE} The Team plan costs $99 a month.")
    result = scout.result(content=f"# Call notes\n\nThey liked the demo. {QUOTE}")
    (item,) = conflicts()
    new, existing = item["detail"]["new"], item["detail"]["existing"]
    assert (item["subject_id"], item["agent_id"]) == (result["id"], "scout")
    assert (new["statement"], new["author"], new["trust"]) == (QUOTE, "scout", "exploratory")
    assert (existing["statement"], existing["id"], existing["author"]) == (PRICE, known["id"], "owner")
    assert item["detail"]["reason"] == "The amount differs: $59 against $49."
    assert item["resolutions"] == ["keep_existing", "replace", "keep_both"]


def test_the_check_counts_as_pending_until_it_has_run(orbit, owner, scout):
    scout.result(content=QUOTE)
    work_once(orbit.runtime, WIRING.of(JobKind)["embed"])
    assert owner.get("/status")["index_pending"] == 1
    orbit.work()
    assert owner.get("/status")["index_pending"] == 0


def test_both_sides_are_disputed_in_search_until_it_is_settled(know, owner, scout, conflicts):
    known, result, other = know(PRICE), scout.result(content=QUOTE), scout.result(content="Pro users like dark mode.")
    (item,) = conflicts()
    assert marks(scout) == {known["id"]: True, result["id"]: True, other["id"]: False}
    owner.resolve(item, "keep_both")
    assert not any(marks(scout).values())


def test_a_limited_key_does_not_learn_of_a_dispute_in_another_project(orbit, know, scout, conflicts):
    known = know(PRICE)
    scout.result(content=QUOTE, project="sales")
    assert len(conflicts()) == 1
    assert marks(orbit.agent("guest", projects=["launch"])) == {known["id"]: False}


def test_of_two_pieces_of_knowledge_the_later_is_the_subject(know, conflicts):
    know(PRICE)
    later = know("Pro costs $59 a month.")
    assert [item["subject_id"] for item in conflicts()] == [later["id"]]


def test_a_decision_is_checked_against_decisions_and_knowledge(know, owner, scout, conflicts):
    owner.post("/decisions", text="We do not offer refunds.")
    know(PRICE)
    decided = [
        scout.decide(text=text)["id"] for text in ("Refunds are allowed within 30 days.", "Pro costs $5 a month.")
    ]
    assert sorted(item["subject_id"] for item in conflicts()) == decided


def test_other_projects_and_other_agents_decisions_are_out_of_scope(orbit, know, owner, scout, conflicts):
    know(PRICE, project="sales")
    owner.post("/decisions", text=PRICE, scope="agent:writer")
    scout.result(content=QUOTE, project="launch")
    assert conflicts() == []
    orbit.agent("writer").result(content=QUOTE, project="launch")
    assert [item["agent_id"] for item in conflicts()] == ["writer"]


def test_a_correction_does_not_conflict_with_what_it_would_replace(know, scout, conflicts):
    scout.result(content="Pro costs $59 a month.", supersedes=know(PRICE)["id"])
    know("The trial lasts 14 days.", ref="trial")
    scout.result(content="The trial lasts 30 days.", ref="trial")
    assert conflicts() == []


def test_a_version_that_is_held_back_is_checked(know, scout, conflicts):
    known, notes = know(PRICE), know("Pro is our best seller.", ref="notes")
    scout.result(content=QUOTE, ref="notes")
    (item,) = conflicts()
    assert (item["subject_id"], item["version"], item["detail"]["new"]["held_back"]) == (notes["id"], 2, True)
    assert marks(scout) == {known["id"]: True, notes["id"]: False}


@pytest.mark.parametrize("side", ["new", "existing"])
def test_a_change_to_either_side_replaces_the_item(know, owner, scout, conflicts, side):
    know(PRICE), scout.result(content=QUOTE)
    (first,) = conflicts()
    changed = first["detail"][side]["id"]
    owner.patch(f"/entries/{changed}", content="Pro costs $69 a month.")
    assert refusal(owner.resolve, first, "replace").status == 409
    (second,) = conflicts()
    assert second["detail"][side]["statement"] == "Pro costs $69 a month."
    owner.patch(f"/entries/{changed}", content="Pro is popular.")
    assert conflicts() == []


def test_a_conflict_with_a_decision_ends_when_that_expires(orbit, owner, scout, conflicts):
    owner.post("/decisions", text=PRICE, expires_at=(orbit.clock() + timedelta(hours=1)).isoformat())
    scout.result(content=QUOTE)
    orbit.work()
    orbit.sweep("withdraw_expired_conflicts")
    assert len(conflicts()) == 1
    orbit.clock.advance(hours=2)
    orbit.sweep("withdraw_expired_conflicts")
    assert conflicts() == []


@pytest.mark.parametrize(("side", "secret"), [("new", "$59"), ("existing", "$49")])
def test_purging_either_side_erases_its_sentence(orbit, know, owner, scout, conflicts, side, secret):
    know(PRICE), scout.result(content=QUOTE)
    (item,) = conflicts()
    owner.resolve(item, "keep_both")
    owner.delete(f"/entries/{item['detail'][side]['id']}", purge=True)
    assert secret not in orbit.stored_text()


def test_daily_reports_make_one_item_and_none_once_both_are_kept(know, owner, scout, conflicts):
    def report(day):
        return scout.result(title=f"Daily report {day} May", content=f"The waiting list has {100 + day} people.")

    know("The waiting list has 80 people.")
    latest = [report(day) for day in range(1, 8)][-1]
    (item,) = conflicts()
    assert (item["subject_id"], item["count"]) == (latest["id"], 7)
    owner.resolve(item, "keep_both")
    report(8)
    assert conflicts() == []


def test_an_agents_report_may_differ_from_its_own_earlier_one(scout, conflicts):
    scout.result(title="Daily report", content="Open tickets: 14", trust="conclusion")
    scout.result(title="Daily report", content="Open tickets: 22")
    assert conflicts() == []


def test_an_agent_that_repeats_itself_has_three_items_at_most(know, scout, conflicts):
    know(PRICE)
    for price in range(50, 58):
        scout.result(content=f"Pro costs ${price} a month.")
    items = conflicts()
    assert (len(items), sum(item["count"] for item in items)) == (3, 8)


@pytest.mark.parametrize("read_whole", [READ_WHOLE, 100], ids=["all compared", "picked by search"])
def test_one_sentence_in_a_long_entry_is_found_among_much_knowledge(know, scout, conflicts, monkeypatch, read_whole):
    monkeypatch.setattr("app.conflicts.candidates.READ_WHOLE", read_whole)
    known = know(PRICE)
    for number in range(30):
        know(f"Warehouse W{number} holds {number + 5} pallets.")
    filler = "\n".join(f"Visitor V{number} looked at the warehouse." for number in range(500))
    scout.result(content=f"{filler}\n{QUOTE}\n{filler}")
    assert [item["detail"]["existing"]["id"] for item in conflicts()] == [known["id"]]


def test_with_nothing_to_compare_it_with_the_text_is_not_even_read(orbit, scout):
    scout.result(content=QUOTE)
    statements = []
    with orbit.runtime.database.read() as session:
        event.listen(session.bind, "before_cursor_execute", lambda *call: statements.append(call[2]))
    assert work_once(orbit.runtime, WIRING.of(JobKind)["check_conflicts"])
    assert any("FROM entries" in each for each in statements)
    assert not any("entry_versions" in each for each in statements)


def test_trusted_texts_are_read_once_and_again_when_they_change(know, owner, scout, conflicts, monkeypatch):
    known = know(PRICE)
    scout.result(content="The office is in Leeds.")
    assert conflicts() == []
    read = []
    monkeypatch.setattr(
        "app.conflicts.known.claims_in", lambda text, title: read.append(text) or claims_in(text, title)
    )
    scout.result(content="The shop is in York.")
    assert (conflicts(), read) == ([], ["The shop is in York."])
    owner.patch(f"/entries/{known['id']}", content="Pro costs $69 a month.")
    scout.result(content=PRICE)
    assert [item["detail"]["existing"]["statement"] for item in conflicts()] == ["Pro costs $69 a month."]
