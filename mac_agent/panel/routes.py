"""What the page can ask of the agent. Every request is a POST, so nothing of the owner's is in an address."""

from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from mac_agent.assistant.models import chosen_model
from mac_agent.catalog import permissions
from mac_agent.control.agent import Agent
from mac_agent.control.messages import Event
from mac_agent.panel import streams
from mac_agent.panel.chat import Chat, Question
from mac_agent.panel.hits import Opening
from mac_agent.panel.needs import Named, Needs, NewTask, Resolution, Verdict
from mac_agent.panel.opening import open_hit
from mac_agent.panel.previews import Previews, icon
from mac_agent.panel.search import Search
from mac_agent.prompts import ask_macos
from mac_protocol.content import owners_line
from mac_protocol.errors import MacError, NotFound

_STATIC = Path(__file__).with_name("static")


class _Text(BaseModel, extra="forbid"):
    text: str


class Panel:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._mac = agent, agent.mac
        self._search, self._chat, self._needs = Search(agent), Chat(agent), Needs(agent)
        self._previews = Previews(agent.mac)
        try:
            self._model = {"recipient": chosen_model(agent.mac.settings).recipient}
        except MacError as error:
            self._model = {"problem": str(error)}

    def app(self) -> Starlette:
        agent, needs, previews = self._agent, self._needs, self._previews
        routes = [
            Route("/", lambda _: FileResponse(_STATIC / "index.html")),
            Mount("/static", StaticFiles(directory=_STATIC)),
            _post("changes", lambda: streams.changes(agent, self._state, self._search.warm_up), streamed=True),
            _post("search", lambda query: streams.groups(self._search, query.text), _Text, streamed=True),
            _post("open", self._open, Opening),
            _post("thumbnail", lambda path: previews.thumbnail(path.text), _Text),
            _post("icon", self._icon, _Text),
            _post("quick-look", lambda path: previews.quick_look(path.text), _Text),
            _post("drag", lambda path: agent.publish(Event(kind="drag", path=str(previews.file(path.text)))), _Text),
            _post("allow", self._allow, _Text),
            _post("ask", self._chat.ask, Question),
            _post("stop", self._chat.stop),
            _post("card", needs.answer_card, Verdict),
            _post("read-ask", needs.read_ask, Named),
            _post("resolve", needs.resolve, Resolution),
            _post("task-choices", needs.task_choices),
            _post("task", needs.add_task, NewTask),
            _post("hide", agent.hide_panel),
            _post("pause", agent.pause),
            _post("resume", agent.resume),
        ]
        return Starlette(routes=routes)

    def close(self) -> None:
        self._chat.stop()
        self._previews.close()

    def _state(self) -> dict[str, Any]:
        agent = self._agent
        return {
            "status": agent.status().model_dump(
                include={"paused_here", "paused_in_orbit", "relaying", "badge", "shell"}
            ),
            "missing": {"orbit": agent.inbox.problem, "relay": agent.relay_problem},
            "model": self._model,
            "sources": [source.name for source in self._search.sources],
            "selection": agent.selected.model_dump(),
            "needs": self._needs.shown(),
            "chat": self._chat.shown(),
        }

    def _open(self, wanted: Opening) -> dict[str, str]:
        if not (said := open_hit(self._mac, wanted)):
            self._agent.hide_panel()
        return said

    def _icon(self, bundle: _Text) -> bytes:
        if not self._search.apps.has(bundle.text):
            raise NotFound("No such app is installed.")
        return icon(Path(bundle.text))

    def _allow(self, name: _Text) -> None:
        for permission in permissions():
            if permission.name == name.text:
                ask_macos(permission, self._mac.context())


def _post(name: str, work: Callable[..., Any], body: type[BaseModel] | None = None, *, streamed: bool = False) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            given = [body.model_validate_json(await request.body())] if body else []
        except ValidationError as error:
            problem = error.errors()[0]
            where = owners_line(".".join(map(str, problem["loc"])), 60) or "request"
            return JSONResponse({"error": f"The {where} does not fit: {problem['msg']}."}, 400)
        if streamed:
            lines: AsyncIterator[str] = work(*given)
            return StreamingResponse(lines, media_type="application/x-ndjson")
        try:
            result = await run_in_threadpool(work, *given)
        except (MacError, OSError) as error:
            return JSONResponse({"error": f"{error.strerror}." if isinstance(error, OSError) else str(error)}, 409)
        return Response(result, media_type="image/png") if isinstance(result, bytes) else JSONResponse(result or {})

    return Route(f"/api/{name}", endpoint, methods=["POST"])
