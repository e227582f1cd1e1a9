"""NSWorkspace, running apps and their windows. `mac.fakes.workspace` is the `Desk`."""

import plistlib
from dataclasses import dataclass, field
from pathlib import Path

from tests.mac_agent.fakes.frameworks import NSObject, installed
from tests.mac_agent.fakes.frameworks.foundation import NSURL, NSError, Record


@dataclass
class Process:
    name: str
    bundle_id: str | None
    pid: int
    path: str
    policy: int = 0
    hidden: bool = False
    unsaved: bool = False  # it asks the owner instead of quitting
    asked_to_quit: int = 0
    windows: list = field(default_factory=list)  # what the window server lists: number, title, (x, y, width, height)


class Desk:
    def __init__(self):
        self.opened = []  # links, and file: links of paths
        self.revealed = []
        self.launched = []
        self.opens = True  # whether macOS finds an app for what it is asked to open
        self.languages = ["en-US"]
        self.registered = {}  # bundle identifier -> path, as Launch Services knows them
        self.processes = {}
        self.front = None
        self.locked = False
        self.first_front = None
        self.first_list = None
        self._next_pid = 500

    def install_app(self, path, bundle_id):
        (path / "Contents/Resources").mkdir(parents=True)
        (path / "Contents/Info.plist").write_bytes(plistlib.dumps({"CFBundleIdentifier": bundle_id}))
        self.registered[bundle_id] = path
        return path

    def start(self, name, bundle_id, *, path=None, **details):
        """Runs an app and puts it in front."""
        pid = self.front = self._next_pid = self._next_pid + 1
        self.processes[pid] = Process(name, bundle_id, pid, str(path or f"/Applications/{name}.app"), **details)
        return self.processes[pid]


class NSRunningApplication(Record):
    """Without a run loop, isActive stays as it was when the process first looked, also in a new object."""

    def __init__(self, desk, process):
        desk.first_front = desk.first_front or desk.front
        super().__init__(
            localizedName=process.name,
            bundleIdentifier=process.bundle_id,
            bundleURL=NSURL.fileURLWithPath_(process.path),
            processIdentifier=process.pid,
            activationPolicy=process.policy,
            isActive=desk.first_front == process.pid,
            isHidden=process.hidden,
            isTerminated=False,
        )
        self.desk, self.process = desk, process

    @classmethod
    def runningApplicationWithProcessIdentifier_(cls, pid):
        return cls(cls.desk, cls.desk.processes[pid]) if pid in cls.desk.processes else None

    def hide(self):
        self.process.hidden = True
        return True

    def terminate(self):
        self.process.asked_to_quit += 1
        if not self.process.unsaved:
            del self.desk.processes[self.process.pid]
        return True


class NSWorkspace(NSObject):
    @classmethod
    def sharedWorkspace(cls):
        return cls()

    def openURL_(self, url):
        if self.desk.opens:
            self.desk.opened.append(url.text)
        return self.desk.opens

    def activateFileViewerSelectingURLs_(self, urls):
        self.desk.revealed += [Path(url.path()) for url in urls]

    def URLForApplicationWithBundleIdentifier_(self, bundle_id):
        path = self.desk.registered.get(bundle_id)
        return path and NSURL.fileURLWithPath_(path)

    def openApplicationAtURL_configuration_completionHandler_(self, url, configuration, done):
        if not self.desk.opens:
            return done(None, NSError(259, "The application is damaged."))
        self.desk.launched.append(Path(url.path()))
        same = [process for process in self.desk.processes.values() if process.path == url.path()]
        process = same[0] if same else self.desk.start(Path(url.path()).stem, None, path=url.path())
        self.desk.front = process.pid
        return done(NSRunningApplication(self.desk, process), None)

    def runningApplications(self):
        if self.desk.first_list is None:  # Without a run loop, the list never changes.
            self.desk.first_list = [NSRunningApplication(self.desk, each) for each in self.desk.processes.values()]
        return self.desk.first_list


class NSWorkspaceOpenConfiguration(NSObject):
    @classmethod
    def configuration(cls):
        return cls()


class NSLocale(NSObject):
    @classmethod
    def preferredLanguages(cls):
        return cls.desk.languages


def install(world):
    desk = Desk()

    def window_list(option, relative_to):
        def windows(process):
            menu_bar = (0, "", (0, 0, 1440, 24))
            if not option:
                return [menu_bar, *process.windows]
            return [] if process.hidden or desk.front is None else process.windows or [(1, "", (5, 5, 50, 50))]

        return [
            {
                "kCGWindowOwnerPID": process.pid,
                "kCGWindowLayer": 0 if number else 24,
                "kCGWindowNumber": number,
                "kCGWindowName": title,
                "kCGWindowBounds": dict(zip(("X", "Y", "Width", "Height"), bounds, strict=True)),
            }
            for process in sorted(desk.processes.values(), key=lambda process: process.pid != desk.front)
            for number, title, bounds in windows(process)
        ]

    frameworks = installed(world)
    frameworks.provide(NSWorkspace, NSRunningApplication, NSWorkspaceOpenConfiguration, NSLocale, desk=desk)
    frameworks.define(CGWindowListCopyWindowInfo=window_list)
    frameworks.define(CGSessionCopyCurrentDictionary=lambda: {"CGSSessionScreenIsLocked": 1} if desk.locked else {})
    world.desk = desk
    return desk
