"""Problems: one item for each kind and agent, which counts repeats and clears itself when the agent recovers."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import bindparam, select

from app.core.principal import ORBIT, Owner
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import ProblemCleared, ProblemRaised, publish
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import NewItem, open_item, short_title

PROBLEM_KINDS = (
    "incomplete_run",
    "failed_run",
    "missed_run",
    "empty_runs",
    "over_budget",
    "context_overflow",
    "failed_wake",
    "wake_loop",
    "usage_limit",
    "lapsed_sign_in",
    "missing_price",
)

STANDING_PROBLEMS = Prepared(
    select(InboxItem).where(InboxItem.agent_id == bindparam("agent"), InboxItem.standing_since.is_not(None))
)


def _end(_session: Session, owner: Owner, item: InboxItem, _how: Resolve) -> Snapshot:
    item.standing_since = None
    return {}


def _stand_again(_session: Session, owner: Owner, item: InboxItem, _snapshot: Snapshot) -> None:
    item.standing_since = item.created_at


PROBLEM_ITEMS = [InboxKind(kind, ("dismiss",)) for kind in PROBLEM_KINDS if kind != "wake_loop"]
# No recovery follows a loop that was stopped. Dismiss ends it, so that the next one is news again.
WAKE_LOOP_ITEMS = InboxKind("wake_loop", ("dismiss",), _end, _stand_again)


def standing_problems(session: Session, agent_id: str | None) -> list[InboxItem]:
    # One that this transaction has just cleared is still standing in the table.
    return [item for item in STANDING_PROBLEMS.objects(session, InboxItem, agent=agent_id) if item.standing_since]


def raise_problem(session: Session, new: NewItem, *, notify: bool = True, times: int = 1) -> None:
    """The caller holds the agent's row. A repeat is only counted, unless it is the first to deserve a notice."""
    title, detail = short_title(new.title), (new.detail or {}) | {"notify": notify}
    standing = [item for item in standing_problems(session, new.agent_id) if _repeats(item, new)]
    if standing:
        item = max(standing, key=lambda item: (item.state == "open", item.id))
        item_id, told = item.id, bool((item.detail or {}).get("notify"))
        item.subject_id, item.title, item.detail = new.subject_id, title, detail | {"notify": notify or told}
        item.count += times
        if item.state == "open":
            item.sorted_at = session.now
        if told or not notify or item.state != "open":
            return
    else:
        item_id = open_item(session, ORBIT, replace(new, detail=detail), problem=True, times=times)
    publish(
        session,
        ProblemRaised(
            ORBIT,
            title,
            new.subject_id,
            new.agent_id,
            level="warning",
            item_id=item_id,
            item_kind=new.kind,
            notify=notify,
        ),
    )


def _repeats(item: InboxItem, new: NewItem) -> bool:
    """Dismiss holds until the agent recovers. It covers the failure that the owner saw, and no other."""
    if item.kind != new.kind:
        return False
    return item.state == "open" or item.kind != "failed_run" or item.title == short_title(new.title)


def mark_cleared(session: Session, item: InboxItem) -> None:
    item.standing_since = item.undo = None
    if item.state == "open":
        item.state, item.group, item.resolved_by = "cleared", "recently_actioned", ORBIT.label
        item.resolved_at = item.sorted_at = session.now


def clear_problems(session: Session, agent_id: str, kinds: Collection[str], *, notify: bool = True) -> None:
    """Publishes one `problem.cleared`, however many of these kinds stood."""
    items = [item for item in standing_problems(session, agent_id) if item.kind in kinds]
    for item in items:
        mark_cleared(session, item)
    if items:
        cleared = sorted({item.kind for item in items})
        notified = any((item.detail or {}).get("notify") for item in items)
        text = f"{agent_id} has recovered: {', '.join(cleared).replace('_', ' ')}"
        publish(
            session,
            ProblemCleared(
                ORBIT, text, agent_id=agent_id, item_id=items[-1].id, kinds=cleared, notify=notify and notified
            ),
        )
