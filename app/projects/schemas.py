from datetime import datetime

from app.core.arguments.inputs import Input
from app.core.storage.paging import PageQuery
from app.core.views import View


class ProjectView(View):
    slug: str
    archived: bool
    created_at: datetime


class ProjectQuery(PageQuery):
    archived: bool | None = None


class ProjectUpdate(Input):
    archived: bool
