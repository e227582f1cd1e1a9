import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.index import service
from app.index.ranking.snippets import snippet
from app.index.text.passages import MAX_CHARS, in_context, split

PIECES = st.sampled_from(["word ", "x" * 400, ". A", "\n", "\n\n", "\n# Head\n", "```\n", "東京。", " " * 300, "1-2 "])
TEXTS = st.lists(st.tuples(PIECES | st.text(max_size=5), st.integers(1, 20))).map(
    lambda pieces: "".join(piece * times for piece, times in pieces)
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TEXTS)
def test_passages_are_the_whole_text_and_snippets_part_of_it(text):
    passages = [text[passage.start : passage.end] for passage in split(text)]
    assert "".join(passages) == text
    assert max(map(len, passages)) <= MAX_CHARS
    assert all(snippet(passage, {"word": 1}) in passage for passage in passages)
    assert service.analyse("", text).text == text


def test_a_passage_stands_under_its_headings_but_not_under_a_comment_in_code():
    text = "# Plan\n## Old\n## Costs\n```\n# comment\n```\n" + "Some words here. " * 100
    assert in_context("Report", text, split(text)[-1]).startswith("Report\nPlan\nCosts\nSome")


@pytest.mark.parametrize(("first_line", "carried"), [("Q3 plan", True), ("A whole paragraph goes on. " * 20, False)])
def test_a_first_line_serves_as_a_title_only_if_it_is_short(first_line, carried):
    text = f"{first_line}\n\n" + "Some words here. " * 100
    assert in_context(first_line[:300], text, split(text)[-1]).startswith(first_line[:7]) == carried
