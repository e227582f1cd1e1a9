"""A file as `orbit_get` gives it: its text, and a link to its bytes."""

from app.core.principal import find_visible
from app.core.storage.session import Session
from app.entries.sources import Readable, Source
from app.files.links import download_url
from app.files.models import File
from app.files.service import get_version
from app.runs.acting import Actor

_PENDING = "Its text is still being extracted. Ask again shortly, or use download_url."


def read_file(session: Session, actor: Actor, file_id: str, number: int | None) -> Readable | None:
    file = find_visible(session, actor.by, File, file_id)
    if file is None or file.archived_at:
        return None
    version = get_version(session, file, number)
    return Readable(
        id=file.id,
        kind="file",
        title=version.name,
        content=version.text,
        version=version.version,
        latest_version=file.version,
        trust="exploratory",
        ref=file.ref,
        project=file.project,
        author=version.author,
        created_at=version.created_at,
        run_key=version.run_key,
        download_url=download_url(session, file, version.version, actor.by.key_id) if actor.by.key_id else None,
        note=_PENDING if version.searchable is None else version.note,
    )


FILE_READER = Source("file", "fil", read_file, File)
