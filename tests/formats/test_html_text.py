import pytest

from orbit_formats.html_text import text_of


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>a</div>\n<div><br></div>\n<div>b<br></div>", "a\n\nb"),
        ("<ul><li>a</li><ol><li>b</li><li>c</li></ol></ul>", "- a\n  1. b\n  2. c"),
        ("<table><tr><td><div>a</div></td><td><div>b</div></td></tr><tr><td>c</td></tr></table>d", "a | b\nc\nd"),
        ('<a href="https://example.com/x">site</a>', "site (https://example.com/x)"),
        ('<a href="https://example.com">https://example.com</a>', "https://example.com"),
        ('<img src="data:"> <object data="cid:1"></object>', "[image] [attachment]"),
        ("<style>p{}</style><script>x()</script>a &amp b&nbsp;c", "a & b c"),
        ("<![if !mso]>a<![endif]><![odd]>", "a"),
        ("<ul>" * 12 + "<li>deep", "  " * 7 + "- deep"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<html><body>a</body></html><p>Footer</p>", "a\nFooter"),
        ("<div>&nbsp;&nbsp;indented</div>", "  indented"),
        pytest.param("<font>" * 3000 + "end", "end", id="tags left open"),
    ],
)
def test_html_reads_as_text(html, text):
    assert text_of(html) == text


@pytest.mark.parametrize("unfinished", ["<a ", "<!--", "</", "<?"])
def test_endless_unfinished_tags_do_not_stall_it(unfinished):
    assert text_of("a &amp" + unfinished * 100_000) == "a &"
