"""The receipts of calls made at the Mac. They wait in ~/.orbit-mac/receipts until Orbit has taken them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mac_agent.calls import Call, Mac
from mac_protocol.outcomes import Outcome
from mac_protocol.receipts import Receipt
from orbit_client import Refused
from orbit_client.private_files import replacing

log = logging.getLogger(__name__)

KEPT = timedelta(days=30)
_LONGEST_CHANGE = timedelta(minutes=10)


class Receipts:
    def __init__(self, mac: Mac) -> None:
        self._mac, self._folder = mac, mac.settings.state / "receipts"

    def keep(self, call: Call, outcome: Outcome, *, under_way: bool = False) -> None:
        """Never fails, since the outcome is true either way. One that is under way is sent only after a crash."""
        receipt = Receipt.of(call.id, call.name, outcome, self._mac.clock())
        try:
            begun = self._mac.context().state_folder("receipts") / f"{call.id}.begun"
            with replacing(begun if under_way else begun.with_suffix(".json")) as file:
                file.write(receipt.model_dump_json().encode())
            if not under_way:
                begun.unlink(missing_ok=True)
        except (OSError, ValueError) as error:
            log.warning("The receipt of %s could not be kept (%s).", call.id, type(error).__name__)

    def deliver(self, send: Callable[[dict[str, Any]], object]) -> None:
        """Raises what `send` does while Orbit is away. Sending one twice does no harm."""
        for receipt, path in sorted(self._due(), key=lambda each: each[0].at):
            try:
                send(receipt.model_dump(mode="json"))
            except Refused as error:
                if error.status not in (413, 422):  # Orbit would never take these, and they must not hold up the rest.
                    raise
            path.unlink(missing_ok=True)

    def _due(self) -> list[tuple[Receipt, Path]]:
        due = []
        for path in (*self._folder.glob("*.json"), *self._folder.glob("*.begun")):
            with suppress(OSError, ValidationError):  # Another process may be delivering too.
                receipt = Receipt.model_validate_json(path.read_bytes())
                if (age := self._mac.clock() - receipt.at) > KEPT:
                    path.unlink()
                elif path.suffix == ".json" or age > _LONGEST_CHANGE:
                    due.append((receipt, path))
        return due
