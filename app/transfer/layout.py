"""Where things lie in an export. The server writes this, and the command line unpacks it and reads it again."""

import re
import unicodedata

# No slug has an underscore, so no project has this folder.
WORKSPACE = "_workspace"
ARCHIVED = "archived"
# An empty folder at the top, by which an import knows an export that has only files and tables.
MARK = ".orbit-export"
# The ending of the note that stands in for a file whose bytes are lost, and that note's comment in the zip file.
MISSING = ".MISSING.txt"
MISSING_COMMENT = b"orbit-missing"

PLACE = re.compile(
    rf"(?P<project>[^/]+)/(?P<archived>{ARCHIVED}/)?(?P<kind>entries|decisions|tables|files|tasks)/(?P<name>[^/]+)"
)
_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?\n)---\n", re.DOTALL)
_OWN_PROPERTIES = (r"id: (ent|dec)_[0-9a-z]{20}$", "author: ", r"version: \d+$", "status: ")
# What Windows refuses in a name, what Obsidian cannot link to, and what a terminal would act on.
UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*#^\[\]\u2028-\u202e\u2066-\u2069]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_NAME_BYTES = 180


def safe_name(name: str) -> str:
    plain = UNSAFE.sub("_", unicodedata.normalize("NFC", name)).encode()[:_NAME_BYTES].decode(errors="ignore")
    plain = plain.strip(". ") or "untitled"
    return f"_{plain}" if _DEVICE.match(plain) else plain


def split_exported(text: str) -> tuple[str, str] | None:
    """The front matter and the text of an entry or decision that an export wrote. None for any other note."""
    match = _FRONT_MATTER.match(text := re.sub(r"\r\n?", "\n", text))
    if match and all(re.search(f"^{line}", match[1], re.MULTILINE) for line in _OWN_PROPERTIES):
        return match[1], text[match.end() :].removeprefix("\n").removesuffix("\n")
    return None
