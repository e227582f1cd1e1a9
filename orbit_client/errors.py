"""What can go wrong for a client. Each message names the cause and, where there is one, the fix."""


class OrbitError(Exception):
    """The base of every error that this package raises."""


class NotConfigured(OrbitError):
    """There is no usable address or key."""


class Unreachable(OrbitError):
    """No answer came from Orbit, retries included. A write may or may not have happened."""


class Refused(OrbitError):
    """Orbit answered with an error, and changed nothing."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status, self.code, self.detail = status, code, detail

    def __str__(self) -> str:
        return self.detail


class Paused(OrbitError):
    """The owner has paused this agent, so no run was opened, or a write outside its open run was refused."""
