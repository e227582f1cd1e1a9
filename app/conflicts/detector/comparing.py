"""What a new text contradicts in others: the rules' findings, as the model confirms them and adds to them."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Protocol

from app.conflicts.detector.claims import Claim
from app.conflicts.detector.inference import Question
from app.conflicts.detector.matching import Matcher
from app.conflicts.detector.rules import Clash, difference
from app.conflicts.detector.shortlist import Embedding, Statement, nearest, statements

# The rules are mostly right, so the model must be this sure that they are not.
_OVERRULING = -2


class SecondOpinion(Protocol):
    # How many pairs it judges in one check, and how many new sentences of either side it embeds.
    questions: int
    most_embedded: int

    def embedding(self) -> Embedding | None: ...

    def margins(self, questions: Sequence[Question]) -> list[float]:
        """Above 0 for a conflict. Shorter than the questions if it could not answer all."""


def compare(new: Sequence[Claim], texts: Sequence[Sequence[Claim]], judge: SecondOpinion | None) -> list[list[Clash]]:
    """The clashes with each text. A finding of the rules stands unless the model is asked and overrules it."""
    matcher = Matcher(new)
    found = [list(matcher.clashes(claims, one_of=len(texts))) for claims in texts]
    if not (judge and judge.questions):
        return found
    said, known = statements(new), [statements(claims) for claims in texts]
    asked = {
        (at, each.existing.text, each.new.text): None for at, clashes in enumerate(found) for each in clashes
    } | _near(said, known, judge)
    pairs = list(islice(asked, judge.questions))
    margins = judge.margins([(known[at][existing], said[text]) for at, existing, text in pairs])
    verdicts = dict(zip(pairs, margins, strict=False))
    for at, clashes in enumerate(found):
        clashes[:] = [one for one in clashes if _stands(one, verdicts.get((at, one.existing.text, one.new.text), 0))]
    for (at, existing, text), margin in sorted(verdicts.items(), key=lambda each: -each[1]):
        # Of a text's sentences, only the likeliest is blamed.
        if margin > 0 and not any(each.new.text == text or each.existing.text == existing for each in found[at]):
            found[at].append(_described(known[at][existing], said[text]))
    return found


def _stands(clash: Clash, margin: float) -> bool:
    """The model lets two limits pass, as keeping the stricter keeps both. But a reader must know which is the rule."""
    return margin > _OVERRULING or clash.is_of_two_limits


def _near(
    said: dict[str, Statement], known: list[dict[str, Statement]], judge: SecondOpinion
) -> dict[tuple[int, str, str], None]:
    """A sentence that both texts have is no matter of dispute between them."""
    rows = [(at, each) for at, some in enumerate(known) for text, each in some.items() if text not in said]
    columns = list(said.values())
    places = nearest([each for _, each in rows], columns, judge.embedding(), judge.most_embedded) if rows else []
    pairs = ((rows[row][0], rows[row][1][0].text, columns[column][0].text) for row, column in places)
    return {(at, existing, text): None for at, existing, text in pairs if text not in known[at]}


def _described(existing: Statement, new: Statement) -> Clash:
    one, other = max(product(existing, new), key=lambda pair: len(pair[0].terms.keys() & pair[1].terms.keys()))
    return difference(one, other) or Clash(one, other, "negation" if one.negated != other.negated else "other")
