"""A natural-language-inference model, for pairs that pass the same-subject test but are worded too differently.

Such a model calls almost any two sentences with different figures a contradiction, whatever they are about. So where
a figure or name differs, it is asked something else: with the same figure in both, would they say the same?
Likewise for a denial: without its "not", would it follow from the other?
"""

import re
import threading

from app.conflicts.detector.claims import Claim
from app.conflicts.detector.rules import Clash, by_polarity, can_deny, difference, keeps_its_subject, overlap_of
from app.conflicts.detector.subjects import is_said_last, overlap
from app.index.meaning.loading import CannotLoad
from app.index.meaning.torch_models import load_model

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

_SURE, _LIKELY = 0.9, 0.5
_NOT = re.compile(r"\b(?:^do not|no longer|not|never|no) ", re.IGNORECASE)


class InferenceModel:
    def __init__(self, name: str) -> None:
        self._model = load_model("CrossEncoder", name)
        # Its tokenizer refuses to be shared between threads.
        self._turn = threading.Lock()
        self._labels = {label.lower(): place for place, label in self._model.config.id2label.items()}
        if not {"contradiction", "entailment"} <= self._labels.keys():
            raise CannotLoad("it is no inference model: its labels must include contradiction and entailment")

    def confirms(self, suspected: Clash) -> bool:
        existing, new = suspected.existing.clause, suspected.new.clause
        if suspected.difference != "negation":
            existing_words, new_words = suspected.words
            same = new.replace(new_words, existing_words, 1)
            if self._odds(same, existing, "entailment") < _SURE:
                return False
            # "A dry run of the migration" implies the migration too, so it must mostly hold the other way as well.
            return _only_goes_on(suspected) or self._odds(existing, same, "entailment") >= _LIKELY
        denial, statement = (claim.clause for claim in by_polarity(suspected.existing, suspected.new))
        return (
            self._odds(statement, _NOT.sub("", denial), "entailment") >= _SURE
            and self._odds(denial, statement, "contradiction") >= _SURE
        )

    def _odds(self, premise: str, hypothesis: str, label: str) -> float:
        with self._turn:
            scores = self._model.predict([(premise, hypothesis)], apply_softmax=True, show_progress_bar=False)
        return float(scores[0][self._labels[label]])


def _only_goes_on(suspected: Clash) -> bool:
    """The new sentence says all that the existing one does, and only then something more."""
    words, new = overlap_of(suspected), suspected.new
    return not (words.existing.all or words.new.narrowing) and is_said_last(new, words.new.all, words.shared)


def doubt(existing: Claim, new: Claim) -> Clash | None:
    """What the clash would be, if the pair is worth asking the model about."""
    if existing.negated != new.negated:
        return Clash(existing, new, "negation") if _may_deny(*by_polarity(existing, new)) else None
    found = difference(existing, new)
    return found if found and all(found.words) and overlap_of(found).maybe_same_subject else None


def _may_deny(denial: Claim, statement: Claim) -> bool:
    if not (statement.is_sentence and _NOT.search(denial.clause) and can_deny(denial, statement)):
        return False
    words = overlap(denial, statement)
    if not words.maybe_same_subject or words.existing.narrowing or words.existing.leading:
        return False
    # One shared word is only a topic: "refund requests rose".
    return keeps_its_subject(statement, words) and (len(words.shared) > 1 or statement.linked)
