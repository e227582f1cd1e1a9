"""What a run reports of its model, tokens and cost. The caller holds the agent's row."""

from dataclasses import dataclass
from functools import partial

from app.agents.models import Agent
from app.core.principal import Principal
from app.core.storage.session import Session
from app.costs.models import Price
from app.costs.pricing import all_input, cost_at, find_price
from app.events import RunCostReported, tell_listeners
from app.runs.models import Run

_COUNTS = ("tokens", "input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")
USAGE_FIELDS = {"cost_usd", "model", *_COUNTS}


@dataclass(frozen=True, kw_only=True)
class Usage:
    cost_usd: float | None = None
    model: str | None = None
    tokens: int | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None


def report_usage(session: Session, by: Principal, agent: Agent, run: Run, usage: Usage) -> None:
    """The numbers are totals so far, so none goes down: not by a 0 that fills a gap, nor by a late heartbeat."""
    if all(getattr(usage, name) is None for name in USAGE_FIELDS):
        return
    before, reported = run.cost_usd, _highest(run.reported_cost_usd, usage.cost_usd)
    run.model = usage.model or run.model
    for name in _COUNTS:
        setattr(run, name, _highest(getattr(run, name), getattr(usage, name)))
    if parts := all_input(run) + (run.output_tokens or 0):
        run.tokens = max(run.tokens or 0, parts)
    if agent.uses_model is None and (reported or run.tokens or run.model):
        agent.uses_model = True
    # A reported 0 may only fill a gap, so a price comes before it.
    price = None if reported or not run.tokens else find_price(run.model or agent.model, partial(session.get, Price))
    if price and (cost := cost_at(price, run)) is not None:
        run.cost_usd, run.priced_as = cost, price.model
    elif reported is not None:
        run.cost_usd, run.priced_as = reported, None
    if run.cost_usd != before:
        reported_it = RunCostReported(by, "Reported its cost", run.id, agent.id, run.project, run.id, status=run.status)
        tell_listeners(session, reported_it)


def _highest(*numbers: float | None) -> float | None:
    return max((number for number in numbers if number is not None), default=None)
