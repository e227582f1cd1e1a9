"""What a tool is handed besides its arguments."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

from mac_agent.file_rules import FileRules
from mac_agent.settings import Settings
from mac_protocol.results import View

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    name: str = "owner"
    run: str = ""  # per-run limits count under this and the name
    remote: bool = False  # nobody may be at the Mac: leave no window to be finished by hand, and nothing to paste
    owner_text: str = ""  # what the owner typed to start this request; only links in it are the owner's own
    grant: str = ""  # a key's grant, which narrows the Mac's for this caller; empty where there is none


class Resources:
    """Objects that outlive a call, such as the browser or the event store."""

    def __init__(self) -> None:
        self._made: dict[Callable[..., Any], Any] = {}
        self._lock = threading.RLock()

    def get(self, factory: Callable[["Context"], T], context: "Context") -> T:
        with self._lock:
            if factory not in self._made:
                self._made[factory] = factory(context)
            return cast(T, self._made[factory])

    def close(self) -> None:
        with self._lock:
            made, self._made = self._made, {}
        for resource in made.values():
            try:
                getattr(resource, "close", lambda: None)()
            except Exception as error:  # One resource that fails to close must not keep the others open.
                log.warning("%s did not close: %s", type(resource).__name__, type(error).__name__)


@dataclass(frozen=True)
class Context:
    settings: Settings
    now: datetime  # in the Mac's zone, when the call was first prepared: what "tomorrow" is counted from
    clock: Callable[[], datetime]  # the time as it passes
    caller: Caller = field(default_factory=Caller)
    resources: Resources = field(default_factory=Resources)
    stop: threading.Event = field(default_factory=threading.Event)  # set on a stop or time-out; long loops check it
    publish_view: Callable[[View | None], None] = lambda _: None  # None says that the browser closed

    @cached_property
    def zone(self) -> ZoneInfo:
        return self.settings.zone

    @property
    def home(self) -> Path:
        return self.settings.home

    @cached_property
    def files(self) -> FileRules:
        return FileRules(self.settings)

    def state_folder(self, name: str) -> Path:
        """A folder of this name in ~/.orbit-mac that only the owner can enter."""
        self.settings.state.mkdir(mode=0o700, exist_ok=True)
        self.settings.state.chmod(0o700)
        folder = self.settings.state / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def resource(self, factory: Callable[["Context"], T]) -> T:
        """The one object that `factory` makes. Its `close()`, if any, runs when the owner stops the Mac and on exit."""
        return self.resources.get(factory, self)
