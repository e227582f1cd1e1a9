import io

import pytest

from orbit_formats.documents import word_text
from tests.files.samples import word


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"<tbl><tr><tc>{paragraph('Tea')}</tc><tc>{paragraph('4')}</tc></tr></tbl>", "Tea\t4"),
        ("<p><moveFrom><r><t>Once</t></r></moveFrom></p><p><moveTo><r><t>Once</t></r></moveTo></p>", "Once"),
        ("<p><r><t>INV</t><noBreakHyphen/><t>7</t></r></p>", "INV-7"),
    ],
    ids=["table row", "tracked move", "non-breaking hyphen"],
)
def test_a_word_document_reads_as_it_is_shown(body, text):
    assert word_text(io.BytesIO(word(body)), 100) == text
