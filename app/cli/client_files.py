"""A client's file of settings, in JSON or TOML, edited so that the rest keeps its bytes."""

import codecs
import json
import stat
import tomllib
from collections.abc import MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from app.cli.client_json import rewritten
from app.cli.local_files import write_private
from app.cli.output import CommandError


class SettingsFile:
    def __init__(self, path: Path, *, is_toml: bool, advice: str = "Fix it, and run this again.") -> None:
        self.path, self.is_toml, self._advice = path, is_toml, advice
        content = path.read_bytes() if path.exists() else b""
        self.byte_order_mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        try:
            self.text = content.decode("utf-8-sig")
            self.document: Any = tomlkit.parse(self.text) if is_toml else json.loads(self.text.strip() or "{}")
        except (ValueError, TOMLKitError) as error:
            raise self.cannot_edit(f"it is not valid {'TOML' if is_toml else 'JSON'} ({error})") from None
        self.section(())

    def find(self, place: Sequence[str]) -> Any:
        found = self.document
        for name in place:
            found = found.get(name) if isinstance(found, MutableMapping) else None
        return found

    def section(self, place: Sequence[str]) -> MutableMapping[str, Any]:
        """Made if it is missing."""
        found = self.document
        for depth in range(len(place) + 1):
            if not isinstance(found, MutableMapping):
                raise self.cannot_edit(
                    f"{place[depth - 1] if depth else 'its top level'} is not a set of named settings"
                )
            if depth < len(place):
                if found.get(place[depth]) is None:
                    found[place[depth]] = tomlkit.table(is_super_table=True) if self.is_toml else {}
                found = found[place[depth]]
        section: MutableMapping[str, Any] = found
        return section

    def put(self, place: Sequence[str], value: Any) -> None:
        section, name = self.section(place[:-1]), place[-1]
        if self.is_toml and isinstance(value, dict) and name not in section and self._append(place, value):
            return
        section[name] = value
        if self.is_toml and isinstance(value, dict) and not self._says_what_it_holds():
            # Among dotted keys, a table's header would take in the settings that follow it.
            inline = tomlkit.inline_table()
            inline.update(value)
            del section[name]
            section[name] = inline

    def save(self, *, holds_a_key: bool = False, ending: str | None = None) -> None:
        """`ending` is the white space that the file is to end in."""
        if self.is_toml and not self._says_what_it_holds():
            raise self.cannot_edit("it is laid out in a way that Orbit cannot add to")
        text = tomlkit.dumps(self.document) if self.is_toml else rewritten(self.text, self.document)
        self.text = text if ending is None else text.rstrip() + ending
        mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() and not holds_a_key else None
        # Half an emoji, as in a chat history that the client cut short, goes back as the JSON escape it came from.
        write_private(self.path, self.byte_order_mark + self.text.encode(errors="backslashreplace"))
        if mode:
            self.path.chmod(mode)

    def cannot_edit(self, reason: str) -> CommandError:
        return CommandError(f"{self.path} was left as it is, because {reason}. {self._advice}")

    def _append(self, place: Sequence[str], table: dict[str, Any]) -> bool:
        """tomlkit would put it beside its siblings, with blank lines that stay when it is removed."""
        for name in reversed(place):
            table = {name: table}
        text = tomlkit.dumps(self.document)
        added = "\n" * bool(text) + "\n" * (text[-1:] not in ("", "\n")) + tomlkit.dumps(table)
        text += added.replace("\n", "\r\n") if "\r\n" in text else added
        try:
            tomllib.loads(text)
            self.document = tomlkit.parse(text)
        except (ValueError, TOMLKitError):
            return False
        return True

    def _says_what_it_holds(self) -> bool:
        try:
            return bool(tomllib.loads(tomlkit.dumps(self.document)) == self.document.unwrap())
        except tomllib.TOMLDecodeError:
            return False
