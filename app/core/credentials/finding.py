"""Kingfisher's rules, run offline. Its validators, which would send a value to its service, are never used."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# No value is shorter than the mask, so masking never takes a text over a limit.
MASK = "[secret]"
# A private key that begins before a cut ends within this many characters.
LONGEST_CHARS = 8_000

_SHORT_CHARS, _REMEMBERED_CHARS = 200, 20_000
_LONG_WORD = re.compile(r"\S{16}")
# The rules are written for code, where a quote or a space ends a value. In prose these do too, as does all but ASCII.
_ENDINGS = b",)]}<>|*&!?" + bytes(range(128, 256))
_AS_SPACES = bytes.maketrans(_ENDINGS, b" " * len(_ENDINGS))
# As in postgres://user:password@host. Redacting such a word would take it out of every text.
_PLACEHOLDER = re.compile(r"[A-Z]?[a-z_-]{1,20}|[A-Z]+(?:[_-][A-Z]+)+|[A-Z]{1,12}|[$<{\[%*].*|redacted-[0-9a-f]+")
_loading = threading.Lock()


class Credential(NamedTuple):
    # Such as `github-pat`.
    rule: str
    value: str


def load_rules() -> None:
    """Takes half a second, or five when Kingfisher has not yet kept them on disk."""
    _scanner()


def _scanner() -> "Scanner":
    # Around the cache, or a thread that waited would load its own copy.
    with _loading:
        return _loaded_scanner()


@cache
def _loaded_scanner() -> "Scanner":
    # Imported here, so that a command which looks at no text starts no slower.
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules([Path(__file__).with_name("rules.yml")]), base64=False)


def find(text: str) -> tuple[Credential, ...]:
    if len(text) <= _SHORT_CHARS and not _LONG_WORD.search(text):
        return ()
    # One call passes the same text to several steps.
    return _remembered(text) if len(text) <= _REMEMBERED_CHARS else _scan(text)


def _scan(text: str) -> tuple[Credential, ...]:
    written = text.encode(errors="replace") + b"\n"
    findings = _scanner().scan(written.translate(_AS_SPACES).replace(b". ", b"  ").replace(b".\n", b" \n"))
    if b"@" in written and b"://" in written:
        # A password in a URL may hold those very characters.
        findings += _scanner().scan(written)
    rules: dict[str, str] = {}
    providers = {_provider(each.rule_id) for each in findings if each.visible}
    for each in sorted(findings, key=lambda each: each.rule_id == "orbit.password-or-key"):
        # One that is not visible is a part of another, often a host or a name, and proves nothing by itself.
        is_half = each.rule_id.endswith(("-secret", "-secret-access-key")) and _provider(each.rule_id) in providers
        is_secret = each.visible or is_half
        if is_secret and len(each.secret) >= len(MASK) and not _PLACEHOLDER.fullmatch(each.secret):
            rules.setdefault(each.secret, each.rule_id.rpartition(".")[2].rpartition("/")[2])
    return tuple(Credential(rule, value) for value, rule in rules.items() if value in text)


def _provider(rule_id: str) -> str:
    return rule_id.rpartition(".")[2].partition("-")[0]


@lru_cache(maxsize=256)
def _remembered(text: str) -> tuple[Credential, ...]:
    return _scan(text)


def without(text: str, found: tuple[Credential, ...]) -> str:
    for value in sorted((each.value for each in found), key=len, reverse=True):
        text = text.replace(value, MASK)
    return text


def mask(text: str) -> str:
    return without(text, found) if (found := find(text)) else text


def mask_start(text: str, chars: int) -> str:
    """For a text that is about to be cut: half of a value would no longer be recognised."""
    return without(text, find(text[: max(chars + LONGEST_CHARS, _REMEMBERED_CHARS)]))


def find_in(value: Any) -> tuple[Credential, ...]:
    """In text, or anywhere in JSON."""
    if isinstance(value, str):
        return find(value)
    return find("\n".join(_lines(value, ""))) if isinstance(value, dict | list) else ()


def _lines(value: Any, name: str) -> Iterator[str]:
    """Each text under its name, by which some rules know it."""
    if isinstance(value, str):
        yield f"{name}: {value}"
    elif isinstance(value, list):
        for each in value:
            yield from _lines(each, name)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _lines(each, key) if isinstance(each, str) else (key, *_lines(each, key))
