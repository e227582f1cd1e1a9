"""What a clause claims: the words that say what it is about, its values, and whether it denies them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import PERIODS, currency_of
from app.conflicts.detector.answers import answer_in
from app.conflicts.detector.bounds import apply_bounds
from app.conflicts.detector.clauses import asserted_clauses
from app.conflicts.detector.sentences import Sentence, sentences
from app.conflicts.detector.tense import MOMENT, is_passing
from app.conflicts.detector.tokens import Token, tokenise
from app.conflicts.detector.values import Amount, Value
from app.index.arrays import Array

_SKIPPED = lexicon.BE | lexicon.ARTICLES | lexicon.FUNCTION_WORDS | lexicon.PREPOSITIONS | lexicon.NEGATIONS
_VERBAL = lexicon.BE | lexicon.NEGATIONS | lexicon.words("we i can may has have")


@dataclass(slots=True)
class Claim:
    sentence: str
    # The same, after its heading if it means nothing without that. This is what the models read.
    text: str
    clause: str
    tokens: list[Token]
    # The place of each among the tokens, by stem.
    terms: dict[str, int] = field(default_factory=dict)
    # The terms that another claim must have too, for the rules to take it as being about the same.
    core: frozenset[str] = frozenset()
    values: list[Value] = field(default_factory=list)
    # The name that answers "who?", "where?" or "which?", when there can be only one answer.
    answer: list[Token] = field(default_factory=list)
    negated: bool = False
    # It tells of one occasion or moment, so another day may give another figure.
    passing: bool = False
    # The rules leave any other to the model.
    is_plain: bool = False
    # Of `text`, once a check has needed it.
    vector: Array | None = None

    @property
    def words(self) -> set[str]:
        return {token.word for token in self.tokens}

    @property
    def subject_words(self) -> list[str]:
        return [self.tokens[place].word if place >= 0 else stem for stem, place in self.terms.items()]


def claims_in(text: str, title: str = "") -> list[Claim]:
    return [claim for sentence in dict.fromkeys(sentences(text, title)) for claim in _claims(sentence)]


def _claims(sentence: Sentence) -> Iterator[Claim]:
    if sentence.text.rstrip('"”)').endswith("?"):
        return
    clauses = list(asserted_clauses(sentence.text))
    for clause in clauses or [sentence.text]:
        clause, moments = MOMENT.subn("", clause)
        tokens = tokenise(clause)
        claim = Claim(sentence.text, sentence.text, clause, tokens, answer=answer_in(tokens))
        claim.passing = is_passing(tokens, names_a_moment=moments > 0)
        _read_words(claim)
        _add_heading(claim, sentence.heading)
        if not claim.terms:
            # "Our rate is €120" has nothing else to go by.
            worded = ((token.word, at) for at, token in enumerate(tokens) if token.word.isalpha())
            claim.terms = {term_of(word): at for word, at in worded if word not in _SKIPPED}
        claim.core = frozenset(claim.terms.keys() - _details(claim) - {term_of(each.word) for each in claim.answer})
        claim.is_plain = bool(clauses and claim.core) and _has_a_subject(claim)
        if claim.terms:
            yield claim


@lru_cache(maxsize=50_000)
def term_of(word: str) -> str:
    return lexicon.stem(lexicon.OPPOSITES.get(word, word))


def _read_words(claim: Claim) -> None:
    tokens = claim.tokens
    spent, denials = apply_bounds(tokens, sum(token.word in lexicon.DENYING for token in tokens))
    claim.negated = denials % 2 == 1
    claim.values = [token.value for token in tokens if token.value]
    amounts = [value for value in claim.values if isinstance(value, Amount)]
    is_priced = any(amount.is_price for amount in amounts)
    names_a_currency = bool(claim.answer and currency_of(claim.answer[0].word))
    for place, token in enumerate(tokens):
        word, term = token.word, term_of(token.word)
        before = tokens[place - 1].word if place else ""
        if place in spent or word in _SKIPPED or not any(map(str.isalnum, word)):
            continue
        if amounts and word in PERIODS and word.endswith(("ly", "annual")):
            per = {PERIODS[word]}
            claim.values = [replace(v, per=v.per | per) if isinstance(v, Amount) else v for v in claim.values]
        # What we pay for a thing is not what we charge for it.
        elif term in lexicon.PRICING and (is_priced or names_a_currency) and (before, term) != ("we", "pay"):
            claim.terms |= {"price": place} if names_a_currency else {}
        elif _says_something(token, term, before):
            claim.terms.setdefault(term, place)


def _says_something(token: Token, term: str, before: str) -> bool:
    """After an article, "offer" is a thing and "Standard" a name."""
    if term in lexicon.LINKING:
        return before in lexicon.ARTICLES
    return term not in lexicon.FILLERS or (token.is_name and before in lexicon.ARTICLES)


def _add_heading(claim: Claim, heading: str) -> None:
    """ "Price: $49" is about whatever its heading names, and a price under "Competitors" is not ours."""
    is_label = ":" in claim.words and len(claim.terms) - len(claim.answer) <= 1
    is_theirs = "competitor" in heading.casefold() and claim.words.isdisjoint(("we", "i", "our", "my"))
    if (is_label or is_theirs) and heading and not claim.sentence.startswith(heading):
        terms = (term_of(word) for word in re.findall(r"\w+", heading.casefold())[:12] if word not in _SKIPPED)
        claim.terms = {term: -1 for term in terms if term not in lexicon.FILLERS | lexicon.PRICING} | claim.terms
        claim.text = f"{heading}: {claim.sentence}"


def _details(claim: Claim) -> set[str]:
    """The terms that leave the subject as it is: who was given a thing, and what someone was contacted about."""
    tokens = claim.tokens
    for place, token in enumerate(tokens[:-1]):
        if place and tokens[place - 1].word not in lexicon.BEFORE_A_VERB:
            continue
        end = next((at for at in range(place + 1, len(tokens)) if not tokens[at].is_name), len(tokens))
        if end == place + 1:
            continue
        if term_of(token.word) in lexicon.CONTACTING and not claim.negated:
            claim.terms.setdefault("contact", place)
            return {term for term, at in claim.terms.items() if at == place or at >= end}
        is_given = end < len(tokens) and (tokens[end].word in lexicon.ARTICLES or tokens[end].value)
        if term_of(token.word) in lexicon.GIVING and is_given:
            return {term for term, at in claim.terms.items() if place < at < end}
    return set()


def _has_a_subject(claim: Claim) -> bool:
    """Fragments such as "up to 200 characters" and "p = 0.4" have none."""
    first_value = next((place for place, token in enumerate(claim.tokens) if token.value), len(claim.tokens))
    places = [place for term, place in claim.terms.items() if len(term) > 1]
    has_a_verb = any(word in _VERBAL or term_of(word) in lexicon.LINKING for word in claim.words)
    return bool(places) and (min(places) < first_value or has_a_verb)
