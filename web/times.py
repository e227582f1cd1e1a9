"""Times as pages show them: in the workspace's zone, with the full time as a tooltip."""

from datetime import date, datetime, timedelta

from markupsafe import Markup

from web.visit import rendering_for

_NEAR_DAYS = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}


def local(moment: datetime) -> datetime:
    return moment.astimezone(rendering_for.get().runtime.settings.zone)


def day(value: date) -> str:
    """`Today`, `Mon 4 Mar`, or with the year when it is another."""
    shown = local(value).date() if isinstance(value, datetime) else value
    today = local(rendering_for.get().now).date()
    if near := _NEAR_DAYS.get((shown - today).days):
        return near
    return f"{shown:%a} {shown.day} {shown:%b}" if shown.year == today.year else f"{shown.day} {shown:%b %Y}"


def clock(moment: datetime, pattern: str = "%H:%M") -> Markup:
    return _time(moment, local(moment).strftime(pattern))


def when(moment: datetime, *, in_sentence: bool = False) -> Markup:
    name = day(moment)
    return _time(moment, f"{name.lower() if in_sentence and name.isalpha() else name}, {local(moment):%H:%M}")


def ago(moment: datetime) -> Markup:
    """`5 min ago` or `in 3 h`, and the day once it is a week away."""
    seconds = (rendering_for.get().now - moment).total_seconds()
    minutes = int(abs(seconds) // 60)
    if minutes >= 7 * 24 * 60:
        return _time(moment, day(moment))
    if minutes < 1:
        return _time(moment, "just now" if seconds > -1 else "in a moment")
    span = f"{minutes} min" if minutes < 60 else f"{minutes // 60} h" if minutes < 24 * 60 else f"{minutes // 1440} d"
    return _time(moment, f"{span} ago" if seconds > 0 else f"in {span}")


def duration(span: timedelta | float) -> str:
    seconds = max(0, round(span.total_seconds() if isinstance(span, timedelta) else span))
    parts = [(seconds // 86400, "d"), (seconds // 3600 % 24, "h"), (seconds // 60 % 60, "min"), (seconds % 60, "s")]
    first = next((place for place, (amount, _) in enumerate(parts) if amount), None)
    if first is None:
        return "under 1 s"
    return " ".join(f"{amount} {unit}" for amount, unit in parts[first : first + 2] if amount)


def _time(moment: datetime, text: str) -> Markup:
    shown = local(moment)
    full = f"{shown:%A} {shown.day} {shown:%B %Y, %H:%M:%S %Z}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(shown.isoformat(timespec="seconds"), full, text)
