"""A card as a prompt. It is written to stderr, so that a script's output holds only the result."""

import os
import select
import sys
import termios

from mac_agent.asking.wording import card_text
from mac_agent.calls import Call, Edits
from mac_protocol.errors import Stopped
from mac_protocol.outcomes import Proposal


def _answer(call: Call, prompt: str) -> str:
    """One line, or nothing at the end of input. Unbuffered, so that a stop is noticed while waiting."""
    print(prompt, end="", file=sys.stderr, flush=True)
    typed = b""
    while not typed.endswith(b"\n"):
        if call.stop.is_set():
            raise Stopped("The card was withdrawn before the owner answered. Nothing was changed.")
        if select.select([sys.stdin], [], [], 0.1)[0]:
            typed += os.read(sys.stdin.fileno(), 1) or b"\n"
    return typed.decode(errors="replace").strip()


def ask_in_terminal(call: Call, proposal: Proposal, *, unexpected: bool = False) -> Edits | None:
    if unexpected:
        # Whatever was typed before the card appeared is no answer to it.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    editable = {field.argument: field.label for field in proposal.card.fields if field.argument}
    choices = "[y]es, [N]o" + ", [e]dit" * bool(editable)
    edits: dict[str, str] = {}
    while True:
        choice = _answer(call, f"\n{card_text(call, proposal, edits)}\n{proposal.card.verb}? {choices}: ").lower()
        if not (editable and choice in ("e", "edit")):
            return edits if choice in ("y", "yes") else None
        print("Enter keeps a value, - empties it, and \\n starts a new line.", file=sys.stderr)
        for argument, label in editable.items():
            if typed := _answer(call, f"{label}: "):
                edits[argument] = "" if typed == "-" else typed.replace("\\n", "\n")
