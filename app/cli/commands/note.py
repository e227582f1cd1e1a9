import sys
from typing import Annotated

import typer

from app.cli.output import CommandError, Json, one_line, print_json, say
from app.cli.owner import owner_client
from orbit_formats.decoding import decode


def command(
    text: Annotated[list[str] | None, typer.Argument(help="The note, in Markdown. Without it, stdin is read.")] = None,
    title: Annotated[str | None, typer.Option(help="Default: the first line.")] = None,
    project: Annotated[str | None, typer.Option(help="Default: general.")] = None,
    trust: Annotated[str | None, typer.Option(help="exploratory, conclusion, or authoritative for knowledge.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    ref: Annotated[str | None, typer.Option(help="Write a new version of the entry with this ref.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Add to the end of the entry that --ref names.")] = False,
    find: Annotated[str | None, typer.Option(help="Replace only this passage of it.")] = None,
    expires: Annotated[str | None, typer.Option(help="Its last day or moment, such as 2031-01-31 or 7d.")] = None,
    as_json: Json = False,
) -> None:
    content = " ".join(text) if text and text != ["-"] else _piped_text()
    if find is not None and not find.strip():
        raise CommandError("--find is empty. Give the passage to replace, or leave it out.")
    how = {"mode": "append" if append else None, "find": find} if append or find else {"kind": "note"}
    with owner_client() as orbit:
        note = orbit.api.post(
            "/entries",
            content=content,
            title=title,
            project=project,
            trust=trust,
            tags=tag,
            ref=ref,
            expires_at=expires,
            **how,
        )
    if as_json:
        print_json(note)
    else:
        outcome = "Already filed as" if note["duplicate"] else "Filed"
        say(f"{outcome} {note['id']} in {note['project'] or 'the whole workspace'}: {one_line(note['title'], 70)}")


def _piped_text() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise CommandError("Give the note's text, or pipe it in.")
    decoded = decode(sys.stdin.buffer.read())
    if decoded is None or decoded.garbled:
        raise CommandError("What was piped in is not text in an encoding that Orbit knows. Convert it to UTF-8.")
    return decoded.text
