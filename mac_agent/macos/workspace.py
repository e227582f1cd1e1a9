"""Opening things, and the apps that run, through AppKit."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mac_agent import skipped
from mac_agent.macos import accessibility
from mac_agent.macos.frameworks import error_text, load, pool, wait_for
from mac_protocol.errors import MacError

LAUNCH_SECONDS = 30


@dataclass(frozen=True)
class RunningApp:
    name: str
    bundle_id: str
    path: str
    pid: int
    active: bool
    hidden: bool


def _workspace() -> Any:
    return load("AppKit").NSWorkspace.sharedWorkspace()


def _file_url(path: Path) -> Any:
    return load("AppKit").NSURL.fileURLWithPath_(str(path))


def open_link(link: str) -> bool:
    """Hands a link of any scheme to its default app. False if no app took it."""
    with pool():
        url = load("AppKit").NSURL.URLWithString_(link)
        return url is not None and bool(_workspace().openURL_(url))


def open_path(path: Path) -> bool:
    with pool():
        return bool(_workspace().openURL_(_file_url(path)))


def reveal(path: Path) -> None:
    with pool():
        _workspace().activateFileViewerSelectingURLs_([_file_url(path)])


def launch(path: Path) -> None:
    """Starts the app, or brings it to the front."""
    with pool():
        configuration = load("AppKit").NSWorkspaceOpenConfiguration.configuration()
        start = _workspace().openApplicationAtURL_configuration_completionHandler_
        app, error = wait_for(lambda done: start(_file_url(path), configuration, done), "The app", LAUNCH_SECONDS)
        if app is None:
            raise MacError(f"The app did not open: {error_text(error)}.")


def app_path(bundle_id: str) -> Path | None:
    with pool():
        url = _workspace().URLForApplicationWithBundleIdentifier_(bundle_id)
        return None if url is None else Path(url.path())


def preferred_languages() -> list[str]:
    with pool():
        return [str(language) for language in load("Foundation").NSLocale.preferredLanguages()]


def _by_pid(pid: int) -> Any:
    return load("AppKit").NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)


def screen_is_locked() -> bool:
    with pool():
        # Apple declares no constant for this key, which is there only while the screen is locked.
        return bool((load("Quartz").CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"))


def _window_owners(option: int, *, layer: int | None = None) -> list[int]:
    """From front to back."""
    quartz = load("Quartz")
    windows = quartz.CGWindowListCopyWindowInfo(option, quartz.kCGNullWindowID) or ()
    return [
        int(each.get(quartz.kCGWindowOwnerPID, 0))
        for each in windows
        if layer in (None, each.get(quartz.kCGWindowLayer))
    ]


def running_apps() -> list[RunningApp]:
    """The apps that have a place in the Dock.

    AppKit updates its list of apps, and which is active or hidden, only while the main run loop turns, and here it
    may never do so. So the owners of windows are added to that list, and the app in front is the one that has the
    keyboard or, where the accessibility system does not say, the top window.
    """
    quartz, regular = load("Quartz"), load("AppKit").NSApplicationActivationPolicyRegular
    with pool():
        pids = {*_window_owners(quartz.kCGWindowListOptionAll)}
        pids |= {int(app.processIdentifier()) for app in _workspace().runningApplications()}
        in_view, apps = _window_owners(quartz.kCGWindowListOptionOnScreenOnly, layer=0), {}
        for pid in sorted(pids):
            with skipped.if_bad("apps"):
                if (app := _by_pid(pid)) is not None and not app.isTerminated() and app.activationPolicy() == regular:
                    apps[pid] = RunningApp(
                        name=str(app.localizedName() or ""),
                        bundle_id=str(app.bundleIdentifier() or ""),
                        path="" if app.bundleURL() is None else str(app.bundleURL().path()),
                        pid=pid,
                        active=False,
                        hidden=bool(app.isHidden()) and pid not in in_view,
                    )
        candidates = () if screen_is_locked() else (accessibility.focused_pid(), *in_view)
        front = next((pid for pid in candidates if pid in apps), None)
        return [replace(app, active=app.pid == front) for app in apps.values()]


def frontmost_app() -> RunningApp | None:
    return next((app for app in running_apps() if app.active), None)


def hide(pid: int) -> bool:
    with pool():
        app = _by_pid(pid)
        return app is not None and bool(app.hide())


def ask_to_quit(pid: int) -> bool:
    """The request that Quit in the app's menu makes. The app may refuse it, or ask about unsaved work."""
    with pool():
        app = _by_pid(pid)
        return app is not None and bool(app.terminate())
