"""Cutting a text into what can be true or false by itself: a sentence, a list's item, a row, a line of settings."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import wrap

LONGEST = 1_000

_WRAPPED = re.compile(r"(?<=[^\n]{55}[a-z,])\n(?=[a-z]+ |[$€£]?\d+[^.)\d])")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs|No)\.)(?<!\bMrs\.)(?<!\bProf\.)\s+(?=[A-Z\"“(*\[À-Þ])|(?<=。)"
)
_HEADING = re.compile(r"\s*(?:#{1,6} +(.+)|\[([^\]]+)\]|\*\*([^*]+)\*\*:?|([^:.]{1,80}):(?: *[{\[])?)\s*")
_BULLET = re.compile(r"^\s*(?:[-*+•>]|\d+[.)]) +")
_TAG = re.compile(r"</?[a-z][a-z\d]*(?: [^<>]{0,200})?>")
_CELL_END = re.compile(r"</t[dh]>\s*(?=<t[dh])")
_SEPARATORS = "|\t,;"


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str
    # The passage before it, under the same heading.
    before: str = ""
    # For a row: the names of its columns. Both have " | " between their cells.
    columns: str = ""


def passages(text: str) -> Iterator[Passage]:
    lines = _WRAPPED.sub(" ", _TAG.sub(" ", _CELL_END.sub(" | ", text)).replace("\r\n", "\n")).split("\n")
    heading = before = columns = separator = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not any(map(str.isalnum, line)):
            separator = separator if separator and separator in line else ""
        elif separator and separator in line:
            yield Passage(_cells(line, separator), heading, columns=columns)
        elif separator := _separator(line, following):
            columns, before = _cells(line, separator), ""
            yield Passage(columns, heading)
        else:
            if titled := _HEADING.fullmatch(line[:LONGEST]):
                heading, before = next(filter(None, titled.groups())), ""
            for sentence in _SENTENCE_END.split(_BULLET.sub("", line).strip().lstrip("# ")):
                for part in wrap(sentence, LONGEST) if len(sentence) > LONGEST else [sentence]:
                    yield Passage(part, heading, before)
                    before = part


def _separator(line: str, following: str) -> str:
    """What parts the cells, if this line is the head of a table."""
    for mark in _SEPARATORS:
        is_prose = mark in ",;" and (f"{mark} " in line or line.rstrip().endswith(mark))
        if mark in line and mark in following and not is_prose:
            return mark
    return ""


def _cells(line: str, separator: str) -> str:
    line = line[:LONGEST].replace("\r", " ").strip().strip("|")
    return " | ".join(cell.strip() for cell in next(csv.reader([line], delimiter=separator), []))
