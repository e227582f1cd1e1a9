"""A remote agent's draft borrows the keyboard and the clipboard from an owner who may be using them."""

from dataclasses import replace

import pytest

from mac_agent.areas.mail import editor
from tests.mac_agent.fakes.pasteboard import TEXT
from tests.mac_agent.fakes.screen import Node

DRAFT = {"to": ["lisa@example.com"], "cc": ["jo@example.com"], "subject": "Hi", "body": "Dear Lisa,\n\nyes."}


@pytest.fixture
def apps(mac, scripted, monkeypatch):
    """The pids of two apps. The owner is in the second, and has copied something."""
    monkeypatch.setattr(editor, "STEP_SECONDS", 0.3)
    mac.caller, desk, pids = replace(mac.caller, remote=True), mac.fakes.workspace, []
    mac.fakes.pasteboard.copy({TEXT: "mine"})
    for name in ("Chat", "Editor"):
        process = desk.start(name, f"com.example.{name}")
        app = mac.fakes.screen.show(process, Node("Window"))
        app["OnFrontmost"] = lambda pid=process.pid: setattr(desk, "front", pid)
        pids.append(process.pid)
    return pids


def test_the_owner_gets_both_back_and_no_clipboard_manager_keeps_the_text(mac, scripted, apps):
    paste, types = scripted.editor.paste.on_press, []
    scripted.editor.paste.on_press = lambda: types.extend(mac.fakes.pasteboard.types()) or paste()
    mac.ok("create_mail_draft", DRAFT)
    assert (mac.fakes.workspace.front, mac.fakes.pasteboard.items) == (apps[1], [{TEXT: "mine"}])
    assert ("org.nspasteboard.TransientType" in types, mac.fakes.screen.events) == (True, [])


@pytest.mark.parametrize("moment", ["select_all", "paste"])
def test_an_owner_who_clicks_away_stays_there_and_cannot_paste_the_text(mac, scripted, apps, monkeypatch, moment):
    def click_away():
        mac.fakes.workspace.front, scripted.editor.paste["Enabled"] = apps[0], False

    held, sleep = set(), editor.time.sleep
    getattr(scripted.editor, moment).on_press = click_away
    monkeypatch.setattr(editor.time, "sleep", lambda seconds: held.add(mac.fakes.pasteboard.text) or sleep(seconds))
    failed = mac.call("create_mail_draft", DRAFT)
    assert (failed.status, failed.for_owner.endswith(DRAFT["body"]), scripted.outgoing) == ("failed", True, [])
    assert (held | {mac.fakes.pasteboard.text}, mac.fakes.workspace.front) == ({"mine"}, apps[0])


def test_what_the_owner_copies_meanwhile_is_kept_and_not_pasted(mac, scripted, apps):
    class Copying(dict):
        def get(self, name):
            if name == "Enabled":
                mac.fakes.pasteboard.copy({TEXT: "newer"})
            return super().get(name)

    scripted.editor.paste.attributes = Copying(scripted.editor.paste.attributes)
    assert "Something else was copied" in mac.call("create_mail_draft", DRAFT).text
    assert (scripted.editor.paste.performed, mac.fakes.pasteboard.text) == ([], "newer")


@pytest.mark.parametrize("midway", [False, True])
def test_a_locked_mac_says_so_and_loses_nothing_of_the_draft(mac, scripted, apps, midway):
    mac.fakes.workspace.locked = not midway
    scripted.editor.select_all.on_press = lambda: setattr(mac.fakes.workspace, "locked", True)
    failed = mac.call("create_mail_draft", DRAFT)
    assert "locked" in failed.text and "goes to the owner" in failed.text
    assert failed.for_owner.endswith("To: lisa@example.com\nCc: jo@example.com\nSubject: Hi\n\nDear Lisa,\n\nyes.")
    assert (scripted.outgoing, mac.fakes.pasteboard.text) == ([], "mine")
