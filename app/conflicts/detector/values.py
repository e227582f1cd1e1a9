"""Amounts and dates, in forms that can be compared."""

import math
from dataclasses import dataclass
from typing import Literal

Bound = Literal["exactly", "at most", "at least"]


@dataclass(frozen=True, slots=True)
class Amount:
    """A range, which for most is one number, in the base unit of its dimension."""

    dimension: str
    low: float
    high: float
    bound: Bound = "exactly"
    # "month" in "$49 a month".
    per: frozenset[str] = frozenset()

    @property
    def is_price(self) -> bool:
        return "money" in self.dimension or "percent" in self.dimension

    def measures_like(self, other: "Amount") -> bool:
        # What is free is so in every currency.
        alike = any(
            one.dimension in (two.dimension, two.dimension.partition(":")[0])
            for one, two in ((self, other), (other, self))
        )
        return alike and (self.per <= other.per or other.per <= self.per)

    def agrees_with(self, other: "Amount") -> bool:
        """Two limits of one kind must be the same limit. Otherwise it is enough that both can hold."""
        # A month is 30 or 31 days, and a gigabyte 1,000 or 1,024 megabytes.
        slack = 1.035 if self.dimension in ("duration", "bytes") else 1 + 1e-9
        same_kind = self.bound == other.bound
        (low, high), (other_low, other_high) = (each._span(same_kind) for each in (self, other))
        return low <= other_high + abs(other_high) * (slack - 1) and other_low <= high + abs(high) * (slack - 1)

    def is_kept_by(self, other: "Amount") -> bool:
        """A reply "within 2 hours" keeps a limit of 24."""
        (low, high), (other_low, other_high) = self._span(False), other._span(False)
        return low <= other_low and other_high <= high

    def _span(self, as_written: bool) -> tuple[float, float]:
        if as_written or self.bound == "exactly":
            return self.low, self.high
        return (-math.inf, self.high) if self.bound == "at most" else (self.low, math.inf)


@dataclass(frozen=True, slots=True)
class When:
    """What is known of a time: for each part, such as the month, the values that it may have."""

    # calendar, clock or frequency.
    dimension: str
    parts: tuple[tuple[str, frozenset[int]], ...]

    @property
    def comes_once(self) -> bool:
        """As a weekday does not."""
        return any(part in ("month", "year") for part, _ in self.parts)

    def measures_like(self, other: "When") -> bool:
        return self.dimension == other.dimension and not dict(self.parts).keys().isdisjoint(dict(other.parts))

    def agrees_with(self, other: "When") -> bool:
        theirs = dict(other.parts)
        return all(values & theirs.get(part, values) for part, values in self.parts)


Value = Amount | When


def comparable(one: Value, other: Value) -> bool:
    return type(one) is type(other) and one.measures_like(other)  # type: ignore[arg-type]


def agree(one: Value, other: Value) -> bool:
    return comparable(one, other) and one.agrees_with(other)  # type: ignore[arg-type]
