"""Finding each kind of item that can be cited or be outdated."""

from app.citations.subjects import Citable, Subject
from app.core.arguments.slugs import OWNER
from app.core.principal import ORBIT, find_visible
from app.core.storage.session import Session
from app.decisions.changes import find_decision
from app.entries.models import Entry
from app.files.models import File
from app.inbox.service import short_title
from app.projects.service import GENERAL
from app.runs.acting import Actor
from app.tables.models import Table

SEEING_ALL = Actor("", GENERAL, ORBIT)


def _entry(session: Session, reader: Actor, entry_id: str) -> Subject | None:
    if (entry := find_visible(session, reader.by, Entry, entry_id)) is None:
        return None
    named = entry.id, "entry", short_title(entry.title), entry.ref, entry.version
    return Subject(*named, entry.author, entry.project, entry.updated_at, entry.status == "active")


def _decision(session: Session, reader: Actor, decision_id: str) -> Subject | None:
    if (decision := find_decision(session, reader, decision_id)) is None:
        return None
    named = decision.id, "decision", short_title(decision.text), None, decision.version
    author = OWNER if decision.source == OWNER else decision.author
    stands = decision.status_at(session.now) in ("open", "proposed")
    return Subject(*named, author, decision.project, decision.updated_at, stands)


def _file(session: Session, reader: Actor, file_id: str) -> Subject | None:
    if (file := find_visible(session, reader.by, File, file_id)) is None:
        return None
    named = file.id, "file", file.name, file.ref, file.version
    return Subject(*named, file.author, file.project, file.updated_at, not file.archived_at)


def _table(session: Session, reader: Actor, table_id: str) -> Subject | None:
    if (table := find_visible(session, reader.by, Table, table_id)) is None or not table.version:
        return None
    named = table.id, "table", short_title(table.title), table.ref, table.version
    return Subject(*named, table.updated_by, table.project, table.updated_at, not table.archived_at)


CITABLES = [Citable("ent", _entry), Citable("dec", _decision), Citable("fil", _file), Citable("tbl", _table)]
