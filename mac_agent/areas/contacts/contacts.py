"""A contact as the tools see it, and its row in a result."""

import hashlib
import re
from dataclasses import dataclass

from mac_agent.areas._rows import Row, first_of, joined
from mac_protocol.content import defused, line, owners_line
from mac_protocol.results import Item, Target

MAX_VALUES = 5
_PHONE = re.compile(r"(tel:)?[\d\s()+./‐‑–-]+")
_SIGNIFICANT_DIGITS = 7


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number.replace("(0)", ""))


def is_phone(text: str) -> bool:
    return bool(_PHONE.fullmatch(line(text))) and len(_digits(text)) >= 3


def same_number(one: str, other: str) -> bool:
    """Whether they differ only in punctuation, or in that one lacks the country or area code."""
    short, long = sorted((_digits(one).lstrip("0"), _digits(other).lstrip("0")), key=len)
    return long.endswith(short) if len(short) >= _SIGNIFICANT_DIGITS else _digits(one) == _digits(other)


@dataclass(frozen=True)
class Labelled:
    label: str
    value: str

    def __str__(self) -> str:
        return defused(owners_line(self.value, 254) + (f" ({owners_line(self.label, 40)})" if self.label else ""))


@dataclass(frozen=True)
class Contact:
    id: str = ""
    first_name: str = ""
    middle_name: str = ""
    last_name: str = ""
    company: str = ""
    emails: tuple[Labelled, ...] = ()
    phones: tuple[Labelled, ...] = ()

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.middle_name, self.last_name))) or self.company

    @property
    def shown_name(self) -> str:
        return line(self.name) or "(no name)"

    @property
    def target(self) -> Target:
        # A card has no modification date, so its content is its version.
        return Target("contact", self.shown_name, self.id, hashlib.sha256(repr(self).encode()).hexdigest()[:16])

    def row(self) -> Row:
        company = line(self.company) if self.company != self.name else ""
        data: dict[str, object] = {"id": self.id, "name": self.shown_name, "company": line(self.company)}
        details = {}
        for kind, values in (("emails", self.emails), ("phones", self.phones)):
            shown, hidden = values[:MAX_VALUES], len(values) - MAX_VALUES
            data[kind] = [{"label": line(each.label, 40), "value": line(each.value, 254)} for each in shown]
            if shown:
                details[kind[:-1].title()] = first_of(shown, hidden)
        labelled = (f"{kind.lower()}: {values}" for kind, values in details.items())
        text = joined(self.shown_name, company, *labelled, f"id: {self.id}")
        return Row(text, data, Item("contact", self.shown_name, company, details=details))
