"""Front matter as people type it. YAML alone would read `Issue #5 fix` as "Issue", and refuse `Re: prices`."""

import json
import re
from itertools import count
from typing import Any

import yaml

from app.core.arguments.warnings import warn

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.{0,20000}?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# Text copied from a web page has a no-break space after a key, where YAML wants an ordinary one.
_PASTED_SPACE = re.compile(r"^([\w -]+:)\xa0", re.MULTILINE)
# A property's value or a list's item, with the deeper lines that continue it.
_VALUE = re.compile(
    r"^(?P<indent> *)(?P<lead>(?P<name>\w[^:\n]*):[ \t]+|-[ \t]+)(?P<value>\S.*(?:\n+(?P=indent) +\S.*)*)", re.MULTILINE
)
_HASHTAG_IN_LIST = re.compile(r"(?<=[\[,])\s*(#[^\s,\]][^,\]\n]*)")
_NESTED = re.compile(r"- |[\w -]+:(\s|$)")


def split(text: str) -> tuple[dict[str, Any], str]:
    """The properties, by their names in lower case, and the rest of the note."""
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    # This loader leaves every value text, so that `no`, `1.10` and `007` stay as they were typed.
    source = _VALUE.sub(_as_typed, _PASTED_SPACE.sub(r"\1 ", match[1] or ""))
    try:
        loader = yaml.BaseLoader(source)
        top = loader.get_single_node()
        if top is not None and not isinstance(top, yaml.MappingNode):
            return {}, text
        pairs = loader.construct_pairs(top, deep=True) if top else []
    except (yaml.YAMLError, RecursionError) as error:
        reason = getattr(error, "problem", "it cannot be parsed")
        warn(f"The front matter is not valid YAML ({reason}), so it was kept as text and not read.")
        return {}, text
    properties: dict[str, Any] = {}
    for typed, value in pairs:
        name = str(typed).strip().lower()
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        if value:
            properties[next(each for each in names if each not in properties)] = value
    return properties, text[match.end() :]


def _as_typed(found: re.Match[str]) -> str:
    value, name = found["value"], (found["name"] or "").strip().lower()
    start = found["indent"] + found["lead"]
    is_title = name == "title"
    if (not name and _NESTED.match(value)) or (re.match(r"#(\s|$)", value) and not is_title):
        return found[0]
    # `[[Note]]` is a wiki link, and a title is never a list.
    if value[0] in "\"'|>" or (value[0] in "[{" and not is_title and not value.startswith("[[")):
        for reading in (value, _HASHTAG_IN_LIST.sub(lambda tag: _quoted(tag[1]), value)):
            if _is_yaml(f"value: {reading}"):
                return start + reading
    if value.count("[") > value.count("]") and (not is_title or value.rstrip().endswith(" [")):
        # A list that was begun and never closed: there is no telling where it should end.
        return found[0]
    return start + _quoted(value)


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def _is_yaml(text: str) -> bool:
    try:
        yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return False
    return True
