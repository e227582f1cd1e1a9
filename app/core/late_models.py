"""Importing this makes each pydantic model that is defined afterwards build its validator when it is first used.

Orbit, FastAPI and the MCP SDK define a thousand models, and a server uses few. The setting is on `BaseModel` so that it
reaches the libraries' models too.
"""

from pydantic import BaseModel

BaseModel.model_config["defer_build"] = True
