"""Monthly sums of runs, which a sweep fills, and indexes for what grew with the history."""

import sqlalchemy as sa
from alembic import op

revision = "0036"
down_revision = "0035"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_CHANGES = (
    "kind IN ('entry.filed', 'entry.changed', 'decision.filed', 'decision.changed', "
    "'file.stored', 'file.changed', 'table.written', 'table.changed')"
)
# The name, the table, the columns and the condition.
_INDEXES = [
    ("ix_run_spans_agent_id_until", "run_spans", "agent_id until", None),
    ("ix_run_spans_since_agent_id", "run_spans", "since agent_id", None),
    ("ix_run_span_given_span_id", "run_span_given", "span_id", None),
    ("ix_runs_project_started_at_id", "runs", "project started_at id", None),
    ("ix_runs_status_started_at_id", "runs", "status started_at id", "status = 'failed'"),
    ("ix_run_items_agent_id_project", "run_items", "agent_id project", "relation = 'shipped'"),
    ("ix_run_items_subject_id_relation", "run_items", "subject_id relation", None),
    ("ix_file_versions_readers", "file_versions", "readers", "searchable IS NOT NULL"),
    ("ix_entries_knowledge", "entries", "status updated_at id", "trust = 'authoritative'"),
    ("ix_entries_notes", "entries", "status updated_at id", "kind = 'note'"),
    ("ix_entries_status_expires_at", "entries", "status expires_at", "expires_at IS NOT NULL"),
    ("ix_feed_agents_problems", "feed", "agent_id id level", "level != 'info'"),
    ("ix_feed_changes", "feed", "created_at", _CHANGES),
    ("ix_tasks_finished", "tasks", "finished_at id status inbox_kind", "finished_at IS NOT NULL"),
    ("ix_tasks_live", "tasks", "place id", "finished_at IS NULL OR inbox_kind IS NOT NULL"),
    ("ix_tasks_updated_at_id", "tasks", "updated_at id", None),
]
# The name, the event, the condition, and the states of the row whose spans are dropped. No span holds a running run.
_TRIGGERS = [
    ("runs_added", "INSERT", "true", ["NEW"]),
    ("runs_deleted", "DELETE", "true", ["OLD"]),
    (
        "runs_changed",
        "UPDATE OF agent_id, project, surface, status, cost_usd, model, tokens, receipt_id, started_at",
        "OLD.status != 'running' OR OLD.agent_id != NEW.agent_id OR OLD.started_at != NEW.started_at",
        ["OLD", "NEW"],
    ),
]


def upgrade() -> None:
    _create_tables()
    op.drop_index("ix_entries_status_updated_at", "entries")
    op.drop_index("ix_run_items_subject_id", "run_items")
    op.drop_index("ix_tasks_finished", "tasks")
    for name, table, columns, condition in _INDEXES:
        where = sa.text(condition) if condition else None
        op.create_index(name, table, columns.split(), sqlite_where=where, postgresql_where=where)
    for name, event, condition, rows in _TRIGGERS:
        drops = (f"DELETE FROM run_spans WHERE agent_id = {row}.agent_id AND until > {row}.started_at;" for row in rows)
        body, trigger = " ".join(drops), f"CREATE TRIGGER {name} AFTER {event} ON runs FOR EACH ROW WHEN ({condition})"
        if op.get_bind().dialect.name == "sqlite":
            op.execute(f"{trigger} BEGIN {body} END")
        else:
            # A restore into a database that was started once finds the function there.
            function = f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql"
            op.execute(f"{function} AS $$ BEGIN {body} RETURN NULL; END $$")
            op.execute(f"{trigger} EXECUTE FUNCTION {name}()")


def _create_tables() -> None:
    op.create_table(
        "run_spans",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_run_spans")),
    )
    sorts = ["project", "status", "surface", "model"]
    op.create_table(
        "run_span_runs",
        sa.Column("span_id", _SERIAL, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in sorts),
        sa.Column("has_cost", sa.Boolean(), nullable=False),
        sa.Column("has_tokens", sa.Boolean(), nullable=False),
        sa.Column("runs", sa.Integer(), nullable=False),
        sa.Column("cost_usd", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["span_id"], ["run_spans.id"], name=op.f("fk_run_span_runs_span_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("span_id", *sorts, "has_cost", "has_tokens", name=op.f("pk_run_span_runs")),
    )
    op.create_table(
        "run_span_given",
        sa.Column("subject_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("span_id", _SERIAL, nullable=False),
        sa.Column("runs", sa.Integer(), nullable=False),
        sa.Column("last_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["span_id"], ["run_spans.id"], name=op.f("fk_run_span_given_span_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("subject_id", "version", "span_id", name=op.f("pk_run_span_given")),
    )
