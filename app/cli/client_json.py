"""Changing a JSON file so that all which did not change keeps its bytes."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    # The white space before it and after it.
    before: str
    after: str
    # In an object, its name and the text from there to the value.
    name: str | None
    label: str
    text: str
    value: Any


def rewritten(text: str, value: Any) -> str:
    """`text`, made to say `value`. What is new is laid out like its neighbours."""
    if not (body := text.strip()):
        return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    indent = re.search(r"\n([ \t]+)\S", body)
    layout = _Layout(indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n")
    start = text.index(body)
    return text[:start] + layout.edited(body, json.loads(body), value, layout.newline) + text[start + len(body) :]


class _Layout(NamedTuple):
    indent: str
    newline: str

    def edited(self, text: str, old: Any, new: Any, margin: str) -> str:
        """`margin` is the white space before the member that has this value."""
        if json.dumps(old) == json.dumps(new):
            return text
        if not (old and new and isinstance(old, dict | list) and isinstance(new, type(old))):
            return self._written(new, margin)
        members = list(_members(text))
        first, last = members[0], members[-1]
        # On one line, the first member has no space before it and the others may have.
        usual = last.before if len(members) > 1 or "\n" in last.before else " "
        pieces = self._of_object(members, new, usual) if isinstance(new, dict) else self._of_list(members, new, usual)
        texts = [
            (before if number else first.before) + piece + (after if number < len(pieces) - 1 else "")
            for number, (before, piece, after) in enumerate(pieces)
        ]
        return text[0] + ",".join(texts) + text[len(text[:-1].rstrip()) :]

    def _of_object(self, members: list[_Member], new: dict[str, Any], usual: str) -> list[tuple[str, str, str]]:
        # Of two members with one name, the last counts.
        counting = {each.name: each for each in members}
        pieces = []
        for each in members:
            if each.name is not None and each.name in new:
                value = new[each.name] if counting[each.name] is each else each.value
                pieces.append(
                    (each.before, each.label + self.edited(each.text, each.value, value, each.before), each.after)
                )
        for name in (name for name in new if name not in counting):
            pieces.append((usual, f"{self._written(name, usual)}: {self._written(new[name], usual)}", ""))
        return pieces

    def _of_list(self, members: list[_Member], new: list[Any], usual: str) -> list[tuple[str, str, str]]:
        pieces, unused = [], list(members)
        for value in new:
            if same := next((each for each in unused if json.dumps(each.value) == json.dumps(value)), None):
                unused.remove(same)
            pieces.append((same.before, same.text, same.after) if same else (usual, self._written(value, usual), ""))
        return pieces

    def _written(self, value: Any, margin: str) -> str:
        if "\n" not in margin:
            return json.dumps(value, ensure_ascii=False)
        line = self.newline + margin.rpartition("\n")[2]
        return json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", line)


def _members(text: str) -> Iterator[_Member]:
    """Of a valid object or list that is not empty. The last one's `after` is left to the bracket."""
    position = 1
    while position < len(text):
        start = value_start = _after_space(text, position)
        name = None
        if text[0] == "{":
            name, name_end = _DECODER.raw_decode(text, start)
            value_start = _after_space(text, _after_space(text, name_end) + 1)
        value, end = _DECODER.raw_decode(text, value_start)
        mark = _after_space(text, end)
        after = text[end:mark] if text[mark] == "," else ""
        yield _Member(text[position:start], after, name, text[start:value_start], text[value_start:end], value)
        position = mark + 1


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space
    return space.end()
