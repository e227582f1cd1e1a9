import pytest

from app.corrections.matching.changes import changes_between
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.sifting import Sifting
from app.corrections.matching.tokens import tokenize

PRICE = ("The Team plan costs $1,200 a year.", "The Team plan costs $1,500 a year.")
BACKUPS = ("Backups are kept for 14 days.", "Backups are kept for 35 days.")
LAUNCH = ("Atlas launches on 14 March 2031.", "Atlas launches on 28 March 2031.")
VERSION = ("Acme runs Python 3.10 and Postgres 15.", "Acme runs Python 3.12 and Postgres 15.")


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        (*PRICE, [("$1,200", "$1,500")]),
        ("Quote every price in euros.", "Quote every price in dollars.", [("euros", "dollars")]),
        ("Our contact is Mira Oduya.", "Our contact is Tom Reyes.", [("Mira Oduya", "Tom Reyes")]),
        ("Basic is $10 and Pro is $20.", "Basic is $20 and Pro is $10.", [("$10", "$20"), ("$20", "$10")]),
        ("Email Acme weekly.", "Do not email Acme weekly.", [("", "")]),
        ("Die Lieferung nach Köln dauert 3 Tage.", "Die Lieferung nach Köln dauert 5 Tage.", [("3", "5")]),
        ("The network is AcmeGuest.", "The network is AcmeGuide.", [("AcmeGuest", "AcmeGuide")]),
        (PRICE[0], "Team is priced at 1200 USD per year.", []),
        (BACKUPS[0], "We retain backups for two weeks. They are encrypted.", []),
        ("Never discount more than 15%.", "Discounts must not exceed 15 percent.", []),
        ("Invoices are sent seperately.", "Invoices are sent separately.", []),
        ("Acme runs Python 3.10 and Postgres 15.", "Acme runs Python 3.10.\n\nIts database is Postgres 15.", []),
    ],
)
def test_a_changed_value_is_told_from_a_change_of_wording(before, after, changed):
    assert [(each.old, each.new) for each in changes_between(before, after)] == changed


@pytest.mark.parametrize(
    ("correction", "text", "repeats"),
    [
        (PRICE, "I offered them Team at $1.2k.", True),
        (PRICE, "plan,usd\nStarter,300\nTeam,1200", True),
        (PRICE, "plan,usd\nStarter,1200\nTeam,1500", False),
        (PRICE, "The Growth plan costs $1,200 a year.", False),
        (PRICE, "The Team plan costs €1,200 a year.", False),
        (PRICE, "The Team plan has 1,200 customers.", False),
        (PRICE, "The Team plan went from $1,200 to $1,500.", False),
        (BACKUPS, "BACKUP_RETENTION_DAYS=14", True),
        (BACKUPS, "data,kept_weeks\nBackups,2", True),
        (BACKUPS, "data,kept_months\nBackups,14", False),
        (BACKUPS, "Backups go back a fortnight.", True),
        (BACKUPS, "Logs are kept for 14 days.", False),
        (BACKUPS, "Backups used to be kept for 14 days.", False),
        (LAUNCH, "| Milestone | Date |\n|---|---|\n| Atlas launch | 2031-03-14 |", True),
        (LAUNCH, "# Atlas\n\nWe go live on March 14th.", True),
        (LAUNCH, "# Atlas\n\nBorealis launches on March 14.", False),
        (VERSION, "Acme's image has python3.10.", True),
        (VERSION, "Acme runs Python 3.10.4.", True),
        (VERSION, "Acme runs Python 3.1.", False),
        (VERSION, "Acme runs Postgres 15.", False),
        (VERSION, "Acme is fine, while Brightside runs Python 3.10.", False),
    ],
)
def test_a_text_repeats_a_value_only_if_it_says_it_of_the_same_thing(correction, text, repeats):
    [change] = changes_between(*correction)
    assert bool(Sought(change).quote_in(Text("", text))) == repeats


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$2,150", "two thousand one hundred and fifty dollars"),
        ("£4.20", "four pounds twenty"),
        ("£0.25", "25p"),
        ("12%", "twelve per cent"),
        ("36", "three dozen"),
        ("1.5", "one and a half"),
        ("500 g", "0.5 kg"),
        ("21 June", "twenty-first of June"),
        ("21 June", "21/06"),
        ("2031-06-21", "21/6/31"),
        ("17:30", "half past five"),
        ("9:45 am", "quarter to ten"),
        ("0161 496 0123", "(0161) 4960123"),
        ("C-12", "C12"),
    ],
)
def test_a_value_is_found_in_its_other_spellings(one, other):
    for wanted, text in ((one, other), (other, one)):
        [value], [found] = tokenize(wanted), tokenize(text)
        assert value.says(found)
        assert any(each in text.lower() for each in value.spellings())


def test_where_a_value_is_everywhere_only_plain_repeats_count():
    [change] = changes_between("Failed uploads are retried 3 times.", "Failed uploads are retried 5 times.")
    sifting, repeat = Sifting(Sought(change)), "A failed upload is retried three times."
    texts = [repeat, *["We always check 3 of the uploads, so that is done."] * 400, repeat]
    for number, text in enumerate(texts):
        sifting.add(str(number), Text("", text))
    assert sifting.quotes(None, 0) == {"0": repeat, "401": repeat}


def test_odd_texts_are_read_without_failing():
    odd = [
        "",
        "…",
        "|\n|",
        'a,"b\n1,2',
        "١٢ ۳ ²",
        "99/99/2031 31 Feb 25:99",
        "ſix İ 5K",
        "x" * 5_000,
        "价格是99元。",
        "9" * 80,
        "ſix o'clock, fırst of May, a hundred dozen, 0/00, at 1.2345",
    ]
    for before in odd:
        for after in odd:
            for change in changes_between(f"Price {before} 5", after):
                quote = Sought(change).quote_in(Text(after, before)) or ""
                assert quote.replace(" | ", ",") in f"{before} {after}"
