import pytest

from app.index.service import highlights


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("cafe munchen", "Das CAFÉ in MÜNCHEN"),
        ("Café", "the cafe\u0301 opens"),
        ("strasse", "Die Straße"),
        ("lodz", "Łódź"),
        ("ΟΔΟΣ", "οδός"),
        ("abc", "ＡＢＣ"),
        ("renewing invoices", "The invoice was renewed."),
        ("Verteidigungen", "Die Verteidigung"),
        ("東京", "来週は東京都で会議があります"),
        ("会議", "来週は東京都で会議があります"),
        ("猫が好き", "うちの猫は黒い"),
        ("サーバー", "新しいｻｰﾊﾞｰを設定した"),
        ("预算", "我们下周讨论第三季度的预算问题"),
        ("stripe", "支付改用Stripe处理"),
        ("서울", "서울에서 만나요"),
        ("किताब", "यह किताब अच्छी है"),
        ("1200", "It costs $1,200."),
        ("the who", "The Who played."),
        ("Kowalczik", "Met Anna Kowalczyk."),
        ("kowalzcyk", "Met Anna Kowalczyk."),
        ("Ngyen", "Call Dr Nguyen"),
        ("prija", "Priya signed."),
        ("Dostoevsky", "Dostoyevsky"),
        ("Иванов", "Звонил Иваноф"),
        ("March 5", "Due 2026-03-05."),
        ("2026-03-05", "Due on the 5th of March."),
        ("inv-2041", "See https://pay.example.com/INV-2041.pdf"),
        ('"budget" AND (NEAR* -x:', "The budget"),
    ],
)
def test_a_text_is_found_however_the_query_is_typed(index, query, text):
    index.put_all(wanted=text, other="Nothing to see, Maria. 京都の天気。कितना")
    assert index.ids(query) == ["wanted"]


@pytest.mark.parametrize(
    ("query", "text"),
    [("horse", "the house"), ("what is the budget", "What is the time?"), ("?!", "Really?!"), ("", "anything")],
)
def test_a_text_that_shares_no_word_is_left_out(index, query, text):
    index.put("a", text)
    assert index.ids(query) == []


def test_a_word_that_exists_is_not_taken_for_a_typo_or_another_form(index):
    index.put_all(exact="The contract", near="The contrast", nearer="The contact")
    assert index.ids("contract") == ["exact"]


@pytest.mark.parametrize(
    ("identifier", "lookalike"),
    [
        ("INV-2041", "INV-2042 and INV-2040 of 2041, inv inv"),
        ("INV-2041", "INV-2041-B INV-2041-C"),
        ("ana.ruiz@example.com", "Ana Ruiz of example.com, ana@example.com, ruiz.ana@example.com"),
        ("https://example.com/docs/setup", "https://example.com/docs/setup/linux and example.com/setup/docs"),
        ("max_retry_count", "The max retry count is the count of retry, at max"),
        ("10.0.3.17", "10.0.17.3 and 10.0.3.170"),
        ("9f86d081", "9f86d082"),
    ],
)
@pytest.mark.parametrize("asked", ["{}", "what is the overdue status of {}?"])
def test_an_exact_identifier_comes_first(index, identifier, lookalike, asked):
    index.put("exact", f"Many other things happened today, and in passing ({identifier}) came up. " + "More. " * 60)
    index.put("like", f"Overdue status: {lookalike}", trust="authoritative")
    assert index.ids(asked.format(identifier))[0] == "exact"


def test_a_street_address_comes_before_its_scattered_words(index):
    index.put_all(exact="The parcel for the new tenant goes to 12 Elm Street.", like="Elm Street 14: 12 parcels.")
    assert index.ids("12 Elm Street") == ["exact", "like"]


def test_a_date_picks_one_of_many_daily_notes(index):
    index.put_all(**{f"{m}-{d}": f"Standup 2026-{m:02}-{d:02}: all well" for m in range(1, 13) for d in range(1, 13)})
    assert index.ids("standup on 5 March")[0] == "3-5"
    assert index.ids("standup May 3rd, 2026")[0] == "5-3"


def test_the_snippet_is_the_place_that_matched(index):
    filler = "The weather was mild and nothing much happened. " * 60
    index.put("a", f"{filler}The zebra escaped at noon. {filler}")
    (match,) = index.matches("when did zebras escape")
    assert "The zebra escaped at noon." in match.snippet
    assert len(match.snippet) <= 500


def test_a_passage_is_found_by_its_title_and_heading(index):
    sections = [f"## {name}\n\n{'Nothing new here. ' * 80}The limit is {name[:2]}9.\n\n" for name in ("Berlin", "Oslo")]
    index.put("a", "".join(sections), title="Travel policy")
    assert "Os9" in index.matches("travel oslo limit")[0].snippet


def test_words_far_apart_in_a_document_add_up(index):
    filler = "Nothing much happened. " * 100
    index.put_all(both=f"Acme. {filler} Renewal.", one=f"Acme. {filler} Lunch.", other=f"Lunch. {filler} Renewal.")
    assert index.ids("acme renewal")[0] == "both"


def test_daily_reports_do_not_fill_the_page(index, clock):
    report = "Nightly backup report {}: the backup of the main database finished in {} minutes, all checks passed."
    with index.runtime.database.write() as session:
        for day in range(200):
            index.put_in(session, f"day{day}", report.format(day, day + 7))
    index.put("incident", "After the long outage last week we moved everything, the backup too, to a new region.")
    found = index.ids("backup")
    assert len(found) == 10
    assert "incident" in found[:5]
    assert "day199" in found[:2]


def test_near_duplicates_are_all_found(index):
    index.put_all(**{f"n{n}": f"The Pro plan costs ${n}9 a month." for n in range(5)})
    assert len(index.ids("pro plan")) == 5


@pytest.mark.parametrize(
    ("query", "snippet", "marked"),
    [
        ("the renewals", "The renewal: renewed", ["renewal", "renewed"]),
        ("cafe", "Straße Cafe\u0301!", ["Cafe\u0301"]),
        ("Kowalczik", "Anna Kowalczyk", ["Kowalczyk"]),
        ("東京都", "来週は東京都で", ["東京都"]),
        ("*", "2 * 3", []),
    ],
)
def test_highlights(query, snippet, marked):
    assert [snippet[start:end] for start, end in highlights(query, snippet)] == marked
