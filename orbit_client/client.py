"""A connection to one Orbit."""

from typing import Self, Unpack

from orbit_client import arguments
from orbit_client.api import Api
from orbit_client.local import default_key, default_url
from orbit_client.runs import KEEP_ALIVE_SECONDS, Run
from orbit_client.tools import Tools


class Orbit(Tools):
    """Every tool as a method, `run` for a whole run, and `api` for any other route. Threads may share one.

    `url` and `key` default to `ORBIT_URL` and `ORBIT_KEY`, then to the local server and its `agent.key`. A call is
    retried for up to `retry_seconds` while Orbit is unreachable or asks for a wait.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        agent_id: str | None = None,
        timeout: float = 60,
        retry_seconds: float = 60,
    ) -> None:
        url = default_url() if url is None else url
        key = default_key() if key is None else key
        super().__init__(Api(url, key, timeout=timeout, retry_seconds=retry_seconds), agent_id)

    def run(
        self,
        agent_id: str | None = None,
        *,
        keep_alive_seconds: float = KEEP_ALIVE_SECONDS,
        **opening: Unpack[arguments.Opening],
    ) -> Run:
        """For a `with` block, which opens a run, keeps it alive, and closes it: as failed on an exception.

        Entering raises `Paused` if the owner has paused the agent. Under `orbit run`, the block joins that run.
        """
        return Run(self.api, self.agent_id if agent_id is None else agent_id, opening, keep_alive_seconds)

    def close(self) -> None:
        self.api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
