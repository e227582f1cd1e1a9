import pytest

from tests.support.api import refusal


def knowledge(agent, **heartbeat):
    return [each["content"] for each in agent.start(**heartbeat)["active_knowledge"]]


def undo(owner, item):
    return owner.post(f"/inbox/{item['id']}/undo")


@pytest.fixture
def proposal(owner, scout):
    scout.result(content="Pro costs 49.", trust="authoritative", ref="price", project="sales")
    return owner.inbox()[0]


def test_a_ratified_proposal_is_in_the_next_heartbeat_of_its_project(owner, scout, proposal):
    assert (proposal["kind"], proposal["agent_id"], proposal["title"]) == ("ratification", "scout", "Pro costs 49.")
    owner.resolve(proposal, "approve")
    assert (knowledge(scout, project="sales"), knowledge(scout, project="other")) == (["Pro costs 49."], [])
    assert [item["id"] for item in owner.inbox("recently_actioned")] == [proposal["id"]]
    assert refusal(owner.resolve, proposal, "reject").status == 409


def test_a_proposal_can_be_edited_and_ratified_for_the_whole_workspace(owner, scout, proposal):
    owner.resolve(proposal, "approve", edits={"content": "Pro costs 45."}, project="*")
    assert knowledge(scout, project="other") == ["Pro costs 45."]
    assert scout.read(ref="price", project="other")["content"] == "Pro costs 45."


def test_a_misspelled_edit_approves_nothing(owner, proposal):
    assert refusal(owner.resolve, proposal, "approve", edits={"contents": "x"}).status == 422
    assert "approve or reject" in refusal(owner.resolve, proposal, "dismiss").detail
    assert owner.inbox() == [proposal]


def test_a_rejected_proposal_stays_a_conclusion(owner, scout, proposal):
    owner.resolve(proposal, "reject")
    entry = scout.read(id=proposal["subject_id"])
    assert (entry["trust"], entry["status"], entry["pending_review"]) == ("conclusion", "active", False)


def test_the_owner_approves_only_the_version_they_saw(owner, scout, proposal):
    scout.result(content="Pro costs 0.", trust="authoritative", ref="price", project="sales")
    assert refusal(owner.resolve, proposal, "approve").status == 409
    assert [item["version"] for item in owner.inbox()] == [2]


@pytest.mark.parametrize("how", [{}, {"edits": {"content": "Edited."}, "project": "*"}])
def test_undoing_a_ratification_makes_it_a_proposal_again_as_a_new_version(owner, scout, proposal, how):
    owner.resolve(proposal, "approve", **how)
    undo(owner, proposal)
    entry = owner.get(f"/entries/{proposal['subject_id']}")
    assert (entry["content"], entry["trust"], entry["project"]) == ("Pro costs 49.", "conclusion", "sales")
    assert (entry["version"] > 1, entry["pending_review"], knowledge(scout, project="sales")) == (True, True, [])
    owner.resolve(owner.inbox()[0], "approve")
    assert knowledge(scout, project="sales") == ["Pro costs 49."]


def test_undo_is_refused_once_the_entry_has_changed(owner, proposal):
    owner.resolve(proposal, "approve")
    owner.patch(f"/entries/{proposal['subject_id']}", content="Changed")
    assert refusal(undo, owner, proposal).status == 409


@pytest.mark.parametrize("first", ["approve", "reject"])
@pytest.mark.parametrize("by", ["ref", "supersedes"])
def test_a_change_to_knowledge_is_served_only_while_it_stands_approved(owner, scout, by, first):
    known = owner.post("/entries", content="Old", ref="price", trust="authoritative")
    scout.result(content="New", **{by: known["id"] if by == "supersedes" else "price"})
    [item] = owner.inbox()
    owner.resolve(item, first)
    assert knowledge(scout, project="anywhere") == ["New" if first == "approve" else "Old"]
    undo(owner, item)
    assert knowledge(scout, project="anywhere") == ["Old"]
    owner.resolve(item, "approve")
    assert knowledge(scout, project="anywhere") == ["New"]


def test_rejecting_a_result_archives_it_and_undo_brings_it_back(owner, scout):
    scout.result(content="Walrus report")
    [item] = owner.inbox("ready_to_file")
    owner.resolve(item, "reject")
    assert scout.search(query="walrus")["hits"] == []
    undo(owner, item)
    assert len(scout.search(query="walrus")["hits"]) == len(owner.inbox("ready_to_file")) == 1


def test_results_file_themselves_after_seven_days_and_proposals_do_not(orbit, owner, scout, clock, proposal):
    scout.result(content="Walrus report")
    clock.advance(days=6, hours=23)
    orbit.sweep("file_old_items")
    assert len(owner.inbox("ready_to_file")) == 1
    clock.advance(hours=2)
    orbit.sweep("file_old_items")
    assert (owner.inbox("ready_to_file"), owner.inbox()) == ([], [proposal])
    assert len(scout.search(query="walrus")["hits"]) == 1


def test_one_refused_item_does_not_hold_back_a_batch(owner, scout, proposal):
    scout.result(content="One"), scout.result(content="Two"), scout.message(text="For your information")
    assert len(owner.post("/inbox/resolve", resolution="approve", agent_id="scout")["resolved"]) == 3
    outcome = owner.post("/inbox/resolve", resolution="approve", ids=["inb_none", proposal["id"]])
    assert (outcome["resolved"], [each["id"] for each in outcome["refused"]]) == ([proposal["id"]], ["inb_none"])
