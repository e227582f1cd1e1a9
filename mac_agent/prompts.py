"""Brings up one of macOS's permission prompts.

macOS ends a process that asks for Photos or Contacts if the app that started it gives no reason for it in its
Info.plist, as launchd and most MCP clients do not. A child process has its parent's permissions, so it asks first.
"""

import sys

from mac_agent.catalog import permissions
from mac_agent.context import Context
from mac_agent.macos import process
from mac_agent.macos.frameworks import PROMPT_SECONDS
from mac_agent.permissions import Permission, PermissionState
from mac_agent.settings import Settings
from mac_protocol.errors import NotPermitted

CHILD = (sys.executable, "-m", "mac_agent.prompts")
_MAY_END_THE_PROCESS = ("Photos", "Contacts")


def ask_macos(permission: Permission, context: Context) -> None:
    if permission.request is None:
        return
    if context.settings.prompts_apart and permission.pane in _MAY_END_THE_PROCESS:
        asked = process.run([*CHILD, permission.name], timeout=PROMPT_SECONDS + 15)
        if asked.code:
            raise NotPermitted(
                f'macOS does not let the app or job that started orbit-mac ask for the permission "{permission.name}". '
                "The owner runs `orbit-mac quit` and then `orbit-mac panel` in Terminal, where it can ask."
            )
        if asked.stdout.decode().strip() == PermissionState.UNDETERMINED:
            return
    # After the child, this shows no second prompt. It makes the framework read the answer.
    permission.request(context)


def main() -> None:
    from mac_agent.calls import Mac

    context = Mac(Settings()).context()
    permission = next(each for each in permissions() if each.name == sys.argv[-1])
    ask_macos(permission, context)
    print(permission.probe(context))


if __name__ == "__main__":
    main()
