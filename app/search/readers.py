"""How `orbit_get` reads entries, decisions and messages. Files and tables bring their own readers."""

from app.core.arguments.slugs import OWNER
from app.core.errors import NotFound
from app.core.principal import find_visible
from app.core.storage.session import Session
from app.decisions.changes import find_decision
from app.decisions.models import DecisionVersion
from app.decisions.service import binds
from app.entries.models import Entry
from app.entries.rejections import rejected_proposals, verdict_of_false
from app.entries.service import entry_detail
from app.entries.sources import Readable, Source
from app.entries.successors import successor_of
from app.entries.versions import get_version
from app.inbox.service import short_title
from app.links.resolving import MOST_FOR_AGENTS, backlinks_of, links_of
from app.messages.delivery import find_message
from app.messages.service import message_views
from app.runs.acting import Actor

_RETIRED = {
    "archived": "The owner has archived this entry. Do not rely on it.",
    "superseded": "This entry has been replaced. Read the one that superseded_by names.",
    "expired": "This entry has expired. Do not rely on it.",
}
_NO_REASON = "They gave no reason."
_HELD = "This repeats what the owner rejected as false, and waits for their review. Do not rely on it."


def read_entry(session: Session, reader: Actor, entry_id: str, number: int | None) -> Readable | None:
    entry = find_visible(session, reader.by, Entry, entry_id)
    if entry is None:
        return None
    # The owner made the served text workspace-wide. Its drafts and its run still belong to the project it came from.
    outsider = not reader.by.sees(entry.project)
    if outsider and number not in (None, entry.version):
        raise NotFound(f"This key can read only the current version of this entry, which is {entry.version}.")
    detail, successor = entry_detail(session, entry, number), successor_of(session, reader.by, entry)
    replaced = successor and f"This entry has been replaced. Read its successor, {successor.id}."
    retired = _HELD if entry.is_held else _RETIRED.get(detail.status)
    refused = _refusal(session, entry) if detail.version == entry.version else None
    return Readable(
        **dict(detail)
        | {
            "created_at": get_version(session, entry, number).created_at,
            "attachments": [each for each in detail.attachments if reader.by.sees(each.project)],
            "links": links_of(session, reader.by, entry, detail.content)[:MOST_FOR_AGENTS],
            "backlinks": backlinks_of(session, reader.by, entry)[:MOST_FOR_AGENTS],
            "successor": successor,
            "note": replaced or " ".join(filter(None, (retired, refused))) or None,
            "rejected": bool(refused),
        }
        | ({"run_key": None, "reasoning": None} if outsider else {})
    )


def _refusal(session: Session, entry: Entry) -> str | None:
    if verdict := verdict_of_false(session, entry):
        return f"The owner rejected this as false. {verdict.reason or _NO_REASON}"
    if rejected := rejected_proposals(session, [entry.id]):
        return f"The owner rejected this proposal. {rejected[entry.id] or _NO_REASON}"
    return None


def read_decision(session: Session, reader: Actor, decision_id: str, number: int | None) -> Readable | None:
    decision = find_decision(session, reader, decision_id)
    if decision is None:
        return None
    version = session.get(DecisionVersion, (decision.id, decision.version if number is None else number))
    # An earlier version may have been meant for another project.
    if version is None or (reader.by.limited and version.scope != decision.scope):
        raise NotFound(f"There is no version {number} of this decision to read. The current one is {decision.version}.")
    status = decision.status_at(session.now)
    stands = status == "open" and version.version == decision.version
    return Readable(
        id=decision.id,
        kind="decision",
        title=short_title(version.text),
        content=version.text,
        version=version.version,
        trust="authoritative" if version.source == OWNER else "conclusion",
        project=decision.project,
        status=status,
        scope=version.scope,
        binding=stands and binds(version.scope, reader),
        author=OWNER if version.source == OWNER else decision.author,
        created_at=version.created_at,
        run_key=decision.run_key,
        reasoning=version.rationale,
        latest_version=decision.version,
        expires_at=version.expires_at,
    )


def read_message(session: Session, reader: Actor, message_id: str, _number: int | None) -> Readable | None:
    found = find_message(session, reader, message_id)
    if found is None:
        return None
    unanswered = found.sender == reader.name and message_views(session, [found])[0].unanswered
    answered = find_message(session, reader, found.reply_to) if found.reply_to else None
    return Readable(
        id=found.id,
        kind="message",
        title=short_title(found.text),
        content=found.text,
        version=1,
        project=found.project,
        author=found.sender,
        created_at=found.sent_at,
        status="unanswered" if unanswered else None,
        note=f"In reply to {answered.id}: {answered.text}" if answered else None,
    )


ENTRY_READER = Source("entry", "ent", read_entry, Entry)
DECISION_READER = Source("decision", "dec", read_decision)
MESSAGE_READER = Source("message", "msg", read_message)
