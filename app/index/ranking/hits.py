"""Reading the documents and passages that a ranking names."""

from dataclasses import fields

import numpy as np
from sqlalchemy import column, text

from app.core.arguments.jsontext import compact
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.models import IndexedDocument
from app.index.ranking.fusion import Ranking
from app.index.schemas import Document

_FIELDS = [IndexedDocument.__table__.c[field.name] for field in fields(Document)]
_NAMES = [each.name for each in _FIELDS]
# A fixed statement is compiled once, and no more of a long text is sent than is shown. `->>` is too new for SQLite.
_READ = f"""
    SELECT {", ".join(f"whole.{name}" for name in _NAMES)}, whole.key, substr(part.text, start + 1, chars) AS passage
    FROM {{wanted}}
    JOIN search_documents AS whole ON whole.key = whole_key JOIN search_documents AS part ON part.key = part_key
"""
_WANTED = ("whole_key", "part_key", "start", "chars")
_FROM_JSON = {
    "sqlite": "(SELECT {} FROM json_each(:wanted))".format(
        ", ".join(f"json_extract(value, '$.{name}') AS {name}" for name in _WANTED)
    ),
    "postgresql": "(SELECT * FROM json_to_recordset(CAST(:wanted AS json)) "
    "AS w(whole_key bigint, part_key bigint, start int, chars int)) AS wanted",
}
_STATEMENTS = {
    database: Prepared(text(_READ.format(wanted=wanted)).columns(*_FIELDS, column("key"), column("passage")))
    for database, wanted in _FROM_JSON.items()
}


def read_hits(session: Session, ranking: Ranking, places: Array) -> dict[int, tuple[Document, str]]:
    """By place in the ranking, in the order given. One that was replaced since it was ranked is left out."""
    corpus, passages = ranking.corpus, ranking.passages[places]
    keys, spans = corpus.catalog.keys.view, corpus.passages.view[passages]
    wholes, parts = keys[ranking.slots[places]], keys[corpus.slot_of.view[passages]]
    rows = np.column_stack((wholes, parts, spans["start"], spans["end"] - spans["start"])).tolist()
    wanted = compact([dict(zip(_WANTED, row, strict=True)) for row in rows])
    found = {}
    for *values, key, passage in _STATEMENTS[session.held_connection.dialect.name].rows(session, wanted=wanted):
        named = dict(zip(_NAMES, values, strict=True))
        named["tags"] = tuple(named["tags"])
        found[key] = Document(**named), passage
    return {place: found[key] for place, key in zip(places.tolist(), wholes.tolist(), strict=True) if key in found}
