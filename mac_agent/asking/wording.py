"""A card as plain text."""

from mac_agent.calls import Call
from mac_protocol.content import spelled_out
from mac_protocol.outcomes import Proposal


def card_text(call: Call, proposal: Proposal, edits: dict[str, str], most_chars: int | None = None) -> str:
    """Further lines of a value are marked, so that it cannot pose as another field."""
    card = proposal.card
    rows = [f"{card.title} ({proposal.effect.risk}), asked by {call.caller.name}"]
    for field in card.fields:
        value = edits.get(field.argument or "", field.text)
        if most_chars and len(value) > most_chars:
            value = f"{value[:most_chars]}… ({len(value) - most_chars} more characters)"
        rows.append(f"  {field.label}: " + "\n  │ ".join(spelled_out(value).splitlines()))
    return spelled_out("\n".join(filter(None, [*rows, card.note, card.warning and f"Warning: {card.warning}"])))
