"""Writing to a terminal. The text may come from an agent, so it must not move the cursor or recolour anything."""

import re
import sys

# Control characters but tab and newline, the overrides of text direction, and halves of surrogate pairs.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    return _NOT_TEXT.sub("\ufffd", str(text).replace("\r\n", "\n"))


def complain(text: object) -> None:
    # A job may be started with stderr closed, and `print` would then write to stdout.
    if sys.stderr:
        print(f"orbit: {plain(text)}", file=sys.stderr, flush=True)
