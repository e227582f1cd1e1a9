"""Why a call did not succeed. Each message is a sentence that the calling agent can act on."""

from collections.abc import Mapping
from typing import ClassVar


class MacError(Exception):
    """The call failed and changed nothing.

    `disclosed` counts the owner's data that the message carries, such as the names offered for an ambiguous one.
    `for_owner` is text that would otherwise be lost; it reaches the owner as a message.
    """

    code: ClassVar[str] = "failed"
    status: ClassVar[str] = "failed"
    exit_code: ClassVar[int] = 1

    def __init__(self, message: str, *, disclosed: Mapping[str, int] | None = None, for_owner: str = "") -> None:
        super().__init__(message)
        self.disclosed = dict(disclosed or {})
        self.for_owner = for_owner


class Invalid(MacError):
    """The arguments cannot work."""

    code = "invalid"
    status = "refused"
    exit_code = 2


class NotFound(MacError):
    code = "not_found"


class Ambiguous(MacError):
    """Several things fit the name. The message lists them."""

    code = "ambiguous"


class Changed(MacError):
    """The target is no longer what the caller or the owner saw."""

    code = "changed"


class Unreadable(MacError):
    """A store could not be read, which must never look like an empty result."""

    code = "unreadable"
    exit_code = 3


class NotPermitted(MacError):
    """macOS denied it. `Permission.denied()` makes one that says where to grant it."""

    code = "not_permitted"
    exit_code = 3


class Refused(MacError):
    """One of Orbit's own rules forbids it: a grant, a file or link rule, a limit, air-gap mode."""

    code = "refused"
    status = "refused"
    exit_code = 4


class TimedOut(MacError):
    """No answer in time. If a change was under way, the call path reports the outcome as unknown."""

    code = "timed_out"


class Stopped(MacError):
    """The owner stopped the call. If a change was under way, the call path reports the outcome as unknown."""

    code = "stopped"


class TooMuchOutput(MacError):
    """A program answered with more than its cap. If a change was under way, the outcome is unknown."""

    code = "too_much_output"


class OutcomeUnknown(MacError):
    """The effect may or may not have happened, so it must not be tried again."""

    code = "unknown"
    status = "unknown"


class Expired(MacError):
    """Nobody answered the card in time."""

    code = "expired"
    status = "expired"
    exit_code = 4
