from datetime import UTC, datetime

import pytest

from mac_agent.areas.notes import markup
from mac_protocol.errors import Ambiguous, NotFound, Refused
from orbit_formats.html_text import text_of

EDITS = {
    "append_note": {"body": "more"},
    "rename_note": {"new_title": "New"},
    "replace_in_note": {"find": "Plan", "replace_with": "Idea"},
    "set_note_body": {"body": "other"},
}


def text(notes):
    [note] = notes.all()
    return text_of(note["body"])


def test_a_created_note_reads_back_as_written_and_can_be_edited(mac, notes):
    body = '- <img src="x"> & co\n\n  indented\tand  spaced'
    made = mac.ok("create_note", title="A <b>", body=body).data["id"]
    mac.ok("append_note", id=made, body="last")
    assert mac.ok("read_note", id=made).data["text"] == f"A <b>\n{body}\nlast"
    assert notes.all()[0]["folder"] == "iCloud/Notes"


def test_the_owner_can_edit_title_text_and_folder(mac, notes):
    notes.add_folder("iCloud/Work")
    mac.ok("create_note", title="A", body="a", edits={"title": "B", "body": "", "folder": "work"})
    assert (text(notes), notes.all()[0]["folder"]) == ("B", "iCloud/Work")


def test_a_declined_card_creates_nothing(mac, notes):
    assert mac.call("create_note", title="A", body="", decline=True).status == "declined"
    assert mac.fakes.osascript.writes == []


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"folder": "Wrok"}, "not_found"),
        ({"folder": "Recently Deleted"}, "not_found"),
        ({"folder": "Work"}, "ambiguous"),
        ({"title": " "}, "invalid"),
        ({"body": "x" * 100_001}, "invalid"),
        ({"body": "\n" * 100_000}, "invalid"),
    ],
)
def test_a_note_that_cannot_be_created_gets_no_card(mac, notes, given, code):
    notes.add_folder("iCloud/Work")
    notes.add_folder("Gmail/Work")
    assert mac.call("create_note", {"title": "A", "body": ""} | given).code == code
    assert mac.cards == []


def test_a_create_that_times_out_is_unknown_and_not_repeated(mac, notes):
    mac.fakes.osascript.fail(-1712, action="create", after=True)
    assert mac.call("create_note", title="A", body="").status == "unknown"
    assert len(notes.all()) == 1


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("append_note", "Plan\nbody\nmore"),
        ("rename_note", "New\nbody"),
        ("replace_in_note", "Idea\nbody"),
        ("set_note_body", "Plan\nother"),
    ],
)
def test_each_edit(mac, notes, name, expected):
    notes.add("Plan", "<div>body</div>")
    assert mac.ok(name, EDITS[name], title="plan").data["title"] == expected.partition("\n")[0]
    assert text(notes) == expected


def test_a_new_body_can_bring_its_own_title(mac, notes):
    mac.ok("set_note_body", id=notes.add("Plan"), body="One\nTwo", keep_title=False)
    assert text(notes) == "One\nTwo"


@pytest.mark.parametrize("name", EDITS)
def test_no_edit_touches_a_locked_note(mac, notes, name):
    assert mac.call(name, EDITS[name], id=notes.add("Plan", passwordProtected=True)).status == "refused"
    assert mac.cards == []


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ({"attachments": [{"id": "a"}]}, "an attachment"),
        ({"html": '<img src="data:image/png;base64,AA">'}, "an image"),
        ({"html": '<A href="https://example.com">x</A>'}, "a link"),
        ({"html": "<h2>x</h2>"}, "a heading"),
        ({"html": "<ul><li>milk</li></ul>"}, "checklist"),
        ({"html": "<table><tr><td>x</td></tr></table>"}, "a table"),
    ],
)
def test_an_edit_that_would_lose_content_is_refused(mac, notes, content, named):
    refused = mac.call("append_note", id=notes.add("Plan", **content), body="x")
    assert refused.status == "refused" and named in refused.text


def test_two_notes_of_one_title_are_refused_with_their_ids(mac, notes):
    ids = [notes.add("Plan"), notes.add("Plan")]
    refused = mac.call("delete_note", title="Plan")
    assert refused.code == "ambiguous" and all(each in refused.text for each in ids)
    assert mac.call("delete_note", title="Pla").code == "not_found"


def test_a_note_changed_behind_the_card_is_left_alone(mac, notes):
    def owner_types():
        state = mac.fakes.osascript.state("Notes")
        state["accounts"][0]["folders"][0]["notes"][0]["modificationDate"] = datetime(2026, 10, 5, tzinfo=UTC)
        mac.fakes.osascript.set_state("Notes", state)

    assert mac.call("set_note_body", id=notes.add("Plan"), body="x", meanwhile=owner_types).code == "changed"
    assert mac.fakes.osascript.writes == []


def test_a_shared_note_says_that_the_change_leaves_the_mac(mac, notes):
    assert mac.card("append_note", id=notes.add("Plan", shared=True), body="x").effect.leaves_mac


def test_a_deleted_note_goes_to_the_trash_and_never_further(mac, notes):
    note = notes.add("Plan")
    mac.ok("delete_note", id=note)
    assert mac.call("delete_note", id=note).code == "not_found"
    assert notes.all()[0]["folder"] == "iCloud/Recently Deleted"


def test_a_title_in_several_runs_is_replaced_whole():
    assert text_of(markup.retitled("<div><br></div><div><b>A</b> b</div><div>c</div>", "N")) == "N\nc"


def test_replacing_sees_text_and_never_markup():
    html = "<div>div &amp; div</div>"
    assert markup.replaced(html, "div", "<p>", everywhere=True) == ("<div>&lt;p&gt; &amp; &lt;p&gt;</div>", 2)
    assert markup.replaced(html, "&", "and", everywhere=False) == ("<div>div and div</div>", 1)


@pytest.mark.parametrize(("find", "error"), [("a", Ambiguous), ("amp", NotFound), ("a b", Refused), ("b\nc", Refused)])
def test_a_replacement_that_is_not_certain_is_refused(find, error):
    with pytest.raises(error):
        markup.replaced("<div>a &amp; a <b>b</b></div>\n<div>c</div>", find, "x", everywhere=False)
