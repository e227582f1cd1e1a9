from app.core.tools.registry import Call, tool
from app.heartbeat.closing import check_out
from app.heartbeat.opening import check_in
from app.heartbeat.schemas import Closed, HeartbeatInput, Opened


@tool("heartbeat", writes=True)
def heartbeat(call: Call, args: HeartbeatInput) -> Opened | Closed:
    """Call this first and last in every run. Status running opens a run and returns its run_id with your instructions,
    the decisions to follow, trusted knowledge and your messages; if paused is true, stop. With that run_id it keeps
    the run alive. Status idle or failed with that run_id closes it; one left open is flagged to the owner."""
    return check_in(call, args) if args.status == "running" else check_out(call, args)
