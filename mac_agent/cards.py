"""From a plan to the card that waits, and from the owner's edits back to arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mode
from typing import Any

from patiencediff import PatienceSequenceMatcher

from mac_agent.tools import Tool
from mac_protocol.content import as_owner_sees, line
from mac_protocol.errors import Changed, Invalid
from mac_protocol.outcomes import Effect, Proposal
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Target

_ENDING = re.compile(r"\r\n|\r|\n")
_WARNINGS = {
    Risk.SEND: "This reaches other people and cannot be taken back.",
    Risk.DESTRUCTIVE: "This cannot be undone.",
}


def effect_of(tool: Tool, risk: Risk, plan: Plan | None = None) -> Effect:
    reversible, leaves_mac = (plan.reversible, plan.leaves_mac) if plan else (None, None)
    return Effect(
        tool=tool.name,
        risk=risk,
        targets=as_owner_sees(list(plan.targets)) if plan else [],
        reversible=risk not in _WARNINGS if reversible is None else reversible,
        leaves_mac=(risk is Risk.SEND or tool.network) if leaves_mac is None else leaves_mac,
    )


def card_of(plan: Plan, effect: Effect) -> Card:
    if plan.card is None:
        raise RuntimeError(f"{effect.tool} made a {effect.risk} plan without a card.")
    card: Card = as_owner_sees(plan.card)
    return replace(card, warning=card.warning or _WARNINGS.get(effect.risk, ""))


def _edited_value(field: CardField, value: Any) -> Any:
    if isinstance(value, str):
        if field.kind == "list":
            return [part.strip() for part in value.splitlines() if part.strip()]
        return _with_line_endings_of(field.text, value)
    return value


def _with_line_endings_of(shown: str, edited: str) -> str:
    """A text area forgets how lines ended. Each gets its ending back, and a new line gets the most usual one."""
    old_lines, old_endings, lines = _ENDING.split(shown), _ENDING.findall(shown), _ENDING.split(edited)
    endings = [mode(old_endings or ["\n"])] * (len(lines) - 1)
    if len(set(old_endings)) > 1:
        matcher = PatienceSequenceMatcher(None, old_lines[:-1], lines[:-1])
        for _, old_start, old_end, start, end in matcher.get_opcodes():
            kept = min(old_end - old_start, end - start)
            endings[start : start + kept] = old_endings[old_start : old_start + kept]
    return "".join(text + ending for text, ending in zip(lines, [*endings, ""], strict=True))


def _same(shown: Any, value: Any) -> bool:
    if isinstance(shown, bool):
        return str(value).lower() in (("true", "yes") if shown else ("false", "no"))
    if isinstance(shown, Sequence) and not isinstance(shown, str):
        return bool(list(shown) == value)
    return ("" if shown is None else str(shown)) == ("" if value is None else str(value))


def real_edits(tool: Tool, card: Card, edits: Mapping[str, Any]) -> dict[str, Any]:
    """The edits that differ from what the card showed, as arguments."""
    editable = {field.argument: field for field in card.fields if field.argument}
    required = {field.alias or name for name, field in tool.arguments.model_fields.items() if field.is_required()}
    changed = {}
    for name, given in edits.items():
        if name not in editable:
            raise Invalid(
                f'"{line(name)}" cannot be edited on this card. Editable: {", ".join(editable) or "nothing"}.'
            )
        value = _edited_value(editable[name], given)
        if not _same(editable[name].value, value):
            changed[name] = None if value == "" and name not in required else value
    return changed


def _identities(targets: Sequence[Target]) -> list[tuple[str, str, str]]:
    return [(target.kind, target.id or target.label, target.version) for target in targets]


def check_unchanged(proposal: Proposal, effect: Effect, edits: Mapping[str, Any]) -> None:
    if effect.risk.reach > proposal.effect.risk.reach:
        raise Changed(f"The owner approved a {proposal.effect.risk} call, and it is now a {effect.risk} call.")
    if any(field.retargets and field.argument in edits for field in proposal.card.fields):
        return
    if _identities(effect.targets) != _identities(proposal.effect.targets):
        raise Changed("The target changed after the card was made, so nothing was done. Look again and ask anew.")
