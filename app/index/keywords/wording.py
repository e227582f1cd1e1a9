"""What a query asks for by keyword. Nothing in it is syntax."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from app.index.keywords import typos
from app.index.text import words
from app.index.text.folding import fold, spelled
from app.index.text.languages import stems
from app.index.text.stopwords import stopwords_for
from app.index.text.symbols import SYMBOL

# Capitals make a name of a common word, and leave no doubt about its spelling: IT, WHO, plan A, in May.
_SHOUTED = re.compile(r"\b[A-Z]{2,}\b|(?<=\w )(?:A|May|Will)\b|(?<=\bin )may\b")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
# Tells `inv-2041`, `snake_case`, `ana@example.com` and `v2.4.1` from `well-known`, `e.g.`, `il-2` and `2.5`.
_IDENTIFYING = re.compile(r"[_@]|[a-z\d]{2}\.[a-z]{2}|\d\.\d+\.\d|[a-z]\W?\d{3}|\d{3}[-/]\d|\d{5}|\d[a-z]+\d+[a-z]")
# A query of more words is a pasted text, which has enough to match by.
_MOST_STEMMED = 100


@dataclass(frozen=True)
class Identifier:
    whole: str
    # A text that has all of these holds the identifier inside a longer one, or with other punctuation.
    parts: tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    # Each word as it was typed, with its accents.
    spellings: dict[str, str]
    # Symbols such as `c++`. Of scripts without spaces: pairs of characters, and characters that stand alone.
    characters: tuple[str, ...]
    # Neighbouring words and dates, which a good match need not have.
    phrases: tuple[str, ...]
    identifiers: tuple[Identifier, ...]
    # The words that may be misspelt, and those of them that were typed as names.
    doubtful: tuple[str, ...]
    names: frozenset[str]

    def stems(self, languages: frozenset[str]) -> list[tuple[str, str]]:
        """Each word with each of its stems in those languages."""
        return [(word, term) for word, typed in self.spellings.items() for term in _stems(typed, languages)]


@lru_cache(maxsize=256)
def _stems(typed: str, languages: frozenset[str]) -> list[str]:
    """Kept, since one call may rank the same words several times."""
    return stems(typed, languages, asked=True)


def parse(text: str, is_word: Callable[[str], bool] = lambda _word: False) -> Wording:
    folded = fold(text)
    compounds = list(words.compounds(folded))
    runs = words.UNSPACED.findall(folded)
    stopwords = stopwords_for([word for _, parts in compounds for word in parts])
    shouted = set() if text.isupper() else {word.lower() for word in _SHOUTED.findall(text)}
    names = frozenset(fold(word) for word in words.WORD.findall(text) if word.istitle())
    every = [word for _, parts in compounds for word in parts]
    telling = [word for word in every if word not in stopwords or word in shouted]
    # Hiragana between other scripts is mostly grammar.
    runs = [run for run in runs if len(run) > 2 or not _HIRAGANA.fullmatch(run)] or runs
    phrases = [pair for _, parts in compounds for pair in words.pairs(parts)]
    characters = [*SYMBOL.findall(folded), *(pair for run in runs for pair in words.character_pairs(run) or [run])]
    spellings = {fold(word): word for word in words.WORD.findall(spelled(text))}
    alone = len(compounds) == 1 and not runs
    asked = tuple(dict.fromkeys(telling if telling or characters else every))
    doubtful = [word for word in asked if typos.may_be_misspelt(word) and word not in shouted]
    return Wording(
        words=asked,
        spellings={word: spellings.get(word, word) for word in asked[:_MOST_STEMMED]},
        doubtful=tuple(word for word in doubtful if word in names or not is_word(word)),
        names=names,
        characters=tuple(dict.fromkeys(characters)),
        phrases=tuple(dict.fromkeys([*phrases, *words.around_numbers(text.split())])),
        identifiers=tuple(
            _identifier(whole, parts)
            for whole, parts in dict(compounds).items()
            if _IDENTIFYING.search(whole) or (alone and len(parts) > 1)
        ),
    )


def _identifier(whole: str, parts: list[str]) -> Identifier:
    if len(parts) == 1:
        return Identifier(words.stem(whole), (words.stem(whole),))
    return Identifier(words.as_written(whole), tuple(dict.fromkeys(words.pairs(parts))))
