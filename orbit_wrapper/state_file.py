"""The file named in ORBIT_STATE, and this machine's copy of the state, for the runs while Orbit is down."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from orbit_client.names import name_words
from orbit_client.private_files import replacing
from orbit_client.state import changes_between
from orbit_wrapper import spool_folder
from orbit_wrapper.destination import Destination

State = dict[str, Any]
# Far above Orbit's own limit, which does not count the spaces of an indented file.
_MAX_FILE_BYTES = 1_000_000


class BadState(Exception):
    pass


class StateFile:
    def __init__(self, folder: Path, given: State) -> None:
        self.path, self._given = folder / "state.json", given
        self.path.write_text(json.dumps(given, ensure_ascii=False) + "\n", encoding="utf-8")

    def changes(self) -> State:
        try:
            with self.path.open("rb") as file:
                content = file.read(_MAX_FILE_BYTES + 1)
            if len(content) > _MAX_FILE_BYTES:
                raise BadState("The file ORBIT_STATE is over a megabyte, and the limit is 8,000 characters.")
            state = json.loads(content)
        except OSError as error:
            raise BadState(f"The file ORBIT_STATE cannot be read: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise BadState(f"The file ORBIT_STATE is not JSON: {error}. To clear the state, write {{}}.") from None
        if not isinstance(state, dict):
            raise BadState('The file ORBIT_STATE must hold one JSON object, such as {"last_id": 7}.')
        return changes_between(self._given, state)


class LocalCopy:
    """Without it, a job that runs during an outage would start from nothing, and then overwrite its real state."""

    def __init__(self, destination: Destination, agent_id: str, project: str | None) -> None:
        job = repr((destination, name_words(agent_id), name_words(project or "")))
        self._path = spool_folder.path().with_name("state") / f"{hashlib.sha256(job.encode()).hexdigest()[:32]}.json"

    def read(self) -> State:
        with suppress(OSError, ValueError):
            if isinstance(state := json.loads(self._path.read_bytes()), dict):
                return state
        return {}

    def write(self, state: State) -> None:
        """A home folder that cannot be written does not stop the job."""
        state = {key: value for key, value in state.items() if value is not None}
        if changes_between(self.read(), state):
            with suppress(OSError):
                spool_folder.created()
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                with replacing(self._path) as file:
                    file.write(json.dumps(state).encode())
