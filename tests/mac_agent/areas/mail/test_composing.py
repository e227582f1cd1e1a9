import sys
from dataclasses import replace
from email import message_from_string

import pytest

from mac_agent import prompts
from mac_agent.areas.mail.model import Mail, MailId, Person
from mac_agent.areas.mail.recipients import address_in, of_reply
from mac_protocol.errors import Invalid

NEW = {"to": ["lisa@example.com"], "subject": "Hi", "body": "Dear Lisa,\n\nyes."}


@pytest.fixture
def remote(mac):
    mac.caller = replace(mac.caller, remote=True)


def sent(mail):
    return mail.messages("Work/Sent Messages")


def test_a_draft_opens_in_a_window_without_a_card_or_a_send(mac, scripted):
    mac.configure(grant="mail=draft")
    mac.ok("create_mail_draft", NEW, cc=["jo@example.com"], from_account="gmail")
    [draft] = scripted.outgoing
    assert (draft["visible"], draft["typed"], draft["sender"]) == (True, NEW["body"], "Max Own <me@gmail.example>")
    assert draft["ccRecipients"] == [{"address": "jo@example.com"}]
    assert (mac.cards, mac.fakes.osascript.commands) == ([], ["activate"])
    assert mac.call("send_mail", NEW).status == "refused"


@pytest.mark.parametrize(
    "given",
    [
        {"to": []},
        {"subject": " "},
        {"subject": "x" * 301},
        {"body": "x" * 50_001},
        {"to": [f"p{number}@example.com" for number in range(21)]},
        {"reply_all": True},
        {"send_at": "tomorrow"},
    ],
)
@pytest.mark.parametrize("name", ["create_mail_draft", "send_mail"])
def test_an_incomplete_or_oversized_message_is_refused(mac, name, given):
    assert mac.call(name, NEW | given).code == "invalid"


@pytest.mark.parametrize("text", ["l@x.example", "Lisa <l@x.example>", "Lisa ‹l@x.example› (work)", "Lisa l@x.example"])
def test_an_address_is_understood_as_results_show_it(text):
    assert address_in(text) == "l@x.example"


@pytest.mark.parametrize("text", ["l@x", "a@x.example, b@x.example", "a@x.example <l@y.example>", "l\u200b@x.example"])
def test_a_doubtful_address_is_refused(text):
    with pytest.raises(Invalid):
        address_in(text)


def test_a_name_needs_exactly_one_address_and_a_full_name_wins(mac, scripted):
    mac.fakes.contacts.add("Lisa", "Mann", emails=["mann@example.com"])
    mac.fakes.contacts.add("Lisa", "Mannheim", emails=["heim@example.com"])
    refused = mac.call("create_mail_draft", NEW, to=["Lisa"])
    assert refused.code == "ambiguous" and "heim@example.com" in refused.text and scripted.outgoing == []
    assert mac.call("create_mail_draft", NEW, to=["Nobody"]).code == "not_found"
    assert mac.ok("create_mail_draft", NEW, to=["lisa mann"]).data["recipients"] == ["mann@example.com"]


def test_looking_up_a_name_asks_for_contacts_in_a_process_that_macos_may_end(mac, scripted, monkeypatch):
    mac.configure(prompts_apart=True)
    mac.fakes.contacts.status = 0
    monkeypatch.setattr(prompts, "CHILD", (sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"))
    assert (mac.call("create_mail_draft", NEW, to=["Lisa"]).code, mac.fakes.contacts.prompts) == ("not_permitted", 0)


def test_only_contacts_can_put_a_name_on_an_address(mac, scripted):
    mac.fakes.contacts.add("Lisa", "Mann", emails=["mann@example.com"])
    mac.ok(
        "create_mail_draft",
        NEW,
        to=["The Boss <mann@example.com>", "Lisa Mann <other@example.org>"],
        from_account="work",
    )
    assert scripted.outgoing[0]["toRecipients"] == [
        {"name": "Lisa Mann", "address": "mann@example.com"},
        {"address": "other@example.org"},
    ]


def test_a_reply_opens_mails_window_and_puts_the_text_on_the_clipboard(mac, mail, newest):
    mail.add("Plan", cc=["jo@example.com"])
    made = mac.ok("create_mail_draft", reply_to_id=newest(), body="Yes", reply_all=True, cc=["new@example.com"])
    assert made.data["recipients"] == ["lisa@example.com", "jo@example.com"]
    assert (made.data["not_added"], mac.fakes.pasteboard.text) == (["new@example.com"], "Yes")


def test_nothing_reaches_the_clipboard_if_the_window_did_not_open(mac, indexed, newest):
    indexed.add("Plan")
    mac.fakes.osascript.fail(-600, action="reply")
    assert mac.call("create_mail_draft", reply_to_id=newest(), body="Yes").status == "failed"
    assert mac.fakes.pasteboard.text != "Yes"


def test_a_remote_draft_is_saved_and_leaves_no_window_and_no_text_on_the_clipboard(mac, indexed, newest, remote):
    indexed.add("Plan")
    mac.ok("create_mail_draft", NEW)
    mac.ok("create_mail_draft", reply_to_id=newest(), body="Yes")
    assert [draft["content"] for draft in indexed.messages("Work/Drafts")] == [NEW["body"], "Yes"]
    assert (indexed.outgoing, mac.fakes.pasteboard.text) == ([], None)
    assert "send" not in mac.fakes.osascript.commands


@pytest.mark.parametrize("trouble", ["lost", "empty reply", "filed as a quotation"])
def test_a_remote_draft_that_cannot_be_read_back_goes_to_the_owner(mac, indexed, newest, remote, trouble):
    indexed.add("Plan")
    indexed.trouble(trouble)
    failed = mac.call("create_mail_draft", reply_to_id=newest(), body="Thursday works")
    assert failed.status != "succeeded" and "goes to the owner" in failed.text
    assert failed.for_owner.endswith("Thursday works")


def test_recipients_get_the_text_unquoted_and_the_owner_keeps_the_clipboard(mac, scripted):
    copied = [{"public.png": b"picture", "public.utf8-plain-text": "mine"}, {"public.file-url": "file:///a"}]
    mac.fakes.pasteboard.copy(*copied)
    scripted.add("Plan")
    body = "Grüße,\n\n> you asked\n2 > 1 & more"
    mac.ok("send_mail", NEW, body=body)
    mac.ok("reply_mail", search_term="plan", body=body)
    for message in sent(scripted):
        plain, html = (
            part.get_payload(decode=True).decode() for part in message_from_string(message["source"]).get_payload()
        )
        assert (plain, "blockquote" in html) == (body, False)
    assert (len(sent(scripted)), mac.fakes.pasteboard.items) == (2, copied)


def test_without_the_editor_nothing_is_sent_and_a_draft_is_still_unquoted(mac, scripted):
    mac.fakes.workspace.locked = True
    assert "locked" in mac.call("send_mail", NEW).text
    mac.fakes.workspace.locked, mac.fakes.screen.trusted = False, False
    assert "Accessibility" in mac.call("send_mail", NEW).text
    assert (mac.cards, scripted.outgoing) == ([], [])
    body = "a+b &bcc=x@example.org\n100% ü"
    mac.ok("create_mail_draft", NEW, body=body)
    assert "⌘V" in mac.ok("create_mail_draft", NEW, from_account="work").text
    linked, empty = scripted.outgoing
    assert (linked["typed"], linked["bccRecipients"], empty["quoted"]) == (body, [], "")
    assert mac.fakes.pasteboard.text == NEW["body"]
    mac.caller = replace(mac.caller, remote=True)
    assert mac.call("create_mail_draft", NEW).for_owner.endswith(NEW["body"])


def test_what_is_sent_is_what_the_owner_edited(mac, scripted):
    mac.ok("send_mail", NEW, bcc="hidden@example.com", edits={"to": "jo@example.com", "body": "No."})
    [message] = sent(scripted)
    assert (message["content"], message["toRecipients"]) == ("No.", [{"address": "jo@example.com"}])
    assert [target.id for target in mac.cards[0].effect.targets] == ["lisa@example.com", "hidden@example.com"]
    assert mac.cards[0].card.warning


def test_a_name_is_fixed_when_the_card_is_made(mac, scripted):
    mac.fakes.contacts.add("Lisa", "Mann", emails=["mann@example.com"])

    def namesake():
        mac.fakes.contacts.add("Lisa", "", emails=["other@example.com"])

    assert mac.ok("send_mail", NEW, to=["Lisa"], meanwhile=namesake).data["recipients"] == ["mann@example.com"]


def test_an_unknown_sender_account_gets_no_card(mac, scripted):
    assert '"Work (me@work.example)"' in mac.call("send_mail", NEW, from_account="Home").text
    assert mac.cards == []


@pytest.mark.parametrize(
    ("trouble", "status"), [("lost", "unknown"), ("filed as a quotation", "unknown"), ("rejected", "unknown")]
)
def test_a_send_that_is_not_in_sent_as_written_is_no_success_and_is_not_retried(mac, scripted, trouble, status):
    scripted.add(NEW["subject"], body=NEW["body"], mailbox="Work/Sent Messages")
    scripted.trouble(trouble)
    assert mac.call("send_mail", NEW).status == status
    assert mac.fakes.osascript.commands == ["activate", "send"]


@pytest.mark.parametrize("number", [-1712, -609, -600])
def test_an_error_after_the_send_is_unknown(mac, scripted, number):
    mac.fakes.osascript.fail(number, action="finish", after=True)
    assert mac.call("send_mail", NEW).status == "unknown"
    assert len(sent(scripted)) == 1


def test_a_reply_goes_into_the_thread_and_the_card_shows_who_gets_it(mac, mail):
    mail.add("Plan", reply_to="desk@example.org", cc=["jo@example.com"])
    mac.ok("reply_mail", search_term="plan", body="Saturday works", reply_all=True)
    assert [target.id for target in mac.cards[0].effect.targets[1:]] == ["desk@example.org", "jo@example.com"]
    assert [(each["inReplyTo"], each["content"]) for each in sent(mail)] == [("m1@example.com", "Saturday works")]


@pytest.mark.parametrize("trouble", ["empty reply", "other recipient", "pasted as a quotation"])
def test_a_reply_that_differs_from_its_card_is_not_sent(mac, indexed, trouble):
    indexed.add("Plan")
    indexed.trouble(trouble)
    assert "nothing was sent" in mac.call("reply_mail", search_term="plan", body="Yes").text
    assert mac.fakes.osascript.commands == ["reply", "activate", "close"]


def test_an_answer_to_the_owners_own_message_goes_to_its_recipients():
    own = Mail(MailId(1, 1), "", Person("", "Me@x.example"), "", to=[Person("", "jo@x.example")])
    assert of_reply(own, ["me@x.example"], everyone=False) == own.to


def test_a_grant_of_mail_alone_discloses_no_contact(mac, scripted):
    mac.fakes.contacts.add("Lisa", "Mann", emails=["mann@example.com", "home@example.com"])
    mac.configure(grant="mail=draft,*=none")
    refused = mac.call("create_mail_draft", NEW, to=["Lisa"])
    assert "contacts=read" in refused.text and "example.com" not in refused.text
    mac.ok("create_mail_draft", NEW, to=["Who <mann@example.com>"], from_account="work")
    assert scripted.outgoing[0]["toRecipients"] == [{"address": "mann@example.com"}]
