"""Slugs and scopes: the names that callers type, in one spelling."""

import unicodedata

MAX_NAME_CHARS = 200
OWNER = "owner"
EVERYONE = "all"
EVERY_PROJECT = "*"
SCOPE_KINDS = ("agent", "project", "department", "surface")


def slugify(text: str, keep: str = "") -> str:
    """Lower case, with one hyphen for each run of anything but letters, digits and the characters in `keep`."""
    if len(text) > MAX_NAME_CHARS:
        raise ValueError(f"is {len(text):,} characters long, and the limit is {MAX_NAME_CHARS}")
    folded = unicodedata.normalize("NFKC", text).lower()
    # Marks are kept because the vowels of Devanagari, Thai and other scripts are marks.
    spaced = "".join(char if unicodedata.category(char)[0] in "LMN" or char in keep else " " for char in folded)
    slug = "-".join(spaced.split())
    if not any(char.isalnum() for char in slug):
        raise ValueError("needs at least one letter or digit")
    if len(slug) > MAX_NAME_CHARS:
        raise ValueError(f"is over the limit of {MAX_NAME_CHARS} characters once normalised")
    return slug


def normal_scope(text: str) -> str:
    kind, colon, name = (part.strip() for part in text.partition(":"))
    kind = kind.lower()
    if kind == EVERYONE and not colon:
        return EVERYONE
    if kind not in SCOPE_KINDS or not name:
        raise ValueError("must be all, agent:ID, project:SLUG, department:SLUG or surface:SLUG")
    return f"{kind}:{slugify(name)}"


def split_scope(scope: str) -> tuple[str, str]:
    kind, _, name = scope.partition(":")
    return kind, name
