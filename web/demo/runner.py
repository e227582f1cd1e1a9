"""A runner on a laptop that has since been closed: a branch to review, a queued task, and one that needs approval."""

from app.access.service import authenticate
from app.runners import ending, registry, starting
from app.runners.approvals import ask_for_approval
from app.runners.schemas import Hello, Offering, Report
from app.runs.acting import as_owner
from app.tasks.adding import add_task
from app.tasks.schemas import TaskCreate
from web.demo import Demo

_RUNNER = "rnr_sample"
_WHO = {"runner_id": _RUNNER, "instance": "sample-workspace"}
_CODER = {"name": "coder", "kind": "claude-code", "project": "importer", "max_usd": 2}
_DIFF = """diff --git a/importer/rows.py b/importer/rows.py
--- a/importer/rows.py
+++ b/importer/rows.py
@@ -8,3 +8,4 @@
 def read_rows(file):
     for row in csv.reader(file):
-        yield Contact(*row)
+        if any(row):
+            yield Contact(*row)
"""
_REPORT = {
    "runner_id": _RUNNER,
    "ending": "finished",
    "summary": "Empty lines are now skipped",
    "answer": "# Empty lines are now skipped\n\nAn empty line ended the whole import with an error. The tests pass.",
    "cost_usd": 0.38,
    "branch": {
        "name": "orbit/skip-empty-lines",
        "folder": "~/code/importer-worktrees/skip-empty-lines",
        "base": "4f1c9a2",
        "head": "b83e07d",
        "diff": _DIFF,
    },
}


def fill(demo: Demo) -> None:
    runtime = demo.runtime
    by = runtime.read(authenticate, (runtime.settings.home / "runner.key").read_text())
    demo.ago(minutes=12)
    runtime.write(registry.greet, by, Hello.parse(_WHO | {"name": "laptop", "agents": [_CODER]}))
    demo.call("coder", "declare", role="Turns tasks into branches", department="engineering")
    _add(demo, "Skip empty lines in an import")
    start = runtime.write(starting.start_next, by, Offering.parse(_WHO | {"free": ["coder"]})).start
    assert start
    demo.wait(170)
    report = Report.parse(_REPORT)
    runtime.write(ending.end_run, by, start.run_id, report, ending.draft_of(report))
    demo.call("reviewer", "task_add", title="Add a test for byte-order marks", assignee="coder", project="importer")
    runtime.write(ask_for_approval, _RUNNER, "coder")
    demo.wait(240)
    _add(demo, "Show progress during a long import")


def _add(demo: Demo, title: str) -> None:
    demo.runtime.write(add_task, as_owner(demo.owner), TaskCreate(title=title, assignee="coder", review=True), None)
