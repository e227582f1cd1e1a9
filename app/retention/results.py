"""Which of an agent's exploratory results are old and unused, and deleting them."""

import re
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Select, delete, exists, select
from sqlalchemy.orm import aliased

from app.asks.models import Ask
from app.citations.models import Citation, Correction
from app.conflicts.models import Dispute
from app.core.feed.reading import newest_position, position_column
from app.core.storage.models import FeedItem, Job
from app.core.storage.session import Session
from app.corrections.marking import review_marks
from app.decisions.models import DecisionVersion
from app.entries.models import Attachment, Entry, EntryVersion
from app.inbox.models import InboxItem
from app.index import service as index
from app.messages.models import Message
from app.runs.models import RunItem
from app.tasks.models import Note, Task

_ENTRY_ID = re.compile(r"\bent_[0-9a-z]{20}")
# The texts in which an entry may be cited, by its id or a link to it.
_TEXTS = (
    *(EntryVersion.content, EntryVersion.reasoning, DecisionVersion.text, DecisionVersion.rationale),
    *(Task.entry_id, Task.title, Task.details, Task.outcome, Note.text, Ask.question, Ask.draft, Ask.text),
    *(Citation.source_id, Correction.subject_id, Correction.successor_id),
)


def old_results(agent_id: str, before: datetime) -> Select[str]:
    """The entries with a version from before then, which only this agent has written and only ever as exploratory."""
    version, replaced = EntryVersion.entry_id == Entry.id, aliased(Entry)
    others = (EntryVersion.changed_by != agent_id) | (EntryVersion.author != agent_id)
    trusted = (EntryVersion.trust != "exploratory") | EntryVersion.proposed_trust.is_not(None)
    worth_more = (replaced.author != agent_id) | (replaced.trust != "exploratory")
    return select(Entry.id).where(
        Entry.author == agent_id,
        Entry.trust == "exploratory",
        exists().where(version, EntryVersion.created_at < before),
        ~exists().where(version, others | trusted),
        ~exists().where(version, replaced.id == EntryVersion.supersedes, worth_more),
        ~exists().where(Attachment.entry_id == Entry.id),
        ~exists().where(Dispute.new_id == Entry.id),
        ~exists().where(Dispute.existing_id == Entry.id),
    )


def cited_entries(session: Session) -> set[str]:
    texts = [select(column).where(column.contains("ent_", autoescape=True)) for column in _TEXTS]
    # Orbit's own word of a verdict names the entry too, and is no use of it.
    texts.append(select(Message.text).where(Message.about.is_(None), Message.text.contains("ent_", autoescape=True)))
    found = (text for each in texts for text in session.scalars(each.execution_options(yield_per=20)))
    return {entry_id for text in found for entry_id in _ENTRY_ID.findall(text or "")}


def delete_results(session: Session, agent_id: str, before: datetime, entry_ids: Collection[str]) -> None:
    """An entry that the agent still writes to, or still repeats, loses only its old versions."""
    held = select(Entry).where(Entry.id.in_(entry_ids)).order_by(Entry.id).with_for_update()
    entries = session.scalars(held).all()
    still_old = set(session.scalars(old_results(agent_id, before).where(Entry.id.in_(entry_ids))))
    shipped_since = select(RunItem.subject_id).where(RunItem.relation == "shipped", RunItem.created_at >= before)
    in_use = set(session.scalars(shipped_since.where(RunItem.subject_id.in_(still_old)).distinct()))
    for entry in (entry for entry in entries if entry.id in still_old):
        if entry.updated_at >= before or entry.id in in_use:
            _delete_old_versions(session, entry, before)
            continue
        session.execute(delete(Entry).filter_by(id=entry.id))
        index.remove(session, entry.id)
        for model in (InboxItem, RunItem, Job):
            session.execute(delete(model).filter_by(subject_id=entry.id))
        session.execute(delete(Citation).filter_by(item_id=entry.id))
        review_marks(session, entry.id)
        _delete_from_feed(session, entry, session.now)


def _delete_old_versions(session: Session, entry: Entry, before: datetime) -> None:
    old = (
        EntryVersion.entry_id == entry.id,
        EntryVersion.created_at < before,
        EntryVersion.version.not_in([entry.version, entry.latest_version]),
    )
    for model in (InboxItem, RunItem):
        of_old = model.version.in_(select(EntryVersion.version).where(*old))
        session.execute(delete(model).where(model.subject_id == entry.id, of_old))
    cited_by_old = Citation.version.in_(select(EntryVersion.version).where(*old))
    session.execute(delete(Citation).where(Citation.item_id == entry.id, cited_by_old))
    session.execute(delete(EntryVersion).where(*old))
    _delete_from_feed(session, entry, before)


def _delete_from_feed(session: Session, entry: Entry, before: datetime) -> None:
    # The newest row stays, since the next position follows from it.
    not_newest = position_column(session).is_distinct_from(newest_position(session))
    session.execute(delete(FeedItem).where(FeedItem.subject_id == entry.id, FeedItem.created_at < before, not_newest))
