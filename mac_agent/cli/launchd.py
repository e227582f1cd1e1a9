"""`orbit-mac install` and `uninstall`: a launchd job that keeps the agent going while the owner is logged in.

The one job starts either `run` or `app`. Two would race at login over whose grant holds.
"""

import plistlib
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from mac_agent import protected
from mac_agent.calls import Mac
from mac_agent.control.client import Control
from mac_agent.macos import process
from mac_agent.settings import Settings
from mac_protocol.errors import MacError, NotPermitted
from orbit_client import local_network
from orbit_client.launchd import LaunchAgent, LaunchdError
from orbit_client.private_files import replacing

Job = dict[str, Any]
COMMAND = 3  # its place in the job's arguments
LAUNCHCTL = "/bin/launchctl"
LABEL = "local.orbit.mac"
_WAS_RUN = "INSTALLED_FOR_RUN"
_PASSED_ON = (
    *("ORBIT_URL", "ORBIT_PUBLIC_URL", "ORBIT_KEY", "ORBIT_HOME", "PATH", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"),
    *protected.SECRET_PLACE_VARIABLES,
)


def _job_file(settings: Settings) -> Path:
    if not settings.macos:
        raise NotPermitted("launchd needs macOS. Elsewhere, start `orbit-mac run` with your system's service manager.")
    return settings.home / "Library" / "LaunchAgents" / f"{LABEL}.plist"


def _launchctl(*arguments: str) -> tuple[int, str]:
    done = process.run([LAUNCHCTL, *arguments], timeout=60)
    return done.code, done.stderr


@contextmanager
def _launch_agent() -> Iterator[LaunchAgent]:
    try:
        yield LaunchAgent(LABEL, _launchctl)
    except LaunchdError as error:
        raise MacError(str(error)) from None


def _log(mac: Mac) -> Path:
    return mac.context().state_folder("logs") / "run.log"


def _job(mac: Mac, command: str, options: Namespace) -> Job:
    flags = [f"--confirm={options.confirm}", *(f"--grant={text}" for text in options.grant)]
    flags += [f"--agent-id={options.agent_id}"] * bool(options.agent_id)
    flags += ["--read-only"] * options.read_only + ["--air-gap"] * options.air_gap
    env = mac.settings.env
    return {
        "Label": LABEL,
        "ProgramArguments": [sys.executable, "-m", "mac_agent", command, *flags],
        "EnvironmentVariables": {
            name: env[name] for name in env if name in _PASSED_ON or name.startswith("ORBIT_MAC_")
        },
        "KeepAlive": {"SuccessfulExit": False},  # After Quit it stays away until the next login.
        "ThrottleInterval": 30,
        "ProcessType": "Interactive",
        "LimitLoadToSessionType": "Aqua",
        "StandardOutPath": str(_log(mac)),
        "StandardErrorPath": str(_log(mac)),
    }


def _write(file: Path, job: Job | None) -> None:
    try:
        if job is None:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as private:  # It holds the key.
            private.write(plistlib.dumps(job))
    except OSError as error:
        raise MacError(f"{file} cannot be written: {error.strerror}.") from None


def installed_job(settings: Settings) -> Job | None:
    file = _job_file(settings)
    try:
        job: Job = plistlib.loads(file.read_bytes())
        if job["ProgramArguments"][COMMAND] in ("run", "app"):
            return job
    except FileNotFoundError:
        return None
    except (OSError, ValueError, ExpatError, LookupError, TypeError):
        pass
    raise MacError(f"{file} is no job that orbit-mac can read. `orbit-mac install --app` writes it anew.")


@dataclass(frozen=True)
class LoginItem:
    """The menu's Start at Login. It changes only the job's file, since unloading the job could end this process."""

    mac: Mac
    options: Namespace | None  # the agent's, or None if another process is the agent

    def is_on(self) -> bool:
        with suppress(MacError):
            return bool((job := installed_job(self.mac.settings)) and job["ProgramArguments"][COMMAND] == "app")
        return False

    def toggle(self) -> None:
        """A job for `run` keeps its grant and key, and is a job for `run` again afterwards."""
        if job := installed_job(self.mac.settings):
            arguments, env = job["ProgramArguments"], job.setdefault("EnvironmentVariables", {})
            if arguments[COMMAND] == "run":
                arguments[COMMAND], env[_WAS_RUN] = "app", "1"
            elif env.pop(_WAS_RUN, None):
                arguments[COMMAND] = "run"
            else:
                job = None
        elif self.options:
            job = _job(self.mac, "app", self.options)
        else:
            raise MacError("Another command started the agent. Run `orbit-mac install --app` with that one's options.")
        _write(_job_file(self.mac.settings), job)


def install(mac: Mac, options: Namespace) -> int:
    """Start `orbit-mac run` or `app` at every login, with these options and the present ORBIT_ settings."""
    settings, file = mac.settings, _job_file(mac.settings)
    if not options.app:
        settings.require_key()
    with _launch_agent() as agent:
        agent.unload()
        _write(file, _job(mac, "app" if options.app else "run", options))
        # The app would refuse its options beside a running agent, and launchd would start it over and over.
        if options.app and Control(settings).is_running():
            print("orbit-mac is running, so the job starts at the next login.")
        else:
            agent.load(file)
    print(f"Installed {file}. The log is {_log(mac)}.")
    print(f"The job has its own permissions, under the name {Path(sys.executable).resolve()}.")
    for url in (settings.env.get("ORBIT_URL"), settings.variables.model_url, settings.variables.search_url):
        if url and (advice := local_network.advice(url)):
            print(advice.strip())
    return 0


def uninstall(mac: Mac, options: Namespace) -> int:
    """Stop and remove the launchd job."""
    file = _job_file(mac.settings)
    with _launch_agent() as agent:
        agent.unload()
    print(f"Removed {file}." if file.exists() else "No job was installed.")
    file.unlink(missing_ok=True)
    return 0
