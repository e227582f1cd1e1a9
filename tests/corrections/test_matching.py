import re

import pytest

from app.corrections.matching.changes import changes_between
from app.corrections.matching.entailment import question
from app.corrections.matching.mentions import Text
from app.corrections.matching.repeats import Sought
from app.corrections.matching.sifting import Sifting
from app.corrections.matching.tokens import tokenize

PRICE = ("The Team plan costs $1,200 a year.", "The Team plan costs $1,500 a year.")
BACKUPS = ("Backups are kept for 14 days.", "Backups are kept for 35 days.")
LAUNCH = ("Atlas launches on 14 March 2031.", "Atlas launches on 28 March 2031.")
VERSION = ("Acme runs Python 3.10 and Postgres 15.", "Acme runs Python 3.12 and Postgres 15.")


def likely_quote(change, text):
    """The first passage whose words alone make it more likely than not a repeat."""
    return next((each.quote for each in Sought(change).candidates(text) if each.odds() > 0), None)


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
        ("Rent is £900 a month.", "Rent is £950 a month, not £900.", [("£900", "£950")]),
        ("Rent is £900 a month.", "Rent is £950 a month (it was £900 until March).", [("£900", "£950")]),
        ("Post with Royal Mail.", "Post with DPD instead of Royal Mail.", [("Royal Mail", "DPD")]),
        ("Goods come in at gate C.", "Goods come in at gate A.", [("C", "A")]),
        ("The key is with Mrs. Alvarez.", "The key is with Mr. Chen.", [("Mrs. Alvarez", "Mr. Chen")]),
        ("Helmets are optional in the yard.", "Helmets are required in the yard.", [("optional", "required")]),
        ("The shop opens at 9.", "The shop is open from 9.", []),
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
    assert bool(likely_quote(change, Text("", text))) == repeats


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
    assert sifting.sift(lambda _: None, 0).quotes == {"0": repeat, "401": repeat}


@pytest.mark.parametrize(
    ("fact", "text", "wordings"),
    [
        ("The discount is {20%>15%}.", "discount = 0.20, tax = 0.25, fee = 10.2", ["0.20"]),
        ("Mileage is {45p>50p}.", "Mileage: 0.45", ["0.45"]),
        ("Entries close on {30 June>31 July}.", "Send entries by the end of June.", ["end of June"]),
        ("Payday is the {25th>28th}.", "Payday is the twenty-fifth.", ["the twenty-fifth"]),
        ("Claim within {7 days>9 days}.", "They get a week to claim, and we get $35 a week.", ["a week"]),
        ("Rent is {$900>$950} a month.", "Rent is $10,800 a year.", ["10,800"]),
        ("The site runs Ghost {6.4>6.7}.", "The site is on 6.4.3, the blog on 16.4.1.", ["6.4.3"]),
        ("The head is {Helena Brandt>Paolo Ricci}.", "Ask Ms Brandt, the head.", ["Brandt"]),
    ],
)
def test_a_loose_wording_is_put_to_the_model_and_marks_nothing_without_it(fact, text, wordings):
    [change] = changes_between(*(re.sub(r"\{(.*)>(.*)\}", side, fact) for side in (r"\1", r"\2")))
    assert [each.mention.found.text for each in Sought(change).candidates(Text("", text))] == wordings
    assert likely_quote(change, Text("", text)) is None


@pytest.mark.parametrize(("others", "read"), [(15, 10), (30, 5), (400, 5)])
def test_the_model_reads_only_so_many_passages_and_the_doubtful_ones_first(others, read):
    [change] = changes_between("Failed uploads are retried 3 times.", "Failed uploads are retried 5 times.")
    sifting, asked = Sifting(Sought(change)), []
    doubtful = "The upload failed, and took 3 attempts."
    for number, text in enumerate([*["As a rule, our failed uploads are always retried 3 times."] * others, doubtful]):
        sifting.add(str(number), Text("", text))

    def judge(candidates):
        asked.extend(each.quote for each in candidates)
        return [-1 if each.quote == doubtful else 1 for each in candidates]

    sifted = sifting.sift(judge, 10)
    assert sifted.quotes.keys() == set(map(str, range(others)))
    assert len(sifted.unjudged) == others + 1 - read
    assert (len(asked), asked[0]) == (read, doubtful)


def test_a_long_passage_is_put_to_the_model_with_its_value():
    [change] = changes_between(*BACKUPS)
    filler = "and so on " * 40
    for text in (f"Well {filler}backups last a fortnight {filler}", f"note,backups\n{filler},a fortnight"):
        [(passage, fact)] = map(question, Sought(change).candidates(Text("", text)))
        assert "14 days" in passage and len(passage) < 300
        assert fact == BACKUPS[0]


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
                quote = likely_quote(change, Text(after, before)) or ""
                assert all(map(question, Sought(change).candidates(Text(after, before), off_topic=True)))
                assert quote.replace(" | ", ",") in f"{before} {after}"
