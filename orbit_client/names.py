"""Telling, without asking the server, whether two spellings name the same thing."""

import hashlib
import unicodedata

import httpx2

from orbit_client.api import LOOPBACK_NAMES, checked_url


def same_name(one: str, other: str) -> bool:
    """Orbit takes `Disk Report` and `disk-report` for one agent or project."""
    return name_words(one) == name_words(other)


def same_server(one: str, other: str) -> bool:
    return _address(one) == _address(other)


def fingerprint(key: str) -> str:
    """Recognises a key again, and cannot be used in its place."""
    return hashlib.sha256(b"fingerprint:" + key.strip().encode(errors="replace")).hexdigest()


def name_words(name: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", name).lower()
    return "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in folded).split()


def _address(url: str) -> httpx2.URL:
    address = httpx2.URL(checked_url(url))
    return address.copy_with(host="localhost") if address.host in LOOPBACK_NAMES else address
