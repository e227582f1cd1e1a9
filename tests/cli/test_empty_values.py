import pytest


@pytest.mark.parametrize(
    "words",
    [
        ("key", "create", "Job", "--agent", ""),
        ("key", "create", "Job", "--project", "acme", "--project", " "),
        ("key", "create", "Job", "--agent", "job", "--mac-access", "--mac-grant="),
        ("decide", "Offer a discount", "--scope", ""),
        ("decide", "Offer a discount", "--expires", ""),
        ("decide", "--close", ""),
        ("message", "", "Stop"),
        ("connect", "cursor", "--write", "--project", ""),
        ("import", ""),
        ("export", "out", "--project", ""),
        ("run", "--agent", "job", "--project", "", "--", "true"),
        ("serve", "--host", ""),
        ("service", "install", "--print", "--host", ""),
    ],
)
def test_an_unset_variable_is_refused_and_nothing_is_done(orbit, cli, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = orbit.stored_text()
    assert "It is empty" in cli(*words, status=2).err
    assert orbit.stored_text() == before


def test_an_empty_remark_is_no_mistake(orbit, cli):
    assert not cli("decide", "Offer a discount", "--rationale", "", "--json").json["rationale"]
