"""Made titles that stayed behind when the owner edited the text, and lowered workspace-wide knowledge."""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from app.index.text.analysis import analyse

revision = "0018"
down_revision = "0017"

_TITLE_CHARS = 300
_ITEMS = sa.table("inbox_items", sa.column("id"), sa.column("kind"), sa.column("state"), sa.column("detail", sa.JSON))


def upgrade() -> None:
    op.add_column(
        "entries", sa.Column("lowered_from_workspace", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    edited = "SELECT DISTINCT entry_id FROM entry_versions WHERE version > 1 AND changed_by = 'owner'"
    titles = {
        (entry_id, version): title
        for entry_id in _run(edited).scalars().all()
        for version, title in _stale_titles(entry_id)
    }
    for (entry_id, version), title in titles.items():
        _retitle(entry_id, version, title)
    _retitle_conflicts(titles)


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _first_line(content: str) -> str:
    line = re.search(r"\S.{0,1000}", content)
    return re.sub(r"^#+ ", "", " ".join(line[0].split()))[:_TITLE_CHARS] if line else ""


def _stale_titles(entry_id: str) -> Iterator[tuple[int, str]]:
    """An agent's filing never kept a title. The owner's edits, restores and undos copied that of an earlier version."""
    was_made: dict[str, bool] = {}
    listed = "SELECT version, title, changed_by, title_given FROM entry_versions WHERE entry_id = :id ORDER BY version"
    for version, title, changed_by, title_given in _run(listed, id=entry_id).all():
        text = "SELECT content FROM entry_versions WHERE entry_id = :id AND version = :version"
        fitting = _first_line(_run(text, id=entry_id, version=version).scalar_one())
        copied = changed_by == "owner" and was_made.get(title, False)
        was_made[title] = not title_given and (title == fitting or copied)
        if was_made[title] and fitting not in (title, ""):
            yield version, fitting


def _retitle(entry_id: str, version: int, title: str) -> None:
    this = {"id": entry_id, "version": version, "title": title}
    for table, condition in (
        ("entry_versions", "entry_id = :id"),
        ("entries", "id = :id"),
        ("run_items", "subject_id = :id"),
        ("inbox_items", "subject_id = :id AND kind IN ('result', 'ratification')"),
    ):
        _run(f"UPDATE {table} SET title = :title WHERE {condition} AND version = :version", **this)
    indexed = "SELECT key, text FROM search_documents WHERE id = :id AND version = :version"
    for key, text in _run(indexed, **this).all():
        # The title's words count in every passage, and in its vector. Missing vectors are made again at the start.
        analysed = analyse(title, text)
        words = {"title": title, "passages": analysed.passages, "postings": analysed.postings, "key": key}
        _run(
            "UPDATE search_documents SET title = :title, passages = :passages, postings = :postings WHERE key = :key",
            **words,
        )
        _run("DELETE FROM search_vectors WHERE document_key = :key", key=key)


def _retitle_conflicts(titles: dict[tuple[str, int], str]) -> None:
    open_conflicts = sa.select(_ITEMS.c.id, _ITEMS.c.detail).filter_by(kind="conflict", state="open")
    for item_id, detail in op.get_bind().execute(open_conflicts).all():
        for side in (detail["new"], detail["existing"]):
            side["title"] = titles.get((side["id"], side["version"]), side["title"])
        op.get_bind().execute(sa.update(_ITEMS).filter_by(id=item_id).values(detail=detail))
