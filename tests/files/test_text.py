import pytest
from sqlalchemy import update

from app.files.filing import reindex
from app.files.models import File, FileVersion
from tests.files.samples import download, pdf, upload, word
from tests.formats.document_samples import opendocument
from tests.formats.word_samples import zipped

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
_PARAGRAPHS = (
    '<p><pPr><tabs><tab pos="1"/></tabs></pPr><r><t>Har</t></r><r><t>bour</t><tab/><t>café</t></r></p>'
    "<p><del><r><delText>Gone</delText></r></del><r><t>Fees</t></r></p>"
)


def test_text_pdf_and_word_files_become_searchable_whatever_they_are_called(orbit, owner, scout):
    samples = {
        "pdf": (pdf("Harbour fees", "Page two"), "Harbour fees\n\nPage two"),
        "word": (word(_PARAGRAPHS), "Harbour\tcafé\nFees"),
        "western": ("Harbour café".encode("cp1252"), "Harbour café"),
        "wide": ("Harbour café".encode("utf-16"), "Harbour café"),
    }
    for ref, (data, _) in samples.items():
        upload(scout, data, ref)
    assert (owner.get("/status")["index_pending"], "being extracted" in scout.read(ref="pdf")["note"]) == (4, True)
    orbit.work()
    assert {ref: scout.read(ref=ref)["content"] for ref in samples} == {ref: text for ref, (_, text) in samples.items()}
    assert {hit["ref"] for hit in scout.search(query="harbour")["hits"]} == set(samples)


@sqlite_only
def test_what_has_no_readable_text_is_stored_marked_and_found_by_name(orbit, owner, scout):
    samples = {
        "corrupt.pdf": (pdf("Text")[:200], "the PDF is damaged"),
        "locked.pdf": (pdf("Text", encrypted=True), "the PDF is encrypted"),
        "scan.pdf": (pdf("", ""), "as with a scan"),
        "broken.docx": (word(_PARAGRAPHS)[:-30], "it is damaged"),
        "cut.odt": (opendocument("")[:-30], "it is damaged"),
        "locked.odt": (opendocument("", manifest="<encryption-data/>"), "needs a password"),
        "locked.pptx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        "photos.zip": (zipped({"a.jpg": "x"}), "its format"),
        "program": (b"\x7fELF\0\0", "it is not text"),
    }
    for ref, (data, cause) in samples.items():
        file = upload(scout, data, ref)
        orbit.work()
        read = scout.read(ref=ref)
        assert (read["content"], cause in read["note"], download(scout.api, file).content) == ("", True, data)
        assert owner.get(f"/files/{file['id']}")["searchable"] is False
    assert [hit["ref"] for hit in scout.search(query="corrupt")["hits"]] == ["corrupt.pdf"]


@sqlite_only
@pytest.mark.parametrize(("limit", "value"), [("MEMORY_BYTES", 200 * 1024**2), ("SECONDS", 0.2)])
def test_a_document_that_takes_too_much_is_given_up(orbit, scout, monkeypatch, limit, value):
    monkeypatch.setattr(f"app.files.extracting.{limit}", value)
    upload(scout, word("<p><r><t>Long</t></r></p>" * 2_000_000), "deep.docx")
    orbit.work()
    assert "could not be read within" in scout.read(ref="deep.docx")["note"]


@sqlite_only
def test_a_long_text_is_cut_between_characters_and_says_so(orbit, scout, monkeypatch):
    monkeypatch.setattr("app.files.extracting.MAX_CONTENT_CHARS", 100)
    monkeypatch.setattr("app.files.extracting._TEXT_BYTES", 1001)
    upload(scout, "日本語 ".encode() * 500, "long.txt")
    orbit.work()
    read = scout.read(ref="long.txt")
    assert (read["content"], read["note"][:14]) == ("日本語 " * 25, "Only the first")


@sqlite_only
def test_search_has_only_the_newest_version_and_each_keeps_its_text(orbit, scout):
    upload(scout, b"Harbour")
    upload(scout, b"Meadow")
    orbit.work()
    assert [len(scout.search(query=query)["hits"]) for query in ("harbour", "meadow")] == [0, 1]
    assert scout.read(ref="report.bin", version=1)["content"] == "Harbour"


def found(agent, query):
    return [hit["ref"] for hit in agent.search(query=query)["hits"]]


@sqlite_only
def test_a_broken_word_is_found_both_ways_and_a_mail_sent_as_text_is_decoded(orbit, owner, scout):
    file = upload(scout, pdf("A rust-) Tj 0 -20 Td (proof moor-) Tj 0 -20 Td (ing"), "a.pdf")
    scout.file_put_text(ref="a.eml", content="Subject: Hi\nContent-Transfer-Encoding: base64\n\nSmV0dHk=")
    orbit.work()
    owner.request("PATCH", f"/files/{file['id']}", json={"name": "b.pdf"})
    assert scout.read(ref="a.pdf")["content"] == "A rustproof mooring"
    assert [found(scout, query) for query in ("mooring", "proof", "jetty")] == [["a.pdf"], ["a.pdf"], ["a.eml"]]


def test_files_from_an_earlier_release_are_read_again_and_stay_searchable_meanwhile(orbit, owner, scout):
    earlier = {
        "a.docx": (word("<p><r><t>Harbour</t></r></p>"), "Meadow"),
        "a.odt": (opendocument("<text:p>Lighthouse</text:p>"), ""),
        "unreadable.pdf": (b"%PDF-", "Orchard"),
        "a.txt": (b"Quarry", "Quarry"),
    }
    ids = {ref: upload(scout, data, ref)["id"] for ref, (data, _) in earlier.items()}
    orbit.work()
    with orbit.runtime.database.write() as session:
        for ref, (_, text) in earlier.items():
            as_released = {"text": text, "searchable": bool(text), "note": None if text else "No.", "readers": None}
            session.execute(update(FileVersion).filter_by(file_id=ids[ref]).values(as_released))
            reindex(session, session.get(File, ids[ref]))
    orbit.sweep("queue_outdated_texts")
    assert (owner.get("/status")["index_pending"], found(scout, "meadow")) == (4, ["a.docx"])
    orbit.work()
    queries = ("meadow", "harbour", "lighthouse", "orchard", "quarry")
    assert [found(scout, query) for query in queries] == [[], *([ref] for ref in earlier)]
    orbit.sweep("queue_outdated_texts")
    assert (owner.get("/status")["index_pending"], scout.read(ref="a.odt").get("note")) == (0, None)
