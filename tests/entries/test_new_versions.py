import pytest
from sqlalchemy import update

from app.entries.models import EntryVersion
from tests.support.api import refusal


@pytest.fixture
def writer(orbit):
    return orbit.agent("writer")


@pytest.fixture
def conclusion(scout):
    return scout.result(content="Acme renews in May.", ref="acme", trust="conclusion")["id"]


def conclusions(agent):
    return [hit["snippet"] for hit in agent.search(query="*", min_trust="conclusion")["hits"]]


@pytest.mark.parametrize("first", ["approve", "reject"])
@pytest.mark.parametrize("by", ["ref", "supersedes"])
def test_a_guess_replaces_anothers_conclusion_only_once_approved(owner, writer, conclusion, by, first):
    filed = writer.result(content="Probably wrong, skip.", **{by: conclusion if by == "supersedes" else "acme"})
    assert (filed["trust"], filed["pending_review"]) == ("exploratory", True)
    assert conclusions(writer) == ["Acme renews in May."]
    [item] = owner.inbox()
    owner.resolve(item, first)
    assert conclusions(writer) == ([] if first == "approve" else ["Acme renews in May."])
    owner.post(f"/inbox/{item['id']}/undo")
    assert conclusions(writer) == ["Acme renews in May."]
    owner.resolve(item, "approve")
    entry = writer.read(id=filed["id"])
    assert (entry["content"], entry["trust"], conclusions(writer)) == ("Probably wrong, skip.", "exploratory", [])


def test_a_conclusion_is_replaced_at_once_by_its_equal_or_by_its_author(writer, conclusion):
    assert not writer.result(content="Acme renews in June.", ref="acme", trust="conclusion")["pending_review"]
    assert not writer.result(content="I am no longer sure.", ref="acme")["pending_review"]
    assert writer.read(id=conclusion)["content"] == "I am no longer sure."


def test_trust_that_the_owner_gave_is_not_the_authors_to_take_back(owner, scout):
    owner.patch(f"/entries/{scout.result(content='Checked.', ref='a')['id']}", trust="conclusion")
    assert scout.result(content="A guess.", ref="a")["pending_review"]
    assert conclusions(scout) == ["Checked."]


def test_a_guess_gains_no_trust_by_naming_knowledge(owner, scout):
    known = owner.post("/entries", content="Pro is $49.", trust="authoritative")
    assert scout.result(content="Maybe $5.", supersedes=known["id"])["trust"] == "exploratory"
    assert conclusions(scout) == ["Pro is $49."]


def test_a_guess_does_not_take_anothers_proposal_out_of_the_inbox(owner, scout, writer):
    scout.result(content="Pro is $49.", ref="price", trust="authoritative")
    assert "waits for the owner" in refusal(writer.result, content="Skip.", ref="price").detail
    assert [item["title"] for item in owner.inbox()] == ["Pro is $49."]


def test_near_copies_of_less_trust_do_not_push_a_conclusion_back(scout, writer):
    text = "The walrus colony on the northern shore was counted again by the survey team this week"
    trusted = scout.result(content=f"{text} 7.", trust="conclusion")["id"]

    def hit():
        return next(each for each in scout.search(query="walrus colony 41", limit=20)["hits"] if each["id"] == trusted)

    for number in range(5):
        writer.result(content=f"{text} 41 {number}.")
    assert hit()["score"] >= 0.8 * hit()["relevance"]


@pytest.mark.parametrize("length", [1, 3_000])
@pytest.mark.parametrize("title", ["Walrus census", "Walrus"])
def test_a_new_version_keeps_what_it_leaves_out(scout, title, length):
    scout.result(content="# Walrus\n\n41", ref="count", title=title, tags=["sea"], kind="note", reasoning="I counted.")
    scout.result(content="Now 42. " * length, ref="count")
    entry = scout.read(ref="count")
    assert (entry["title"], entry["tags"], entry["kind"], entry["reasoning"]) == (title, ["sea"], "note", None)
    assert [hit["title"] for hit in scout.search(query="walrus")["hits"]] == [title]


def test_reasoning_stays_with_its_text(scout):
    scout.result(content="41", ref="count", reasoning="I counted."), scout.result(content="41", ref="count", tags=["a"])
    assert scout.read(ref="count")["reasoning"] == "I counted."


def test_a_title_made_from_the_text_follows_the_text(owner, scout):
    path = f"/entries/{scout.result(content='UP', ref='status')['id']}"
    scout.result(content="DOWN", ref="status")
    assert owner.get(path)["title"] == "DOWN"
    assert owner.patch(path, content="SLOW", title="DOWN")["title"] == "SLOW"
    owner.patch(path, title="Status")
    assert owner.patch(path, content="UP")["title"] == "Status"


def test_titles_stored_without_their_origin_are_told_by_the_first_line(orbit, scout):
    scout.result(content="UP", ref="given", title="Status"), scout.result(content="UP", ref="made")
    with orbit.runtime.database.write() as session:
        session.execute(update(EntryVersion).values(title_given=None))
    titles = [scout.read(id=scout.result(content="DOWN", ref=ref)["id"])["title"] for ref in ("given", "made")]
    assert titles == ["Status", "DOWN"]
