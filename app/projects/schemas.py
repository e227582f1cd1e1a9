from datetime import datetime
from typing import Annotated

from pydantic import Field

from app.core.arguments.inputs import Input
from app.core.storage.paging import PageQuery
from app.core.views import View


class ProjectView(View):
    slug: str
    archived: bool
    monthly_budget_usd: float | None
    created_at: datetime


class ProjectQuery(PageQuery):
    archived: bool | None = None


class ProjectUpdate(Input):
    never_empty = ("monthly_budget_usd",)

    archived: bool | None = None
    monthly_budget_usd: Annotated[float, Field(ge=0, le=1e12)] | None = None
