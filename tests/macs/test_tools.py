import json

from app.features import TOOLS
from mac_protocol.grants import Policy
from mcp_server.server import describe
from tests.macs.relayed import relaying
from tests.support.api import refusal

READ = {"name": "read_file", "arguments": {"path": "~/a.txt"}}


def test_the_two_tools_cost_an_agent_little_context(orbit):
    tools = [describe(TOOLS[name]).model_dump(by_alias=True, exclude_none=True) for name in ("mac_tools", "mac_call")]
    assert len(json.dumps(tools, separators=(",", ":"))) <= 1500


def test_a_mac_is_a_live_agent_that_raises_no_alarm_while_idle(orbit, relay, owner, clock):
    agent = owner.get("/agents/studio")
    clock.advance(days=3)
    orbit.sweep()
    assert (agent["status"], agent["alert_on_empty"]) == ("live", False) and owner.inbox() == []


def test_the_list_has_names_and_an_area_has_schemas(relay, scout):
    [listed] = scout.mac_tools()["macs"]
    assert (listed["id"], listed["online"]) == ("studio", True) and "read_file" in listed["tools"]
    tools = {tool["name"]: tool for tool in scout.mac_tools(area="Files")["tools"]}
    assert tools["delete_file"]["class"] == "destructive" and tools["read_file"]["input_schema"]["required"] == ["path"]
    assert "files, " in refusal(scout.mac_tools, area="fils").detail


def test_a_keys_grant_narrows_the_list_and_the_calls(orbit, relay):
    narrow = orbit.agent("narrow", mac_access=True, mac_grant="files=read,*=none,-recent_files")
    assert narrow.mac_tools()["macs"][0]["tools"] == ["list_folder", "read_file", "search_files"]
    assert narrow.mac_call(name="trash_file", arguments={"path": "~/a"})["status"] == "refused"


def test_a_keys_grant_gives_nothing_of_an_area_that_it_does_not_name(orbit, mac, relay):
    mac.file("a.txt")
    narrow = orbit.agent("narrow", mac_access=True, mac_grant="calendar=read")
    assert narrow.mac_tools()["macs"][0]["areas"] == ["calendar"]
    assert narrow.mac_call(**READ)["status"] == "refused"


def test_an_order_names_every_area_and_the_tools_that_are_switched_off(orbit, asleep, studio, owner):
    """A Mac of 1.0.0 reads an order's grant as it reads its own, where an area that is not named keeps the default."""
    with asleep() as relay:
        sent = {"instance": relay.link.instance, "approved": False}
    owner.patch("/macs/studio", tools_off=["search_contacts"])
    call = orbit.agent("narrow", mac_access=True, mac_grant="files=read").mac_call(**READ, wait_seconds=0)
    policy = Policy.parse(studio.api.post(f"/mac/calls/{call['call_id']}/claim", **sent)["grant"], None)
    assert policy == Policy.parse("files=read,*=none,-search_contacts", None)


def test_the_relays_routes_refuse_an_unknown_name_at_any_depth(asleep, studio, scout):
    call_id = scout.mac_call(**READ, wait_seconds=0)["call_id"]
    done = {"status": "succeeded", "text": "Done"}
    for sent, meant in [
        ({"aproved": False, "result": done}, "approved"),
        ({"approved": False, "result": done | {"dataa": {}}}, "data"),
    ]:
        assert f"Did you mean '{meant}'?" in refusal(studio.api.post, f"/mac/calls/{call_id}/report", **sent).detail
    assert scout.mac_call(call_id=call_id, wait_seconds=0)["status"] == "queued"


def test_asking_again_with_other_arguments_is_refused(asleep, scout):
    again = {"call_id": scout.mac_call(**READ, wait_seconds=0)["call_id"], "wait_seconds": 0}
    assert scout.mac_call(**READ, **again)["status"] == "queued"
    assert "other arguments" in refusal(scout.mac_call, arguments={"path": "~/b.txt"}, **again).detail


def test_a_keys_grant_covers_an_argument_that_reaches_further(orbit, relay):
    narrow = orbit.agent("narrow", mac_access=True, mac_grant="calendar=write")
    event = {"title": "A", "start": "tomorrow 9:00", "end": "tomorrow 10:00", "invitees": ["a@example.com"]}
    assert "mac_grant" in narrow.mac_call(name="create_event", arguments=event)["text"]


def test_a_misspelt_tool_in_a_grant_from_before_any_mac_allows_nothing(orbit, mac, studio):
    early = orbit.agent("early", mac_access=True, mac_grant="files=read,-read_fil")
    with relaying(orbit, mac, studio):
        answer = early.mac_call(**READ)
    assert (answer["status"], '"read_fil", which is no tool' in answer["text"]) == ("refused", True)


def test_a_grant_with_a_typing_error_makes_no_key(orbit, owner, asleep):
    for grant in ("fils=read", "-read_fil"):
        assert refusal(orbit.agent, "a", mac_access=True, mac_grant=grant).status == 422
    assert "a" not in [key["name"] for key in owner.get("/keys")["items"]]


def test_only_a_key_with_mac_access_may_call(orbit, relay, studio):
    assert {refusal(each.mac_call, **READ).status for each in (orbit.agent("plain"), studio)} == {403}


def test_without_a_mac_the_answer_says_how_to_get_one(scout):
    assert scout.mac_tools()["macs"] == [] and "orbit-mac run" in refusal(scout.mac_call, **READ).detail


def test_of_several_macs_one_must_be_named(orbit, mac, asleep, scout):
    mac.file("a.txt")
    with relaying(orbit, mac, orbit.agent("laptop", role="mac")):
        assert "laptop, studio" in refusal(scout.mac_call, **READ).detail
        assert scout.mac_call(**READ, mac="laptop")["status"] == "succeeded"


def test_an_unknown_tool_or_argument_is_refused_with_what_would_work(relay, scout):
    unknown = scout.mac_call(name="read_fil")
    assert unknown["status"] == "refused" and "read_file" in unknown["text"]
    assert "takes path" in scout.mac_call(name="read_file", arguments={"path": "~/a", "at": 1})["text"]
    assert refusal(scout.mac_call).status == 422


def test_arguments_may_come_as_json_text(relay, mac, scout):
    mac.file("a.txt", "hello\0")
    assert "hello" in scout.mac_call(name="read_file", arguments='{"path": "~/a.txt"}')["text"]


def test_a_repeated_request_gives_the_calls_present_state(asleep, mac, scout, owner):
    mac.file("a.txt")
    request = READ | {"request_id": "r1", "wait_seconds": 0}
    first = scout.mac_call(**request)
    with asleep():
        scout.mac_call(call_id=first["call_id"])
    again = scout.mac_call(**request)
    assert (first["status"], again["status"], again["call_id"]) == ("queued", "succeeded", first["call_id"])
    assert len(owner.get("/macs/studio/calls")["items"]) == 1


def test_only_the_calling_key_reads_a_call(orbit, relay, scout):
    call_id = scout.mac_call(**READ)["call_id"]
    same_agent = orbit.agent("scout", mac_access=True)
    assert refusal(same_agent.mac_call, call_id=call_id).status == 404
    assert refusal(same_agent.api.get, f"/mac-calls/{call_id}").status == 403
    other_mac = orbit.agent("laptop", role="mac")
    assert refusal(other_mac.api.get, f"/mac/calls/{call_id}/outcome").status == 404


def test_a_paused_agent_and_a_paused_mac_are_refused(relay, mac, scout, owner):
    scout.start()
    for paused in ("scout", "studio"):
        owner.patch(f"/agents/{paused}", paused=True)
        assert scout.mac_call(**READ)["text"] == f"The owner has paused {paused}."
        owner.patch(f"/agents/{paused}", paused=False)


def test_the_owners_switch_only_narrows(orbit, mac, studio, scout, owner):
    mac.file("a.txt")
    mac.configure(grant="files=read")
    with relaying(orbit, mac, studio):
        owner.patch("/macs/studio", tools_off=["read_file"])
        assert "switched" in scout.mac_call(**READ)["text"] and "read_file" not in scout.mac_tools()["macs"][0]["tools"]
        owner.patch("/macs/studio", tools_off=[])
        assert scout.mac_call(**READ)["status"] == "succeeded"
        assert "not granted" in scout.mac_call(name="trash_file", arguments={"path": "~/a.txt"})["text"]
        assert refusal(owner.patch, "/macs/studio", tools_off=["nope"]).status == 422


def test_the_queue_of_one_agent_is_bounded(asleep, scout, monkeypatch):
    monkeypatch.setattr("app.macs.queue.MAX_OPEN_CALLS", 1)
    scout.mac_call(**READ, wait_seconds=0)
    assert refusal(scout.mac_call, **READ).status == 429
    assert refusal(scout.mac_call, name="write_file", arguments={"content": "x" * 1_500_000}).status == 413


def test_a_paused_mac_connects_although_it_cannot_declare(mac, asleep, owner, scout):
    mac.file("a.txt")
    owner.patch("/agents/studio", role="Desk", paused=True)
    with asleep():
        owner.patch("/agents/studio", paused=False)
        assert scout.mac_call(**READ)["status"] == "succeeded"
