from web.diffs import render


def test_the_changed_words_are_marked():
    html = render("Refunds within 14 days", "Refunds within 30 days")
    assert '<del class="removed">Refunds within <mark>14</mark> days</del>' in html
    assert '<ins class="added">Refunds within <mark>30</mark> days</ins>' in html


def test_a_change_deep_in_a_long_text_is_shown_with_little_else():
    lines = [f"Line {number}" for number in range(100_000)]
    html = render("\n".join(lines), "\n".join([*lines[:70_000], "New", *lines[70_000:]]))
    assert "69,998 unchanged lines" in html and ">New</ins>" in html
    assert len(html) < 1_000


def test_changes_at_both_ends_of_a_long_text_leave_the_middle_unchanged():
    middle = "\n".join(f"Line {number}" for number in range(5_000))
    html = render(f"Monday\n{middle}\nRain", f"Tuesday\n{middle}\nSun")
    assert html.count("<del") == html.count("<ins") == 2


def test_a_change_at_the_end_of_one_long_line_is_shown():
    assert "yes</ins>" in render("x" * 1_000_000 + "no", "x" * 1_000_000 + "yes")


def test_a_rewrite_says_that_it_is_cut():
    html = render("a\n" * 50_000, "b\n" * 50_000)
    assert "49,700 more lines removed" in html and "49,700 more lines added" in html


def test_a_change_among_repeated_lines_is_shown_alone():
    html = render("- [ ] call\n" * 50, "- [ ] call\n" * 20 + "- [x] call\n" + "- [ ] call\n" * 29)
    assert html.count("<del") == html.count("<ins") == 1
