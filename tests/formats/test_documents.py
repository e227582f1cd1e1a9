import io
from email.message import EmailMessage

import pytest

from orbit_formats.documents.reading import document_text, form_of
from orbit_formats.limited import Unreadable
from tests.formats.document_samples import SCAN, book, deck, drawn_pdf, lines, opendocument


def read(data):
    """With no name to go by."""
    return document_text(io.BytesIO(data), form_of(data[:1024], "upload"), 1000, 1)


def test_a_deck_is_read_in_the_order_of_its_slides():
    power = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>'
    assert read(deck(power, "<a:r><a:t>Last</a:t></a:r>", comment="Cut")).text == "10⁶\nLast\n\nComment: Cut"


def test_opendocument_keeps_numbers_indices_headers_and_comments():
    def item(inside):
        return f"<text:list-item>{inside}</text:list-item>"

    level = (
        '<text:list-level-style-number text:level="{0}" text:display-levels="{0}" style:num-format="1" '
        'style:num-suffix="."/>'
    )
    styles = (
        '<style:style style:name="T" style:family="text"><style:text-properties style:text-position="sub 58%"/>'
        f'</style:style><text:list-style style:name="L">{level.format(1)}{level.format(2)}</text:list-style>'
    )
    deeper = f"<text:list>{item('<text:p>Part</text:p>')}</text:list>"
    body = (
        "<text:tracked-changes><text:deletion><text:p>Gone</text:p></text:deletion></text:tracked-changes>"
        f'<text:list text:style-name="L">{item(f"<text:p>Term</text:p>{deeper}")}</text:list>'
        '<text:p>CO<text:span text:style-name="T">2</text:span><office:annotation><text:p>Why?</text:p>'
        "</office:annotation> rose<draw:custom-shape><text:p>Box</text:p></draw:custom-shape></text:p>"
        f'<text:list text:style-name="L" text:continue-numbering="true">{item(deeper)}{item("<text:p>Fees</text:p>")}'
        "</text:list>"
    )
    text = read(opendocument(body, styles, header="<text:p>HB-12</text:p>")).text
    assert text == "HB-12\n1. Term\n1.1. Part\nCO₂ rose\nBox\n1.2. Part\n2. Fees\n\nComment: Why?"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"10{\super 6} or m\super 2\nosupersub  or {\sub max}", "10⁶ or m² or _(max)"),
        (r"In {\deleted 9\'e9}{\revised 30}{\v hidden} days", "In 30 days"),
        (r"{\header\pard HB-12\par}Body{\*\annotation Why?}", "HB-12\nBody [Comment: Why?]"),
        (r"40{\super\chftn{\footnote\pard\plain Net}}", "40[1]\n\n[1] Net"),
        (r"\'cf\'f0\u322? 5{\f1 m}g", "Прł 5µg"),
        (r"A{\shp{\*\shpinst{\shptxt Box\par}}{\shprslt Box\par}}B", "A\nBox\nB"),
    ],
)
def test_rtf_reads_as_it_is_shown(source, text):
    start = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}"
    assert read(f"{start}{source}}}".encode()).text == text


def test_a_book_is_read_unless_its_chapters_are_encrypted():
    chapters = ('<p>10<sup>6</sup> H<span class="low">2</span>O</p>', "<p>5&nbsp;m<sup>2</sup></p>")
    assert read(book(*chapters, encryption='<a URI="font.otf"/>')).text.split() == ["10⁶", "H₂O", "5", "m²"]
    with pytest.raises(Unreadable, match="encrypted"):
        read(book(*chapters, encryption='<a URI="0.xhtml"/>'))


def test_a_mail_is_decoded_with_the_mail_that_it_forwards():
    mail, earlier = EmailMessage(), EmailMessage()
    earlier["Subject"] = "Quote"
    earlier.set_content("<p>40 m<sup>2</sup></p>", subtype="html", cte="base64")
    mail["From"], mail["To"], mail["Subject"] = "Büro <a@quay.example>", "b@quay.example", "Größe"
    mail.set_content("Grüße", charset="iso-8859-1", cte="quoted-printable")
    mail.add_alternative("<p>Grüße</p>", subtype="html")
    mail.add_attachment(b"bytes", "application", "pdf", filename="plan.pdf")
    mail.add_attachment(earlier)
    assert read(mail.as_bytes()).text == (
        "From: Büro <a@quay.example>\nTo: b@quay.example\nSubject: Größe\nAttachments: plan.pdf\n\n"
        "Grüße\n\nSubject: Quote\n\n40 m²"
    )


@pytest.mark.parametrize(
    ("shown", "text", "other_spellings"),
    [
        (("Order 2031-", "0457 and HB-", "12."), "Order 2031-0457 and HB-12.", ""),
        (("See quay.example/berth-", "fees"), "See quay.example/berth-fees", "quay.example/berthfees"),
        (("A har-", "bour in Baden-", "Baden"), "A harbour in Baden-Baden", "har-bour BadenBaden"),
        (("A tie-up, a tie-", "up"), "A tie-up, a tie-up", "tieup"),
        (("Ein-", "und Ausgang 12,50-", "13,00"), "Ein- und Ausgang 12,50-\n13,00", "Einund"),
        (("[(caf) -110 (´) 444 (e Franc) 420 (¸) -87 (ois it´s a^b)] TJ",), "café François it´s a^b", ""),
        (("(10) Tj /F 6 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( in 2031) Tj", "4 more"), "10⁶ in 2031\n4 more", ""),
        (("(Use 2) Tj /F 7 Tf 26 5 Td (3) Tj 0 -9 Td (4) Tj",), "Use 2 3/4", ""),
    ],
)
def test_a_pdf_reads_as_it_is_printed(shown, text, other_spellings):
    assert read(drawn_pdf(lines(*shown)))[:3] == (text, "", other_spellings)


def test_a_filled_form_is_read_and_scanned_pages_are_named():
    fields = (
        "/FT/Tx/T(f1)/V(Quay Ltd)/Rect[100 698 200 709]",
        "/FT/Ch/Ff 131072/T(f2)/V(t)/Opt[[(b)(Basic)][(t)(Team)]]/Rect[100 686 200 697]",
        "/FT/Tx/T(f3)/TU(Remarks)/V<FEFF004B00F6006C006E>/Rect[50 300 200 320]",
        "/FT/Btn/T(Insured)/V/Yes/AS/Yes/AP<</N<</Yes<<>>>>>>/Rect[50 200 60 210]",
        "/FT/Btn/T(Urgent)/V/Off/AS/Off/AP<</N<</Yes<<>>>>>>/Rect[50 100 60 110]",
        "/FT/Tx/Ff 8192/T(PIN)/V(1234)/Rect[50 50 60 60]",
    )
    assert read(drawn_pdf(lines("Name:", "Plan:"), SCAN, "", fields=fields))[:2] == (
        "Name: Quay Ltd\nPlan: Team\nRemarks: Köln\nInsured: Yes",
        "No text layer, as with a scan, on page 2.",
    )
