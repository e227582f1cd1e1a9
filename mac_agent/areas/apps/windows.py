"""Windows that the tools leave alone because of the page or file that they show."""

import re
from pathlib import Path
from urllib.parse import unquote

from mac_agent import protected
from mac_agent.context import Context
from mac_agent.links.reach import DASHBOARD, Reach, endpoint

SECRET_FILE = "it shows a file that may hold keys or passwords"
_TITLE_PARTS = re.compile(r"\s[—–|-]\s|[()\[\]●•*]")
_FILE_NAME = re.compile(r"\S*[._][a-z]\S*|\S.*\w\.[a-z0-9]{2,8}")
# A password manager's vault in a browser, or in an app that only wraps one. Its vendor's other pages are ordinary.
_VAULTS = re.compile(
    r"(?:(?!(?:www|support|blog|developer|status)\.)[\w-]+\.(?:ent\.)?1password|vault\.bitwarden|app\.dashlane"
    r"|(?:www\.)?keepersecurity(?=\.\w+/vault)|(?:www\.)?lastpass(?=\.\w+/vault)|app\.nordpass|pass\.proton"
    r"|passwords\.google|online\.roboform)\.(?:com|eu|ca|me)/|(?:vaultwarden|bitwarden|passbolt)\.[^/]+\.[^/]+/"
)


def file_of(url: str) -> Path | None:
    found = re.match(r"file:(?://[^/]*)?(/[^?#]*)", url, re.IGNORECASE)
    return Path(unquote(found[1])) if found else None


def names_secret(text: str) -> bool:
    """Whether a title such as ".zshrc — dotfiles" names a protected file. Many editors give nothing but the title."""
    paths = [part.strip() for part in _TITLE_PARTS.split(text[:1000]) if _FILE_NAME.fullmatch(part.strip())]
    names = [name.casefold() for path in paths for name in path.split("/")]
    return any(re.match(r"\.\w", name) or protected.is_secret_file(name) for name in names)


def holds_secret(text: str) -> bool:
    """What read_file refuses a file for, whatever its name."""
    return bool(protected.KEY_IN_TEXT.search(text) or protected.EXPORT_IN_TEXT.match(text))


def _is_vault(url: str) -> bool:
    found = re.match(r"https?://(?:[^/@]*@)?([^/:?#]+?)\.?(?::\d+)?(?:/(.*)|[?#].*)?$", url.lower())
    return bool(found and _VAULTS.match(f"{found[1]}/{found[2] or ''}"))


def document_objection(context: Context, url: str) -> str | None:
    """Why a window that shows this address is neither read nor acted on, if that is so."""
    if (place := endpoint(url)) and Reach(context.settings).is_dashboard(*place):
        return DASHBOARD
    if _is_vault(url):
        return "it shows a password manager"
    # Apps keep their own documents and pages in ~/Library and in their bundles, which is no reason to ignore them.
    if (
        (path := file_of(url))
        and ".app/Contents/" not in str(path)
        and context.files.is_protected(path, revealing=True)
    ):
        return SECRET_FILE
    return None
