import pytest

from mac_agent.areas._search_terms import terms_of
from mac_protocol.errors import Invalid


@pytest.mark.parametrize("query", ['a "b  c"', "a „b c“", "a “b c”", 'a* a "b c" ""'])
def test_any_double_quotes_make_a_phrase(query):
    assert terms_of(query) == ["a", "b c"]


def test_an_unclosed_quote_leaves_words():
    assert terms_of('"a b') == ["a", "b"]


def test_a_star_is_no_term():
    assert terms_of(" * ") == []


@pytest.mark.parametrize("query", ["a b c d e f", "x" * 101])
def test_too_much_is_refused(query):
    with pytest.raises(Invalid):
        terms_of(query)
