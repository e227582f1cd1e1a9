from fastapi import Response

from app.citations.footing import footing_of
from app.citations.marks import outdated
from app.conflicts.disputes import items_against
from app.core.errors import Invalid
from app.core.storage.paging import PageQuery
from app.decisions import changes, service
from app.decisions.models import Decision, DecisionVersion
from app.decisions.schemas import DecisionCreate, DecisionQuery, DecisionUpdate, Promotion
from app.inbox.schemas import InboxQuery
from app.inbox.service import list_items
from app.runs.acting import as_owner
from web import choices
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()

_PER_PAGE = 20


@router.get("/decisions")
def list_decisions(visit: CurrentVisit) -> Response:
    query = visit.from_query(DecisionQuery, status=visit.query.get("status") or "open", limit=_PER_PAGE)
    with visit.runtime.database.read() as session:
        page = service.list_decisions(session, visit.owner, query)
        details = [
            service.decision_detail(session, visit.owner, session.get_one(Decision, one.id)) for one in page.items
        ]
        marks = outdated(session, as_owner(visit.owner), [one.id for one in details])
        for one in details:
            one.outdated = marks.get(one.id)
        scopes = choices.scopes(session, visit.owner)
    if query.cursor and not details:
        return visit.redirect(visit.url())
    return visit.render(
        "decisions/list.html", decisions=details, next_cursor=page.next_cursor, status=query.status, scopes=scopes
    )


@router.post("/decisions")
def file_decision(visit: CurrentVisit) -> Response:
    wanted = visit.from_form(DecisionCreate)
    with visit.runtime.database.write() as session:
        if changes.file_decision(session, as_owner(visit.owner), wanted).status_at(session.now) == "expired":
            raise Invalid(
                "That last day has passed, so no agent would get this. Choose a later one, or leave it empty."
            )
    return visit.redirect("/decisions", "Filed. Agents get it when their next run starts")


@router.get("/decisions/{decision_id}")
def read_decision(visit: CurrentVisit, decision_id: str) -> Response:
    with visit.runtime.database.read() as session:
        decision = changes.get_decision(session, as_owner(visit.owner), decision_id)
        history = service.decision_history(session, decision, visit.from_query(PageQuery, limit=_PER_PAGE))
        oldest = history.items[-1].version if history.items else 0
        return visit.render(
            "decisions/page.html",
            decision=service.decision_detail(session, visit.owner, decision),
            footing=footing_of(session, as_owner(visit.owner), decision.id, decision.version),
            history=history,
            conflicts=list_items(session, InboxQuery(subject_id=decision.id, kind="conflict", limit=3)).items
            + list_items(session, InboxQuery(subject_id=decision.id, kind="outdated", limit=3)).items
            + items_against(session, decision.id, 3),
            before_oldest=session.get(DecisionVersion, (decision.id, oldest - 1)),
            scopes=choices.scopes(session, visit.owner),
        )


@router.post("/decisions/{decision_id}")
def update_decision(visit: CurrentVisit, decision_id: str) -> Response:
    # The form shows an expiry's day only, so one that was left alone must keep its time.
    untouched = ["expires_at"] if visit.form.get("expires_at") == visit.form.get("_expires_at") else []
    change = visit.from_form(DecisionUpdate, without=untouched)
    decision = visit.runtime.write(changes.update_decision, visit.owner, decision_id, change)
    if decision.status_at(visit.now) == "expired":
        return visit.back("Saved, but its last day has passed, so agents do not get it")
    return visit.back({"open": "Opened", "done": "Marked as done", "closed": "Closed", None: "Saved"}[change.status])


@router.post("/decisions/{decision_id}/promote")
def promote_decision(visit: CurrentVisit, decision_id: str) -> Response:
    how = visit.from_form(Promotion)
    visit.runtime.write(changes.promote_decision, visit.owner, decision_id, how)
    return visit.back("It is your decision now")
