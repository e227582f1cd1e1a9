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
    published_by: str | None = Field(description="The site whose document describes the client, if it has one.")
    returns_to_this_computer: bool = Field(description="If so, any program on it could be the one that asks.")
    free_agent_id: str = Field(description="An id made from the client's name that no agent or key has.")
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
