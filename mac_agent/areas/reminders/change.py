"""Creates, changes, completes and deletes reminders."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mac_agent import dates
from mac_agent.areas._inputs import AnyCase, Notes, Text, Title
from mac_agent.areas._rows import single
from mac_agent.areas.calendar.names import Directory
from mac_agent.areas.calendar.times import editable
from mac_agent.areas.reminders import store
from mac_agent.areas.reminders.look import AnyReminder, OneReminder, choose
from mac_agent.areas.reminders.reminders import Reminder, priority_name, show_due
from mac_agent.context import Context
from mac_agent.dates import When
from mac_agent.macos.eventkit import REMINDERS, Entity
from mac_agent.tools import Arguments, tool
from mac_protocol.errors import Invalid
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result

_DUE = f"With a time it alerts then; a day alone has no time. {dates.HELP}"


def _named(value: Any) -> Any:
    return priority_name(int(value)) if str(value) in set("0123456789") else value


Priority = Annotated[Literal["none", "low", "medium", "high"], AnyCase, BeforeValidator(_named)]


class CreateReminder(Arguments):
    title: Title = Field(description="What to remember.")
    due: str | None = Field(None, description=_DUE)
    list_name: Text | None = Field(None, alias="list", description="The list's name; by default the default list.")
    notes: Notes | None = None
    priority: Priority | None = None


class UpdateReminder(AnyReminder):
    title: Title | None = Field(None, description="The new title.")
    due: str | None = Field(None, description=f"The new due date. {_DUE}")
    clear_due: bool = Field(False, description="Remove the due date and its alert.")
    notes: Notes | None = Field(None, description="Replaces the notes; empty removes them.")
    priority: Priority | None = None


class CompleteReminder(OneReminder):
    completed: bool = Field(True, description="False opens a completed reminder again.")


def _due(context: Context, text: str | None) -> When | None:
    due = dates.parse(text, context.now, "due") if text else None
    if due and due.first_day != due.last_day:
        raise Invalid("due must be one day, or a day and time.")
    return due


def _due_field(label: str, due: When | None, context: Context) -> CardField:
    # Plain text, so that the owner can add or drop the time as well as change it.
    if due and due.has_time:
        return CardField(label, editable(due.start, context.zone).replace("T", " "), "due")
    return CardField(label, due.first_day.isoformat() if due else None, "due")


def _saving(
    context: Context, directory: Directory, reminder_id: str | None, values: store.Values, heading: str
) -> Callable[[], Result]:
    def perform() -> Result:
        saved = store.save(context, reminder_id, values)
        note = " It repeats, so it is now due again." if values.completed and not saved.completed else ""
        row = saved.row(directory.name(saved.list_id), context.now)
        result = single("reminders", "reminders", f"{heading}{note} Times are in {context.zone}.", row)
        return replace(result, targets=[] if reminder_id else [saved.target])

    return perform


def _plan(
    context: Context, directory: Directory, reminder: Reminder, perform: Callable[[], Result], card: Card
) -> Plan:
    directory.require_writable(reminder.list_id)
    facts = {
        "Reminder": reminder.shown_title,
        "Due": show_due(reminder.due, context.zone),
        "List": directory.name(reminder.list_id),
    }
    fields = [*(CardField(label, value) for label, value in facts.items() if value), *card.fields]
    return Plan(perform, replace(card, fields=fields), [reminder.target], pinned={"id": reminder.id, "query": None})


@tool("reminders", Risk.WRITE, needs=[REMINDERS])
def create_reminder(context: Context, arguments: CreateReminder) -> Plan:
    """Creates a reminder."""
    due, directory = _due(context, arguments.due), Directory(context, Entity.REMINDER)
    chosen = directory.for_new_item(arguments.list_name)
    values = store.Values(chosen.id, arguments.title, arguments.notes, due, priority=arguments.priority)
    fields = [
        CardField("Title", arguments.title, "title"),
        _due_field("Due", due, context),
        CardField("Notes", arguments.notes, "notes", "multiline"),
        CardField("List", directory.name(chosen.id)),
        *([CardField("Priority", arguments.priority)] if arguments.priority else []),
    ]
    return Plan(
        _saving(context, directory, None, values, "Created the reminder."),
        Card("Create reminder", fields, verb="Create"),
        [directory.target(chosen)],
        pinned={"list": chosen.id},
    )


@tool("reminders", Risk.WRITE, needs=[REMINDERS])
def update_reminder(context: Context, arguments: UpdateReminder) -> Plan:
    """Changes a reminder's title, due date, notes or priority. What is not given stays as it is."""
    due = _due(context, arguments.due)
    if due and arguments.clear_due:
        raise Invalid("Give due or clear_due, not both.")
    directory = Directory(context, Entity.REMINDER)
    old = choose(context, directory, arguments, open_ones=True, completed_ones=arguments.include_completed)
    fields = []
    if arguments.title not in (None, old.title):
        fields.append(CardField("New title", arguments.title, "title"))
    if due not in (None, old.due):
        fields.append(_due_field("New due date", due, context))
    if arguments.clear_due and old.due:
        fields.append(CardField("New due date", "None"))
    if arguments.notes not in (None, old.notes):
        fields.append(CardField("Notes now", old.notes or "None", kind="multiline"))
        fields.append(CardField("New notes", arguments.notes, "notes", "multiline"))
    if arguments.priority not in (None, old.priority):
        fields.append(CardField("New priority", arguments.priority))
    if not fields:
        raise Invalid("That would change nothing. Give a new title, due, notes or priority, or clear_due.")
    values = store.Values(None, arguments.title, arguments.notes, due, arguments.clear_due, arguments.priority)
    perform = _saving(context, directory, old.id, values, "Changed the reminder.")
    return _plan(context, directory, old, perform, Card("Change reminder", fields, verb="Change"))


@tool("reminders", Risk.WRITE, needs=[REMINDERS])
def complete_reminder(context: Context, arguments: CompleteReminder) -> Plan:
    """Ticks a reminder off, or opens a completed one again."""
    directory, done = Directory(context, Entity.REMINDER), arguments.completed
    reminder = choose(context, directory, arguments, open_ones=done, completed_ones=not done)
    if reminder.completed == done:
        raise Invalid(f"That reminder is already {'completed' if done else 'open'}.")
    verb, heading = ("Complete", "Completed the reminder.") if done else ("Reopen", "Reopened the reminder.")
    perform = _saving(context, directory, reminder.id, store.Values(completed=done), heading)
    return _plan(context, directory, reminder, perform, Card(f"{verb} reminder", verb=verb))


@tool("reminders", Risk.DESTRUCTIVE, needs=[REMINDERS])
def delete_reminder(context: Context, arguments: AnyReminder) -> Plan:
    """Deletes a reminder for good. For one that is done, use complete_reminder."""
    directory = Directory(context, Entity.REMINDER)
    reminder = choose(context, directory, arguments, open_ones=True, completed_ones=arguments.include_completed)

    def perform() -> Result:
        store.remove(context, reminder.id)
        return Result("Deleted the reminder.", {"id": reminder.id})

    return _plan(context, directory, reminder, perform, Card("Delete reminder", verb="Delete"))
