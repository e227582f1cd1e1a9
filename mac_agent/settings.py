"""What the owner chose on this Mac. Nothing that the server sends can change it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from tzlocal import reload_localzone

from mac_agent.hotkey import Hotkey
from mac_protocol.errors import Invalid, MacError
from mac_protocol.grants import Policy
from orbit_client.local import default_url
from orbit_client.private_files import replacing

PREFIX = "ORBIT_MAC_"


def is_macos() -> bool:
    return sys.platform == "darwin"


@dataclass(frozen=True)
class Variables:
    """Each is read from ORBIT_MAC_<NAME>. Whatever uses one checks its value, so a bad one stops only that."""

    grant: str = ""
    limits: str = ""
    model: str = ""
    model_url: str = ""
    model_api: str = ""
    model_key: str = field(default="", repr=False)
    claude: str = ""
    search: str = "duckduckgo"
    search_url: str = ""
    search_key: str = field(default="", repr=False)
    browser: str = ""
    browser_allow: str = ""
    browser_sandbox: bool = True
    owner_key: str = field(default="", repr=False)

    @classmethod
    def names(cls) -> list[str]:
        return [each.name.upper() for each in fields(cls)]

    @classmethod
    def of(cls, env: Mapping[str, str]) -> Self:
        given = {name.lower(): text for name in cls.names() if (text := env.get(PREFIX + name, "").strip())}
        sandbox = given.pop("browser_sandbox", "on").lower() not in ("off", "0", "false", "no")
        return cls(**given, browser_sandbox=sandbox)


@dataclass(frozen=True)
class Kept:
    """What changes while `orbit-mac` runs. Each is a file, so that it outlasts a restart and binds every process."""

    folder: Path

    @property
    def paused(self) -> bool:
        return os.path.exists(self.folder / "paused")

    def set_paused(self, paused: bool) -> None:
        self._write("paused", "" if paused else None)

    @property
    def hotkey(self) -> Hotkey:
        try:
            return Hotkey.parse(self._read("hotkey"))
        except Invalid:
            return Hotkey.default()

    def set_hotkey(self, hotkey: Hotkey) -> None:
        self._write("hotkey", hotkey.text)

    @property
    def panel_origin(self) -> str:
        """Where the panel is served, so that no tool acts on its cards."""
        return self._read("panel.url")

    def set_panel_origin(self, origin: str | None) -> None:
        self._write("panel.url", origin)

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)  # It may have been there already, open to others.

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(errors="replace").strip()
        except OSError:
            return ""

    def _write(self, name: str, text: str | None) -> None:
        try:
            if text is None:
                (self.folder / name).unlink(missing_ok=True)
                return
            self.make_folder()
            with replacing(self.folder / name) as file:
                file.write(text.encode())
        except OSError as error:
            raise MacError(f"~/.orbit-mac/{name} cannot be written: {error.strerror}.") from None


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=Path.home)
    env: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)
    policy: Policy = field(default_factory=Policy.default)
    air_gap: bool = False
    macos: bool = field(default_factory=lambda: is_macos())
    fixed_zone: ZoneInfo | None = None
    prompts_apart: bool = False  # a permission prompt that macOS may end a process for comes from a child process

    @cached_property
    def variables(self) -> Variables:
        return Variables.of(self.env)

    @property
    def kept(self) -> Kept:
        return Kept(self.state)

    @property
    def zone(self) -> ZoneInfo:
        # Read anew each time, because a laptop travels while this process runs.
        return self.fixed_zone or reload_localzone()

    @property
    def state(self) -> Path:
        return self.home / ".orbit-mac"

    @property
    def orbit_url(self) -> str:
        return self.env.get("ORBIT_URL") or default_url()

    @property
    def orbit_key(self) -> str:
        return self.env.get("ORBIT_KEY", "").strip()

    def require_key(self) -> str:
        if not (key := self.orbit_key):
            raise Invalid("Set ORBIT_KEY to a key with the role mac. The dashboard's Mac page says how to make one.")
        return key
