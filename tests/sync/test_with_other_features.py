"""Where sync, secrets, corrections and small changes meet."""

import json

import pytest

from app.cli.syncing.write_back import LEDGER
from tests.secrets.made_up import noise, private_key, token
from tests.support.api import refusal


@pytest.fixture
def database():
    return "sqlite"


def test_a_notes_credentials_are_in_no_correction_news_or_explanation(orbit, vault, owner, scout):
    def note(port, key):
        vault.write({"Deploy.md": f"The deploy server uses port {port} and {token()} for uploads.\n\n{key}\n"})
        vault.sync("--trust", "authoritative")

    note(8443, private_key())
    fact = vault.entries()["Deploy"]["id"]
    scout.start()
    resting = scout.result(content="Uploads work.", sources=[fact])["id"]
    note(8443, private_key().replace(noise(64, 3), noise(64, 99)))
    orbit.work()
    told = [scout.read(id=resting)]
    note(9443, private_key())
    owner.post("/decisions", text=f"Upload with {token()}")
    orbit.work()
    told += [scout.event(message="Still here"), scout.read(id=resting), owner.inbox("needs_action")]
    told += [owner.get("/why", topic=topic) for topic in ("deploy server", fact)]
    assert told[1]["news"][0]["text"] == "Upload with [secret]"
    assert "8443" in told[2]["outdated"]["was"] and "9443" in told[4]["claim"]["statement"]
    assert [value for value in (token(), noise(64, 3), noise(64, 99)) if value in json.dumps(told)] == []


def test_write_back_leaves_out_credentials_and_expired_entries_and_survives_a_kill(vault, scout, clock):
    def written():
        assert "You have edited" not in vault.sync("--write-back", "Orbit").err
        return [f"{file.name}\n{file.read_text()}" for file in (vault.root / "Orbit").glob("*.md")]

    vault.write({"a.md": "Ay."})
    scout.result(ref="login", title=f"Use {token(1)}", content=f"It is {token(2)}.", expires_at="1h")
    [text] = written()
    assert "It is [secret]." in text and token(1) not in text
    ledger = vault.root / "Orbit" / LEDGER
    before_the_kill = ledger.read_bytes()
    scout.result(ref="login", content="Gone.")
    written()
    ledger.write_bytes(before_the_kill)
    [text] = written()
    assert "Gone." in text
    clock.advance(hours=2)
    assert written() == []


@pytest.mark.parametrize("tool", ["result", "file_put_text"])
def test_a_small_change_neither_wipes_a_text_nor_hides_that_it_is_outdated(orbit, owner, scout, tool):
    fact = owner.post("/entries", content="The rent is 900 euros.", trust="authoritative")["id"]
    item = scout.call(tool, ref="budget", content="We can afford it: null", sources=[fact])["id"]
    for blank in ("", "  ", "null"):
        assert "find is empty" in str(refusal(scout.call, tool, ref="budget", content="yes", find=blank))
    owner.patch(f"/entries/{fact}", content="The rent is 1,900 euros.")
    orbit.work()
    scout.call(tool, ref="budget", content="The office is tidy.", mode="append")
    orbit.work()
    assert scout.read(id=item)["outdated"]["id"] == fact
    scout.call(tool, ref="budget", content="Also at the new rent.", mode="append", sources=[fact])
    orbit.work()
    assert scout.read(id=item)["outdated"] is None
    assert scout.call(tool, ref="budget", content="Anew.", mode="replace", find="")["version"] == 4


def test_an_import_leaves_out_a_private_note_and_says_what_is_in_already(vault, cli):
    vault.write({"Diary.md": "---\nprivate: true\n---\nMine.", "Plan.md": "---\nprivate: false\n---\nOurs."})
    assert cli("import", vault.root, "--json").json["counts"] == {"private": 1, "added": 1}
    vault.write({"Plan.md": "---\nprivate: true\n---\nMine now."})
    said = cli("import", vault.root).err
    [plan] = vault.entries().values()
    assert plan["version"] == 1 and f"still there, as {plan['id']}" in said


def test_redacting_reaches_a_withdrawn_notes_history(orbit, vault, owner, scout):
    vault.write({"a.md": "Ay.", "Keys.md": f"Upload with {token()}."})
    vault.sync()
    note = vault.entries()["Keys"]["id"]
    vault.sync("--exclude", "Keys.md")
    scout.result(content=f"I found {token()}.")
    [item] = owner.inbox("needs_action")
    owner.resolve(item, "redact")
    vault.sync("--no-exclude")
    assert scout.read(id=note, version=1)["content"] == "Upload with [redacted]."


def test_an_open_inbox_item_follows_a_note_that_is_corrected_again(orbit, vault, owner, scout):
    scout.result(content="Harbour pays 40 euros a seat, so ten cost 400.")
    for price in (40, 45, 50):
        vault.write({"Harbour.md": f"Harbour pays {price} euros a seat."})
        vault.sync()
        orbit.work()
    [item] = [each for each in owner.inbox("needs_action") if each["kind"] == "outdated"]
    assert item["detail"]["now"] == "Harbour pays 50 euros a seat."
