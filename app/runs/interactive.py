"""The runs of the owner's own sessions in a coding agent. That one is idle, or files nothing, is no problem."""

from app.runs.models import Run
from orbit_coding import SESSION_PREFIX

IS_INTERACTIVE = Run.run_id.startswith(SESSION_PREFIX)


def is_interactive(run: Run) -> bool:
    return run.run_id.startswith(SESSION_PREFIX)
