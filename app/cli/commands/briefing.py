from typing import Annotated

import typer

from app.briefing.schemas import Briefing
from app.briefing.text import as_text
from app.cli.output import Json, print_json, say
from app.cli.owner import owner_client


def command(
    date: Annotated[str | None, typer.Option(help="A day such as 2031-01-31. Default: today.")] = None,
    since: Annotated[str | None, typer.Option(help="Cover everything from this day or time until now.")] = None,
    week: Annotated[bool, typer.Option("--week", help="Cover the whole week in which the day lies.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    as_json: Json = False,
) -> None:
    with owner_client() as orbit:
        briefing = orbit.api.get("/briefing", date=date, since=since, week=week)
    if as_json:
        print_json(briefing)
    else:
        say(as_text(Briefing.model_validate(briefing), markdown=markdown))
