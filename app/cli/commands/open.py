import webbrowser
from typing import Annotated
from urllib.parse import urlsplit

import segno
import typer

from app.cli.output import say
from app.cli.owner import owner_client
from app.core.settings import LOOPBACK_NAMES
from orbit_wrapper.terminal import complain


def command(
    qr: Annotated[bool, typer.Option("--qr", help="Show the link as a QR code, for a phone.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the link, as well as printing it.")] = True,
) -> None:
    with owner_client() as orbit:
        url = orbit.api.post("/sign-in-links")["url"]
    if qr:
        segno.make(url).terminal(compact=True)
    say(url)
    if qr and urlsplit(url).hostname in LOOPBACK_NAMES:
        complain("Only this machine can reach that address. For a phone, start the server with ORBIT_PUBLIC_URL set.")
    if browser and not qr:
        webbrowser.open(url)
