"""Reads from the index where it can be read, and otherwise asks Mail."""

from contextlib import suppress

from mac_agent.areas.mail import emlx, index, index_search, mailboxes, scripted
from mac_agent.areas.mail.model import Account, Criteria, Found, Mail, Mailbox, MailId, Person
from mac_agent.areas.mail.spotlight import Spotlight
from mac_agent.context import Context
from mac_protocol.errors import NotFound, NotPermitted, TimedOut, Unreadable


def search(context: Context, criteria: Criteria, limit: int) -> Found:
    try:
        with index.opened(context.home) as opened:
            roles = {mailboxes.role_of(box) for box in opened.of_account(criteria.account)}
            if criteria.mailbox in roles or criteria.mailbox not in mailboxes.SPECIAL:
                in_text = context.resource(Spotlight).in_text(criteria.terms)
                return index_search.search(opened, criteria, limit, in_text)
            reason = f"The index has no mailbox with a usual name for {criteria.mailbox}."
    except (Unreadable, NotPermitted) as error:
        if criteria.conversation is not None:
            raise type(error)(f"Only Mail's index knows threads. {error}") from error
        reason = str(error)
    if criteria.conversation is not None:
        raise NotFound(f"{reason} Leave out mailbox to read the whole thread.")
    found = scripted.search(context, criteria, limit)
    found.notes.append(f"Mail itself was asked, which is slower. {reason}")
    return found


def stored(context: Context, mail_id: MailId) -> Mail:
    """What is known of a message without asking Mail, which is enough for a script to find it."""
    if mail_id.place:
        return Mail(mail_id, "", Person("", ""), "", places=[mail_id.place])
    with index.opened(context.home) as opened:
        mail, path = opened.mail(mail_id)
    if path:
        with suppress(Unreadable):  # The text stays unknown, and Mail is asked for it.
            file = emlx.read(path)
            mail.text, mail.reply_to = file.text(), file.people("Reply-To")
            mail.attachments = list(dict.fromkeys([*mail.attachments, *file.attachments]))
            mail.message_id = file.header("Message-ID").strip("<>") or mail.message_id
    return mail


def whole(context: Context, mail_id: MailId) -> Mail:
    """A message with its text, unless neither its file nor Mail has that."""
    mail = stored(context, mail_id)
    if mail_id.place:
        return scripted.completed(mail)
    if mail.text is None:
        # An account that is switched off stays in the index, but Mail no longer answers for it.
        with suppress(NotFound, TimedOut, Unreadable):
            mail.text = scripted.completed(mail).text or None
    return mail


def overview(context: Context) -> tuple[list[Account], list[Mailbox], list[str]]:
    """The accounts, their mailboxes, and notes on what could not be read."""
    try:
        with index.opened(context.home) as opened:
            return opened.accounts, list(opened.mailboxes.values()), opened.notes
    except (Unreadable, NotPermitted) as error:
        return *scripted.accounts(with_mailboxes=True), [f"Mail itself was asked. {error}"]


def identified(context: Context, mail: Mail) -> Mail:
    """A search result with what a script needs to find it: for a row of the index, its Message-ID."""
    return mail if mail.id.place else stored(context, mail.id)
