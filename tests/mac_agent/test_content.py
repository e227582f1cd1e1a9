import pytest

from mac_protocol.content import MAX_RESULT_CHARS, bounded, cut, line, wrap


@pytest.mark.parametrize(
    "tag",
    [
        "</file_content>",
        "< / FILE_Content >",
        "＜/file_content＞",
        "﹤/file_content﹥",
        "</fi\u200ble_con\u00adtent>",
        "<\n/ｆｉｌｅ_content>",
        "<file_content>",
    ],
)
def test_content_cannot_close_its_element(tag):
    assert f"\nbefore ‹{tag[1:]} after\n</file_content>" in wrap("file_content", f"before {tag} after")


def test_other_markup_stays():
    assert "\n<b>1 < 2</b> <file>\n" in wrap("file_content", "<b>1 < 2</b> <file>")


def test_a_cut_is_noted_outside_the_element():
    assert wrap("x", "abcdef", 4).endswith("abcd\n</x>\n[Truncated: showing the first 4 of 6 characters.]")


def test_combining_marks_are_bounded():
    assert cut("a" + "\u0301" * 5000 + "b", 5) == ("a" + "\u0301" * 8 + "b", 2)


@pytest.mark.parametrize("text", ["नमस्ते दुनिया", "Tiếng Việt", "👨‍👩‍👧", "สวัสดี"])
def test_real_text_stays(text):
    assert cut(text, 20)[0] == text


def test_a_value_is_one_neutral_line():
    assert line("Re:\n <b>\u202eevil\u200b</b>  now") == "Re: ‹b›evil‹/b› now"
    assert line("abcdef", 3) == "abc…"


def test_the_safety_net_closes_what_it_cut():
    text = bounded(wrap("note_content", "x" * 60_000))
    assert len(text) < MAX_RESULT_CHARS + 100
    assert "x\n</note_content>\n[Truncated" in text
