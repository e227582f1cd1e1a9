"""The owner's prices, and the runs that a change to them reaches."""

from sqlalchemy import ColumnElement, func, select, update

from app.agents.models import Agent
from app.core.arguments.warnings import did_you_mean
from app.core.errors import NotFound
from app.core.principal import Owner, Principal
from app.core.storage.session import Session
from app.costs.models import Price
from app.costs.pricing import cost_at, find_price
from app.costs.schemas import ChangedPrice, Prices, PriceView, Rates, Unpriced
from app.costs.totals import counted_runs, month_start
from app.events import AgentChanged, PriceChanged, RunCostReported, publish, tell_listeners
from app.runs.models import Run

_MOST_UNPRICED = 50
_MODEL = func.coalesce(Run.model, Agent.model)
_TOKENS = (Run.tokens, Run.input_tokens, Run.cached_tokens, Run.cache_write_tokens, Run.output_tokens)


def list_prices(session: Session) -> Prices:
    runs = counted_runs(session.is_postgres)
    its_model = func.coalesce(func.nullif(runs.c.model, ""), Agent.model).label("model")
    unpriced = select(its_model, runs.c.runs).where(runs.c.agent_id == Agent.id, ~runs.c.has_cost, runs.c.has_tokens)
    model, count = (each := unpriced.subquery()).c.model, func.sum(each.c.runs)
    commonest = select(model, count).where(model.is_not(None)).group_by(model).order_by(count.desc(), model)
    rows = session.execute(commonest.limit(_MOST_UNPRICED), {"now": session.now})
    return Prices(
        items=[PriceView.model_validate(price) for price in session.scalars(select(Price).order_by(Price.model))],
        unpriced=[Unpriced(model=name, runs=runs) for name, runs in rows],
    )


def set_price(session: Session, owner: Owner, model: str, rates: Rates) -> ChangedPrice:
    _hold_agents(session)
    price = session.merge(Price(model=model, updated_at=session.now, **rates.model_dump()))
    publish(session, PriceChanged(owner, f"Set the price of {model}"))
    return _changed(session, owner, price)


def remove_price(session: Session, owner: Owner, model: str) -> ChangedPrice:
    _hold_agents(session)
    if (price := session.get(Price, model)) is None:
        raise NotFound(f"There is no price for {model!r}.{did_you_mean(model, session.scalars(select(Price.model)))}")
    session.delete(price)
    publish(session, PriceChanged(owner, f"Removed the price of {model}"))
    return _changed(session, owner, price)


def follow_agents_model(session: Session, changed: AgentChanged) -> None:
    if "model" in changed.fields:
        _price_again(session, changed.by, (Run.agent_id == changed.agent_id) & Run.model.is_(None))


def _hold_agents(session: Session) -> None:
    """So that no heartbeat is pricing its run by the old price meanwhile."""
    session.execute(select(Agent.id).order_by(Agent.id).with_for_update())


def _changed(session: Session, owner: Owner, price: Price) -> ChangedPrice:
    runs_changed = _price_again(session, owner, _MODEL.startswith(price.model, autoescape=True))
    return ChangedPrice(**dict(PriceView.model_validate(price)), runs_changed=runs_changed)


def _price_again(session: Session, by: Principal, which: ColumnElement[bool]) -> int:
    """Runs with no cost get one, and this month's follow the prices. Earlier months keep what they cost then."""
    prices = {price.model: price for price in session.scalars(select(Price))}
    this_month = Run.started_at >= month_start(session)
    open_to_change = Run.priced_as.is_not(None) & this_month | Run.priced_as.is_(None) & (
        func.coalesce(Run.cost_usd, 0) == 0
    )
    runs = select(Run.id, Run.agent_id, Run.project, Run.status, Run.cost_usd, Run.priced_as, _MODEL.label("model"))
    runs = runs.add_columns(*_TOKENS).where(Run.agent_id == Agent.id, Run.tokens > 0, open_to_change, which)
    changes, budgets = [], {}
    for run in session.execute(runs):
        price = find_price(run.model, prices.get)
        cost = cost_at(price, run) if price else None
        priced_as = price.model if price and cost is not None else None
        if (priced_as or run.priced_as) and (cost, priced_as) != (run.cost_usd, run.priced_as):
            changes.append({"id": run.id, "cost_usd": cost, "priced_as": priced_as})
            budgets[run.agent_id, run.project] = run
    if changes:
        session.execute(update(Run), changes)
    for where, run in budgets.items():
        tell_listeners(session, RunCostReported(by, "Has a new cost", run.id, *where, run.id, status=run.status))
    return len(changes)
