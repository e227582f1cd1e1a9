from tests.secrets.made_up import token


def test_an_expired_entry_disputes_nothing(orbit, scout, know, conflicts, clock):
    know("The Team plan costs $99 a month.", expires_at="1h")
    scout.result(content="The Team plan costs $129 a month.", trust="conclusion")
    assert len(conflicts()) == 1
    clock.advance(hours=2)
    orbit.sweep("withdraw_expired_conflicts")
    assert conflicts() == []
    assert [hit["disputed"] for hit in scout.search(query="Team plan")["hits"]] == [False]
    assert scout.check(text="The Team plan costs $129 a month.")["conflicts"] == []


def test_a_check_quotes_no_credential(scout, know):
    know(f"The Team plan costs $99 a month ({token()}).")
    [found] = scout.check(text="The Team plan costs $129 a month.")["conflicts"]
    assert found["contradicts"] == "The Team plan costs $99 a month ([secret])."
