"""What agents filed in a period, but for what has been archived since."""

from sqlalchemy import ColumnElement, TextClause, bindparam, exists, func, select, text

from app.briefing.leads import leads_of
from app.briefing.periods import Period
from app.briefing.schemas import Shipped
from app.core.storage.session import Session
from app.entries.models import Entry
from app.files.models import File
from app.runs.models import RunItem
from app.tables.models import Table

SHOWN_PER_AGENT = 5
# A table written row by row is one line, so more filings are read than are shown.
_READ_PER_AGENT = 40

# Spelled out, so that both databases can tell that the partial index applies.
_FILED: tuple[ColumnElement[bool] | TextClause, ...] = (
    text("relation = 'shipped'"),
    ~RunItem.duplicate,
    ~exists().where(Entry.id == RunItem.subject_id, Entry.status == "archived"),
    *(~exists().where(model.id == RunItem.subject_id, model.archived_at.is_not(None)) for model in (File, Table)),
    RunItem.created_at >= bindparam("since"),
    RunItem.created_at < bindparam("until"),
)
_COUNTS = select(RunItem.agent_id, func.count()).where(*_FILED).group_by(RunItem.agent_id)
_STORED = [getattr(RunItem, name) for name in Shipped.model_fields if name not in ("id", "lead")]
_NEWEST = (
    select(RunItem.subject_id.label("id"), *_STORED)
    .where(RunItem.agent_id == bindparam("agent"), *_FILED)
    .order_by(RunItem.created_at.desc())
    .limit(_READ_PER_AGENT)
)


def count_shipped(session: Session, period: Period) -> dict[str, int]:
    counts = session.connection().execute(_COUNTS, {"since": period.since, "until": period.until})
    return dict(counts.all())


def newest_shipped(session: Session, period: Period, agent_ids: list[str]) -> list[Shipped]:
    items: list[Shipped] = []
    for agent_id in agent_ids:
        newest: dict[str, Shipped] = {}
        bounds = {"agent": agent_id, "since": period.since, "until": period.until}
        for row in session.connection().execute(_NEWEST, bounds).mappings().all():
            if row["id"] not in newest and len(newest) < SHOWN_PER_AGENT:
                newest[row["id"]] = Shipped(**row, lead="")
        items += newest.values()
    leads = leads_of(session, [(item.id, item.version) for item in items if item.kind == "entry"])
    for item in items:
        item.lead = leads.get((item.id, item.version), "")
    return items
