"""Has the stored texts indexed again in the background: more languages are stemmed, and symbols and tags count."""

from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.execute(
        "INSERT INTO jobs (kind, subject_id, run_at, attempts) "
        "SELECT 'reindex', 'stems', created_at, 0 FROM search_documents LIMIT 1"
    )
