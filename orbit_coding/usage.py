"""What a session has used, from the forms in which the two clients count it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    """None is unknown. As in a heartbeat, `input_tokens` includes those read from a cache and written to it."""

    cost_usd: float | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None

    @classmethod
    def of_claude(cls, by_model: Mapping[str, Mapping[str, Any]]) -> "Usage":
        """From a `modelUsage`. The model is the one that cost most, since a small one does chores beside it."""
        if not by_model:
            return cls()
        cost, fresh, cached, written, output = (
            sum(each.get(name) or 0 for each in by_model.values())
            for name in ("costUSD", "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")
        )
        model = max(by_model, key=lambda name: by_model[name].get("costUSD") or 0)
        return cls(round(cost, 9) or None, fresh + cached + written, cached, written, output, model)

    @classmethod
    def of_codex(cls, counts: Mapping[str, Any], model: str | None) -> "Usage":
        """`codex exec` and transcripts spell the names with underscores, and the app server with capitals."""
        known = {name.replace("_", "").lower(): int(count or 0) for name, count in counts.items()}
        names = ("inputtokens", "cachedinputtokens", "cachewriteinputtokens", "outputtokens")
        all_input, cached, written, output = (known.get(name, 0) for name in names)
        return cls(None, all_input, cached, written, output, model)

    @property
    def tokens(self) -> int | None:
        known = [each for each in (self.input_tokens, self.output_tokens) if each is not None]
        return sum(known) if known else None

    def plus(self, other: "Usage") -> "Usage":
        mine, theirs = self._amounts(), other._amounts()
        total = {name: round(mine.get(name, 0) + theirs.get(name, 0), 9) for name in mine | theirs}
        return Usage(**total, model=other.model or self.model)

    def minus(self, earlier: "Usage") -> "Usage":
        before = earlier._amounts()
        rest = {name: round(amount - before.get(name, 0), 9) for name, amount in self._amounts().items()}
        # Totals that have gone down were counted from zero again.
        return Usage(**rest, model=self.model) if min(rest.values(), default=0) >= 0 else self

    def as_arguments(self) -> dict[str, Any]:
        """For a heartbeat."""
        return {name: value for name, value in {**vars(self), "tokens": self.tokens}.items() if value is not None}

    def _amounts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model" and value is not None}
