from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from app.access.schemas import Projects
from app.core.arguments.fields import Slug
from app.core.arguments.inputs import Input


class AccessRequest(BaseModel):
    id: str
    client_name: str = Field(description="What the client calls itself. Anyone can register under any name.")
    returns_to: str = Field(description="The site or app that will get the access.")
    expires_at: datetime


class Approval(Input):
    """What the client may do. It has no role to choose: a token is always an agent's."""

    never_empty = ("projects", "mac_grant")

    agent_id: Slug
    projects: Projects | None = None
    mac_access: bool = False
    mac_grant: Annotated[str, Field(max_length=2000)] | None = None


class Answered(BaseModel):
    redirect_url: str = Field(description="Where the owner's browser goes next, to hand the answer to the client.")
