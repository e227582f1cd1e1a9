"""Entries, tables and files that two projects each have under one ref."""

from collections.abc import Iterator
from itertools import count

from pydantic import BaseModel, Field
from sqlalchemy import select, update

from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.models import Entry
from app.entries.versions import get_entry, reindex
from app.files.models import File
from app.files.moving import move_file
from app.runs.models import RunItem
from app.tables.models import Table
from app.tables.moving import move_table

_MODELS: dict[str, type[Entry | Table | File]] = {"entry": Entry, "table": Table, "file": File}


class Clash(BaseModel):
    kind: str
    id: str = Field(description="Of the one in the project that is merged away.")
    ref: str
    new_ref: str = Field(description="What rename_clashes calls it.")


def find_clashes(session: Session, old: str, new: str) -> Iterator[Clash]:
    for kind, model in _MODELS.items():
        named = select(model.ref, model.id).where(model.ref.is_not(None))
        ours, theirs = (dict(session.execute(named.where(model.project == slug)).all()) for slug in (old, new))
        taken = {*ours, *theirs}
        for ref in sorted(filter(None, ours.keys() & theirs.keys())):
            taken.add(new_ref := next(each for each in _other_refs(ref, old, kind) if each not in taken))
            yield Clash(kind=kind, id=ours[ref], ref=ref, new_ref=new_ref)


def _other_refs(ref: str, project: str, kind: str) -> Iterator[str]:
    """`leads.csv` of `acmee` becomes `leads-acmee.csv`."""
    stem, dot, extension = ref.rpartition(".")
    if not (kind == "file" and stem and len(extension) < 10):
        stem, dot, extension = ref, "", ""
    stem = f"{stem}-{project}"[: MAX_NAME_CHARS - 20].rstrip("-")
    return (f"{stem}{f'-{number}' if number > 1 else ''}{dot}{extension}" for number in count(1))


def rename_clash(session: Session, owner: Owner, clash: Clash) -> None:
    if clash.kind == "table":
        move_table(session, owner, clash.id, ref=clash.new_ref)
    elif clash.kind == "file":
        move_file(session, owner, clash.id, ref=clash.new_ref)
    else:
        entry = get_entry(session, owner, clash.id, hold=True)
        entry.ref = clash.new_ref
        session.execute(update(RunItem).filter_by(subject_id=entry.id).values(ref=entry.ref))
        reindex(session, entry)
