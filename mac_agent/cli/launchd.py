"""`orbit-mac install` and `uninstall`: a launchd job that keeps `orbit-mac run` going while the owner is logged in."""

import plistlib
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mac_agent import protected
from mac_agent.calls import Mac
from mac_agent.macos import process
from mac_agent.settings import Settings
from mac_protocol.errors import MacError, NotPermitted
from orbit_client import local_network
from orbit_client.launchd import LaunchAgent, LaunchdError
from orbit_client.private_files import replacing

LAUNCHCTL = "/bin/launchctl"
LABEL = "local.orbit.mac"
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


def install(mac: Mac, options: Namespace) -> int:
    """Start `orbit-mac run` at every login, with these options and the present ORBIT_ settings."""
    settings, file = mac.settings, _job_file(mac.settings)
    settings.require_key()
    log = mac.context().state_folder("logs") / "run.log"
    flags = [f"--confirm={options.confirm}", *(f"--grant={text}" for text in options.grant)]
    flags += [f"--agent-id={options.agent_id}"] * bool(options.agent_id)
    flags += ["--read-only"] * options.read_only + ["--air-gap"] * options.air_gap
    job = {
        "Label": LABEL,
        "ProgramArguments": [sys.executable, "-m", "mac_agent", "run", *flags],
        "EnvironmentVariables": {
            name: value for name, value in settings.env.items() if name in _PASSED_ON or name.startswith("ORBIT_MAC_")
        },
        "KeepAlive": {"SuccessfulExit": False},  # After Quit it stays away until the next login.
        "ThrottleInterval": 30,
        "ProcessType": "Interactive",
        "LimitLoadToSessionType": "Aqua",
        "StandardOutPath": str(log),
        "StandardErrorPath": str(log),
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    with _launch_agent() as agent:
        agent.unload()
        with replacing(file) as private:  # It holds the key.
            private.write(plistlib.dumps(job))
        agent.load(file)
    print(f"Installed {file}. The log is {log}.")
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
