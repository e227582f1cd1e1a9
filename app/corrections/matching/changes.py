"""What a correction changed: each value that was replaced, in its sentence. A change of wording is none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, islice

from app.core.credentials.finding import mask
from app.corrections.matching.passages import Passage, passages
from app.corrections.matching.tokens import Token, tokenize
from app.corrections.matching.vocabulary import LIGHT, NEGATIONS, key_of, opposites
from app.index.text.folding import fold

MOST_CHANGES = 40

# Of each side. It bounds the work that is done while the owner waits.
_MOST_COMPARED = 200
# A text of more sentences is a document, and the owner who withdraws it does not call each of them false.
_MOST_IN_A_CLAIM = 3
# Sentences that share less of their words than this are about different things.
_RELATED = 0.3
_LIMITS = frozenset(map(key_of, "more longer than over above limit least less fewer later".split()))
# With these, a sentence can rule something out without a "not".
_RULE_OUT = frozenset("only outside except optional without forbidden prohibited banned".split())
_TAKING_BACK = re.compile(
    r"(?:[,;(—–] ?(?:and )?(?:not|(?:it )?(?:was|used to be)|previously|formerly|no longer)"
    r"|\b(?:instead of|rather than|replac(?:ing|es)|(?:up|down|changed|moved|over) from)) (?:on |at |in |the )?"
)
_BEFORE_A_VALUE = frozenset("a an the in on at by to via with from as is are be use uses through for our of".split())


@dataclass(frozen=True)
class Change:
    was: str
    now: str | None
    # The value in `was`, and where it starts. Empty when the whole sentence is wrong.
    old: str = ""
    at: int = 0
    new: str = ""
    # The title and the heading that it stood under.
    context: str = ""
    # False if a text that says the same need not be wrong, as when a sentence was only left out.
    is_sought: bool = True


def changes_between(before: str, after: str, title: str = "") -> list[Change]:
    # Masked while whole: a value or a line of a private key is not recognised once it is quoted on its own.
    old, new = list(passages(mask(before))), list(passages(mask(after)))
    old_texts, new_texts = {each.text for each in old}, {each.text for each in new}
    gone = list(islice((each for each in old if each.text not in new_texts), _MOST_COMPARED))
    added = [tokenize(each.text) for each in islice((e for e in new if e.text not in old_texts), _MOST_COMPARED)]
    added_keys = [(tokens, _keys(tokens)) for tokens in added if tokens]
    found: list[Change] = []
    for passage in gone:
        tokens = tokenize(passage.text)
        if not (keys := _keys(tokens)):
            continue
        ranked = sorted(added_keys, key=lambda each: -_overlap(keys, each[1]))
        related = [each for each, its_keys in ranked if _overlap(keys, its_keys) >= _RELATED]
        if not related and len(gone) == 1:
            related = [each for each, _ in ranked]
        # A sentence may have been split in two, and its second half need not be much like the whole.
        rest = [token for each, _ in ranked[1:4] for token in each] if len(added) > len(gone) else []
        if related:
            changes = list(_in_sentence(tokens, related[0], rest))
        elif added and not any(token.is_value and not _among(token, [*ranked[0][0], *rest]) for token in tokens):
            changes = [] if keys & ranked[0][1] else [Change(passage.text, None, is_sought=False)]
        else:
            changes = [Change(passage.text, None, is_sought=False)]
        found += [replace(change, context=_context(title, passage)) for change in changes]
    return sorted(found, key=lambda change: not change.is_sought)[:MOST_CHANGES]


def withdrawal_of(text: str, title: str = "", *, needs_value: bool = False) -> list[Change]:
    """For a text that is wrong as a whole."""
    said = list(islice(passages(mask(text)), _MOST_IN_A_CLAIM + 1))
    if not 0 < len(said) <= _MOST_IN_A_CLAIM:
        return [Change(title or (said[0].text if said else ""), None, is_sought=False)]
    changes = [_whole(tokenize(each.text), None, _context(title, each)) for each in said if tokenize(each.text)]
    changes = [replace(each, is_sought=bool(each.old) or not needs_value) for each in changes]
    return sorted(changes, key=lambda change: not change.old) or [Change(said[0].text, None, is_sought=False)]


def is_negated(tokens: list[Token]) -> bool:
    """ "No more than five" sets a limit, and denies nothing."""
    denies = any(fold(token.text) in NEGATIONS for token in tokens)
    return denies and not (any(token.key in _LIMITS for token in tokens) and any(each.is_value for each in tokens))


def _context(title: str, passage: Passage) -> str:
    return " ".join(each for each in (title, passage.heading, passage.columns) if each != passage.text).strip()[:300]


def _keys(tokens: list[Token]) -> set[str]:
    return {token.key for token in tokens if token.is_telling}


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def _among(token: Token, others: list[Token]) -> bool:
    return any(token.is_in(other) or _is_respelled(token, other) for other in others)


def _is_respelled(one: Token, other: Token) -> bool:
    first, second = fold(one.text), fold(other.text)
    if one.is_value or other.is_value or other.key in opposites(one.key) or min(len(first), len(second)) < 4:
        return False
    alike = abs(len(first) - len(second)) <= 1 and SequenceMatcher(None, first, second).ratio() > 0.8
    return alike or sorted(first) == sorted(second)


def _in_sentence(old: list[Token], new: list[Token], nearby: list[Token]) -> Iterator[Change]:
    new = [each for each in new if not _is_taken_back(each, old, new)]
    gone = [each for each in old if each.is_telling and not _among(each, new + nearby)]
    added = [each for each in new if each.is_telling and not _among(each, old)]
    now, found = new[0].sentence, False
    for value, replacement in [*_values(old, new, gone, added), *_names(old, new, gone, added)]:
        found = True
        yield Change(old[0].sentence, now, _text(value), value[0].start, _text(replacement))
    if found:
        return
    contrary = [(one, other) for one in gone for other in added if other.key in opposites(one.key)]
    gone, added = ([each for each in side if each.key not in LIGHT] for side in (gone, added))
    rules_out = _RULE_OUT & ({fold(each.text) for each in old} ^ {fold(each.text) for each in new})
    if contrary:
        if is_negated(old) == is_negated(new):
            yield from (Change(one.sentence, now, one.text, one.start, other.text) for one, other in contrary[:2])
    elif is_negated(old) != is_negated(new) and not rules_out:
        yield _whole(old, now, values=False)
    elif swapped := _one_swap(old, new, gone, added):
        yield Change(old[0].sentence, now, _text(swapped[0]), swapped[0][0].start, _text(swapped[1]))
    elif _overlap(_keys(old), _keys(new)) < _RELATED:
        yield _whole(old, now)


def _is_taken_back(token: Token, old: list[Token], new: list[Token]) -> bool:
    """A correction often names the value that it replaces: "$950, not $900"."""
    if not (token.is_value or token.is_name) or _TAKING_BACK.search(old[0].sentence):
        return False
    lead = _TAKING_BACK.search(token.sentence, 0, token.start)
    if not (lead and all(each.is_name for each in new if lead.end() <= each.start < token.start)):
        return False
    fresh = (each for each in new if each.start < lead.start() and not _among(each, old))
    return any(each.kind == token.kind and each.is_name == token.is_name for each in fresh)


def _values(
    old: list[Token], new: list[Token], gone: list[Token], added: list[Token]
) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each figure, date or identifier that is gone, with the one that came in its place."""
    if len(old) == len(new) and all(a.says(b) or (a.is_value and b.is_value) for a, b in zip(old, new, strict=True)):
        yield from (([a], [b]) for a, b in zip(old, new, strict=True) if not a.says(b))
        return
    unused = [each for each in added if each.is_value]
    for token in gone:
        # "A month" may stand for "one month".
        if token.is_value and (fold(token.text).split()[0] != "one" or unused):
            alike = [each for each in unused if (each.kind, each.measure) == (token.kind, token.measure)] or unused
            unused = [each for each in unused if each not in alike[:1]]
            yield [token], alike[:1]


def _names(
    old: list[Token], new: list[Token], gone: list[Token], added: list[Token]
) -> Iterator[tuple[list[Token], list[Token]]]:
    """A name that is only dropped or shortened is wording."""
    yield from zip(_runs(old, gone), _runs(new, added), strict=False)


def _runs(tokens: list[Token], changed: list[Token]) -> Iterator[list[Token]]:
    for is_name, run in groupby(tokens, lambda token: token in changed and token.is_name):
        if is_name:
            yield list(run)


def _one_swap(
    old: list[Token], new: list[Token], gone: list[Token], added: list[Token]
) -> tuple[list[Token], list[Token]] | None:
    """A few words that were replaced where a value would stand. Someone who rewords a sentence changes more."""
    if not (0 < len(gone) <= 3 and 0 < len(added) <= 3):
        return None
    (first, last), (new_first, new_last) = (
        (tokens.index(some[0]), tokens.index(some[-1]) + 1) for tokens, some in ((old, gone), (new, added))
    )
    same_start = _keys(old[:first]) == _keys(new[:new_first])
    is_one_span = last - first <= len(gone) + 1 and new_last - new_first <= len(added) + 1
    if not (same_start and is_one_span and _keys(old[:first])):
        return None
    token = gone[0]
    is_literal = not set(token.sentence[token.start - 1] + token.sentence[token.end : token.end + 1]).isdisjoint(
        '`"“#/_-'
    )
    # Beside a figure that stays, other words only describe it differently.
    if not is_literal and any(each.is_value for each in old):
        return None
    is_placed = fold(old[first - 1].text) in _BEFORE_A_VALUE or last == len(old)
    return (old[first:last], new[new_first:new_last]) if is_literal or is_placed else None


def _whole(tokens: list[Token], now: str | None, context: str = "", *, values: bool = True) -> Change:
    value = [token for token in tokens if token.is_value and values][-1:]
    return Change(tokens[0].sentence, now, _text(value), value[0].start if value else 0, context=context)


def _text(tokens: list[Token]) -> str:
    return tokens[0].sentence[tokens[0].start : tokens[-1].end] if tokens else ""
