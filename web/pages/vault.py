"""Finding things in the Vault: the newest entries, or the hits of a search."""

from fastapi import Response

from app.briefing.leads import leads_of
from app.citations.marks import outdated
from app.conflicts.disputes import disputed
from app.core.arguments.fields import Name, Phrase
from app.core.arguments.inputs import Input
from app.core.arguments.warnings import collect_warnings
from app.core.storage.paging import Page
from app.entries.models import Entry, has_status
from app.entries.schemas import EntryQuery
from app.entries.service import list_entries
from app.index.keywords.mirror import Mirror
from app.links.folders import in_folder, parts_of, subfolders
from app.projects.aliases import current_slug
from app.runs.acting import as_owner
from app.search.routes import owner_search
from app.search.schemas import Found, Hit, Search
from app.search.searching import NOTHING_RELEVANT
from web import choices
from web.retired import Retired, list_retired
from web.routing import page_router
from web.vault_browsing import has_tag, tag_counts
from web.visit import CurrentVisit, Visit

router = page_router()

_PER_PAGE = 25
_MOST_HITS = 50
_MOST_WORDS = 20
_NOT_ENTRIES = ("decision", "file", "table", "task")


class _Browsing(Input):
    folder: Phrase | None = None
    tag: Name | None = None


@router.get("/vault")
def browse(visit: CurrentVisit) -> Response:
    words, kind = visit.query.get("q", "").strip(), visit.query.get("kind", "")
    is_current = visit.query.get("status", "") in ("", "active")
    hits: Page[Hit] | Page[Retired] | None = None
    found, mirror = None, visit.runtime.component(Mirror)
    with collect_warnings() as warnings:
        if is_current and (words or kind in _NOT_ENTRIES):
            hits, found = _hits(visit, words or "*")
    with visit.runtime.database.read() as session:
        wanted = words.split()[:_MOST_WORDS]
        if not is_current and kind in _NOT_ENTRIES:
            query = visit.from_query(EntryQuery, kind=None, limit=_PER_PAGE)
            hits = list_retired(session, kind, query, wanted, visit.offset("cursor"))
        browsing = visit.from_query(_Browsing)
        folder, tag = browsing.folder or "", browsing.tag
        query = visit.from_query(EntryQuery, limit=_PER_PAGE, **{"kind": None} if hits else {})
        below = [Entry.id.in_(in_folder(folder))] if folder else []
        within = [has_tag(session, mirror, query.status, tag)] if tag else []
        entries = None if hits else list_entries(session, query, wanted, *below, *within)
        within += [Entry.project == current_slug(session, "project", query.project)] if query.project else []
        shows_tags = visit.query.get("browse") == "tags"
        ids = [one.id for page in (hits, entries) if page for one in page.items]
        if visit.query.get("cursor") and not ids:
            return visit.redirect(visit.url())
        return visit.render(
            "vault/list.html",
            words=words,
            hits=hits,
            found=found,
            warnings=[each for each in warnings if not each.startswith(NOTHING_RELEVANT)],
            opened=parts_of(folder),
            folders=[] if hits else subfolders(session, folder, has_status(query.status, session.now), *within),
            tags=tag_counts(session, mirror, query.status, [*below, *within]) if shows_tags else None,
            entries=entries,
            leads=leads_of(session, [(entry.id, entry.version) for entry in entries.items] if entries else []),
            disputed=disputed(session, ids, visit.owner),
            outdated=outdated(session, as_owner(visit.owner), ids),
            projects=choices.projects(session, visit.owner),
            agents=choices.agents(session),
        )


def _hits(visit: Visit, words: str) -> tuple[Page[Hit], Found]:
    start, trust = visit.offset("cursor"), visit.query.get("trust")
    end = start + _PER_PAGE
    # Search filters by least trust, and this page by one level, so it may have to pass over hits.
    limit = _MOST_HITS if trust else min(end + 1, _MOST_HITS)
    tags = {"tags": [tag]} if (tag := visit.query.get("tag")) else {}
    found = owner_search(
        visit.runtime, visit.owner, visit.from_query(Search, query=words, min_trust=trust, limit=limit, **tags)
    )
    hits = [hit for hit in found.hits if not trust or hit.trust == trust]
    return Page(items=hits[start:end], next_cursor=str(end) if end < len(hits) else None), found
