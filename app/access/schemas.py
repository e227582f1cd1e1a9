from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from app.core.arguments.fields import Name, Slug
from app.core.arguments.inputs import Input, Words
from app.core.arguments.slugs import OWNER
from app.core.views import View

Role = Literal["owner", "agent", "mac", "runner"]


def _split_at_commas(names: list[object]) -> list[object]:
    """`--project acme,hr` names two projects, and not one called acme-hr."""
    return [part for name in names for part in (name.split(",") if isinstance(name, str) else [name])]


Projects = Annotated[list[Slug], BeforeValidator(_split_at_commas), Words, Field(min_length=1, max_length=200)]


class KeyCreate(Input):
    never_empty = ("agent_id", "projects", "mac_grant", "calls_per_minute")

    name: Name
    role: Role = "agent"
    agent_id: Slug | None = None
    projects: Projects | None = None
    mac_access: bool = False
    mac_grant: Annotated[str, Field(max_length=2000)] | None = None
    calls_per_minute: Annotated[int, Field(ge=1, le=1_000_000)] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.agent_id == OWNER:
            raise ValueError("agent_id 'owner' is reserved; choose another")
        if self.role == "owner" and (self.agent_id or self.projects):
            raise ValueError("An owner key may use every route, so agent_id and projects need the role agent")
        if self.role == "runner" and (self.mac_access or self.calls_per_minute):
            raise ValueError("A runner key calls no tools, so mac_access and calls_per_minute have no use with it")
        if (self.mac_access or self.role == "mac") and not self.agent_id:
            raise ValueError("agent_id is required: a mac key, and a key with mac_access, must be bound to one agent")
        if self.mac_grant and not self.mac_access:
            raise ValueError("mac_grant narrows Mac access, so it needs mac_access")
        return self


class KeyView(View):
    id: str
    name: str
    role: Role
    hint: str
    agent_id: str | None
    projects: list[str] | None
    mac_access: bool
    mac_grant: str | None
    calls_per_minute: int | None
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyView):
    key: str = Field(description="The secret. It is shown this once.")
