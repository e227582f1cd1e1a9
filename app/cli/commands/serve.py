import shlex
import threading
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.output import say
from app.core import late_models  # noqa: F401
from app.core.collector import loading_what_lasts
from app.core.credentials.finding import load_rules
from app.core.settings import Settings

if TYPE_CHECKING:
    from app.core.runtime import Runtime


def command(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 7420. 0 takes a free one.")] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes. More than one needs Postgres.")] = 1,
) -> None:
    settings = Settings.load(host=host, listen_port=port)
    if workers == 1:
        # The first heartbeat needs them. They load outside the interpreter, so another core can do it meanwhile.
        threading.Thread(target=load_rules, name="orbit-rules").start()
    with loading_what_lasts():
        from app.serve import serve
    serve(settings, _announce, workers)


def _announce(runtime: "Runtime", first_start: bool) -> None:
    from app.access.sign_in import welcome_link

    settings = runtime.settings
    say(f"Orbit is running at {settings.base_url}")
    if not first_start:
        return
    # The line reads the key from its file, so that no log of the server holds it.
    header = f'"Authorization: Bearer $(cat {shlex.quote(str(settings.home / "agent.key"))})"'
    say(
        f"\nOpen the dashboard (this link works once; `orbit open` gives another):\n  {welcome_link(runtime)}\n"
        f"\nYour key:          {settings.home / 'owner.key'}"
        f"\nYour agents' key:  {settings.home / 'agent.key'}\n"
        "\nConnect Claude Code (`orbit connect` sets up other clients):"
        f"\n  claude mcp add --transport http orbit {shlex.quote(f'{settings.base_url}/mcp')} --header {header}\n"
    )
