import json

import pytest
from sqlalchemy import select

from app.core.storage.columns import Base
from app.core.storage.models import FeedItem
from tests.support.api import refusal
from tests.support.clock import eventually

WRITE = {"name": "write_file", "arguments": {"path": "~/plan.txt", "content": "hunter2"}}


@pytest.fixture
def waiting(relay, scout, owner):
    """A call and its Inbox item."""
    scout.start()
    call = scout.mac_call(**WRITE)
    assert call["status"] == "needs_confirmation"
    [item] = owner.inbox()
    return call["call_id"], item


def everything_stored(orbit):
    with orbit.runtime.database.read() as session:
        return {table.name: str(session.execute(select(table)).all()) for table in Base.metadata.sorted_tables}


def test_an_edited_card_runs_once_and_the_caller_is_told(waiting, mac, scout, owner):
    call_id, item = waiting
    assert (item["kind"], item["subject_id"]) == ("mac_call", call_id) and not (mac.home / "plan.txt").exists()
    owner.resolve(item, "approve", edits={"content": "edited"})
    done = scout.mac_call(call_id=call_id)
    assert (done["status"], done["edited"], (mac.home / "plan.txt").read_text()) == ("succeeded", ["content"], "edited")
    assert refusal(owner.resolve, item, "approve").status == 409
    assert refusal(owner.post, f"/inbox/{item['id']}/undo").status == 409


def test_a_card_is_never_approved_in_a_batch(waiting, owner):
    assert "never in a batch" in str(owner.post("/inbox/resolve", ids=[waiting[1]["id"]], resolution="approve"))
    assert [item["id"] for item in owner.inbox()] == [waiting[1]["id"]]


def test_a_rejected_card_changes_nothing(waiting, mac, scout, owner):
    owner.resolve(waiting[1], "reject")
    assert scout.mac_call(call_id=waiting[0])["status"] == "declined" and not (mac.home / "plan.txt").exists()
    assert owner.inbox("recently_actioned")[0]["resolution"] == "reject"


def test_an_edit_of_a_fixed_field_leaves_the_card_open(waiting, owner):
    assert "Editable: content" in refusal(owner.resolve, waiting[1], "approve", edits={"path": "~/b"}).detail
    assert len(owner.inbox()) == 1


def test_neither_the_caller_nor_the_mac_can_approve(waiting, relay, scout, studio):
    assert {refusal(key.api.resolve, waiting[1], "approve").status for key in (scout, studio)} == {403}
    for approved in (True, False):
        assert (
            studio.api.post(f"/mac/calls/{waiting[0]}/claim", instance=relay.link.instance, approved=approved) is None
        )


def test_a_card_expires_after_a_day(orbit, waiting, scout, owner, clock):
    clock.advance(hours=24)
    assert scout.mac_call(call_id=waiting[0])["status"] == "expired"
    assert refusal(owner.resolve, waiting[1], "approve").status == 409
    orbit.sweep("expire_mac_calls")
    assert owner.inbox() == []


@pytest.mark.parametrize("how", ["pause", "revoke", "switch"])
def test_what_the_owner_withdraws_behind_a_card_holds(waiting, mac, owner, how):
    if how == "pause":
        owner.patch("/agents/scout", paused=True)
    elif how == "switch":
        owner.patch("/macs/studio", tools_off=["write_file"])
    else:
        owner.delete("/keys/" + next(key["id"] for key in owner.get("/keys")["items"] if key["name"] == "scout"))
    owner.resolve(waiting[1], "approve")
    assert owner.get(f"/mac-calls/{waiting[0]}", wait_seconds=60)["status"] == "refused"
    assert not (mac.home / "plan.txt").exists()


def test_a_change_leaves_an_event_and_a_receipt_without_content(orbit, waiting, scout, owner):
    call_id, item = waiting
    owner.resolve(item, "approve")
    scout.mac_call(call_id=call_id)
    [receipt] = owner.get("/entries")["items"]
    assert f"write_file (write): succeeded, call {call_id}" in receipt["title"] and owner.inbox("ready_to_file") == []
    with orbit.runtime.database.read() as session:
        kinds = session.scalars(select(FeedItem.kind)).all()
    assert kinds.count("event") == kinds.count("inbox.opened") == 1
    holding = {name for name, rows in everything_stored(orbit).items() if "hunter2" in rows or "plan.txt" in rows}
    assert holding == {"mac_calls", "inbox_items"} and "plan" not in item["title"]


def test_content_is_erased_a_day_after_the_end_and_the_targets_stay(orbit, waiting, scout, owner, clock):
    call_id, item = waiting
    owner.resolve(item, "approve")
    scout.mac_call(call_id=call_id)
    clock.advance(hours=24)
    assert "hunter2" not in json.dumps(owner.get(f"/mac-calls/{call_id}"))
    orbit.sweep("erase_mac_content")
    assert "hunter2" not in str(everything_stored(orbit))
    assert scout.mac_call(call_id=call_id)["status"] == "succeeded"
    assert owner.get("/macs/studio/calls")["items"][0]["effect"]["targets"][0]["label"] == "~/plan.txt"


def test_an_outcome_after_the_run_closed_comes_as_a_message(waiting, scout, owner):
    call_id, item = waiting
    scout.finish()
    owner.resolve(item, "approve")
    eventually(lambda: owner.get("/messages")["items"])
    assert [each["text"] for each in scout.start()["pending_messages"]] == [f"Mac call {call_id}: succeeded"]


def test_an_outcome_within_the_run_makes_no_message(waiting, owner):
    owner.resolve(waiting[1], "reject")
    assert owner.get("/messages")["items"] == []


def test_the_stop_button_withdraws_cards(waiting, scout, owner):
    assert owner.post("/macs/studio/stop") == {"calls": 1}
    assert scout.mac_call(call_id=waiting[0])["code"] == "stopped" and owner.inbox() == []
