"""An agent quotes a price that the price list does not have."""

from app.conflicts.jobs import check_for_conflicts
from web.demo import Demo

_NOTES = (
    "# Call with a design studio\n\nThey have nine people and want to move before their renewal. "
    "We quoted Pro at $59 a month.\n\nThey will answer by Friday."
)


def fill(demo: Demo) -> None:
    demo.ago(minutes=16)
    demo.call("pipeline", "heartbeat", status="running", task="Write up this morning's sales call")
    demo.wait(70)
    notes = demo.call("pipeline", "result", content=_NOTES)
    demo.call("pipeline", "heartbeat", status="idle", summary="Filed the call notes", cost_usd=0.04)
    check_for_conflicts.handler(demo.runtime, notes["id"])
