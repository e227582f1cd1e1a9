"""Choosing the claim that stands on a topic, and gathering what is known of it."""

from collections.abc import Iterator
from itertools import groupby, islice

from app.citations.footing import footing_of
from app.citations.marks import outdated
from app.citations.schemas import Linked
from app.citations.subjects import find_subject
from app.conflicts.disputes import disputed, items_about
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.slugs import EVERY_PROJECT, OWNER
from app.core.arguments.warnings import collect_warnings
from app.core.credentials.finding import mask
from app.core.credentials.masking import masked
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.corrections.matching.passages import Passage, passages
from app.corrections.matching.tokens import tokenize
from app.entries.sources import Readable
from app.inbox.service import short_title
from app.index.keywords.catalog import TRUST_LEVELS
from app.runs.acting import Actor, as_owner
from app.runs.items import read_before_shipping
from app.search.reading import read_one
from app.search.routes import owner_search
from app.search.schemas import GetInput, Hit, Search
from app.why.history import Past, cost_of, is_approved, past_of, recipients
from app.why.schemas import Belief, Earlier, Explanation, Objection, Question

_CLAIMS = ("ent_", "dec_")
_SEARCHED, _LISTED = 30, 8
# Of the best hit's relevance: what can be the claim, and what is still worth listing.
_ON_TOPIC, _RELATED = 0.65, 0.45
# A claim that has all the topic's words has at least 0.5.
_FAINT = 0.3
_MOST_SENTENCES = 500
_AS_READ = {"id", "kind", "version", "trust", "status", "project", "author", "rejected", "note"}


def explain(runtime: Runtime, owner: Owner, question: Question) -> Explanation:
    topic, reader = question.topic.strip(), as_owner(owner)
    by_id = topic.startswith(_CLAIMS) and " " not in topic
    with collect_warnings() as warnings:
        wanted = Search(query=topic, project=question.project or EVERY_PROJECT, limit=_SEARCHED)
        hits = [] if by_id else owner_search(runtime, owner, wanted).hits
    answer = Explanation(topic=topic, warnings=warnings)
    with runtime.database.read(snapshot=True) as session:
        standing = [hit for hit in hits if (item := find_subject(session, reader, hit.id)) and item.stands]
        if found := [
            read_one(session, reader, GetInput(id=each)) for each in ([topic] if by_id else _ranked(standing))
        ]:
            claim, *answer.others = _beliefs(session, reader, found, found[0].title if by_id else topic)
            answer.claim = claim
            if any(hit.id == claim.id and hit.relevance < _FAINT for hit in standing):
                answer.warnings.append("Nothing speaks clearly of that. This is only the nearest claim.")
            _gather(session, reader, answer, found[0], claim.statement)
    return masked(answer)


def _ranked(hits: list[Hit]) -> list[str]:
    """First the most trusted of those that are on the topic and not rejected or outdated."""
    claims = [hit for hit in hits if hit.id.startswith(_CLAIMS)]
    if not claims:
        return []
    best = max(hit.relevance for hit in claims)
    near = [hit for hit in claims if hit.relevance >= _ON_TOPIC * best]
    # What an outdated hit rests on has the answer, even if it now shares fewer words with the topic.
    corrected = {hit.outdated.replaced_by or hit.outdated.id for hit in near if hit.outdated}
    near += [hit for hit in claims if hit.id in corrected]
    first = max(near, key=lambda hit: (not hit.rejected, not hit.outdated, TRUST_LEVELS.index(hit.trust), hit.score))
    return [first.id, *(hit.id for hit in hits if hit is not first and hit.relevance >= _RELATED * best)][: 1 + _LISTED]


def _beliefs(session: Session, reader: Actor, found: list[Readable], topic: str) -> Iterator[Belief]:
    ids = [each.id for each in found]
    doubted, marks = disputed(session, ids, reader.by), outdated(session, reader, ids)
    for each in found:
        yield Belief(
            **each.model_dump(include=_AS_READ),
            title=short_title(each.title),
            statement=_nearest(each.content, topic) or short_title(each.title),
            updated_at=each.created_at,
            disputed=each.id in doubted,
            outdated=marks.get(each.id),
        )


def _gather(session: Session, reader: Actor, answer: Explanation, claim: Readable, statement: str) -> None:
    footing, past = footing_of(session, reader, claim.id, claim.version), past_of(session, claim.id)
    filers = [each.author for each in past if each.id == claim.id and each.text == claim.content]
    answer.backed_by = list(dict.fromkeys([*filers[-1:], claim.author, *[OWNER] * is_approved(session, claim.id)]))
    answer.disputes = list(_objections(session, claim.id))
    answer.reasoning, answer.sources, answer.used_by = claim.reasoning, footing.sources, footing.used_by
    opened = [each for each in read_before_shipping(session, claim.run_key or "", claim.id) if each.id != claim.id]
    answer.opened = [Linked(**each.model_dump(include=set(Linked.model_fields))) for each in opened[-_SEARCHED:]]
    answer.earlier = list(_earlier(past, claim, statement))
    answer.given_to, answer.cost = recipients(session, claim.id), cost_of(session, past, footing.sources)


def _objections(session: Session, claim_id: str) -> Iterator[Objection]:
    for item in items_about(session, claim_id, _LISTED):
        assert item.detail
        other = item.detail["new" if item.detail["existing"]["id"] == claim_id else "existing"]
        said = {name: other[name] for name in ("id", "statement", "author", "trust")}
        yield Objection(item_id=item.id, reason=item.detail["reason"], **said)


def _earlier(past: list[Past], claim: Readable, statement: str) -> Iterator[Earlier]:
    """One for each time that the statement changed, from when it was first said that way."""
    said = ((_nearest(each.text, statement), each) for each in past if each.text != claim.content)
    for text, same in groupby(said, lambda pair: pair[0]):
        *_, (_, first) = same
        if text != statement:
            yield Earlier(
                id=first.id, version=first.version, statement=text, author=first.author, created_at=first.created_at
            )


def _nearest(text: str, topic: str) -> str:
    """A short text whole. Of a longer one, the sentence that shares most words with the topic, and has a figure."""
    # A line of a private key is not recognised once it is on its own.
    text = mask(text)
    if len(text) <= MAX_TITLE_CHARS and "\n" not in text.strip():
        return text.strip()
    wanted = {each.key for each in tokenize(topic) if each.is_telling}

    def fit(passage: Passage) -> tuple[bool, int, bool]:
        tokens = tokenize(passage.text)
        shared = len(wanted.intersection(key for each in tokens for key in each.keys))
        return passage.text not in (passage.heading, passage.columns), shared, any(each.is_value for each in tokens)

    best = max(islice(passages(text), _MOST_SENTENCES), key=fit, default=None)
    return excerpt(best.text, 2 * MAX_TITLE_CHARS) if best else ""
