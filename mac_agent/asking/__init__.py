"""Asking the owner on the Mac itself: a card as a terminal prompt, as a native dialog or in the panel."""

import sys
import threading
from collections.abc import Callable

from mac_agent.asking.dialog import ask_in_dialog
from mac_agent.asking.terminal import ask_in_terminal
from mac_agent.calls import Call, Edits
from mac_agent.settings import Settings
from mac_protocol.errors import Refused
from mac_protocol.outcomes import Proposal

Ask = Callable[[Call, Proposal], Edits | None]  # None declines. The card is withdrawn once `call.stop` is set.

_one_card = threading.Lock()


def ask_here(settings: Settings, call: Call, proposal: Proposal, *, terminal: bool = True) -> Edits | None:
    """For a card that may come at any moment. Pass `terminal=False` where the standard streams serve something else."""
    with _one_card:
        if terminal and sys.stdin.isatty():
            return ask_in_terminal(call, proposal, unexpected=True)
        if settings.macos:
            return ask_in_dialog(call, proposal)
    raise Refused("This call needs the owner's approval, and without a terminal or macOS no card can be shown here.")
