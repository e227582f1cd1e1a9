from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from app.core.arguments.inputs import Input
from app.core.views import View
from app.projects.schemas import ProjectView

Rate = Annotated[float, Field(ge=0, le=1e6)]


class Rates(Input):
    """In dollars for a million tokens."""

    never_empty = ("input_usd", "cached_usd", "cache_write_usd", "output_usd", "blended_usd")

    input_usd: Rate | None = None
    cached_usd: Rate | None = Field(None, description="Input that was read from the cache. Default: input_usd.")
    cache_write_usd: Rate | None = Field(None, description="Input that was written to the cache. Default: input_usd.")
    output_usd: Rate | None = None
    blended_usd: Rate | None = Field(None, description="For runs that report only a total of tokens.")

    @model_validator(mode="after")
    def _can_price_a_run(self) -> Self:
        split = (self.input_usd, self.output_usd, self.cached_usd, self.cache_write_usd)
        only_blended = self.blended_usd is not None and all(rate is None for rate in split)
        if None in (self.input_usd, self.output_usd) and not only_blended:
            raise ValueError("A price needs both input_usd and output_usd, or only blended_usd")
        return self


class PriceView(View):
    model: str
    input_usd: float | None
    cached_usd: float | None
    cache_write_usd: float | None
    output_usd: float | None
    blended_usd: float | None
    updated_at: datetime


class ChangedPrice(PriceView):
    runs_changed: int = Field(description="How many runs now have another cost.")


class Unpriced(BaseModel):
    model: str
    runs: int


class Prices(BaseModel):
    items: list[PriceView]
    unpriced: list[Unpriced] = Field(description="The models of runs whose cost is unknown.")


class ProjectSpend(ProjectView):
    month_cost_usd: float
    month_runs_without_cost: int
    paused: bool = Field(description="It is over its budget, so no run opens in it.")
