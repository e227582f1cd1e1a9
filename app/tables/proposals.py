"""An agent's write to a table that something more trusted rests on is kept aside, until the owner decides."""

from dataclasses import dataclass, field

from sqlalchemy import select

from app.core.arguments.slugs import OWNER
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Invalid, OrbitError
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.attachments import attach, check_attachable
from app.entries.models import IS_ACTIVE, Attachment, Entry
from app.entries.versions import get_version
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import NewItem, open_item
from app.runs.acting import Actor
from app.tables.models import Cells, Table, TableProposal
from app.tables.modes import Batch, Counts
from app.tables.plans import Plan, draft_of
from app.tables.schemas import Change, RowChange, WriteOptions, Written
from app.tables.writing import change_rows, hold_for_writing, item_of, next_version, write_to

KIND = "table_change"


@dataclass
class Effect:
    """What a write would do to the table as it is now."""

    before: Table
    after: Table
    counts: Counts = field(default_factory=Counts)
    changes: list[RowChange] = field(default_factory=list)
    reorders: bool = False
    # Why it can no longer be made.
    refusal: str | None = None

    @property
    def displaces(self) -> bool:
        """Whether anything that is there would go or change, rather than be added to."""
        before, after = self.before, self.after
        reshaped = before.title != after.title or before.key not in (None, after.key)
        return reshaped or any(_loses_a_value(each.before, each.after) for each in self.changes)

    @property
    def is_nothing(self) -> bool:
        return not (self.changes or self.reorders or self.displaces) and self.before.columns == self.after.columns


def write_or_propose(session: Session, actor: Actor, ref: str, batch: Batch, options: WriteOptions) -> Written:
    table = hold_for_writing(session, actor, ref, options)
    attached = select(Entry).join(Attachment, Attachment.entry_id == Entry.id).where(Attachment.subject_id == table.id)
    trusted = attached.where(IS_ACTIVE, (Entry.trust != "exploratory") | (Entry.author == OWNER))
    entries = session.scalars(trusted).all() if table.version else []
    is_owners = any(entry.protected for entry in entries)
    if is_owners or (entries and not _has_concluded(session, actor, [*entries], options.entry_id)):
        effect = _effect(session, table, batch, options)
        if effect.displaces or (is_owners and not effect.is_nothing):
            return _ask_owner(session, actor, table, batch, options)
    return write_to(session, actor, table, batch, options)


def effect_of(session: Session, proposal_id: str) -> Effect | None:
    """None once the proposal has been decided."""
    if (proposal := session.get(TableProposal, proposal_id)) is None:
        return None
    table = session.get_one(Table, proposal.table_id)
    try:
        return _effect(session, table, *_unpacked(proposal))
    except OrbitError as error:
        return Effect(table, table, refusal=error.detail)


def _has_concluded(session: Session, actor: Actor, entries: list[Entry], entry_id: str | None) -> bool:
    """Whether the writer stands behind the table with a conclusion of its own, which is as much trust as another's."""
    if entry_id:
        entries.append(check_attachable(session, actor, entry_id))
    return any(
        (entry.author, entry.trust, entry.status) == (actor.name, "conclusion", "active")
        and get_version(session, entry).changed_by != OWNER
        for entry in entries
    )


def _effect(session: Session, table: Table, batch: Batch, options: WriteOptions) -> Effect:
    def note(before: Cells | None, after: Cells | None) -> None:
        change: Change = "inserted" if before is None else "deleted" if after is None else "updated"
        effect.changes.append(RowChange.model_construct(change=change, before=before, after=after))

    effect = Effect(table, draft_of(table))
    next_version(effect.after, options.expected_version)
    effect.after.title = options.title or table.title
    _, effect.counts = change_rows(plan := Plan(session, effect.after, note), batch, options)
    effect.reorders = bool(plan.touched) and not effect.changes
    return effect


def _loses_a_value(before: Cells | None, after: Cells | None) -> bool:
    kept = after or {}
    return any(value not in (None, "", kept.get(column)) for column, value in (before or {}).items())


def _ask_owner(session: Session, actor: Actor, table: Table, batch: Batch, options: WriteOptions) -> Written:
    if options.entry_id:
        attach(session, actor, options.entry_id, item_of(table, table.version))
    write = options.model_dump(include={"mode", "key", "title", "expected_version"}) | {"rows": list(batch.rows)}
    waiting = select(TableProposal.write).filter_by(table_id=table.id, author=actor.name)
    if write != session.scalar(waiting.order_by(TableProposal.id.desc()).limit(1)):
        proposal = TableProposal(id=new_id("prp"), table_id=table.id, author=actor.name, write=write)
        session.add(proposal)
        title, detail = f"A change to the table {table.title}", {"proposal": proposal.id}
        open_item(
            session, actor.by, NewItem(KIND, table.id, title, table.version, actor.name, table.project, True, detail)
        )
    warn(
        f"Nothing is written until the owner approves, since {table.ref!r} is attached to knowledge, to what the owner "
        "wrote, or to another agent's conclusion. Do not send it again."
    )
    unchanged = {"version": table.version, "row_count": table.row_count, **vars(Counts())}
    return Written(id=table.id, table_ref=table.ref, project=table.project, pending_review=True, **unchanged)


def _unpacked(proposal: TableProposal) -> tuple[Batch, WriteOptions]:
    options = dict(proposal.write)
    batch = Batch(options.pop("rows"))
    batch.check()
    return batch, WriteOptions.model_construct(**options)


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> None:
    """The table keeps its versions, so an approval needs no undo."""
    proposal = session.get_one(TableProposal, (item.detail or {})["proposal"])
    if how.resolution == "approve":
        table = session.get_one(Table, proposal.table_id)
        try:
            write_to(session, Actor(proposal.author, table.project, owner), table, *_unpacked(proposal))
        except Invalid as error:
            raise Conflict(f"This change no longer fits the table, so reject it. {error.detail}") from None
    session.delete(proposal)


def _hold(session: Session, table_id: str) -> Table | None:
    return session.get(Table, table_id, with_for_update=True)


TABLE_CHANGE_ITEMS = InboxKind(KIND, ("approve", "reject"), _resolve, hold=_hold)
