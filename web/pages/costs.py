"""The prices of models, and each project's spend and budget."""

from fastapi import Response

from app.core.arguments.fields import ModelName
from app.core.arguments.inputs import Input
from app.costs.budgets import list_project_spend
from app.costs.prices import list_prices, remove_price, set_price
from app.costs.schemas import Rates
from app.projects.schemas import ProjectQuery, ProjectUpdate
from app.projects.service import is_over_budget, update_project
from web.formats import counted
from web.routing import page_router
from web.visit import CurrentVisit

router = page_router()


class Named(Input):
    model: ModelName


@router.get("/settings/costs")
def costs(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        projects = list_project_spend(session, visit.from_query(ProjectQuery))
        return visit.render("costs/settings.html", prices=list_prices(session), projects=projects)


@router.post("/settings/costs/prices")
def save_price(visit: CurrentVisit) -> Response:
    price = visit.runtime.write(set_price, visit.owner, visit.from_form(Named).model, visit.from_form(Rates))
    return visit.back(f"Saved the price of {price.model}. It changed the cost of {counted(price.runs_changed, 'run')}")


@router.post("/settings/costs/prices/remove")
def drop_price(visit: CurrentVisit) -> Response:
    price = visit.runtime.write(remove_price, visit.owner, visit.from_form(Named).model)
    return visit.back(f"Removed the price of {price.model}")


@router.post("/settings/costs/projects/{slug}")
def set_budget(visit: CurrentVisit, slug: str) -> Response:
    with visit.runtime.database.write() as session:
        project = update_project(session, visit.owner, slug, visit.from_form(ProjectUpdate))
        paused = is_over_budget(session, project.slug)
    return visit.back(f"Saved. {project.slug} has spent more, so it is paused" if paused else "Saved")
