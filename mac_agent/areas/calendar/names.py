"""Gives each calendar or reminder list a name of its own, and finds it again by that name."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from mac_agent.areas._listing import counted
from mac_agent.areas._rows import joined
from mac_agent.areas._titles import by_title, key, offered
from mac_agent.context import Context
from mac_agent.macos import eventkit
from mac_agent.macos.eventkit import Calendar, Entity
from mac_protocol.content import defused, line, owners_line, wrap
from mac_protocol.errors import Ambiguous, Invalid, NotFound
from mac_protocol.results import Item, Result, Target


def own_names(calendars: Sequence[Calendar]) -> dict[str, str]:
    """By id: the title where it is the only one, else "Work (iCloud)", "Work (iCloud 2)" and so on."""
    titles = Counter(key(calendar.title) for calendar in calendars)
    taken, names = set(titles), {}
    for calendar in sorted(calendars, key=lambda calendar: calendar.id):
        name = line(calendar.title)
        if titles[key(name)] > 1:
            title, account = owners_line(name, 120), owners_line(calendar.account, 60)
            suffixes = (account if account and n == 1 else f"{account} {n}".strip() for n in count(1))
            name = next(each for suffix in suffixes if key(each := defused(f"{title} ({suffix})")) not in taken)
            taken.add(key(name))
        names[calendar.id] = name
    return names


class Directory:
    """The calendars, or the reminder lists, as they are now."""

    def __init__(self, context: Context, entity: Entity) -> None:
        found = eventkit.calendars(context, entity)
        self.noun = entity.noun
        self._names = own_names(found)
        self.all = sorted(found, key=lambda calendar: key(self._names[calendar.id]))

    def name(self, calendar_id: str) -> str:
        return self._names.get(calendar_id, "")

    def target(self, calendar: Calendar) -> Target:
        return Target(self.noun, self.name(calendar.id), calendar.id)

    def matching(self, wanted: str) -> list[Calendar]:
        """An id is accepted too, which is how a card keeps its calendar."""

        def name(calendar: Calendar) -> str:
            return self._names[calendar.id]

        by_id = [calendar for calendar in self.all if calendar.id == wanted]
        return by_id or by_title(wanted, self.all, self.noun, lambda calendar: calendar.title, name, name)

    def ids(self, wanted: str | None) -> list[str] | None:
        """The calendars to read; None is all of them."""
        return [calendar.id for calendar in self.matching(wanted)] if wanted else None

    def for_new_item(self, wanted: str | None) -> Calendar:
        fitting = self.matching(wanted) if wanted else self.all
        writable = [calendar for calendar in fitting if calendar.writable]
        if chosen := [calendar for calendar in writable if calendar.default] or (
            writable if len(writable) == 1 else []
        ):
            return chosen[0]
        names, disclosed = offered((self.name(each.id) for each in writable or self.all if each.writable), self.noun)
        if writable:
            raise Ambiguous(f"Ask which {self.noun} is meant: {names}.", disclosed=disclosed)
        if wanted:
            problem = f'The {self.noun} "{line(fitting[0].title)}" is read-only.'
            raise Invalid(f"{problem} These take new items: {names}.", disclosed=disclosed)
        raise NotFound(f"No {self.noun} takes new items.")

    def require_writable(self, calendar_id: str) -> None:
        if not any(calendar.writable for calendar in self.all if calendar.id == calendar_id):
            raise Invalid(
                f'The {self.noun} "{self.name(calendar_id)}" is read-only, so its items cannot be changed.',
                disclosed={f"names of {self.noun}s": 1},
            )

    def overview(self, plural: str) -> Result:
        rows, lines, items = [], [], []
        for calendar in self.all:
            name, account = self.name(calendar.id), line(calendar.account)
            badges = ["Default"] * calendar.default + ["Read-only"] * (not calendar.writable)
            rows.append({"name": name, "account": account, "writable": calendar.writable, "default": calendar.default})
            lines.append("- " + joined(name, account, *map(str.lower, badges)))
            items.append(Item("info", name, account, badges=badges))
        text = counted(len(rows), self.noun) + (".\n" + wrap(plural, "\n".join(lines)) if rows else ".")
        return Result(text, {plural: rows}, items, disclosed={f"names of {self.noun}s": len(rows)})
