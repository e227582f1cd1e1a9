"""Keeping a search's result within `max_chars`."""

import json

from app.core.arguments.fields import excerpt
from app.core.arguments.warnings import warn
from app.search.schemas import Found

_SHORTEST_SNIPPET = 80


def fit_within(found: Found, max_chars: int, warnings: list[str]) -> None:
    """Drops hits from the end, and then shortens the best. `warnings` is the list that `warn` adds to."""

    def excess() -> int:
        # With a space after each comma and colon, so that it fits however a client writes it out.
        return len(json.dumps(found.model_dump(mode="json") | {"warnings": warnings}, ensure_ascii=False)) - max_chars

    if not found.hits or excess() <= 0:
        return
    warn("Cut to fit max_chars. Raise it for more.")
    while len(found.hits) > 1 and excess() > 0:
        found.hits.pop()
    best = found.hits[0]
    for field in ("snippet", "title"):
        if (over := excess()) > 0:
            text = getattr(best, field)
            setattr(best, field, excerpt(text, max(len(text) - over, _SHORTEST_SNIPPET)))
    if excess() > 0:
        found.hits.clear()
