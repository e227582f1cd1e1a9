"""The `orbit-mac` command."""

import signal
import sys
from collections.abc import Sequence
from contextlib import closing

from mac_agent.calls import Mac
from mac_agent.cli.options import settings_of
from mac_agent.cli.parser import parse
from mac_agent.environment import without_tokens
from mac_protocol.errors import MacError


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(argv)
    # launchd stops a job with SIGTERM, which by default would leave the browser and running scripts behind.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(Mac(settings_of(options))) as mac, without_tokens():
            return int(options.command(mac, options))
    except MacError as error:
        print(f"orbit-mac: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
