from decimal import ROUND_HALF_UP, Decimal


def dollars(amount: float) -> str:
    """Rounded as the written number would be. The float nearest to 0.075 is below it, and would give $0.07."""
    cents = Decimal(str(round(amount, 9))).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return "<$0.01" if amount > 0 and not cents else f"${cents:,}"


def spend(amount: float | None, runs_without_cost: int = 0) -> str:
    """A cost, or a total with what it lacks."""
    runs = f"{runs_without_cost:,} run{'s' * (runs_without_cost != 1)}"
    if not runs_without_cost:
        return "Unknown" if amount is None else dollars(amount)
    return f"{dollars(amount)} + {runs} of unknown cost" if amount else f"Unknown ({runs})"
