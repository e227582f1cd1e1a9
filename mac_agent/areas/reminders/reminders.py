"""A reminder as the tools see it, its order, and its row in a result."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from urllib.parse import quote

from mac_agent import dates
from mac_agent.areas._rows import Row, joined
from mac_agent.dates import When
from mac_protocol.content import fold, line
from mac_protocol.results import Item, Target

PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}


def priority_name(number: int) -> str:
    """iCalendar's scale: 1 to 4 is high, 6 to 9 is low."""
    return "none" if not number else "high" if number < 5 else "medium" if number == 5 else "low"


def show_due(due: When | None, zone: tzinfo | None) -> str:
    if due is None:
        return ""
    return dates.show(due.start, zone) if due.has_time else dates.show_day(due.first_day)


@dataclass(frozen=True)
class Reminder:
    id: str
    list_id: str
    title: str
    notes: str
    due: When | None
    priority: str
    completed: bool
    completed_at: datetime | None
    repeats: bool
    modified: float

    @property
    def shown_title(self) -> str:
        return line(self.title) or "(no title)"

    @property
    def link(self) -> str:
        return f"x-apple-reminderkit://REMCDReminder/{quote(self.id, safe='')}"

    @property
    def target(self) -> Target:
        return Target("reminder", self.shown_title, self.id, str(self.modified))

    @property
    def order(self) -> tuple[int, float, str]:
        """Open ones by due date, then those without one, then the completed ones, the latest first."""
        if self.completed:
            return 2, -self.completed_at.timestamp() if self.completed_at else 0, fold(self.title)
        return (0, self.due.start.timestamp(), fold(self.title)) if self.due else (1, 0, fold(self.title))

    def row(self, list_name: str, now: datetime) -> Row:
        zone, due = now.tzinfo, self.due
        overdue = not self.completed and due is not None and due.latest < now
        states = ["overdue"] * overdue + ["completed"] * self.completed + ["repeats"] * self.repeats
        when = f"due {show_due(due, zone)}" if due else "no due date"
        priority = f"{self.priority} priority" if self.priority != "none" else ""
        data = {
            "id": self.id,
            "title": self.shown_title,
            "list": list_name,
            "due": due and (dates.iso(due.start, zone) if due.has_time else due.first_day.isoformat()),
            "overdue": overdue,
            "priority": self.priority,
            "repeats": self.repeats,
            "completed": self.completed,
            "completed_at": self.completed_at and dates.iso(self.completed_at, zone),
        }
        badges = [badge.capitalize() for badge in (*states, priority) if badge]
        opens = ("open_reminder", {"id": self.id})
        return Row(
            joined(self.shown_title, when, ", ".join(states), f"list: {list_name}", priority, f"id: {self.id}"),
            data,
            Item("reminder", self.shown_title, list_name, show_due(due, zone), badges=badges, opens=opens),
            line(self.notes, 300),
        )
