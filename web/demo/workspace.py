"""Filling the sample workspace, one part after the other."""

from app.core.runtime import Runtime
from web.demo import Demo, DemoClock, conflicts, corrections, files, mac, morning, runner, tables, tasks, team, week
from web.visit import Workspace

# The Mac comes last, because an agent with a key of its own can no longer be called with the shared one.
PARTS = [
    team.fill,
    week.fill,
    tasks.fill_past,
    files.fill,
    tables.fill,
    corrections.fill,
    morning.fill,
    conflicts.fill,
    tasks.fill,
    runner.fill,
    mac.fill,
]


def fill_workspace(runtime: Runtime, clock: DemoClock) -> None:
    runtime.component(Workspace).is_sample = True
    demo = Demo(runtime, clock)
    for fill in PARTS:
        fill(demo)
        demo.ago()
