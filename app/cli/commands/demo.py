import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

from app.access.key_files import ensure_key_files
from app.access.sign_in import welcome_link
from app.cli.output import say
from app.core.settings import Settings
from app.main import open_runtime
from app.serve import Server, leave_busy_threads, listen
from web.demo import DemoClock
from web.demo.workspace import fill_workspace

# The demo takes its zone and model from the environment, and nothing that leads to real data.
_APART = {"database_url": None, "blob_url": None, "public_url": None, "owner_key": None, "host": "127.0.0.1"}


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the dashboard, as well as printing its link.")] = True,
) -> None:
    say("Filling a throwaway workspace with sample data…")
    with TemporaryDirectory(prefix="orbit-demo-") as home:
        settings, clock = Settings.load(home=Path(home), listen_port=port).model_copy(update=_APART), DemoClock()
        with listen(settings) as listener, open_runtime(settings, clock) as runtime:
            ensure_key_files(runtime)
            (settings.home / "server.url").write_text(settings.local_url)
            fill_workspace(runtime, clock)
            server, link = Server(runtime), welcome_link(runtime)
            say(f"\n  {link}\n\nFor another link: ORBIT_HOME={home} orbit open\nCtrl-C stops the demo and deletes it.")
            if browser:
                # A browser in a terminal would wait for the server, and the server for it.
                Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            server.run([listener])
    leave_busy_threads()
