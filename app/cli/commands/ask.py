import os
import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from app.cli.output import CommandError, Json, print_json
from orbit_client import Orbit, results
from orbit_wrapper.terminal import complain, plain

_OTHER_OPTION, _DISMISSED, _EXPIRED = 3, 4, 5
# Listing one of these first must not make it the go-ahead.
_REFUSALS = ("no", "reject", "deny", "decline", "cancel", "abort", "stop", "skip")
_YEAR_SECONDS = 366 * 86400


def command(
    question: Annotated[str | None, typer.Argument(help="What to ask the owner.")] = None,
    option: Annotated[list[str] | None, typer.Option(help="A button; repeat it. Default: yes and no.")] = None,
    draft: Annotated[str | None, typer.Option(help="A text to approve or edit. - reads it from stdin.")] = None,
    in_words: Annotated[bool, typer.Option("--in-words", help="No buttons: the owner types the answer.")] = False,
    timeout: Annotated[int | None, typer.Option(min=1, max=_YEAR_SECONDS, help="Seconds until it expires.")] = None,
    default: Annotated[str | None, typer.Option(help="The option that holds if it expires.")] = None,
    agent: Annotated[str | None, typer.Option(help="Default: that of orbit run or of the key, or shell.")] = None,
    project: str | None = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The task that it is about.")] = None,
    ask_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="Go on waiting for an earlier ask.")] = None,
    as_json: Json = False,
) -> None:
    """Ask the owner, wait, and print the draft or the answer.

    The exit status is 0 for the first option or a typed answer, 3 for another option, 4 if the ask was dismissed, and
    5 if it expired without the first option as its default. 1 and 2 are errors.
    """
    if (question is None) == (ask_id is None):
        raise CommandError("Give either a question, or --id to go on waiting for an earlier ask.")
    if in_words and (option or draft):
        raise CommandError("--in-words offers no buttons, so it goes with neither --option nor --draft.")
    if draft == "-" and not (draft := sys.stdin.read()).strip():
        raise CommandError("--draft -: nothing came on stdin, so nothing was asked.")
    wrapped = os.environ.get("ORBIT_AGENT_ID")
    with Orbit() as orbit:
        orbit.agent_id = agent or wrapped or orbit.api.get("/key")["agent_id"] or "shell"
        run_id = os.environ.get("ORBIT_RUN_ID") if orbit.agent_id == wrapped else None
        if ask_id is None:
            ask_id = orbit.ask(
                question,
                options=option or (None if draft or in_words else ["yes", "no"]),
                draft=draft,
                default=default,
                expires_at=(datetime.now(UTC) + timedelta(seconds=timeout)).isoformat() if timeout else None,
                project=project,
                task_id=task,
                run_id=run_id,
            )["id"]
            complain(f"Waiting for the owner to answer {ask_id}.")
        outcome = orbit.wait_for_answer(ask_id, run_id=run_id)
    status = _exit_status(outcome)
    if as_json:
        print_json(outcome)
    else:
        _show(outcome, go_ahead=status == 0)
    raise typer.Exit(status)


def _exit_status(outcome: results.Ask) -> int:
    go_ahead = next((each for each in outcome["options"] if each.lower() not in _REFUSALS), None)
    if outcome["status"] == "dismissed":
        return _DISMISSED
    if outcome["option"] == go_ahead and (go_ahead or outcome["status"] == "answered"):
        return 0
    return _EXPIRED if outcome["status"] == "expired" else _OTHER_OPTION


def _show(outcome: results.Ask, *, go_ahead: bool) -> None:
    """A draft that was not approved is never printed, since a pipe passes it on whatever the exit status."""
    option, text, draft = outcome["option"], outcome["text"], outcome["draft"]
    result = (draft or option or text) if go_ahead else None if draft else option
    if result:
        typer.echo(plain(result) if sys.stdout.isatty() else result, nl=not result.endswith("\n"), color=True)
    said = f"{outcome['status'].capitalize()}{f': {option}' if option else ''}."
    complain(f"{said} {text}" if text and text != result else said)
