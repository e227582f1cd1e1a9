"""Running the server until it is told to stop."""

import asyncio
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import get_args

from app.core import late_models  # noqa: F401

# isort: split
import uvicorn
from sqlalchemy import func, select

from app.access.key_files import ensure_key_files
from app.background import Presence, running_in_background
from app.core import open_files
from app.core.background.jobs import surviving
from app.core.collector import spare_what_exists
from app.core.errors import CannotStart
from app.core.logs import configure_logs
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.storage.database import POSTGRES_CONNECTIONS
from app.core.tools.registry import Tool
from app.index.memory import keep_little_freed_memory
from app.main import create_app, open_runtime
from app.workers import stop_signalled, supervise

log = logging.getLogger(__name__)

_TICKS_A_SECOND = 10


class Server(uvicorn.Server):
    def __init__(self, runtime: Runtime, *, background: bool = True) -> None:
        open_files.raise_limit()
        app = create_app(runtime, background=background, late_dashboard=True)
        # Longer than most proxies keep an idle connection, so that it is never Orbit that drops one in use.
        options = {"timeout_keep_alive": 75, "timeout_graceful_shutdown": 5}
        super().__init__(uvicorn.Config(app, log_config=None, access_log=False, ws="none", **options))  # type: ignore[arg-type]
        self._runtime, self._open_files = runtime, open_files.LimitWatch()

    async def on_tick(self, counter: int) -> bool:
        self._open_files.look()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Open streams and long polls would otherwise hold the shutdown until its time-out.
        self._runtime.begin_stopping()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again at the end, which would skip closing the database.
        self.force_exit = self.should_exit
        self.should_exit = True


class _CallersFirst(Server):
    """Starts the background work once the callers who waited for the start are answered, or after a second.

    Loading the models and the first turn of every sweep would share the interpreter with them.
    """

    def __init__(self, runtime: Runtime, until_stopped: ExitStack) -> None:
        super().__init__(runtime, background=False)
        self._until_stopped, self._in_background = until_stopped, False

    async def on_tick(self, counter: int) -> bool:
        is_idle = counter > 0 and not self.server_state.tasks
        if not (self._in_background or self.should_exit) and (is_idle or counter >= _TICKS_A_SECOND):
            try:
                await asyncio.to_thread(self._start_background)
                self._in_background = True
            except OSError as error:
                # Those callers can leave no file for its imports. The next tick tries again.
                if not open_files.is_the_limit(error):
                    raise
        return await super().on_tick(counter)

    def _start_background(self) -> None:
        # Or each would be built by its tool's first call, inside a writing transaction.
        for tool in self._runtime.wiring.of(Tool).values():
            for model in get_args(tool.output) or [tool.output]:
                model.model_rebuild()
        self._until_stopped.enter_context(running_in_background(self._runtime))


def listen(settings: Settings) -> socket.socket:
    """Bind the address. Port 0 takes a free one, which `settings` then holds."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.listen_port), family=family, backlog=2048)
    except OSError as error:
        address = f"{settings.host} port {settings.listen_port}"
        raise CannotStart(f"Cannot listen on {address}: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    settings.listen_port = listener.getsockname()[1]
    return listener


def serve(settings: Settings, announce: Callable[[Runtime, bool], None], workers: int = 1) -> None:
    """`announce(runtime, first_start)` is called once the address is bound and the keys exist."""
    if workers > 1:
        _need_postgres(settings, "--workers")
    configure_logs(settings)
    keep_little_freed_memory()
    with open_runtime(settings) as runtime, listen(settings) as listener:
        first_start = ensure_key_files(runtime)
        # How commands on this machine find a server that is not on the default port.
        (settings.home / "server.url").write_text(settings.local_url)
        announce(runtime, first_start)
        if workers > 1:
            _check_connections(runtime, workers)
            runtime.database.close()
            supervise(workers, _serve_beside_others, settings, listener)
        else:
            _run(runtime, listener)
    leave_busy_threads()


def work(settings: Settings, announce: Callable[[], None]) -> None:
    """Jobs and sweeps, with no API."""
    _need_postgres(settings, "orbit worker")
    configure_logs(settings)
    keep_little_freed_memory()
    open_files.raise_limit()
    stop = stop_signalled()
    with open_runtime(settings) as runtime, running_in_background(runtime):
        announce()
        stop.wait()
    leave_busy_threads()


def leave_busy_threads() -> None:
    """Once everything is closed, ends the process if a model is still loading or computing. Jobs stay queued.

    Python's usual exit unwinds such a thread through the library's C++ code, which aborts.
    """
    if any(each.name.startswith(("orbit-model", "job:")) for each in threading.enumerate()):
        logging.shutdown()
        sys.stdout.flush()
        os._exit(0)


def _serve_beside_others(settings: Settings, listener: socket.socket) -> None:
    configure_logs(settings)
    keep_little_freed_memory()
    with open_runtime(settings) as runtime:
        _run(runtime, listener)
    leave_busy_threads()


def _run(runtime: Runtime, listener: socket.socket) -> None:
    # Before any call, so that none is judged as if Orbit had been there all along.
    with surviving("Marking Orbit awake"):
        runtime.component(Presence).mark()
    with ExitStack() as until_stopped:
        server = _CallersFirst(runtime, until_stopped)
        spare_what_exists()
        server.run([listener])


def _check_connections(runtime: Runtime, workers: int) -> None:
    """No refusal, since a process opens its last connections only under load, which may never come."""
    with runtime.database.read() as session:
        allowed = int(session.execute(select(func.current_setting("max_connections"))).scalar_one())
    # Postgres keeps a few for its superuser.
    if (needed := workers * POSTGRES_CONNECTIONS) >= allowed:
        log.warning(
            "%d processes may open %d connections, and Postgres's max_connections is %d. Raise it, or use fewer "
            "--workers: calls beyond it get a 503.",
            workers,
            needed,
            allowed,
        )


def _need_postgres(settings: Settings, what: str) -> None:
    if not settings.database_url:
        raise CannotStart(f"{what} needs Postgres, since SQLite is kept to one process. Set ORBIT_DATABASE_URL.")
