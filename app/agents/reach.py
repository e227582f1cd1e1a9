"""Which agents a key may act as when it is limited to some projects and bound to no agent."""

from sqlalchemy import column, select, table, text

from app.access.models import Key
from app.core.principal import Principal
from app.core.storage.models import FeedItem
from app.core.storage.session import Session
from app.events import AgentCreated
from app.projects.service import GENERAL, visible_projects

# Their models are in `runs`, which is built on this package.
_RUNS = table("runs", column("agent_id"), column("project"))
_ITEMS = table("run_items", column("agent_id"), column("project"), column("relation"))


def within_reach(session: Session, by: Principal, agent_ids: list[str], home: str | None) -> bool:
    """An agent is in its own project, in those that it has worked in, and in those of a limited key that made it.

    `home` is its own project. Several ids stand for the agent that merging them would make.
    """
    if not by.limited or (home and by.sees(home)):
        return True
    ran = select(_RUNS.c.project).where(_RUNS.c.agent_id.in_(agent_ids))
    shipped = select(_ITEMS.c.project).where(
        _ITEMS.c.agent_id.in_(agent_ids), text("relation = 'shipped'"), _ITEMS.c.project.is_not(None)
    )
    # As a list, by which the indexes find the work, or show that there is none.
    seen = visible_projects(session, by)
    if any(session.scalar(work.where(work.selected_columns[0].in_(seen)).limit(1)) for work in (ran, shipped)):
        return True
    first = select(FeedItem.kind, FeedItem.key_id).where(FeedItem.agent_id.in_(agent_ids)).order_by(FeedItem.id)
    kind, key_id = session.execute(first.limit(1)).first() or (None, None)
    maker = session.get(Key, key_id) if kind == AgentCreated.kind and key_id else None
    if maker and maker.projects and any(map(by.sees, maker.projects)):
        return True
    if home or any(session.scalar(work.limit(1)) for work in (ran, shipped)):
        return False
    # It has done nothing yet, so it is where its first call would have put its work.
    return maker is None or (not maker.projects and by.sees(GENERAL))
