"""Typing in the panel, in a real browser, with no model and no Orbit."""

import threading

from playwright.sync_api import expect

from mac_agent.areas.files import spotlight
from tests.support.clock import eventually
from tests.web.browser import accessibility_faults, overflows

MARKUP = "Invoice <img src=x onerror=alert(1)> & co.txt"


def chosen(page):
    return page.locator("[aria-selected=true] .title")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_hits_come_in_groups_and_every_action_has_a_key(mac, panel):
    desk, quick_look = mac.fakes.workspace, mac.fakes.quick_look
    app = desk.install_app(mac.home / "Applications/Invoice Ninja.app", "com.example.ninja")
    contact = mac.fakes.contacts.add("Ines", "Berg", company="Invoices Ltd", emails=["ines@example.com"])
    mac.fakes.eventkit.event("Invoice run", "2026-11-20T10:00")
    file, script = mac.file(f"Documents/{MARKUP}"), mac.file("Documents/invoice.command", days_old=1)
    mac.file("Documents/invoice passwords.txt")
    page = panel()
    page.control.show_panel()
    page.keyboard.type("invoice")
    titles = [
        "Invoice Ninja",
        "Ines Berg",
        "Invoice run",
        MARKUP,
        "invoice.command",
    ]
    expect(page.locator(".row .title")).to_have_text([*titles, "Ask the assistant", "Add a task"])
    expect(page.locator(".label")).to_have_text(["Apps", "Contacts", "Events", "Files", "More"])
    expect(page.locator("#missing")).to_contain_text("The vault, Orbit’s Inbox and tasks: not available.")
    expect(page.locator(".row img")).to_have_count(3)
    assert quick_look.asked("-t") == [MARKUP] and accessibility_faults(page) == []

    page.mouse.click(100, 100)
    eventually(lambda: desk.launched and [event.kind for event in page.events] == ["show", "hide"])
    assert str(app) in str(desk.launched[0])
    press(page, "ArrowDown", "Enter")
    eventually(lambda: desk.opened == [f"addressbook://{contact}"])
    expect(page.locator("#detail")).to_contain_text("ines@example.com")
    press(page, "ArrowDown", "Enter")
    eventually(lambda: desk.opened[-1].startswith("ical:"))
    press(page, "ArrowDown", "Meta+y", "Meta+Shift+r", "Enter")
    eventually(lambda: quick_look.asked("-p") == [MARKUP] and desk.revealed and len(desk.opened) == 3)
    page.locator("[aria-selected=true]").drag_to(page.locator("footer"))
    eventually(lambda: page.events[-1].path == str(file))
    press(page, "ArrowDown", "Enter")
    expect(page.locator("#notice")).to_contain_text("could run code. Finder shows it instead.")
    assert (len(desk.opened), str(desk.revealed[-1])) == (3, str(script))
    script.unlink()
    press(page, "Enter")
    expect(page.locator("#notice")).to_have_text("It was moved or deleted.")

    press(page, "Meta+Enter")
    expect(page.locator("#notice")).to_contain_text("ORBIT_MAC_MODEL")
    expect(page.locator("#box")).to_have_value("invoice")
    page.set_viewport_size({"width": 390, "height": 480})
    assert not overflows(page)
    page.control.show_panel()
    press(page, "Escape", "Escape")
    eventually(lambda: page.events[-1].kind == "hide")
    assert (page.url.endswith("/"), page.context.cookies()) == (True, [])
    page.control.quit()
    page.agent.close()
    expect(page.get_by_role("alert")).to_contain_text("orbit-mac has quit")


def test_a_slow_source_holds_up_nothing_and_a_key_brings_no_prompt(mac, monkeypatch, panel):
    release, find = threading.Event(), spotlight.find
    monkeypatch.setattr(spotlight, "find", lambda *given: release.wait() and find(*given))
    mac.fakes.workspace.install_app(mac.home / "Applications/Visual Studio Code.app", "com.example.code")
    mac.fakes.contacts.status, mac.fakes.eventkit.privacy[0].status = 0, 2
    mac.fakes.contacts.add("Stu", "Berg")
    mac.file("Documents/studies.txt")
    page = panel()
    try:
        # Enter comes before any hit. With no timer, the page waits for it however busy this machine is.
        page.evaluate("""() => {
            const timer = setTimeout;
            window.setTimeout = () => 0;
            box.value = "vsc";
            box.dispatchEvent(new Event("input"));
            box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
            window.setTimeout = timer;
        }""")
        eventually(lambda: mac.fakes.workspace.launched)
        page.fill("#box", "stu")
        expect(page.locator("#missing")).to_contain_text("Still searching Files")
        expect(page.locator("#missing")).to_contain_text(
            'Events: not available. Orbit lacks the permission "Calendars"'
        )
        expect(chosen(page)).to_have_text("Visual Studio Code")
        press(page, "ArrowUp")
    finally:
        release.set()
    expect(page.get_by_role("option", name="studies.txt")).to_be_visible()
    expect(chosen(page)).to_have_text("Allow Contacts…")
    assert mac.fakes.contacts.prompts == 0
    press(page, "Enter")
    expect(page.get_by_role("option", name="Stu Berg")).to_be_visible()
