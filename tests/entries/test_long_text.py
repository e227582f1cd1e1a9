LONG = "A reason. " * 1_000 + "Walrus."


def test_reasoning_and_rationale_are_stored_whole(scout):
    for filed in (scout.result(content="x", reasoning=LONG), scout.decide(text="Be brief.", rationale=LONG)):
        assert scout.read(id=filed["id"])["reasoning"] == LONG


def test_a_long_title_is_stored_and_searched_whole_and_marked_where_it_is_shortened(scout):
    title = LONG[-1_497:]
    assert scout.read(id=scout.result(content="x", title=title)["id"])["title"] == title
    assert [hit["title"] for hit in scout.search(query="walrus")["hits"]] == [f"{title[:299]}…"]


def test_the_end_of_a_long_query_or_checked_text_counts(owner, scout):
    owner.post("/decisions", text="Feed the walrus.")
    assert len(scout.search(query=LONG)["hits"]) == len(scout.check(text=LONG)["relevant"]) == 1
