"""Printing. Much of what commands show was written by agents, so it reaches the terminal as text and nothing else."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any

import typer

from orbit_wrapper.terminal import plain

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


class CommandError(Exception):
    """Ends a command with this message and the exit status 1."""


def one_line(text: object, width: int | None = None) -> str:
    line = " ".join(plain(text).split())
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def local_time(moment: str | None) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}" if moment else ""


def say(text: object = "") -> None:
    typer.echo(plain(text))


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str | None = None) -> None:
    """Aligned columns, a row a line. An empty header prints none, and `empty` is said when there are no rows."""
    rows = list(rows)
    if empty and not rows:
        say(empty)
        return
    lines = [[one_line("-" if cell in (None, "") else cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)).rstrip())


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
