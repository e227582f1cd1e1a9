"""Which decisions and entries a text is compared with."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from app.agents.service import find_agent, scopes_of
from app.conflicts.detector.claims import Claim
from app.conflicts.sides import Side
from app.core.arguments.slugs import EVERYONE, split_scope
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.index import service as index
from app.index.keywords.corpus import Corpus
from app.index.keywords.mirror import Mirror
from app.index.keywords.wording import parse
from app.index.meaning.loaded_models import Embedder
from app.index.ranking.query import LiveIndex
from app.index.schemas import Filters

# In the index's terms, about three for two words. Each group that still fits is compared whole; of the
# others, the search index picks.
READ_WHOLE = 150_000
_GROUPS = (
    Filters(kinds=("decision",)),
    Filters(kinds=("knowledge",)),
    Filters(kinds=("report", "note"), min_trust="conclusion"),
    Filters(kinds=("report", "note")),
)
_PICKED_PER_SEARCH, _MOST_PICKED = 8, 200
# A long text is searched for in groups of claims.
_SEARCHED_SINGLY, _GROUP = 200, 10
_SEARCHED_BY_MEANING = 50


def scope_of(session: Session, side: Side) -> Filters:
    """Everything that some reader of this side is given as well."""
    kind, name = split_scope(side.scope) if side.scope else ("", "")
    projects = (side.project,) if side.project else None
    if kind in (EVERYONE, "project"):
        return Filters(projects=projects)
    if kind in ("department", "surface"):
        return Filters(projects=projects, audiences=(f"{kind}:{name}",))
    agent = find_agent(session, name or side.author)
    if agent and kind == "agent" and not projects:
        projects = (agent.project,) if agent.project else None
    return Filters(projects=projects, audiences=tuple(scopes_of(name or side.author, agent, side.project, None)))


def is_meant_for(session: Session, trusted: Side, result: Side) -> bool:
    """A decision for one agent or department says nothing about the work of others."""
    if not trusted.scope or split_scope(trusted.scope)[0] in (EVERYONE, "project"):
        return True
    return trusted.scope in (scope_of(session, result).audiences or ())


class Candidate(NamedTuple):
    id: str
    # Its row in the search index, which is a new one after every change.
    key: int
    # In the index's terms.
    size: int
    trust_level: int


class Candidates:
    def __init__(self, session: Session, live: LiveIndex, scope: Filters, side: Side | None = None) -> None:
        """For a side, everything but its author's own like work. For a text that is not filed, what is trusted."""
        self._without = (side.id, side.supersedes) if side else ()
        self._whole: list[Candidate] = []
        self._to_search: list[Filters] = []
        with live.mirror.current(session) as corpus:
            catalog, room = corpus.catalog, READ_WHOLE
            left = catalog.passing(Filters(), session.now)
            wanted = catalog.passing(scope, session.now)
            if side and not side.is_decision and side.trust != "authoritative":
                own = catalog.passing(Filters(kinds=("report", "note"), author=side.author), session.now)
                wanted &= ~(own & (catalog.trust.view <= side.rank))
            for group in _GROUPS if side else _GROUPS[:-1]:
                # Measured over every project, so that all that is read whole fits in memory together.
                everywhere = catalog.passing(group, session.now) & left
                left &= ~everywhere
                size = int(corpus.length.view.sum(where=everywhere))
                found = everywhere & wanted
                if size <= room:
                    room -= size
                    self._whole += self._described(corpus, found.nonzero()[0].tolist())
                elif found.any():
                    self._to_search.append(replace(scope, kinds=group.kinds, min_trust=group.min_trust))

    def __bool__(self) -> bool:
        return bool(self._whole or self._to_search)

    def near(self, runtime: Runtime, claims: Sequence[Claim], embedder: Embedder | None) -> list[Candidate]:
        """The most trusted first."""
        picked = self._picked(runtime, claims, embedder) if self._to_search else []
        return sorted(dict.fromkeys(self._whole + picked), key=lambda each: -each.trust_level)

    def _picked(self, runtime: Runtime, claims: Sequence[Claim], embedder: Embedder | None) -> list[Candidate]:
        """Exploratory texts by keyword alone, since they are compared by rule."""
        trusted = [each for each in self._to_search if each.min_trust or each.kinds != _GROUPS[-1].kinds]
        vectors = {}
        if embedder and trusted and len(claims) <= _SEARCHED_BY_MEANING:
            read = ((at, each.text) for at, each in enumerate(claims) if embedder.encoder.reads(each.text))
            vectors = {at: ((embedder, embedder.encoder.encode_query(text)),) for at, text in read}
        best_place: dict[str, int] = {}
        size = 1 if len(claims) <= _SEARCHED_SINGLY else _GROUP
        with runtime.database.read() as session:
            for at in range(0, len(claims), size):
                text = " ".join(word for claim in claims[at : at + size] for word in claim.subject_words)
                query = index.Query(text, replace(parse(text), identifiers=(), phrases=()))
                for filters in self._to_search:
                    asked = replace(query, vectors=vectors.get(at, ())) if filters in trusted else query
                    for place, found in enumerate(
                        index.rank(session, runtime.component(LiveIndex), asked, filters, _PICKED_PER_SEARCH)
                    ):
                        best_place[found] = min(place, best_place.get(found, place))
            ids = sorted(best_place, key=best_place.__getitem__)[:_MOST_PICKED]
            with runtime.component(Mirror).current(session) as corpus:
                slots = corpus.catalog.slots
                return self._described(corpus, [slots[each] for each in ids if each in slots])

    def _described(self, corpus: Corpus, slots: list[int]) -> list[Candidate]:
        catalog = corpus.catalog
        columns = (each.view[slots].astype(int).tolist() for each in (catalog.keys, corpus.length, catalog.trust))
        rows = zip((catalog.ids[slot] for slot in slots), *columns, strict=True)
        return [Candidate(*row) for row in rows if row[0] not in self._without]
