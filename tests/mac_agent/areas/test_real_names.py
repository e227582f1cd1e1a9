"""The owner sees a name as it is, in items, cards and targets. A model gets its brackets defused."""

import json
from dataclasses import asdict
from pathlib import Path

from tests.mac_agent import fakes
from tests.mac_agent.areas.apps.test_frontmost import finder_with
from tests.mac_agent.fakes.mail import FakeMail
from tests.mac_agent.fakes.messages import FakeMessages

NAME, DEFUSED = "Plan <b> ‹c›", "Plan ‹b› ‹c›"


def as_text(value):
    return json.dumps(value, ensure_ascii=False, default=asdict)


def check(outcome):
    for_model, for_owner = as_text([outcome.text, outcome.data]), as_text([outcome.items, outcome.effect.targets])
    assert (DEFUSED in for_model, NAME in for_model) == (True, False)
    assert (NAME in for_owner, "‹b›" in for_owner) == (True, False)


def check_card(proposal):
    shown = as_text([proposal.card, proposal.effect.targets])
    assert (NAME in shown, "‹b›" in shown) == (True, False)


def test_files(mac):
    mac.file(f"{NAME}/{NAME}.txt")
    path = f"~/{DEFUSED}/{DEFUSED}.txt"
    check(mac.ok("list_folder", path=f"~/{DEFUSED}"))
    check(mac.ok("read_file", path=path))
    finder_with(mac, [f"{NAME}/{NAME}.txt"])
    check(mac.ok("get_frontmost_context"))
    check(mac.ok("move_file", path=path, destination=f"~/{DEFUSED}/new/"))
    check_card(mac.cards[0])


def test_a_files_path_leads_back_to_it_beside_a_twin_and_without_its_invisible_characters(mac):
    for number, name in enumerate([NAME, DEFUSED, "x<y\u200b"]):
        mac.file(f"Work/{name}", str(number))
    paths = sorted(item["details"]["Path"] for item in mac.ok("list_folder", path="~/Work").items)
    assert [mac.ok("read_file", path=path).items[0]["body"] for path in paths] == ["0", "1", "2"]


def test_events_reminders_and_contacts(mac):
    event = mac.ok("create_event", title=NAME, start="2026-10-05T10:00", end="2026-10-05T11:00", location=NAME)
    check(mac.ok("search_events", query="plan"))
    check_card(mac.card("delete_event", id=event.data["id"]))
    reminder = mac.ok("create_reminder", title=NAME, notes=NAME)
    check(mac.ok("list_reminders"))
    check_card(mac.card("delete_reminder", id=reminder.data["id"]))
    contact = mac.fakes.contacts.add(NAME, "Berg", company=NAME, emails=[NAME])
    check(mac.ok("search_contacts", query="Berg"))
    check_card(mac.card("delete_contact", id=contact))


def test_mail_messages_notes_and_music(mac):
    mail = FakeMail(mac.fakes.world, indexed=False)
    mail.add(NAME, body=NAME)
    check(found := mac.ok("search_mail"))
    assert found.items[0]["subtitle"].endswith("<lisa@example.com>")
    check_card(mac.card("reply_mail", search_term="plan", body="Yes"))
    mac.fakes.contacts.add(NAME, "", phones=["+15550101"])
    messages = FakeMessages(mac.fakes.world)
    messages.add(chat := messages.chat("+15550101"), NAME)
    check(mac.ok("read_conversation", chat_id=chat))
    check(mac.ok("list_conversations"))
    check_card(mac.card("send_message", chat_id=chat, text="Yes"))
    messages.db.close()
    mac.fakes.notes.start().add("Plan", name=NAME)
    check(mac.ok("search_notes", query="*"))
    track = {"persistentID": "T", "name": NAME, "artist": NAME, "album": NAME, "duration": 1.0}
    state = {"sources": [{"libraryPlaylists": [{"tracks": [track]}]}]}
    mac.fakes.osascript.app("Music", state, behaviour=Path(fakes.__file__).with_name("music.js"))
    check(mac.ok("search_music", query="Plan"))
