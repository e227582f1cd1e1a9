"""Questions, cards, asks and tasks in the panel, in a real browser."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.mac_agent.areas.apps.test_frontmost import finder_with, in_front
from tests.mac_agent.assistant.model_server import Turn, calls
from tests.mac_agent.control.test_forwarding import client
from tests.mac_agent.fakes.screen import Node
from tests.mac_agent.panel.test_finding import press
from tests.support.clock import eventually
from tests.web.browser import accessibility_faults, opened

MARKUP = '<img src="/x" onerror="alert(1)"> [a](javascript:alert(1)) ![b](http://127.0.0.1/x.png)'


def select(mac, text):
    field = Node("TextField", SelectedText=text)
    in_front(mac, field, "com.apple.Safari", inside=Node("WebArea", field, URL="https://example.com/offer-17"))


def ask(page, text):
    page.keyboard.insert_text(text)
    press(page, "Enter")


def approve(page, verb):
    expect(page.get_by_role("button", name=verb, exact=True)).to_be_enabled()
    press(page, "Meta+Enter")


def test_from_a_selection_through_a_question_and_a_card_to_the_receipt(mac, orbit, model, chromium, panel):
    mac.now = orbit.clock.now
    notes = mac.fakes.notes.start()
    select(mac, f"Delivery by Friday {MARKUP}")
    model.will(calls(("create_note", {"title": "Offer", "body": "By Friday\u202e"})), f"It is **noted**. {MARKUP}")
    page = panel(ORBIT_URL=orbit.url, ORBIT_KEY=orbit.agent("studio", role="mac").key)
    eventually(lambda: orbit.owner.get("/macs")["items"])

    page.control.toggle_panel()
    page.fill("#box", "saf")
    expect(page.locator("#chips .chip")).to_have_count(2)
    page.control.toggle_panel()
    expect(page.locator("#chips .chip")).to_have_count(0)
    press(page, "Backspace")
    page.control.toggle_panel()
    expect(page.locator("#chips .chip")).to_contain_text([f"Delivery by Friday {MARKUP}", "Offer"])
    press(page, "Backspace")
    page.reload()
    expect(page.locator("#chips .chip")).to_have_count(1)
    ask(page, "Put this in a note")
    expect(page.locator(".card")).to_contain_text("It holds invisible characters: By Friday\\u202e")
    assert (notes.all(), page.control.status().badge) == ([], "1") and accessibility_faults(page) == []
    page.get_by_label("Title").fill("Harbour")
    approve(page, "Create")
    expect(page.locator(".notes")).to_contain_text("your message, 1 selected text and 1 note")
    expect(page.locator(".prose")).to_have_text(f"It is noted. {MARKUP}")
    assert page.locator("#chat a, #chat img").count() == 0
    assert [note["name"] for note in notes.all()] == ["Harbour"]

    sent = json.dumps([heard.body for heard in model.heard])
    assert "Delivery by Friday" in sent and "offer-17" not in sent
    assert {"get_frontmost_context", "observe_screen"}.isdisjoint(model.heard[0].tools)
    with opened(chromium, orbit) as dashboard:
        dashboard.goto("/mac/studio")
        dashboard.get_by_role("link", name="Create note").click()
        expect(dashboard.locator("main")).to_contain_text("assistant", ignore_case=True)
        receipt = orbit.owner.get(f"/mac-calls/{dashboard.url.rpartition('/')[2]}")
    assert (receipt["name"], receipt["status"]) == ("create_note", "succeeded")
    assert f"Mac receipt: create_note (write): succeeded, call {receipt['id']}" in orbit.stored_text()


def test_with_orbit_down_it_answers_can_be_stopped_and_says_what_is_missing(mac, model, panel):
    mac.file("Documents/plan.txt", "Ship on Friday")
    finder_with(mac, ["Documents/plan.txt", "Documents/passwords.txt"])
    release = threading.Event()
    write = ("write_file", {"path": "~/Documents/b.txt", "content": "x"})
    model.will(
        Turn("Let me look.", [("read_file", {"path": "~/Documents/plan.txt"})]),
        lambda _: release.wait() and "Too late.",
    )
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        page = panel(ORBIT_URL=url, ORBIT_KEY="orbit_mac", ORBIT_MAC_OWNER_KEY="orbit_owner")
        page.control.show_panel()
        expect(page.locator("#chips .chip")).to_have_text(["plan.txt"])
        expect(page.locator("#missing li")).to_contain_text(
            ["not available. Orbit does not answer.", "Protected items"]
        )
        try:
            ask(page, "When do we ship?")
            expect(page.locator(".prose")).to_have_text("Let me look.")
            expect(page.locator(".hit img")).to_be_visible()
            eventually(lambda: len(model.heard) == 2)
            with page.expect_response("**/api/stop"):
                press(page, "ArrowUp", "Space", "Escape")
        finally:
            release.set()
        expect(page.locator(".problem")).to_contain_text("stopped")
        eventually(lambda: mac.fakes.quick_look.asked("-p") == ["plan.txt"])
        expect(page.locator(".notes")).to_contain_text("Your decisions in Orbit were not applied")
        assert "passwords.txt" not in json.dumps(model.heard[0].body)

        model.will(calls(write), "Then not.", calls(write))
        page.locator("#box").focus()
        # A key that comes in the moment in which the card appears is not meant for it.
        page.evaluate("""() => new MutationObserver(() => document.querySelector(".card")?.dispatchEvent(
            new KeyboardEvent("keydown", {key: "Enter", metaKey: true, bubbles: true})
        )).observe(document.querySelector("#chat"), {childList: true})""")
        ask(page, "Write it down")
        expect(page.get_by_role("button", name="Create")).to_be_enabled()
        press(page, "Meta+Backspace")
        expect(page.locator(".prose").last).to_have_text("Then not.")
        expect(page.locator(".notes")).to_have_count(2)
        assert "When do we ship?" in json.dumps(model.heard[2].body)
        ask(page, "Yes, do")
        expect(page.locator(".card")).to_be_visible()
        page.control.pause()
        expect(page.locator(".card")).to_have_count(0)
        expect(page.locator("#standing")).to_have_text("Paused")
        assert not (mac.home / "Documents/b.txt").exists()

        expect(page.locator(".notes")).to_have_count(3)
        press(page, "Escape")
        ask(page, "+ Call the bank")
        press(page, "Enter")
        expect(page.locator("#notice")).to_have_text("The task was not added. Orbit does not answer.")
        expect(page.get_by_label("Title")).to_have_value("Call the bank")


def test_orbits_asks_cards_vault_and_tasks(mac, orbit, owner, panel):
    mac.now = orbit.clock.now
    scout = orbit.agent("scout", mac_access=True)
    scout.start()
    entry = scout.result(title="Teapot prices", content=f"Teapots cost 4 euros. {MARKUP}")
    orbit.work()
    asked = scout.ask(question=f"Send it? {MARKUP}", options=["Send", "Wait"], draft="Dear team")
    page = panel(ORBIT_URL=orbit.url, ORBIT_KEY=orbit.agent("studio", role="mac").key, ORBIT_MAC_OWNER_KEY=owner.key)

    expect(page.locator("#count")).to_have_text("1 needs you")
    press(page, "Enter")
    expect(page.locator(".question")).to_have_text(f"Send it? {MARKUP}")
    press(page, "ArrowRight", "Shift+Tab")
    page.get_by_label("Draft").fill("Dear all")
    assert accessibility_faults(page) == []
    approve(page, "Answer")
    expect(page.locator("#count")).to_be_hidden()
    answer = scout.ask(id=asked["id"])
    assert (answer["status"], answer["option"], answer["draft"]) == ("answered", "Wait", "Dear all")

    eventually(lambda: owner.get("/macs")["items"])
    call = scout.mac_call(name="write_file", arguments={"path": "~/a.txt", "content": "one\r\ntwo"})
    page.agent.inbox.refresh(force=True)
    page.get_by_role("option", name="on studio").click()
    approve(page, "Create")
    done = scout.mac_call(call_id=call["call_id"])
    assert (done["status"], done["edited"], (mac.home / "a.txt").read_bytes()) == ("succeeded", [], b"one\r\ntwo")

    expect(page.locator("#box")).to_be_focused()
    page.keyboard.insert_text("teapot")
    expect(page.locator("[aria-selected=true]")).to_contain_text("Teapot prices")
    press(page, "Enter")
    eventually(lambda: mac.fakes.workspace.opened == [f"{orbit.url}/vault/{entry['id']}"])
    press(page, "Alt+Enter")
    page.get_by_label("For").select_option("scout")
    page.get_by_label("Title").press("Enter")
    expect(page.locator("#notice")).to_have_text("Added the task: teapot.")
    assert scout.task_claim()["task"]["title"] == "teapot"


def test_an_mcp_clients_card_comes_up_by_itself(mac, panel):
    page, stop = panel(), threading.Event()
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(client(mac), "create_reminder", {"title": MARKUP}, stop=stop)
        try:
            expect(page.locator("#sheet")).to_contain_text("asked by an MCP client")
            expect(page.get_by_label("Title")).to_have_value(MARKUP)
            page.get_by_label("Title").fill("Call the bank")
            approve(page, "Create")
            assert outcome.result(60).edited == ["title"]
        finally:
            stop.set()
    expect(page.locator("#box")).to_be_focused()
