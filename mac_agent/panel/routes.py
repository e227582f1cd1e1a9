"""What the page can ask of the agent."""

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from mac_agent.control.agent import Agent


def build_app(agent: Agent) -> Starlette:
    return Starlette(routes=[Route("/api/status", lambda _: JSONResponse(agent.status().model_dump(mode="json")))])
