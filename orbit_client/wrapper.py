"""The run that `orbit run` opened for this process, which a script joins so that one job is one run.

`orbit run` names a private folder in ORBIT_WRAPPER and describes its run there. A script that closes that run leaves
its outcome in the folder, and `orbit run` closes the run once it also knows the command's exit status.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from orbit_client.api import Api
from orbit_client.errors import OrbitError, Paused, Refused
from orbit_client.names import fingerprint, same_name, same_server
from orbit_client.private_files import replacing

VARIABLE = "ORBIT_WRAPPER"
_DESCRIPTION, _JOINED, _OUTCOME = "run.json", "joined", "outcome.json"
USAGE = ("cost_usd", "model", "tokens", "input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")
_CLOSING = ("status", "summary", "state", *USAGE)
BAD_VALUE = (413, 422)

Body = dict[str, Any]


@dataclass(frozen=True)
class WrapperRun:
    folder: str
    url: str
    key_fingerprint: str
    agent_id: str
    run_id: str
    # Only a project that the command line named. Without one, the script may choose.
    project: str | None

    @classmethod
    def around(cls, api: Api, agent_id: str | None) -> Self | None:
        """The wrapper's run, if this process has one on the same server and for the same agent."""
        if not (folder := os.environ.get(VARIABLE)):
            return None
        try:
            run = cls(**json.loads(Path(folder, _DESCRIPTION).read_bytes()))
        except OSError:
            return None  # The command has ended and left this process behind, or this is another user or container.
        same_agent = same_name(agent_id, run.agent_id) if agent_id else fingerprint(api.key) == run.key_fingerprint
        return run if same_agent and same_server(api.url, run.url) else None

    def offer(self) -> None:
        Path(self.folder, _DESCRIPTION).write_text(json.dumps(asdict(self)))

    def outcome(self) -> Body:
        """The arguments with which the script closed the run. Empty if it did not."""
        try:
            outcome: Body = json.loads(Path(self.folder, _OUTCOME).read_bytes())
        except FileNotFoundError:
            return {}
        return outcome

    def join(self, api: Api, opening: Body) -> Body | None:
        """The run's context for the first run that the script opens. None if that has to be a run of its own."""
        project = opening.get("project")
        if project and self.project and not same_name(project, self.project):
            return None
        joined = Path(self.folder, _JOINED)
        try:
            joined.touch(exist_ok=False)
        except FileExistsError:
            if outcome := self.outcome():
                # Only a close acknowledges messages. Without it, the script's next run would be given them again.
                with suppress(Paused, Refused):
                    self._heartbeat(api, outcome)
            return None
        context = None
        try:
            if self._can_join(api, project):
                context = self._heartbeat(api, opening)
        finally:
            if context is None:
                joined.unlink()
        return context

    def hand_over(self, api: Api, closing: Body) -> None:
        """Leave the closing to `orbit run`, which also spools it if Orbit is down."""
        if self.outcome():
            return
        outcome = {name: closing[name] for name in _CLOSING if name in closing}
        # A value that Orbit refuses is the script's mistake, and must not keep `orbit run` from closing the run.
        try:
            self._heartbeat(api, outcome | {"status": "running", "deliver": "none"}, retry_seconds=0)
        except OrbitError as error:
            if isinstance(error, Refused) and error.status in BAD_VALUE:
                raise
        with replacing(Path(self.folder, _OUTCOME)) as file:
            file.write(json.dumps(outcome, default=str).encode())

    def _can_join(self, api: Api, project: str | None) -> bool:
        """Asked before any message is taken, because a run that ends well acknowledges those that it was given."""
        # Asking for a project's context moves the run there, unless it has filed work elsewhere.
        asking = {"status": "running", "deliver": "context" if project else "none", "project": project or self.project}
        try:
            answer = self._heartbeat(api, asking)
        except Refused:
            return False
        return not answer["paused"] and (not project or same_name(project, answer["project"]))

    def _heartbeat(self, api: Api, arguments: Body, **options: Any) -> Body:
        body = {name: value for name, value in arguments.items() if value is not None}
        body |= {"agent_id": self.agent_id, "run_id": self.run_id}
        answer: Body = api.json("POST", "/tools/heartbeat", body=body, repeatable=True, **options)
        return answer
