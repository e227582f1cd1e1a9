from importlib.metadata import version

from fastapi import APIRouter
from pydantic import BaseModel

from app.access.routing import ApiRoute, Orbit, OwnerRoute, api_router
from app.core.errors import Unavailable
from app.core.jobs import waiting_for_index
from app.health.writing import WriteProbe
from app.search import service as search
from app.search.schemas import IndexStatus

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
def ready(orbit: Orbit) -> Health:
    """503 while the database cannot be read or written, or the server is stopping."""
    if orbit.stopping.is_set():
        raise Unavailable("This server is stopping.")
    orbit.component(WriteProbe).check()
    return Health()


@router.get("/status")
def status(orbit: Orbit) -> Status:
    with orbit.database.read() as session:
        pending, index = waiting_for_index(session), search.status(session)
    return Status(
        version=version("orbit"),
        database=orbit.database.name,
        embedding_model=orbit.settings.embedding_model,
        index_pending=pending,
        search=index,
        timezone=orbit.settings.timezone,
        public_url=orbit.settings.base_url,
    )
