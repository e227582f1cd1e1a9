import re
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from app.access.routing import ApiRoute, CurrentOwner, CurrentRuntime, OwnerRoute, api_router, runtime_of
from app.core.arguments.fields import Slug
from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.errors import Invalid, NotFound
from app.pings.bodies import KEPT_BYTES, read_output
from app.pings.recording import Ping, record_ping
from app.pings.urls import IssuedUrl, PingUrlRequest, issue_url, revoke_url

owner_router = api_router(OwnerRoute, "agents")
ping_router = APIRouter(route_class=ApiRoute, include_in_schema=False)

_HEADERS = {"Ping-Body-Limit": str(KEPT_BYTES), "Cache-Control": "no-store"}
_EXIT_STATUS = re.compile(r"-?[0-9]{1,10}")


@owner_router.post("/agents/{agent_id}/ping-url", status_code=201)
def make_ping_url(runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug, wanted: PingUrlRequest) -> IssuedUrl:
    """Replaces any earlier one."""
    return runtime.write(issue_url, owner, agent_id, wanted)


@owner_router.delete("/agents/{agent_id}/ping-url", status_code=204)
def revoke_ping_url(runtime: CurrentRuntime, owner: CurrentOwner, agent_id: Slug) -> None:
    runtime.write(revoke_url, owner, agent_id)


@ping_router.api_route("/ping/{rest:path}", methods=["GET", "HEAD", "POST"])
async def take_ping(request: Request) -> Response:
    secret, *endings = [part for part in request.path_params["rest"].lower().split("/") if part] or [""]
    ending, rid = "/".join(endings), request.query_params.get("rid", "").strip()
    if len(rid) > MAX_NAME_CHARS:
        raise Invalid(f"rid can have at most {MAX_NAME_CHARS} characters.")
    # Past 255 too, where Healthchecks stops: Windows has such statuses, and a refusal would hide the failure.
    exit_status = int(ending) if _EXIT_STATUS.fullmatch(ending) else None
    if exit_status is None and ending not in ("", "start", "fail", "log"):
        raise NotFound("A ping URL ends in nothing, /start, /fail, /log or an exit status such as /0.")
    signal = ending if ending in ("start", "fail", "log") else "fail" if exit_status else "success"
    ping = Ping(secret, signal, exit_status, rid, await read_output(request))  # type: ignore[arg-type]
    runtime = runtime_of(request)
    runtime.traffic.note_a_call()
    await runtime.in_transaction(partial(record_ping, ping=ping))
    return PlainTextResponse("OK", headers=_HEADERS)
