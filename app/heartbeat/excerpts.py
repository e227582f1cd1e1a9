"""Long texts first come as excerpts, so that none crowds out the rest. They then grow into the room that is left."""

from collections.abc import Iterable, Iterator, Sequence

from app.core.arguments.fields import excerpt
from app.core.storage.session import Session
from app.heartbeat import candidates
from app.heartbeat.budget import Cut, lengthen
from app.heartbeat.schemas import ActiveDecision, BareDecision, LastRun, Opened

_SHORTEST_RATIONALE_CHARS = 40


def with_short_rationale(decisions: Iterable[ActiveDecision], limit: int) -> list[ActiveDecision]:
    return [
        each.model_copy(update={"rationale": excerpt(each.rationale, limit)})
        if each.rationale and len(each.rationale) > limit
        else each
        for each in decisions
    ]


def ever_shorter(decisions: list[ActiveDecision], excerpt_chars: int) -> Iterator[Sequence[BareDecision]]:
    yield with_short_rationale(decisions, excerpt_chars)
    yield (short := with_short_rationale(decisions, _SHORTEST_RATIONALE_CHARS))
    yield [BareDecision(**dict(each)) for each in short]


def with_short_summary(last: LastRun, limit: int) -> LastRun:
    return last.model_copy(update={"summary": last.summary and excerpt(last.summary, limit)})


def grow_excerpts(
    session: Session, result: Opened, room: int, decisions: list[ActiveDecision], runs: list[tuple[LastRun, LastRun]]
) -> None:
    """`decisions` have their whole texts. `runs` are pairs of a run in the result, and the same with all its text."""
    rationales = {each.id: each.rationale for each in decisions}
    reasons = [
        (each, Cut(each.rationale, whole))
        for each in result.active_decisions
        if each.rationale and (whole := rationales[each.id]) and whole != each.rationale
    ]
    entries = {each.id: each for each in result.active_knowledge if each.truncated}
    # One character more than could fit, so that a text which is still incomplete is never taken for the whole.
    longest = max((len(each.content) for each in entries.values()), default=0) + max(room, 0) + 1
    texts = [
        (entries[longer.id], Cut(entries[longer.id].content, longer.content))
        for longer in candidates.knowledge_texts(session, list(entries), longest)
    ]
    summaries = [(shown, Cut(shown.summary or "", run.summary or "")) for shown, run in runs if shown != run]

    # "false" is a character longer than "true".
    lengthen([cut for _, cut in (*texts, *reasons, *summaries)], max(room - len(texts), 0))
    for entry, cut in texts:
        entry.content, entry.truncated = cut.shown, cut.shown != cut.whole
    for decision, cut in reasons:
        decision.rationale = cut.shown
    for last, cut in summaries:
        last.summary = cut.shown
