"""Shows one item in its app, through the link that macOS itself uses for it."""

from mac_agent.macos import workspace
from mac_protocol.errors import MacError


def show(link: str, app: str) -> None:
    if not workspace.open_link(link):
        raise MacError(f"{app} did not open.")
