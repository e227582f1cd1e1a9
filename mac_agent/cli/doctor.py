"""`orbit-mac doctor`."""

from argparse import Namespace

from mac_agent.calls import Mac
from mac_agent.catalog import permissions
from mac_agent.checks import offered
from mac_agent.cli.self_test import self_test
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
    return blocked


def doctor(mac: Mac, options: Namespace) -> int:
    """Show each macOS permission, without prompting, and where to grant it."""
    blocked = False
    if mac.settings.macos:
        blocked = _report_permissions(mac, request=options.request)
    else:
        names = ", ".join(tool.name for tool in offered(mac.settings)) or "none"
        print(f"This is not macOS, so there are no permissions to grant. Granted tools that work here: {names}.")
        print("The rest need macOS.")
    if options.self_test and not self_test(mac):
        return 1
    return 3 if blocked else 0
