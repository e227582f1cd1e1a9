from typing import Annotated

import typer

from app.cli.output import CommandError, Json, local_time, one_line, print_json, print_table, say
from app.cli.owner import owner_client, segment


def command(
    text: Annotated[
        list[str] | None, typer.Argument(help="The decision. Without it, the open ones are listed.")
    ] = None,
    scope: Annotated[
        str | None, typer.Option(help="all (default), agent:ID, project:SLUG, department:SLUG or surface:SLUG.")
    ] = None,
    rationale: Annotated[str | None, typer.Option(help="Why.")] = None,
    expires: Annotated[str | None, typer.Option(help="Its last day or moment, such as 2031-01-31.")] = None,
    source: Annotated[list[str] | None, typer.Option(help="A URL or an id that it rests on. Repeatable.")] = None,
    edit: Annotated[
        str | None, typer.Option(metavar="ID", help="Change this decision: what you give, and no more.")
    ] = None,
    supersede: Annotated[
        str | None,
        typer.Option("--supersede", "--supersedes", metavar="ID", help="Replace this decision with the new one."),
    ] = None,
    done: Annotated[str | None, typer.Option(metavar="ID", help="End this decision as carried out.")] = None,
    close: Annotated[str | None, typer.Option(metavar="ID", help="End this decision as withdrawn.")] = None,
    as_json: Json = False,
) -> None:
    if sum(map(bool, (text or edit, done, close))) > 1:
        raise CommandError("Give one of a decision's text, --done and --close.")
    if edit and (supersede or source):
        raise CommandError("--supersede and --source belong to a new decision, so they do not go with --edit.")
    if not (text or edit) and (rationale or expires):
        raise CommandError("--rationale and --expires belong to a new decision, so give its text too.")
    if not text and (supersede or source):
        raise CommandError("--supersede and --source belong to a new decision, so give its text too.")
    given = {"text": " ".join(text) if text else None, "scope": scope, "rationale": rationale, "expires_at": expires}
    fields = {name: value for name, value in given.items() if value is not None}
    if edit and not fields:
        raise CommandError("--edit needs something to change: a text, --scope, --rationale or --expires.")
    with owner_client() as orbit:
        if edit:
            answer = orbit.api.patch(f"/decisions/{segment(edit)}", **fields)
        elif text:
            answer = orbit.api.post("/decisions", **fields, supersedes=supersede, sources=source)
        elif ending := done or close:
            answer = orbit.api.patch(f"/decisions/{segment(ending)}", status="done" if done else "closed")
        else:
            answer = {"items": list(orbit.api.items("/decisions", status="open", scope=scope))}
    if as_json:
        print_json(answer)
    elif "items" in answer:
        rows = (
            (each["id"], each["scope"], each["author"], local_time(each["expires_at"]), one_line(each["text"], 100))
            for each in answer["items"]
        )
        print_table(("ID", "SCOPE", "BY", "EXPIRES", "DECISION"), rows, empty="No decision is open.")
    else:
        say(f"The decision {answer['id']} for {answer['scope']} is {answer['status']}.")
