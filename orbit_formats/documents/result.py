from typing import NamedTuple

DAMAGED = "it is damaged, or is not the kind of document that its name says"
ENCRYPTED = "it is encrypted and needs a password"


class Reading(NamedTuple):
    text: str
    # What is missing from the text, as a sentence.
    note: str = ""
    # The other way to read each word that a hyphen broke at the end of a line.
    other_spellings: str = ""
    # Set where reading stopped early: how many pages were read, and how many there are.
    pages: tuple[int, int] | None = None
