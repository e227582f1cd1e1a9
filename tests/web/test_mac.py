import pytest
from playwright.sync_api import expect

from mac_protocol.results import Image, View
from tests.macs.conftest import mac, relay, scout, studio
from tests.macs.relayed import relaying
from tests.support.clock import eventually
from tests.web.browser import accessibility_faults, overflows, text_of

__all__ = ["mac", "relay", "scout", "studio"]

WRITE = {"name": "write_file", "arguments": {"path": "~/plan.txt", "content": "<b>draft</b>"}}


@pytest.fixture
def database():
    return "sqlite"


def test_without_a_mac_the_page_says_how_to_connect_one(site):
    assert "orbit-mac run" in site.read("/mac") and site.get("/mac/nope").status_code == 404


def test_every_tool_has_a_form(relay, site, owner):
    assert all("Run" in page or "Show the card" in page for page in (
        site.read(f"/mac/studio/tools/{tool['name']}") for tool in owner.get("/macs/studio")["tools"]
    ))  # fmt: skip


def test_the_receipts_show_who_was_given_what_and_both_paths_of_the_trash(relay, mac, scout, site, owner):
    mac.file("old.txt")
    scout.mac_call(name="read_file", arguments={"path": "~/old.txt"})
    call = scout.mac_call(name="trash_file", arguments={"path": "~/old.txt"})
    owner.resolve(owner.inbox()[0], "approve")
    scout.mac_call(call_id=call["call_id"])
    words = site.read("/mac")
    assert "File: ~/old.txt In the Trash: ~/.Trash/old.txt" in words and "scout Files: 1" in words
    assert "Read file" in words and "Read file" not in site.read("/mac", changes_only="true")


def test_a_refused_argument_is_shown_on_the_form(relay, site):
    response = site.post("/mac/studio/tools/list_folder", **{"argument.path": "~", "argument.limit": "many"})
    assert "limit: Input should be a valid integer" in text_of(response)


def test_the_browsers_view_is_shown_until_it_is_closed(relay, mac, site):
    mac.agent.publish_view(View(Image(b"JPEG", "image/jpeg"), "Timetable", "https://example.com"))
    assert "Timetable" in site.read("/mac") and site.get("/mac/studio/browser").content == b"JPEG"
    site.do("/mac/studio/browser/close")
    assert "Timetable" not in site.read("/mac")


def test_the_stop_button_withdraws_a_card(relay, scout, site):
    call = scout.mac_call(**WRITE)
    assert "Stopped 1 call" in site.do("/mac/studio/stop")
    assert "This call was stopped" in site.read(f"/mac/studio/calls/{call['call_id']}")


def test_the_owner_switches_runs_and_sees_results_as_cards(relay, mac, page, owner):
    file = mac.file("Documents/<i>'plan\".txt")
    page.goto("/mac/studio/tools")
    page.get_by_role("switch", name="Read file").click()
    expect(page.get_by_role("switch", name="Read file")).not_to_be_checked()
    assert owner.get("/macs/studio")["tools_off"] == ["read_file"] and accessibility_faults(page) == []
    page.get_by_role("link", name="List folder").click()
    page.get_by_label("Path").fill("~/Documents")
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Show on the Mac").click()
    assert eventually(lambda: mac.fakes.workspace.revealed) == [file]
    page.set_viewport_size({"width": 375, "height": 700})
    assert accessibility_faults(page) == [] and not overflows(page)


def test_the_owners_own_change_takes_a_card_too(relay, mac, page):
    page.goto("/mac/studio/tools/write_file")
    page.get_by_label("Path").fill("~/empty.txt")
    page.get_by_role("button", name="Show the card").click()
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("list", name="Results")).to_contain_text("empty.txt")
    page.goto("/mac")
    assert (mac.home / "empty.txt").read_text() == "" and accessibility_faults(page) == []


def test_a_card_is_edited_and_approved_in_the_inbox(relay, mac, scout, page):
    call = scout.mac_call(**WRITE)
    page.goto("/inbox")
    expect(page.get_by_label("Content")).to_have_value("<b>draft</b>")
    assert accessibility_faults(page) == []
    page.get_by_label("Content").fill("one\ntwo")
    page.get_by_role("button", name="Approve").click()
    assert scout.mac_call(call_id=call["call_id"])["status"] == "succeeded"
    assert (mac.home / "plan.txt").read_bytes() == b"one\ntwo"


def test_editing_a_card_keeps_the_files_line_endings(relay, mac, scout, page):
    cases = [
        ("\ufeffone\r\ntwo\r\n", "\ufeffone\r\n2\r\nnew\r\n"),
        ("one\rtwo", "one\r2\rnew"),
        ("a\nb\r\nc\r\ntwo\r\nz\n", "a\nb\r\nc\r\n2\r\nnew\r\nz\n"),
        ("\nuntouched\r\r\nand mixed\n", "\nuntouched\r\r\nand mixed\n"),
    ]
    for number, (sent, written) in enumerate(cases):
        call = scout.mac_call(name="write_file", arguments={"path": f"~/{number}.txt", "content": sent})
        page.goto(f"/mac/studio/calls/{call['call_id']}")
        content = page.get_by_label("Content")
        content.fill(content.input_value().replace("two", "2\nnew"))
        page.get_by_role("button", name="Create").click()
        expect(page.get_by_role("list", name="Results")).to_contain_text(f"{number}.txt")
        assert (mac.home / f"{number}.txt").read_bytes().decode() == written


def test_an_open_org_chart_shows_that_a_mac_has_left(orbit, mac, studio, page):
    with relaying(orbit, mac, studio):
        page.goto("/agents")
        expect(page.locator("#chart")).to_contain_text("Live")
    expect(page.locator("#chart")).to_contain_text("Offline")
    expect(page.locator("#chart")).not_to_contain_text("Live")
