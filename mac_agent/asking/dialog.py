"""A card as a native dialog, for where there is no terminal."""

from pathlib import Path

from mac_agent.asking.wording import card_text
from mac_agent.calls import CARD_LIFETIME, Call, Edits
from mac_agent.macos.process import current_stop
from mac_agent.macos.scripts import CANCELLED, Script, ScriptFailed
from mac_protocol.errors import Expired
from mac_protocol.outcomes import Proposal

_DIALOG = Script(Path(__file__).with_name("dialog.js"))
_SHOWN_CHARS = 600  # a dialog does not scroll, but the text field behind Edit does
_EDIT = "Edit…"


def _show(text: str, buttons: list[str], *, answer: str | None = None, warning: bool = False) -> tuple[str, str]:
    seconds = int(CARD_LIFETIME.total_seconds())
    dialog = {"text": text, "buttons": buttons, "answer": answer, "warning": warning, "seconds": seconds}
    reply = _DIALOG.run(dialog, timeout=seconds + 60)
    if reply["button"] is None:
        raise Expired("The card expired. Nothing was changed.")
    return reply["button"], reply["answer"]


def ask_in_dialog(call: Call, proposal: Proposal) -> Edits | None:
    card, edits = proposal.card, dict[str, str]()
    editable = {field.argument: field for field in card.fields if field.argument}
    buttons = ["Decline", *[_EDIT] * bool(editable), card.verb]
    token = current_stop.set(call.stop)
    try:
        while True:
            pressed, _ = _show(card_text(call, proposal, edits, _SHOWN_CHARS), buttons, warning=bool(card.warning))
            if pressed != _EDIT:
                return edits if pressed == card.verb else None
            for argument, field in editable.items():
                shown = edits.get(argument, field.text)
                if (typed := _show(field.label, ["Decline", "Next"], answer=shown)[1]) != shown:
                    edits[argument] = typed
    except ScriptFailed as error:
        if error.number == CANCELLED:
            return None
        raise
    finally:
        current_stop.reset(token)
