def test_decide_edits_supersedes_and_closes_and_why_tells_the_story(cli, orbit, owner, scout):
    first = cli("decide", "Keep posts under 300 words.", "--source", "https://example.com/style", "--json").json["id"]
    scout.start()
    draft = scout.result(content="I cut the post to the 300-word limit.", sources=[first])["id"]
    # The result is checked for conflicts only after the correction, as behind a backlog.
    orbit.clock.advance(minutes=1)
    cli("decide", "--edit", first, "Keep posts under 500 words.")
    cli("decide", "--edit", first, "--rationale", "Readers \x1b[31masked.")
    orbit.work()

    shown = cli("why", "post", "words").out
    assert shown.startswith(f"Keep posts under 500 words.\n  {first} · decision · authoritative · version 3")
    expected = (
        "Backed by\n  owner",
        "https://example.com/style",
        "Keep posts under 300 words. (owner",
        "scout: version 1",
    )
    assert all(text in shown for text in (*expected, f"limit. ({draft})")) and "\x1b" not in shown
    assert "[disputed] [outdated] I cut" in cli("search", "post").out
    assert "Was: Keep posts under 300 words." in cli("get", draft).err

    assert f"under 500 words. ({first}, version 3; version 1 was cited)" in cli("why", draft).out

    second = cli("decide", "--supersede", first, "Keep posts short.", "--json").json["id"]
    cli("decide", "--close", second)
    assert [owner.get(f"/decisions/{each}")["status"] for each in (first, second)] == ["superseded", "closed"]
    assert cli("why", second).out.startswith("[closed] Keep posts short.")
    assert "needs something to change" in cli("decide", "--edit", first, status=1).err
    assert "give its text too" in cli("decide", "--supersede", first, status=1).err
    assert cli("why", "zebras").out == "No entry or decision speaks of that.\n"


def test_why_says_that_a_claim_was_rejected_and_gives_the_reason(cli, owner, scout):
    claim = scout.result(content="Acme has 500 employees.", trust="authoritative")["id"]
    owner.resolve(owner.inbox()[0], "reject_as_false", text="It has 50.")
    shown = cli("why", claim).out
    assert shown.startswith("[archived] [rejected] Acme has 500") and "as false. It has 50.\n" in shown
