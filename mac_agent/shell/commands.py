"""`orbit-mac app`, and what `orbit-mac hotkey` checks on a Mac. Each imports what it needs only when it runs."""

import fcntl
import os
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

from mac_agent.calls import Mac
from mac_agent.cli import agent
from mac_agent.cli.launchd import LoginItem
from mac_agent.control.client import Control, NotRunning
from mac_agent.hotkey import Hotkey
from mac_agent.macos.frameworks import load
from mac_agent.settings import Settings
from mac_agent.shell import carbon, main_thread
from mac_protocol.errors import Invalid, MacError, NotPermitted


def _is_the_only_shell(settings: Settings, stack: ExitStack) -> bool:
    try:
        settings.kept.make_folder()
        fcntl.flock(stack.enter_context((settings.state / "app.lock").open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        raise MacError(f"The folder ~/.orbit-mac cannot be used: {error.strerror}.") from None
    return True


def app(mac: Mac, options: Namespace) -> int:
    """Put Orbit in the menu bar, with a hotkey for the panel. If no agent is running, this starts one."""
    from mac_agent.control.hosting import joined
    from mac_agent.shell.app import Shell

    settings, control = mac.settings, Control(mac.settings)
    if not settings.macos:
        raise NotPermitted("The menu-bar app needs macOS. Elsewhere, `orbit-mac panel` opens the panel in a browser.")
    with ExitStack() as stack:
        is_first = _is_the_only_shell(settings, stack)
        if not is_first or control.is_running():
            agent.refuse_options_of_a_new_agent(mac, options)
        if not is_first:
            with suppress(NotRunning):
                control.show_panel()
            print(f"Orbit is in the menu bar already. {agent.KEEPS_ITS_SETTINGS}", file=sys.stderr)
            return 0
        # Both can fail, which they should before an agent takes calls.
        load("WebKit")
        main_thread.application()
        agent.start_logging()
        stack.callback(mac.close)
        status = stack.enter_context(joined(mac, options.agent_id, options.confirm)).status()
        hosts_the_agent = status.pid == os.getpid()
        if not hosts_the_agent:
            print(f"Using the agent that runs as process {status.pid}. {agent.KEEPS_ITS_SETTINGS}", file=sys.stderr)
        shell = Shell(settings, control, LoginItem(mac, options if hosts_the_agent else None))
        print(f"Orbit is in the menu bar, and its hotkey is {status.hotkey.text}. Control-C ends it.", file=sys.stderr)
        shell.run(stack.close)
    return 0


def hotkey(mac: Mac, options: Namespace) -> int:
    """Show or change the key that brings up the panel, as in control+option+space."""
    settings = mac.settings
    # A running shell holds the present key itself.
    if options.keys is not None and settings.macos and (wanted := Hotkey.parse(options.keys)) != settings.kept.hotkey:
        try:
            if main_thread.has_desktop():
                carbon.try_out(wanted)
        except Invalid:
            raise
        except MacError as error:
            print(f"The key could not be tried out. {error}", file=sys.stderr)
    return agent.hotkey(mac, options)
