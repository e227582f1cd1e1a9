"""Numbers in words, and the units that they come with."""

import re
from decimal import Decimal

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
NUMBER_WORDS = {word: number for number, word in enumerate([*_ONES, "seventeen", "eighteen", "nineteen"])} | {
    word: 10 * tens for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}
FACTORS = {
    "dozen": 12,
    "grand": 10**3,
    "k": 10**3,
    "thousand": 10**3,
    "m": 10**6,
    "million": 10**6,
    "bn": 10**9,
    "billion": 10**9,
    "hundred": 100,
}
# What each unit measures, and how many of the smallest it is.
UNITS = {
    spelling: (measure, Decimal(size))
    for measure, size, spellings in (
        ("$", "1", "$ usd dollar dollars bucks"),
        ("€", "1", "€ eur euro euros"),
        ("£", "1", "£ gbp pound pounds quid"),
        ("£", "0.01", "p pence"),
        ("$", "0.01", "cent cents"),
        ("¥", "1", "¥ jpy yen"),
        ("chf", "1", "chf francs"),
        ("%", "1", "% percent pct"),
        ("time", "0.001", "ms millisecond milliseconds"),
        ("time", "1", "s sec secs second seconds"),
        ("time", "60", "min mins minute minutes"),
        ("time", "3600", "h hr hrs hour hours"),
        ("time", "86400", "d day days"),
        ("time", "604800", "wk wks week weeks"),
        ("months", "1", "month months"),
        ("months", "12", "yr yrs year years"),
        ("bytes", "1", "kb kib kilobytes"),
        ("bytes", "1e3", "mb mib megabytes"),
        ("bytes", "1e6", "gb gib gigabytes"),
        ("bytes", "1e9", "tb tib terabytes"),
        ("weight", "0.000001", "mg"),
        ("weight", "0.001", "g gram grams"),
        ("weight", "1", "kg kilo kilos kilogram kilograms"),
        ("weight", "1e3", "tonne tonnes"),
        ("volume", "0.001", "ml"),
        ("volume", "1", "litre litres liter liters"),
        ("length", "0.000001", "mm"),
        ("length", "0.00001", "cm"),
        ("length", "0.001", "metre metres meter meters"),
        ("length", "1", "km kilometres kilometers"),
        ("place", "1", "st nd rd th"),
    )
    for spelling in spellings.split()
}
UNITS["per cent"] = UNITS["%"]
MONEY = ("$", "€", "£", "¥", "chf")
IDIOMS = {
    "half an hour": ("30", "min"),
    "an hour": ("1", "h"),
    "a fortnight": ("2", "weeks"),
    "half a dozen": ("6", ""),
    "an hour and a half": ("90", "min"),
    "a quarter of an hour": ("15", "min"),
    "half a year": ("6", "months"),
    "a tenth": ("10", "%"),
    "a fifth": ("20", "%"),
    "twice": ("2", ""),
}
_FIRST = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_FIRST += [f"{word}th" for word, number in NUMBER_WORDS.items() if 12 < number < 20]
DAYS_IN_WORDS = {word: day for day, word in enumerate([*_FIRST, "twentieth"], 1)}
DAYS_IN_WORDS |= {f"twenty-{word}": day for day, word in enumerate(_FIRST[:9], 21)} | {
    "thirtieth": 30,
    "thirty-first": 31,
}


def number_in(words: str) -> Decimal:
    """Reads "1,200", "1.2 k" and "two thousand one hundred and fifty"."""
    total = group = Decimal(0)
    for word in re.findall(r"[\d.]+|[a-z]+", words.replace(",", "")):
        if word in FACTORS:
            group = (group or Decimal(1)) * FACTORS[word]
            if FACTORS[word] > FACTORS["hundred"]:
                total, group = total + group, Decimal(0)
        else:
            group += NUMBER_WORDS.get(word, 0) if word.isalpha() else Decimal(word)
    return total + group


def first_words(number: Decimal) -> set[str]:
    """What it can begin with, when it is written in words."""
    leading = (int(number), number // 10 * 10 or number) if 1 <= number < 100 else ()
    words = {word for word, value in NUMBER_WORDS.items() if value in leading}
    return words | {word for word in ("hundred", "thousand", "grand", "million") if number >= FACTORS[word]}
