"""Powers and indices that are only moved up or down, as LibreOffice saves those of a pasted web page."""

import pytest

from tests.formats.test_word import text_of
from tests.formats.word_samples import document, paragraph, run


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"3x10{\loch{\*\updnprop8000}\up8\loch -4} and H{\dn2 2}O, 2{\up n}", "3x10⁻⁴ and H₂O, 2ⁿ"),
        (r"10\up6 \u8722\'3f12\up0  m", "10⁻¹² m"),
        (r"Sum\par {\up4 12}{\up4  caf\'e9s, }{\up4 3}", "Sum\n12 cafés, 3"),
    ],
)
def test_in_rtf(source, text):
    assert text_of(rf"{{\rtf1\ansi {source}}}".encode()) == text


def moved(text, by, size=""):
    return run(text, f'<w:position w:val="{by}"/>' + (size and f'<w:sz w:val="{size}"/>'))


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (("H", moved("2", -2, "19"), "O"), "H₂O"),
        (("10", '<w:proofErr w:type="gramStart"/>', moved("-", 8), moved("1024", 8)), "10⁻¹⁰²⁴"),
        (("Room ", moved("12", 2)), "Room 12"),
        ((moved("Page ", 8), moved("12", 8)), "Page 12"),
    ],
)
def test_in_word(runs, text):
    assert text_of(document(paragraph(*runs))) == text
