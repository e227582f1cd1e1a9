from collections.abc import Callable
from functools import partial

from app.core.tools.registry import Call, tool
from app.heartbeat.closing import check_out
from app.heartbeat.opening import check_in, search_for_task
from app.heartbeat.schemas import Closed, HeartbeatInput, Opened


@tool("heartbeat", writes=True, slow="task")
def heartbeat(call: Call, args: HeartbeatInput) -> Callable[[], Opened | Closed]:
    """Call this first and last in every run. Status running opens a run and returns its run_id with your instructions,
    the decisions to follow, trusted knowledge, your messages, answers, ready tasks and state; if paused is true, stop.
    With that run_id it keeps the run alive. Status idle or failed with that run_id closes it; one left open is flagged
    to the owner."""
    if call.by.run_key:
        args.run_id, args.started_at, args.ended_at = call.by.run_key, None, None
    if args.status != "running":
        return partial(check_out, call, args)
    return partial(check_in, call, args, search_for_task(call, args))
