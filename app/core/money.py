from decimal import ROUND_HALF_UP, Decimal


def dollars(amount: float) -> str:
    """Rounded as the written number would be. The float nearest to 0.075 is below it, and would give $0.07."""
    cents = Decimal(str(round(amount, 9))).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return "<$0.01" if amount > 0 and not cents else f"${cents:,}"
