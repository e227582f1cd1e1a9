from typing import Annotated, Any

import typer

from app.cli.output import Json, local_time, one_line, print_json, say
from app.cli.owner import owner_client


def command(
    query: Annotated[list[str], typer.Argument(help="Words or a question. '*' lists the newest.")],
    project: Annotated[str, typer.Option(help="Default: all.")] = "*",
    kind: Annotated[str | None, typer.Option(help="report, note, knowledge, decision, file or table.")] = None,
    min_trust: Annotated[str | None, typer.Option(help="exploratory, conclusion or authoritative.")] = None,
    author: Annotated[str | None, typer.Option(help="An agent's id, or owner.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    since: Annotated[str | None, typer.Option(help="Such as 2031-01-31, 7d, monday or 'last week'.")] = None,
    until: Annotated[str | None, typer.Option(help="A day or time.")] = None,
    limit: Annotated[int, typer.Option(help="At most 50.")] = 10,
    sort: Annotated[str | None, typer.Option(help="relevance, the default, or newest.")] = None,
    max_chars: Annotated[int | None, typer.Option(help="Keep the result within this size, as JSON.")] = None,
    as_json: Json = False,
) -> None:
    filters = {"kind": kind, "min_trust": min_trust, "author": author, "tags": tag, "since": since, "until": until}
    with owner_client() as orbit:
        found = orbit.call(
            "search", query=" ".join(query), project=project, limit=limit, sort=sort, max_chars=max_chars, **filters
        )
    if as_json:
        print_json(found)
        return
    if found["period"]:
        say(f"{_understood(found['period'])}\n")
    for hit in found["hits"]:
        place = hit["scope"] or hit["project"] or "whole workspace"
        facts = (hit["id"], hit["kind"], hit["trust"], place, hit["author"], local_time(hit["created_at"]))
        mark = "".join(f"[{name}] " for name in ("disputed", "outdated", "rejected") if hit.get(name))
        say(f"{mark}{one_line(hit['title'])}\n  {one_line(hit['snippet'], 240)}\n  {' · '.join(facts)}\n")
    if not found["hits"]:
        say("Nothing found.")
    if found["elsewhere"]:
        say(f"Better hits are in: {', '.join(found['elsewhere'])}")


def _understood(period: dict[str, Any]) -> str:
    ends = [f"{word} {local_time(period[end])}" for word, end in (("from", "since"), ("to", "until")) if period[end]]
    parts = [" ".join(ends), period["order"] and f"{period['order']} first"]
    return f'Read "{period["words"]}" as: {", ".join(filter(None, parts))}'
