"""Apps whose windows the tools leave alone, known by their bundle identifiers."""

from mac_agent.macos.workspace import RunningApp
from mac_agent.settings import Settings

# Parts of an identifier, since each vendor ships several: for the store, for helpers, for older versions.
_PASSWORD_MANAGERS = (
    *("password", "keychain", "agilebits", "bitwarden", "keepass", "lastpass", "dashlane", "enpass", "nordpass"),
    *("proton.pass", "keepersecurity", "callpod.", "roboform", "macpass", "strongbox", "outercorner.secrets"),
    *("authenticator", "com.authy.", "yubioath", "io.ente.auth", "pwsafe", "buttercup", "safeincloud", "msecure"),
)
_RUN_COMMANDS = (
    *("com.apple.terminal", "iterm", "dev.warp.", "ghostty", "kovidgoyal.kitty", "alacritty", "wezterm", "org.tabby"),
    *("co.zeit.hyper", "termius", "com.apple.scripteditor", "com.apple.automator", "com.apple.shortcuts"),
)
_GRANT_ACCESS = ("com.apple.systempreferences", "com.apple.securityagent", "com.apple.usernotificationcenter")
_BROWSERS = (
    *("com.apple.safari", "com.google.chrome", "org.chromium.", "org.mozilla.firefox", "com.microsoft.edgemac"),
    *("com.brave.browser", "company.thebrowser.", "com.operasoftware.", "com.vivaldi.", "com.kagi.", "zen-browser"),
    "com.duckduckgo.",
)
_PREVIEW_FILES = ("com.apple.finder", "com.apple.quicklook", "com.apple.spotlight")


def _is_among(app: RunningApp, parts: tuple[str, ...]) -> bool:
    return any(part in app.bundle_id.lower() for part in parts)


def is_password_manager(app: RunningApp) -> bool:
    return _is_among(app, _PASSWORD_MANAGERS)


def is_browser(app: RunningApp) -> bool:
    return _is_among(app, _BROWSERS)


def previews_files(app: RunningApp) -> bool:
    return _is_among(app, _PREVIEW_FILES)


def hosts_orbit(app: RunningApp, settings: Settings) -> bool:
    """Whether this process was started from that app. macOS passes the app's identifier down in the environment."""
    return app.bundle_id == settings.env.get("__CFBundleIdentifier")


def screen_objection(app: RunningApp, settings: Settings) -> str | None:
    if is_password_manager(app):
        return "it is a password manager"
    if hosts_orbit(app, settings) or not app.bundle_id or "osascript" in app.bundle_id:
        return "it may show Orbit's own cards"
    if _is_among(app, _RUN_COMMANDS):
        return "it runs commands or scripts, and may show Orbit's own cards"
    if _is_among(app, _GRANT_ACCESS):
        return "permissions are granted there"
    return None
