"""What the owner had selected when they asked. Anyone may have written it, so it reaches the model as data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mac_agent.context import Context
from mac_protocol.content import cut, line, neutral, owners_line, truncated, visible, wrap
from mac_protocol.errors import Invalid

MAX_CHIPS = 50
MAX_SELECTED_CHARS = 20_000
_COUNTED_AS = {"text": "selected texts", "file": "file names", "page": "page addresses"}


@dataclass(frozen=True)
class Chip:
    kind: Literal["text", "file", "page"]
    value: str  # the text, the file's path or the page's address
    title: str = ""  # the page's title, or the app that the text is from


@dataclass(frozen=True)
class Selection:
    text: str  # for the model
    sent: Counter[str]
    notes: list[str]  # for the owner


def selection(chips: Sequence[Chip], context: Context) -> Selection:
    """A file goes by its path alone: reading it takes a tool, and so a grant."""
    if len(chips) > MAX_CHIPS:
        raise Invalid(f"{len(chips)} things are selected, and a request takes at most {MAX_CHIPS}.")
    entries, sent, notes, room = [], Counter[str](), [], MAX_SELECTED_CHARS
    for chip in chips:
        if chip.kind == "file":
            if context.files.is_protected(path := context.files.expand(chip.value)):
                notes.append(f"{owners_line(path.name)} is protected, and was left out.")
                continue
            entries.append(f"File: {context.files.shown(path)}")
        elif chip.kind == "page":
            entries.append(f"Page: {line(chip.title)} | {visible(cut(chip.value, 2000)[0])}")
        else:
            shown, note = truncated(chip.value, room)
            room = max(room - len(shown), 0)
            entries.append(f"Text{f' in {line(chip.title)}' if chip.title else ''}:\n{shown}\n{note}".rstrip())
            if note:
                notes.append(f"Only the first {MAX_SELECTED_CHARS:,} characters of the selected text were sent.")
        sent[_COUNTED_AS[chip.kind]] += 1
    text = wrap("selection", neutral("orbit_context", "\n".join(entries))) if entries else ""
    return Selection(text, sent, list(dict.fromkeys(notes)))
