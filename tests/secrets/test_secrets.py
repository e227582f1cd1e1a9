import hashlib
import uuid
from pathlib import Path

import pytest
from sqlalchemy import update

from app.core.credentials.finding import find
from app.core.ids import new_id
from app.core.storage.state import set_state
from app.index.models import IndexedDocument
from app.notifications.schemas import TOPIC_OF
from app.secrets.raising import check_earlier_documents
from tests.files.samples import upload
from tests.formats.word_samples import document, paragraph, run
from tests.reliability.test_purge import MARKER, files_with_traces
from tests.secrets.made_up import cloud_key, noise, private_key, token
from tests.support.api import refusal

KEY = token(holding=MARKER)
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def test_common_credentials_are_found_in_prose_and_nothing_else_is():
    values = [cloud_key(), token(), private_key(), "sk-" + f"ant-api03-{noise(93)}AA", "sk_" + f"live_{noise(24)}"]
    for value in [*values, "AI" + f"za{noise(35)}", f"orbit_{noise(43)}"]:
        for sentence in ("{}", "It is {}.", "Use {}, then", "(“{}”)", "**{}**", "|{}|", "密钥是{}。"):
            assert [each.value for each in find(sentence.format(value))] == [value], sentence
    password = f"{noise(9)}*{noise(8)}"
    assert [each.value for each in find(f"postgres://app:{password}@db.internal.test/shop")] == [password]
    assert [each.value for each in find(f"SHOP_API_KEY={noise(40)}")] == [noise(40)]
    harmless = [
        f"commit {hashlib.sha1(b'').hexdigest()}, key: {hashlib.sha256(b'').hexdigest()}",
        f"token: {uuid.UUID(int=7**45)}, see {new_id('ent')}, next_page_token={noise(40)}",
        "postgres://user:password@host/db and postgres://user:${DB_PASSWORD}@host/db",
        *(page.read_text() for page in Path(__file__).parents[2].glob("docs/**/*.md")),
    ]
    assert [found for text in harmless for found in find(text)] == []


def test_every_write_warns_nothing_shows_it_and_one_step_leaves_no_trace(orbit, owner, scout, receiver, home):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=sorted(set(TOPIC_OF.values())))
    text = f"Deploy with {KEY}."
    scout.start()
    scout.result(content=f"{'x' * 270} {KEY}", ref="deploy", tags=[KEY])
    writes = [
        entry := scout.result(content=text, ref="deploy", title=text, trust="conclusion", request_id="once"),
        scout.result(content="Fine", reasoning=text, sources=[f"https://example.test/feed?token={KEY}"]),
        scout.decide(text=text),
        scout.event(message=text),
        scout.message(text=text),
        scout.task_add(title=text, details=text),
        scout.ask(question="Go on?", draft=text),
        scout.table_write(table_ref="keys", key="key", rows=[{"key": KEY, "note": {"said": text}}, {"key": "other"}]),
        file := scout.file_put_text(ref="deploy.sh", content=f"é\r\n{text}\r\n"),
        scout.update_self(instructions=text),
        scout.finish(summary=text, state={"token": KEY}),
    ]
    assert [each for each in writes if "github-pat" not in str(each["warnings"])] == []
    imported = owner.request("POST", "/imports?path=keys.md", content=f"See [[{KEY}]]").json()
    assert "github-pat" in str(imported["warnings"])
    scout.file_put_text(ref="deploy.sh", content="Clean")
    # Wherever a text is cut, no part of the value may be left standing.
    for padding in range(200, 2200, 400):
        owner.post("/entries", content=f"{'Word ' * (padding // 5)}{f'{KEY} ' * 12}", trust="authoritative")
    orbit.work()

    context = scout.start(task="Deploy", max_chars=6000)
    assert (context.pop("state"), context.pop("instructions")) == ({"token": KEY}, text)
    hits = scout.search(query="deploy", project="*")["hits"]
    assert "Deploy with [secret]." in [hit["snippet"] for hit in hits]
    items = owner.inbox(kind="secret")
    notices = [row for row in orbit.stored_text().splitlines() if "ntc_" in row]
    for shown in (context, hits, owner.get("/briefing"), items, notices):
        assert shown and KEY[:8] not in str(shown)
    assert scout.read(id=entry["id"])["content"] == text

    owner.resolve(next(item for item in items if item["subject_id"] == entry["id"]), "redact")
    orbit.work()
    assert [row for row in orbit.stored_text().splitlines() if MARKER in row.lower()] == []
    assert (files_with_traces(home), owner.inbox(kind="secret")) == ([], [])
    assert scout.read(id=entry["id"])["content"] == "Deploy with [redacted]."
    kept = owner.request("GET", f"/files/{file['id']}/content?version=1").content
    assert kept == "é\r\nDeploy with [redacted].\r\n".encode()
    [row, _] = scout.table_get(table_ref="keys")["rows"]
    assert scout.table_write(table_ref="keys", rows=[{"key": row["key"], "note": "new"}])["updated"] == 1
    assert scout.search(query="deploy")["hits"]


@sqlite_only
def test_dismissing_holds_and_redacting_spares_other_values(orbit, owner, scout):
    kept = scout.result(content=f"A test key: {cloud_key(1)}", ref="kept")
    owner.resolve(*owner.inbox(kind="secret"), "dismiss")
    scout.result(content="More", ref="kept", mode="append")
    assert owner.inbox(kind="secret") == []
    gone = scout.result(content=f"Both:\n{cloud_key(2)}\n{private_key()}\nEnd")
    owner.resolve(*owner.inbox(kind="secret"), "redact")
    assert scout.read(id=gone["id"])["content"] == "Both:\n[redacted]\n[redacted]\nEnd"
    assert cloud_key(1) in scout.read(id=kept["id"])["content"]


@sqlite_only
def test_uploads_are_checked_and_a_document_is_never_damaged(orbit, owner, scout):
    word = upload(scout, document(paragraph(run(f"Use {KEY}"))), "keys.docx")
    upload(scout, f"Use {KEY}".encode("utf-16"), "keys.txt")
    orbit.work()
    [item] = [each for each in owner.inbox(kind="secret") if each["subject_id"] != word["id"]]
    assert "Purge that file" in str(refusal(owner.resolve, item, "redact"))
    owner.delete(f"/files/{word['id']}", purge=True)
    owner.resolve(item, "redact")
    assert owner.request("GET", f"/files/{item['subject_id']}/content").content.decode("utf-16") == "Use [redacted]"


@sqlite_only
def test_what_was_indexed_before_is_checked_once(orbit, owner, scout):
    scout.result(content="Deploy")
    with orbit.runtime.database.write() as session:
        session.execute(update(IndexedDocument).values(text=f"Deploy {KEY}"))
        set_state(session, "secrets_checked_through", 0)
    check_earlier_documents.function(orbit.runtime)
    assert (len(owner.inbox(kind="secret")), MARKER in orbit.stored_text()) == (1, False)
