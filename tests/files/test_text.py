import pytest

from tests.files.samples import download, pdf, upload, word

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
        "broken.docx": (word(_PARAGRAPHS)[:-30], "damaged or encrypted"),
        "program": (b"\x7fELF\0\0", "it is not text"),
    }
    for ref, (data, cause) in samples.items():
        file = upload(scout, data, ref)
        orbit.work()
        read = scout.read(ref=ref)
        assert (read["content"], cause in read["note"], download(scout.api, file).content) == ("", True, data)
        assert owner.get(f"/files/{file['id']}")["searchable"] is False
    assert [hit["ref"] for hit in scout.search(query="locked")["hits"]] == ["locked.pdf"]


@sqlite_only
@pytest.mark.parametrize(("limit", "value"), [("MEMORY_BYTES", 200 * 1024**2), ("SECONDS", 0.2)])
def test_a_document_that_takes_too_much_is_given_up(orbit, scout, monkeypatch, limit, value):
    monkeypatch.setattr(f"app.files.extracting.{limit}", value)
    upload(scout, word("<p>" * 3_000_000 + "<t>Deep</t>" + "</p>" * 3_000_000), "deep.docx")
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
