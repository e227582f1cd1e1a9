"""Which alphabet a text is written in."""

_LAST_LATIN = "\u024f"


def is_mostly_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter <= _LAST_LATIN for letter in letters) > len(letters)
