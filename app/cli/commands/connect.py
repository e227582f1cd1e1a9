from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.access.snippets import MCP_CLIENTS, Connection, all_snippets, mcp_snippet, server_entry
from app.cli.client_configs import ClientConfig, config_path
from app.cli.client_hooks import Hooks
from app.cli.client_keys import agent_of, bound_key, kept_key, shared_key
from app.cli.local_files import own_path
from app.cli.output import CommandError, Json, print_json, say

_NAMES = ", ".join(MCP_CLIENTS)


def command(
    client: Annotated[str | None, typer.Argument(help=f"{_NAMES}. Without one, every set-up is printed.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Add it to the client's configuration file.")] = False,
    project: Annotated[list[str] | None, typer.Option(help="Make a key limited to this project. Repeatable.")] = None,
    agent: Annotated[str | None, typer.Option(help="Make a key bound to this agent. Default: CLIENT-PROJECT.")] = None,
    here: Annotated[bool, typer.Option("--here", help="For the current folder only, not for all your work.")] = False,
    file: Annotated[Path | None, typer.Option(help="Write to this file in place of the usual one.")] = None,
    name: Annotated[str, typer.Option(help="What the client calls the server.")] = "orbit",
    hooks: Annotated[
        bool, typer.Option("--hooks", help="As --write, and record each session of Claude Code or Codex as a run.")
    ] = False,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="With --hooks: file prompts and answers too.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back what --hooks added.")] = False,
    as_json: Json = False,
) -> None:
    if transcripts and not hooks:
        raise CommandError("--transcripts works only together with --hooks.")
    if client is None:
        if write or file or project or agent or here or hooks or undo:
            raise CommandError(f"Name the client to set up: {_NAMES}.")
        url, key = shared_key()
        snippets = all_snippets(Connection(url, key, name, own_path(), agent_of(url, key)))
        if as_json:
            print_json({"items": [asdict(snippet) for snippet in snippets]})
        else:
            say("\n\n".join(f"# {each.title}. {each.where}\n{each.text}" for each in snippets))
        return

    client = _known(client, here)
    if undo:
        if write or file or project or agent or transcripts:
            raise CommandError("--undo takes back all that --hooks added. It goes with no option but --here.")
        _report(Hooks(client, this_folder=here).remove(), as_json)
        return
    hooked = Hooks(client, this_folder=here) if hooks else None
    config = None
    if write or file or hooks:
        config = ClientConfig(client, file or config_path(client, this_folder=here), this_folder=here)
    earlier = config.earlier(name) if config else None
    ignored = config is not None and config.keep_out_of_git()
    if agent or project:
        url, key = bound_key(client, agent, project, earlier)
    else:
        url, key = kept_key(earlier) if earlier else shared_key()
    connection = Connection(url, key, name, own_path())
    snippet = mcp_snippet(client, connection, this_folder=here)
    notes = []
    if config and hooked:
        notes = hooked.install(config, connection, transcripts=transcripts)
    elif config:
        config.add(name, server_entry(client, connection))
    if as_json:
        print_json(asdict(snippet) | {"file": config and str(config.path)} | ({"notes": notes} if notes else {}))
    elif config:
        say(f"Added {name} to {config.path}. Restart {snippet.title} to use it.")
        if ignored:
            say("The file holds a key, so git is set to ignore it.")
        for note in notes:
            say(note)
    else:
        typer.echo(snippet.where, err=True)
        say(snippet.text)


def _report(note: str, as_json: bool) -> None:
    if as_json:
        print_json({"notes": [note]})
    else:
        say(note)


def _known(typed: str, here: bool) -> str:
    client = "-".join(typed.lower().replace("_", " ").split())
    if client not in MCP_CLIENTS:
        raise CommandError(f"{typed!r} is not one of {_NAMES}. `orbit connect` alone prints the set-up of others too.")
    if here and client == "claude-desktop":
        raise CommandError("Claude Desktop has no settings for one folder. Leave out --here.")
    return client
