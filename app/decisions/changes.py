"""Filing and changing decisions. Every change is a new version."""

from datetime import datetime
from typing import Any

from app.citations.citing import carry_over, cite
from app.core.arguments.slugs import EVERYONE, OWNER, split_scope
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Forbidden, Invalid, NotFound, check_version
from app.core.ids import new_id
from app.core.principal import Owner, find_visible
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.decisions.repeats import earlier_rejection
from app.decisions.schemas import DecisionCreate, DecisionUpdate, Promotion
from app.decisions.scopes import checked_scope
from app.events import DecisionChanged, DecisionEvent, DecisionFiled, publish
from app.inbox.service import NewItem, open_item, replace_items, short_title
from app.index import service as index
from app.index.schemas import Document
from app.runs.acting import Actor, as_owner

WORDING = ("text", "rationale", "scope", "source", "status", "expires_at")


def hold_decision(session: Session, decision_id: str) -> Decision | None:
    return session.get(Decision, decision_id, with_for_update=True)


def find_decision(session: Session, actor: Actor, decision_id: str, *, hold: bool = False) -> Decision | None:
    """A key that is limited to some projects reads only the decisions that its agent made or is meant to follow."""
    decision = find_visible(session, actor.by, Decision, decision_id, hold=hold)
    if decision is None or not actor.by.limited or decision.author == actor.name:
        return decision
    meant_for_it = decision.scope in actor.scopes or decision.scope.startswith("project:")
    return decision if meant_for_it and decision.status != "proposed" else None


def get_decision(session: Session, actor: Actor, decision_id: str, *, hold: bool = False) -> Decision:
    if (decision := find_decision(session, actor, decision_id, hold=hold)) is None:
        raise NotFound(f"There is no decision with the id {decision_id[:200]!r}.")
    return decision


def file_decision(session: Session, actor: Actor, wanted: DecisionCreate) -> Decision:
    old = _own_and_standing(session, actor, wanted.supersedes, "supersede") if wanted.supersedes else None
    default_scope = old.scope if old else EVERYONE if actor.is_owner else f"project:{actor.project}"
    scope = checked_scope(session, actor.by, wanted.scope or default_scope, had=old.scope if old else None)
    own_scopes = (f"agent:{actor.name}", f"project:{actor.run.project if actor.run else actor.project}")
    if actor.by.limited and scope not in own_scopes and not scope.startswith("project:"):
        raise Forbidden(f"scope: this key's decisions stay inside its projects. Use {' or '.join(own_scopes)}.")
    expires_at = _expiry(session, wanted.expires_at)
    if old and expires_at and expires_at <= session.now:
        raise Invalid(
            "expires_at is in the past, so this would end the decision it supersedes and replace it with none."
        )
    if rejected := None if actor.is_owner else earlier_rejection(session, actor, wanted.text, scope):
        rejected.tell_the_agent("it waits for their review")
    holds_at_once = actor.is_owner or (scope in own_scopes and not (rejected or (old and _owner_opened(session, old))))
    decision = Decision(
        id=new_id("dec"),
        version=1,
        text=wanted.text,
        rationale=wanted.rationale,
        scope=scope,
        source=OWNER if actor.is_owner else "agent",
        status="open" if holds_at_once else "proposed",
        expires_at=expires_at,
        author=actor.name,
        project=actor.project if scope == own_scopes[0] and not actor.is_owner else _project_of(scope),
        run_key=actor.run_key,
        supersedes=wanted.supersedes,
        created_at=session.now,
    )
    cite(session, actor, decision.id, 1, wanted.sources)
    session.add(decision)
    _record(session, actor, decision, DecisionFiled)
    if decision.status == "open":
        retire_predecessor(session, actor, decision)
    if not actor.is_owner:
        waits = decision.status == "proposed"
        detail = {"scope": scope} | ({"repeats": rejected.subject_id} if rejected else {})
        item = NewItem("decision", decision.id, decision.text, 1, actor.name, actor.project, waits, detail)
        open_item(session, actor.by, item)
    return decision


def end_decision(session: Session, actor: Actor, decision_id: str, status: str, rationale: str | None) -> Decision:
    """A rationale says why it ended. The earlier one stays with the earlier version."""
    decision = get_decision(session, actor, decision_id, hold=True)
    if decision.status != status or decision.author != actor.name:
        values = {"status": status, "rationale": rationale or decision.rationale}
        revise(session, actor, _own_and_standing(session, actor, decision_id, "end"), values)
    return decision


def update_decision(session: Session, owner: Owner, decision_id: str, change: DecisionUpdate) -> Decision:
    decision = get_decision(session, as_owner(owner), decision_id, hold=True)
    check_version(change.expected_version, decision.version, "the decision")
    values = change.changes(clearable=("rationale", "expires_at"), without=("expected_version",))
    if "expires_at" in values:
        values["expires_at"] = _expiry(session, change.expires_at)
    if change.scope:
        values["scope"] = checked_scope(session, owner, change.scope, had=decision.scope)
    revise(session, as_owner(owner), decision, values)
    return decision


def promote_decision(session: Session, owner: Owner, decision_id: str, how: Promotion) -> Decision:
    decision = get_decision(session, as_owner(owner), decision_id, hold=True)
    check_version(how.expected_version, decision.version, "the decision")
    if decision.status not in ("open", "proposed"):
        raise Conflict(f"This decision is {decision.status}. Open it again first, or file a new one.")
    scope = checked_scope(session, owner, how.scope, had=decision.scope) if how.scope else decision.scope
    revise(session, as_owner(owner), decision, {"source": OWNER, "status": "open", "scope": scope})
    return decision


def revise(session: Session, actor: Actor, decision: Decision, values: dict[str, Any]) -> None:
    """Make the next version of a held decision, if these values change anything."""
    changes = {name: value for name, value in values.items() if value != getattr(decision, name)}
    if not changes:
        return
    approved = decision.status == "proposed" and changes.get("status") == "open"
    for name, value in changes.items():
        setattr(decision, name, value)
    if approved and decision.status_at(session.now) == "expired":
        raise Conflict(
            "This decision's last day has passed, so no agent would get it. Give it a later one, or close it."
        )
    if changes.keys() & {"scope", "source"}:
        decision.project = _project_of(decision.scope)
    decision.version += 1
    carry_over(session, decision.id, decision.version - 1, decision.version)
    replace_items(session, decision.id, ["decision"])
    _record(session, actor, decision, DecisionChanged)
    if approved:
        retire_predecessor(session, actor, decision)
    if decision.status == "proposed" and "status" not in changes:
        detail = {"scope": decision.scope}
        item = NewItem("decision", decision.id, decision.text, decision.version, decision.author, detail=detail)
        open_item(session, actor.by, item)


def retire_predecessor(session: Session, actor: Actor, decision: Decision) -> None:
    old = hold_decision(session, decision.supersedes) if decision.supersedes else None
    # The owner may have made the old one their own while the proposal waited.
    if old and old.status in ("open", "proposed") and (decision.author == OWNER or old.source != OWNER):
        revise(session, actor, old, {"status": "superseded"})


def _own_and_standing(session: Session, actor: Actor, decision_id: str, verb: str) -> Decision:
    decision = get_decision(session, actor, decision_id, hold=True)
    if not actor.is_owner and (decision.source == OWNER or decision.author != actor.name):
        raise Forbidden(f"An agent can {verb} only its own decisions. Ask the owner with orbit_message.")
    if decision.status not in ("open", "proposed"):
        raise Conflict(f"The decision {decision_id} is already {decision.status}.")
    return decision


def _owner_opened(session: Session, decision: Decision) -> bool:
    """Whether it stands as the owner approved or edited it, so that a replacement needs their approval too."""
    current = session.get_one(DecisionVersion, (decision.id, decision.version))
    return decision.status == "open" and current.changed_by == OWNER


def _project_of(scope: str) -> str | None:
    kind, name = split_scope(scope)
    return name if kind == "project" else None


def _expiry(session: Session, text: str | None) -> datetime | None:
    expires_at = session.moment(text, end_of_day=True, ahead=True)
    if expires_at and expires_at <= session.now:
        warn("expires_at is in the past, so no run will be given this decision.")
    return expires_at


def _record(session: Session, actor: Actor, decision: Decision, event: type[DecisionEvent]) -> None:
    decision.updated_at = session.now
    session.flush()
    wording = {name: getattr(decision, name) for name in WORDING}
    made = {"changed_by": actor.name, "created_at": session.now}
    session.add(DecisionVersion(decision_id=decision.id, version=decision.version, **made, **wording))
    _reindex(session, decision)
    title = short_title(decision.text)
    publish(
        session,
        event(
            actor.by,
            title,
            decision.id,
            actor.agent_id,
            decision.project,
            actor.run_key,
            version=decision.version,
            status=decision.status,
            scope=decision.scope,
        ),
    )


def _reindex(session: Session, decision: Decision) -> None:
    if decision.status != "open":
        index.remove(session, decision.id)
        return
    title = short_title(decision.text)
    document = Document(
        decision.id,
        "decision",
        title,
        None,
        "authoritative" if decision.source == OWNER else "conclusion",
        decision.project,
        OWNER if decision.source == OWNER else decision.author,
        decision.created_at,
        decision.version,
        expires_at=decision.expires_at,
        audience=None if split_scope(decision.scope)[0] in (EVERYONE, "project") else decision.scope,
    )
    index.put(session, document, index.analyse("", f"{decision.text}\n\n{decision.rationale or ''}".strip()))
