from importlib.metadata import version

from fastapi import APIRouter
from pydantic import BaseModel

from app.access.routing import ApiRoute, CurrentRuntime, OwnerRoute, api_router
from app.core.background.jobs import waiting_for_index
from app.core.errors import Unavailable
from app.health.writing import WriteProbe
from app.index import service as index
from app.index.ranking.query import LiveIndex
from app.index.schemas import IndexStatus

open_router = APIRouter(route_class=ApiRoute, tags=["status"])
router = api_router(OwnerRoute, "status")


class Health(BaseModel):
    status: str = "ok"


class Status(BaseModel):
    version: str
    database: str
    embedding_model: str
    index_pending: int
    search: IndexStatus
    timezone: str
    public_url: str


@open_router.get("/healthz")
async def health() -> Health:
    """Answers while the process is alive, whatever the state of its storage."""
    return Health()


@open_router.get("/readyz")
def ready(runtime: CurrentRuntime) -> Health:
    """503 while the database cannot be read or written, or the server is stopping."""
    if runtime.stopping.is_set():
        raise Unavailable("This server is stopping.")
    runtime.component(WriteProbe).check()
    return Health()


@router.get("/status")
def status(runtime: CurrentRuntime) -> Status:
    with runtime.database.read() as session:
        pending, indexed = waiting_for_index(session), index.status(session, runtime.component(LiveIndex))
    return Status(
        version=version("orbit"),
        database=runtime.database.name,
        embedding_model=runtime.settings.embedding_model,
        index_pending=pending,
        search=indexed,
        timezone=runtime.settings.timezone,
        public_url=runtime.settings.base_url,
    )
