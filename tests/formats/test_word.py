import io
import zipfile

import pytest

from orbit_formats.documents.reading import document_text
from tests.formats.word_samples import (
    KINDS,
    NUMBERING,
    clause,
    document,
    paragraph,
    relationships,
    run,
    table,
    tracked,
    zipped,
)


def text_of(data):
    return document_text(io.BytesIO(data), "office", 1000, 1).text


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_document_reads_as_it_is_shown(kind):
    data, text = KINDS[kind]
    assert text_of(data) == text


_TICK = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'
    '</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
_RUBY = f"<w:r><w:ruby><w:rt>{run('みなと')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby></w:r>"
_DELETED_CLAUSE = clause("").replace("</w:pPr>", f"<w:rPr>{tracked('del')}</w:rPr></w:pPr>")
_IN_CONTROL = table(["a", "b"]).replace("<w:tr>", "<w:sdt><w:sdtContent><w:tr>")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (_IN_CONTROL.replace("</w:tr>", "</w:tr></w:sdtContent></w:sdt>"), "a\tb"),
        (clause("One") + _DELETED_CLAUSE + clause("Two"), "§ 4 One\n§ 5 Two"),
        (paragraph(_TICK, " Agreed ", _RUBY), "☒ Agreed 港"),
        (paragraph("10", run("3", '<w:position w:val="8"/>'), run("Secret", "<w:vanish/>")), "10³"),
        (paragraph(run("90", "<w:strike/>"), "30"), "~~90~~30"),
        (paragraph(f'<w:hyperlink r:id="link">{run("a_b*c")}</w:hyperlink>'), "a_b*c (https://quay.example/fees)"),
    ],
)
def test_forms_and_formatting_keep_their_meaning(body, text):
    assert text_of(document(body, numbering=NUMBERING)) == text


def test_a_web_page_that_a_generator_put_inside_is_read():
    inside = {
        "word/_rels/document.xml.rels": relationships(("a", "aFChunk", "/a.html")),
        "a.html": "<p>5 m<sup>2</sup>",
    }
    assert text_of(zipped(parts_of(document('<w:altChunk r:id="a"/>')) | inside)) == "5 m²"


def test_untidy_zip_details_change_nothing():
    data, text = KINDS["header and footer"]
    parts = parts_of(data)
    untidy = {
        "times that differ": data[:10] + b"\1\1\1\1" + data[14:],
        "no sizes in an entry's header": data[:14] + bytes(12) + data[26:],
        "names that differ": data.replace(b"word/header.xml", b"word\\header.xml", 1),
        "backslashes": zipped({name.replace("/", "\\"): part for name, part in parts.items()}),
        "capitals and slashes": zipped({f"/{name.replace('word/', 'Word/')}": part for name, part in parts.items()}),
        "bytes around it": b"\r\n" + data + bytes(500),
    }
    assert {kind: text_of(each) for kind, each in untidy.items()} == dict.fromkeys(untidy, text)
