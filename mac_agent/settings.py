"""What the owner chose when starting the process. Nothing that the server sends can change it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from tzlocal import reload_localzone

from mac_protocol.errors import Invalid
from mac_protocol.grants import Policy
from orbit_client.local import default_url


def is_macos() -> bool:
    return sys.platform == "darwin"


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=Path.home)
    env: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    policy: Policy = field(default_factory=Policy.default)
    air_gap: bool = False
    macos: bool = field(default_factory=lambda: is_macos())
    fixed_zone: ZoneInfo | None = None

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

    def require_key(self) -> str:
        if not (key := self.env.get("ORBIT_KEY", "").strip()):
            raise Invalid("Set ORBIT_KEY to a key with the role mac. The dashboard's Mac page says how to make one.")
        return key

    def get(self, name: str, default: str = "") -> str:
        """The setting ORBIT_MAC_<name>."""
        return self.env.get(f"ORBIT_MAC_{name}", "").strip() or default
