"""`orbit-mac doctor`."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version

from mac_agent.areas.mail.composing import PASTING
from mac_agent.calls import Mac
from mac_agent.catalog import permissions
from mac_agent.checks import offered
from mac_agent.cli import launchd
from mac_agent.cli.self_test import self_test
from mac_agent.control.client import Control, NotRunning
from mac_agent.control.messages import Status
from mac_agent.permissions import PermissionState
from mac_agent.prompts import ask_macos
from mac_protocol.errors import MacError


def _report_permissions(mac: Mac, *, request: bool) -> bool:
    """Whether macOS blocks a granted tool."""
    context, tools, blocked = mac.context(), offered(mac.settings), False
    needed = {each.name for tool in tools for each in tool.needs}
    used = needed | {each.name for tool in tools for each in tool.may_use}
    for permission in permissions():
        state = permission.state(context)
        if request and permission.request and permission.name in used and state is PermissionState.UNDETERMINED:
            print(f"Asking for {permission.name}…", flush=True)
            try:
                ask_macos(permission, context)
            except MacError as error:
                print(error)
            state = permission.state(context)
        remark = "" if permission.name in needed else " (optional)" if permission.name in used else " (not in use)"
        print(f"{permission.name + remark:<48}{state:<14}{permission.place}")
        blocked |= state.blocks and permission.name in needed
    print("Automation is unknown while its app is not running. macOS gives permissions to whatever starts orbit-mac.")
    return _report_mail(mac) or blocked


def _report_mail(mac: Mac) -> bool:
    """Whether sending is granted and cannot work. Accessibility reads "undetermined" even after a denial."""
    writing = {tool.name for tool in offered(mac.settings)} & {"send_mail", "reply_mail", "create_mail_draft"}
    if not writing or PASTING.state(mac.context()) is not PermissionState.UNDETERMINED:
        return False
    sends = bool(writing - {"create_mail_draft"})
    what = "Mail cannot be sent" if sends else "A remote agent's mail draft cannot be saved"
    print(f"{what} without Accessibility. {PASTING.purpose} Run `orbit-mac doctor --request`.")
    return sends


def _agent(status: Status | None) -> str:
    if status is None:
        return "not running"
    if status.version != version("orbit"):
        raise MacError(
            f"It is version {status.version}, and {version('orbit')} is installed. Quit it and start it again."
        )
    return " ".join([f"process {status.pid}{', in the menu bar' * status.shell}. {status.summary}.", *status.problems])


def _agents_permissions(mac: Mac) -> str:
    """They are those of whatever started the agent, which may not be what started this command."""
    here = {each.name: each.state(mac.context()) for each in permissions()}
    reports = Control(mac.settings).permissions()
    other = [f"{each.name} is {each.state}" for each in reports if each.state != here.get(each.name)]
    return f"unlike above, {', '.join(other)}" if other else "as above"


def _login(mac: Mac) -> str:
    if not (job := launchd.installed_job(mac.settings)):
        return "nothing starts"
    if not os.access(python := job["ProgramArguments"][0], os.X_OK):
        raise MacError(f"The job's Python, {python}, is gone. Run `orbit-mac install` again.")
    return f"orbit-mac {job['ProgramArguments'][launchd.COMMAND]} starts"


def _assistant(mac: Mac) -> str:
    if not mac.settings.variables.model:
        return "no model is set in ORBIT_MAC_MODEL"
    from mac_agent.assistant.checking import check

    return check(mac.context())


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        passed, finding = True, check()
    except MacError as error:
        passed, finding = False, f"FAILED: {error}"
    print(f"{name:<24}{finding}", flush=True)
    return passed


def _report_parts(mac: Mac, *, thorough: bool) -> bool:
    """Whether the agent, the shell, the panel and the assistant passed their checks."""
    from mac_agent.shell import checks

    status: Status | None = None

    def agent() -> str:
        nonlocal status
        with suppress(NotRunning):
            status = Control(mac.settings).status()
        return _agent(status)

    passed = _report("Agent", agent)
    parts: dict[str, Callable[[], str]] = {}
    if mac.settings.macos:
        if status:
            parts["Agent's permissions"] = partial(_agents_permissions, mac)
        parts["Menu-bar app"] = checks.frameworks
        parts["Hotkey"] = partial(checks.hotkey, mac, shell_runs=bool(status and status.shell))
        parts["At login"] = partial(_login, mac)
    parts["Assistant"] = partial(_assistant, mac)
    if thorough:
        parts["Panel"] = partial(checks.page, mac)
        if mac.settings.macos:
            parts["Web view"] = partial(checks.web_view, mac)
            parts["Thumbnails"] = checks.thumbnails
    return all([passed, *(_report(name, check) for name, check in parts.items())])


def doctor(mac: Mac, options: Namespace) -> int:
    """Show each macOS permission, without prompting, and check the menu-bar app and the assistant."""
    blocked = False
    if mac.settings.macos:
        blocked = _report_permissions(mac, request=options.request)
    else:
        names = ", ".join(tool.name for tool in offered(mac.settings)) or "none"
        print(f"This is not macOS, so there are no permissions to grant. Granted tools that work here: {names}.")
        print("The rest need macOS.")
    print()
    passed = _report_parts(mac, thorough=options.self_test)
    if options.self_test and not self_test(mac):
        return 1
    return 3 if blocked else 0 if passed else 1
