"""The search service, with a transaction around each call."""

from contextlib import contextmanager
from dataclasses import replace

from app.core.background.jobs import JobKind, work_once
from app.core.times import system_clock
from app.features import WIRING
from app.index import service
from app.index.meaning.loaded_models import Meaning
from app.index.ranking.query import LiveIndex
from app.index.schemas import Document, Filters
from app.main import open_runtime


class Index:
    def __init__(self, runtime):
        self.runtime = runtime

    def put(self, id, text, **document):
        with self.runtime.database.write() as session:
            self.put_in(session, id, text, **document)

    def put_in(self, session, id, text, title="", **given):
        usual = {"kind": "note", "ref": None, "trust": "exploratory", "project": "general", "author": "scout"}
        document = Document(id=id, title=title, **usual | {"created_at": session.now} | given)
        service.put(session, document, service.analyse(title, text))

    def put_all(self, **texts):
        with self.runtime.database.write() as session:
            for id, text in texts.items():
                self.put_in(session, id, text)

    def remove(self, id, **options):
        with self.runtime.database.write() as session:
            service.remove(session, id, **options)

    def matches(self, text, limit=10, **filters):
        query = replace(service.prepare(self.runtime, text), reranked=True)
        with self.runtime.database.read() as session:
            return service.find(session, self.runtime.component(LiveIndex), query, Filters(**filters), limit)

    def ids(self, text, limit=10, **filters):
        return [match.document.id for match in self.matches(text, limit, **filters)]

    def status(self):
        with self.runtime.database.read() as session:
            return service.status(session, self.runtime.component(LiveIndex))

    def work(self):
        while [kind for kind in WIRING.of(JobKind).values() if work_once(self.runtime, kind)]:
            pass

    def embedder(self):
        """Waits for the model."""
        return self.runtime.component(Meaning).embedder.within(250)


@contextmanager
def opened(settings, clock=system_clock, **changes):
    with open_runtime(settings.model_copy(update=changes), clock) as runtime:
        yield Index(runtime)
