"""The server's settings, from `ORBIT_*` environment variables. `docs/reference/configuration.md` describes each."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from tzlocal import get_localzone_name

from app.core.arguments.warnings import closest
from app.core.errors import CannotStart
from app.core.times import known_zone
from orbit_client.spelling import is_slip_for

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_EVERY_INTERFACE = ("0.0.0.0", "::")


def _refuse_misspelt(settings: Collection[str]) -> None:
    """With ORBIT_DATABSE_URL ignored, work would go into a new SQLite file. Names like no setting belong to others."""
    for variable in os.environ:
        name = variable.lower().removeprefix("orbit_")
        is_ours = name != variable.lower()
        if is_ours and name in settings:
            continue
        slips = (setting for setting in settings if is_slip_for(variable, f"ORBIT_{setting.upper()}"))
        if meant := next(slips, None) or (closest(name, settings, 0.85) if is_ours else None):
            raise CannotStart(f"{variable} is not a setting. Did you mean ORBIT_{meant.upper()}?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ORBIT_", env_ignore_empty=True, validate_default=True)

    home: Path = Path("~/.orbit")
    host: str = "127.0.0.1"
    # Kubernetes sets ORBIT_PORT to a URL for a service called orbit, so this one has a longer name.
    listen_port: int = Field(7420, ge=0, le=65535)
    database_url: str | None = Field(None, repr=False)
    blob_url: str | None = None
    public_url: str | None = None
    allowed_hosts: str = ""
    oauth_client_documents: bool = True
    timezone: str = Field(default_factory=lambda: get_localzone_name() or "UTC")
    owner_key: SecretStr | None = None
    embedding_model: str = "ibm-granite/granite-embedding-30m-english"
    reranker_model: str | None = None
    conflict_model: str | None = None
    max_upload_bytes: int = Field(1024**3, gt=0)
    event_retention_days: int = Field(0, ge=0, le=36500)
    run_jobs: bool = True
    log_format: Literal["text", "json"] = "text"

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("timezone")
    @classmethod
    def _zone(cls, name: str) -> str:
        return known_zone(name)

    @field_validator("database_url")
    @classmethod
    def _postgres(cls, url: str | None) -> str | None:
        try:
            if url is None or make_url(url).get_backend_name() in ("postgresql", "postgres"):
                return url
        except (ArgumentError, ValueError):
            pass
        raise ValueError("must look like postgresql://user:password@host/database; leave it unset for SQLite")

    @field_validator("public_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("must look like https://orbit.example.com")
        if url and not re.fullmatch(r"\w+://[^/?#]+(/[\w~-][\w.~-]*)*/*", url, re.ASCII):
            raise ValueError("may end only in a plain path, such as https://example.com/orbit")
        return url and url.rstrip("/")

    @classmethod
    def load(cls, **given: object) -> Self:
        """The environment's settings, with those of `given` that are not None on top."""
        _refuse_misspelt(cls.model_fields)
        if not given.get("home") and not os.environ.get("ORBIT_HOME", "unset").strip():
            raise CannotStart(
                "ORBIT_HOME is empty, perhaps from a variable that is not set. Name a folder, or unset it."
            )
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
        except ValidationError as error:
            problems = (
                f"ORBIT_{str(problem['loc'][0]).upper()}: {problem['msg'].removeprefix('Value error, ')}"
                for problem in error.errors()
            )
            raise CannotStart("\n".join(problems)) from None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def sqlite_path(self) -> Path:
        return self.home / "orbit.db"

    @property
    def engine_url(self) -> URL:
        if self.database_url:
            return make_url(self.database_url).set(drivername="postgresql+psycopg")
        return URL.create("sqlite", database=str(self.sqlite_path))

    @property
    def local_url(self) -> str:
        """Where a program on this machine reaches the server."""
        host = "127.0.0.1" if self.host in _EVERY_INTERFACE else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.listen_port}"

    @property
    def base_url(self) -> str:
        """The start of every link that Orbit gives out."""
        return self.public_url or self.local_url

    @property
    def public_path(self) -> str:
        """`/orbit` for https://example.com/orbit, and empty for most."""
        return urlsplit(self.base_url).path

    @property
    def host_names(self) -> frozenset[str]:
        listed = (name.strip() for name in self.allowed_hosts.split(","))
        addresses = [self.local_url, self.base_url, *(name if "//" in name else f"//{name}" for name in listed)]
        return frozenset(LOOPBACK_NAMES).union(filter(None, (urlsplit(address).hostname for address in addresses)))
