"""Serves the panel on a port of 127.0.0.1 that the system picks."""

import socket
import threading

import uvicorn

from mac_agent.control.agent import Agent
from mac_agent.panel.guard import Guard, Keys
from mac_agent.panel.routes import Panel


class PanelServer:
    def __init__(self, agent: Agent) -> None:
        self._kept, self._keys, self._panel = agent.mac.settings.kept, Keys(), Panel(agent)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._host = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self._kept.set_panel_origin(f"http://{self._host}")
        config = uvicorn.Config(
            Guard(self._panel.app(), self._host, self._keys),
            loop="asyncio",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            # What the owner types and finds belongs in no log, and an error's message may hold it.
            log_config=None,
            log_level="critical",
            access_log=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), name="panel", daemon=True)
        self._thread.start()

    def new_link(self) -> str:
        return f"http://{self._host}/#{self._keys.new_ticket()}"

    def close(self) -> None:
        self._panel.close()
        self._server.should_exit = True
        self._thread.join(5)
        self._socket.close()
        self._kept.set_panel_origin(None)
