"""In which order a destination's pending notices are tried.

Notices about one thing, such as an agent's missed runs, form a line and arrive in the order in which they happened.
Lines do not wait for each other, so a notice that the receiver refuses holds up nothing else.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

from app.notifications.models import Notice

FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(hours=1)
_URGENT = ("problem.raised", "problem.cleared", "inbox.opened")
# One run clears both kinds of each pair, with one notice.
_CLEARED_WITH = {"incomplete_run": "failed_run", "failed_wake": "missed_run"}
_SHORT_BACKLOG = 10
_HURRY_AT_MOST_EVERY = timedelta(minutes=1)
_ATTEMPTS_BEFORE_OVERTAKING = 6


def retry_delay(attempts: int) -> timedelta:
    """The wait after this many failed attempts."""
    return min(FIRST_RETRY * (1 << min(attempts - 1, 12)), LONGEST_RETRY)


def subject_of(notice: Notice) -> Hashable:
    if not notice.type.startswith("problem."):
        return notice.subject_id or notice.id
    data = notice.payload["data"]
    kind = data.get("kind") or data["kinds"][0]
    return data["agent_id"] or data["project"], _CLEARED_WITH.get(kind, kind)


def due_lines(pending: Sequence[Notice], now: datetime) -> list[list[Notice]]:
    """Oldest first. Where the receiver is failing or behind, alarms go first, and new notices before retries."""
    by_subject = defaultdict(list)
    for notice in pending:
        by_subject[subject_of(notice)].append(notice)
    lines = [line for line in by_subject.values() if is_due(line[0], now) or _hurried(line, now)]
    if len(pending) > _SHORT_BACKLOG or any(notice.attempts for notice in pending):
        return sorted(lines, key=lambda line: (line[0].type not in _URGENT, line[0].attempts))
    # Only each line's first, so that a receiver that keeps up gets everything in the order in which it happened.
    return [lines[0][:1]] if lines else []


def is_due(notice: Notice, now: datetime) -> bool:
    """A time further off than any retry is from before the clock was set back."""
    return not now < notice.next_attempt_at <= now + 2 * LONGEST_RETRY


def _hurried(line: list[Notice], now: datetime) -> bool:
    """News behind a notice that waits for its retry brings that retry forward."""
    first = line[0]
    if not first.attempts:
        return False
    tried_at = first.next_attempt_at - retry_delay(first.attempts)
    return line[-1].created_at > tried_at and (first.attempts == 1 or now - tried_at >= _HURRY_AT_MOST_EVERY)


def overtaker(refused: Notice, behind: Sequence[Notice], now: datetime) -> Notice | None:
    """A receiver may never take some notice. The latest news behind that one is then tried, unless it is a recovery."""
    news = [notice for notice in behind if notice.type != "problem.cleared"]
    stuck = refused.attempts >= _ATTEMPTS_BEFORE_OVERTAKING
    return news[-1] if stuck and news and is_due(news[-1], now) else None
