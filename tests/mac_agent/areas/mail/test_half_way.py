"""A mail that cannot be sent says why, loses nothing, and leaves nothing that could be sent a second time."""

import json
import threading

from mac_agent.areas.mail import composing
from mac_agent.calls import Call
from mac_agent.macos import process
from tests.mac_agent.areas.mail.test_composing import NEW, sent
from tests.mac_agent.cli.conftest import shell

__all__ = ["shell"]


def test_without_accessibility_the_error_and_the_doctor_say_why_mail_needs_it(mac, scripted, shell):
    assert "Mail cannot be sent" not in shell("doctor", "--grant", "mail=all,*=none").out
    mac.fakes.screen.trusted = False
    assert "Orbit pastes it into Mail's window" in mac.call("send_mail", NEW).text
    sending, drafting = (shell("doctor", "--grant", f"mail={classes},*=none") for classes in ("send", "draft"))
    assert sending.code == 3 and "Mail cannot be sent without Accessibility" in sending.out
    assert drafting.code == 0 and "draft cannot be saved without Accessibility" in drafting.out


def test_a_mac_that_locks_while_the_card_waits_keeps_the_owners_wording(mac, scripted):
    def lock():
        mac.fakes.workspace.locked = True

    failed = mac.call("send_mail", NEW, edits={"body": "Grüße,\n1 < 2"}, meanwhile=lock)
    assert (failed.status, sent(scripted), scripted.outgoing) == ("failed", [], [])
    assert "screen is locked" in failed.text and "no signature" in mac.cards[0].card.note
    mac.fakes.workspace.locked = False
    mac.ok("send_mail", NEW | json.loads(failed.text.partition("their version: ")[2]))
    assert [message["content"] for message in sent(scripted)] == ["Grüße,\n1 < 2"]


def test_a_stop_after_the_paste_leaves_no_window(mac, scripted, monkeypatch):
    call, ended, hand_over = Call("send_mail", NEW), threading.Event(), composing.hand_over

    def watched(*given):
        try:
            return hand_over(*given)
        finally:
            ended.set()

    def paste_and_stop(editor, text, paste=composing.editor.Editor.replace_text):
        paste(editor, text)
        process.current_stop.get().set()

    monkeypatch.setattr(composing, "hand_over", watched)
    monkeypatch.setattr(composing.editor.Editor, "replace_text", paste_and_stop)
    assert mac.agent.call(call, lambda _: {}).status != "succeeded"
    assert ended.wait(60) and (scripted.outgoing, sent(scripted)) == ([], [])


def test_the_error_says_truly_what_is_left_in_mail(mac, scripted):
    scripted.trouble("pasted as a quotation")
    mac.fakes.osascript.fail(-1712, action="discard")
    stuck = mac.call("send_mail", NEW)
    assert (stuck.status, len(scripted.outgoing)) == ("failed", 1) and "may still be open" in stuck.text
    mac.fakes.osascript.fail(-1712, action="compose", after=True)
    slow = mac.call("send_mail", NEW)
    assert (slow.status, sent(scripted)) == ("failed", []) and "Nothing was sent" in slow.text
