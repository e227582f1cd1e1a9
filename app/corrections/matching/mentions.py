"""A place in a text where a value stands, and the words around it."""

import re
from dataclasses import dataclass
from functools import cached_property

from app.corrections.matching.passages import Passage
from app.corrections.matching.tokens import Token, clause_of, keys_in
from app.corrections.matching.vocabulary import key_of
from app.index.text.folding import fold
from app.index.text.words import UNSPACED

_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Text:
    title: str
    body: str
    project: str = ""
    # Whether it is kept where the corrected item applies.
    is_at_home: bool = True

    @cached_property
    def lower(self) -> str:
        return f"{self.title}\n{self.body}".lower()

    @cached_property
    def keys(self) -> set[str]:
        folded = fold(self.lower)
        unspaced = [] if folded.isascii() else UNSPACED.findall(folded)
        return set(map(key_of, {*_LETTERS.findall(folded), *unspaced}))

    @cached_property
    def project_keys(self) -> set[str]:
        return set(map(key_of, _LETTERS.findall(self.project)))


@dataclass(frozen=True)
class Mention:
    text: Text
    passage: Passage
    tokens: list[Token]
    # None for a claim that has no value.
    found: Token | None
    # The passage that follows.
    after: str = ""

    @cached_property
    def clause(self) -> list[Token]:
        return clause_of(self.tokens, self.found) if self.found and not self.passage.columns else self.tokens

    @cached_property
    def before(self) -> list[Token]:
        return [each for each in self.tokens if not self.found or each.start < self.found.start]

    @cached_property
    def column(self) -> str:
        """The name of the value's column, if it is in a row that has all its cells."""
        names, row = self.passage.columns.split(" | "), self.passage.text
        is_whole = self.passage.columns and len(names) == row.count(" | ") + 1
        return names[row.count(" | ", 0, self.found.start)] if is_whole and self.found else ""

    @cached_property
    def own_keys(self) -> set[str]:
        return {key for each in self.tokens for key in each.keys}

    @cached_property
    def keys(self) -> set[str]:
        return self.own_keys | keys_in(self.column)

    @cached_property
    def framing(self) -> set[str]:
        return keys_in(f"{self.text.title}\n{self.passage.heading}\n{self.passage.columns}")

    @cached_property
    def around(self) -> set[str]:
        return self.framing | keys_in(self.passage.before) | self.text.project_keys
