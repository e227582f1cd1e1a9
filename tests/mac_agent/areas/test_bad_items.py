"""In every listing, one bad item is left out and counted, and the others are still given."""

from pathlib import Path

from tests.mac_agent import fakes
from tests.mac_agent.fakes.eventkit.objects import NSDateComponents
from tests.mac_agent.fakes.frameworks.foundation import NSDate
from tests.mac_agent.fakes.mail import FakeMail
from tests.mac_agent.fakes.messages import FakeMessages
from tests.mac_agent.fakes.osascript import error
from tests.mac_agent.fakes.screen import GONE, Node


def check(outcome, good="Good", **skipped):
    assert (good in outcome.text, outcome.data["skipped"]) == (True, skipped)
    assert all(f"{kind}: {number}" in outcome.text.splitlines()[-1] for kind, number in skipped.items())


def test_notes_goes_on_after_a_subfolder_is_deleted(mac):
    notes = mac.fakes.notes.start()
    notes.add_folder("iCloud/Work/Old")
    good = notes.add("Good", "<div>plan</div>", folder="iCloud/Work")
    mac.ok("delete_note_folder", folder="Old")
    check(mac.ok("list_note_folders"), "iCloud/Work", folders=1)
    check(mac.ok("read_note", id=good), folders=1)
    assert "folders: 1" in mac.call("search_notes", query="*", folder="Old").text
    mac.ok("create_note_folder", name="Old", parent="Work")
    notes.add("Bad", name=error(-10000), body=error(-10000))
    check(mac.ok("search_notes", query="plan"), folders=1, notes=1)
    mac.ok("delete_note_folder", folder="Work", delete_notes=True)


def test_a_folder_is_not_deleted_with_more_than_its_card_can_count(mac):
    mac.fakes.notes.start().add_folder("iCloud/Work/Stuck", notes=error(-10000))
    assert mac.call("delete_note_folder", folder="Work").status == "refused"


def test_mail_as_a_script_lists_it(mac):
    mail = FakeMail(mac.fakes.world, indexed=False)
    for subject in ("Good", "No subject", "No date", "No preview"):
        mail.add(subject)
    mail.mailbox("Work/Junk", unreadCount=error(-10000))

    def damage(state):
        _, first, second, third = state["accounts"][0]["mailboxes"][0]["messages"]
        first["subject"], second["dateReceived"], third["readStatus"] = error(-1728), None, error(-1728)
        state["accounts"][1]["name"] = error(-10000)

    mail.change(damage)
    check(mac.ok("list_mailboxes"), "Trash", accounts=1, mailboxes=1)
    found = mac.ok("search_mail", mailbox="Work/INBOX")
    assert (found.data["skipped"]["messages"], [each["preview"] for each in found.data["messages"]]) == (
        1,
        ["", "Hello"],
    )


def test_the_databases_of_mail_and_messages(mac):
    mail = FakeMail(mac.fakes.world, indexed=True)
    mail.add("Good")
    mail.add("Bad")
    mail.index.db.execute("UPDATE messages SET date_received = 1e15 WHERE ROWID = (SELECT max(ROWID) FROM messages)")
    mail.index.insert("mailboxes", url="")
    check(mac.ok("search_mail_bodies", query="hello"), mailboxes=1, messages=1)
    mail.index.db.close()
    messages = FakeMessages(mac.fakes.world)
    messages.add(chat := messages.chat("+15550101"), "Good")
    messages.add(chat, "Bad", date="soon")
    check(mac.ok("read_conversation", chat_id=chat), messages=1)
    assert mac.ok("list_conversations").data["total"] == 1
    messages.db.close()


def test_music_and_finder(mac):
    track = {"persistentID": "T", "name": "Good", "artist": "Ann", "album": "Live", "duration": 1.0}
    state = {"sources": [{"libraryPlaylists": [{"tracks": [track, track | {"duration": error(-1728)}]}]}]}
    state["playlists"] = [{"persistentID": "P1", "name": error(-1728)}, {"persistentID": "P2", "name": "Run"}]
    mac.fakes.osascript.app("Music", state, behaviour=Path(fakes.__file__).with_name("music.js"))
    check(mac.ok("search_music", query="Good", kind="songs"), tracks=1)
    check(mac.ok("control_playback", action="play", playlist="Run"), playlists=1)
    selection = [{"$class": "file", "url": url} for url in (mac.file("Good.txt").as_uri(), error(-1728))]
    mac.fakes.osascript.app("Finder", {"selection": selection})
    mac.fakes.workspace.start("Finder", "com.apple.finder")
    check(mac.ok("get_frontmost_context"), **{"selected items": 1})


def test_the_frameworks(mac):
    kit, days = mac.fakes.eventkit, {"from": "2026-10-05", "to": "2026-10-06"}
    kit.event("Good", "2026-10-05T10:00")
    kit.event("Of a calendar that is gone", "2026-10-05T11:00", calendar=None)
    check(mac.ok("list_events", days), events=1)
    check(mac.ok("find_free_time", days), "free slot", events=1)
    kit.reminder("Good")
    kit.reminder("Bad", dueDateComponents=NSDateComponents(year=2026, month=2, day=30))
    check(mac.ok("list_reminders"), reminders=1)
    mac.fakes.contacts.add("Good", "Mann")
    mac.fakes.contacts.cards[mac.fakes.contacts.add("Bad", "Mann", phones=["1"])]["phoneNumbers"][0].values["value"] = (
        None
    )
    check(mac.ok("search_contacts", query="Mann"), contacts=1)
    mac.fakes.photos.add("2026-10-01T10:00")
    mac.fakes.photos.add(None).values["creationDate"] = NSDate(1e15)
    check(mac.ok("search_photos"), "P1", photos=1)


def test_a_store_in_which_nothing_can_be_read_does_not_look_empty(mac):
    for title in "ab":
        mac.fakes.eventkit.reminder(title, calendar=None)
    assert mac.call("list_reminders").code == "unreadable"


def test_files_and_windows(mac):
    mac.file("Work/Good.txt").with_name("link").symlink_to("nowhere")
    check(mac.ok("list_folder", path="~/Work"), files=1)
    closed, button = Node("Window", Title="Closed"), Node("Button")
    mac.fakes.screen.show(mac.fakes.workspace.start("App", "a.b"), Node("Window", button, Title="Good"), closed)
    closed.error = button.error = GONE
    check(mac.ok("observe_screen"), elements=1, windows=1)
