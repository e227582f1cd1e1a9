"""Finding the one thing that `orbit_get` asks for."""

from sqlalchemy import select

from app.core.errors import Invalid, NotFound
from app.core.storage.session import Session
from app.entries.differences import as_diff
from app.entries.models import Entry
from app.entries.sources import Readable, Source
from app.projects.service import no_such_ref
from app.runs.acting import Actor
from app.search.schemas import GetInput
from app.search.searching import source_kind
from app.tasks import service as tasks


def read_one(session: Session, reader: Actor, args: GetInput) -> Readable:
    subject_id = args.id or _id_of_ref(session, reader, args)
    source = next(
        (each for each in session.wiring.of(Source).values() if subject_id.startswith(f"{each.id_prefix}_")), None
    )
    found = source and source.read(session, reader, subject_id, args.version)
    if not found:
        raise NotFound(f"There is nothing with the id {subject_id!r}. Take an id from orbit_search, or send ref.")
    # Version 0 is what a client puts in a gap.
    earlier = source and args.changed_since and source.read(session, reader, subject_id, args.changed_since)
    return as_diff(earlier, found) if earlier else found


def _id_of_ref(session: Session, reader: Actor, args: GetInput) -> str:
    if args.ref is None:
        raise Invalid("Send id, or ref with project and kind.")
    kind = args.kind and source_kind(args.kind)
    if kind == "task":
        return tasks.id_of_ref(session, reader, args.ref)
    models = {
        each.name: each.model for each in session.wiring.of(Source).values() if each.model and kind in (None, each.name)
    }
    found: dict[str, str] = {}
    named = {"ref": args.ref, "project": reader.project}
    for name, model in models.items():
        if subject_id := session.scalar(select(model.id).where(reader.by.visible(model.project)).filter_by(**named)):
            found[name] = subject_id
    if len(found) > 1:
        raise Invalid(f"kind is required: the ref {args.ref!r} names more than one thing ({', '.join(found)}).")
    if not found and "entry" in models:
        everywhere = select(Entry.id).filter_by(ref=args.ref, workspace_wide=True, status="active")
        if newest := session.scalar(everywhere.order_by(Entry.updated_at.desc()).limit(1)):
            return newest
    if not found:
        what = kind or "entry, file or table"
        raise no_such_ref(session, reader.by, models.values(), what, args.ref, reader.project)
    return found.popitem()[1]
