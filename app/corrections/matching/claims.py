"""A corrected sentence, taken apart: its value, and the words that tell what the value is said of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from app.corrections.matching.changes import Change, is_negated
from app.corrections.matching.tokens import Token, clause_of, counted_by, keys_in, neighbours, tokenize
from app.corrections.matching.vocabulary import GENERAL, LIGHT, ORDERS, TIME_ZONES, opposites

NAME, WORD, SLIGHT = 1.5, 1.0, 0.35

_AFTER_AN_ORDER = frozenset("the a an all every each any our to".split())
_OPEN_A_SUBJECT = ("the", "a", "an", "our")
_BELONGS_TO = [f" {word} {article}" for word in ("for", "of") for article in ("", "the ", "a ", "our ")]


@dataclass(frozen=True)
class Claim:
    tokens: list[Token]
    # Empty when the whole sentence is wrong.
    value: list[Token]
    new: list[Token]
    # Each is a word, or the words of one name, with what it counts for.
    anchors: dict[frozenset[str], float]
    # The first name, or else the first nouns.
    subject: frozenset[str]
    is_named: bool
    # Every word of the sentence and its title.
    known: set[str]
    # Words that stand side by side, such as "staging cluster".
    pairs: list[tuple[str, str]]
    # What a plain number counts.
    counted: set[str]
    # The word that a value follows directly, as in "Node 18".
    label: str | None
    is_negated: bool

    @classmethod
    def of(cls, change: Change) -> Self:
        tokens = tokenize(change.was)
        value = [each for each in tokens if change.at <= each.start < change.at + len(change.old)]
        rest = [each for each in tokens if each.is_telling and each not in value and each.key not in TIME_ZONES]
        central = _central(tokens, value, rest)
        framing = [each for each in tokenize(change.context) if each.is_telling and not each.is_value]
        if len(central) < 2:
            central, framing = central + framing, []
        names = list(_names(central))
        anchors = {frozenset([each.key]): SLIGHT for each in rest + framing}
        anchors |= {frozenset([each.key]): WORD for each in central}
        anchors = {words: weight for words, weight in anchors.items() if not any(words <= name for name in names)}
        subject = names[0] if names else _first_nouns(tokens, central)
        if subject and not names:
            # Any of its words earns this, and each further one a little more.
            anchors |= {frozenset([key]): SLIGHT for key in subject} | {subject: NAME}
        is_plain_number = len(value) == 1 and value[0].kind == "amount" and not value[0].unit
        counted = {each.key for each in counted_by(tokens, value[0])} if is_plain_number else set()
        return cls(
            tokens=tokens,
            value=[each for each in value if each.is_telling] or value,
            new=[each for each in tokenize(change.new) if each.is_telling],
            anchors=anchors | dict.fromkeys(names, NAME),
            subject=subject,
            is_named=bool(names),
            known={key for each in tokens for key in each.keys} | keys_in(change.context),
            pairs=[(a.key, b.key) for a, b in neighbours(tokens) if a in central and b not in value],
            counted=counted,
            label=next((a.key for a, b in neighbours(tokens, values=True) if b in value and a.key not in LIGHT), None),
            is_negated=is_negated(tokens),
        )

    @cached_property
    def weighty(self) -> frozenset[str]:
        return frozenset(key for words, weight in self.anchors.items() if weight >= WORD for key in words)

    def is_foreign(self, token: Token) -> bool:
        return token.keys.isdisjoint(self.known)

    def is_foreign_name(self, token: Token) -> bool:
        return _is_proper(token) and not token.text.isupper() and self.is_foreign(token)


def _central(tokens: list[Token], value: list[Token], rest: list[Token]) -> list[Token]:
    """The words of the value's own clause, and the sentence's subject, which a later clause shares."""
    weighty = [each for each in rest if _is_proper(each) or not (each.is_value or each.key in LIGHT | GENERAL)]
    if not value:
        return weighty
    clause = clause_of(tokens, value[0])
    own = [each for each in weighty if each in clause]
    earlier = [each for each in weighty if each.start < value[0].start and each not in own]
    if len(own) > 1 and clause[0].text in _OPEN_A_SUBJECT:
        return own
    return [each for each in earlier if each.is_name or each is earlier[0]] + own if own else weighty


def _is_proper(token: Token) -> bool:
    """Days and months have capitals too."""
    return token.is_name and not opposites(token.key)


def _first_nouns(tokens: list[Token], central: list[Token]) -> frozenset[str]:
    """In "the budget for the designer role", it is the role that tells this claim from others like it."""
    first = tokens[0]
    is_an_order = (
        len(tokens) > 1 and not first.text.endswith("s") and (tokens[1].text in _AFTER_AN_ORDER or first.key in ORDERS)
    )
    runs: list[list[Token]] = []
    for token in (each for each in central if each is not first or not is_an_order):
        gap = token.sentence[runs[-1][-1].end : token.start] if runs else None
        if gap in (" ", "-", "'s ", "’s "):
            runs[-1].append(token)
        elif not runs or (len(runs) == 1 and gap in _BELONGS_TO):
            runs.append([token])
        else:
            break
    return frozenset(each.key for each in runs[-1]) if runs else frozenset()


def _names(tokens: list[Token]) -> Iterator[frozenset[str]]:
    run: set[str] = set()
    for token, following in pairwise([*filter(_is_proper, tokens), None]):
        assert token
        run.add(token.key)
        joins = following and token.sentence[token.end : following.start] in (" ", " & ", "-")
        if not (following and joins) or (following.text.isupper() and len(following.text) > 2):
            yield frozenset(run)
            run = set()
