import pytest

from mac_protocol.outcomes import Outcome
from mac_protocol.results import Image, View
from tests.macs.relayed import relaying
from tests.macs.test_end_to_end import over_mcp
from tests.support.api import refusal
from tests.support.clock import eventually

READ = {"name": "read_file", "arguments": {"path": "~/a.txt"}}
WRITE = {"name": "write_file", "arguments": {"path": "~/b.txt", "content": "x"}}


@pytest.fixture
def by_hand(asleep, studio):
    """Speaks for the Mac, one request at a time."""
    hello = {"instance": "i" * 16, "version": "1", "macos": True, "confirm": "dashboard"}
    tool = {"area": "apps", "description": "", "input_schema": {}, "needs": [], "off": None}
    tools = [tool | {"name": "open_app", "risk": "draft"}, tool | {"name": "search_mail", "risk": "read"}]
    studio.api.post("/mac/hello", **hello, tools=tools)

    def send(call_id, step, **body):
        body |= {"instance": hello["instance"]} if step == "claim" else {}
        return studio.api.post(f"/mac/calls/{call_id}/{step}", approved=False, **body)

    return send


def test_a_call_waits_for_a_sleeping_mac(asleep, mac, scout, clock):
    mac.file("a.txt")
    call = scout.mac_call(**READ, wait_seconds=0)
    assert call["status"] == "queued" and "offline" in call["text"] and not scout.mac_tools()["macs"][0]["online"]
    clock.advance(minutes=59)
    with asleep():
        assert scout.mac_call(call_id=call["call_id"])["status"] == "succeeded"


def test_a_read_that_waited_is_refused_if_its_agent_was_paused_meanwhile(asleep, scout, owner):
    call = scout.mac_call(**READ, wait_seconds=0)
    owner.patch("/agents/scout", paused=True)
    with asleep():
        assert scout.mac_call(call_id=call["call_id"])["status"] == "refused"


def test_a_reading_tool_that_an_argument_makes_a_change_gets_a_card(by_hand, studio, scout, owner):
    call_id = scout.mac_call(name="search_mail", wait_seconds=0)["call_id"]
    poll = {"instance": "i" * 16, "holding": [], "signals": {}}
    assert list(studio.api.post("/mac/poll", **poll)["orders"]) == [call_id]
    by_hand(call_id, "report", result={"effect": {"tool": "search_mail", "risk": "write"}, "card": {"title": "Mark"}})
    owner.resolve(owner.inbox()[0], "approve")
    work = studio.api.post("/mac/poll", **poll)
    assert (work["start"], work["orders"]) == ([{"call_id": call_id, "approved": True}], {})


def test_after_an_hour_it_has_expired_and_is_never_run(asleep, mac, scout, clock):
    mac.file("a.txt")
    call = scout.mac_call(name="open_file", arguments={"path": "~/a.txt"}, wait_seconds=0)
    clock.advance(hours=1)
    with asleep():
        scout.mac_call(**READ)
    assert scout.mac_call(call_id=call["call_id"])["status"] == "expired" and mac.fakes.workspace.opened == []


@pytest.mark.parametrize(("hours", "status"), [(23, "succeeded"), (24, "expired")])
def test_an_approved_call_waits_a_day(asleep, mac, scout, owner, clock, hours, status):
    with asleep():
        call = scout.mac_call(**WRITE)
    clock.advance(hours=20)
    owner.resolve(owner.inbox()[0], "approve")
    clock.advance(hours=hours)
    with asleep():
        assert scout.mac_call(call_id=call["call_id"])["status"] == status
    assert (mac.home / "b.txt").exists() == (status == "succeeded")


def test_a_mac_that_goes_silent_while_acting_leaves_unknown_until_it_reports(orbit, by_hand, scout, clock):
    call_id = scout.mac_call(name="open_app", wait_seconds=0)["call_id"]
    assert [by_hand(call_id, "claim")["resumed"] for _ in range(2)] == [False, True]
    clock.advance(minutes=10)
    orbit.sweep("expire_mac_calls")
    assert scout.mac_call(call_id=call_id)["status"] == "unknown" and by_hand(call_id, "claim") is None
    for status in ("succeeded", "failed"):
        by_hand(call_id, "report", result={"status": status, "text": ""})
    assert scout.mac_call(call_id=call_id)["status"] == "succeeded"


def test_text_that_would_be_lost_reaches_the_owner_whole(by_hand, scout, owner):
    call_id = scout.mac_call(name="open_app", wait_seconds=0)["call_id"]
    by_hand(call_id, "report", result={"status": "failed", "text": "", "for_owner": "word " * 1000})
    assert "".join(each["text"] for each in reversed(owner.get("/messages")["items"])) == "word " * 1000


def test_an_image_is_fetched_only_by_its_caller(orbit, by_hand, scout):
    call_id = scout.mac_call(name="open_app", wait_seconds=0)["call_id"]
    outcome = Outcome(status="succeeded", text="", images=[{"media_type": "image/png", "data": "UE5H"}])
    by_hand(call_id, "report", result=outcome.model_dump())
    [path] = [each.removeprefix("/api/v1") for each in scout.mac_call(call_id=call_id)["data"]["image_paths"]]
    assert scout.api.request("GET", path).content == b"PNG"
    result = over_mcp(orbit, scout, lambda client: client.call_tool("orbit_mac_call", {"call_id": call_id}))
    assert result.content[1].data == "UE5H" and "UE5H" not in result.content[0].text
    assert refusal(orbit.agent("other").api.get, path).status == 404


def test_a_replaced_process_gets_no_more_work(by_hand, studio):
    poll = {"instance": "another process!", "holding": [], "signals": {}}
    assert refusal(studio.api.post, "/mac/poll", **poll).status == 409


def test_a_renamed_mac_keeps_its_calls_and_goes_on_serving(relay, mac, scout, owner):
    call = scout.mac_call(**WRITE)
    owner.post("/agents/studio/move", to="desk")
    owner.resolve(owner.inbox()[0], "approve")
    assert scout.mac_call(call_id=call["call_id"])["status"] == "succeeded"
    assert [each["mac"] for each in owner.get("/macs/studio/calls")["items"]] == ["desk"]


def test_two_macs_can_be_merged(orbit, asleep, mac, owner):
    with relaying(orbit, mac, orbit.agent("laptop", role="mac")):
        pass
    plan = owner.post("/agents/studio/move", to="laptop", preview=True)
    owner.post("/agents/studio/move", to="laptop", confirm=plan["confirm"])
    assert [each["id"] for each in owner.get("/macs")["items"]] == ["laptop"]


def test_a_message_left_for_a_paused_mac_is_answered_when_it_is_resumed(relay, owner):
    owner.patch("/agents/studio", paused=True)
    asked = owner.post("/messages", to="agent:studio", text="Hello")
    owner.patch("/agents/studio", paused=False)
    assert eventually(lambda: [each for each in owner.get("/messages")["items"] if each["reply_to"] == asked["id"]])


def test_the_stop_button_ends_a_running_call(relay, mac, scout, owner):
    mac.fakes.notes.start()
    mac.fakes.osascript.hang()
    call = scout.mac_call(name="search_notes", arguments={"query": "a"}, wait_seconds=0)
    eventually(lambda: scout.mac_call(call_id=call["call_id"], wait_seconds=0)["status"] == "running")
    owner.post("/macs/studio/stop")
    assert scout.mac_call(call_id=call["call_id"])["code"] == "stopped"


@pytest.mark.parametrize(("button", "status"), [("Create", "succeeded"), ("Decline", "declined")])
def test_a_local_card_never_reaches_the_inbox(asleep, mac, scout, owner, button, status):
    mac.fakes.dialogs.press(button)
    with asleep(confirm="local"):
        call = scout.mac_call(**WRITE)
        assert scout.mac_call(call_id=call["call_id"])["status"] == status
    assert owner.get(f"/mac-calls/{call['call_id']}")["card"] is None and owner.inbox("recently_actioned") == []
    assert (mac.home / "b.txt").exists() == (status == "succeeded")


def test_with_local_cards_the_servers_approval_is_not_enough(asleep, mac, scout, owner):
    with asleep():
        call = scout.mac_call(**WRITE)
    owner.resolve(owner.inbox()[0], "approve")
    mac.fakes.dialogs.press("Decline")
    with asleep(confirm="local"):
        assert scout.mac_call(call_id=call["call_id"])["status"] == "declined"


def test_the_owner_sees_disclosures_and_permissions(orbit, mac, studio, scout, owner):
    mac.file("a.txt")
    mac.fakes.automation["com.apple.Notes"] = -1743
    with relaying(orbit, mac, studio):
        for _ in range(2):
            scout.mac_call(**READ)
        eventually(lambda: owner.get("/macs/studio")["permissions"])
    assert [(row["agent_id"], row["kinds"]) for row in owner.get("/macs/studio/disclosures")["items"]] == [
        ("scout", {"files": 2})
    ]
    tools = {tool["name"]: tool for tool in owner.get("/macs/studio")["tools"]}
    assert [each["state"] for each in tools["read_note"]["permissions"]] == ["denied"]


def test_the_browsers_view_is_kept_until_it_closes(relay, mac, owner):
    mac.agent.publish_view(View(Image(b"JPEG", "image/jpeg"), "Title", "https://example.com"))
    assert owner.request("GET", "/macs/studio/browser").content == b"JPEG"
    mac.agent.publish_view(None)
    assert refusal(owner.get, "/macs/studio/browser").status == 404
