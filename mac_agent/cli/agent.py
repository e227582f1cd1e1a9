"""The commands that start the agent or control the running one. Each imports what it needs only when it runs."""

import html
import json
import logging
import sys
import webbrowser
from argparse import Namespace
from contextlib import closing, suppress

from mac_agent.calls import Mac
from mac_agent.catalog import catalog
from mac_agent.cli.commands import say_what_needs_macos
from mac_agent.control.client import Control, NotRunning
from mac_agent.control.messages import RESUME_IN_ORBIT
from mac_agent.hotkey import Hotkey
from mac_agent.macos import workspace
from mac_protocol.errors import Invalid
from mac_protocol.grants import Policy
from orbit_client.private_files import replacing

KEEPS_ITS_SETTINGS = (
    "It keeps the grant, key and settings that it started with; to change them, run `orbit-mac quit` first."
)


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("mac_agent").setLevel(logging.INFO)


def run(mac: Mac, options: Namespace) -> int:
    """Serve the calls that agents send through Orbit, with a mac key in ORBIT_KEY."""
    from mac_agent.control.hosting import Host

    start_logging()
    say_what_needs_macos(mac)
    mac.settings.require_key()
    if mac.settings.kept.paused:
        print("This Mac is paused, and refuses every call until `orbit-mac resume`.", file=sys.stderr)
    with suppress(KeyboardInterrupt), closing(Host(mac, options.agent_id, options.confirm)) as host:
        while not host.agent.ended.wait(0.2):
            if host.failure:
                raise host.failure
    return 0


def refuse_options_of_a_new_agent(mac: Mac, options: Namespace) -> None:
    """They would be ignored, and the owner would believe that they hold."""
    if options.grant or options.read_only or options.air_gap or options.agent_id or options.confirm != "dashboard":
        raise Invalid("orbit-mac is running already, with its own options. Leave these out, or run `orbit-mac quit`.")
    if mac.settings.variables.grant:
        with suppress(NotRunning):
            running = Policy.of_key(Control(mac.settings).status().grant, catalog())
            if running & mac.settings.policy != running:
                raise Invalid(
                    "orbit-mac is running already, and grants more than ORBIT_MAC_GRANT does. "
                    "Unset that, or run `orbit-mac quit`."
                )


def panel(mac: Mac, options: Namespace) -> int:
    """Open the panel. If no agent is running, this starts one, which needs no server and no key."""
    from mac_agent.control.hosting import Host

    control = Control(mac.settings)
    if control.is_running():
        refuse_options_of_a_new_agent(mac, options)
        print(f"Using the agent that runs as process {control.status().pid}. {KEEPS_ITS_SETTINGS}", file=sys.stderr)
        _open_panel(mac, control, only_print=options.print)
        return 0
    start_logging()
    say_what_needs_macos(mac)
    with suppress(KeyboardInterrupt), closing(Host(mac, options.agent_id, options.confirm)) as host:
        _open_panel(mac, control, only_print=options.print)
        print("orbit-mac runs until you press Control-C. `orbit-mac panel` opens the panel again.", file=sys.stderr)
        host.agent.ended.wait()
    return 0


def _open_panel(mac: Mac, control: Control, *, only_print: bool) -> None:
    control.show_panel()
    if not only_print and control.status().shell:
        return
    link = control.panel_url()
    if only_print or not _open_in_browser(mac, link):
        print(link, flush=True)


def _open_in_browser(mac: Mac, link: str) -> bool:
    """The link is never a program's argument, which other users can see."""
    if mac.settings.macos:
        return workspace.open_link(link)
    page = mac.context().state_folder("panel") / "open.html"
    with replacing(page) as file:
        file.write(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
    return webbrowser.open(page.as_uri())


def status(mac: Mac, options: Namespace) -> int:
    """Show whether the agent runs, and how many things need you. Exits with 1 if it does not run."""
    try:
        found = Control(mac.settings).status()
    except NotRunning as error:
        paused = mac.settings.kept.paused
        text = f"{error}{' This Mac is paused.' * paused}"
        print(json.dumps({"running": False, "paused": paused}) if options.json else text)
        return 1
    if options.json:
        print(json.dumps({"running": True} | found.model_dump(mode="json")))
    else:
        print(f"Running as process {found.pid}. {found.summary}.", *found.problems, sep="\n")
    return 0


def pause(mac: Mac, options: Namespace) -> int:
    """Stop what agents and the assistant are doing on this Mac, and refuse their calls until `resume`."""
    mac.settings.kept.set_paused(True)
    with suppress(NotRunning):
        Control(mac.settings).pause()
    print("Paused. Calls are refused until `orbit-mac resume`.")
    return 0


def resume(mac: Mac, options: Namespace) -> int:
    """Take calls again."""
    mac.settings.kept.set_paused(False)
    with suppress(NotRunning):
        (control := Control(mac.settings)).resume()
        if control.status().paused_in_orbit:
            print(f"Resumed here, but still paused in Orbit. {RESUME_IN_ORBIT}")
            return 0
    print("Resumed.")
    return 0


def quit_agent(mac: Mac, options: Namespace) -> int:
    """End the running agent."""
    try:
        Control(mac.settings).quit_and_wait()
    except NotRunning:
        print("orbit-mac was not running.")
    return 0


def hotkey(mac: Mac, options: Namespace) -> int:
    """Show or change the key that brings up the panel, as in control+option+space."""
    if options.keys is not None:
        mac.settings.kept.set_hotkey(Hotkey.parse(options.keys))
        with suppress(NotRunning):
            Control(mac.settings).set_hotkey(options.keys)
    print(mac.settings.kept.hotkey.text)
    return 0
