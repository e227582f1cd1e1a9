from collections.abc import Iterable
from typing import Annotated, Any

import typer

from app.cli.output import Json, local_time, one_line, print_json, say
from app.cli.owner import owner_client


def command(
    topic: Annotated[list[str], typer.Argument(help="Words, or the id of an entry or a decision.")],
    project: Annotated[str | None, typer.Option(help="Default: all.")] = None,
    as_json: Json = False,
) -> None:
    with owner_client() as orbit:
        answer = orbit.api.get("/why", topic=" ".join(topic), project=project)
    if as_json:
        print_json(answer)
    elif answer["claim"]:
        _print(answer, answer["claim"])
    else:
        say("No entry or decision speaks of that.")


def _print(answer: dict[str, Any], claim: dict[str, Any]) -> None:
    say(one_line(_marked(claim)))
    facts = (claim["id"], claim["kind"], claim["trust"], f"version {claim['version']}", local_time(claim["updated_at"]))
    say(f"  {' · '.join(facts)}")
    if claim["note"]:
        say(f"  {one_line(claim['note'], 400)}")
    _section("Backed by", [", ".join(answer["backed_by"])])
    if mark := claim["outdated"]:
        _section(
            "Outdated", [f"It rests on: {mark['was'] or 'something purged'}", mark["now"] and f"Now: {mark['now']}"]
        )
    _section("Disputed by", (f"{_said(each)}: {each['reason']}" for each in answer["disputes"]))
    evidence = [answer["reasoning"], *map(_source, answer["sources"])]
    evidence += [f"Its run opened {each['title']} ({each['id']})" for each in answer["opened"]]
    _section("Evidence", evidence if any(evidence) else ["None was given."])
    _section("Earlier", (f"{local_time(each['created_at'])}  {_said(each)}" for each in answer["earlier"]))
    given = [
        f"{each['agent_id']}: version {each['version']}, last on {local_time(each['last_at'])}"
        for each in answer["given_to"]
    ]
    _section("Given to", given or ["No run yet."])
    _section("Used by", (f"{each['title']} ({each['id']})" for each in answer["used_by"]))
    _section("Cost", [_cost(answer["cost"])])
    _section("Also on this topic", (_said(each | {"statement": _marked(each)}) for each in answer["others"]))


def _section(heading: str, lines: Iterable[str | None]) -> None:
    if shown := [f"  {one_line(line, 400)}" for line in lines if line]:
        say("\n".join(["", heading, *shown]))


def _marked(claim: dict[str, Any]) -> str:
    ended = [] if claim["status"] in (None, "active", "open") else [claim["status"]]
    marks = ended + [mark for mark in ("disputed", "outdated", "rejected") if claim[mark]]
    return "".join(f"[{mark}] " for mark in marks) + str(claim["statement"])


def _said(claim: dict[str, Any]) -> str:
    return f"{one_line(claim['statement'], 240)} ({claim['author']}, {claim['id']})"


def _source(source: dict[str, Any]) -> str:
    if source["url"]:
        return str(source["url"])
    cited = f"; version {source['version']} was cited" if source["latest_version"] != source["version"] else ""
    return f"{source['title']} ({source['id']}, version {source['latest_version']}{cited})"


def _cost(cost: dict[str, Any]) -> str:
    if not cost["runs"]:
        return "No run worked on it."
    lacking = f", of which {cost['runs_without_cost']} reported no cost" if cost["runs_without_cost"] else ""
    return f"${cost['cost_usd']:,.2f} over {cost['runs']} run{'s' * (cost['runs'] != 1)}{lacking}"
