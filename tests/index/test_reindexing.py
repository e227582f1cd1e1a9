from importlib import import_module

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import select, update

from app.core.background.jobs import waiting_for_index, work_once
from app.index import reindexing, service
from app.index.models import IndexedDocument


def test_old_terms_answer_until_the_new_ones_are_ready(index, monkeypatch):
    monkeypatch.setattr(reindexing, "_BATCH", 2)
    index.put_all(**dict.fromkeys("abcde", "Walrus in C++ #zoo/sea"))
    with index.runtime.database.write() as session:
        session.execute(update(IndexedDocument).values(postings=service.analyse("", "Walrus in C").postings, tags=[]))
        keys = dict(session.execute(select(IndexedDocument.id, IndexedDocument.key)).all())
        with Operations.context(MigrationContext.configure(session.connection())):
            import_module("migrations.versions.0026_new_terms").upgrade()
    assert index.ids("c++") == []

    assert work_once(index.runtime, reindexing.reindex_documents)
    index.put("c", "Walrus in Rust"), index.remove("d")
    assert sorted(index.ids("walrus")) == ["a", "b", "c", "e"]
    with index.runtime.database.read() as session:
        assert (waiting_for_index(session), reindexing.is_reindexing(session)) == (1, True)

    index.work()
    assert (sorted(index.ids("c++", tags=("zoo",))), index.ids("rust")) == (["a", "b", "e"], ["c"])
    with index.runtime.database.read() as session:
        assert waiting_for_index(session) == 0
        # Vectors are kept by key.
        assert session.scalar(select(IndexedDocument.key).filter_by(id="a")) == keys["a"]
