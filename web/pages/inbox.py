"""The Inbox's lists, and resolving and undoing its items."""

from dataclasses import dataclass
from typing import Any

from fastapi import Response
from sqlalchemy import func, select

from app.core.errors import Conflict, Invalid, NotFound
from app.core.storage.paging import Page
from app.core.storage.session import Session
from app.inbox.batches import batch_resolutions, resolve_many
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.resolving import arguments_of, resolve_item, undo_item
from app.inbox.schemas import InboxQuery, ItemView, Resolve, ResolveMany
from app.inbox.service import OPEN_GROUPS, count_items, get_item, item_view, list_items, short_title
from web.formats import counted, words
from web.inbox_cards import card_of
from web.routing import page_router
from web.visit import CurrentVisit, Visit, local_path

router = page_router()

_CARDS_PER_PAGE = 15
_PILES_PER_PAGE = 30
# The notice, with the ids that its Undo needs, travels in a cookie of at most 4 KB.
_MOST_UNDONE_AT_ONCE = 60
_DONE = {
    "approve": "Approved",
    "reject": "Rejected",
    "reject_as_false": "Rejected as false",
    "dismiss": "Dismissed",
    "redact": "Redacted",
    "reply": "Replied to",
    "answer": "Answered",
    "cancel": "Cancelled",
    "retry": "Reopened",
    "send_back": "Sent back",
    "keep_existing": "Kept",
    "replace": "Replaced with",
    "keep_both": "Kept both",
}
_SIDE_KEPT = {"keep_existing": "existing", "replace": "new", "keep_both": "new"}
_DONE_TO_TASK = {("task_review", "approve"): "Accepted", ("task_review", "reject"): "Sent back"}


@dataclass(frozen=True)
class Pile:
    """What one agent has in Ready to file."""

    count: int
    newest: ItemView


@router.get("/inbox")
def list_inbox(visit: CurrentVisit) -> Response:
    query = visit.from_query(InboxQuery, group=visit.query.get("group") or "needs_action")
    with visit.runtime.database.read() as session:
        shown: dict[str, Any] = {
            "query": query,
            "counts": {group: count_items(session, group) for group in OPEN_GROUPS},
        }
        page: Page[Any]
        if query.group == "recently_actioned":
            template, page = "actioned", list_items(session, query)
        elif query.group == "ready_to_file" and not query.agent_id:
            template, page = "piles", _piles(session, query.cursor)
        else:
            query.limit = _CARDS_PER_PAGE
            template, page = "cards", list_items(session, query)
            shown["cards"] = [card_of(session, item) for item in page.items]
            shown["offers"] = {item.id: batch_resolutions(session, item) for item in page.items}
    if query.cursor and not page.items:
        return visit.redirect(visit.url())
    return visit.render(f"inbox/{template}.html", page=page, about=_about, **shown)


def _about(item: ItemView) -> str:
    """A conflict's title names the new side, which may be the one that lost."""
    side = (item.detail or {}).get(_SIDE_KEPT.get(item.resolution or "", ""))
    return short_title(side["statement"]) if side else item.title


@router.get("/inbox/{item_id}")
def read_item(visit: CurrentVisit, item_id: str) -> Response:
    with visit.runtime.database.read() as session:
        item = item_view(session, get_item(session, item_id))
        newer = list_items(session, InboxQuery(subject_id=item.subject_id, limit=1)).items
        return visit.render("inbox/page.html", card=card_of(session, item), newer=newer[0] if newer else None)


@router.post("/inbox/{item_id}/resolve")
def resolve_one(visit: CurrentVisit, item_id: str) -> Response:
    with visit.runtime.database.write() as session:
        item = get_item(session, item_id)
        group, resolution = item.group, visit.form.get("resolution", "")
        edits = _edits(visit) if resolution == "approve" else None
        # A form sends all of its boxes, whichever of its buttons was pressed.
        used = ("resolution", *arguments_of(session.wiring.of(InboxKind)[item.kind], resolution))
        how = visit.from_form(Resolve, without=[name for name in Resolve.model_fields if name not in used], edits=edits)
        resolved = resolve_item(session, visit.owner, item_id, how)
    came_from = local_path(visit.form.get("_page"))
    if came_from.startswith(f"/inbox/{item_id}"):
        came_from = "/inbox?group=ready_to_file" if group == "ready_to_file" else "/inbox"
    verb = _DONE_TO_TASK.get((resolved.kind, resolution)) or _DONE.get(resolution) or words(resolution)
    notice = f"{verb}: {_about(resolved)}"
    return visit.redirect(came_from, notice, undo=[item_id] if resolved.can_undo else [])


@router.post("/inbox/resolve")
def resolve_selected(visit: CurrentVisit) -> Response:
    if not (visit.form.get("id") or visit.form.get("agent_id")):
        raise Invalid("Select at least one item.")
    unused = [] if visit.form.get("resolution") == "reply" else ["text"]
    how = visit.from_form(ResolveMany, without=unused, ids=visit.form.getlist("id") or None)
    outcome = resolve_many(visit.runtime, visit.owner, how)
    if not outcome.done:
        raise Conflict(outcome.summary)
    undoable = [each.id for each in outcome.done if each.can_undo]
    return visit.back(outcome.summary, undo=undoable if len(undoable) <= _MOST_UNDONE_AT_ONCE else [])


@router.post("/inbox/undo")
def undo_selected(visit: CurrentVisit) -> Response:
    item_ids, refusals = visit.form.getlist("id"), []
    for item_id in reversed(item_ids):
        try:
            visit.runtime.write(undo_item, visit.owner, item_id)
        except (Conflict, NotFound) as error:
            refusals.append(error.detail)
    if len(refusals) == len(item_ids):
        raise Conflict(refusals[0]) if refusals else Invalid("Select at least one item.")
    left = f". {counted(len(refusals), 'item')} stayed: {refusals[0]}" if refusals else ""
    return visit.back(f"Restored {counted(len(item_ids) - len(refusals), 'item')}{left}")


def _edits(visit: Visit) -> dict[str, Any] | None:
    fields = {name.removeprefix("edits."): text for name, text in visit.form.items() if name.startswith("edits.")}
    return fields or None


def _piles(session: Session, after: str | None) -> Page[Pile]:
    waiting = (InboxItem.group == "ready_to_file", InboxItem.agent_id > (after or ""))
    counts = select(InboxItem.agent_id, func.count()).where(*waiting).group_by(InboxItem.agent_id)
    rows = session.execute(counts.order_by(InboxItem.agent_id).limit(_PILES_PER_PAGE + 1)).all()
    piles = []
    for agent_id, count in rows[:_PILES_PER_PAGE]:
        of_agent = select(InboxItem).filter_by(group="ready_to_file", agent_id=agent_id)
        if newest := session.scalar(of_agent.order_by(InboxItem.sorted_at.desc()).limit(1)):
            piles.append(Pile(count, item_view(session, newest)))
    return Page(items=piles, next_cursor=rows[-2].agent_id if len(rows) > _PILES_PER_PAGE else None)
