"""The installed apps, each under every name that the owner may know it by."""

import plistlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from mac_agent import skipped
from orbit_formats.decoding import decode

SYSTEM_FOLDERS = (Path("/Applications"), Path("/System/Applications"))
FINDER = Path("/System/Library/CoreServices/Finder.app")
_NAME_KEYS = ("CFBundleDisplayName", "CFBundleName")
_STRINGS_ENTRY = re.compile(r'^\s*"?(\w+)"?\s*=\s*"((?:[^"\\]|\\.)*)"\s*;', re.MULTILINE)
# Older apps name their language folders in English.
_OLD_FOLDERS = {"en": "English", "de": "German", "fr": "French", "es": "Spanish", "it": "Italian", "ja": "Japanese"}
_CHINESE = {"zh-Hans": "zh_CN", "zh-Hant": "zh_TW"}


@dataclass(frozen=True)
class App:
    path: Path
    bundle_id: str
    names: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.names[0]


def installed_apps(home: Path, languages: Sequence[str]) -> list[App]:
    """Copies of one app count once, under all their names, and the one nearest to /Applications stands for them."""
    apps: dict[str, App] = {}
    for app in skipped.each("apps", _bundles(home), lambda path: read_app(path, languages)):
        key = app.bundle_id.casefold() or str(app.path)
        first = apps.get(key, app)
        apps[key] = App(first.path, first.bundle_id, tuple(dict.fromkeys(first.names + app.names)))
    return list(apps.values())


def read_app(path: Path, languages: Sequence[str]) -> App:
    info, resources = _table(path / "Contents/Info.plist"), path / "Contents/Resources"
    by_language = _table(resources / "InfoPlist.loctable")
    tables: list[object] = [info]
    for language in dict.fromkeys(form for each in (*languages[:3], "en") for form in _spellings(each)):
        tables += [by_language.get(language), _table(resources / f"{language}.lproj/InfoPlist.strings")]
    names = [table.get(key) for table in tables if isinstance(table, dict) for key in _NAME_KEYS]
    known = [path.stem, *(name for name in names if name and isinstance(name, str))]
    return App(path, str(info.get("CFBundleIdentifier", "")), tuple(dict.fromkeys(known)))


def _bundles(home: Path) -> Iterator[Path]:
    for folder in (*SYSTEM_FOLDERS, home / "Applications"):
        nested = (path for path in sorted(folder.glob("[!.]*/[!.]*.app")) if path.parent.suffix != ".app")
        yield from (path for path in (*sorted(folder.glob("[!.]*.app")), *nested) if path.is_dir())
    if FINDER.is_dir():
        yield FINDER


def _spellings(language: str) -> list[str]:
    """The folder names under which an app may keep "pt-BR" or "zh-Hans-CN"."""
    base, without_region = language.partition("-")[0], "-".join(language.split("-")[:2])
    forms = (language, language.replace("-", "_"), without_region, _CHINESE.get(without_region), base)
    return [form for form in (*forms, _OLD_FOLDERS.get(base)) if form]


def _table(path: Path) -> dict[str, Any]:
    """A property list, or a .strings file in its text form. An app with a damaged one still has its file name."""
    try:
        data = path.read_bytes()
    except OSError:
        return {}
    try:
        table = plistlib.loads(data)
    except (ValueError, ExpatError):
        return dict(_STRINGS_ENTRY.findall(decoded.text)) if (decoded := decode(data)) else {}
    return table if isinstance(table, dict) else {}
