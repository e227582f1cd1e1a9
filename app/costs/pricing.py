"""From tokens to dollars."""

import re
from collections.abc import Callable
from typing import Any

from app.costs.models import Price

# Makers name a snapshot of a model by its date. Any other ending, such as -mini, is another model at another price.
_SNAPSHOT = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")


def find_price(model: str | None, look_up: Callable[[str], Price | None]) -> Price | None:
    return (look_up(model) or look_up(_SNAPSHOT.sub("", model))) if model else None


def cost_at(price: Price, run: Any) -> float | None:
    """`run` has the token columns of a run. None if they do not say enough for this price."""
    if None in (run.input_tokens, run.output_tokens) or price.input_usd is None or price.output_usd is None:
        return round(run.tokens * price.blended_usd / 1e6, 9) if run.tokens and price.blended_usd is not None else None
    cached, written = run.cached_tokens or 0, run.cache_write_tokens or 0
    millionths: float = (
        (all_input(run) - cached - written) * price.input_usd
        + cached * (price.input_usd if price.cached_usd is None else price.cached_usd)
        + written * (price.input_usd if price.cache_write_usd is None else price.cache_write_usd)
        + run.output_tokens * price.output_usd
    )
    # Nothing but zeros is what a client sends when it fills in every argument.
    return round(millionths / 1e6, 9) if run.tokens else None


def all_input(run: Any) -> int:
    """`input_tokens` includes the cache's, unless it is smaller than they are: Anthropic's API counts them apart."""
    given: int = run.input_tokens or 0
    of_cache: int = (run.cached_tokens or 0) + (run.cache_write_tokens or 0)
    return given if given >= of_cache else given + of_cache
