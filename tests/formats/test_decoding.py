import pytest

from orbit_formats.decoding import decode

WESTERN = ["€5", "é", "café", "“a” – b", "x=±1; µ²", "a\0b é", "\x1b[31mröd", "······ ÄÖÜ", "| a | é |\n" * 500]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_and_symbol_laden_text_keeps_its_letters(encoding):
    read = [decode(text.encode(encoding)) for text in WESTERN]
    assert read == [(text, encoding == "cp1252") for text in WESTERN]
    assert not any(each.garbled for each in read)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_decides(encoding):
    text = "plain words " * 1_000_000 + "café."
    assert decode(text.encode(encoding)).text[-5:] == "café."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Иван", "cp1251"), ("Wałęsa", "cp1250"), ("日本語のテキスト", "shift-jis"), ("北京市场", "gbk")],
)
def test_another_code_page_does_not_pass_for_windows_1252(text, encoding):
    decoded = decode(text.encode(encoding))
    assert decoded is None or decoded.garbled
