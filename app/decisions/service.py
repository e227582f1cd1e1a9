"""Reading decisions."""

from functools import partial

from sqlalchemy import ColumnElement, func, select

from app.core.arguments.slugs import split_scope
from app.core.principal import Principal
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.decisions.schemas import DecisionDetail, DecisionQuery, DecisionVersionView, DecisionView
from app.runs.acting import Actor
from app.runs.given import agents_given
from app.runs.membership import awaited_in, current_scope
from app.runs.models import ReceiptItem


def has_status(session: Session, status: str) -> ColumnElement[bool]:
    """`Decision.status_at`, as a condition."""
    if status == "open":
        return (Decision.status == "open") & (Decision.expires_at.is_(None) | (Decision.expires_at > session.now))
    if status == "expired":
        return (Decision.status == "open") & (Decision.expires_at <= session.now)
    return Decision.status == status


def binds(scope: str | None, reader: Actor) -> bool | None:
    """Whether an open decision with this scope is meant for the reader.

    None where that cannot be told: for what is no decision, for a reader with no name, and for a project or surface
    when the reader has no run to show where it works.
    """
    if scope is None or reader.is_owner:
        return None
    if scope in reader.scopes:
        return True
    by_run = split_scope(scope)[0] in ("project", "surface")
    return None if not reader.name or (by_run and reader.run is None) else False


def decision_view(session: Session, decision: Decision) -> DecisionView:
    view = DecisionView.model_validate(decision)
    view.status = decision.status_at(session.now)
    return view


def decision_detail(session: Session, by: Principal, decision: Decision) -> DecisionDetail:
    is_open = decision.status_at(session.now) == "open"
    # Ending a decision makes a version that no run is given.
    last_given = select(func.max(ReceiptItem.version)).where(ReceiptItem.subject_id == decision.id)
    version = decision.version if is_open else session.scalar(last_given) or decision.version
    received = agents_given(session, decision.id, version)
    in_scope = awaited_in(session, by, decision.scope) if is_open else []
    return DecisionDetail(
        **dict(decision_view(session, decision)),
        received_version=version,
        received_by=sorted(received),
        not_yet_received_by=[agent_id for agent_id in in_scope if agent_id not in received],
    )


def list_decisions(session: Session, by: Principal, query: DecisionQuery) -> Page[DecisionView]:
    statement = select(Decision)
    if query.status:
        statement = statement.where(has_status(session, query.status))
    if query.scope:
        statement = statement.filter_by(scope=current_scope(session, by, query.scope))
    if query.source:
        statement = statement.filter_by(source=query.source)
    return paged(session, statement, query, (Decision.created_at, Decision.id), partial(decision_view, session))


def decision_history(session: Session, decision: Decision, query: PageQuery) -> Page[DecisionVersionView]:
    statement = select(DecisionVersion).filter_by(decision_id=decision.id)
    return paged(session, statement, query, (DecisionVersion.version,), DecisionVersionView.model_validate)
