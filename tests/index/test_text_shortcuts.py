"""The shortcuts in text analysis give what the long way gives."""

import pytest

from app.index.text import folding, languages, words

GERMAN = (
    "Der Bericht über die Lieferung ist nicht mit der Rechnung gekommen, und wir haben sie bei dem Händler für die "
    "nächste Woche bestellt. Das Lager wird im März von der Stadt geprüft, und die Kosten sind auch für das Jahr zu "
    "hoch. Ich habe mit der Bank über die Zinsen und über das Konto gesprochen."
)
ENGLISH = (
    "The report of the delivery — which you asked for — has not come with the invoice, and we have ordered it from the "
    "dealer. The store will be checked by the city, and the costs of the year are “high”, so we have told the bank "
    "that this will not do, and that it has until the end of the month."
)
DUTCH = "Morgen gaan wij samen naar het nieuwe kantoor, omdat het oude gebouw volgende maand wordt gesloopt."


def test_common_words_settle_a_language_only_where_no_other_has_room(monkeypatch):
    def recognised(text):
        return languages.languages_of(text) - languages.TOLD_BY_SCRIPT

    assert "dutch" in recognised(f"{GERMAN} {DUTCH} {DUTCH} {DUTCH}")
    monkeypatch.setattr(languages, "_model", lambda: pytest.fail("The model was asked"))
    assert (recognised(GERMAN), languages.is_english(GERMAN)) == ({"german"}, False)
    assert (recognised(ENGLISH), languages.is_english(ENGLISH)) == (set(), True)
    for mixed in (f"{GERMAN} {DUTCH}", f"{ENGLISH} {DUTCH}", f"{GERMAN} żółć", f"{ENGLISH} größer"):
        with pytest.raises(pytest.fail.Exception):
            recognised(mixed)


def test_latin_letters_fold_by_table_as_they_do_step_by_step():
    for letter in map(chr, range(0xA0, 0x250)):
        text = f"Äb{letter}{letter}c-1{letter}"
        assert (folding.fold(text), folding.spelled(text)) == (folding._folded(text), folding._spelled(text))


def test_the_punctuation_around_a_word_changes_none_of_its_terms():
    for word in ("Haus", "C++", "c#", ".NET", "O'Brien", "www.example.org/a", "größer", "東京", "x" * 50):
        for token in (f'("{word}").', f"**{word}**:", f"[{word}]?!", f"{word},"):
            assert words.terms_of(token)[0].tobytes() == words._token_terms(token)


def test_a_full_vocabulary_starts_afresh_and_gives_the_same_terms():
    tokens = [*GERMAN.split(), "syncAcmeOrders,", "x" * 50] * 2
    small, languages_meant = words._Vocabulary(frozenset({"german"}), most=5), languages.TOLD_BY_SCRIPT | {"german"}
    for token in tokens:
        assert small[token] == (words._token_terms(token), words._token_spellings(token, languages_meant))
        assert len(small) <= 5 and "x" * 50 not in small
