import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.conflicts.detector import matching
from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.matching import Matcher
from benchmarks.conflicts import PRECISION, long_text, read_pairs, score

PRICE = "The Pro plan costs $49 a month."


def differences(existing, new):
    return [clash.difference for clash in Matcher(claims_in(new)).clashes(claims_in(existing))]


CONTRADICTIONS = [
    (PRICE, "We quoted Pro at $59 a month", "amount"),
    (PRICE, "- **Pro** costs [$59](https://example.com) a month", "amount"),
    (PRICE, "After a long talk with everybody on the board, the Pro plan\ncosts $59 a month.", "amount"),
    (PRICE, "Team costs $99 a month, and Pro costs $59 a month.", "amount"),
    ("| Plan | Monthly |\n|---|--:|\n| Pro | $49 |\n| Team | $99 |", "Pro costs $99 a month.", "amount"),
    ("## Pro\nPrice: $49\n## Team\nPrice: $99", "Pro costs $99.", "amount"),
    ("Discounts must not exceed 15%.", "We gave Acme a 20% discount.", "amount"),
    (
        "Never offer more than a 15% discount without asking me.",
        "I offered Acme a 20% discount on seats.",
        "amount",
    ),
    ("Logs are kept for 30 days.", "Checked the config: logs are kept for 90 days.", "amount"),
    ("The launch is on 2031-03-14.", "The launch is on Mar. 21st.", "date"),
    ("Quote every price in euros", "The offer to Acme was quoted in dollars.", "name"),
    ("Do not contact Acme.", "I emailed Acme the new price list.", "negation"),
    ("Do not contact Acme", "Email Acme about the renewal", "negation"),
    ("Never deploy on Fridays.", "Deploy on Fridays.", "negation"),
    ("Email Dana Smith.", "Do not contact Dana Smith.", "negation"),
    ("Discounts must not exceed 15%.", "Offer Acme a 20% discount on the $99 Team plan.", "amount"),
    ("Discounts must not exceed 15%.", "Gave Acme a 20% discount and 5% cashback.", "amount"),
    ("Acme runs Python 3.11. Brightside runs Python 3.12.", "Acme runs Python 3.12.", "amount"),
    ("Churn in Q2 was 3%.", "Churn in Q2 was 5%.", "amount"),
    ("Our rate is €120.", "Our rate is €95.", "amount"),
    ("Our CRM is HubSpot.", "We use Salesforce as our CRM.", "name"),
    ("Refunds are allowed within 30 days", "We do not offer refunds", "negation"),
    ("We don’t offer refunds.", "Refunds are allowed within 30 days.", "negation"),
]
NEAR_MISSES = [
    ("Keep posts under 300 words.", "This post has 280 words, under the 300 word limit."),
    ("Keep newsletters under 900 words.", "This newsletter has 750 words, under the 800 word limit."),
    ("Discounts must not exceed 15%.", "The discount is 10%, and the cap is 15%."),
    ("Reply to customers within 24 hours.", "We replied to customers within 2 hours."),
    (PRICE, "The Team plan costs $99 a month"),
    (PRICE, "A competitor charges $59 for its Pro plan"),
    (PRICE, "## Competitors\n\nThe Pro plan costs $59 a month."),
    (PRICE, "```\nThe Pro plan costs $59 a month.\n```"),
    (PRICE, "> The Pro plan costs $59 a month."),
    (PRICE, "~~The Pro plan costs $59 a month.~~"),
    (PRICE, f"{PRICE} Pro costs $59 a month."),
    ("## Pro\nPrice: $49", "## Team\nPrice: $99"),
    ("The budget is 1.250,50 €.", "The budget is EUR 1,250.50."),
    ("The launch is on 3/4/2031.", "The launch is on 4 March 2031."),
    ("2031-01-08: Open tickets: 14", "2031-01-09: Open tickets: 22"),
    (PRICE, "Checked the Globex site: Pro costs $59 a month."),
    ("The sync job runs every night.", "The sync job did not run last night."),
    ("We pay freelancers $75 an hour.", "We bill freelancers at $140 an hour."),
    ("Quote every price in euros", "All prices are quoted in EUR."),
    ("Do not contact Acme.", "Acme emailed us."),
    ("Discounts must not exceed 15%.", "Gave Acme a 10% discount and 25% more seats."),
    ("Brightside runs Python 3.12.", "Acme runs Python 3.12."),
    ("Sent 15 outreach emails.", "Sent 22 outreach emails."),
    ("The trial lasts 14 days", "The trial lasts two weeks"),
    ("Interviews last no longer than an hour.", "Set up a 45-minute interview."),
    ("Churn in Q2 was 3%.", "Churn in Q3 was 5%."),
    ("# Plans and prices", "No pricing changes this week"),
    ("Up to 200 characters", "Up to 8,000 characters"),
]


@pytest.mark.parametrize(("existing", "new", "difference"), CONTRADICTIONS)
def test_a_contradiction_is_found(existing, new, difference):
    assert differences(existing, new) == [difference]


@pytest.mark.parametrize(("existing", "new"), NEAR_MISSES)
def test_a_near_miss_is_not(existing, new):
    assert differences(existing, new) == []


def test_the_rules_raise_few_false_alarms_on_the_pairs_they_were_tuned_on():
    result = score([pair for pair in read_pairs() if pair.split == "training"])
    assert result.precision >= PRECISION and result.recall >= 0.38


PIECES = (
    "$ 49 1,5 9999999999999999999 a an per / : , . | # ` - \n not no is are Pro the We in by May 31 2031 13/13/2031 "
    "2031-99-99 Q4 25:99 pm monthly free twenty-one up to than % k Friday gave use İ ſ ß ² ٣ Ⅷ 五 ſix ſeptember"
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES.split(" ")), st.sampled_from([" ", " ", ""])), max_size=14))
def test_any_text_can_be_read_and_never_contradicts_itself(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    assert differences(text, text) == []
    assert len(differences(PRICE, text)) <= 1


def test_comparisons_grow_with_the_length_of_the_texts_and_not_its_square(monkeypatch):
    def comparisons(chars):
        made = []
        monkeypatch.setattr(matching, "clash", lambda *pair: made.append(pair))
        differences(*(long_text(read_pairs()[:5], chars, seed) for seed in (1, 2)))
        return len(made)

    assert 0 < comparisons(40_000) < 5 * comparisons(10_000)
