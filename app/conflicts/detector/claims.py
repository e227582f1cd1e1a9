"""What a clause claims: the words that say what it is about, its values, and whether it denies them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import PERIODS, currency_of
from app.conflicts.detector.answers import answer_in
from app.conflicts.detector.bounds import apply_bounds
from app.conflicts.detector.clauses import asserted_clauses
from app.conflicts.detector.sentences import Sentence, sentences
from app.conflicts.detector.tense import MOMENT, is_passing
from app.conflicts.detector.tokens import Token, tokenise
from app.conflicts.detector.values import Amount, Value, When

# How a word hangs on its clause: by no preposition, by one that narrows the claim or one that does not, or barely.
Link = Literal["direct", "narrowing", "loose", "incidental"]

_SKIPPED = lexicon.BE | lexicon.ARTICLES | lexicon.FIRST_PERSON | lexicon.FUNCTION_WORDS | set("/,$€£¥₹")
_UNTELLING = lexicon.LINKING | lexicon.FILLERS | lexicon.PRICING
_VERBAL = lexicon.BE | lexicon.FIRST_PERSON
_FREQUENCIES = sorted(set(PERIODS.values()))


class Term(NamedTuple):
    # Its place among the clause's tokens.
    place: int
    is_name: bool
    link: Link


@dataclass(slots=True)
class Claim:
    sentence: str
    clause: str
    tokens: list[Token]
    # By stem.
    terms: dict[str, Term] = field(default_factory=dict)
    values: list[Value] = field(default_factory=list)
    # The name that answers "who?", "where?" or "which?", when there can be only one answer.
    answer: list[Token] = field(default_factory=list)
    negated: bool = False
    requires: bool = False
    # Whether it has a word such as "allow" or "offer".
    linked: bool = False
    # It tells of one occasion or moment, so another day may give another figure.
    passing: bool = False
    # The terms that another claim must have too, for the rules to take it as being about the same.
    core: frozenset[str] = frozenset()

    @property
    def is_sentence(self) -> bool:
        """And not a label or an item in a list."""
        return self.sentence.endswith((".", "!")) and len(self.tokens) > 1

    @property
    def dates(self) -> list[When]:
        """Those that come only once, as a weekday does not."""
        times = (value for value in self.values if isinstance(value, When))
        return [time for time in times if any(part in ("month", "year") for part, _ in time.parts)]

    @property
    def subject_words(self) -> list[str]:
        return [self.tokens[term.place].word if term.place >= 0 else stem for stem, term in self.terms.items()]


def claims_in(text: str, title: str = "") -> list[Claim]:
    return [claim for sentence in dict.fromkeys(sentences(text, title)) for claim in _claims(sentence)]


def _claims(sentence: Sentence) -> Iterator[Claim]:
    for clause in asserted_clauses(sentence.text):
        clause, moments = MOMENT.subn("", clause)
        tokens = tokenise(clause)
        words = {token.word for token in tokens}
        claim = Claim(sentence.text, clause, tokens, answer=answer_in(tokens))
        claim.passing = is_passing(tokens, names_a_moment=moments > 0)
        _read_words(claim)
        _add_implied_terms(claim)
        if ":" in words and len(claim.terms) - len(claim.answer) <= 1 and sentence.heading != sentence.text:
            # "Price: $49" is about whatever its heading names.
            claim.terms = dict.fromkeys(_heading_terms(sentence.heading), Term(-1, False, "direct")) | claim.terms
        elif words.isdisjoint(lexicon.FIRST_PERSON) and "competitor" in _heading_terms(sentence.heading):
            claim.terms.setdefault("competitor", Term(-1, False, "direct"))
        if _has_a_subject(claim):
            firm = (name for name, term in claim.terms.items() if term.link in ("direct", "narrowing"))
            claim.core = frozenset(firm).difference(term_of(token.word) for token in claim.answer)
            yield claim


def _add_implied_terms(claim: Claim) -> None:
    """To email someone is to contact them, and what is quoted in a currency is a price."""
    tokens = claim.tokens
    for place, token in enumerate(tokens[:-1]):
        is_verb = place == 0 or tokens[place - 1].word in lexicon.BEFORE_A_VERB
        contacts = is_verb and not claim.negated and lexicon.stem(token.word) in lexicon.CONTACTING
        if contacts and any(each.is_name for each in tokens[place + 1 :]):
            claim.terms["contact"] = claim.terms[term_of(token.word)] = Term(place, False, "incidental")
    if not claim.terms:
        # "Our rate is €120" has nothing else to go by.
        fillers = ((term_of(token.word), place) for place, token in enumerate(tokens))
        claim.terms = {term: Term(place, False, "direct") for term, place in fillers if term in lexicon.FILLERS}
    if claim.answer and currency_of(claim.answer[0].word):
        for name in lexicon.PRICING.intersection(claim.terms):
            claim.terms["price"] = claim.terms.pop(name)


def _has_a_subject(claim: Claim) -> bool:
    """Fragments such as "up to 200 characters" and "p = 0.4" have none."""
    first_value = next((place for place, token in enumerate(claim.tokens) if token.value), len(claim.tokens))
    places = [term.place for name, term in claim.terms.items() if len(name) > 1]
    words = {token.word for token in claim.tokens}
    has_a_verb = claim.linked or claim.negated or not words.isdisjoint(_VERBAL)
    return bool(places) and (min(places) < first_value or has_a_verb)


@lru_cache(maxsize=64)
def _heading_terms(heading: str) -> tuple[str, ...]:
    terms = (term_of(word) for word in re.findall(r"\w+", heading.casefold())[:12] if word not in _SKIPPED)
    return tuple(term for term in terms if term not in _UNTELLING)


@lru_cache(maxsize=50_000)
def term_of(word: str) -> str:
    stem = lexicon.stem(lexicon.OPPOSITES.get(word, word))
    return lexicon.SYNONYM.get(stem, stem)


def _read_words(claim: Claim) -> None:
    tokens = claim.tokens
    denials = sum([_denies(token.word) for token in tokens])
    spent, denials = apply_bounds(tokens, denials)
    claim.negated = denials % 2 == 1
    if len(tokens) > 2 and tokens[-1].word == "free" and tokens[-2].word in lexicon.BE:
        tokens[-1].value = Amount("money", 0, 0)
    claim.values = [token.value for token in tokens if token.value]
    is_priced = any(isinstance(value, Amount) and value.is_price for value in claim.values)
    link: Link = "direct"
    for place, token in enumerate(tokens):
        word, term = token.word, term_of(token.word)
        claim.requires |= term in lexicon.REQUIRING and not (claim.negated and word in ("must", "always"))
        if word in lexicon.PREPOSITIONS:
            link = "narrowing" if word in lexicon.NARROWING else "loose"
        elif word in lexicon.BE or word == ",":
            link = "direct"
        elif token.value or place in spent or word in _SKIPPED or word in lexicon.NEGATIONS:
            claim.linked |= word in ("can", "may", "has", "have")
        elif word in PERIODS and word.endswith(("ly", "annual")):
            _read_period(claim, PERIODS[word], place)
        elif _is_proper_name(tokens, place) or not _says_little(claim, place, term, is_priced):
            hangs: Link = "incidental" if _is_incidental(claim, place) else link
            claim.terms.setdefault(term, Term(place, token.is_name, hangs))
        else:
            claim.linked |= term not in lexicon.FILLERS


def _says_little(claim: Claim, place: int, term: str, is_priced: bool) -> bool:
    # After an article, "offer" or "store" is a thing.
    is_verb = place == 0 or claim.tokens[place - 1].word not in lexicon.ARTICLES
    if (term in lexicon.LINKING and is_verb) or term in lexicon.FILLERS or term in lexicon.DENIALS:
        return True
    return (is_priced and term in lexicon.PRICING) or (bool(claim.answer) and term in lexicon.HANDLING)


def _is_proper_name(tokens: list[Token], place: int) -> bool:
    """The "Standard" of "the Standard plan", and not the "Plan" of "the Pro Plan" or the "Price" of "Pro, Price: 9"."""
    is_label = any(token.word == ":" for token in tokens[place + 1 : place + 2])
    return (
        place > 0
        and tokens[place].is_name
        and (tokens[place - 1].word in lexicon.ARTICLES or not tokens[place - 1].is_name)
        and not is_label
    )


@lru_cache(maxsize=50_000)
def _denies(word: str) -> bool:
    return word in lexicon.NEGATIONS or word in lexicon.OPPOSITES or term_of(word) in lexicon.DENIALS


def _read_period(claim: Claim, period: str, place: int) -> None:
    """A word such as "monthly" is what an amount is counted by, or how often something happens, or part of a name."""
    following = claim.tokens[place + 1].word if place + 1 < len(claim.tokens) else "on"
    if any(isinstance(value, Amount) for value in claim.values):
        claim.values = [
            replace(value, per=value.per | {period}) if isinstance(value, Amount) else value for value in claim.values
        ]
    elif following in lexicon.PREPOSITIONS:
        claim.values.append(When("frequency", (("period", frozenset([_FREQUENCIES.index(period)])),)))
    else:
        claim.terms.setdefault(period, Term(place, False, "direct"))


def _is_incidental(claim: Claim, place: int) -> bool:
    """Who got it: "we gave Acme a discount", "users get a trial"."""
    tokens = claim.tokens
    later = tokens[place + 1 :]
    if tokens[place].word in lexicon.ANYBODY and later and later[0].word in ("can", "may", "get", "receive"):
        return True
    verb = place - 1
    while verb > 0 and (tokens[verb].is_name or tokens[verb].word == "the"):
        verb -= 1
    if verb < 0 or lexicon.stem(tokens[verb].word) not in lexicon.GIVING:
        return False
    after = next((token for token in later if not token.is_name), None)
    return after is not None and (after.word in lexicon.ARTICLES or (tokens[place].is_name and bool(after.value)))
